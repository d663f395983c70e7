"""The one way into the linear solvers. It follows the methods until a certificate meets tol."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import reduce
from itertools import islice

import numpy as np

from mlia_svm.core.checks import Values
from mlia_svm.core.pieces import pieces
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.fast.compiled.threads import in_parallel
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.data import Iterate, LinearData
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.methods import LinearOptions, iterates

OnStep = Callable[[], object] | None


def solve_linear(
    data: LinearData,
    problem: DualProblem,
    options: LinearOptions,
    start: Iterate | None = None,
    on_step: OnStep = None,
) -> DualSolution:
    """The best answer found, whether or not it meets tol. `problem` is from `data.posed`.

    Its w and b are in the frame; `data.model` gives the user's. An iteration is a round of
    coordinate descent, a Newton step, or a call of the dual solver.
    """
    with np.errstate(all="ignore"):  # a step that overflows gives an answer that loses
        search = _Search(data, problem, options, start, on_step)
        return search.finish(search.judged(search.advance()))


def solve_each(
    data: LinearData,
    problems: Callable[[Values], DualProblem],
    options: LinearOptions,
    starts: Sequence[Iterate | None],
    on_step: OnStep,
    keep: Callable[[int, DualProblem, DualSolution], None],
    threads: int,
) -> None:
    """One answer for each start. `problems` gives one for an index, and a stack for a slice.

    Small problems are judged in stacks. Large ones are shared among threads.
    """
    count = len(starts)
    if (size := min(count, tuning.STACK_ENTRIES // (data.n + data.d))) > 1:
        for some in pieces(count, size):
            found = _solve_stack(data, problems(some), options, starts[some], on_step)
            for k, answer in enumerate(found, some.start):
                keep(k, *answer)
        return
    waiting, has_failed = iter(range(count)), False

    def step() -> None:
        if has_failed:
            raise CancelledError
        if on_step:
            on_step()

    def work(_: int) -> None:
        nonlocal has_failed
        try:
            for k in waiting:
                problem = problems(k)
                keep(k, problem, solve_linear(data, problem, options, starts[k], step))
        except CancelledError:  # another thread has the error to report
            return
        except BaseException:
            has_failed = True
            raise

    is_shared = data.pass_ns > tuning.THREADS_FROM_NS
    try:
        in_parallel(work, min(count, threads) if is_shared else 1)
    finally:  # a Ctrl-C may come while this thread waits for the others
        has_failed = True


def _solve_stack(
    data: LinearData,
    stack: DualProblem,
    options: LinearOptions,
    starts: Sequence[Iterate | None],
    on_step: OnStep,
) -> list[tuple[DualProblem, DualSolution]]:
    """The first answer of each, which is nearly always its last, is judged with the others."""
    with np.errstate(all="ignore"):
        searches = [
            _Search(data, stack.some(k), options, start, on_step)
            for k, start in enumerate(starts)
        ]
        w, b, c, _ = map(np.array, zip(*map(_Search.advance, searches), strict=True))
        found = data.certified(stack, Iterate(w, b, c), options.tol, options.penalty)
        assert found.w is not None
        parts = found.c, found.b, found.certificate.each(), found.w
        return [
            (search.problem, search.finish(DualSolution(c, b, proof, w=w)))
            for search, c, b, proof, w in zip(searches, *parts, strict=True)
        ]


class _Search:
    def __init__(
        self,
        data: LinearData,
        problem: DualProblem,
        options: LinearOptions,
        start: Iterate | None,
        on_step: OnStep,
    ) -> None:
        self.data, self.problem, self.options = data, problem, options
        losses, self.on_step, self.n_iter = Losses.of(problem, data.n), on_step, 0
        self.last = self.zero = Iterate(
            np.zeros(data.d), losses.level, np.zeros(data.n)
        )
        steps = iterates(data, problem, losses, options, start)
        self.steps: Iterator[Iterate] = islice(steps, options.max_iter)
        self.is_over = False

    def advance(self) -> Iterate:
        """To the next iterate that is worth a certificate, or to the last of all."""
        for at in self.steps:
            self.last, self.n_iter = at, self.n_iter + 1
            if self.on_step:
                self.on_step()
            if at.is_settled:
                return at
        self.is_over = True
        return self.last

    def judged(self, at: Iterate) -> DualSolution:
        options = self.options
        return self.data.certified(self.problem, at, options.tol, options.penalty)

    def finish(self, found: DualSolution) -> DualSolution:
        """`found` is the last iterate, with its certificate."""
        tol, best = self.options.tol, found
        while not found.meets(tol):
            best = _best_of([best, found], tol)
            if self.is_over or best.certificate.is_final(tol):
                found = _best_of([self.judged(self.zero), found, best], tol)
                break
            found = self.judged(self.advance())
        return found._replace(n_iter=self.n_iter)


def _best_of(answers: list[DualSolution], tol: float) -> DualSolution:
    """Of those whose objective is about the least, the one with the best certificate."""
    least = np.fmin.reduce([each.certificate.primal for each in answers])
    near = (each for each in answers if not each.certificate.primal > least * (1 + tol))
    return reduce(DualSolution.or_better, near)
