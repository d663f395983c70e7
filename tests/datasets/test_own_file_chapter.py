"""Chapter 16's "Your own file", run as a reader would: with one path changed."""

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


def run(shell, file, new_file="mine.stand_in"):
    """Whether each cell of the section succeeds."""
    edited = [
        source.replace("FILE = EXAMPLE", f"FILE = {file}").replace(
            "NEW_FILE = mine.stand_in", f"NEW_FILE = {new_file}"
        )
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

    model = shell.user_ns["mine"]
    for mistake in repr(str(tmp_path / "absent.csv")), r'"C:\Users\me\mine.csv"':
        shell.user_ns["mine"] = model
        assert not any(run(shell, mistake))
        assert shell.user_ns["answers"] is None
