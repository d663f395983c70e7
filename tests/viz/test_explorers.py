import base64
import gc
import io
import re
import weakref
from functools import cache
from itertools import product

import ipywidgets
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from mlia_svm import RBF, Problem, trace, viz
from mlia_svm.datasets import load_penguins, make_blobs, split
from mlia_svm.viz.still import WIDGET_VIEW, words_html
from tests.viz.drawn import displayed, drawn

MAKERS = {
    "explore_c_gamma": lambda: viz.explore_c_gamma(*split(load_penguins())),
    "explore_map": lambda: viz.explore_map(
        np.eye(4, 64),
        np.arange(4),
        {(C, gamma): np.arange(4) % (C + gamma) for C in (1, 2) for gamma in (1, 3)},
    ),
    "explore_rounds": lambda: viz.explore_rounds(
        {1: 3072, 4: 768, 16: 192, 64: 48, 256: 20, 1024: 16, 4096: 14}
    ),
    "explore_run": lambda: viz.explore_run(trace(Problem(*make_blobs(), kernel=RBF()))),
}
EXPLORERS = [name for name in viz.__all__ if name.startswith("explore_")]


def make(name):
    return MAKERS.get(name, getattr(viz, name))()


def state(explorer):
    artists = sum(len(ax.get_children()) for ax in explorer.figure.axes)
    return explorer.image.value, explorer.readout, artists


@cache
def made_once(name):
    explorer = make(name)
    return explorer, state(explorer)


def at_its_start(name):
    """One explorer serves many tests, as Reset is far quicker than laying out a figure."""
    explorer, start = made_once(name)
    explorer.toolbar.children[-1].click()
    assert state(explorer) == start
    return explorer


def extremes(control):
    if hasattr(control, "options"):
        values = [
            entry[1] if isinstance(entry, tuple) else entry for entry in control.options
        ]
        return values if len(values) < 5 else [values[0], values[-1]]
    ends = [control.min, control.max]
    return [control.base**end for end in ends] if hasattr(control, "base") else ends


@pytest.mark.parametrize("name", EXPLORERS)
def test_every_combination_of_extremes_draws_and_reset_restores_the_start(name):
    explorer, start = made_once(name)
    for values in product(*map(extremes, explorer.controls.values())):
        explorer.set(**dict(zip(explorer.controls, values, strict=True)))
        assert "nan" not in explorer.readout
    explorer.toolbar.children[-1].click()
    assert state(explorer) == start


@pytest.mark.parametrize("name", EXPLORERS)
def test_each_control_alone_changes_the_picture(name):
    explorer = at_its_start(name)
    for control in explorer.controls.values():
        default, pictures = control.value, set()
        for value in extremes(control):
            control.value = value
            pictures.add(bytes(explorer.image.value))
        control.value = default
        assert control.description and len(pictures) > 1


def test_one_output_holds_the_widget_and_its_picture_and_the_next_its_readout():
    explorer = viz.explore_line()
    (data, metadata), (_, about) = displayed(explorer)
    assert about == {"readout": explorer.readout}
    assert data[WIDGET_VIEW]["model_id"] == explorer.widget.model_id
    still = Image.open(io.BytesIO(base64.b64decode(data["image/png"])), formats=["PNG"])
    assert_array_equal(still, np.asarray(explorer.figure.canvas.buffer_rgba())[..., :3])
    assert data["text/plain"] == metadata["image/png"]["alt"] == explorer.alt


def test_the_live_picture_is_the_figure_to_within_a_shade():
    explorer = viz.explore_line().set(angle=70)
    live = np.asarray(Image.open(io.BytesIO(explorer.image.value)), int)
    assert abs(live - np.asarray(explorer.picture())).mean() < 0.5


@pytest.mark.parametrize("name", EXPLORERS)
def test_closing_frees_the_figure_and_every_widget(name):
    made = []
    ipywidgets.Widget.on_widget_constructed(lambda new: made.append(weakref.ref(new)))
    try:
        explorer = make(name)
    finally:
        ipywidgets.Widget.on_widget_constructed(None)
    made.append(weakref.ref(explorer.figure))
    explorer.close()
    del explorer
    gc.collect()
    assert [ref() for ref in made if ref() is not None] == []


