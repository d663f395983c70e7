"""New editions of real notebooks, in folders where a reader has run or edited the old ones."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlia_svm import book
from mlia_svm.cli import main
from tests.test_cli import BESIDE, RECORD, ROOT, START, files, on_posix

SAVED = "saved-runs/00_start.ipynb"


def run_and_save(path, output="my result"):
    """What JupyterLab changes when a reader presses Shift+Enter all the way down."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell{number}", {"scrolled": True}
        if cell.cell_type == "code":
            cell.execution_count = 100 + number
            cell.outputs = [new_output("stream", text=output)]
    notebook.cells.append(new_code_cell())
    nbformat.write(notebook, path)
    return path.read_bytes()


def edit(path, change=lambda cells: cells.append(new_markdown_cell("my note"))):
    notebook = nbformat.read(path, 4)
    change(notebook.cells)
    nbformat.write(notebook, path)
    return path.read_bytes()


class Shelf:
    """A book of one chapter, and a reader's copy of its first edition."""

    def __init__(self, folder, patch):
        self.source, self.mine = folder / "source", folder / "mine"
        patch.setattr(book, "book_folder", lambda: self.source)
        (self.source / "notebooks").mkdir(parents=True)
        self.publish("first")

    def publish(self, text):
        cells = [new_markdown_cell(f"# {text}\nwords"), new_code_cell("print(1)")]
        nbformat.write(new_notebook(cells=cells), self.source / START)
        self.copy()
        return (self.source / START).read_bytes()

    def copy(self):
        assert main(["notebooks", str(self.mine)]) == 0

    def contents(self):
        names = files(self.mine) - {RECORD.name}
        return {name: (self.mine / name).read_bytes() for name in names}


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    return Shelf(tmp_path, monkeypatch)


def test_a_chapter_that_was_only_run_is_updated_and_each_run_is_saved(shelf, capsys):
    first = run_and_save(shelf.mine / START)
    second = shelf.publish("second")
    assert shelf.contents() == {START: second, SAVED: first}
    assert f"Your copy is now {SAVED}" in capsys.readouterr().out
    again = run_and_save(shelf.mine / START)
    third = shelf.publish("third")
    later = "saved-runs/00_start-2.ipynb"
    assert shelf.contents() == {START: third, SAVED: first, later: again}


@pytest.mark.parametrize("record", ["kept", "lost"])
def test_a_run_of_the_present_edition_stays_and_gets_the_next(shelf, capsys, record):
    run = run_and_save(shelf.mine / START)
    if record == "lost":
        (shelf.mine / RECORD.name).unlink()
    shelf.copy()
    assert shelf.contents() == {START: run}
    assert capsys.readouterr().out.endswith("1 up to date.\n")
    second = shelf.publish("second")
    assert shelf.contents() == {START: second, SAVED: run}


@pytest.mark.parametrize(
    "change",
    [
        lambda cells: cells[1].update(source="print(2)"),
        lambda cells: cells[0].update(attachments={"a.png": {"image/png": "AAAA"}}),
        lambda cells: cells[0].update(cell_type="raw"),
        lambda cells: cells.pop(0),
        lambda cells: cells.reverse(),
    ],
    ids=["code", "a picture", "a cell's type", "a cell deleted", "the order"],
)
def test_an_edited_chapter_stays_with_the_new_edition_beside_it(shelf, change):
    run_and_save(shelf.mine / START)
    mine = edit(shelf.mine / START, change)
    second = shelf.publish("second")
    assert shelf.contents() == {START: mine, BESIDE: second}


def test_work_in_the_file_beside_is_kept_too(shelf):
    work = {START: edit(shelf.mine / START)}
    shelf.publish("second")
    work[BESIDE] = edit(shelf.mine / BESIDE)
    shelf.copy()
    assert shelf.contents() == work
    third = shelf.publish("third")
    assert shelf.contents() == work | {"notebooks/00_start-new-2.ipynb": third}


@on_posix
def test_a_run_is_not_moved_through_a_link(shelf, tmp_path):
    (shelf.mine / "saved-runs").symlink_to(tmp_path / "absent")
    run = run_and_save(shelf.mine / START)
    second = shelf.publish("second")
    assert shelf.contents() == {START: run, BESIDE: second}


ACTS = st.sampled_from(["run", "edit", "delete", "forget", "publish", "publish"])


@settings(max_examples=40)
@given(st.lists(st.tuples(ACTS, st.integers(0, 5)), max_size=14))
def test_whatever_a_reader_does_nothing_is_lost_and_the_edition_arrives(acts):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        shelf, work = Shelf(Path(folder), patch), set()
        for turn, (act, choice) in enumerate(acts):
            paths = sorted((shelf.mine / "notebooks").iterdir())
            path = paths[choice % len(paths)]
            if act == "publish":
                assert shelf.publish(f"edition {turn}") in shelf.contents().values()
            elif act == "forget":
                (shelf.mine / RECORD.name).unlink()
            else:
                work.discard(path.read_bytes())
                if act == "delete":
                    path.unlink()
                else:
                    work.add(edit(path) if act == "edit" else run_and_save(path, act))
            shelf.copy()
            settled = shelf.contents()
            assert work <= set(settled.values())
            shelf.copy()
            assert shelf.contents() == settled


@pytest.mark.parametrize("commit", ["f528022", "282e4b5"])
def test_a_folder_from_a_release_gets_the_new_edition(commit, tmp_path, monkeypatch):
    old, mine = tmp_path / "old", tmp_path / "mine"
    archive = subprocess.run(
        ["git", "archive", "--format=zip", commit], cwd=ROOT, capture_output=True
    )
    if archive.returncode:
        pytest.skip(f"this is not a clone with commit {commit}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(old)
    command = [sys.executable, "-m", "mlia_svm", "notebooks", mine]
    subprocess.run(command, cwd=old, check=True)
    assert json.loads((mine / RECORD.name).read_bytes()).keys() == {"format", "sha256"}
    _, _, *chapters = sorted((mine / "notebooks").iterdir())
    runs, work = {p.name: run_and_save(p) for p in chapters}, edit(mine / START)

    shutil.copytree(ROOT / "notebooks", old / "notebooks", dirs_exist_ok=True)
    monkeypatch.setattr(book, "book_folder", lambda: old)
    for path in (old / "notebooks").glob("*.ipynb"):
        edit(path, lambda cells: cells.append(new_markdown_cell("a new section")))
    assert main(["notebooks", str(mine)]) == 0

    for name, source in book.readers_files().items():
        copy = mine / (BESIDE if name == START else name)
        assert copy.read_bytes() == source.read_bytes(), name
    assert (mine / START).read_bytes() == work
    assert {p.name: p.read_bytes() for p in (mine / "saved-runs").iterdir()} == runs
