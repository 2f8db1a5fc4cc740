"""The bootstrap: refit the model to samples drawn, with replacement, from its own rows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.randomness import MAX_REPS, check_count, generator
from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.model.adapt import as_model
from logitkit.model.fitted import Model
from logitkit.model.wald import critical_value
from logitkit.progress import batches
from logitkit.solver.basis import NotUnique
from logitkit.solver.maximum import maximise
from logitkit.solver.newton import Batch

__all__ = ["bootstrap"]

_SEPARATED, _LOST = "separated", "lost a level"


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Result):
    """The coefficients of every resample, and their percentile intervals.

    Attributes
    ----------
    draws
        A row for each resample that has a finite, unique fit; a column for each coefficient.
    intervals
        The estimate, the spread of the draws, and the middle `level` of them. Where failed
        resamples would have shaped an interval, a `note` column says so.
    failed
        How many resamples were left out, by cause.
    """

    draws: pd.DataFrame
    intervals: pd.DataFrame
    failed: dict[str, int]
    reps: int
    level: float
    event_label: str
    _culprits: tuple[str, ...]

    def _sentences(self) -> list[str]:
        if not self.failed:
            return [f"Bootstrap with {self.reps:,} resamples, all fitted."]
        causes = " and ".join(f"{count:,} {cause}" for cause, count in self.failed.items())
        return [
            f"Bootstrap with {self.reps:,} resamples, of which {causes}.",
            f"Those have no estimate for {', '.join(self._culprits)}, and are left out.",
        ]

    def _table(self) -> pd.DataFrame:
        return self.intervals


def bootstrap(model: Any, *, reps: int = 1000, seed: Any = None, level: float = 0.95) -> Bootstrap:
    """Resample the observations `reps` times, and refit the model to each resample.

    Transforms such as `scale` keep the constants of the full fit, so that a coefficient means
    the same in every resample.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.bootstrap(model, reps=200, seed=1).draws.shape
    (200, 3)
    """
    model, rng = as_model(model), generator(seed)
    check_count("reps", reps, 2, MAX_REPS)
    critical_value(level)
    maximum, names = model.maximum, model.design.columns
    rows, to_original = maximum.batch.rows, maximum.basis.to_original
    draws, blamed, failed = np.empty((reps, len(names))), np.zeros(len(names), int), Counter[str]()
    for some in batches(reps, rows.batch_size(), "resamples"):
        counts = _resample(maximum.batch.counts[0], some.stop - some.start, rng)
        found = maximum.solve(Batch(rows, counts), np.tile(maximum.beta, (len(counts), 1)), 1e-3)
        draws[some] = found.beta @ to_original.T
        for k in np.flatnonzero(~found.converged):
            draws[some.start + k], cause, involved = _examine(model, counts[k], found.step[k])
            failed.update([cause] if cause else [])
            blamed += involved

    fitted = np.flatnonzero(~np.isnan(draws[:, 0]))
    culprits = tuple(name for name, count in zip(names, blamed, strict=True) if count)
    if len(fitted) < 2:
        raise LogitkitError(
            f"Nearly every resample shows separation or loses a level, in {', '.join(culprits)}. "
            "Merge rare levels, or use profile intervals."
        )
    tail, good = (1 - level) / 2, draws[fitted]
    low, high = np.quantile(good, [tail, 1 - tail], axis=0)
    columns = {"estimate": model.coef, "std_error": good.std(axis=0, ddof=1)}
    columns |= {"conf_low": low, "conf_high": high}
    # The failures are the most extreme resamples. A few among those beyond a limit barely move it.
    if (distorted := blamed > 0.1 * tail * reps).any():
        notes = [f"too narrow: {count:,} resamples had no estimate" for count in blamed]
        columns["note"] = np.where(distorted, notes, "")
    note = f"{100 * level:g}% bootstrap percentile intervals. Event: {model.event_label}."
    return Bootstrap(
        table(dict(zip(names, good.T, strict=True)), pd.Index(fitted, name="resample")),
        table(columns, names, note),
        dict(failed),
        reps,
        level,
        model.event_label,
        culprits,
    )


def _resample(counts: np.ndarray, reps: int, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn in each of `reps` resamples."""
    if (counts != 1).any():
        return rng.multinomial(int(counts.sum()), counts / counts.sum(), size=reps).astype(float)
    drawn = np.empty((reps, len(counts)))
    for k, picks in enumerate(rng.integers(len(counts), size=drawn.shape)):
        drawn[k] = np.bincount(picks, minlength=len(counts))
    return drawn


def _examine(model: Model, counts: np.ndarray, step: np.ndarray) -> tuple[Any, str, np.ndarray]:
    """For a resample that did not converge: its coefficients, or why not and which are to blame."""
    maximum, drawn = model.maximum, counts > 0
    z, to_original = maximum.batch.rows.z[:, drawn], maximum.basis.to_original
    size = np.hypot.reduce(to_original, axis=1, initial=0)

    def moved_by(direction: np.ndarray) -> np.ndarray:
        move = np.abs(to_original @ direction) / size
        return move > 1e-3 * move.max()

    spread, directions = np.linalg.eigh(z @ z.T)
    if (flat := spread < 1e-12 * spread[-1]).any() and maximum.batch.rows.radius < 1e4:
        return np.nan, _LOST, np.any([moved_by(d) for d in directions.T[flat]], axis=0)
    margin = step @ z
    if not model.firth and margin.max() > 0.5 and margin.min() > -1e-9:  # the step separates
        return np.nan, _SEPARATED, moved_by(step)
    events = counts[drawn] * (maximum.signs[drawn] > 0)
    X, design = model.X[maximum.source[drawn]], model.design
    try:
        again = maximise(X, events, counts[drawn], design.columns, design.intercept, model.firth)
    except NotUnique as error:
        return np.nan, _LOST, np.isin(np.arange(len(step)), error.columns)
    except LogitkitError:
        return np.nan, _SEPARATED, moved_by(step)
    return again.basis.to_original @ again.beta, "", np.zeros(len(step), dtype=bool)
