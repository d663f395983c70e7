"""Train every pair of classes, and put their models together."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core import Linear, Precomputed
from mlia_svm.core.checks import Array, Matrix
from mlia_svm.estimators.binary import Settings, fit_pair
from mlia_svm.estimators.frame import Frame
from mlia_svm.estimators.pairs import PairFit, packed, pairs_of, sparse_rows
from mlia_svm.estimators.scoring import KernelModel, LinearModel, Scorer
from mlia_svm.fast.kernel.gram import TableGram, gram_of


class Trained(NamedTuple):
    """In scikit-learn's layout and signs."""

    fits: list[PairFit]
    support: Array
    n_support: Array
    dual_coef: Array
    intercept: Array
    scorer: Scorer


class Training(NamedTuple):
    frame: Frame
    points: Matrix  # in the frame
    codes: Array  # each row's class, or -1 for a row that is left out
    k: int
    C: Array
    settings: Settings
    bar: Any

    def run(self) -> Trained:
        fits, frame, k = list(self._fits()), self.frame, self.k
        # With more than two classes, a pair's score speaks for its first.
        sign = 1 if k == 2 else -1
        support, table = packed(fits, self.codes, k)
        table, biases = sign * table, sign * np.array([fit.b for fit in fits])
        counts = np.bincount(self.codes[support], minlength=k).astype(np.int32)
        model: LinearModel | KernelModel
        if isinstance(frame.kernel, Linear):
            model = LinearModel(
                sign * sparse_rows([f.w for f in fits], self.points.shape[1])
            )
            shifts = model.W @ frame.centre
        else:
            gram = (
                TableGram(frame.kernel, support, None)
                if isinstance(frame.kernel, Precomputed)
                else gram_of(frame.kernel, self.points[support])
            )
            model = KernelModel(gram, table, counts)
            shifts = sign * np.array([self._bias_shift(fit) for fit in fits])
        scorer = Scorer(frame, model, biases)
        return Trained(fits, support, counts, table, biases - shifts, scorer)

    def _fits(self) -> Iterator[PairFit]:
        codes, pairs = self.codes, pairs_of(self.k)
        for done, (i, j) in enumerate(pairs, 1):
            where = f"pair of classes {done} of {len(pairs)}"
            self.bar.set_postfix_str(where, refresh=False)
            rows = np.flatnonzero((codes == i) | (codes == j))
            y = np.where(codes[rows] == j, 1.0, -1.0)
            problem = self.frame.kernel, self._subset(rows), y, self.C[rows]
            fit = fit_pair(*problem, self.settings, self.bar.update)
            yield fit._replace(rows=rows[fit.rows])

    def _subset(self, rows: Array) -> Matrix:
        if len(rows) == len(self.codes):
            return self.points
        is_table = isinstance(self.frame.kernel, Precomputed)
        return self.points[np.ix_(rows, rows) if is_table else rows]

    def _bias_shift(self, fit: PairFit) -> float:
        if not (expansion := self.frame.expansion):
            return 0.0
        return expansion.bias_shift(self.points[fit.rows], fit.coefficients)
