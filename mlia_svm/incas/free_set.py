"""The free set S, with its rows of the Gram matrix and its factor."""

from typing import NamedTuple

import numpy as np

from mlia_svm.core.checks import Array
from mlia_svm.core.problem import MAX_GRAM_POINTS
from mlia_svm.core.rounding import EPSILON
from mlia_svm.incas.factor import Factor
from mlia_svm.incas.formulas import from_anchor


class Projection(NamedTuple):
    """The point nearest to phi_k in the affine hull of S."""

    beta: Array  # its weights on S; they add up to 1 in k's group, and to 0 in another
    rho: Array  # its coordinates in the factor
    eta: float  # its squared distance from phi_k; exactly 0 if that is lost in rounding


class FreeSet:
    """The first variable of each group is its anchor. Each other has a column in the factor."""

    def __init__(self, group: Array) -> None:
        self.group = group  # of every variable, in S or not
        self.indices: list[int] = []
        self.factor = Factor()
        self._rows = np.empty((0, len(group)))
        self._arrange()

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def rows(self) -> Array:
        """K[S, :]"""
        return self._rows[: len(self)]

    def has_anchor_for(self, k: int) -> bool:
        return self.group[k] in self.places

    def balanced(self, values: Array, sums: Array) -> Array:
        """Spread a value for each column over S. The anchors make up these sums of the groups."""
        spread = np.zeros(len(self))
        spread[self.followers] = values
        for g, places in self.places.items():
            spread[places[0]] = sums[g] - spread[places[1:]].sum()
        return spread

    def project(self, k: int, K_k: Array) -> Projection:
        """Project variable k, whose row of the Gram matrix is K_k, on the hull of S."""
        S, places, own = np.array(self.indices), self.places, self.group[k]
        K_0, g, g_k = self.rows[places[own][0]], np.zeros(len(S)), {}
        for group, at in places.items():
            g[at[1:]], g_k[group] = from_anchor(K_0[S[at]], K_k[S[at]], K_k[k])
        rho = self.factor.coordinates(g[self.followers])
        beta = self.balanced(self.factor.weights(rho), np.arange(2) == own)
        eta = float(g_k[own] - rho @ rho)
        return Projection(
            beta, rho, eta if abs(eta) > self._noise(beta, K_k[k]) else 0.0
        )

    def add(self, k: int, K_k: Array, projection: Projection | None = None) -> None:
        """Let k in. Only an anchor needs no projection."""
        if projection:
            self.factor.append(projection.rho, projection.eta)
        if len(self) == len(self._rows):
            self._grow()
        self.indices.append(k)
        self.rows[-1] = K_k
        self._arrange()

    def remove(self, k: int) -> None:
        place = self.indices.index(k)
        group, follows = self.places[self.group[k]], self.followers
        column_of = follows.cumsum() - 1
        if follows[place]:
            self.factor.remove(column_of[place])
        elif len(group) > 1:  # the next of its group becomes the anchor
            self.factor.move_origin(column_of[group[1:]])
            self.factor.remove(column_of[group[1]])
        self.rows[place:-1] = self.rows[place + 1 :]
        del self.indices[place]
        self._arrange()

    def add_columns(self, columns: Array) -> None:
        """Extend the rows to new points of group 0, at the end of the data."""
        self._rows = np.hstack([self.rows, columns])
        self.group = np.append(self.group, np.zeros(columns.shape[1], int))

    def delete_column(self, k: int) -> None:
        """Forget point k of the data, which is not in S."""
        self._rows = np.delete(self.rows, k, axis=1)
        self.group = np.delete(self.group, k)
        self.indices = [j - (j > k) for j in self.indices]

    def _arrange(self) -> None:
        groups = self.group[self.indices]
        # For each group that has an anchor, where its variables are in S.
        self.places = {g: at for g in (0, 1) if len(at := (groups == g).nonzero()[0])}
        self.followers = np.ones(len(self), bool)  # the places with a column
        for places in self.places.values():
            self.followers[places[0]] = False

    def _noise(self, beta: Array, K_kk: float) -> float:
        """The rounding error of eta, which is a sum of kernel values weighted by beta."""
        diagonal = np.abs(self.rows[np.arange(len(self)), self.indices])
        return 8 * EPSILON * float(abs(K_kk) + beta**2 @ diagonal)

    def _grow(self) -> None:
        h, n = self.rows.shape
        most = MAX_GRAM_POINTS**2 // (n + h)
        if h >= most:
            raise ValueError(
                f"with {n:,} multipliers, INCAS can hold {h:,} free support vectors in 2 GiB "
                "of memory, and this problem has more. Use method='second_order'"
            )
        grown = np.empty((min(2 * h + 1, most), n))
        grown[:h] = self.rows
        self._rows = grown