def test_a_line_with_no_colour_of_its_own_keeps_the_one_it_was_given():
    ax = viz.figure(xlim=(0, 1), ylim=(0, 2))

    def draw(slope):
        ax.plot([0, 1], [0, slope])
        return ""

    explorer = viz.Explorer(ax, draw, "A line.", slope=viz.slider("slope", 0, 2, 1, 1))
    start = explorer.image.value
    assert explorer.set(slope=2).set(slope=1).image.value == start


def test_a_slider_is_read_without_the_rounding_error_that_a_browser_adds():
    nu = viz.slider("nu", -1, 1, 0.05, 0.5)
    explorer = viz.Explorer(viz.figure(), lambda nu: repr(nu), "Nothing.", nu=nu)
    assert explorer.set(nu=0.05 + 11 * 0.05).readout == "0.6"
    assert explorer.set(nu=0.1 + 0.2 - 0.3).readout == "0.0"


def test_a_closed_explorer_is_a_still_picture():
    explorer = viz.explore_line()
    explorer.close()
    explorer.close()
    (picture, _), (words, _) = displayed(explorer)
    assert set(picture) == {"image/png", "text/plain"}
    assert words["text/html"] == words_html(explorer.readout)


def test_a_readout_and_its_alt_text_stay_text():
    text = '"><script>&'
    explorer = viz.Explorer(viz.figure(), lambda: text, text)
    _, (words, _) = displayed(explorer)
    live = explorer.widget.children[2].value
    assert explorer.readout == text
    for html in live, words["text/html"]:
        assert "<script" not in html and "&quot;&gt;&lt;script&gt;&amp;" in html


def test_every_mistake_shows_a_symptom_that_the_correct_solver_does_not():
    def symptom(readout):
        gap = re.search(r"gap (\S+)%", readout)
        return not gap or float(gap[1]) > 10 or "no step violates" not in readout

    explorer = viz.explore_mistakes()
    for _, mistake in explorer.controls["mistake"].options[1:]:
        assert symptom(explorer.set(mistake=mistake).readout), explorer.readout
    for data in explorer.controls["data"].options:
        assert not symptom(explorer.set(mistake=0, data=data).readout), data


def test_a_solver_keeps_its_colour_whichever_menu_chooses_it():
    explorer = viz.explore_solvers()
    for pair in ("platt", "incas"), ("incas", "second_order"):
        explorer.set(first=pair[0], second=pair[1])
        colours = [line.get_color() for line in explorer.figure.axes[1].lines]
        assert colours == [viz.solver_style(name)["color"] for name in pair]


def test_a_run_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr("mlia_svm.viz.explorers.training.MAX_STEPS", 10)
    assert "NOT converged" in make("explore_c_gamma").readout


def test_an_unknown_control_is_named():
    with pytest.raises(ValueError, match="slope.*angle"):
        viz.explore_line().set(slope=1)


