"""What all explorers share, tried on small notebooks written for the purpose."""

import pytest
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect

from tests.browser.controls import OVERFLOWING, explorer_in, picture, press
from tests.browser.lab import PANEL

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

    def write_and_open(*sources, own_window=False):
        name = lab.write(f"{tmp_path.name}.ipynb", SETUP, *sources)
        notebook = open_notebook(name, own_window)
        notebook.run(0)
        return notebook

    return write_and_open


def test_a_cells_output_can_be_read_before_it_is_painted(scratch):
    notebook = scratch('print("here")', own_window=True)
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


def test_a_move_just_after_reset_leaves_slider_and_picture_on_one_value(lab, scratch):
    notebook = scratch(
        'line(viz.slider("height", 0, 100, 1, 50))', "print(*drawn[-3:])"
    )
    notebook.run(1)
    explorer, hold = explorer_in(notebook, 1), lab.root / "hold"
    handle, number = explorer.get_by_role("slider"), explorer.locator(".widget-readout")
    hold.touch()
    try:
        handle.press("End")  # the kernel is now busy with this picture
        press(explorer, "Reset")
        handle.press("Home")
    finally:
        hold.unlink()
    expect(explorer.locator(".svm-readout")).to_have_text("0")
    assert notebook.printed(2) == "100 50 0"
    expect(number).to_have_text("0")


def test_the_controls_keep_plain_keys_and_the_notebook_keeps_its_own(lab, scratch):
    notebook = scratch(new_markdown_cell("# A section"), "viz.explore_tangents()")
    notebook.run(2)
    explorer, keyboard = explorer_in(notebook, 2), notebook.page.keyboard
    readout = explorer.locator(".svm-readout")
    explorer.locator(".noUi-base").first.click(position={"x": 1, "y": 1})
    expect(readout).to_contain_text("x = -1.50")
    for key in "ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowRight":
        keyboard.press(key)
    expect(readout).to_contain_text("x = -1.20")
    explorer.get_by_role("combobox").press("ArrowDown")
    expect(explorer.get_by_role("combobox")).to_have_value("absolute value")
    expect(explorer).to_be_visible()
    assert notebook.page.evaluate(f"{PANEL}.content.activeCellIndex") == 2
    notebook.save_with_keys()


def test_words_stay_text_of_full_size_in_a_narrow_window(scratch):
    name = "<b>$x$</b>" + "W" * 80
    notebook = scratch(
        f"viz.debug(Problem([[0, 0], [1, 1]], [-1, 1]), names=[{name!r}, 'q'])",
        "viz.table(range(1000, 1040), **{'<i>$a$ b</i>': [-0.5] * 40})",
        own_window=True,
    )
    notebook.command("application:toggle-left-area")
    notebook.page.set_viewport_size({"width": 420, "height": 900})
    notebook.run(1, 2)
    explorer = explorer_in(notebook, 1)
    expect(explorer.locator(".svm-explanation")).to_contain_text(name)
    for words in explorer.locator(".svm-readout, .svm-explanation").all():
        assert words.evaluate("e => parseFloat(getComputedStyle(e).fontSize)") >= 12
    assert notebook.cell(1).evaluate(OVERFLOWING) == []

    table = notebook.cell(2).locator("table")
    table.scroll_into_view_if_needed()
    expect(table.locator("tbody th")).to_have_text("<i>$a$ b</i>")
    head, body = table.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.getBoundingClientRect()))"
    )
    assert [box["x"] for box in head] == [box["x"] for box in body]
    assert len({box["y"] for box in body}) == 1 and body[0]["height"] < 40
    assert table.evaluate("t => t.scrollWidth") > 1500
    last = table.locator("td").last
    expect(last).not_to_be_in_viewport()
    table.locator("th").first.hover()
    notebook.page.mouse.wheel(10_000, 0)
    expect(last).to_be_in_viewport(ratio=0.9)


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
    texts = explorer.locator("label, select, button, .widget-readout, .svm-readout div")
    assert min(texts.evaluate_all(CONTRASTS)) > 4.5
    for theme in "JupyterLab Dark", "JupyterLab Light":
        notebook.command("apputils:change-theme", theme=theme)
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        assert min(texts.evaluate_all(CONTRASTS)) > 4.5
