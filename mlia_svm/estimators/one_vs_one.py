"""What `SVC` and `NuSVC` share: a machine for each pair of classes, votes and probabilities."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from mlia_svm.core import Certificate
from mlia_svm.core.checks import Array, Matrix, one_of, switch
from mlia_svm.estimators.base import KernelMachine, Layout
from mlia_svm.estimators.calibration import Folds
from mlia_svm.estimators.common import weighted_classes
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.multiclass import Pairs, owners_in, packed, stacked_pairs
from mlia_svm.estimators.training import Trainer
from mlia_svm.estimators.voting import probabilities, votes
from mlia_svm.fast import Multipliers

MAX_CLASSES = 1000  # half a million pairs


class OneVsOneClassifier(ClassifierMixin, KernelMachine):
    """A subclass trains a stack of pairs of classes, in `_fit_stack`."""

    probability: Any
    class_weight: Any
    decision_function_shape: str
    break_ties: bool

    @cached_property
    def certificates_(self) -> list[Certificate]:
        return self._proofs.each()  # thousands take as long to list as to find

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

    def _stacks(
        self, trainer: Trainer, y: Array, weights: Array, earlier: Multipliers | None
    ) -> Iterator[tuple[Pairs, Array, Machines]]:
        """Some pairs at a time, with their machines in every fold and the numbers of those."""
        k, folds, done = len(self.classes_), len(weights), 0
        n_pairs, codes = k * (k - 1) // 2, np.where(weights.any(axis=0), y, -1)
        for pairs in stacked_pairs(trainer.K, codes, k, folds):
            done += len(pairs.numbers)
            if trainer.bar is not None:
                where = f"pair of classes {done} of {n_pairs}"
                trainer.bar.set_postfix_str(where, refresh=False)
            numbers = (n_pairs * np.arange(folds)[:, None] + pairs.numbers).ravel()
            s = weights.take(pairs.rows, axis=1) * pairs.is_present
            own = earlier and earlier.some(numbers)
            machines = self._fit_stack(
                trainer._replace(table=pairs.table, earlier=own),
                np.concatenate([pairs.rows] * folds),
                np.concatenate([pairs.y] * folds),
                s.reshape(len(numbers), -1),
            )
            yield pairs, numbers, machines

    def _machines(
        self, trainer: Trainer, y: Array, weights: Array, earlier: Multipliers | None
    ) -> Machines:
        stacks = self._stacks(trainer, y, weights, earlier)
        numbers, parts = zip(*(each[1:] for each in stacks), strict=True)
        return Machines.joined(parts, numbers)

    def _train(
        self, trainer: Trainer, y: Array, weights: Array, earlier: Multipliers | None
    ) -> Machines:
        k = len(self.classes_)
        self.probA_, self.probB_ = np.empty((2, 0))
        if not self._wants_probabilities():
            return super()._train(trainer, y, weights, earlier)
        self.probA_, self.probB_ = sigmoids = np.empty((2, k * (k - 1) // 2))
        folds = Folds.dealt(y, k, weights / self.class_weight_[y], trainer.seed)
        parts, numbers, proofs = [], [], []
        for pairs, _, found in self._stacks(
            trainer, y, weights * folds.trains, earlier
        ):
            count = len(pairs.numbers)
            parts.append(found.between(0, count))
            numbers.append(pairs.numbers)
            rest = found.between(count, len(found.b))
            sigmoids[:, pairs.numbers] = folds.sigmoids(trainer, pairs, rest)
            proofs.append(rest.certificate.worst())
        machines = Machines.joined(parts, numbers)
        worst = max(proofs, key=lambda proof: proof.smallest_tol)
        if machines.certificate.meets(self.tol).all() and not worst.meets(self.tol):
            self._warn(worst, False, " in a fold for the probabilities")
        return machines

    def _layout(self, machines: Machines, y: Array) -> Layout:
        k = len(self.classes_)
        support, table = packed(machines, y, k)
        return Layout(support, np.bincount(y[support], minlength=k), table, self._sign)

    def _owners(self, n_support: Array) -> tuple[Array, int]:
        return owners_in(n_support), self._sign

    @property
    def _sign(self) -> int:
        """With more than two classes, a pair's score speaks for its first."""
        return 1 if len(self.classes_) == 2 else -1

    def _keep_proof(self, machines: Machines) -> None:
        super()._keep_proof(machines)
        self._proofs = machines.certificate
        self.__dict__.pop("certificates_", None)
        self.n_iter_ = machines.steps.astype(np.int32)