# What the chapters tell the reader to expect.
PROMPTS = [
    ("explore_c_gamma", {"C": 0.01}, "20 of 66"),
    ("explore_c_gamma", {}, "6 of 66 in the test;  23 support"),
    ("explore_line", {"offset": 2.64}, "geometric margin 0.662"),
    ("explore_line", {"angle": 26.5, "offset": 2.68}, "geometric margin 0.890"),
    ("explore_outlier", {"across": 1.5, "C": 100}, "width 0.35"),
    (
        "explore_outlier",
        {"across": 1.5, "C": 10**-0.75},
        "width 3.77,  functional margin of z -0.07",
    ),
    (
        "explore_gap",
        {"qu": 0.1, "rs": 0.2, "b": -1.4},
        "P = 0.400,  D = 0.400,  duality gap = 0.000",
    ),
    ("explore_kernels", {"kernel": "quadratic"}, "0 of 60 misclassified;  6 support"),
    ("explore_kernels", {"data": "blobs", "gamma": 100}, "60 support"),
    ("explore_kernels", {"data": "blobs", "kernel": "sigmoid"}, "eigenvalue -6.07"),
    ("explore_kernels", {"kernel": "linear", "C": 100}, "training converged"),
    (
        "explore_parabola",
        {"i": 0, "j": 5},
        "η = 25\nunconstrained maximum at α₂ = 2/25",
    ),
    (
        "explore_parabola",
        {"done": 4, "i": 2, "j": 3},
        "η = 5\nunconstrained maximum at α₂ = 2/5",
    ),
    ("explore_box", {"y1": 1}, "H = 0.70:  clipped at H\nnew α₁ = 0.00"),
    ("explore_box", {"y1": 1, "alpha1": 0, "alpha2": 0}, "no room to move"),
    ("explore_bias", {"progress": 2}, "b₁ = -2.400,  b₂ = -1.900"),
    ("explore_bias", {"progress": 4}, "M(α) = -1.400:  optimal"),
    (
        "explore_heuristics",
        {"second_choice": True, "fallbacks": False},
        "NOT converged",
    ),
    ("explore_rules", {"kernel": "linear", "C": 100}, "order: 1,000 steps (NOT"),
    ("explore_rules", {"kernel": "linear", "C": 100}, "pair: 1,000 steps (NOT"),
    ("explore_rules", {"kernel": "linear", "C": 100}, "Platt: 1,000 steps (NOT"),
    ("explore_stream", {"change": "remove", "point": 24}, "point 24: 0"),
    ("explore_stream", {"point": 1}, "One class only"),
    ("explore_run", {"step": 1}, "2 support vectors"),
    ("explore_solvers", {"data": "cancer, scaled", "C": 100}, "10,000 steps (NOT"),
    ("explore_map", {"C": 1, "gamma": 1}, "2 of 4 misclassified"),
    ("explore_tangents", {"slope": -1}, "\na subgradient"),
    ("explore_tangents", {"slope": -1.05}, "not a subgradient"),
    ("explore_tangents", {"curve": "x²/4 + hinge", "slope": 0}, "a minimum"),
    ("explore_tangents", {"curve": "not convex", "slope": 0}, "not a subgradient"),
    ("explore_pegasos", {"lam": 0.001, "t": 1}, "‖w‖ = 1.42e+03"),
    ("explore_pegasos", {"k": 100}, "of the average: 0.01%"),
    ("explore_rounds", {"workers": 1024}, "0.00307 s,  the cluster 0.14 s"),
    ("explore_rounds", {"row": 100}, "0.307 s,  the cluster 0.264 s"),
    ("explore_rounds", {"overhead": 0.01}, "0.00307 s,  the cluster 0.00084 s"),
]


@pytest.mark.parametrize("name, setting, expected", PROMPTS)
def test_the_prompts_in_the_text_come_true(name, setting, expected):
    assert expected in at_its_start(name).set(**setting).readout


def test_the_second_order_rule_leads_only_under_a_large_C():
    explorer, leads = viz.explore_rules(), []
    for C in 0.01, 1, 100:
        second, most = re.findall(r"(\d+) steps", explorer.set(C=C).readout)[:2]
        leads.append(int(most) / int(second))
    assert leads == pytest.approx([1, 1.2, 2], rel=0.1)


def test_the_run_explorer_marks_the_pair_of_the_chosen_step():
    run = trace(Problem(*make_blobs()))
    plane = viz.explore_run(run).set(step=7).figure.axes[0]
    assert_allclose(
        drawn(plane, "just moved"), run.solution.problem.X[[run[6].i, run[6].j]]
    )


def test_the_gap_explorer_draws_each_points_share():
    bars = viz.explore_gap().set(qu=0.1, rs=0.2, b=-1).figure.axes[2].collections[0]
    tops = [segment[1, 1] for segment in bars.get_segments()]
    assert_allclose(tops, [0, 0.04, 0, 0.04, 0.04, 0], atol=1e-12)
