"""The profile likelihood: hold one coefficient at a value, and refit all the others."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.display import table
from logitkit.errors import LogitkitError, suggestion
from logitkit.model.adapt import as_model
from logitkit.model.fitted import Model
from logitkit.model.wald import critical_value, two_sided
from logitkit.progress import batches
from logitkit.solver.firth import highest_peak
from logitkit.solver.newton import Solution

__all__ = ["profile"]


class _Profiles:
    """Several profiles, each of one coefficient, at a distance given in its standard errors."""

    def __init__(self, model: Model, columns: np.ndarray) -> None:
        self.model, self.columns, self.maximum = model, columns, model.maximum
        rows = self.maximum.basis.to_original[columns]
        self.held = rows / np.hypot.reduce(rows, axis=1, keepdims=True, initial=0)
        # Were the log-likelihood quadratic, the refits would lie on this straight path.
        path = np.linalg.solve(self.maximum.information, self.held.T).T
        self.path = path / np.sqrt(np.vecdot(path, self.held))[:, None]
        self.peak = self.maximum.objective(self.maximum.beta[None])[0]

    def refit(self, start: np.ndarray) -> tuple[Solution, np.ndarray]:
        """Refit with each coefficient held where it starts. Also return the rise in deviance."""
        tolerance = 1e-3 if self.maximum.firth else 1e-5  # `firth` goes on to a hundredth of it
        found = self.maximum.solve(self.maximum.batch, start, tolerance, self.held)
        # Far from the peak the likelihood can be all but flat: carry on while that still pays.
        value = self.maximum.objective(found.beta)
        for _ in range(20):
            if found.converged.all():
                break
            found = self.maximum.solve(self.maximum.batch, found.beta, tolerance, self.held)
            value, before = self.maximum.objective(found.beta), value
            if np.all(value - before < 1e-10):
                break
        return found, np.maximum(2 * (self.peak - value), 0)

    def best_refit(self, start: np.ndarray) -> tuple[Solution, np.ndarray]:
        """Like `refit`, but look further afield for Firth's fit, which can have several peaks."""
        found, rise = self.refit(start)
        if not self.maximum.firth:
            return found, rise
        best = highest_peak(self.maximum.batch, found.beta, self.held)
        return (found, rise) if np.array_equal(best, found.beta) else self.refit(best)

    def limits(self, target: np.ndarray) -> np.ndarray:
        """Find the distances at which the signed root of the rise in deviance is `target`."""
        side, goal = np.sign(target), np.abs(target)
        inside, outside = np.zeros(len(goal)), np.full(len(goal), np.inf)
        distance, beta = goal, self.maximum.beta + target[:, None] * self.path
        for _ in range(100):
            found, rise = self.refit(beta)
            root = np.sqrt(rise)
            inside = np.where(root < goal, distance, inside)
            outside = np.where(root < goal, outside, distance)
            with np.errstate(divide="ignore", invalid="ignore"):
                slope = -side * np.vecdot(found.gradient - self._last_move(found), self.path) / root
                guess = distance + (goal - root) / slope  # Newton's method again, on the root
            close = (np.abs(guess - distance) < 1e-5) | (outside - inside < 1e-9)
            if close.all():
                if not self.maximum.firth:
                    return side * np.clip(guess, inside, outside)
                better, lower = self.best_refit(found.beta)
                if not (passed := lower < rise - 1e-6).any():
                    return side * np.clip(guess, inside, outside)
                beta, outside = better.beta, np.where(passed, np.inf, outside)
                continue  # along the higher ridge
            bracketed = (guess >= inside) & (guess <= np.minimum(outside, 2 * distance))
            guess = np.where(bracketed, guess, np.minimum((inside + outside) / 2, 2 * distance))
            # Move the other coefficients along with the held one, as the curvature here suggests.
            path = np.linalg.solve(
                found.information + 1e-12 * self.maximum.information, self.held[..., None]
            )[..., 0]
            path *= (np.vecdot(self.path, self.held) / np.vecdot(path, self.held))[:, None]
            beta, distance = found.beta + (side * (guess - distance))[:, None] * path, guess
        name = self.model.design.columns[self.columns[np.argmin(close)]]
        raise LogitkitError(f"The profile likelihood of `{name}` is too flat to give a limit.")

    def _last_move(self, found: Solution) -> np.ndarray:
        """How much the gradient changed in the step taken after it was computed."""
        return (found.information @ found.step[..., None])[..., 0]


def profile_columns(model: Model, level: float) -> dict[str, np.ndarray]:
    """Likelihood-ratio tests of zero, and the limits at which that test just rejects."""
    width, reach = model.X.shape[1], critical_value(level)
    estimate, std_error = model.linear(np.eye(width))
    distance, rise = np.empty((width, 2)), np.empty(width)
    for some in batches(width, max(model.maximum.batch.rows.batch_size() // 2, 1), "coefficients"):
        columns = np.arange(width)[some]
        limits = _Profiles(model, columns.repeat(2)).limits(np.tile([-reach, reach], len(columns)))
        distance[some] = limits.reshape(-1, 2)
        rise[some] = _Profiles(model, columns).best_refit(np.zeros((len(columns), width)))[1]
    return {
        "statistic": np.sign(estimate) * np.sqrt(rise),
        "p_value": two_sided(np.sqrt(rise)),
        "conf_low": estimate + distance[:, 0] * std_error,
        "conf_high": estimate + distance[:, 1] * std_error,
    }


def profile(model: Any, term: str, values: Any = None) -> pd.DataFrame:
    """How far the deviance rises when one coefficient is held at each of `values`.

    The column `profile` is the true rise, and `wald` is the parabola that Wald's method puts in
    its place. A 95% interval holds the values at which the rise is below 3.84. By default the
    values span the 99.9% profile interval.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.profile(model, "age", [0.0])["wald"].round(1).tolist()
    [4.4]
    """
    model = as_model(model)
    names = model.design.columns
    if term not in names:
        raise LogitkitError(f"The model has no coefficient `{term}`. {suggestion(term, names)}")
    j = names.index(term)
    (estimate,), (std_error,) = model.linear(np.eye(len(names))[j])
    if values is None:
        ends = _Profiles(model, np.array([j, j])).limits(critical_value(0.999) * np.array([-1, 1]))
        values = estimate + std_error * np.linspace(ends[0], ends[1], 61)
    values = np.atleast_1d(np.asarray(values, dtype=float))
    if not np.isfinite(values).all():
        raise LogitkitError("`values` must be finite numbers.")
    distance, rise = (values - estimate) / std_error, np.empty(len(values))
    for some in batches(len(values), model.maximum.batch.rows.batch_size(), "values"):
        curves = _Profiles(model, np.full(len(distance[some]), j))
        rise[some] = curves.best_refit(model.maximum.beta + distance[some, None] * curves.path)[1]
    note = f"Rise in deviance with {term} held at each value. Event: {model.event_label}."
    return table({"profile": rise, "wald": distance**2}, pd.Index(values, name=term), note)
