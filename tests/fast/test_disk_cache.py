"""Each run is a new process, on a copy of the package with a few loops added."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mlia_svm

LOOPS = {
    "core/offset.py": "OFFSET = 1",
    "fast/deep/__init__.py": "from .helper import helper",
    "fast/deep/scale.py": "from mlia_svm.core.offset import OFFSET\nSCALE = 10",
    "fast/deep/helper.py": """
from mlia_svm.fast.compiled.jit import compiled
from . import scale

@compiled
def helper(x):
    return scale.SCALE * x + scale.OFFSET""",
    "fast/loop.py": """
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.deep import helper

@compiled
def loop(x):
    return helper(x)""",
}
IMPORT = "from mlia_svm.fast.loop import loop"
CALL = "print(loop(2), 'loaded' if loop.stats.cache_hits else 'compiled')"
# Root may write anywhere. Without these capabilities, permissions bind it too.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"]

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


class Install:
    def __init__(self, folder):
        self.folder, self.package = folder, folder / "mlia_svm"
        source = Path(mlia_svm.__file__).parent
        shutil.copytree(source, self.package, ignore=lambda *_: ["__pycache__"])
        shutil.copytree(Path(__file__).parents[2] / "data", folder / "data")
        for name, text in LOOPS.items():
            (self.package / name).parent.mkdir(exist_ok=True)
            (self.package / name).write_text(text)
        self.home = folder / "home"
        self.home.mkdir()

    def run(self, code=f"{IMPORT}\n{CALL}", **variables):
        theirs = "NUMBA", "XDG_", "MPL", "IPYTHON", "PYTHON"
        env = {k: v for k, v in os.environ.items() if not k.startswith(theirs)}
        done = subprocess.run(
            [*(AS_A_USER if os.geteuid() == 0 else []), sys.executable, "-Bc", code],
            cwd=self.folder,
            env=env | {"HOME": str(self.home)} | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def edit(self, name, old, new):
        path = self.package / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def cached(self):
        return list(self.folder.rglob("*.nb?"))


def lock(folder):
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)


@pytest.fixture
def install(tmp_path):
    yield Install(tmp_path)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def test_it_trains_and_draws_where_nothing_can_be_written(install):
    lock(install.folder)
    code = """
import os
from mlia_svm import SVC, Problem, load_file, solve, viz
from mlia_svm.datasets import load_penguins

assert viz.__file__.startswith(os.getcwd())
birds = load_penguins()
print(SVC(gamma=0.1).fit(birds.X, birds.y).predict([[38, 18], [50, 18]]))
viz.explore_tangents().picture()"""
    before = set(install.folder.rglob("*"))
    assert install.run(code) == "[-1  1]"
    assert set(install.folder.rglob("*")) == before


def test_a_change_to_anything_that_a_loop_uses_compiles_it_again(install):
    assert install.run() == "21 compiled"
    count = len(install.cached())
    for name, old, new, answer in [
        ("fast/deep/helper.py", "* x +", "* x -", "19 compiled"),
        ("fast/deep/scale.py", "10", "20", "39 compiled"),
        ("core/offset.py", "1", "5", "35 compiled"),
        ("fast/compiled/jit.py", "nogil=True", "nogil=False", "35 compiled"),
        ("viz/text.py", "\n\n\n", "\n\n", "35 loaded"),
    ]:
        install.edit(name, old, new)
        assert install.run() == answer, name
    assert len(install.cached()) == count


def test_a_process_that_outlives_a_change_leaves_no_old_code_behind(install):
    pull = "open('mlia_svm/core/offset.py', 'w').write('OFFSET = 5')"
    code = f"import mlia_svm.fast.deep\n{pull}\n{IMPORT}\n{CALL}"
    assert install.run(code) == "21 compiled"
    assert install.run() == "25 compiled"


def test_a_read_only_cache_is_used_until_it_is_stale_and_then_the_home_folder(install):
    install.run()
    lock(install.package / "fast")
    assert install.run() == "21 loaded"
    install.edit("core/offset.py", "1", "5")
    assert [install.run(), install.run()] == ["25 compiled", "25 loaded"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda path, old: path.write_bytes(b""),
        lambda path, old: path.write_bytes(old.replace(b"\x7fELF", b"\0\0\0\0")[:-1]),
        lambda path, old: path.chmod(0),
    ],
    ids=["empty", "garbled", "unreadable"],
)
def test_a_damaged_cache_is_replaced(install, damage):
    install.run()
    for path in install.cached():
        damage(path, path.read_bytes())
    assert [install.run(), install.run()] == ["21 compiled", "21 loaded"]


def test_a_disk_that_fills_after_the_import_costs_only_the_cache(install):
    fill = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    assert install.run(f"{IMPORT}\n{fill}\n{CALL}") == "21 compiled"
    assert install.cached() == list(install.folder.rglob("*.part")) == []


def test_numba_cache_dir_chooses_the_folder(install):
    chosen = install.folder / "chosen"
    install.run(NUMBA_CACHE_DIR=str(chosen))
    assert install.run(NUMBA_CACHE_DIR=str(chosen)) == "21 loaded"
    assert all(chosen in path.parents for path in install.cached())
