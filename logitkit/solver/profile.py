"""The profile likelihood: hold one coefficient at a value, and refit all the others."""

import numpy as np

from logitkit.errors import LogitkitError
from logitkit.progress import batches
from logitkit.solver.firth import highest_peak
from logitkit.solver.maximum import Maximum
from logitkit.solver.newton import Solution


def rises(maximum: Maximum, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The rise in deviance with each column's coefficient held at its value."""
    rise = np.empty(len(values))
    for some in batches(len(values), maximum.batch.rows.batch_size(), "refits"):
        curves = _Profiles(maximum, columns[some])
        distance = (values[some] - curves.estimate) / curves.std_error
        start = maximum.beta + distance[:, None] * curves.path
        for k in np.flatnonzero(values[some] == 0):  # a test may lie far from the peak
            start[k] = maximum.batch.rows.neutral(curves.held[[k]])
        rise[some] = curves.best_refit(start)[1]
    return rise


def joint_rise(maximum: Maximum, columns: list[int]) -> float:
    """The rise in Firth's deviance with these coefficients at 0, and the whole model's penalty."""
    held = np.linalg.qr(maximum.basis.to_original[columns].T)[0].T[None]
    found = maximum.solve(maximum.batch, maximum.batch.rows.neutral(held[0])[None], 1e-5, held)
    best = maximum.solve(maximum.batch, highest_peak(maximum.batch, found.beta, held), 1e-5, held)
    peak, lower = maximum.objective(np.vstack([maximum.beta, best.beta]))
    return max(2 * float(peak - lower), 0.0)


def limits(maximum: Maximum, columns: np.ndarray, reach: float) -> np.ndarray:
    """For each column, the two values at which the deviance has risen by `reach` squared."""
    columns, targets = columns.repeat(2), np.tile([-reach, reach], len(columns))
    ends = np.empty(len(columns))
    for some in batches(len(columns), maximum.batch.rows.batch_size(), "limits"):
        curves = _Profiles(maximum, columns[some])
        ends[some] = curves.estimate + curves.limits(targets[some]) * curves.std_error
    return ends.reshape(-1, 2)


class _Profiles:
    """Several profiles, each of one coefficient, at a distance given in its standard errors."""

    def __init__(self, maximum: Maximum, columns: np.ndarray) -> None:
        self.columns, self.maximum = columns, maximum
        rows = self.maximum.basis.to_original[columns]
        self.held = rows / np.hypot.reduce(rows, axis=1, keepdims=True, initial=0)
        # Were the log-likelihood quadratic, the refits would lie on this straight path.
        path = np.linalg.solve(self.maximum.information, self.held.T).T
        self.path = path / np.sqrt(np.vecdot(path, self.held))[:, None]
        self.estimate, self.std_error = rows @ maximum.beta, np.vecdot(rows, self.path)
        self.peak = self.maximum.objective(self.maximum.beta[None])[0]

    def refit(self, start: np.ndarray) -> tuple[Solution, np.ndarray]:
        """Refit with each coefficient held where it starts. Also return the rise in deviance."""
        tolerance = (
            1e-3 if self.maximum.problem.firth else 1e-5
        )  # `firth` goes on to a hundredth of it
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
        if not self.maximum.problem.firth:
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
            # The last step was taken after the gradient was computed.
            gradient = found.gradient - (found.information @ found.step[..., None])[..., 0]
            with np.errstate(divide="ignore", invalid="ignore"):
                slope = -side * np.vecdot(gradient, self.path) / root
                guess = distance + (goal - root) / slope  # Newton's method again, on the root
            close = (np.abs(guess - distance) < 1e-5) | (outside - inside < 1e-9)
            if close.all():
                if not self.maximum.problem.firth:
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
        name = self.maximum.problem.names[self.columns[np.argmin(close)]]
        raise LogitkitError(f"The profile likelihood of `{name}` is too flat to give a limit.")
