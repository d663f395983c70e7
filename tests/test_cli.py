"""The command `mlia-svm`, run in this process. tests/install/ runs it as installed."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from mlia_svm import book
from mlia_svm.cli import extras, main
from mlia_svm.cli.lab import folder_and_options

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))[
    "project"
]
START, MARGINS = "notebooks/00_start.ipynb", "notebooks/01_margins.ipynb"
BESIDE = "notebooks/00_start-new.ipynb"
SOURCE, MINE = Path("source"), Path("mine")
RECORD = MINE / ".mlia-svm.json"

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def publish(edition):
    for name in START, MARGINS:
        (SOURCE / name).write_text(edition)


def texts():
    return [(MINE / name).read_text() for name in (START, MARGINS)]


def files(folder):
    return {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def small_book(tmp_path, monkeypatch):
    """A book of two chapters in the working folder, which `publish` upgrades."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(book, "book_folder", lambda: SOURCE)
    (SOURCE / "notebooks").mkdir(parents=True)
    publish("first")


@pytest.fixture
def copy(small_book, capsys):
    def copy():
        assert main(["notebooks", str(MINE)]) == 0
        return capsys.readouterr().out

    return copy


@pytest.fixture
def error_of(small_book, capsys):
    def error_of(*words):
        assert main(words) == 1
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return error_of


def test_a_clone_gives_its_chapters_from_any_folder(tmp_path):
    command = [sys.executable, "-m", "mlia_svm", "notebooks", "a/my book"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "a/my book" / START).read_bytes() == (ROOT / START).read_bytes()


def test_solutions_and_stray_files_are_not_copied(copy):
    (SOURCE / "notebooks/assignments").mkdir()
    for name in "assignments/01_dual", "Untitled", "00_start-Copy1":
        (SOURCE / f"notebooks/{name}.ipynb").touch()
    assert "2 copied" in copy()
    assert files(MINE) == {START, MARGINS, RECORD.name}
    assert "2 up to date" in copy()


def test_the_record_has_its_documented_form(copy):
    copy()
    digests = dict.fromkeys([START, MARGINS], hashlib.sha256(b"first").hexdigest())
    assert json.loads(RECORD.read_text()) == {"format": 1, "sha256": digests}


def test_upgrades_keep_a_changed_chapter_and_update_the_other(copy):
    copy()
    (MINE / START).write_text("my work")
    assert f"Kept {START}: you have changed it." in copy()
    for edition in "second", "third":
        publish(edition)
        said = copy()
        assert texts() == ["my work", edition]
        assert f"Kept {START}: you have changed it, and the book has a new" in said
        assert "1 kept, 1 updated" in said
        assert f"edition: {BESIDE}" in said and (MINE / BESIDE).read_text() == edition
    assert files(MINE) == {START, BESIDE, MARGINS, RECORD.name}


def test_renaming_a_kept_chapter_brings_the_new_edition(copy):
    copy()
    (MINE / START).write_text("my work")
    publish("second")
    copy()
    renamed = (MINE / START).rename(MINE / "notebooks/00_mine.ipynb")
    assert "Kept" not in copy()
    assert texts() == ["second", "second"]
    assert renamed.read_text() == "my work"


def test_only_our_own_drafts_are_cleared_away(copy):
    copy()
    draft = ".0123456789abcdef.part"
    theirs = {"film.part", ".notes.part", draft[1:], f"{draft}.txt", f"work/{draft}"}
    theirs.add(f"notebooks/{draft.replace('0', 'f')}/inside")
    for name in *theirs, draft, f"notebooks/{draft}":
        (MINE / name).parent.mkdir(exist_ok=True)
        (MINE / name).touch()
    copy()
    assert files(MINE) == {START, MARGINS, RECORD.name, *theirs}


@on_posix
def test_a_killed_run_leaves_nothing_once_it_is_run_again(tmp_path):
    kill = "os.fsync = lambda _: os._exit(9)"
    code = f"import os; from mlia_svm.cli import main; {kill}; main(['notebooks', '.'])"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path)
    assert list(tmp_path.rglob("*.part"))
    main(["notebooks", str(tmp_path)])
    assert not list(tmp_path.rglob("*.part"))


def test_a_change_that_is_undone_no_longer_holds_a_chapter_back(copy):
    copy()
    (MINE / START).write_text("my work")
    publish("second")
    copy()
    (MINE / START).write_text("first")
    copy()
    assert texts() == ["second", "second"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda old: None,
        lambda old: old[:40],
        lambda old: b"\xff\x00\xfe",
        lambda old: b"[]",
        lambda old: b'{"format": 1, "sha256": [1]}',
        lambda old: old.replace(b'"format": 1', b'"format": 2'),
    ],
    ids=["lost", "cut short", "binary", "a list", "no digests", "a later format"],
)
def test_without_a_usable_record_nothing_is_overwritten(copy, damage):
    copy()
    (MINE / START).write_text("my work")
    damaged = damage(RECORD.read_bytes())
    RECORD.unlink()
    if damaged:
        RECORD.write_bytes(damaged)
    publish("second")
    for _ in range(2):
        assert copy().count("no record") == 2
        assert texts() == ["my work", "first"]
        assert (MINE / BESIDE).read_text() == "second"


