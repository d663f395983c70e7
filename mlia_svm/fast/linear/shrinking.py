"""Newton's method on the rows near a corner of the loss, with all other multipliers held.

After some coordinate descent, most rows are clearly at 0 or at a bound. They add a constant to the
gradient, and a step need not visit them.
"""

from collections.abc import Iterator

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.fast.compiled.jit import compiled
from mlia_svm.fast.linear import tuning
from mlia_svm.fast.linear.data import Iterate, LinearData
from mlia_svm.fast.linear.design import Design, scores, weighted_sum
from mlia_svm.fast.linear.losses import Losses
from mlia_svm.fast.linear.newton import Newton


def shrunk_newton(
    data: LinearData, losses: Losses, at: Iterate | None, tol: float, plain_steps: int
) -> Iterator[Iterate]:
    """It looks at the held rows now and then. If one should move, it begins again with more."""
    if at and not data.huge.any() and data.pass_ns > tuning.SHRINK_FROM_NS:
        slack, near = _slack(data, losses, at), np.zeros(data.n, bool)
        band = tuning.band(slack[slack < 0])
        for _ in range(tuning.WIDENINGS):
            near |= slack < band
            if not 0 < near.mean() < tuning.MOST_NEAR_SHARE:
                break
            steps = _on_rows(data, losses, at, near, tol, plain_steps)
            for done, at in enumerate(steps, 1):
                if at.is_settled or tuning.is_time_to_look(done):
                    slack = _slack(data, losses, at)
                    if (slack[~near] < 0).any():
                        yield at._replace(is_settled=False)
                        break
                yield at
            else:
                break
    yield from Newton(data.design, losses, at).iterates(tol, plain_steps)


def _on_rows(
    data: LinearData,
    losses: Losses,
    start: Iterate,
    near: Array,
    tol: float,
    plain_steps: int,
) -> Iterator[Iterate]:
    rows, c = np.flatnonzero(near), start.c * ~near
    design = Design(data.X[rows], data.free_bias, data.huge)
    newton = Newton(design, losses.of_rows(rows), start._replace(c=start.c[rows]))
    newton.held = np.append(weighted_sum(data.rows, c, data.d), c.sum())[: design.d]
    for at in newton.iterates(tol, plain_steps):
        c[rows] = at.c
        yield at._replace(c=c)


def _slack(data: LinearData, losses: Losses, at: Iterate) -> Array:
    """How far each score may move before its multiplier must. It is negative if that is overdue."""
    slack = scores(data.rows, at.w)
    _turn_to_slack(losses, at.c, at.b - losses.level, slack)
    return slack


@compiled
def _turn_to_slack(losses: Losses, c: Array, b: float, values: Array) -> None:
    for i in range(len(c)):
        score = values[i] + b + losses.ridge[i] * c[i]
        floor, ceiling = losses.floor[i], losses.ceiling[i]
        to_rise = score - (ceiling if c[i] < 0 else floor)
        to_fall = (floor if c[i] > 0 else ceiling) - score
        values[i] = min(
            to_rise if c[i] < losses.high[i] else np.inf,
            to_fall if c[i] > losses.low[i] else np.inf,
        )
