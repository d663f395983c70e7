"""Train every pair of classes, and put their models together."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mlia_svm.core import Linear, Precomputed
from mlia_svm.core.checks import Array
from mlia_svm.estimators.binary import Settings, fit_pair
from mlia_svm.estimators.pairs import PairFit, packed, pairs_of, sparse_rows
from mlia_svm.estimators.scoring import KernelModel, LinearModel, Scorer
from mlia_svm.fast import KernelMatrix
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
    K: KernelMatrix
    codes: Array  # each row's class, or -1 for a row that is left out
    k: int
    C: Array
    settings: Settings
    bar: Any

    def run(self) -> Trained:
        fits, frame, k = list(self._fits()), self.K.frame, self.k
        # With more than two classes, a pair's score speaks for its first.
        sign = 1 if k == 2 else -1
        support, table = packed(fits, self.codes, k)
        table, biases = sign * table, sign * np.array([fit.b for fit in fits])
        counts = np.bincount(self.codes[support], minlength=k).astype(np.int32)
        model: LinearModel | KernelModel
        if isinstance(frame.kernel, Linear):
            model = LinearModel(
                sign * sparse_rows([f.w for f in fits], self.K.X.shape[1])
            )
        else:
            gram = (
                TableGram(frame.kernel, support, None)
                if isinstance(frame.kernel, Precomputed)
                else gram_of(frame.kernel, self.K.X[support])
            )
            model = KernelModel(gram, table, counts)
        scorer = Scorer(frame, model, biases)
        return Trained(
            fits,
            support,
            counts,
            table,
            sign * np.array([fit.intercept for fit in fits]),
            scorer,
        )

    def _fits(self) -> Iterator[PairFit]:
        codes, pairs = self.codes, pairs_of(self.k)
        for done, (i, j) in enumerate(pairs, 1):
            where = f"pair of classes {done} of {len(pairs)}"
            self.bar.set_postfix_str(where, refresh=False)
            rows = np.flatnonzero((codes == i) | (codes == j))
            y = np.where(codes[rows] == j, 1.0, -1.0)
            problem = self.K, rows, y, self.C[rows]
            fit = fit_pair(*problem, self.settings, self.bar.update)
            yield fit
