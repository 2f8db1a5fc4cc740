"""Newton's method for many logistic regressions at once.

A non-event at z is as likely as an event at -z. So every row here carries the sign of its
outcome, and with margin m = z . beta the log-likelihood is a sum of -log(1 + exp(-m)).
The fits of a batch share their rows and differ in how often each row counts. That makes all of
their gradients one matrix product, and all of their Hessians another.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

_BLOCK = 65_536  # numbers worked on at a time: few enough to stay in the processor's cache
_MAX_PAIRS = 10_000_000  # numbers kept to speed up a batch's Hessians: 80 MB

# A Newton step that moves no margin by more than this is sure to raise the likelihood, because
# the curvature p(1 - p) changes by at most a factor exp(move).
_SAFE_MOVE = 1.79


def _products(z: np.ndarray) -> np.ndarray:
    return np.concatenate([z[i] * z[i:] for i in range(len(z))]).T


class Rows:
    """The signed rows that a batch shares: `z` has a row for each column of the design.

    `offset`, signed likewise, is added to every margin.
    """

    def __init__(self, z: np.ndarray, offset: np.ndarray | None = None) -> None:
        self.z, self.offset = z, offset
        self.upper = np.triu_indices(len(z))
        self.radius = float(np.sqrt(np.einsum("ij,ij->j", z, z).max(initial=0)))

    def neutral(self, held: np.ndarray | None = None) -> np.ndarray:
        """A safe start: zeros, or what best cancels the offset while it stays 0 along `held`."""
        if self.offset is None:
            return np.zeros(len(self.z))
        free = np.eye(len(self.z)) - (0 if held is None else held.T @ held)
        z = free @ self.z
        return -free @ np.linalg.lstsq(z @ z.T, z @ self.offset, 1e-12)[0]

    def pairs(self, block: slice) -> np.ndarray:
        """The product of every two columns in a block of rows, kept if memory allows."""
        if len(self.upper[0]) * self.z.shape[1] <= _MAX_PAIRS:
            return self._all_pairs[block]
        return _products(self.z[:, block])

    @cached_property
    def _all_pairs(self) -> np.ndarray:
        return np.ascontiguousarray(_products(self.z))

    def batch_size(self) -> int:
        width, rows = self.z.shape
        return int(np.clip(min(16_000_000 // rows, 4_000_000 // max(width, 1) ** 2), 1, 64))


@dataclass(frozen=True, eq=False)
class Batch:
    """Several fits on the same rows.

    `counts[fit, row]` is how often a row counts; one row of counts serves all fits.
    `own[column, fit, row]` holds further columns, in which the fits differ.
    """

    rows: Rows
    counts: np.ndarray
    own: np.ndarray | None = None

    @cached_property
    def once_each(self) -> bool:
        return len(self.counts) == 1 and bool((self.counts == 1).all())

    @cached_property
    def radius(self) -> float:
        """The most that a step of length 1 can move a margin."""
        own = 0 if self.own is None else (self.own[:, 0] ** 2).sum(axis=0).max()
        return float(np.sqrt(self.rows.radius**2 + own))

    def only(self, keep: np.ndarray) -> "Batch":
        if keep.all():
            return self
        counts = self.counts if len(self.counts) == 1 else self.counts[keep]
        return replace(self, counts=counts, own=None if self.own is None else self.own[:, keep])

    def margins(self, beta: np.ndarray, offset: bool = True) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield blocks of rows, each with its margins under every fit's coefficients."""
        z = self.rows.z
        size = min(max(_BLOCK // len(beta), 256), 4096)
        for start in range(0, z.shape[1], size):
            block = slice(start, start + size)
            margin = beta[:, : len(z)] @ z[:, block]
            if offset and self.rows.offset is not None:
                margin += self.rows.offset[block]
            for k, values in enumerate(() if self.own is None else self.own):
                margin += np.einsum("i,ij->ij", beta[:, len(z) + k], values[:, block])
            yield block, margin

    def log_likelihood(self, beta: np.ndarray) -> np.ndarray:
        total = np.zeros(len(beta))
        for block, margin in self.margins(beta):
            # Beyond 700 the exponential would overflow, and log(1 + exp(-m)) is just -m.
            loss = np.negative(margin, out=margin)
            loss = np.log1p(np.exp(loss)) if loss.max() < 700 else np.logaddexp(0, loss)
            total -= np.vecdot(loss, self.counts[:, block])
        return total

    def derivatives(self, beta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient Z'(y - p) and the information Z' diag(p(1 - p)) Z of every fit."""
        z, upper = self.rows.z, self.rows.upper
        fits, width, shared = *beta.shape, len(z)
        by_pairs = 2 * fits > shared and fits > 3  # then forming the pairs repays its cost
        gradient, information = np.zeros((fits, width)), np.zeros((fits, width, width))
        packed = np.zeros((fits, len(upper[0])))
        # Resamples set out from one point, where the probabilities need computing only once.
        together = (beta == beta[0]).all() and not beta[0, shared:].any()
        source = replace(self, own=None).margins(beta[:1]) if together else self.margins(beta)
        for block, margin in source:
            with np.errstate(over="ignore"):
                miss = np.exp(margin, out=margin)
            miss += 1
            np.reciprocal(miss, out=miss)  # the probability of the outcome that did not happen
            residual = miss if self.once_each else miss * self.counts[:, block]
            weight = (1 - miss) * residual
            gradient[:, :shared] += residual @ z[:, block].T
            if by_pairs:
                packed += weight @ self.rows.pairs(block)
            else:
                for fit in range(fits):
                    weighted = z[:, block] * weight[min(fit, len(weight) - 1)]
                    information[fit, :shared, :shared] += weighted @ z[:, block].T
            if self.own is not None:
                own = self.own[:, :, block]
                gradient[:, shared:] += np.vecdot(own, residual).T
                for k, values in enumerate(own):
                    weighted = values * weight
                    information[:, :shared, shared + k] += weighted @ z[:, block].T
                    information[:, shared : shared + k + 1, shared + k] += np.vecdot(
                        own[: k + 1], weighted
                    ).T
        if by_pairs:
            information[:, upper[0], upper[1]] = packed
        if by_pairs or self.own is not None:
            information += np.triu(information, 1).mT
        return gradient, information


@dataclass(frozen=True, eq=False)
class Solution:
    """Where each fit ended, with the derivatives and the step of its last iteration."""

    beta: np.ndarray
    gradient: np.ndarray
    information: np.ndarray
    step: np.ndarray
    converged: np.ndarray
    at_start: tuple[np.ndarray, np.ndarray]  # the gradient and the information


def newton(
    batch: Batch,
    start: np.ndarray,
    tolerance: float = 1e-7,
    held: np.ndarray | None = None,
    iterations: int = 25,
) -> Solution:
    """Maximise each fit's likelihood, starting from its row of `start`.

    A fit has converged when its step moves no margin by `tolerance`. That also proves that its
    maximum is finite: under separation every Newton step moves some margin by at least 1.
    `held[fit]` is a unit vector, or several at right angles, along which that fit may not move.
    """
    fits, width = start.shape
    gradient, information = batch.derivatives(start)
    step, converged = np.zeros((fits, width)), np.zeros(fits, dtype=bool)
    at_start = gradient.copy(), information.copy()
    found = Solution(start.astype(float), gradient, information, step, converged, at_start)
    total, radius, active = batch.counts[0].sum(), batch.radius, np.arange(fits)
    for iteration in range(iterations):
        beta = found.beta[active]
        if iteration:
            gradient, information = batch.derivatives(beta)
            found.gradient[active], found.information[active] = gradient, information
        if held is not None:
            fixed = held[active].reshape(len(active), -1, width)
            along = fixed.mT @ fixed
            free = np.eye(width) - along
            gradient = (free @ gradient[..., None])[..., 0]
            information = free @ information @ free + total * along
        # The sliver added here keeps one singular fit from stopping the others.
        information = information + 1e-14 * total * np.eye(width)
        step = np.linalg.solve(information, gradient[..., None])[..., 0]
        length = np.sqrt(np.vecdot(step, step))
        if (far := length * radius > _SAFE_MOVE).any():
            step[far] = _shorten(batch.only(far), beta[far], step[far])
        found.beta[active], found.step[active] = beta + step, step

        done = length * min(radius, 1e4) < tolerance
        if done.any():
            # A short step proves nothing where the likelihood is flat to rounding error.
            variance = np.linalg.inv(information[done]).diagonal(axis1=1, axis2=2)
            found.converged[active[done]] = np.abs(variance).sum(axis=1) * total < 1e10
            if done.all():
                break
            batch, active = batch.only(~done), active[~done]
    return found


def _shorten(batch: Batch, beta: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Halve each step until it raises the likelihood."""
    move = np.max([np.abs(m).max(axis=1) for _, m in batch.margins(step, offset=False)], axis=0)
    risky = move > _SAFE_MOVE
    before = np.zeros(len(beta))
    if risky.any():
        before[risky] = batch.only(risky).log_likelihood(beta[risky])
    while risky.any():
        after = batch.only(risky).log_likelihood((beta + step)[risky])
        risky[risky] = after < before[risky] * (1 + 1e-12)
        step[risky] /= 2
        move[risky] /= 2
        risky &= move > _SAFE_MOVE
    return step
