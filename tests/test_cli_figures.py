"""`mlia-svm figures`: names for the whole book, one real chapter, and a small book for the rest."""

import base64
import io
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import nbformat
import numpy as np
import pypdfium2
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from mlia_svm import book, viz
from mlia_svm.cli import main
from mlia_svm.cli.figures.chapters import read_chapters
from mlia_svm.viz.style import shown_figures
from mlia_svm.viz.vector import vector_file
from tests.book.chapters import CHAPTERS, cells

OUT = Path("out")
LINE = """\
from mlia_svm import viz
ax = viz.figure(height=1, width=1, xticks=[], yticks=[])
ax.plot([0, 1])
viz.show(ax, "A line.")"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mpl.rc_context():  # a chapter sets the style
        yield


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """`publish(number, *code)` writes a chapter with a figure for each cell of code."""
    source = tmp_path / "source"
    (source / "notebooks").mkdir(parents=True)
    (source / "LICENSE").write_text("The terms.")
    monkeypatch.setattr(book, "book_folder", lambda: source)

    def publish(number, *code, label='<a id="fig-line"></a>'):
        parts = [new_markdown_cell(f"# {number}. Lines {label}")]
        for place, text in enumerate(code, 1):
            caption = f"**Figure {number}.{place}.** As $f[0](x)$ in [this](#x). "
            parts += [new_code_cell(text), new_markdown_cell(caption + label)]
        parts.append(new_code_cell("raise RuntimeError('after the last figure')"))
        path = source / "notebooks" / f"{number:02}_lines.ipynb"
        nbformat.write(new_notebook(cells=parts), path)

    return publish


def export(*options):
    return main(["figures", str(OUT), *options])


def written():
    return sorted(set(os.listdir(OUT)) - {".mlia-svm.json", "figures.md"})


def test_every_picture_in_the_book_has_a_name_a_caption_and_its_cell():
    chapters = read_chapters()
    for chapter, path in zip(chapters, CHAPTERS, strict=True):
        pictures = [
            (index, output.metadata["image/png"]["alt"])
            for index, cell in enumerate(cells(path, "code"))
            for output in cell.outputs
            if "image/png" in output.get("data", {})
        ]
        assert [(figure.cell, figure.alt) for figure in chapter.figures] == pictures
    figures = [figure for chapter in chapters for figure in chapter.figures]
    names = [figure.file_name("svg") for figure in figures]
    assert names == sorted(names)
    assert len({figure.label for figure in figures}) == len(figures)
    for name, figure in zip(names, figures, strict=True):
        assert re.fullmatch(r"\d\d-\d\d_[a-z]+(-[a-z]+)*\.svg", name)
        assert figure.caption and "<a " not in figure.caption


def test_a_chapter_is_drawn_as_the_book_shows_it():
    assert export("--chapters", "6", "--format", "pdf") == 0
    assert written()[1:3] == ["06-02_clipped-step.pdf", "06-03_box-and-parabola.pdf"]
    outputs = [out for cell in cells(CHAPTERS[6], "code") for out in cell.outputs]
    stored = [
        out.data["image/png"] for out in outputs if "image/png" in out.get("data", {})
    ]
    for name, png in zip(written(), stored, strict=True):
        content = (OUT / name).read_bytes()
        assert b"/FontFile2" in content and b"/Type3" not in content
        assert b"/Subtype /Image" not in content
        pictures = [
            pypdfium2.PdfDocument(content)[0].render(scale=2).to_pil(),
            Image.open(io.BytesIO(base64.b64decode(png))),
        ]
        ours, books = (np.array(p.convert("L").resize((24, 12)), int) for p in pictures)
        assert abs(ours - books).max() < 12, name
    index = (OUT / "figures.md").read_text(encoding="utf-8")
    assert "Step 3, where point 1 is $p$" in index
    assert "Alt text: Four squares" in index and "Readout:" in index
    assert "Permission is hereby granted" in index


def test_the_playground_has_a_vector_picture_with_its_legend():
    with shown_figures() as shown:
        viz.playground()._ipython_display_()
    viz.show(viz.figure(height=1, width=1, xticks=[], yticks=[]), "Too late.")
    (figure,) = shown
    svg = ElementTree.fromstring(vector_file(figure, "svg", "Figure 1", "Two clouds."))
    assert svg.find(".//*[@id='legend_1']") is not None
    assert svg.find(".//{*}description").text == "Two clouds."


def test_a_translucent_hatch_shows_in_a_pdf():
    ax = viz.figure(height=1, width=1, xticks=[], yticks=[], xlim=(0, 1))
    ax.axvspan(0, 1, color="black", alpha=0.2, hatch="//")
    page = pypdfium2.PdfDocument(vector_file(ax.figure, "pdf", "Band", "A band."))[0]
    middle = np.array(page.render(scale=2).to_pil().convert("L"))[50:90, 50:90]
    assert abs(middle.max() - 0.8 * 255) < 3 and middle.min() < 0.7 * 255


@pytest.mark.parametrize("format", ["svg", "pdf"])
def test_a_second_run_changes_nothing_and_keeps_an_edited_file(
    format, publish, capsys, monkeypatch
):
    publish(1, LINE, LINE)
    export("--format", format)
    edited = OUT / f"01-02_line.{format}"
    edited.write_text("mine")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")  # matplotlib's clock
    assert export("--format", format) == 0
    printed = capsys.readouterr().out
    assert "Figures: 1 up to date, 1 kept." in printed
    assert f"Kept {edited.name}: you have changed it." in printed
    assert edited.read_text() == "mine"


def test_the_index_lists_the_figures_of_earlier_runs_too(publish):
    for number in 1, 2, 3:
        publish(number, LINE)
    export("--chapters", "02")
    export("--chapters", "1", "--format", "pdf")
    index = (OUT / "figures.md").read_text(encoding="utf-8")
    assert re.findall(r"\]\((\d.*?)\)", index) == ["01-01_line.pdf", "02-01_line.svg"]
    assert "\nAs $f[0](x)$ in this.\n" in index


def test_a_cell_leaves_no_files_and_prints_nothing(publish, capsys, tmp_path):
    publish(
        1, f"import pathlib; pathlib.Path('litter').touch(); print('noise')\n{LINE}"
    )
    assert export() == 0
    assert not list(tmp_path.rglob("litter"))
    assert "noise" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "code, cause", [("1 / 0", "ZeroDivisionError"), ("1", "shows 0 pictures")]
)
def test_a_failing_chapter_is_named_and_the_others_go_on(code, cause, publish, capsys):
    publish(1, code)
    publish(2, LINE)
    assert export() == 1
    first, last = capsys.readouterr().err.splitlines()
    assert (
        first.startswith("01_lines.ipynb failed before figure 1.1") and cause in first
    )
    assert "01_lines.ipynb" in last
    assert written() == ["02-01_line.svg"]


def test_ctrl_c_keeps_the_finished_figures(publish, tmp_path):
    publish(1, LINE, "raise KeyboardInterrupt")
    publish(2, LINE)
    assert export() == 130
    assert Path.cwd() == tmp_path
    assert written() == ["01-01_line.svg"]
    assert "01-01_line.svg" in (OUT / "figures.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--chapters 1 24", "unknown chapter '24'"),
        ("--chapters 1,2", "unknown chapter '1,2'"),
        ("--format png", "unknown format 'png'; choose svg or pdf"),
    ],
)
def test_a_bad_option_gets_one_line_before_any_work(options, cause, publish, capsys):
    publish(1, LINE)
    assert export(*options.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not OUT.exists()


def test_a_figure_with_no_label_is_refused(publish, capsys):
    publish(1, LINE, label="")
    assert export() == 1
    assert "01_lines.ipynb: figure 1.1 has no label" in capsys.readouterr().err