def test_a_lost_record_is_rebuilt_from_the_files_that_match(copy):
    copy()
    RECORD.unlink()
    copy()
    publish("second")
    copy()
    assert texts() == ["second", "second"]


def test_a_write_that_stops_half_way_loses_nothing(copy, error_of):
    resource = pytest.importorskip("resource")
    copy()
    publish("second")
    (SOURCE / MARGINS).write_text("long" * 10**6)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * 10**6, limits[1]))
    try:
        line = error_of("notebooks", "mine")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"cannot write mine/{MARGINS}" in line
    assert texts() == ["second", "first"]
    assert files(MINE) == {START, MARGINS, RECORD.name}
    assert "1 up to date, 1 updated" in copy()


@on_posix
@pytest.mark.parametrize("name", [START, "notebooks", RECORD.name])
@pytest.mark.parametrize("dangling", [False, True])
def test_links_are_not_written_through(copy, name, dangling):
    def outside():
        return {p: p.read_bytes() for p in Path("outside").rglob("*") if p.is_file()}

    copy()
    Path("outside").mkdir()
    moved = (MINE / name).rename("outside/moved").absolute()
    (MINE / name).symlink_to(moved.with_name("absent") if dangling else moved)
    before = outside()
    publish("second")
    said = copy()
    assert outside() == before
    if name != RECORD.name:
        assert (MINE / name).is_symlink()
        assert f"Kept {START}: {name} is a symbolic link" in said


def test_a_folder_with_a_chapters_name_is_kept(copy):
    (MINE / START).mkdir(parents=True)
    assert f"Kept {START}: it is not an ordinary file" in copy()


def test_the_source_is_not_copied_onto_itself(small_book):
    assert main(["notebooks", "source"]) == 0
    assert files(SOURCE) == {START, MARGINS}


@pytest.mark.parametrize("command", ["notebooks", "lab"])
@pytest.mark.parametrize(
    ("file", "folder"), [("a", "a"), ("a", "a/b"), ("notebooks", ".")]
)
def test_a_file_in_place_of_a_folder_is_an_error(error_of, command, file, folder):
    Path(file).write_text("my work")
    assert re.search("not a (folder|directory)", error_of(command, folder), re.I)
    assert Path(file).read_text() == "my work"


@on_posix
@pytest.mark.parametrize("folder", ["mine", "mine/new"])
def test_an_unwritable_folder_is_an_error(error_of, folder):
    MINE.mkdir(mode=0o555)
    Path().chmod(0o755)
    error_of("notebooks", str(SOURCE / START))  # imports, while they are still allowed
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        line = error_of("notebooks", folder)
    finally:
        os.seteuid(user)
    assert re.fullmatch(rf"mlia-svm: cannot \w+ {folder}.*: Permission denied", line)


@pytest.mark.parametrize(
    ("command", "module", "extra"),
    [
        ("lab", "anywidget", "book"),
        ("course", "nbgrader", "course"),
        ("assignments", "anywidget", "book"),
    ],
)
def test_a_missing_extra_is_an_error(error_of, monkeypatch, command, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert error_of(command, "mine").endswith(f'pip install ".[{extra}]"')
    assert not MINE.exists()


def test_the_extras_are_checked_in_full():
    def packages(extra):
        for entry in PROJECT["optional-dependencies"][extra]:
            name, inner = re.match(r"([\w-]+)(?:\[(\w+)\])?", entry).groups()
            yield from packages(inner) if inner else [name]

    owners = packages_distributions()
    for extra, modules in extras.MODULES.items():
        assert {
            owners[module][0].lower().replace("_", "-") for module in modules
        } >= set(packages(extra))


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ("", "mlia-svm-book", ""),
        ("--port 9000", "mlia-svm-book", "--port 9000"),
        ("here --port=9000", "here", "--port=9000"),
        ("--no-browser here", "here", "--no-browser"),
        ("--port 9000 here -y", "here", "--port 9000 -y"),
    ],
)
def test_lab_tells_its_folder_from_the_options(words, folder, options):
    assert folder_and_options(words.split()) == (Path(folder), options.split())


def test_lab_takes_one_folder(error_of):
    assert error_of("lab", "my", "book").endswith("one folder, not my and book")


@pytest.mark.parametrize("words", ["", "notebooks", "notebooks mine --port=1"])
def test_wrong_arguments_get_the_usage(small_book, capsys, words):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    assert "usage: mlia-svm" in capsys.readouterr().err


def test_the_citation_names_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == PROJECT["version"]


def test_nothing_installs_the_project_by_its_bare_name():
    bare = re.compile(
        r"""\binstall +(-\S+ +)*[\\"']*mlia[-_]svm(?![\w-]|(\[\S*\])? *@)"""
    )
    patterns = "*.md", "docs/*.md", "mlia_svm/**/*.py", "notebooks/**/*.ipynb"
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    assert bare.search('pip install -U "mlia-svm[book]"')
    assert [p for p in paths if bare.search(p.read_text(encoding="utf-8"))] == []
