"""Probability, odds and log odds, and the comparison of groups in a two-way table."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from logitkit.arguments import critical_value
from logitkit.display import interval, table
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.formula.columns import column, standard
from logitkit.formula.response import code_response


def odds(p: Any) -> Any:
    """Turn a probability into odds, p / (1 - p).

    Parameters
    ----------
    p : number, array, Series or DataFrame
        Between 0 and 1. Missing values stay missing.

    Returns
    -------
    float, or the shape and labels given

    Examples
    --------
    >>> odds(0.75)
    3.0
    """
    p = _numbers(p, "A probability", 0, 1)
    with np.errstate(divide="ignore"):  # a certain event has infinite odds
        return _plain(p / (1 - p))


def logit(p: Any) -> Any:
    """Turn a probability into log odds, log(p / (1 - p)), with the natural logarithm.

    Parameters
    ----------
    p : number, array, Series or DataFrame

    Returns
    -------
    float, or the shape and labels given

    Examples
    --------
    >>> logit(0.5)
    0.0
    """
    with np.errstate(divide="ignore"):  # an impossible event has log odds of minus infinity
        return _plain(np.log(odds(p)))


def logistic(z: Any) -> Any:
    """Turn log odds into a probability, 1 / (1 + exp(-z)). It undoes `logit`.

    Parameters
    ----------
    z : number, array, Series or DataFrame

    Returns
    -------
    float, or the shape and labels given

    Examples
    --------
    >>> logistic(0)
    0.5
    """
    # expit is that formula, arranged so that exp cannot overflow.
    return _plain(expit(_numbers(z, "A log odds")))


def probability(odds: Any) -> Any:
    """Turn odds into a probability, odds / (1 + odds). It undoes `odds`.

    Parameters
    ----------
    odds : number, array, Series or DataFrame

    Returns
    -------
    float, or the shape and labels given

    Examples
    --------
    >>> probability(3)
    0.75
    """
    odds = _numbers(odds, "A value of the odds", 0)
    odds = np.minimum(odds, np.finfo(float).max)  # so that infinite odds give 1, not inf / inf
    return _plain(odds / (1 + odds))


def two_way(
    data: pd.DataFrame, predictor: str, response: str, *, event: object = None
) -> pd.DataFrame:
    """Count the event in each group, and give its probability, odds and log odds there.

    Parameters
    ----------
    data : DataFrame
        One row for each person or thing observed.
    predictor, response : str
        The column that forms the groups, and the column with the two outcomes.
    event : optional
        The outcome to count, as in `fit`.

    Returns
    -------
    DataFrame
        A row a group: `n`, `events`, `probability`, `odds` and `log_odds`. Rows with either
        value missing are left out, and counted in the note under the table.

    Examples
    --------
    >>> seeds = pd.DataFrame({"soil": list("aaaabb"), "grew": [1, 1, 1, 0, 1, 0]})
    >>> two_way(seeds, "soil", "grew")["odds"].to_dict()
    {'a': 3.0, 'b': 1.0}
    """
    if np.ndim(predictor) or np.ndim(response):
        raise LogitkitError('Give the data and then two column names: (survey, "sex", "vote").')
    groups = column(data, predictor).reset_index(drop=True)
    if groups.dtype == object or isinstance(groups.dtype, pd.StringDtype):
        groups = standard(groups)  # as in a model, "oak " is "oak" and an empty cell is missing
    y, label = code_response(column(data, response), event)
    counts = pd.Series(y).groupby(groups, observed=True).agg(["count", "sum"])
    counts = counts[counts["count"] > 0]
    if counts.empty:
        raise LogitkitError(f"No row has both `{predictor}` and `{response}`. Check the columns.")
    n, events = counts["count"], counts["sum"].astype(int)
    p = events / n

    event = f"{response} = {label}"
    note = f"Event: {event}."
    if n.sum() < len(data):
        note += (
            f" Left out {len(data) - n.sum():,} of {len(data):,} rows for missing values"
            f" ({predictor}: {groups.isna().sum():,}, {response}: {np.isnan(y).sum():,})."
        )
    columns = {"n": n, "events": events, "probability": p, "odds": odds(p), "log_odds": logit(p)}
    return table(columns, note=note, event=event)


def compare_groups(
    data: pd.DataFrame,
    predictor: str,
    response: str,
    group: object,
    reference: object,
    *,
    event: object = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Compare one group with another by odds ratio, risk ratio and risk difference.

    Parameters
    ----------
    data, predictor, response, event
        As in `two_way`.
    group, reference
        Two values of `predictor`. The ratios are group over reference, and the difference is
        group minus reference.
    level : float
        The confidence level of the Wald intervals. Those of the ratios are made on the log scale.

    Returns
    -------
    DataFrame
        Rows `odds_ratio`, `risk_ratio` and `risk_difference`; columns `estimate`, `conf_low` and
        `conf_high`.

    Examples
    --------
    >>> seeds = pd.DataFrame({"soil": list("aaaabb"), "grew": [1, 1, 1, 0, 1, 0]})
    >>> compare_groups(seeds, "soil", "grew", "a", "b")["estimate"].to_dict()
    {'odds_ratio': 3.0, 'risk_ratio': 1.5, 'risk_difference': 0.25}
    """
    if group == reference:
        raise LogitkitError(f"Both groups are {listing([group])}. Name two different groups.")
    counts = two_way(data, predictor, response, event=event)
    (n1, p1), (n0, p0) = (_size_and_risk(counts, name, response) for name in (group, reference))

    odds_ratio, risk_ratio, difference = odds(p1) / odds(p0), p1 / p0, p1 - p0
    se_log_odds_ratio = np.sqrt(1 / (n1 * p1 * (1 - p1)) + 1 / (n0 * p0 * (1 - p0)))
    se_log_risk_ratio = np.sqrt((1 - p1) / (n1 * p1) + (1 - p0) / (n0 * p0))
    se_difference = np.sqrt(p1 * (1 - p1) / n1 + p0 * (1 - p0) / n0)

    steps = critical_value(level) * np.array([0, -1, 1])  # the estimate, then its two limits
    rows = {
        "odds_ratio": odds_ratio * np.exp(steps * se_log_odds_ratio),
        "risk_ratio": risk_ratio * np.exp(steps * se_log_risk_ratio),
        "risk_difference": np.clip(difference + steps * se_difference, -1, 1),
    }
    result = pd.DataFrame(rows, index=["estimate", "conf_low", "conf_high"]).T
    note = f"{predictor}: {group} against {reference}. {interval(level, 'Wald')}s. "
    facts = {"event": counts.attrs["event"], "scale": "mixed", "method": "Wald", "level": level}
    return table(result, None, note + counts.attrs["note"], **facts)


