"""The likelihood of a design matrix and its counts, and the coefficients that maximise it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from logitkit.errors import LogitkitError
from logitkit.solver.basis import Basis, find_basis
from logitkit.solver.curve import expit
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
    firth: bool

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
    basis, log_odds = find_basis(X, names, intercept), None
    for attempt in range(40):
        Z = basis.apply(X)
        start = np.zeros((1, X.shape[1]))
        if log_odds is not None:
            start[0] = np.linalg.solve(basis.to_original, log_odds)
        elif intercept and 0 < events.sum() < trials.sum():
            start[0, 0] = np.log(events.sum() / (trials - events).sum()) / Z[0, 0]
        Z *= signs[:, None]
        batch = Batch(Rows(Z.T), counts[None])
        found = _best_penalised(batch, start) if penalised else newton(batch, start)
        if found.converged[0]:
            return Maximum(
                basis, batch, source, signs, found.beta[0], found.information[0], penalised
            )
        if not penalised and attempt == 0 and perfectly_predicted(X, signs, intercept).any():
            raise Separated("The outcome is separated, so there is no finite estimate.")
        # The maximum is finite, but far-out rows have set the scale. Let the others set it.
        margin, log_odds = Z @ found.beta[0], basis.to_original @ found.beta[0]
        weights = np.maximum(counts * expit(margin) * expit(-margin) / counts.mean(), 1e-300)
        basis = find_basis(X, names, intercept, weights)
    raise LogitkitError(
        "The fit did not converge. Look for extreme values among "
        + ", ".join(f"`{name}`" for name in names[intercept:])
        + "."
    )


def _best_penalised(batch: Batch, start: np.ndarray) -> Solution:
    """The penalised likelihood can have several peaks, so climb from other starts as well."""
    barely_padded = Batch(batch.rows, batch.counts + 0.01 * start.size / batch.counts.size)
    peaks = [firth(batch, begin) for begin in (start, newton(barely_padded, start).beta)]
    found = max(peaks, key=lambda peak: penalised_log_likelihood(batch, peak.beta)[0])
    best = highest_peak(batch, found.beta, np.zeros_like(start), effort=0.1)
    return found if np.array_equal(best, found.beta) else firth(batch, best)
