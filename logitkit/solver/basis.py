"""Re-express the design in uncorrelated columns of size 1, where Newton's method is accurate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logitkit.errors import LogitkitError, ticked

# A column counts as redundant when the earlier ones leave less than this share of its spread.
# A column of the data may have been rounded. Powers and products are ours, and good to the end.
_REDUNDANT, _REDUNDANT_IF_COMPUTED = 1e-6, 1e-9


class NotUnique(LogitkitError):
    """Some columns repeat what others say. `columns` holds their positions."""

    def __init__(self, message: str, columns: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True, eq=False)
class Basis:
    """The change of columns Z = (X - centre) @ rotation, where an intercept keeps its 1."""

    centre: np.ndarray
    rotation: np.ndarray

    def apply(self, X: np.ndarray, signs: np.ndarray | None = None) -> np.ndarray:
        """Rows of X, or contrasts between them, in the new columns and each times its sign."""
        Z = np.empty(X.shape, order="F")
        for start in range(0, len(X), 4096):  # a block at a time stays in the processor's cache
            rows = slice(start, start + 4096)
            block = X[rows].T - self.centre[:, None] * X[rows, 0]
            if signs is not None:
                block *= signs[rows]
            np.matmul(self.rotation.T, block, out=Z.T[:, rows])
        return Z

    def log_odds(self, X: np.ndarray, beta: np.ndarray) -> np.ndarray:
        """Z @ beta, summed in one order, so that equal rows of X tie exactly."""
        total = np.zeros(len(X))
        for values, centre, slope in zip(X.T, self.centre, self.rotation @ beta, strict=True):
            total += (values - centre * X[:, 0]) * slope
        return total

    @cached_property
    def to_original(self) -> np.ndarray:
        """The matrix that turns coefficients of Z into coefficients of X."""
        return self.apply(np.eye(len(self.centre)))


def find_basis(
    X: np.ndarray, names: list[str], intercept: bool, weights: np.ndarray | None = None
) -> Basis:
    """Find columns with Z'WZ = rows * I, or refuse a design that has no unique fit."""
    rows, width = X.shape
    low, high = X.min(axis=0), X.max(axis=0)
    size = np.maximum(np.abs(low), np.abs(high))
    for j in range(intercept, width):
        if not np.isfinite(size[j]):
            raise LogitkitError(f"`{names[j]}` is too large for a computer's numbers. Rescale it.")
        if size[j] == 0 or (intercept and high[j] / size[j] - low[j] / size[j] < 1e-14):
            raise NotUnique(
                f"`{names[j]}` is constant: it is {high[j]:g} in every row used, so it has no "
                "unique coefficient. Remove it or, for a combination of levels that no row has, "
                "merge levels.",
                [j],
            )
    centre = np.zeros(width)
    if intercept:
        share = np.full(rows, 1 / rows) if weights is None else weights / weights.sum()
        centre[1:] = share @ X[:, 1:]
    scale = np.maximum(high - centre, centre - low)
    centred = (X - centre) / scale
    if weights is not None:
        centred *= np.sqrt(weights)[:, None]

    gram = centred.T @ centred
    length = np.sqrt(gram.diagonal())
    if np.linalg.eigvalsh(gram / np.outer(length, length))[0] > 1e-6:
        R = np.linalg.cholesky(gram).T
    else:  # forming the products has lost too many digits, and QR does without them
        R = np.zeros((width, width))
        R[: min(rows, width)] = np.linalg.qr(centred, mode="r")
        computed = ["(" in name or ":" in name for name in names]
        least = np.where(computed, _REDUNDANT_IF_COMPUTED, _REDUNDANT)
        least = np.maximum(least, 1e-15 * np.maximum.accumulate(size / scale))
        for j in np.flatnonzero(np.abs(R.diagonal()) < least * length)[:1]:
            mix = np.linalg.solve(R[:j, :j], R[:j, j]) * length[:j] / length[j]
            others = [int(k) for k in np.flatnonzero(np.abs(mix) > 1e-5)]
            raise NotUnique(
                f"`{names[j]}` is collinear with {ticked(names[k] for k in others)}: "
                "one can be computed from the rest, so the coefficients have no unique estimate. "
                "Remove one of them from the formula or, for a high power, centre the variable.",
                [*others, j],
            )
    return Basis(centre, np.linalg.inv(R) * np.sqrt(rows) / scale[:, None])