def _size_and_risk(counts: pd.DataFrame, name: object, response: str) -> tuple[int, float]:
    predictor, names = counts.index.name, counts.index.tolist()
    if name not in names:
        raise LogitkitError(
            f"No complete row has {predictor} = {listing([name])}. {suggestion(name, names)}"
        )
    twins = [other for other in names if str(other).casefold() == str(name).casefold()]
    if len(twins) > 1:
        raise LogitkitError(
            f"`{predictor}` has groups that differ only in letter case: {listing(twins)}. "
            "If they mean the same, unify them with .str.lower(). If they don't, rename one."
        )
    n, p = counts[["n", "probability"]].iloc[names.index(name)]
    if p in (0, 1):
        raise LogitkitError(
            f"All {n:,.0f} rows with {predictor} = {listing([name])} have the same `{response}`, "
            "so the odds ratio is zero or infinite. Merge that group with another, or report "
            "the counts from lk.two_way."
        )
    return n, p


def _numbers(values: Any, what: str, low: float = -np.inf, high: float = np.inf) -> Any:
    """The values as floats, with any labels kept, once they are known to lie in their range."""
    try:
        labelled = isinstance(values, pd.Series | pd.DataFrame)
        values = values.astype(float) if labelled else np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise LogitkitError(f"{what} must be a number ({error}). Pass numbers only.") from None
    flat = np.ravel(values)
    outside = flat[(flat < low) | (flat > high)]
    if outside.size:
        allowed = f"lies between {low} and {high}" if high < np.inf else f"is at least {low}"
        advice = "For log odds, use lk.logistic."
        if outside[0] > high:
            advice = "Divide a percentage by 100; for odds, use lk.probability."
        raise LogitkitError(f"{what} {allowed}, but you gave {outside[0]:g}. {advice}")
    return values


def _plain(values: Any) -> Any:
    """A single number comes back as a Python float, which prints without `np.float64(...)`."""
    return float(values) if np.ndim(values) == 0 else values
