"""Read a folder or zip of text bitmaps: lines of 0s and 1s, in files named like 7_12.txt."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.datasets.sources import check_size, choose

Labelled = tuple[Array, list[str]]
NAME = re.compile(r"(.+)_(\d+)\.txt", re.I)
NOT_DATA = re.compile(r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e)[^/]*$)", re.I)


def read_bitmaps(path: Path, part: str | None, encoding: str) -> Labelled:
    """A stack of bitmaps and their labels, in order of label and then of number."""
    if path.is_dir():
        found = (file for file in path.rglob("*") if file.is_file())
        chosen = _select([file.relative_to(path).as_posix() for file in found], part)
        check_size(sum((path / name).stat().st_size for name in chosen))
        return _stack(chosen, lambda name: (path / name).read_bytes().decode(encoding))
    with ZipFile(path) as archive:
        chosen = _select(archive.namelist(), part)
        return _stack(chosen, lambda name: archive.read(name).decode(encoding))


def _select(names: list[str], part: str | None) -> dict[str, str]:
    """The files of one folder, each with its label."""
    folders: dict[str, list[tuple[str, int, str]]] = {}
    strays = []
    for name in names:
        if name.lower().endswith(".txt") and not NOT_DATA.search(name):
            file = PurePosixPath(name.replace("\\", "/"))
            if match := NAME.fullmatch(file.name):
                # A folder for each class, as in 7/7_12.txt, is still one set.
                folder = file.parents[1 if file.parent.name == match[1] else 0]
                entry = match[1], int(match[2]), name
                folders.setdefault(str(folder), []).append(entry)
            else:
                strays.append(file)
    if not folders:
        advice = "to read a table, unpack it and give its own path"
        raise ValueError(f"it holds no bitmaps named like 7_12.txt; {advice}")
    chosen = choose(sorted(folders), part, "folders")
    for file in strays:
        if file.is_relative_to(chosen):
            raise ValueError(f"{file} is not named label_number.txt; rename or move it")
    return {name: label for label, _, name in sorted(folders[chosen])}


def _stack(labels: dict[str, str], read: Callable[[str], str]) -> Labelled:
    pixels, shape = bytearray(), None
    for name in labels:
        packed = ("".join(line.split()) for line in read(name).splitlines())
        if not (lines := [(row, line) for row, line in enumerate(packed, 1) if line]):
            raise ValueError(f"{name} is empty")
        if shape is None:
            first, shape = name, (len(lines), len(lines[0][1]))
        for row, line in lines:
            if stray := re.search("[^01]", line):
                place = f"{name}, row {row}, column {stray.end()}"
                raise ValueError(f"{place}: {stray[0]!r} is not 0 or 1")
            if (len(lines), len(line)) != shape:
                raise ValueError(
                    f"{name} has {len(lines)} rows, and {len(line)} pixels in row {row}, "
                    f"but {first} starts as {shape[0]} by {shape[1]}"
                )
            pixels += line.encode()
    bitmaps = np.frombuffer(pixels, np.uint8).reshape(len(labels), *shape or ())
    return bitmaps - ord("0"), list(labels.values())
