"""How LinearSVC and LinearSVR train: their common parameters, warm starts and certificates."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from numbers import Integral
from typing import Any

import numpy as np
from tqdm import tqdm

from mlia_svm.core.certificate import Certificate
from mlia_svm.core.checks import (
    Array,
    Matrix,
    Values,
    one_of,
    positive_number,
    switch,
)
from mlia_svm.core.convergence import is_unscaled, warn_unconverged
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.estimators.common import (
    ConvergenceWarning,
    seed_from,
)
from mlia_svm.estimators.linear_model import (
    LinearEstimator,
)
from mlia_svm.fast import LinearData, LinearOptions, solve_each, to_dense
from mlia_svm.fast.compiled.threads import threads_from_blas

Problems = Callable[[Values], DualProblem]  # one for an index, and a stack for a slice
Model = tuple[Array, float, Certificate, int]  # w, b, their proof and their iterations


class LinearSVM(LinearEstimator):
    _losses: tuple[str, str]  # the plain one, and its square
    _multipliers: list[tuple[Array, Array]]  # of each model, and their rows

    def _check_parameters(self) -> None:
        one_of("loss", self.loss, self._losses)
        positive_number("C", self.C)
        positive_number("tol", self.tol)
        switch(fit_intercept=self.fit_intercept, warm_start=self.warm_start)
        one_of("dual", self.dual, ("auto", True, False))
        if self.intercept_scaling is not None:
            positive_number("intercept_scaling", self.intercept_scaling)
        for name in "max_iter", "verbose":
            if (
                not isinstance(value := getattr(self, name), Integral | np.bool_)
                or value < 0
            ):
                raise ValueError(f"{name} must be an integer, 0 or more, got {value!r}")

    def _train(
        self,
        X: Matrix,
        problems: Problems,
        count: int,
        penalty: str,
        warm: bool,
    ) -> None:
        """One model for each of `count` problems."""
        self._check_size(count)
        seed, d = seed_from(self.random_state), X.shape[1]
        options = LinearOptions(float(self.tol), penalty, int(self.max_iter), seed)
        multipliers: dict[int, tuple[Array, Array]] = {}
        done: dict[int, Model] = {}

        def posed(chosen: Values) -> DualProblem:
            data.check_range(problem := problems(chosen))
            return data.posed(problem, squared=self.loss == self._losses[1])

        def keep(k: int, problem: DualProblem, found: DualSolution) -> None:
            done[k] = *data.model(found, d), found.certificate, found.n_iter
            if self.warm_start:
                multipliers[k] = problem.coefficients(found.c)

        def models(on_step: Any) -> Iterator[Model]:
            starts = self._starts(data, count, d) if warm else [None] * count
            solve_each(data, posed, options, starts, on_step, keep, threads)
            self._multipliers = [multipliers[k] for k in sorted(multipliers)]
            return map(done.pop, range(count))

        # BLAS's threads gain nothing on vectors, and on a busy machine each call waits for them.
        with threads_from_blas() as threads:
            data = LinearData.of(X, bool(self.fit_intercept), self.intercept_scaling)
            self._keep(models, count, X)

    def _keep(
        self, models: Callable[[Any], Iterable[Model]], count: int, X: Any
    ) -> None:
        """`models` trains them, and calls its argument after each iteration."""
        # By columns, or each product with sparse rows would copy it.
        coef, intercept = np.empty((self.n_features_in_, count)).T, np.empty(count)
        certificates, self.n_iter_ = [], 0
        bar = (
            tqdm(desc=type(self).__name__, unit=" iterations") if self.verbose else None
        )
        with bar if bar is not None else nullcontext():
            for k, model in enumerate(models(None if bar is None else bar.update)):
                coef[k], intercept[k], certificate, n_iter = model
                certificates.append(certificate)
                self.n_iter_ = max(self.n_iter_, n_iter)
        self.coef_, self.intercept_ = coef, intercept if self.fit_intercept else 0.0
        self.certificates_ = certificates
        self.certificate_ = max(certificates, key=lambda proof: proof.smallest_tol)
        self.converged_ = bool(self.certificate_.meets(self.tol))
        if not self.converged_:
            self._warn(X)

    def _starts(self, data: LinearData, count: int, d: int) -> list[Any]:
        if not hasattr(self, "coef_") or np.shape(self.coef_)[-1] != d:
            return [None] * count
        coef, starts = to_dense(self.coef_).reshape(count, d), []
        for k, intercept in enumerate(np.broadcast_to(self.intercept_, count)):
            c = np.zeros(data.n)
            if getattr(self, "_multipliers", None):
                rows, amounts = self._multipliers[k]
                c[rows[rows < data.n]] = amounts[rows < data.n]
            starts.append(data.start(coef[k], intercept, c))
        return starts

    def _warn(self, X: Matrix) -> None:
        stopped = self.n_iter_ == self.max_iter
        warn_unconverged(
            type(self).__name__,
            self.tol,
            self.certificate_,
            not stopped and is_unscaled(X),
            ["a larger max_iter"] if stopped else ["a smaller C", "a larger tol"],
            f" after {self.n_iter_:,} iterations",
            ConvergenceWarning,
        )
