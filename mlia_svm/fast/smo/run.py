"""SMO's outer loop: iterate, and check each claim to be done against fresh scores."""

from collections.abc import Callable

from mlia_svm.fast.options import Moves
from mlia_svm.fast.smo.state import DecompositionState


def run_smo(state: DecompositionState, budget: Callable[[], float]) -> Moves:
    """Until a certificate meets tol, there is no hope, or `state.work` passes the budget."""
    tol, best = state.options.tol, None
    aim = 0.99 * tol
    while True:
        reached = yield from state.iterate(state.seems_within, aim, budget)
        shrunk = state.is_shrunk
        found = state.certified()
        proof = found.certificate
        aim = max(0.99 * tol - proof.rounding, tol / 10)
        # With every variable active, only rounding error makes the fresh scores a surprise.
        if (
            best
            and not shrunk
            and proof.smallest_tol >= best.certificate.smallest_tol / 2
        ):
            if state.single:
                state.restart_from(state.c)
            else:
                reached = False
        best = found.or_better(best)
        if best.certificate.is_final(tol) or not reached:
            return best
