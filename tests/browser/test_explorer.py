"""What all explorers share, tried on small notebooks written for the purpose."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.controls import explorer_in, picture, press

SETUP = """
import gc, time
from pathlib import Path
from ipywidgets import Widget
from matplotlib.figure import Figure
from mlia_svm import Problem, trace, viz
from mlia_svm.datasets import make_blobs

drawn = []

def line(control):
    ax = viz.figure(xlim=(0, 1), ylim=(0, 100))

    def draw(height):
        while Path("hold").exists():
            time.sleep(0.01)
        drawn.append(height)
        ax.plot([0, 1], [0, height])
        return str(height)

    return viz.Explorer(ax, draw, "A line.", height=control)

def census():
    gc.collect()
    kinds = [type(thing) for thing in gc.get_objects()]
    return [sum(issubclass(kind, sought) for kind in kinds) for sought in (Figure, Widget)]
"""
WATCH = """image => {
    window.sizes = new Set();
    (function look() {
        window.sizes.add([image.isConnected, image.clientWidth, image.clientHeight].join());
        requestAnimationFrame(look);
    })();
}"""
# The contrast ratio of WCAG 2, between each element's text and the first colour behind it.
CONTRASTS = """all => all.map(element => {
    const numbers = colour => colour.match(/[\\d.]+/g).map(Number);
    const ground = box => {
        const colour = numbers(getComputedStyle(box).backgroundColor);
        return colour[3] === 0 ? ground(box.parentElement) : colour;
    };
    const light = colour => 0.05 + [0.2126, 0.7152, 0.0722].reduce(
        (sum, weight, k) => sum + weight * (colour[k] / 255) ** 2.2, 0);
    const ratio = light(numbers(getComputedStyle(element).color)) / light(ground(element));
    return Math.max(ratio, 1 / ratio);
})"""


@pytest.fixture
def scratch(lab, open_notebook, tmp_path):
    """Open a notebook of SETUP, which is cell 0 and has been run, and the given cells."""

    def write_and_open(*sources):
        name = f"{tmp_path.name}.ipynb"
        kernel = {"name": "python3", "display_name": "Python 3"}
        cells = [nbformat.v4.new_code_cell(source) for source in (SETUP, *sources)]
        book = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(book, lab.root / name)
        notebook = open_notebook(name)
        notebook.run(0)
        return notebook

    return write_and_open


def test_a_cells_output_can_be_read_before_it_is_painted(scratch):
    notebook = scratch('print("here")')
    notebook.page.evaluate("() => { window.requestAnimationFrame = () => 0; }")
    assert notebook.printed(1) == "here"


def test_a_drag_that_outruns_the_kernel_skips_to_its_last_value(lab, scratch):
    notebook = scratch(
        'line(viz.slider("height", 0, 100, 1, 100))',
        'line(viz.slider("height", 0, 100, 1, 0))',
        "drawn.clear()",
        "print(*drawn)",
    )
    notebook.run(1, 2, 3)
    goal = picture(explorer_in(notebook, 1))
    explorer, page = explorer_in(notebook, 2), notebook.page
    explorer.locator("img").evaluate(WATCH)
    handle, hold = explorer.get_by_role("slider"), lab.root / "hold"
    handle.hover()
    box = handle.bounding_box()
    hold.touch()  # the kernel cannot finish a picture until the drag is over
    try:
        page.mouse.down()
        page.mouse.move(box["x"] + 300, box["y"], steps=40)
        page.mouse.up()
    finally:
        hold.unlink()
    assert picture(explorer, like=goal) == goal
    *on_the_way, last = notebook.printed(4).split()
    assert len(on_the_way) <= 2 and last == "100"
    expect(explorer.locator(".widget-readout")).to_have_text("100")
    assert page.evaluate("window.sizes.size") == 1  # the picture never left the page


def test_running_a_cell_again_frees_the_old_explorer_and_spares_the_rest(scratch):
    notebook = scratch(
        'shared = viz.slider("height", 0, 100, 1, 0)',
        "line(shared)",
        "viz.explore_run(trace(Problem(*make_blobs())))",
        "print(census())",
    )
    notebook.run(
        1, *[2, 3] * 3
    )  # IPython keeps its last three values, as _, __ and ___
    before = notebook.printed(4)
    notebook.run(*[2, 3] * 2)
    assert notebook.printed(4) == before
    for index in 2, 3:
        explorer = explorer_in(notebook, index)
        start = picture(explorer)
        explorer.get_by_role("slider").press("ArrowRight")
        moved = picture(explorer, unlike=start)
        press(explorer, "Reset")
        assert picture(explorer, unlike=moved) == start
    assert notebook.errors() == []


def test_the_controls_are_labelled_and_legible_in_both_themes(scratch):
    notebook = scratch("viz.explore_tangents()")
    notebook.run(1)
    explorer, page = explorer_in(notebook, 1), notebook.page
    expect(explorer.locator("label:visible")).to_have_text(
        ["function", "point", "slope"]
    )
    texts = explorer.locator("label, select, button, .widget-readout")
    assert min(texts.evaluate_all(CONTRASTS)) > 4.5
    change = (
        "theme => window.jupyterapp.commands.execute('apputils:change-theme', {theme})"
    )
    for theme in "JupyterLab Dark", "JupyterLab Light":
        page.evaluate(change, theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        assert min(texts.evaluate_all(CONTRASTS)) > 4.5
