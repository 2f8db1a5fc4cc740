"""Fit a logistic regression: choose the rows, code the outcome, build the design, maximise."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula import columns as cols
from logitkit.formula.design import Design, compute_on, learn_design
from logitkit.formula.parsing import Parsed, parse
from logitkit.formula.response import code_response
from logitkit.model.estimates import Estimates
from logitkit.model.fitted import Model, Need
from logitkit.model.refusals import check_group_sizes, describe_separation
from logitkit.solver.maximum import Maximum, Separated, maximise, pose

_SURVEY = (
    "A weight says how many identical rows this one stands for. Survey weights are not counts, and "
    "rounding them makes every interval far too narrow: they need a design-based fit, such as "
    "svyglm in R's survey package."
)
_FIRTH = (
    "it has Firth's penalty, and this needs plain maximum likelihood. For its penalised tests use "
    'lk.tidy(model, method="profile").'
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

    Returns
    -------
    Model
        With `coef`, `std_error`, `covariance`, `fitted` and `deviance`.

    Raises
    ------
    LogitkitError
        If the input is ambiguous, or the coefficients have no finite and unique estimate.

    Examples
    --------
    The textbook's Newton steps, b + (X'WX)⁻¹ X'(y - p), give the same coefficients:

    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> X, y, b = model.X, model.events, np.zeros(3)
    >>> for _ in range(8):
    ...     p = 1 / (1 + np.exp(-X @ b))
    ...     b += np.linalg.solve(X.T * p * (1 - p) @ X, X.T @ (y - p))
    >>> np.allclose(b, model.coef), round(float(model.coef["age"]), 5)
    (True, 0.03489)
    """
    if not isinstance(data, pd.DataFrame):
        raise LogitkitError(
            "Give the formula first and then a pandas DataFrame, as in lk.fit('y ~ x', data). "
            f"The data is of type {type(data).__name__}."
        )
    data = data.copy()  # so that no later edit, even of an array behind it, reaches the model
    given = {"trials": trials, "weights": weights}
    sizes = {key: cols.per_row(data, size, key) for key, size in given.items() if size is not None}
    parsed = parse(formula, data.columns, reserved=[values.name for values in sizes.values()])
    columns = _predictors(parsed, data)

    ones = np.ones(len(data))
    repeats = ones if weights is None else cols.counts(sizes["weights"], _SURVEY)
    totals = ones if trials is None else cols.counts(sizes["trials"], "It is each group's size.")
    counts = np.nan_to_num(totals * repeats) if sizes else ones
    outcome = _outcome(parsed, data, counts)
    if trials is None:
        events, event = code_response(outcome, event)
    else:
        events = _grouped(outcome, totals, sizes["trials"].name, event)

    missing = {outcome.name: np.isnan(events)}
    missing |= {values.name: values.isna().to_numpy() for values in columns.values()}
    missing |= {values.name: cols.standard(values).isna().to_numpy() for values in sizes.values()}
    missing = {name: rows for name, rows in missing.items() if rows.any()}
    used = ~np.logical_or.reduce([counts == 0, *missing.values()])
    dropped = {str(name): int(rows.sum()) for name, rows in missing.items()}
    events, totals = (events * repeats)[used], counts[used]
    label = f"{outcome.name} = {event}" if trials is None else str(outcome.name)
    _check_both_outcomes(events, totals, outcome.name, label, dropped)

    design, X = learn_design(parsed.terms, parsed.intercept, columns, used, counts)
    check_group_sizes(design, X, totals, parsed.response.text, event)
    outcomes = ("no events", "only events")
    if trials is None:
        other = outcome.iloc[np.flatnonzero(used)[events.argmin()]]
        outcomes = (f"{outcome.name} = {str(cols.plain(other)).strip()}", label)
    found = _estimate(design, X, events, totals, firth, outcomes)
    root = np.linalg.inv(np.linalg.cholesky(found.information)).T
    lacks: dict[Need, str] = {"likelihood": _FIRTH} if firth else {}
    rows, estimates = (data, used, dropped), Estimates(found.basis, found.beta, root)
    return Model(
        formula, outcome.name, event, *rows, design, X, events, totals, estimates, lacks, found
    )


def relearn(model: Model, counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Learn the transforms and fit again, with new counts for `cells`. The log odds of `rows`."""
    row, is_event, _ = model.cells
    trials, events = np.bincount(row, counts), np.bincount(row, counts * is_event)
    columns, train = {name: model.column(name) for name in model.design.variables}, trials > 0
    theirs = {name: values[train].reset_index(drop=True) for name, values in columns.items()}
    terms, trials = model.design.unlearned(), trials[train]
    design, X = learn_design(terms, model.design.intercept, theirs, trials > 0, trials)
    found = _estimate(design, X, events[train], trials, model.firth, ("no event", "the event"))
    new = pd.DataFrame(columns, pd.RangeIndex(len(model.X))).iloc[rows]
    return found.basis.log_odds(design.matrix(new), found.beta)


def _predictors(parsed: Parsed, data: pd.DataFrame) -> dict[Any, pd.Series]:
    """The columns that the formula's terms use, each in standard form."""
    expressions = [expression for term in parsed.terms for expression in term]
    names = dict.fromkeys(name for expression in expressions for name in expression.variables)
    given = {name: cols.column(data, name) for name in names}
    columns = {name: cols.standard(values) for name, values in given.items()}
    for name in dict.fromkeys(e.variables[0] for e in expressions if e.is_column):
        if columns[name].dtype == "category":
            if given[name].dtype != "category":
                cols.check_not_numbers(columns[name])
            cols.check_levels(columns[name])
    return columns


def _estimate(
    design: Design, X: np.ndarray, events: np.ndarray, trials: np.ndarray, firth: bool, words: tuple
) -> Maximum:
    """Maximise the likelihood, or say which terms stand in the way."""
    if X.shape[1] > len(X):
        widest = max(design.terms, key=lambda name: len(design.terms[name].positions))
        raise LogitkitError(
            f"The model has {X.shape[1]:,} coefficients and only {len(X):,} rows, so they have no "
            f"unique estimate. Remove terms, such as `{widest}`, or use more rows."
        )
    try:
        return maximise(problem := pose(X, events, trials, design.columns, design.intercept, firth))
    except Separated:
        why = describe_separation(design, problem.X, problem.signs, problem.counts, words)
        raise Separated(why) from None


def _outcome(parsed: Parsed, data: pd.DataFrame, counts: np.ndarray) -> pd.Series:
    response = parsed.response
    if response.is_column:
        return (
            cols.column(data, response.variables[0]).reset_index(drop=True).rename(response.label)
        )
    columns = {name: cols.standard(cols.column(data, name)) for name in response.variables}
    known = np.logical_and.reduce([values.notna().to_numpy() for values in columns.values()])
    values = compute_on(response, columns, known, counts)
    if values.ndim > 1:
        raise LogitkitError(f"The outcome, `{response.label}`, must be one column.")
    return values.set_axis(np.flatnonzero(known)).reindex(range(len(data))).rename(response.label)


def _grouped(outcome: pd.Series, totals: np.ndarray, name: str, event: Any) -> np.ndarray:
    if event is not None:
        raise LogitkitError(f"With trials=, `{outcome.name}` counts the events. Leave out event=.")
    events = cols.counts(outcome, "With trials=, multiply a proportion by the group size first.")
    if (events > totals).any():
        raise LogitkitError(
            f"`{outcome.name}` is larger than `{name}` in {(events > totals).sum():,} of the "
            "rows. `trials` is the size of each group: its events plus its non-events."
        )
    return events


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
