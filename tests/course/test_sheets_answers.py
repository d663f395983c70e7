"""Each problem is read from its text, solved another way, and compared with its answers."""

import ast
import json
import operator
import re
from fractions import Fraction
from functools import cache
from itertools import product
from math import isqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlia_svm.book import notebooks_folder
from mlia_svm.course.sheets.citations import NUMBERS
from mlia_svm.course.sheets.drawing import draw_question
from mlia_svm.course.sheets.topics import TOPICS

TO_PYTHON = {
    r"\\left|\\right": "",
    r"\\frac\{(\d+)\}\{(\d+)\}": r"(\1/\2)",
    r"\\sqrt\{([^{}]*)\}": r"sqrt(\1)",
    r"\\frac\{([^{}]*)\}\{([^{}]*)\}": r"((\1)/(\2))",
    r"\\cdot": "*",
    r"\^": "**",
    r"\\(max|min)\(": r"\1(",
}
OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: np.dot,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def sqrt(square):
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    assert root**2 == square
    return root


def evaluate(node):
    match node:
        case ast.Constant(value):
            return Fraction(value)
        case ast.Tuple(entries):
            return np.array([evaluate(entry) for entry in entries])
        case ast.UnaryOp(sign, inside):
            return evaluate(inside) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, op, right):
            return OPERATIONS[type(op)](evaluate(left), evaluate(right))
        case ast.Call(ast.Name(name), arguments):
            function = {"max": max, "min": min, "sqrt": sqrt}[name]
            return function(*map(evaluate, arguments))
    raise AssertionError(ast.dump(node))


def value_of(latex):
    """A number, a vector or a set of points. None if it has symbols."""
    if latex.startswith((r"\lbrace", r"\emptyset")):
        return set(re.findall(r"\b[pqrs]\b", latex))
    for pattern, python in TO_PYTHON.items():
        latex = re.sub(pattern, python, latex)
    if re.search("[A-Za-z]", re.sub("max|min|sqrt", "", latex)):
        return None
    return evaluate(ast.parse(latex, mode="eval").body)


def values_in(text):
    """What the text says of each symbol, in its formulas and in the rows of its table."""
    said = (formula.rpartition(" = ") for formula in re.findall(r"\$(.*?)\$", text))
    values = {symbol: value_of(value) for symbol, _, value in said if symbol}
    for row in re.findall(r"^\| \$\S+_i'?\$.*", text, re.M):
        symbol, *cells = re.findall(r"\$(.*?)\$", row)
        values[symbol] = np.array([value_of(cell) for cell in cells])
    return values


class Read:
    """A problem as a student sees it, and the answers as a marker does."""

    def __init__(self, question):
        self.text = "\n".join(question.statement)
        self.key = " ".join(part.answer for part in question.parts)
        self.given, self.answers = values_in(self.text), values_in(self.key)
        self.X, self.y = self.given["x_i"], self.given["y_i"]
        self.alpha, self.b, self.C = map(self.given.get, [r"\alpha_i", "b", "C"])
        pair = re.findall(r"point [12] is \$(\w)\$", self.text)
        self.pair = ["pqrs".index(name) for name in pair]

    def w(self, alpha):
        return sum(a * y * x for a, y, x in zip(alpha, self.y, self.X, strict=True))

    def D(self, alpha):
        return sum(alpha) - sum(self.w(alpha) ** 2) / 2

    def margins(self, w, b=0):
        return self.y * (self.X @ w + b)

    def is_feasible(self, alpha):
        return min(alpha) >= 0 and max(alpha) <= self.C and alpha @ self.y == 0

    def on_line(self, alpha2):
        """The multipliers with this alpha2 that keep the equality constraint."""
        (i, j), alpha = self.pair, self.alpha.copy()
        alpha[j] = alpha2
        alpha[i] -= self.y[i] * (alpha @ self.y)
        return alpha

    def assert_best_on_segment(self, alpha):
        """D is concave, so a local maximum is the maximum."""
        alpha2, nudge = alpha[self.pair[1]], Fraction(1, 10**6)
        assert self.is_feasible(alpha) and list(alpha) == list(self.on_line(alpha2))
        for near in self.on_line(alpha2 - nudge), self.on_line(alpha2 + nudge):
            assert not self.is_feasible(near) or self.D(near) < self.D(alpha)
        assert self.D(alpha) > self.D(self.alpha)

    def assert_errors(self, said):
        E = self.X @ self.w(self.alpha) + self.b - self.y
        assert self.is_feasible(self.alpha)
        assert [said["E_1"], said["E_2"]] == list(E[self.pair])


