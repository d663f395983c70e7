"""Read svmlight files: a line for each point, "label index:value index:value ..."."""

import io
import re
from pathlib import Path
from typing import TextIO

import numpy as np
from scipy.sparse import csr_array, get_index_dtype, vstack

from mlia_svm.core.checks import Array
from mlia_svm.datasets.sources import DAMAGE, first_lines, open_text

MAX_INDEX = 10**8  # a weight vector of this length takes 800 MB
PAIR = re.compile(r"(qid|[-+]?\d+):[^:,;]*")


def is_svmlight(file: TextIO) -> bool:
    """Whether most of the first lines end in index:value pairs, and hold little else."""
    lines = first_lines(file)
    rests = [line.partition("#")[0].split()[1:] for line in lines]
    votes = [all(map(PAIR.fullmatch, rest)) for rest in rests if rest]
    # With a comma or semicolon, a line of one field is a table's row and not a bare label.
    votes += [False for line in lines if re.fullmatch(r"[^\s#,;]*[,;]\S*\s*", line)]
    return any(votes) and 2 * sum(votes) >= len(votes)


def read_svmlight(path: Path, encoding: str = "utf-8-sig") -> tuple[csr_array, Array]:
    """The points and labels. Column j holds index j, whether or not index 0 is in use."""
    blocks, row = [_parse([])], 1
    try:
        # Latin-1 letters in a comment do no harm, and elsewhere the parser refuses them.
        with open_text(path, encoding, errors="replace") as file:
            while lines := file.readlines(2**20):
                blocks.append(_parse_or_locate(lines, row))
                row += len(lines)
    except (ValueError, *DAMAGE) as error:
        raise ValueError(f"{path} is not a valid svmlight file: {error}") from None
    width = max(X.shape[1] for X, _ in blocks)
    X = vstack([_with_columns(X, 0, width) for X, _ in blocks], format="csr")
    return X, np.concatenate([y for _, y in blocks])


def aligned(matrices: list[csr_array]) -> list[csr_array]:
    """Give the files one width. They count from 1, unless one of them uses index 0."""
    largest = max(X.shape[1] for X in matrices) - 1
    if largest > MAX_INDEX:
        raise ValueError(f"index {largest:,} is too large; the limit is {MAX_INDEX:,}")
    first = 0 if any((X.indices == 0).any() for X in matrices) else 1
    return [_with_columns(X, first, largest + 1 - first) for X in matrices]


def _with_columns(X: csr_array, first: int, width: int) -> csr_array:
    index = get_index_dtype(maxval=max(width, X.nnz))  # LIBSVM takes only 32 bits
    stored = X.data, X.indices.astype(index) - first, X.indptr.astype(index)
    return csr_array(stored, shape=(X.shape[0], width))


def _parse(lines: list[str]) -> tuple[csr_array, Array]:
    from sklearn.datasets import load_svmlight_file

    try:
        X, y = load_svmlight_file(io.BytesIO("".join(lines).encode()), zero_based=True)
    except OverflowError:
        raise ValueError("a feature index is too large") from None
    for name, values in (("label", y), ("value", X.data)):
        if not np.isfinite(values).all():
            raise ValueError(f"a {name} is NaN or infinite")
    return X, y


def _parse_or_locate(lines: list[str], row: int) -> tuple[csr_array, Array]:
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
