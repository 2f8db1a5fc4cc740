"""Coefficients with their covariance: all that a test or an interval needs, without the rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, stdtr

from logitkit.arguments import critical_value
from logitkit.solver.basis import Basis
from logitkit.solver.maximum import Maximum


@dataclass(frozen=True, eq=False)
class Estimates:
    """`beta` and its covariance `root @ root.T` are in the columns of `basis`, which keeps digits.

    Tests and intervals use t on `df` degrees of freedom: the normal, where that is infinite.
    `errors` says how the covariance was found, if not from the information.
    """

    basis: Basis
    beta: np.ndarray
    root: np.ndarray
    df: float = np.inf
    errors: str = ""

    @classmethod
    def at(cls, maximum: Maximum) -> "Estimates":
        """The usual ones, whose covariance is the inverse of the information."""
        root = np.linalg.inv(np.linalg.cholesky(maximum.information)).T
        return cls(maximum.basis, maximum.beta, root)

    @property
    def remark(self) -> str:
        """What a note adds after naming an interval."""
        return f", {self.errors}" if self.errors else ""

    def linear(self, rows: Any) -> tuple[np.ndarray, np.ndarray]:
        """For each row c, the estimate c'b and its standard error, the root of c'Vc."""
        rows, basis = np.atleast_2d(np.asarray(rows, dtype=float)), self.basis
        spread = Basis(basis.centre, basis.rotation @ self.root).apply(rows).T
        with np.errstate(over="ignore"):
            std_error = np.sqrt(np.einsum("ij,ij->j", spread, spread))
        extreme = (std_error < 1e-140) | (std_error > 1e140)  # their squares leave the range
        std_error[extreme] = np.hypot.reduce(spread[:, extreme], axis=0, initial=0)
        return basis.log_odds(rows, self.beta), std_error

    def limits(self, estimate: Any, std_error: Any, level: float) -> dict[str, Any]:
        """Wald's interval."""
        reach = critical_value(level, self.df) * std_error
        return {"conf_low": estimate - reach, "conf_high": estimate + reach}

    def joint_test(self, columns: list[int]) -> tuple[float, float]:
        """Wald's test that these coefficients are all 0, and its p-value.

        The statistic is the chi-squared b'V⁻¹b or, where `df` is finite, the F of b'V⁻¹b / len(b).
        """
        rows = np.linalg.qr(self.basis.to_original[columns].T)[0].T  # the same test, in any units
        half = np.linalg.lstsq(rows @ self.root, rows @ self.beta)[0]
        statistic, size = float(half @ half), len(columns)
        if self.df == np.inf:
            return statistic, float(chdtrc(size, statistic))
        return statistic / size, float(fdtrc(size, self.df, statistic / size))

    def wald(self, level: float) -> dict[str, np.ndarray]:
        """The columns of a coefficient table."""
        estimate, std_error = self.linear(np.eye(len(self.beta)))
        z = estimate / std_error
        tail = ndtr(-np.abs(z)) if self.df == np.inf else stdtr(self.df, -np.abs(z))
        columns = {
            "estimate": estimate,
            "std_error": std_error,
            "statistic": z,
            "p_value": 2 * tail,
        }
        return columns | self.limits(estimate, std_error, level)
