"""The seed of a course's hidden tests."""

import hashlib
from pathlib import Path

SEED_FILE = "seed.txt"


def check_seed(seed: int | None) -> None:
    if seed is not None and (type(seed) is not int or seed < 0):
        raise ValueError(f"the seed must be a whole number, 0 or more, got {seed!r}")


def read_seed(course: Path) -> int:
    path = course / SEED_FILE
    text = (
        path.read_text("utf-8-sig", errors="replace").strip() if path.is_file() else ""
    )
    if not text.isdecimal():
        raise ValueError(f"{path} must hold one whole number, the hidden tests' seed")
    return int(text)


def assignment_seed(course: Path, assignment: str) -> int:
    """Submitted code can print its seed. So each assignment has its own, made one way."""
    digest = hashlib.sha256(f"{read_seed(course)} {assignment}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1
