"""How much better a model looks on its own rows than it will on new ones: Efron's bootstrap."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.bootstrap import resample
from logitkit.arguments import check_count, generator
from logitkit.display import table
from logitkit.errors import LogitkitError
from logitkit.model import Model, as_model
from logitkit.model.slopes import CalibrationSlopes
from logitkit.progress import batches

_MOST_FAILED = 0.2  # the failures are the most overfitted resamples, so leaving out many flatters


def validate(model: Any, *, reps: int = 1000, seed: Any = None) -> pd.DataFrame:
    """Correct a model's AUC, Brier score and calibration slope for overfitting.

    Refit to a resample, and score that fit twice: on the resample, and on the original rows. The
    mean gap is the optimism. Only the fit is repeated. If you chose the terms by looking at the
    outcomes, the true optimism is larger.

    Parameters
    ----------
    model, reps, seed
        As in `bootstrap`.

    Returns
    -------
    DataFrame
        Rows `auc`, `brier` and `slope`. `corrected` is `apparent` minus `optimism`.

    Examples
    --------
    The textbook's loop gives the same optimism, one fit at a time:

    >>> import logitkit as lk
    >>> data, rng, gaps = lk.load("sim_income"), np.random.default_rng(1), []
    >>> def auc(fit, rows):
    ...     return lk.roc(rows["outcome"], lk.predict(fit, rows)).auc
    >>> for _ in range(5):
    ...     rows = data.iloc[rng.integers(len(data), size=len(data))]
    ...     fit = lk.fit("outcome ~ age + income", rows)
    ...     gaps.append(auc(fit, rows) - auc(fit, data))
    >>> found = validate(lk.fit("outcome ~ age + income", data), reps=5, seed=1)
    >>> np.allclose(np.mean(gaps), found.loc["auc", "optimism"])
    True
    """
    model, rng = as_model(model), generator(seed)
    model.require("Validation by resampling the rows", "independence")
    check_count("reps", reps, 2)
    if not model.design.terms:
        raise LogitkitError(
            "The model has no predictors, so it has nothing to overfit. Score its predictions "
            "with lk.roc and lk.brier."
        )
    scorer, counts = _Scorer(model), model.cells[2]
    apparent = scorer.score(model.coef.to_numpy()[None], counts[None])[0, 0]
    scores = np.full((reps, 2, 3), np.nan)
    for some in batches(reps, model.batch_size, "resamples"):
        drawn = resample(counts, some.stop - some.start, rng)
        coef = model.refit(drawn).coef
        fitted = np.flatnonzero(~np.isnan(coef[:, 0]))
        for part in np.array_split(fitted, 1 + fitted.size * len(counts) // 100_000):
            if part.size:  # a few at a time stay in the processor's cache
                scores[some.start + part] = scorer.score(coef[part], drawn[part])

    scores = scores[~np.isnan(scores[:, 1]).any(axis=1) & ~np.isnan(scores[:, 0, 0])]
    if (failed := reps - len(scores)) > _MOST_FAILED * reps:
        raise LogitkitError(
            f"{failed:,} of {reps:,} resamples show separation or lose a level, and the rest would "
            "make the model look better than it is. Merge rare levels, or use fewer terms"
            + ("." if model.firth else ", or fit with firth=True.")
        )
    # Maximum likelihood gives each resample a slope of 1 on itself: the apparent slope.
    scores[:, 0, 2] = apparent[2]
    optimism = (scores[:, 0] - scores[:, 1]).mean(axis=0)
    columns = {"apparent": apparent, "optimism": optimism, "corrected": apparent - optimism}
    note = f"Optimism from {len(scores):,} bootstrap resamples"
    note += f"; {failed:,} more had no estimate, and are left out" * bool(failed)
    # A fit that says almost nothing has a slope near infinity, which can swamp the mean.
    if (unsteady := scores[:, 1, 2].std() / np.sqrt(len(scores))) > 0.05:
        note += f". Don't rely on the slope: another seed may move it by {unsteady:.2f} or more"
    facts = {"event": model.event_label, "method": "bootstrap", "reps": reps, "failed": failed}
    return table(columns, ["auc", "brier", "slope"], f"{note}. Event: {facts['event']}.", **facts)


class _Scorer:
    """Scores many fits at once. Rows with the same predictors are pooled, so that none tie."""

    def __init__(self, model: Model) -> None:
        row, is_event, counts = model.cells
        columns = np.vstack([model.X.T, model.offset])
        pattern = pd.DataFrame(columns.T).groupby([*range(len(columns))], sort=False).ngroup()
        self.columns = columns[:, np.flatnonzero(~pattern.duplicated())]
        self.pattern, self.size = pattern.to_numpy()[row], self.columns.shape[1]
        self.place, self.nobs = self.pattern + self.size * is_event, model.nobs
        self.original, self.slopes = self._pool(counts[None]), CalibrationSlopes(model)

    def _pool(self, counts: np.ndarray) -> np.ndarray:
        """For each fit, the count of each pattern among the non-events and then the events."""
        return np.array([np.bincount(self.place, one, 2 * self.size) for one in counts])

    def score(self, coef: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """For each fit, on its own `counts` and then on the original rows: AUC, Brier and slope."""
        log_odds = np.column_stack([coef, np.ones(len(coef))]) @ self.columns
        with np.errstate(over="ignore"):
            p = 1 / (1 + np.exp(-log_odds))
        order, errors = _order(log_odds), np.hstack([p, 1 - p]) ** 2
        scores = np.empty((len(coef), 2, 3))
        for k, pooled in enumerate([self._pool(counts), self.original]):
            place = order + 2 * self.size * np.arange(len(pooled))[:, None]
            non_events, events = pooled.take(place), pooled.ravel()[self.size :].take(place)
            below = non_events.cumsum(axis=1)
            pairs_won = np.vecdot(events, below) - np.vecdot(events, non_events) / 2
            with np.errstate(invalid="ignore"):  # Firth's fit survives a resample with no event
                scores[:, k, 0] = pairs_won / (below[:, -1] * (self.nobs - below[:, -1]))
            scores[:, k, 1] = np.vecdot(pooled, errors) / self.nobs
        scores[:, :, 2] = self.slopes(log_odds.take(self.pattern, axis=1))[:, None]
        return scores


def _order(values: np.ndarray) -> np.ndarray:
    """`argsort` of each row, several times sooner: sort with the positions in the last digits."""
    last = (1 << values.shape[1].bit_length()) - 1
    marked = (values.view(np.int64) & ~last) | np.arange(values.shape[1])
    marked.view(float).sort(axis=1)
    return marked & last