def check_step(p):
    said = p.given | p.answers
    p.assert_errors(said)
    alpha = p.alpha.copy()
    alpha[p.pair] = said[r"\alpha_1'"], said[r"\alpha_2'"]
    p.assert_best_on_segment(alpha)
    assert said[r"\text{gain}"] == p.D(alpha) - p.D(p.alpha)
    top = said.get(r"\alpha_2^{\text{unc}}", said[r"\alpha_2'"])
    left, middle, right = (p.D(p.on_line(top + shift)) for shift in (-1, 0, 1))
    assert left == right and said[r"\eta"] == 2 * middle - left - right
    assert "w" not in said or list(said["w"]) == list(p.w(p.alpha))
    return p.y[p.pair[0]] == p.y[p.pair[1]]


def check_clipping(p):
    L, H, nudge = p.answers["L"], p.answers["H"], Fraction(1, 10**6)
    feasible = [p.is_feasible(p.on_line(a)) for a in (L - nudge, L, H, H + nudge)]
    assert feasible == [False, True, True, False]
    top = p.answers[r"\alpha_2^{\text{unc}}"]
    return check_step(p), "L" if top < L else "H" if top > H else "not clipped"


def check_bias(p):
    alpha, w, said = p.given[r"\alpha_i'"], p.given["w'"], p.answers
    p.assert_errors(p.given)
    p.assert_best_on_segment(alpha)
    assert list(w) == list(p.w(alpha))
    x1, x2 = p.X[p.pair]
    assert [p.given[f"K_{{{n}}}"] for n in (11, 12, 22)] == [x1 @ x1, x1 @ x2, x2 @ x2]
    rows = dict(zip("12pqrs", [*p.pair, 0, 1, 2, 3], strict=True))
    gradients = [(row, said[f"b_{n}"]) for n, row in rows.items() if f"b_{n}" in said]
    assert sorted(row for row, b in gradients if p.margins(w, b)[row] == 1) == [
        0,
        1,
        2,
        3,
    ]

    def kkt(b):
        m = p.margins(w, b)
        return ((alpha == p.C) | (m >= 1)) & ((alpha == 0) | (m <= 1))

    # A point of I_up objects to a low bias, and one of I_low to a high one.
    names = np.array(list("pqrs"))
    up, low = ~kkt(-1000), ~kkt(1000)
    assert set(names[up]) == said[r"I_{\text{up}}"]
    assert set(names[low]) == said[r"I_{\text{low}}"]
    m, M = said[r"m(\alpha')"], said[r"M(\alpha')"]
    assert m == max(b for row, b in gradients if up[row])
    assert min(b for row, b in gradients if low[row]) == M
    assert said[r"b_{\text{final}}"] == (m + M) / 2
    optimal = kkt(said[r"b_{\text{final}}"]).all()
    assert optimal == ("not optimal" not in p.key)
    free = tuple(0 < a < p.C for a in alpha[p.pair])
    assert kkt(said["b'"])[p.pair].all()
    assert any(free) or said["b'"] == (said["b_1"] + said["b_2"]) / 2
    assert all(free) == (said["b_1"] == said["b_2"])
    return free, optimal


def check_gap(p):
    w, said = p.w(p.alpha), p.answers
    m = p.margins(w, p.b)
    assert p.is_feasible(p.alpha) and list(said["w"]) == list(w)
    assert [said[f"m_{name}"] for name in "pqrs"] == list(m)
    P = w @ w / 2 + p.C * sum(1 - m[m < 1])
    assert (said["P"], said["D"], said["P - D"]) == (P, p.D(p.alpha), P - p.D(p.alpha))
    shares = np.where(m > 1, p.alpha * (m - 1), (p.C - p.alpha) * (1 - m))
    assert [said[rf"\text{{share}}_{name}"] for name in "pqrs"] == list(shares)
    assert sum(shares) == said["P - D"] > 0
    violates = (m < 1) & (p.alpha < p.C) | (m > 1) & (p.alpha > 0)
    violators = value_of(re.search(r"violators \$(.*)\$", p.key)[1])
    assert violators == set(np.array(list("pqrs"))[violates])
    return any(0 < a < p.C for a in p.alpha)


