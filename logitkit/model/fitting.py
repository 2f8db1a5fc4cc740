"""Fit a logistic regression: choose the rows, code the outcome, build the design, maximise."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula.columns import (
    check_levels,
    check_not_numbers,
    column,
    counts,
    per_row,
    plain,
    standard,
)
from logitkit.formula.design import Design, compute_on, learn_design
from logitkit.formula.parsing import Parsed, parse
from logitkit.formula.response import code_response
from logitkit.model.fitted import Model
from logitkit.solver.maximum import Maximum, Separated, maximise, signed_rows
from logitkit.solver.separation import describe_separation

__all__ = ["fit"]

_SURVEY = (
    "A weight says how many identical rows this one stands for. Survey weights are not counts: "
    "they need standard errors that follow the survey's design, which logitkit does not compute."
)


def fit(
    formula: str,
    data: pd.DataFrame,
    *,
    event: Any = None,
    weights: Any = None,
    trials: Any = None,
    firth: bool = False,
) -> Model:
    """Fit a logistic regression by maximum likelihood.

    Parameters
    ----------
    formula
        Such as `"chd ~ age + smk"`. Rows with a missing value in any column that it uses are
        dropped, and the model says how many.
    data
        A DataFrame with those columns.
    event
        The value of the outcome to model. Not needed for 0/1, booleans, yes/no or true/false.
    weights
        A column, or its name, that says how many identical rows each row stands for.
    trials
        A column, or its name, of group sizes. The outcome then counts the events in each group.
    firth
        Add Firth's penalty, which gives finite estimates even under separation.

    Raises
    ------
    LogitkitError
        If the input is ambiguous, or the coefficients have no finite and unique estimate.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> round(float(model.coef["age"]), 5)
    0.03489
    """
    if not isinstance(data, pd.DataFrame):
        raise LogitkitError(
            "Give the formula first and then a pandas DataFrame, as in lk.fit('y ~ x', data). "
            f"The data is of type {type(data).__name__}."
        )
    sizes = {
        argument: per_row(data, given, argument)
        for argument, given in (("weights", weights), ("trials", trials))
        if given is not None
    }
    parsed = parse(formula, data.columns, reserved=[values.name for values in sizes.values()])
    columns = predictors(parsed, data)
    missing = {name: values.isna().to_numpy() for name, values in columns.items()}

    outcome = _outcome(parsed, data)
    if trials is None:
        events, event = code_response(outcome, event)
        totals = np.ones(len(data))
    else:
        events, totals = _grouped(outcome, sizes["trials"], event)
        missing[sizes["trials"].name] = np.isnan(totals)
    missing = {outcome.name: np.isnan(events), **missing}
    if weights is not None:
        repeats = counts(sizes["weights"], _SURVEY)
        missing[sizes["weights"].name] = np.isnan(repeats)
        events, totals = events * repeats, totals * repeats

    used = ~np.logical_or.reduce(list(missing.values())) & (totals > 0)
    dropped = {str(name): int(rows.sum()) for name, rows in missing.items() if rows.any()}
    events, totals = events[used], totals[used]
    label = f"{outcome.name} = {event}" if trials is None else str(outcome.name)
    _check_both_outcomes(events, totals, outcome.name, label, dropped)

    design, X = learn_design(parsed.terms, parsed.intercept, columns, used, totals.sum())
    outcomes = ("no events", "only events")
    if trials is None:
        other = outcome.iloc[np.flatnonzero(used)[events.argmin()]]
        outcomes = (f"{outcome.name} = {str(plain(other)).strip()}", label)
    maximum = estimate(design, X, events, totals, firth, outcomes)
    source = data.copy(deep=False)  # pandas copies on write, so later edits can't reach the model
    return Model(
        formula, outcome.name, event, source, used, dropped, design, X, events, totals, maximum
    )


def predictors(parsed: Parsed, data: pd.DataFrame) -> dict[Any, pd.Series]:
    """The columns that the formula's terms use, each in standard form."""
    expressions = [expression for term in parsed.terms for expression in term]
    names = dict.fromkeys(name for expression in expressions for name in expression.variables)
    given = {name: column(data, name) for name in names}
    columns = {name: standard(values) for name, values in given.items()}
    for name in dict.fromkeys(e.variables[0] for e in expressions if e.is_column):
        if columns[name].dtype == "category":
            if given[name].dtype != "category":
                check_not_numbers(columns[name])
            check_levels(columns[name])
    return columns


def estimate(
    design: Design,
    X: np.ndarray,
    events: np.ndarray,
    trials: np.ndarray,
    firth: bool,
    outcomes: tuple[str, str] = ("no event", "the event"),
) -> Maximum:
    """Maximise the likelihood, or say which terms stand in the way."""
    if X.shape[1] > len(X):
        widest = max(design.terms, key=lambda name: len(design.columns[design.terms[name].columns]))
        raise LogitkitError(
            f"The model has {X.shape[1]:,} coefficients and only {len(X):,} rows, so they have no "
            f"unique estimate. Remove terms, such as `{widest}`, or use more rows."
        )
    try:
        return maximise(X, events, trials, design.columns, design.intercept, firth)
    except Separated:
        source, signs, repeats = signed_rows(events, trials)
        raise Separated(describe_separation(design, X[source], signs, repeats, outcomes)) from None


def _outcome(parsed: Parsed, data: pd.DataFrame) -> pd.Series:
    response = parsed.response
    if response.is_column:
        return column(data, response.variables[0]).reset_index(drop=True).rename(response.label)
    columns = {name: standard(column(data, name)) for name in response.variables}
    known = np.logical_and.reduce([values.notna().to_numpy() for values in columns.values()])
    values = compute_on(response, columns, known)
    if values.ndim > 1:
        raise LogitkitError(f"The outcome, `{response.label}`, must be one column.")
    return values.set_axis(np.flatnonzero(known)).reindex(range(len(data))).rename(response.label)


def _grouped(outcome: pd.Series, sizes: pd.Series, event: Any) -> tuple[np.ndarray, np.ndarray]:
    if event is not None:
        raise LogitkitError(f"With trials=, `{outcome.name}` counts the events. Leave out event=.")
    events = counts(outcome, "With trials=, multiply a proportion by the group size first.")
    totals = counts(sizes, "It is the number of trials in each row.")
    if (events > totals).any():
        raise LogitkitError(
            f"`{outcome.name}` is larger than `{sizes.name}` in {(events > totals).sum():,} of the "
            "rows. `trials` is the size of each group: its events plus its non-events."
        )
    return events, totals


def _check_both_outcomes(
    events: np.ndarray, totals: np.ndarray, name: str, label: str, dropped: dict[str, int]
) -> None:
    causes = ", ".join(f"`{column}` {count:,}" for column, count in dropped.items())
    causes = f" Missing values: {causes}." if causes else ""
    if not len(events):
        raise LogitkitError(f"There are no rows to fit.{causes}")
    if events.sum() in (0, totals.sum()):
        raise LogitkitError(
            f"`{name}` has only one value: {'all' if events.any() else 'none'} of the "
            f"{totals.sum():,.0f} rows used have {label}. Both outcomes must occur.{causes}"
        )
