"""The polynomial kernel in a form that keeps its digits when its values are huge.

On a column of years they are near 1e20, and rounding hides all that tells two points apart.
Turn the axes so that the data's mean lies along the first. A point is then (r + a, u), with a and u
small, and K = ((r + a)(r + a') + u . u')^degree. There are two ways on from there:

- With few monomials, write out the feature map. The problem is then linear.
- Otherwise leave out the terms in one point alone. They are the largest, and where
  sum_i alpha_i y_i = 0 they add only a constant to the scores.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import sparse

from mlia_svm.core.checks import Array, Matrix
from mlia_svm.core.kernels import Kernel, Linear, Polynomial

# C times the largest kernel value. SMO stalls from the first, and rounding wins from the second.
LARGE, HUGE = 1e6, 1e11
FAR = 0.99  # the share of the mean squared length that is the mean's own
OVERFLOW = 1e150  # a kernel value whose square is near the end of float64
FEW_MONOMIALS = 200  # so few are written out for any number of points
MOST_MONOMIALS = 50_000
MOST_ENTRIES = 25_000_000  # of a dense matrix that we make: 200 MB


@dataclass(frozen=True)
class CentredPolynomial:
    """K(x, z) - K(x, m) - K(m, z) + K(m, m), for points (a, u) and their mean m = (r, 0)."""

    degree: int
    r: float
    coef0: float  # what is left of it; a positive one has become a feature

    def __call__(self, A: Array, B: Array) -> Array:
        K = self.higher_terms(A, B, order=0)
        K += np.outer(self.first_feature(A), self.first_feature(B))
        return K

    def first_feature(self, A: Array) -> Array:
        """(r + a)^degree - r^degree, with no subtraction. Centring changes no other feature."""
        a, r = A[:, 0], self.r
        return a * sum(
            (r + a) ** k * r ** (self.degree - 1 - k) for k in range(self.degree)
        )

    def lower_features(self, A: Array, order: int) -> Array:
        """The features of at most this order in u. Each order is far larger than the next."""
        features = _monomials(np.c_[self.r + A[:, 0], A[:, 1:]], self.degree, order)
        features[:, 0] = self.first_feature(A)
        return features

    def higher_terms(self, A: Array, B: Array, order: int) -> Array:
        """The terms of the binomial expansion in which u . u' has a power above `order`."""
        along = np.outer(self.r + A[:, 0], self.r + B[:, 0])
        across = A[:, 1:] @ B[:, 1:].T + self.coef0
        total, power = across.copy(), along
        for k in range(self.degree - 1, order, -1):  # Horner's rule
            total += math.comb(self.degree, k) * power
            total *= across
            power = power * along if k > order + 1 else power
        for _ in range(order):
            total *= across
        return total


def _monomials(Z: Array, degree: int, order: int) -> Array:
    """The feature map of (z . z')^degree, up to this order in all columns but the first."""
    factors, roots = _factors_and_roots(Z.shape[1], degree, order)
    features = roots * Z.take(factors[0], axis=1)
    for columns in factors[1:]:
        features *= Z.take(columns, axis=1)
    return features


@lru_cache(4)
def _factors_and_roots(d: int, degree: int, order: int) -> tuple[Array, Array]:
    """The columns that each monomial multiplies, and the root of its multinomial coefficient."""
    rest = combinations_with_replacement(range(d), order)
    factors = [(0,) * (degree - order) + each for each in rest]
    repeats = (math.prod(map(math.factorial, Counter(f).values())) for f in factors)
    counts = [math.factorial(degree) / each for each in repeats]
    return np.array(factors).T, np.sqrt(counts)


@dataclass(frozen=True, eq=False)
class Expansion:
    """`kernel` on `points(X)` has the dual that `polynomial` has on X."""

    polynomial: Polynomial
    mean: Array
    explicit: bool  # whether the points are the feature map itself

    @classmethod
    def of(
        cls, kernel: Any, X: Matrix, C: float, balanced: bool = True
    ) -> "Expansion | None":
        """None where the kernel is best left as it is. `balanced` says that sum(c) is 0."""
        if type(kernel) is not Polynomial:
            return None
        n, d = X.shape
        with np.errstate(over="ignore"):
            squares = (X.multiply(X) if sparse.issparse(X) else X * X) @ np.ones(d)
            lengths = float(kernel.gamma) * squares + abs(float(kernel.coef0))
            largest = lengths.max() ** kernel.degree
        if not LARGE / C < largest < OVERFLOW:
            return None
        expansion = cls(kernel, np.ones(n) @ X / n, explicit=True)
        far = expansion._r**2 > FAR * lengths.mean()
        needed = far or largest > HUGE / C
        most = max(FEW_MONOMIALS, needed * min(MOST_MONOMIALS, MOST_ENTRIES / n))
        has_feature_map = kernel.coef0 >= 0
        if has_feature_map and expansion.width <= most:
            return expansion
        stays_sparse = sparse.issparse(X) and n * d > MOST_ENTRIES
        centred = far and balanced and not stays_sparse
        return cls(kernel, expansion.mean, False) if centred else None

    @property
    def kernel(self) -> Kernel:
        return Linear() if self.explicit else self._centred

    @property
    def width(self) -> int:
        d, degree = len(self._axis), self.polynomial.degree
        return math.comb(d + degree - 1, degree) if self.explicit else d

    def points(self, X: Matrix) -> Array:
        Z = self._turned(X.toarray() if sparse.issparse(X) else X)
        with np.errstate(over="ignore"):
            if not (np.abs(Z).max(initial=0) ** self.polynomial.degree < OVERFLOW):
                raise ValueError(
                    f"the kernel {self.polynomial!r} overflows; scale the features"
                )
        if not self.explicit:
            return Z
        Z[:, 0] += self._r
        return _monomials(Z, self.polynomial.degree, self.polynomial.degree)

    def bias_shift(self, points: Array, c: Array) -> float:
        """What to add to the polynomial's b to get that of `kernel`, for c = y alpha."""
        if self.explicit:
            return 0.0
        # An exact sum, so that the shift is the same in any order of the points.
        weight = math.fsum(c * self._centred.first_feature(points))
        return float(self._r**self.polynomial.degree * weight)

    @property
    def _centred(self) -> CentredPolynomial:
        kernel = self.polynomial
        return CentredPolynomial(kernel.degree, self._r, min(float(kernel.coef0), 0))

    @cached_property
    def _axis(self) -> Array:
        """The mean, with gamma and coef0 taken into the features."""
        kernel = self.polynomial
        constant = [math.sqrt(kernel.coef0)] if kernel.coef0 > 0 else []
        return np.r_[math.sqrt(kernel.gamma) * self.mean, constant]

    @cached_property
    def _r(self) -> float:
        return float(np.linalg.norm(self._axis))

    def _turned(self, X: Array) -> Array:
        """(a, u), by the Householder reflection that moves the axes least."""
        Z = np.zeros((len(X), len(self._axis)))
        Z[:, : X.shape[1]] = math.sqrt(self.polynomial.gamma) * (X - self.mean)
        if self._r:
            k = int(np.abs(self._axis).argmax())
            normal = self._axis / self._r
            a, sign = Z @ normal, np.sign(normal[k])
            Z -= np.outer((a + sign * Z[:, k]) / (1 + abs(normal[k])), normal)
            Z[:, k] = Z[:, 0]
            Z[:, 0] = a
        return Z
