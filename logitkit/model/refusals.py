"""Say why a model has no estimate worth giving, in terms of the user's own columns."""

from typing import Any

import numpy as np

from logitkit.errors import LogitkitError, listing, literal, ticked
from logitkit.formula.columns import plain
from logitkit.formula.design import Design, Term
from logitkit.solver.separation import perfectly_predicted


def check_group_sizes(
    design: Design, X: np.ndarray, trials: np.ndarray, left: str, event: Any
) -> None:
    """Refuse a coefficient for each of many tiny groups, which biases all the other coefficients.

    `left` and `event` are as the user gave them, for writing out the remedy.
    """
    if X.shape[1] < 10 or trials.sum() > 20 * X.shape[1]:
        return
    tiny = ((X == 0) | (X == 1)).all(axis=0) & (trials @ X < 10)
    inside = trials @ (X[:, tiny].sum(axis=1) == 1)
    if tiny.sum() < 10 or not trials.sum() / 2 < inside < tiny.sum() ** 2 / 2:
        return
    owners = [label for label, term in design.terms.items() if tiny[term.columns].any()]
    label = max(owners, key=lambda label: tiny[design.terms[label].columns].sum())
    factor = design.terms[label].factors[0]
    remedy = "on one row for each observation."
    if (
        len(group := design.terms[label].variables) == 1
        and factor.levels
        and trials.max() == 1
        and event is not None
    ):
        owners, kept = [label], [t for t in design.terms.values() if group[0] not in t.variables]
        right = " + ".join(":".join(f.expression.text for f in term.factors) for term in kept)
        call = f"lk.fit({literal(f'{left} ~ {right or 1}')}, data, event={literal(event)})"
        remedy = (
            f"which compares rows within a group:\nrest = {call}\n"
            "from statsmodels.discrete.conditional_models import ConditionalLogit\n"
            f"groups = rest.data[{literal(group[0])}]\n"
            "ConditionalLogit(rest.events, rest.X[:, 1:], groups=groups).fit().params"
        )
    raise LogitkitError(
        f"{ticked(owners[:3])}{' and others' * (len(owners) > 3)} would give a coefficient to each "
        f"of many groups of about {inside / tiny.sum():.0f} observations. That inflates the other "
        "coefficients, however many groups there are. Merge the groups or, if they are matched "
        f"sets, fit a conditional logistic regression, statsmodels' ConditionalLogit, {remedy}"
    )


def describe_separation(
    design: Design, X: np.ndarray, signs: np.ndarray, counts: np.ndarray, outcomes: tuple[str, str]
) -> str:
    """Name a smallest set of terms that separates. `outcomes` words the non-event and the event."""

    def separated(terms: dict[str, Term]) -> np.ndarray:
        spans = [slice(0, int(design.intercept)), *(term.columns for term in terms.values())]
        columns = np.hstack([X[:, span] for span in spans])
        return perfectly_predicted(columns, signs, design.intercept)

    terms = dict(design.terms)
    for name, term in design.terms.items():
        if separated({name: term}).any():
            terms = {name: term}
            break
    for name in reversed(list(terms)):
        rest = {other: term for other, term in terms.items() if other != name}
        if rest and separated(rest).any():
            terms = rest

    (name, term), remedy = next(iter(terms.items())), "Remove or simplify a term"
    perfect = counts[separated(terms)].sum()
    what = f"at least {perfect:,.0f} of the {counts.sum():,.0f} rows are predicted perfectly"
    columns, levels = X[:, term.columns], term.factors[0].levels
    if len(terms) == len(term.factors) == 1 and levels:
        number = columns @ np.arange(len(levels))[-columns.shape[1] :]
        what = _pure_levels(name, levels, number, signs, counts, outcomes) or what
        remedy = "Merge that level with another" if len(levels) > 2 else "Remove it"
    elif len(terms) == columns.shape[1] == 1:
        values, number = np.unique(columns[:, 0], return_inverse=True)
        remedy = "Remove it"
        if len(values) == 2:
            what = _pure_levels(name, list(values), number, signs, counts, outcomes) or what
        else:
            what = _cut_off(name, columns, signs, outcomes) or what
            remedy = "Remove it, as you must if the outcome was made from it"
    subject = ticked(terms, " and ")
    return (
        f"{subject} {'separates' if len(terms) == 1 else 'together separate'} the outcome: {what}. "
        f"Under separation there is no finite estimate. {remedy}"
    )


def _pure_levels(
    name: str,
    levels: list[Any],
    number: np.ndarray,
    signs: np.ndarray,
    counts: np.ndarray,
    outcomes: tuple[str, str],
) -> str:
    pure = [k for k in range(len(levels)) if np.ptp(signs[number == k]) == 0]
    if not pure:
        return ""
    rows, (first, *others) = number == pure[0], [plain(levels[k]) for k in pure]
    size, outcome = counts[rows].sum(), outcomes[int(signs[rows][0] > 0)]
    which = f"with {name} = {listing([first])}"
    what = f"all {size:,.0f} rows {which} have" if size > 1 else f"the one row {which} has"
    also = f" (and there is only one outcome for {listing(others)} too)" if others else ""
    return f"{what} {outcome}{also}"


def _cut_off(name: str, values: np.ndarray, signs: np.ndarray, outcomes: tuple[str, str]) -> str:
    for side in (1, -1):
        low, high = values[signs != side], values[signs == side]
        if low.max() <= high.min():
            return (
                f"every row with {outcomes[side < 0]} has {name} at most {low.max():g}, and "
                f"every row with {outcomes[side > 0]} has at least {high.min():g}"
            )
    return ""
