"""The bootstrap: refit the model to samples drawn, with replacement, from its own rows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.summary import about
from logitkit.arguments import check_count, critical_value, generator
from logitkit.display import Result, interval, table
from logitkit.errors import LogitkitError
from logitkit.formula.design import Design
from logitkit.model import as_model
from logitkit.progress import batches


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
    event: str
    design: Design
    _culprits: list[str]
    scale: str = "log odds"
    method: str = "bootstrap percentile"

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

    Parameters
    ----------
    model, level
        As in `tidy`.
    reps, seed
        The number of resamples, and a whole number that makes them repeatable.

    Returns
    -------
    Bootstrap

    Examples
    --------
    The textbook's loop gives the same draws, one fit at a time:

    >>> import logitkit as lk
    >>> data, rng = lk.load("sim_income"), np.random.default_rng(1)
    >>> resamples = [data.iloc[rng.integers(len(data), size=len(data))] for _ in range(5)]
    >>> draws = [lk.fit("outcome ~ age", rows).coef for rows in resamples]
    >>> np.allclose(draws, bootstrap(lk.fit("outcome ~ age", data), reps=5, seed=1).draws)
    True
    """
    model, rng = as_model(model), generator(seed)
    model.require("A bootstrap of the rows", "independence")
    check_count("reps", reps, 2)
    critical_value(level)
    names = model.design.columns
    draws, blamed, failed = np.empty((reps, len(names))), np.zeros(len(names), int), Counter[str]()
    for some in batches(reps, model.batch_size, "resamples"):
        refits = model.refit(resample(model.cells[2], some.stop - some.start, rng))
        draws[some], blamed = refits.coef, blamed + refits.blamed.sum(axis=0)
        failed.update(filter(None, refits.causes))

    fitted = np.flatnonzero(~np.isnan(draws[:, 0]))
    culprits = [names[j] for j in np.flatnonzero(blamed)]
    if len(fitted) < 2:
        raise LogitkitError(
            f"Nearly every resample shows separation or loses a level, in {', '.join(culprits)}. "
            "Merge rare levels, or use lk.tidy(model, method='profile')."
        )
    tail, good = (1 - level) / 2, draws[fitted]
    low, high = np.quantile(good, [tail, 1 - tail], axis=0)
    columns = {"estimate": model.coef, "std_error": good.std(axis=0, ddof=1)}
    columns |= {"conf_low": low, "conf_high": high}
    # The failures are the most extreme resamples. A few among those beyond a limit barely move it.
    if (distorted := blamed > 0.1 * tail * reps).any():
        notes = [f"too narrow: {count:,} resamples had no estimate" for count in blamed]
        columns["note"] = np.where(distorted, notes, "")
    facts = about(model, Bootstrap.scale, Bootstrap.method, level)
    note = f"{interval(level, Bootstrap.method)}s. Event: {model.event_label}."
    kept = table(dict(zip(names, good.T, strict=True)), pd.Index(fitted, name="resample"))
    tables = kept, table(columns, names, note, **facts)
    return Bootstrap(*tables, dict(failed), reps, level, model.event_label, model.design, culprits)


def resample(counts: np.ndarray, reps: int, rng: np.random.Generator) -> np.ndarray:
    """How often each cell is drawn in each of `reps` resamples."""
    if (counts != 1).any():
        return rng.multinomial(int(counts.sum()), counts / counts.sum(), size=reps).astype(float)
    drawn = np.empty((reps, len(counts)))
    for k, picks in enumerate(rng.integers(len(counts), size=drawn.shape)):
        drawn[k] = np.bincount(picks, minlength=len(counts))
    return drawn
