"""The likelihood of a design matrix and its counts, and the coefficients that maximise it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from logitkit.errors import LogitkitError, ticked
from logitkit.solver.basis import Basis, find_basis
from logitkit.solver.firth import firth, highest_peak, penalised_log_likelihood
from logitkit.solver.newton import Batch, Rows, Solution, newton
from logitkit.solver.separation import perfectly_predicted


class Separated(LogitkitError):
    """The likelihood has no finite maximum."""


@dataclass(frozen=True, eq=False)
class Maximum:
    """A finished fit in the solver's own columns, from which refits can start."""

    basis: Basis
    batch: Batch
    source: np.ndarray  # the row of the design behind each signed row
    signs: np.ndarray
    beta: np.ndarray
    information: np.ndarray
    names: list[str]
    intercept: bool
    firth: bool

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.batch.log_likelihood(self.beta[None])[0])

    @property
    def solve(self) -> Callable[..., Solution]:
        return firth if self.firth else newton

    def objective(self, beta: np.ndarray) -> np.ndarray:
        """What the fit maximised, at each row of `beta`."""
        if self.firth:
            return penalised_log_likelihood(self.batch, beta)
        return self.batch.log_likelihood(beta)


def signed_rows(
    events: np.ndarray, trials: np.ndarray, both: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split counts into rows of events (+1) and non-events (-1): source, sign and count."""
    if not both and ((events == 0) | (events == trials)).all():
        return np.arange(len(events)), np.where(events > 0, 1.0, -1.0), trials
    counts = np.concatenate([events, trials - events])
    keep = both | (counts > 0)
    source, signs = np.tile(np.arange(len(events)), 2), np.repeat([1.0, -1.0], len(events))
    return source[keep], signs[keep], counts[keep]


def maximise(
    X: np.ndarray,
    events: np.ndarray,
    trials: np.ndarray,
    names: list[str],
    intercept: bool,
    penalised: bool = False,
) -> Maximum:
    """Find the maximum, or raise `NotUnique` or `Separated` if there isn't exactly one."""
    source, signs, counts = signed_rows(events, trials, both=penalised)
    X = X if len(source) == len(X) else X[source]

    def at(basis: Basis, batch: Batch, found: Solution) -> Maximum:
        peak = found.beta[0], found.information[0]
        return Maximum(basis, batch, source, signs, *peak, names, intercept, penalised)

    if not penalised and len(X) > max(50_000, 1600 * X.shape[1]):
        # If a sample has one finite maximum, so have all the rows, and it lies a few steps away.
        with suppress(LogitkitError), np.errstate(all="ignore"):
            some = np.flatnonzero(np.random.default_rng(0).random(len(X)) < 1 / 16)
            n = counts[some]
            sample = maximise(X.T.take(some, axis=1).T, n * (signs[some] > 0), n, names, intercept)
            batch = Batch(Rows(sample.basis.apply(X, signs).T), counts[None])
            if batch.radius < 1e3 and (found := newton(batch, sample.beta[None], 1e-6)).converged:
                return at(sample.basis, batch, found)

    basis, coef = find_basis(X, names, intercept), None
    for attempt in range(40):
        batch, start = Batch(Rows(basis.apply(X, signs).T), counts[None]), np.zeros((1, len(names)))
        if coef is not None:
            start[0] = np.linalg.solve(basis.to_original, coef)
        elif intercept and 0 < events.sum() < trials.sum():
            start[0, 0] = np.log(events.sum() / (trials - events).sum()) / basis.rotation[0, 0]
        found = _best_penalised(batch, start) if penalised else newton(batch, start)
        if found.converged[0]:
            return at(basis, batch, found)
        if not penalised and attempt == 0 and perfectly_predicted(X, signs, intercept).any():
            raise Separated("The outcome is separated, so there is no finite estimate.")
        # The maximum is finite, but far-out rows have set the scale. Let the others set it.
        margin, coef = found.beta[0] @ batch.rows.z, basis.to_original @ found.beta[0]
        weights = np.maximum(counts * expit(margin) * expit(-margin) / counts.mean(), 1e-300)
        basis = find_basis(X, names, intercept, weights)
    raise LogitkitError(
        f"The fit did not converge. Look for extreme values among {ticked(names[intercept:])}."
    )


def _best_penalised(batch: Batch, start: np.ndarray) -> Solution:
    """The penalised likelihood can have several peaks, so climb from other starts as well."""
    barely_padded = Batch(batch.rows, batch.counts + 0.01 * start.size / batch.counts.size)
    peaks = [firth(batch, begin) for begin in (start, newton(barely_padded, start).beta)]
    found = max(peaks, key=lambda peak: penalised_log_likelihood(batch, peak.beta)[0])
    best = highest_peak(batch, found.beta, np.zeros_like(start), effort=0.1)
    return found if np.array_equal(best, found.beta) else firth(batch, best)
