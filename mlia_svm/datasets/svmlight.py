"""Read svmlight files: a line for each point, "label index:value index:value ..."."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
from scipy.sparse import csr_array, get_index_dtype

from mlia_svm.core.checks import Array
from mlia_svm.datasets.sources import DAMAGE, first_lines, open_text

MAX_INDEX = 10**8  # a weight vector of this length takes 800 MB
PAIR = re.compile(r"(qid|[-+]?\d+):[^:,;]*")
# A qid groups rows, for ranking.
QUERY = re.compile(r"(?m)^([ \t]*\S+)[ \t]+qid:[^\s:]*(?!\S)")


class Block(NamedTuple):
    """Some lines of a file."""

    labels: Array
    counts: Array  # of each line's pairs
    indices: Array
    values: Array


def is_svmlight(file: TextIO) -> bool:
    """Whether most of the first lines end in index:value pairs, and hold little else."""
    cast = (vote for vote in map(_vote, first_lines(file)) if vote is not None)
    votes = list(islice(cast, 30))
    return any(votes) and 2 * sum(votes) >= len(votes)


def _vote(line: str) -> bool | None:
    if len(fields := line.partition("#")[0].split()) > 1:
        return all(map(PAIR.fullmatch, fields[1:]))
    # With a comma or semicolon, a line of one field is a table's row and not a bare label.
    return False if re.fullmatch(r"[^\s#,;]*[,;]\S*\s*", line) else None


def read_svmlight(path: Path, encoding: str = "utf-8-sig") -> tuple[csr_array, Array]:
    """The points and labels. Column j holds index j, whether or not index 0 is in use."""
    blocks, row = [], 1
    try:
        # Latin-1 letters in a comment do no harm, and elsewhere the parser refuses them.
        with open_text(path, encoding, errors="replace") as file:
            while lines := file.readlines(2**18):
                blocks.append(_parse_or_locate(lines, row))
                row += len(lines)
    except (ValueError, *DAMAGE) as error:
        raise ValueError(f"{path} is not a valid svmlight file: {error}") from None
    y, counts, indices, values = map(
        np.concatenate, zip(*blocks or [_parse([])], strict=True)
    )
    starts = np.zeros(len(y) + 1, get_index_dtype(maxval=len(values)))
    starts[1:] = counts.cumsum()  # in 32 bits if they fit, since LIBSVM takes no others
    return csr_array((values, indices, starts), (len(y), indices.max(initial=0) + 1)), y


def aligned(matrices: list[csr_array]) -> list[csr_array]:
    """Give the files one width. They count from 1, unless one of them uses index 0."""
    largest = max(X.shape[1] for X in matrices) - 1
    if largest > MAX_INDEX:
        raise ValueError(f"index {largest:,} is too large; the limit is {MAX_INDEX:,}")
    first = 0 if any((X.indices == 0).any() for X in matrices) else 1
    return [
        csr_array(
            (X.data, X.indices - first, X.indptr), (X.shape[0], largest + 1 - first)
        )
        for X in matrices
    ]


def _parse(lines: list[str]) -> Block:
    """NumPy reads all the numbers at once. The characters around each tell what it is."""
    text = "\n" + "".join(lines) + "\n"
    text = re.sub("#.*", "", text) if "#" in text else text
    text = QUERY.sub(r"\1", text) if "q" in text else text
    characters = np.frombuffer(text.encode(), np.uint8)
    is_colon = characters == ord(":")
    is_gap = is_colon | (characters <= ord(" "))
    before = np.flatnonzero(is_gap[:-1] & ~is_gap[1:])  # the place before each number
    try:
        flat = text.replace(":", " ").replace("\n", " ")
        numbers = (
            np.loadtxt([flat], comments=None, ndmin=1) if len(before) else np.empty(0)
        )
    except ValueError:
        raise ValueError("a label, an index or a value is not a number") from None

    is_value, is_label = is_colon[before], np.zeros(len(before) + 1, bool)
    is_label[before.searchsorted(np.flatnonzero(characters == ord("\n")))] = True
    roles = is_label[:-1].astype(np.uint8) + is_value
    roles[:-1] += is_value[1:]  # an index
    is_stray = is_colon[1:-1] & (is_gap[:-2] | is_gap[2:])
    if len(numbers) != len(before) or (roles != 1).any() or is_stray.any():
        raise ValueError("a line must be a label and then index:value pairs")
    firsts, places = np.flatnonzero(is_label), np.flatnonzero(is_value)
    labels, indices, values = numbers[firsts[:-1]], numbers[places - 1], numbers[places]

    for name, found in (("label", labels), ("value", values)):
        if not np.isfinite(found).all():
            raise ValueError(f"a {name} is NaN or infinite")
    if (indices >= 2**31 - 1).any():
        raise ValueError("a feature index is too large")
    if not ((indices >= 0) & (indices == np.floor(indices))).all():
        raise ValueError("an index must be a whole number, 0 or more")
    if not ((indices[1:] > indices[:-1]) | is_label[places[1:] - 2]).all():
        raise ValueError("the indices of a line must be sorted, and none repeated")
    return Block(
        labels, (firsts[1:] - firsts[:-1]) // 2, indices.astype(np.int32), values
    )


def _parse_or_locate(lines: list[str], row: int) -> Block:
    """The parser does not say where it failed, so halve the block until one line is left."""
    try:
        return _parse(lines)
    except ValueError as error:
        if len(lines) == 1:
            raise ValueError(f"row {row}, {lines[0].strip()[:40]!r}: {error}") from None
        half = len(lines) // 2
        _parse_or_locate(lines[:half], row)
        _parse_or_locate(lines[half:], row + half)
        raise