def check_pegasos(p):
    (w, t, lam), said = map(p.given.get, ["w_t", "t", r"\lambda"]), p.answers
    m = p.margins(w)
    assert lam * (w @ w) <= 1 and p.given["k"] == len(m)
    assert [said[f"m_{name}"] for name in "pqr"] == list(m)
    assert said["A_t^+"] == set(np.array(list("pqr"))[m < 1])
    subgradient = lam * w - (p.y * (m < 1)) @ p.X / len(m)
    v, new = w - subgradient / (lam * t), said["w_{t+1}"]
    assert list(said["v"]) == list(v)
    assert new[0] * v[1] == new[1] * v[0] and new @ v > 0
    assert new @ new == min(v @ v, 1 / lam)
    return sum(m < 1), v @ v > 1 / lam


def check_working(question):
    """The sides of each equation agree, each answer is worked, and the fractions are small."""
    for part in question.parts:
        worked = {}
        for line in re.findall(r"\$\$\n(.*)\n\$\$", "\n".join(part.working)):
            symbol, *sides = line.split(" = ")
            values = [value for value in map(value_of, sides) if value is not None]
            assert values and all(np.all(v == values[-1]) for v in values), line
            worked[symbol] = values[-1]
        for symbol, answer in values_in(part.answer).items():
            if symbol not in worked:  # it is taken as it is, with no clipping
                symbol = {r"\alpha_2'": r"\alpha_2^{\text{unc}}"}[symbol]
            assert np.all(worked[symbol] == answer)
        for top, bottom in re.findall(r"frac\{(\d+)\}\{(\d+)\}", str(part.working)):
            assert int(top) < 100 and int(bottom) <= 50


CHECKS = {
    "step": check_step,
    "clipping": check_clipping,
    "bias": check_bias,
    "gap": check_gap,
    "pegasos": check_pegasos,
}
BOTH = True, False
CASES = {
    "step": set(BOTH),
    "clipping": set(product(BOTH, ["L", "H", "not clipped"])),
    "bias": {(free, False) for free in product(BOTH, BOTH)}
    | {((False, False), True), ((True, True), True)},
    "gap": set(BOTH),
    "pegasos": {*product([1, 2], BOTH), (0, False)},
}


def checked(seed, student, topic, place):
    """Check a problem, and say which case it turned out to be."""
    question = draw_question(seed, student, topic, place)
    check_working(question)
    assert question.marks == 10
    return CHECKS[topic](Read(question))


@pytest.mark.parametrize("topic", TOPICS)
@settings(max_examples=6)
@given(st.integers(0, 2**63), st.integers(0, 9999).map(str), st.integers(0, 2))
def test_the_answers_and_the_working_are_right(topic, seed, student, place):
    checked(seed, student, topic, place)


@pytest.mark.parametrize("topic", TOPICS)
def test_six_problems_cover_every_case(topic):
    assert {checked(1, "Ada", topic, place) for place in range(6)} == CASES[topic]


def test_the_first_problem_is_as_hard_for_everyone_but_not_the_same_case():
    clipping = {checked(2, student, "clipping", 0) for student in "abcdef"}
    pegasos = {checked(2, student, "pegasos", 0) for student in "abc"}
    assert len(clipping) > 1 and all(end != "not clipped" for _, end in clipping)
    assert all(projected for _, projected in pegasos)


@cache
def chapter(number):
    (path,) = notebooks_folder().glob(f"{int(number):02}_*.ipynb")
    cells = json.loads(path.read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells)


def test_the_citations_have_the_books_numbers():
    numbered = r"(?:\\tag\{|\*\*Proposition |\*\*Algorithm )(\d+\.\d+)"
    for label, number in NUMBERS.items():
        _, after = chapter(number.partition(".")[0]).split(f'<a id="{label}">')
        assert re.search(numbered, after)[1] == number, label
