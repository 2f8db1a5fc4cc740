"""Firth's fit: maximise the log-likelihood plus half the log determinant of the information.

Give each row half its leverage as extra events and half as extra non-events, refit, and repeat.
Every round raises the penalised likelihood. The rows must come twice, the second time negated.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from logitkit.solver.newton import Batch, Solution, newton

# Rival peaks are a trait of small samples, so the search for them has a fixed budget.
_SEARCH = 500_000  # starts times observations times the square of the number of coefficients


def penalised_log_likelihood(batch: Batch, beta: np.ndarray) -> np.ndarray:
    return batch.log_likelihood(beta) + np.linalg.slogdet(batch.derivatives(beta)[1])[1] / 2


def firth(
    batch: Batch, start: np.ndarray, tolerance: float = 1e-7, held: np.ndarray | None = None
) -> Solution:
    """Like `newton`, for the penalised likelihood."""
    z = batch.rows.z[:, : batch.counts.shape[1] // 2]
    trials = np.add(*np.hsplit(batch.counts, 2))
    offset = 0 if batch.rows.offset is None else batch.rows.offset[: z.shape[1]]
    beta, sliver = start, 1e-14 * trials[0].sum() * np.eye(len(z))
    for _ in range(2000):
        rarer = expit(-np.abs(beta @ z + offset))
        leverage = trials * rarer * (1 - rarer)
        # A few fits at a time, so that memory does not grow with rows times fits times columns.
        for some in np.array_split(leverage, min(len(beta), 1 + len(beta) * z.size // 100_000)):
            covariance = np.linalg.inv((z * some[:, None]) @ z.T + sliver)
            some *= np.einsum("ij,fij->fj", z, covariance @ z)  # weights become leverages
        padded = replace(batch, counts=batch.counts + np.tile(np.abs(leverage) / 2, 2))
        found = newton(padded, beta, 1e-3, held)
        settled = np.abs((found.beta - beta) @ z).max(axis=1) < tolerance / 100
        beta = found.beta
        if settled.all():
            break
    information = batch.derivatives(beta)[1]
    return replace(found, information=information, converged=found.converged & settled)


def highest_peak(batch: Batch, beta: np.ndarray, held: np.ndarray, effort: float = 1) -> np.ndarray:
    """Move each row of `beta` to the highest peak found, keeping it fixed along `held` (or not,
    where that is zero).

    The determinant is a sum over every choice of as many rows as there are coefficients, and
    each choice alone has one peak. So set out from the peaks of a few choices.
    """
    z = batch.rows.z[:, : batch.counts.shape[1] // 2]
    width, rows = z.shape
    size = max(batch.counts.sum(), rows)  # so that counts are treated like the rows they stand for
    if (tries := min(int(effort * _SEARCH / (size * width**2)), 64)) < 8:
        return beta
    rng, reach = np.random.default_rng(0), (z**2).sum(axis=0)
    padding = np.full((tries, rows), 1e-6 / rows)
    for k, one in enumerate(padding):  # in turn, any rows and mostly far-out ones
        one[np.argsort(rng.exponential(size=rows) / (reach + 1e-9) ** (k % 2))[:width]] = 0.5
    padded = replace(batch, counts=batch.counts + np.tile(padding, 2))
    best = beta.copy()
    for fit, (here, along) in enumerate(zip(beta, held.reshape(len(beta), -1, width), strict=True)):
        fixed = np.tile(along, (tries, 1, 1))
        starts = newton(padded, along @ here @ fixed, 1e-2, fixed).beta
        peaks = np.vstack([here, firth(batch, starts, 1, fixed).beta])
        best[fit] = peaks[np.nanargmax(penalised_log_likelihood(batch, peaks))]
    return best
