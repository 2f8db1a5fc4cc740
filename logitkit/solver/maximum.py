"""The likelihood of a design matrix and its counts, and the coefficients that maximise it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from logitkit.errors import LogitkitError, ticked
from logitkit.solver.basis import Basis, find_basis
from logitkit.solver.firth import firth, highest_peak, penalised_log_likelihood
from logitkit.solver.newton import Batch, Rows, Solution, newton
from logitkit.solver.separation import perfectly_predicted


class Separated(LogitkitError):
    """The likelihood has no finite maximum."""


class Problem(NamedTuple):
    """What is to be fitted: signed rows, each with its count and its `source` among those given."""

    X: np.ndarray
    source: np.ndarray
    signs: np.ndarray
    counts: np.ndarray
    names: list[str]
    intercept: bool
    firth: bool
    offset: np.ndarray

    def batch(self, basis: Basis) -> Batch:
        offset = self.signs * self.offset if self.offset.any() else None
        return Batch(Rows(basis.apply(self.X, self.signs).T, offset), self.counts[None])


@dataclass(frozen=True, eq=False)
class Maximum:
    """A finished fit in the solver's own columns, from which refits can start."""

    problem: Problem
    basis: Basis
    beta: np.ndarray
    information: np.ndarray

    @cached_property
    def batch(self) -> Batch:
        return self.problem.batch(self.basis)

    @cached_property
    def log_likelihood(self) -> float:
        X, _, signs, counts, *_, offset = self.problem
        return float(counts @ log_expit(signs * (self.basis.log_odds(X, self.beta) + offset)))

    @property
    def solve(self) -> Callable[..., Solution]:
        return firth if self.problem.firth else newton

    def objective(self, beta: np.ndarray) -> np.ndarray:
        """What the fit maximised, at each row of `beta`."""
        if self.problem.firth:
            return penalised_log_likelihood(self.batch, beta)
        return self.batch.log_likelihood(beta)


def pose(
    X: np.ndarray, events: Any, trials: Any, offset: Any, names: list, intercept: bool, firth: bool
) -> Problem:
    """Split counts into rows of events (+1) and of non-events (-1). Firth's fit needs both."""
    if not firth and ((events == 0) | (events == trials)).all():
        signs = (events > 0) * 2.0 - 1
        return Problem(X, np.arange(len(X)), signs, trials, names, intercept, firth, offset)
    counts = np.concatenate([events, trials - events])
    keep = np.flatnonzero(firth | (counts > 0))
    source, signs = keep % len(X), (keep < len(X)) * 2.0 - 1
    return Problem(X[source], source, signs, counts[keep], names, intercept, firth, offset[source])


def part(problem: Problem, rows: np.ndarray, counts: np.ndarray) -> Problem:
    """The problem of some of its signed rows, with these counts."""
    X, events = problem.X.T.take(rows, axis=1).T, counts * (problem.signs[rows] > 0)
    offset = problem.offset[rows]
    return pose(X, events, counts, offset, problem.names, problem.intercept, problem.firth)


def maximise(problem: Problem) -> Maximum:
    """Find the maximum, or raise `NotUnique` or `Separated` if there isn't exactly one."""
    X, _, signs, counts, names, intercept, penalised, offset = problem
    if not penalised and len(X) > max(50_000, 1600 * len(names)):
        with suppress(LogitkitError, np.linalg.LinAlgError), np.errstate(all="ignore"):
            if maximum := _from_a_sample(problem):
                return maximum
    basis, coef = find_basis(X, names, intercept), None
    for attempt in range(40):
        batch = problem.batch(basis)
        start = batch.rows.neutral()[None]
        if coef is not None:
            start[0] = np.linalg.solve(basis.to_original, coef)
        elif intercept and 0 < (events := counts @ (signs > 0)) < counts.sum():
            start[0, 0] += np.log(events / (counts.sum() - events)) / basis.rotation[0, 0]
        found = _best_penalised(batch, start) if penalised else newton(batch, start)
        if found.converged[0]:
            return Maximum(problem, basis, found.beta[0], found.information[0])
        if not penalised and attempt == 0 and perfectly_predicted(X, signs, intercept).any():
            raise Separated("The outcome is separated, so there is no finite estimate.")
        # The maximum is finite, but far-out rows have set the scale. Let the others set it.
        margin = found.beta[0] @ batch.rows.z + signs * offset
        coef = basis.to_original @ found.beta[0]
        weights = np.maximum(counts * expit(margin) * expit(-margin) / counts.mean(), 1e-300)
        basis = find_basis(X, names, intercept, weights)
    raise LogitkitError(
        f"The fit did not converge. Look for extreme values among {ticked(names[intercept:])}."
    )


def _from_a_sample(problem: Problem) -> Maximum | None:
    """If a sample has one finite maximum then so have all the rows, and it is a few steps away.

    These steps work on X as it is, so they give up where that would cost digits.
    """
    X, _, signs, counts, *_, offset = problem
    some = np.flatnonzero(np.random.default_rng(0).random(len(X)) < 1 / 16)
    sample = maximise(part(problem, some, counts[some]))
    T, beta = sample.basis.to_original, sample.beta
    if np.linalg.cond(T * np.abs(sample.problem.X).mean(axis=0)[:, None]) > 1e3:
        return None
    information = sample.information * counts.sum() / counts[some].sum()  # enough for one step
    for iteration in range(8):
        gradient, products = np.zeros(len(T)), np.zeros(T.shape)
        for rows in (slice(start, start + 4096) for start in range(0, len(X), 4096)):
            miss = expit(-signs[rows] * (X[rows] @ (T @ beta) + offset[rows]))
            gradient += (counts[rows] * signs[rows] * miss) @ X[rows]
            if iteration:
                weighted = X[rows].T * np.sqrt(counts[rows] * miss * (1 - miss))
                products += weighted @ weighted.T
        information = T.T @ products @ T if iteration else information
        step = np.linalg.solve(information, T.T @ gradient)
        beta = beta + step
        if iteration and np.linalg.norm(step) < 1e-6 and np.linalg.cond(information) < 1e3:
            return Maximum(problem, sample.basis, beta, information)
    return None


def _best_penalised(batch: Batch, start: np.ndarray) -> Solution:
    """The penalised likelihood can have several peaks, so climb from other starts as well."""
    barely_padded = Batch(batch.rows, batch.counts + 0.01 * start.size / batch.counts.size)
    peaks = [firth(batch, begin) for begin in (start, newton(barely_padded, start).beta)]
    found = max(peaks, key=lambda peak: penalised_log_likelihood(batch, peak.beta)[0])
    best = highest_peak(batch, found.beta, np.zeros_like(start), effort=0.1)
    return found if np.array_equal(best, found.beta) else firth(batch, best)
