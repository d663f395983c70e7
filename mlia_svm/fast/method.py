"""The tuned solver as a method of `solve` and `trace`."""

from collections.abc import Iterator

import numpy as np

from mlia_svm.core import GeneralProblem, WorkingSetStep
from mlia_svm.core.checks import Array, positive_integer, positive_number, switch
from mlia_svm.core.model import Bias, as_bias
from mlia_svm.core.steps import Answer, Run, starting_dual
from mlia_svm.fast.kernel.matrix import KernelMatrix
from mlia_svm.fast.options import Move, Options
from mlia_svm.fast.smo.ranking import MAX_BLOCK
from mlia_svm.fast.solver import dual_moves


def fast(
    problem: GeneralProblem,
    tol: float,
    rng: np.random.Generator,
    cache_mb: float = 200,
    shrinking: bool = True,
    block_size: int | None = None,
    max_steps: int | None = None,
) -> Run:
    """Yield a step for each block. `max_steps` limits the pair steps. Every run is the same."""
    positive_number("cache_mb", cache_mb)
    switch(shrinking=shrinking)
    if (
        block_size is not None
        and not 4 <= positive_integer("block_size", block_size) <= MAX_BLOCK
    ):
        raise ValueError(
            f"block_size must be from 4 to {MAX_BLOCK:,}, got {block_size}"
        )
    if max_steps is not None:
        positive_integer("max_steps", max_steps)
    problem.points_and_kernel()  # tries out a kernel function
    dual, size = problem.dual, problem.relative_C
    K = KernelMatrix(problem.kernel, problem.X, cache_mb, size, dual.is_balanced)
    c, value, found = dual.y * problem.start, starting_dual(problem), None

    def moves() -> Iterator[Move]:
        nonlocal found
        options = Options(tol, shrinking, max_steps, block_size)
        found = yield from dual_moves(K, dual, options)
        if (found.c != c).any():
            yield Move.to(found, "the answer with the best certificate")

    def bias(b: Array, w: Array | None = None) -> Bias:
        return as_bias(K.intercept(dual, c, b, w))

    for move in moves():
        if not move.steps and np.array_equal(move.c, c[move.variables]):
            continue  # such as the move to the start, where a trace already begins
        c[move.variables], gain, value = move.c, move.dual - value, move.dual
        moved = move.variables, np.abs(move.c), bias(move.b, move.w)
        yield WorkingSetStep(move.reason, *moved, gain, move.steps, K.gram.evaluations)
    assert found
    advice = "a larger max_steps" if max_steps else "a larger tol"
    return Answer(
        np.abs(c), bias(found.b, found.w), K.gram.evaluations, (advice,), found.w
    )
