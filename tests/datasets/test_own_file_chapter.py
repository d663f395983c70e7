"""Chapter 16 on a reader's files, run as a reader would: with one path changed."""

import shutil

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from tests.book.chapters import ROOT, cells

CODE = [cell.source for cell in cells(ROOT / "notebooks/16_in_practice.ipynb", "code")]
LOAD, PREDICT = (
    next(k for k, source in enumerate(CODE) if setting in source)
    for setting in ("FILE = EXAMPLE", "NEW_FILE = mine.stand_in")
)


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setattr("mlia_svm.viz.use_style", lambda: None)
    monkeypatch.setattr("mlia_svm.viz.show", lambda ax, alt: None)
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    for source in CODE[0], "folds = StratifiedKFold(3)", CODE[LOAD - 1]:
        shell.run_cell(source).raise_error()
    yield shell
    shell.restore_sys_module_state()


def run(shell, file, new_file="mine.stand_in", options=""):
    """Whether each cell of the section succeeds."""
    edited = [
        source.replace("FILE = EXAMPLE", f"FILE = {file}")
        .replace("NEW_FILE = mine.stand_in", f"NEW_FILE = {new_file}")
        .replace("load_table(FILE)", f"load_table(FILE, {options})")
        .replace("[0.1, 1, 10, 100]", "[10]")  # a smaller grid, to save time
        for source in CODE[LOAD : PREDICT + 1]
    ]
    return [shell.run_cell(source).success for source in edited]


def test_a_readers_file_and_then_loads_that_fail(shell, tmp_path, write, capsys):
    kinds = np.array(["low"] * 20 + ["mid"] * 20 + ["high"] * 20 + ["odd", None])
    size = np.arange(62) // 20 * 10 + np.arange(62) % 3.0
    size[4] = np.nan
    table = pd.DataFrame({"Class": kinds, "size": size, "rooms": ["1", "3+"] * 31})
    path = write(table.to_csv(index=False, sep=";", decimal=","))
    new = write("rooms,size\n1,0.5\n2,21\n,11\n", "new.csv")
    earlier = write("not ours", "mine_model.pkl")

    assert all(run(shell, repr(str(path)), repr(str(new))))
    assert shell.user_ns["answers"].prediction.tolist() == ["low", "high", "mid"]
    printed = capsys.readouterr().out
    assert "using 60 of 62 rows" in printed and "['size']" in printed
    assert (
        earlier.read_text() == "not ours" and (tmp_path / "mine_model_2.pkl").exists()
    )
    shell.run_cell(CODE[PREDICT - 1]).raise_error()
    assert len(list(tmp_path.glob("*.pkl"))) == 2, "the same model was saved again"

    model = shell.user_ns["mine"]
    for mistake in repr(str(tmp_path / "absent.csv")), r'"C:\Users\me\mine.csv"':
        shell.user_ns["mine"] = model
        assert not any(run(shell, mistake))
        assert shell.user_ns["answers"] is None


def test_options_row_names_and_unseen_values_reach_the_answers(shell, write, capsys):
    rows = [
        f"r{k},C{k:04},{k % 7 or -999},{'red' if k < 20 else 'blue'},{k < 20}\n"
        for k in range(40)
    ]
    path = write("Title\n,code,dose,colour,label\n" + "".join(rows))
    new = write("Title\n,code,dose,colour\nA,07,-999,red\nB,08,2,Blue\n", "new.csv")

    assert all(
        run(shell, repr(str(path)), repr(str(new)), "missing=[-999], skip_rows=1")
    )
    assert "['code'] hardly repeat" in capsys.readouterr().out
    heading, first, second = shell.user_ns["answers"].to_csv().splitlines()
    assert heading == "row,code,prediction,empty_cells,unseen_values"
    assert first == "A,07,1,1,0" and second.startswith("B,08,") and second[-3:] == "0,1"

    tune = next(k for k, source in enumerate(CODE) if "mine.grid = " in source)
    shell.run_cell(CODE[tune]).raise_error()
    figure = next(source for source in CODE[tune:] if "draw_confusion" in source)
    for stale in figure, CODE[PREDICT]:
        assert "Run the cells in order" in str(shell.run_cell(stale).error_in_exec)


def test_files_with_no_header(shell, write):
    path = write(
        "".join(f"{k // 20 * 9}.5,{k % 3},{'ab'[k // 20]}\n" for k in range(40))
    )
    assert all(run(shell, repr(str(path)), repr(str(write("9,1\n0,2\n", "new.data")))))
    assert shell.user_ns["answers"].prediction.to_dict() == {1: "b", 2: "a"}


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_laid_out_as_machine_learning_in_action(shell, tmp_path, zipped):
    ch06 = tmp_path / "Ch06"
    bitmaps = tmp_path / "unpacked" if zipped else ch06
    for part, copies in ("trainingDigits", 2), ("testDigits", 1):
        (bitmaps / part).mkdir(parents=True)
        for k in range(copies):
            (bitmaps / part / f"1_{k}.txt").write_text(f"010\n010\n01{k}\n")
            (bitmaps / part / f"9_{k}.txt").write_text(f"111\n111\n{k}01\n")
    if zipped:
        shutil.make_archive(ch06 / "digits", "zip", bitmaps)
    for name, rows in ("testSetRBF.txt", 6), ("testSetRBF2.txt", 4):
        lines = (f"{k % 2}.5\t0.{k}1\t{k % 2 * 2 - 1}.0\n" for k in range(rows))
        (ch06 / name).write_text("".join(lines))

    for source in CODE:
        if "experiment(" in source:
            edited = source.replace("FOLDER = None", f"FOLDER = {str(tmp_path)!r}")
            shell.run_cell(edited).raise_error()
    names = shell.user_ns
    assert [len(part) for part in names["rings"]] == [6, 6, 4, 4]
    assert names["ring_fits"]["σ = 0.1"].gamma == pytest.approx(100)
    nines = names["nine_fits"]["linear"].predict(names["test_pixels"])
    assert nines.tolist() == [False, True]
