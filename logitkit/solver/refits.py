"""Fit again, many times at once, setting out from a maximum that is already known."""

from typing import NamedTuple

import numpy as np

from logitkit.errors import LogitkitError
from logitkit.progress import batches
from logitkit.solver.basis import NotUnique, find_basis
from logitkit.solver.maximum import Maximum, maximise, part
from logitkit.solver.newton import Batch, Rows, Solution, newton


class Refits(NamedTuple):
    """Each fit's coefficients or, where they are NaN, the cause and the columns to blame."""

    coef: np.ndarray
    causes: list[str]
    blamed: np.ndarray


def recount(maximum: Maximum, counts: np.ndarray, tolerance: float) -> Refits:
    """Refit for each row of `counts`, which says how often each signed row counts."""
    start = np.tile(maximum.beta, (len(counts), 1))
    found = maximum.solve(Batch(maximum.batch.rows, counts), start, tolerance)
    coef = found.beta @ maximum.basis.to_original.T
    refits = Refits(coef, [""] * len(counts), np.zeros(coef.shape, dtype=bool))
    for k in np.flatnonzero(~found.converged):
        coef[k], refits.causes[k], refits.blamed[k] = _examine(maximum, counts[k], found.step[k])
    return refits


def _examine(maximum: Maximum, counts: np.ndarray, step: np.ndarray) -> tuple:
    """For a fit that did not converge: its coefficients, or why not and which are to blame."""
    drawn, to_original = counts > 0, maximum.basis.to_original
    z, size = maximum.batch.rows.z[:, drawn], np.hypot.reduce(to_original, axis=1, initial=0)

    def moved_by(direction: np.ndarray) -> np.ndarray:
        move = np.abs(to_original @ direction) / size
        return move > 1e-3 * move.max()

    spread, directions = np.linalg.eigh(z @ z.T)
    if (flat := spread < 1e-12 * spread[-1]).any() and maximum.batch.rows.radius < 1e4:
        return np.nan, "lost a level", np.any([moved_by(d) for d in directions.T[flat]], axis=0)
    margin = step @ z
    if (
        not maximum.problem.firth and margin.max() > 0.5 and margin.min() > -1e-9
    ):  # the step separates
        return np.nan, "separated", moved_by(step)
    try:
        again = maximise(part(maximum.problem, np.flatnonzero(drawn), counts[drawn]))
    except NotUnique as error:
        return np.nan, "lost a level", np.isin(np.arange(len(step)), error.columns)
    except LogitkitError:
        return np.nan, "separated", moved_by(step)
    return again.basis.to_original @ again.beta, "", False


def shuffle(
    without: Maximum, X: np.ndarray, observed: float, reps: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Add the columns of X after its intercept to a fit, shuffled among the trials each time.

    Returns their coefficients and the drop in deviance that they bring.
    """
    counts, rows = without.problem.counts.astype(int), without.batch.rows
    trial = np.repeat(np.arange(len(counts)), counts)
    if len(trial) > len(counts):
        rows = Rows(rows.z[:, trial], None if rows.offset is None else rows.offset[trial])
    X, signs = X[without.problem.source[trial]], without.problem.signs[trial]
    basis = find_basis(X, [":"] * X.shape[1], intercept=True)
    values, to_original = basis.apply(X).T[1:], basis.to_original[1:, 1:]
    # Under the null hypothesis the best guess is the fit without them.
    start = np.append(without.beta, np.zeros(len(values)))
    tolerance = 1e-3 if len(trial) < 5000 else 4e-3  # over many rows, what a step misses cancels

    draws, drops = np.empty((reps, len(values))), np.empty(reps)
    for some in batches(reps, max(rows.batch_size() // len(values), 1), "shuffles"):
        shuffled = np.empty((len(values), some.stop - some.start, len(trial)))
        for k in range(shuffled.shape[1]):
            np.multiply(values.take(rng.permutation(len(trial)), axis=1), signs, out=shuffled[:, k])
        batch = Batch(rows, np.ones((1, len(trial))), shuffled)
        found = newton(batch, np.tile(start, (shuffled.shape[1], 1)), tolerance)
        draws[some] = found.beta[:, len(without.beta) :] @ to_original.T
        draws[some][~found.converged] = np.nan
        # The rule serves for a short way. A drop that may tie with the observed must be exact.
        drop, way = 2 * _rise(found, start), np.linalg.norm(found.beta - start, axis=1)
        exact = (way * batch.radius > 0.3) | ~found.converged | (abs(drop - observed) < 1e-3)
        if exact.any():
            height = batch.only(exact).log_likelihood(found.beta[exact])
            drop[exact] = 2 * (height - without.log_likelihood)
        drops[some] = np.maximum(drop, 0)
    return draws, drops


def _rise(found: Solution, start: np.ndarray) -> np.ndarray:
    """The rise in log-likelihood, from the slopes and curvatures that Newton's method has left.

    This is the trapezoid rule with its end correction, and spares a pass over the rows.
    """
    (gradient, information), way = found.at_start, found.beta - found.step - start
    bend = np.einsum("fi,fij,fj->f", way, found.information - information, way)
    last_step = np.vecdot(found.gradient, found.step) / 2
    return np.vecdot(gradient + found.gradient, way) / 2 + bend / 12 + last_step
