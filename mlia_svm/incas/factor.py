"""A Cholesky factor that follows S in O(h^2) as a point enters or leaves (chapter 11)."""

import numpy as np
from scipy.linalg import qr_delete, solve_triangular

from mlia_svm.core.checks import Array


class Factor:
    """Upper triangular R with R^T R = G, where G_jk = (phi_j - phi_0) . (phi_k - phi_0).

    So column j of R holds coordinates of point j + 1 of S, with the anchor as origin.
    With two groups, each point is measured from the anchor of its own.
    """

    def __init__(self) -> None:
        self.R = np.empty((0, 0), order="F")

    def coordinates(self, g: Array) -> Array:
        """Solve R^T rho = g."""
        return solve_triangular(self.R, g, trans="T", check_finite=False)

    def weights(self, rho: Array) -> Array:
        """Solve R beta = rho."""
        return solve_triangular(self.R, rho, check_finite=False)

    def append(self, rho: Array, eta: float) -> None:
        """A new point: coordinates rho, and the root of eta along a new axis."""
        size = len(rho)
        R = np.zeros((size + 1, size + 1), order="F")
        R[:size, :size], R[:size, size], R[size, size] = self.R, rho, np.sqrt(eta)
        self.R = R

    def move_origin(self, columns: Array) -> None:
        """Measure these points from the first of them, which must be removed next."""
        self.R[:, columns] -= self.R[:, columns[:1]]

    def remove(self, column: int) -> None:
        """Drop a point, and rotate R back to a triangle."""
        size = len(self.R)
        if size == 1:
            self.R = np.empty((0, 0), order="F")
            return
        _, R = qr_delete(
            np.eye(size, order="F"),
            self.R,
            column,
            which="col",
            overwrite_qr=True,
            check_finite=False,
        )
        self.R = np.asfortranarray(R[:-1])
