"""What `SVC` and `NuSVC` share: a machine for each pair of classes, votes and probabilities."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from mlia_svm.core.checks import Array, Matrix, one_of, switch
from mlia_svm.estimators.base import KernelMachine, Layout, Starts
from mlia_svm.estimators.calibration import fit_sigmoids
from mlia_svm.estimators.common import weighted_classes
from mlia_svm.estimators.multiclass import packed, pair_rows, unpacked
from mlia_svm.estimators.training import Fit, Trainer
from mlia_svm.estimators.voting import probabilities, votes
from mlia_svm.fast import Multipliers

MAX_CLASSES = 1000  # half a million pairs


class OneVsOneClassifier(ClassifierMixin, KernelMachine):
    """A subclass trains one pair of classes, in `_fit_pair`."""

    probability: Any
    class_weight: Any
    decision_function_shape: str
    break_ties: bool

    def decision_function(self, X: Any) -> Array:
        """With two classes, a score that is positive for `classes_[1]`.

        With more, see `decision_function_shape`.
        """
        parts, k = self._scores(X), len(self.classes_)
        if k > 2 and self.decision_function_shape == "ovr":
            parts = (votes(part, k, True) for part in parts)
        scores = np.concatenate(list(parts))
        return scores[:, 0] if k == 2 else scores

    def predict(self, X: Any) -> Array:
        """For each row, the class that wins the most pairs."""
        parts, k = self._scores(X), len(self.classes_)
        winners = (
            part[:, 0] >= 0
            if k == 2
            else votes(part, k, self.break_ties).argmax(axis=1)
            for part in parts
        )
        return self.classes_[np.concatenate(list(winners)).astype(int)]

    @available_if(lambda self: self._offers_probabilities())
    def predict_proba(self, X: Any) -> Array:
        """Sigmoids of the scores, fitted by cross-validation. It may disagree with `predict`."""
        parts, k = self._scores(X), len(self.classes_)
        if not len(self.probA_):
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False, "
                "as its sigmoids are not fitted; call fit again"
            )
        sigmoids = self.probA_, self.probB_
        return np.concatenate([probabilities(part, *sigmoids, k) for part in parts])

    @available_if(lambda self: self._offers_probabilities())
    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def _fit_pair(
        self,
        trainer: Trainer,
        weights: Array,
        rows: Array,
        y: Array,
        start: Multipliers | None = None,
    ) -> Fit:
        """`weights` are those of all rows. y holds -1 and +1, for these rows alone."""
        raise NotImplementedError

    def _wants_probabilities(self) -> bool:
        return self.probability not in (False, "deprecated")  # scikit-learn's default

    def _offers_probabilities(self) -> bool:
        if not self._wants_probabilities():
            raise AttributeError("probabilities need a fit with probability=True")
        return True

    def _check_parameters(self) -> None:
        super()._check_parameters()
        switch(break_ties=self.break_ties)
        if self._wants_probabilities():
            switch(probability=self.probability)
        one_of("decision_function_shape", self.decision_function_shape, ["ovr", "ovo"])

    def _targets_and_weights(
        self, y: Any, sample_weight: Any, n: int
    ) -> tuple[Array, Array]:
        """A row's target is the place of its class, or -1 if it has no weight."""
        found = weighted_classes(y, sample_weight, self.class_weight)
        self.classes_, self.class_weight_, weights = found
        if (k := len(self.classes_)) > MAX_CLASSES:
            raise ValueError(f"y has {k:,} classes; the limit is {MAX_CLASSES:,}")
        return np.where(weights > 0, np.searchsorted(self.classes_, y), -1), weights

    def _can_start_from(self, last: dict[str, Any], X: Matrix) -> bool:
        return (
            super()._can_start_from(last, X)
            and last["classes_"].tolist() == self.classes_.tolist()
        )

    def _train(
        self, trainer: Trainer, y: Array, weights: Array, starts: Starts | None
    ) -> list[Fit]:
        k, fit_pair = len(self.classes_), partial(self._fit_pair, trainer, weights)
        fits, n_pairs = [], k * (k - 1) // 2
        for done, (rows, signs) in enumerate(pair_rows(y, k)):
            where = f"pair of classes {done + 1} of {n_pairs}"
            trainer.bar.set_postfix_str(where, refresh=False)
            fits.append(fit_pair(rows, signs, starts[done] if starts else None))
        self.probA_, self.probB_ = np.empty((2, 0))
        if self._wants_probabilities():
            trainer.bar.set_postfix_str("folds for the probabilities", refresh=False)
            sample_weights = weights / self.class_weight_[y]
            self.probA_, self.probB_, worst = fit_sigmoids(
                trainer, fit_pair, y, k, sample_weights
            )
            is_told = not all(fit.certificate.meets(self.tol) for fit in fits)
            if not (worst.meets(self.tol) or is_told):
                self._warn(worst, False, " in a fold for the probabilities")
        return fits

    def _layout(self, fits: list[Fit], y: Array) -> Layout:
        k = len(self.classes_)
        support, table = packed(fits, y, k)
        return Layout(support, np.bincount(y[support], minlength=k), table, self._sign)

    def _unpacked(self, layout: Layout) -> list[tuple[Array, Array]]:
        return unpacked(layout.support, layout.n_support, self._sign * layout.table)

    @property
    def _sign(self) -> int:
        """With more than two classes, a pair's score speaks for its first."""
        return 1 if len(self.classes_) == 2 else -1

    def _keep_proof(self, fits: list[Fit]) -> None:
        super()._keep_proof(fits)
        self.certificates_ = [fit.certificate for fit in fits]
        self.n_iter_ = np.array([fit.steps for fit in fits], np.int32)
