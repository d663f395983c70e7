"""What the five kernel estimators share: the course of a fit, its attributes, and the scores."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from tqdm import tqdm

from mlia_svm.core import Certificate, Linear
from mlia_svm.core.checks import (
    Array,
    Matrix,
    one_of,
    positive_integer,
    positive_number,
    switch,
)
from mlia_svm.core.convergence import is_unscaled, warn_unconverged
from mlia_svm.core.running import METHODS
from mlia_svm.estimators.common import (
    ConvergenceWarning,
    all_or_nothing,
    seed_from,
    training_weights,
)
from mlia_svm.estimators.inputs import as_given, new_data, training_data
from mlia_svm.estimators.kernel_choice import (
    chosen_kernel,
    gamma_of,
    is_precomputed,
    may_be_indefinite,
    usable,
)
from mlia_svm.estimators.machines import Machines
from mlia_svm.estimators.prediction import scorer_of
from mlia_svm.estimators.training import TUNED, Trainer
from mlia_svm.estimators.validation import check_fitted
from mlia_svm.fast import KernelMatrix, Multipliers, NoTable, Options, Tables, to_dense

HARD = 1e100  # stands in for an infinite C


class Layout(NamedTuple):
    """The coefficients of all machines, as scikit-learn stores them."""

    support: Array
    n_support: Array
    table: Array
    sign: int = 1  # of the scores, against those of `Machines`


class KernelMachine(BaseEstimator):
    """A subclass poses its dual problems in `_fit_stack`. A machine is the answer to one."""

    kernel: Any
    degree: int
    gamma: Any
    coef0: float
    solver: str
    shrinking: bool
    tol: float
    cache_size: float
    verbose: bool
    max_iter: int
    warm_start: bool

    _is_balanced = True  # whether a machine's coefficients add up to 0
    _variables_per_row = 1
    _cure = "a smaller C"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of X. A row's weight multiplies its loss."""
        self._check_parameters()
        look = {"desc": type(self).__name__, "unit": " steps", "unit_scale": True}
        last = vars(self).copy()
        shown = tqdm(**look) if self.verbose else nullcontext()
        with all_or_nothing(self), shown as bar:
            X, y = training_data(self, X, y)
            y, weights = self._targets_and_weights(y, sample_weight, X.shape[0])
            # A precomputed kernel keeps a column for every row, whatever its weight.
            rows = ((weights > 0) | is_precomputed(self.kernel)).nonzero()[0]
            counted = X if len(rows) == X.shape[0] else X[rows]
            y, weights = y[rows], weights[rows]
            options = self.kernel, self.degree, self.gamma, self.coef0
            kernel = chosen_kernel(*options, counted)
            size = self._largest_bound(y, weights)
            K = KernelMatrix(
                usable(kernel), counted, self.cache_size, size, self._is_balanced
            )
            is_warm = self._can_start_from(last, X) and not may_be_indefinite(kernel)
            earlier = self._earlier(last, rows) if is_warm else None
            machines = self._train(self._trainer(K, bar), y, weights, earlier)
            layout = self._layout(machines, y)
            self._keep_model(kernel, K, machines, layout.sign)
            self._keep_support(layout, X, rows)
            self._keep_proof(machines)
            if bar is not None:
                bar.close()
            if not self.converged_:
                scalable = is_unscaled(as_given(counted), kernel)
                self._warn(self.certificate_, scalable, self._hidden_cause())
        return self

    @property
    def coef_(self) -> Matrix:
        check_fitted(self)
        if not isinstance(self._frame[0], Linear):
            raise AttributeError("coef_ exists only for the linear kernel")
        W = sparse.csr_matrix(self._W, copy=True)
        W = scorer_of(self).frame.widened(W, self.n_features_in_)
        W = W if sparse.issparse(self.dual_coef_) else W.toarray()
        # It is a copy, so a change to it would silently do nothing.
        (W.data if sparse.issparse(W) else W).flags.writeable = False
        return W

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = is_precomputed(self.kernel)
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    # What differs between the estimators

    @property
    def _C(self) -> float:
        """The bound on the multiplier of a row of weight 1."""
        return min(float(getattr(self, "C", 1.0)), HARD)

    def _targets_and_weights(
        self, y: Any, sample_weight: Any, n: int
    ) -> tuple[Array, Array]:
        return np.zeros(n), training_weights(sample_weight, n)

    def _largest_bound(self, y: Array, weights: Array) -> float:
        """On any multiplier, in the unit of `tol`. It is 1 if only ratios of weights matter."""
        return 1.0

    def _fit_stack(self, trainer: Trainer, rows: Array, y: Array, s: Array) -> Machines:
        """A machine for each line of these rows, with their targets y and weights s."""
        raise NotImplementedError

    def _machines(
        self, trainer: Trainer, y: Array, weights: Array, earlier: Multipliers | None
    ) -> Machines:
        """All machines of each fold in turn. A fold is a line of weights, 0 where held out."""
        folds, rows = len(weights), weights.max(axis=0).nonzero()[0]
        sizes = np.full(folds, len(rows) * self._variables_per_row)
        K = trainer.K
        table = NoTable.instead(K, len(rows), sizes) or Tables(K, [rows]).of(
            0, 0, sizes
        )
        trainer = trainer._replace(table=table, earlier=earlier)
        rows, y, s = rows[None].repeat(folds, 0), y[rows], weights.take(rows, axis=1)
        return self._fit_stack(trainer, rows, y[None].repeat(folds, 0), s)

    def _train(
        self, trainer: Trainer, y: Array, weights: Array, earlier: Multipliers | None
    ) -> Machines:
        return self._machines(trainer, y, weights[None], earlier)

    def _layout(self, machines: Machines, y: Array) -> Layout:
        rows = machines.rows
        return Layout(rows, np.array([len(rows)]), machines.coefficients[None])

    def _owners(self, n_support: Array) -> tuple[Array, int]:
        """The machine of each entry in a layout's table, and the layout's sign."""
        return np.zeros((1, n_support.sum()), int), 1

    def _hidden_cause(self) -> str:
        """Words for the warning, if the certificate alone does not show why it fell short."""
        return ""

    # The steps of a fit

    def _check_parameters(self) -> None:
        if hasattr(self, "C"):
            positive_number("C", HARD if np.inf == self.C else self.C)
        if hasattr(self, "nu") and positive_number("nu", self.nu) > 1:
            raise ValueError(f"nu is a share, so it must be at most 1, got {self.nu!r}")
        positive_number("tol", self.tol)
        positive_number("cache_size", self.cache_size)
        switch(shrinking=self.shrinking, warm_start=self.warm_start)
        if self.max_iter != -1:
            positive_integer("max_iter", self.max_iter)
        one_of("solver", self.solver, ["auto", *METHODS])

    def _can_start_from(self, last: dict[str, Any], X: Matrix) -> bool:
        """`last` holds the attributes of the last fit, if there was one."""
        return bool(self.warm_start) and last.get("shape_fit_", [0])[0] == X.shape[0]

    def _earlier(self, last: dict[str, Any], rows: Array) -> Multipliers:
        """`rows` are those of X that the kernel matrix has."""
        place = np.full(last["shape_fit_"][0], -1)
        place[rows] = np.arange(len(rows))
        support, table = place[last["support_"]], to_dense(last["dual_coef_"])
        owners, sign = self._owners(last["n_support_"])
        used = ((table != 0) & (support >= 0)).nonzero()
        terms = owners[used], support[used[1]], sign * table[used]
        return Multipliers.of(*terms, self._C / last["_bounds"])

    def _trainer(self, K: KernelMatrix, bar: Any) -> Trainer:
        max_steps = None if self.max_iter == -1 else self.max_iter
        options = Options(self.tol, bool(self.shrinking), max_steps)
        seed = seed_from(self.random_state) if hasattr(self, "random_state") else 0
        return Trainer(K, self.solver, options, seed, bar)

    def _keep_model(
        self, kernel: Any, K: KernelMatrix, machines: Machines, sign: int
    ) -> None:
        self.gamma_ = gamma_of(kernel)
        self.intercept_, self._biases = sign * machines.intercept, sign * machines.b
        self._frame = kernel, *K.frame.arguments[1:]
        self._bounds, W = machines.C, machines.W
        if W is not None and sparse.issparse(W) and 4 * W.nnz > np.prod(W.shape):
            W = W.toarray()
        self._W = None if W is None else sign * W

    def _keep_support(self, layout: Layout, X: Matrix, rows: Array) -> None:
        support, given = rows[layout.support], as_given(X)
        self.shape_fit_ = getattr(given, "shape", X.shape)
        self.support_ = support.astype(np.int32)
        self.n_support_ = layout.n_support.astype(np.int32)
        self.support_vectors_ = (
            np.empty((0, 0)) if is_precomputed(self.kernel) else as_given(X[support])
        )
        table = layout.sign * layout.table
        self.dual_coef_ = type(X)(table) if sparse.issparse(X) else table

    def _keep_proof(self, machines: Machines) -> None:
        self.certificate_ = machines.certificate.worst()
        self.converged_ = bool(self.certificate_.meets(self.tol))
        self.fit_status_ = int(not self.converged_)
        self.n_iter_: Any = int(machines.steps[0])

    def _warn(self, proof: Certificate, scalable: bool, where: str) -> None:
        cures = ["solver='auto'"] * (self.solver not in TUNED)
        cures += ["a larger max_iter"] * (self.max_iter != -1)
        shortfall = self.tol, proof, scalable, [*cures, self._cure]
        who = type(self).__name__
        warn_unconverged(who, *shortfall, where, ConvergenceWarning)

    def _scores(self, X: Any) -> Iterator[Array]:
        """For some rows at a time, a column for each machine."""
        check_fitted(self)
        return scorer_of(self).scores(new_data(self, self._frame[0], X))

    def _single_score(self, X: Any) -> Array:
        return np.concatenate(list(self._scores(X)))[:, 0]
