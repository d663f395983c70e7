"""Put the assignments in a folder: as an nbgrader course, or as copies for one student."""

import json
import secrets
from pathlib import Path

from mlia_svm.book import notebooks_folder
from mlia_svm.course.classroom.copies import student_copy
from mlia_svm.course.classroom.seed import SEED_FILE, check_seed, read_seed

CONFIG = '''\
"""nbgrader reads this file when you run it in this folder."""

from pathlib import Path

from mlia_svm.course.classroom.config import configure

c = get_config()  # noqa: F821
here = Path(__file__).resolve().parent
configure(c, here)

c.CourseDirectory.course_id = "svm"
# On a shared machine, name a folder outside this one that every student can write to.
c.Exchange.root = str(here / "exchange")
# A cell that runs for more seconds than this is stopped, and grading goes on without it.
c.Execute.timeout = 120
'''


def lay_out_course(folder: Path, seed: int | None = None) -> None:
    """Make an nbgrader course of the assignments. No existing file is changed.

    The hidden tests draw their inputs from `seed`, or from a random one.
    """
    check_seed(seed)
    folder, notebooks = Path(folder), sources()
    # Other users must not read the hidden tests' seed, or the grades.
    make_folder(folder, mode=0o700)
    for name in "exchange", "submitted":
        make_folder(folder / name)
    write_new(folder / "nbgrader_config.py", CONFIG)
    chosen = secrets.randbits(63) if seed is None else seed
    write_new(folder / SEED_FILE, f"{chosen}\n", mode=0o600)
    for path in notebooks:
        make_folder(folder / "source" / path.stem)
        write_new(folder / "source" / path.stem / path.name, path.read_text("utf-8"))

    if seed is not None and read_seed(folder) != seed:
        print(
            f"The course keeps its old seed. To change it, edit {folder / SEED_FILE}."
        )
    print(f"Next, in {folder}: nbgrader generate_assignment {notebooks[0].stem}")


def write_student_copies(folder: Path) -> None:
    """Write the assignments without solutions, hidden tests or rubrics. Keep any that exist."""
    folder, notebooks = Path(folder), sources()
    make_folder(folder)
    for path in notebooks:
        copy = student_copy(json.loads(path.read_text("utf-8")))
        text = json.dumps(copy, indent=1, ensure_ascii=False)
        write_new(folder / path.name, f"{text}\n")
    print(f"Next, in {folder}: jupyter lab {notebooks[0].name}")


def sources() -> list[Path]:
    folder = notebooks_folder() / "assignments"
    if not (found := sorted(folder.glob("*.ipynb"))):
        raise FileNotFoundError(f"the assignments are missing from {folder}")
    return found


def make_folder(folder: Path, mode: int = 0o777) -> None:
    try:
        folder.mkdir(mode, parents=True, exist_ok=True)
    except FileExistsError:
        raise NotADirectoryError(f"{folder} exists, and is not a folder") from None


def write_new(path: Path, text: str, mode: int = 0o666) -> None:
    try:
        path.touch(mode, exist_ok=False)
    except FileExistsError:
        print(f"Kept  {path}, which was already there")
        return
    try:
        path.write_text(text, "utf-8", newline="\n")
    except BaseException:
        path.unlink()  # or the next run would keep half a file
        raise
    print(f"Wrote {path}")
