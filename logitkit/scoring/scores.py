"""Pair observed outcomes with predictions, and refuse a pair that would give a wrong answer."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from logitkit.errors import LogitkitError, listing, literal
from logitkit.formula.response import Predicted, code_response


@dataclass(frozen=True, eq=False)
class Scores:
    """For each row, whether the event happened (`y`) and its probability or other score (`p`)."""

    y: np.ndarray
    p: np.ndarray
    event: str


def pair(
    observed: ArrayLike, probability: ArrayLike, event: object = None, *, any_score: bool = False
) -> Scores:
    """Check outcomes and predictions against each other. `any_score` lifts the 0 to 1 limit."""
    if isinstance(probability, pd.DataFrame) and "probability" in probability:
        probability = probability["probability"]  # of the whole result of `predict`
    outcomes, scores = _column(observed, "observed"), _column(probability, "probability")
    if isinstance(scores, Predicted) and scores.attrs.get("counted"):
        raise LogitkitError(
            "These predictions are for rows that have counts or survey weights, and a score would "
            "count each row once. Use lk.glance or, for counts, lk.validate, which take "
            "the model. Or score a table with one row for each observation. For the plain score "
            "of these rows, pass `probability.to_numpy()`."
        )
    if len(outcomes) != len(scores):
        response = scores.attrs.get("predicts", [outcomes.name])[0]
        raise LogitkitError(
            f"`observed` has {len(outcomes):,} rows and `probability` has {len(scores):,}. Take "
            "both from the same rows. For those that a model was fitted to, pass "
            f"model.data[{literal(response)}], model.fitted."
        )
    labelled = all(isinstance(v, pd.Series | pd.DataFrame) for v in (observed, probability))
    if labelled and not outcomes.index.equals(scores.index):
        raise LogitkitError(
            "`observed` and `probability` have different indexes, so their rows may not belong "
            "together. Take both from the same rows in the same order. If you are sure that "
            "they match by position, pass `probability.to_numpy()`."
        )
    try:
        p = _numbers(scores)
        y, label = _code(outcomes, scores, event)
    except LogitkitError:
        if outcomes.dtype.kind in "fiu" and scores.nunique() <= 2 < outcomes.nunique():
            raise LogitkitError(
                "The arguments look swapped: `observed` has many values and `probability` has "
                "two at most. Pass the observed outcomes first and the predictions second."
            ) from None
        raise
    for name, values in (("observed", y), ("probability", p)):
        if missing := np.count_nonzero(np.isnan(values)):
            raise LogitkitError(
                f"`{name}` is missing in {missing:,} of {len(p):,} rows. Drop those rows from "
                "both, with `dropna` on the table that holds them, and say how many you dropped."
            )
    _check_range(p.min(), p.max(), any_score)
    name = "observed" if outcomes.name in (None, "observed") else outcomes.name
    return Scores(y == 1, p, f"{name} = {label}")


def _code(outcomes: pd.Series, scores: pd.Series, event: object) -> tuple[np.ndarray, Any]:
    """Code the outcomes by the event that the predictions are about, where they say which."""
    knows = scores.attrs if isinstance(scores, Predicted) else {}
    response, predicted = knows.get("predicts", (None, None))
    implied = None
    # True in a comparison such as y == 0 marks the event, whichever value that is.
    if predicted is not None and (outcomes.dtype.kind != "b" or isinstance(predicted, bool)):
        with suppress(LogitkitError):  # outcomes in another coding speak for themselves
            implied = code_response(outcomes, predicted)
    if implied is None:
        return code_response(outcomes, event)
    # Under another name, predictions may have been turned round, and 0s and 1s recoded.
    sure = scores.name in ("probability", "odds", "log_odds", "conf_low", "conf_high") and (
        outcomes.name == response or isinstance(predicted, str)
    )
    if sure and event is None:
        return implied
    stated = code_response(outcomes, event)
    if stated[1] == implied[1] or (event is not None and not sure):
        return stated
    raise LogitkitError(
        f"These are predictions of {response} = {predicted}, but the event being scored is "
        f"{stated[1]}. Pass event={listing([predicted])}, as you did to `fit`"
        + ("." if sure else f", or event={listing([stated[1]])} if you have recoded either column.")
    )


def _column(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values[:, 0]
    if np.ndim(values) != 1:
        hint = " From scikit-learn, use `predict_proba(X)[:, 1]`." * (name == "probability")
        shape = f" of shape {np.shape(values)}" if np.ndim(values) else ""
        raise LogitkitError(
            f"`{name}` must be one column with a value for each row, not a "
            f"{type(values).__name__}{shape}. Pass the column itself.{hint}"
        )
    if len(values) == 0:
        raise LogitkitError(f"`{name}` has no rows. Check the filter that chose them.")
    return values if isinstance(values, pd.Series) else pd.Series(values, name=name, copy=False)


def _numbers(scores: pd.Series) -> np.ndarray:
    if scores.dtype == object:
        scores = scores.convert_dtypes()
    if scores.dtype.kind not in "fiub":
        raise LogitkitError(
            f"`probability` holds {scores.dtype} values, not numbers. Pass the predicted "
            'probabilities, `lk.predict(model, data)["probability"]`, not predicted classes.'
        )
    return scores.to_numpy(dtype=float, na_value=np.nan)


def _check_range(low: float, high: float, any_score: bool) -> None:
    if any_score and not np.isfinite([low, high]).all():
        raise LogitkitError(
            "`probability` has infinite values, as the log odds of 0 or 1 would be. Pass the "
            "probabilities themselves."
        )
    if not any_score and (low < 0 or high > 1):
        remedy = (
            "If these are log odds, convert them with `lk.logistic`."
            if low < 0
            else "Divide percentages by 100, and convert odds with `lk.probability`."
        )
        raise LogitkitError(
            f"`probability` runs from {low:.4g} to {high:.4g}, but a probability lies between "
            f"0 and 1. {remedy}"
        )


def value_at(x: np.ndarray, positions: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """The values at these positions, from 0, with each row repeated `counts` times and sorted."""
    if counts is None:
        return np.sort(x)[positions]
    order = np.argsort(x)
    return x[order[np.searchsorted(np.cumsum(counts[order]), positions, side="right")]]


def quantile_cuts(x: np.ndarray, bins: int, counts: np.ndarray | None = None) -> np.ndarray:
    """The tops of bins with about equally many rows. Ties share a bin, so there may be fewer."""
    size = len(x) if counts is None else counts.sum()
    return np.unique(value_at(x, (size - 1) * np.arange(1, bins + 1) // bins, counts))
