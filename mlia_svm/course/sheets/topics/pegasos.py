"""A step of mini-batch Pegasos, with projection (chapter 13)."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core import margins
from mlia_svm.core.checks import Array
from mlia_svm.course.sheets.citations import cite
from mlia_svm.course.sheets.latex import (
    bracket,
    equation,
    plus,
    set_of,
    squared,
    stated,
    tex,
    times,
)
from mlia_svm.course.sheets.question import Part, Question, Topic
from mlia_svm.course.sheets.topics.numbers import (
    GRID,
    NAMES,
    draw_points,
    tidy,
    tidy_products,
)
from mlia_svm.course.sheets.topics.training_set import points_table
from mlia_svm.pegasos.step import (
    PegasosStep,
    find_margin_errors,
    projection_scale,
    push,
    shrink,
    take_step,
)

BATCH = np.arange(3)
LABELS = [np.array(y, object) for y in product([-1, 1], repeat=3) if len(set(y)) == 2]
TOTALS = np.array(list(product(range(-6, 7), repeat=2)))
STEPS = range(2, 7)
LAMBDAS = [Fraction(1, n) for n in (2, 4, 5, 8, 9, 10, 16, 18, 20)]
NORM = r"\lambda \lVert v \rVert^2"


class Case(NamedTuple):
    margin_errors: int
    projected: bool


def draw(rng: Random, case: Case) -> Question:
    for X, y, w, t, lam in _candidates(rng, case):
        found = find_margin_errors(X, y, w, BATCH)
        if len(found.rows) != case.margin_errors:
            continue
        step = take_step(w, t, lam, BATCH, found)
        v, m = step.new_w, margins(X, y, w, 0)
        if not (v.any() and tidy(*m, *step.shrunk, *step.push, *v)):
            continue
        # The package takes the square root in floats. Keep the draws where it is a fraction.
        scale = Fraction(projection_scale(v, lam)).limit_denominator(12)
        size = lam * (v @ v)
        fits = size > 1 and scale**2 * size == 1 if case.projected else size < 1
        if fits and tidy(*scale * v) and tidy_products(v @ v, size):
            break
    statement = [
        rf"Pegasos trains $f(x) = w \cdot x$, with no bias, and with $\lambda = {tex(lam)}$. "
        f"Before step $t = {t}$, its weight vector is $w_t = {tex(w)}$. "
        f"It draws the mini-batch in the table, of $k = {len(BATCH)}$ points.",
        points_table(X, y, {}),
    ]
    parts = [
        _margin_errors(X, y, m, step),
        _update(X, y, lam, step),
        _projection(v, lam, scale),
    ]
    return Question("A step of Pegasos", statement, parts)


def _candidates(
    rng: Random, case: Case
) -> Iterator[tuple[Array, Array, Array, int, Any]]:
    """Mini-batches with both labels, each with a w, t and lambda, without end."""
    while True:
        X, y = draw_points(rng, len(BATCH)), rng.choice(LABELS)
        if case.projected:
            # By chance, few steps end at a rational length. So move a point to make one that does.
            lam, t, w, total = rng.choice(_projected_steps(case.margin_errors))
            rows = rng.sample(range(len(BATCH)), case.margin_errors)
            X[rows[0]] += y[rows[0]] * (total - y[rows] @ X[rows])
        else:
            lam, t = rng.choice(LAMBDAS), rng.choice(STEPS)
            w = rng.choice(_inside_ball(lam))
        if len(set(map(tuple, X)).intersection(GRID)) == len(X):
            yield X, y, w, t, lam


@cache
def _inside_ball(lam: Fraction) -> list[Array]:
    """Each w that an earlier projection could have left."""
    entries = {Fraction(n, d) for d in (2, 3, 4) for n in range(-2 * d, 2 * d + 1) if n}
    vectors = np.array(list(product(sorted(entries), repeat=2)))
    return list(vectors[(vectors.astype(float) ** 2).sum(axis=1) <= float(1 / lam)])


@cache
def _projected_steps(margin_errors: int) -> list[tuple[Fraction, int, Array, Array]]:
    """Each lambda, t, w and sum of y_i x_i whose step ends at a simple multiple of the radius.

    This is a sieve in floats. The draw checks what passes in fractions.
    """
    reach = np.max(GRID) * margin_errors
    totals = np.array(list(product(range(-reach, reach + 1), repeat=2)))
    found = []
    for lam in LAMBDAS:
        vectors = _inside_ball(lam)
        W = np.array(vectors, float)
        summed_margins = W @ totals.T
        possible = summed_margins < margin_errors  # as each is below 1
        for t in STEPS:
            V = shrink(W, t)[:, None] + push(totals, len(BATCH), t, float(lam))
            radii = np.sqrt(float(lam) * (V * V).sum(axis=2))
            simple = np.isclose(360 * radii, np.round(360 * radii), rtol=0, atol=1e-9)
            for i, j in np.argwhere(possible & simple & (radii > 1.001)):
                found.append((lam, t, vectors[i], totals[j].astype(object)))
    return found


def _margin_errors(X: Array, y: Array, m: Array, step: PegasosStep) -> Part:
    working = [f"By {cite('alg-pegasos')}, the margins are tested before the decay:"]
    for i, name in enumerate(NAMES[: len(y)]):
        formula = rf"y_{name} \, w_t \cdot x_{name}"
        numbers = times(y[i], step.w, X[i])
        working.append(equation(f"m_{name}", formula, numbers, m[i]))
    rows = set_of(NAMES[i] for i in step.margin_errors)
    working += [
        "A margin error has a margin strictly below 1:",
        equation("A_t^+", rows),
    ]
    return Part(
        "Find the margin $m_i$ of each point, and the set $A_t^+$ of margin errors.",
        3,
        working,
        stated({f"m_{NAMES[i]}": m[i] for i in BATCH} | {"A_t^+": rows}),
    )


def _update(X: Array, y: Array, lam: Fraction, step: PegasosStep) -> Part:
    decay, loss = r"\text{after decay}", r"\text{loss step}"
    total = " + ".join(times(y[i], X[i]) for i in step.margin_errors)
    if len(step.margin_errors) > 1:
        total = bracket(total)
    working = [
        f"The two terms of {cite('eq-pegasos-step')} are the weight vector after weight decay, "
        "and the loss step. The second divides by $k$, however many margin errors there are:",
        equation(
            decay,
            r"\left(1 - \frac{1}{t}\right) w_t",
            rf"\left(1 - \frac{{1}}{{{step.t}}}\right) \cdot {tex(step.w)}",
            step.shrunk,
        ),
        equation(
            loss,
            r"\frac{1}{k \lambda t} \sum_{i \in A_t^+} y_i x_i",
            rf"\frac{{1}}{{{times(len(y), lam, step.t)}}} \cdot {total or '(0, 0)'}",
            step.push,
        ),
        equation("v", plus(step.shrunk, step.push), step.new_w),
    ]
    return Part(
        "Apply weight decay and the loss step. Call the result $v$.",
        4,
        working,
        stated({decay: step.shrunk, loss: step.push, "v": step.new_w}),
    )


def _projection(v: Array, lam: Any, scale: Fraction) -> Part:
    size, squares = lam * (v @ v), bracket(" + ".join(map(squared, v)))
    working = [
        f"By {cite('alg-pegasos')}, $v$ is scaled down only if it lies outside the ball, "
        rf"that is, if ${NORM} \gt 1$:",
        equation(NORM, rf"{tex(lam)} \cdot {squares}", size),
    ]
    if scale < 1:
        formula = rf"\frac{{1}}{{\sqrt{{{NORM}}}}} \, v"
        numbers = rf"\frac{{1}}{{\sqrt{{{tex(size)}}}}} \cdot {tex(v)}"
        result = equation("w_{t+1}", formula, numbers, times(scale, v), scale * v)
        working += ["It lies outside, so scale it to the radius:", result]
    else:
        working += ["It lies inside, so it stays:", equation("w_{t+1}", "v", v)]
    return Part(
        r"Find $w_{t+1}$, the projection of $v$ onto the ball of radius $1 / \sqrt{\lambda}$.",
        3,
        working,
        stated({NORM: size, "w_{t+1}": scale * v}),
    )


PROJECTED, INSIDE = [Case(1, True), Case(2, True)], [Case(1, False), Case(2, False)]
TOPIC = Topic([PROJECTED, INSIDE, [Case(0, False)]], draw)
