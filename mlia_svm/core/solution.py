"""What a solver hands back."""

from dataclasses import dataclass
from functools import cached_property

from mlia_svm.core.certificate import Certificate
from mlia_svm.core.model import Model
from mlia_svm.core.verification import certify


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Model):
    """A trained model, with its certificate and what it cost."""

    method: str
    tol: float
    n_steps: int
    kernel_evaluations: int

    @cached_property
    def certificate(self) -> Certificate:
        return certify(self.problem, self)

    @property
    def converged(self) -> bool:
        """Whether the certificate meets `tol`. The solver has no say in this."""
        return self.certificate.meets(self.tol)

    def __repr__(self) -> str:
        state = "converged" if self.converged else "NOT converged"
        return (
            f"Solution({self.method}, {state} to tol={self.tol:g}: {len(self.zero)} zero, "
            f"{len(self.free)} free, {len(self.bound)} bounded)"
        )
