"""Fit a logistic regression: choose the rows, code the outcome, build the design, maximise."""

from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula import columns as cols
from logitkit.formula.design import Design
from logitkit.formula.learning import compute_known, learn_design
from logitkit.formula.parsing import Parsed, parse
from logitkit.formula.response import code_response
from logitkit.model.equation import Need
from logitkit.model.estimates import Estimates
from logitkit.model.fitted import Model
from logitkit.model.refusals import check_group_sizes, describe_separation
from logitkit.model.survey import Sampling, Survey, read_survey
from logitkit.solver.maximum import Maximum, Problem, Separated, maximise, pose

_SURVEY = (
    "A weight says how many identical rows this one stands for. Survey weights are not counts, and "
    "rounding them makes every interval far too narrow. Pass them as "
    "survey=lk.Survey(weights=...), with the strata and clusters if there are any."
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
    survey: Survey | None = None,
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
    survey
        The sampling weights, strata and clusters, as an `lk.Survey`. Every test and interval is
        then design-based, as from `svyglm` in R.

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
    sampling, reserved = None, [values.name for values in sizes.values()]
    if survey is not None:
        if firth or weights is not None:
            raise LogitkitError(
                "Firth's penalty has no design-based errors. Leave out firth=True."
                if firth
                else "weights= counts identical rows. Put survey weights in lk.Survey(weights=...)."
            )
        sampling, inside, names = read_survey(survey, data)
        if not inside.all():
            data, sizes = data[inside], {key: values[inside] for key, values in sizes.items()}
        reserved += names
    parsed = parse(formula, data.columns, reserved)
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
    used &= sampling.weights > 0 if sampling else True
    dropped = {str(name): int(rows.sum()) for name, rows in missing.items()}
    events, totals = (events * repeats)[used], counts[used]
    label = f"{outcome.name} = {event}" if trials is None else str(outcome.name)
    _check_both_outcomes(events, totals, outcome.name, label, dropped)

    design, X, offset = learn_design(parsed.terms, parsed.intercept, columns, used, counts)
    check_group_sizes(design, X, totals, parsed.response.text, event)
    outcomes = ("no events", "only events")
    if trials is None:
        other = outcome.iloc[np.flatnonzero(used)[events.argmin()]]
        outcomes = (f"{outcome.name} = {str(cols.plain(other)).strip()}", label)
    problem = pose(X, events, totals, offset, design.columns, design.intercept, firth)
    sampling = sampling and sampling.rows(used)
    found = _estimate(design, problem, outcomes, sampling)
    lacks: dict[Need, str] = {"likelihood": _FIRTH} if firth else {}
    equation = (formula, outcome.name, event, design, Estimates.at(found), lacks, firth)
    model = Model(*equation, data, used, dropped, X, offset, events, totals, found)
    return model.sampled(sampling) if sampling else model


def relearn(model: Model, counts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Learn the transforms and fit again, with new counts for `cells`. The log odds of `rows`."""
    row, is_event, _ = model.cells
    trials, events = np.bincount(row, counts), np.bincount(row, counts * is_event)
    columns, train = {name: model.column(name) for name in model.design.variables}, trials > 0
    theirs = {name: values[train].reset_index(drop=True) for name, values in columns.items()}
    terms, trials = model.design.unlearned(), trials[train]
    design, X, offset = learn_design(terms, model.design.intercept, theirs, trials > 0, trials)
    problem = pose(X, events[train], trials, offset, design.columns, design.intercept, model.firth)
    found = _estimate(design, problem, ("no event", "the event"))
    X, offset = design.rows(pd.DataFrame(columns, pd.RangeIndex(len(model.X))).iloc[rows])
    return found.basis.log_odds(X, found.beta) + offset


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
    design: Design, problem: Problem, words: tuple, sampling: Sampling | None = None
) -> Maximum:
    """Maximise the likelihood, weighted if need be, or say which terms stand in the way."""
    X, row, signs, counts, *_ = problem
    if X.shape[1] > (rows := row.max() + 1):
        widest = max(design.terms, key=lambda name: len(design.terms[name].positions))
        raise LogitkitError(
            f"The model has {X.shape[1]:,} coefficients and only {rows:,} rows, so they have no "
            f"unique estimate. Remove terms, such as `{widest}`, or use more rows."
        )
    if sampling:
        problem = problem._replace(counts=counts * sampling.weighted(np.ones(rows))[row])
    try:
        return maximise(problem)
    except Separated:
        why = describe_separation(design, X, signs, counts, words)
        raise Separated(why + ("." if sampling else ", or pass `firth=True`.")) from None


def _outcome(parsed: Parsed, data: pd.DataFrame, counts: np.ndarray) -> pd.Series:
    response = parsed.response
    if response.is_column:
        return (
            cols.column(data, response.variables[0]).reset_index(drop=True).rename(response.label)
        )
    return compute_known(response, data, counts)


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
