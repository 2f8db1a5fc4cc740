"""Decide whether the outcome is separated, and say by what.

Separation means that some coefficients, not all zero, put no row on the wrong side of zero.
Scaling them up then raises the likelihood for ever. Finding them is a linear programme, which
runs only when Newton's method has failed to prove that the maximum is finite.
"""

from typing import Any

import numpy as np

from logitkit.errors import listing
from logitkit.formula.columns import plain
from logitkit.formula.design import Design, Term


def perfectly_predicted(X: np.ndarray, signs: np.ndarray, intercept: bool) -> np.ndarray:
    """Mark rows that some separating direction predicts perfectly: none, if there is none."""
    from scipy.optimize import linprog

    rows = _balanced(X, intercept) * signs[:, None]
    # Few rows decide the answer. Start with a sample, and add those that an answer gets wrong.
    chosen = np.arange(0, len(rows), max(len(rows) // 500, 1))
    while True:
        direction = linprog(
            -rows.sum(axis=0),
            A_ub=-rows[chosen],
            b_ub=np.zeros(len(chosen)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10},
        ).x
        margin = rows @ direction if direction is not None else np.zeros(len(rows))
        wrong = np.setdiff1d(np.flatnonzero(margin < -1e-10), chosen)
        if not len(wrong):
            return margin > 1e-7
        chosen = np.append(chosen, wrong[np.argsort(margin[wrong])[:500]])


def _balanced(X: np.ndarray, intercept: bool) -> np.ndarray:
    """Rescale rows and columns, which changes no answer, so that no far-out row hides the rest."""
    rows = X.copy()
    if intercept:
        rows[:, 1:] -= np.median(X[:: max(len(X) // 10_000, 1), 1:], axis=0)
    rows /= [np.median(np.abs(values[values != 0])) if values.any() else 1 for values in rows.T]
    rows /= np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1)
    return np.linalg.qr(rows)[0] * np.sqrt(len(rows))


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
    subject = " and ".join(f"`{name}`" for name in terms)
    return (
        f"{subject} {'separates' if len(terms) == 1 else 'together separate'} the outcome: {what}. "
        f"Under separation there is no finite estimate. {remedy}, or pass `firth=True`."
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
