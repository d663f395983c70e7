"""Trained machines, held in arrays so that thousands cost little more than one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlia_svm.core import Certificate
from mlia_svm.core.checks import Array, Matrix, Values
from mlia_svm.core.pieces import BLOCK_ENTRIES, pieces
from mlia_svm.core.qp import DualProblem, DualSolution
from mlia_svm.fast import KernelMatrix, Multipliers, to_dense
from mlia_svm.fast.kernel.held import add_terms


class Machines(NamedTuple):
    """The machine of a pair of classes scores above 0 for the second."""

    # An entry for each coefficient that is not 0:
    owners: Array  # its machine
    rows: Array  # its support vector, as a row of the kernel matrix
    coefficients: Array
    # And for each machine:
    C: Array  # the largest size of a coefficient, for a row of weight 1
    b: Array  # in the frame
    intercept: Array  # for the points as given
    steps: Array
    W: Matrix | None  # with the linear kernel
    certificate: Certificate

    @classmethod
    def of(
        cls, K: KernelMatrix, stack: DualProblem, found: DualSolution, C: Values
    ) -> "Machines":
        net, b, W = found.c, found.intercept, found.w
        if stack.is_regression:  # a point has a variable in each half
            net = net.reshape(len(net), 2, -1).sum(axis=1)
        used = (net != 0).nonzero()
        if W is not None:
            intercept = b - K.frame.shift_of_weights(W)
            W = sparse.csr_array(W) if sparse.issparse(K.X) else W
        elif K.frame.is_moved:
            answers = enumerate(zip(found.c, b, strict=True))
            intercept = np.array([K.intercept(stack.some(p), *at) for p, at in answers])
        else:
            intercept = b
        terms = used[0], stack.points[used], net[used]
        each = np.full(len(b), C), b, intercept, found.n_iter
        return cls(*terms, *each, W, found.certificate)

    @classmethod
    def joined(cls, parts: Sequence["Machines"], places: Sequence[Array]) -> "Machines":
        """`places` says where the machines of each part go."""
        order = np.concatenate(places).argsort()
        if len(parts) == 1:  # the usual case, which has nothing to concatenate
            return parts[0]._in_order(order, places[0][parts[0].owners])
        owners = [own[part.owners] for part, own in zip(parts, places, strict=True)]
        *arrays, weights, proofs = zip(*parts, strict=True)
        pile = sparse.vstack if sparse.issparse(weights[0]) else np.vstack
        fields = zip(*(proof.fields for proof in proofs), strict=True)
        W = None if weights[0] is None else pile(weights)
        proof: Values = map(np.concatenate, fields)
        whole = cls._make([*map(np.concatenate, arrays), W, Certificate(*proof)])
        return whole._in_order(order, np.concatenate(owners))

    def between(self, start: int, stop: int) -> "Machines":
        """These machines alone, numbered from 0."""
        kept = (self.owners >= start) & (self.owners < stop)
        some = self._replace(rows=self.rows[kept], coefficients=self.coefficients[kept])
        return some._in_order(slice(start, stop), self.owners[kept] - start)

    def _in_order(self, own: Values, owners: Array) -> "Machines":
        each = self.C[own], self.b[own], self.intercept[own], self.steps[own]
        proof = Certificate(*(field[own] for field in self.certificate.fields))
        W = None if self.W is None else self.W[own]
        return Machines(owners, self.rows, self.coefficients, *each, W, proof)

    def as_start(self, C: float) -> Multipliers:
        """For the same problems at another C."""
        return Multipliers.of(self.owners, self.rows, self.coefficients, C / self.C)

    def scores(self, K: KernelMatrix, rows: Array) -> Array:
        """Of these rows of the kernel matrix, with a column for each machine."""
        if self.W is not None:
            return np.asarray(to_dense(K.X[rows] @ self.W.T) + self.b)
        is_support = np.bincount(self.rows) > 0
        support, places = is_support.nonzero()[0], is_support.cumsum()[self.rows] - 1
        room = min(BLOCK_ENTRIES, K.cache_mb * 2**20 / 8 / 16)  # beside a full cache
        sums = []
        for some in pieces(len(rows), max(32, int(room / (1 + len(support))))):
            values = K.block(support, rows[some])
            sums.append(np.zeros((len(self.b), values.shape[1])))
            add_terms(values, places, self.coefficients, self.owners, sums[-1])
        return np.asarray(np.concatenate(sums, axis=1).T + self.b)
