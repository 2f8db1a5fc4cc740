"""Work out a design from the rows of a fit: its levels, knots and other constants, and columns."""

from dataclasses import replace
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError, listing
from logitkit.formula.algebra import MAX_COLUMNS, Product
from logitkit.formula.columns import column, is_categorical, plain, standard
from logitkit.formula.design import MAX_TRIALS, Columns, Design, Factor, Term, take
from logitkit.formula.expression import Expression

MAX_LEVELS = 500
MAX_CELLS = 200_000_000  # rows times columns: 1.6 GB, and a fit holds it three times


def _levels(values: pd.Series) -> list[Any]:
    """The levels that occur, in the column's own order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        occur = np.bincount(values.array.codes + np.int64(1))[1:].nonzero()[0]
        return [plain(level) for level in values.dtype.categories[occur]]
    return [plain(level) for level in pd.factorize(values, sort=True)[1]]


def _learn_factor(expression: Expression, value: Any, nobs: float) -> Factor:
    label = expression.label
    if expression.is_offset and (value.ndim == 2 or value.dtype != float):
        raise LogitkitError(f"`{label}` must be one number for each row, in log odds.")
    if value.ndim == 2:
        return Factor(expression, None, value.shape[1])
    if value.dtype.kind in "mM":
        raise LogitkitError(
            f"`{label}` holds dates or times. Make a column of numbers from it, such as the year "
            "or the days since a start, and use that."
        )
    if not is_categorical(value):
        return Factor(expression, None)
    if value.isna().any():
        raise LogitkitError(
            f"`{label}` puts {value.isna().sum():,} of the rows in no category. "
            "Widen its limits or levels to cover every row."
        )
    levels = _levels(value)
    if len(levels) < 2:
        raise LogitkitError(
            f"`{label}` is constant: it is {listing(levels)} in every row used. Remove it."
        )
    if len(levels) > MAX_LEVELS or len(levels) > max(nobs / 2, 10):
        raise LogitkitError(
            f"`{label}` has {len(levels):,} levels in {nobs:,.0f} rows, such as "
            f"{listing(levels[:3])}. If it is an id, remove it. If it marks matched sets, use "
            "statsmodels' ConditionalLogit. Otherwise merge its levels. "
            f"The limit is {MAX_LEVELS} levels, and half the number of rows."
        )
    return Factor(expression, levels)


def compute_on(
    expression: Expression, columns: Columns, keep: np.ndarray, counts: np.ndarray
) -> Any:
    """Learn an expression as R does, from all rows that it can use, and return those in `keep`.

    What it learns, such as a mean or a knot, is that of each row repeated `counts` times.
    """
    if expression.is_column:
        return take(columns[expression.variables[0]], keep)
    own = np.logical_and.reduce([columns[v].notna().to_numpy() for v in expression.variables])
    usable, counts = {name: take(columns[name], own) for name in expression.variables}, counts[own]
    value = expression.compute(usable, learn=True)
    if expression.learns and (counts != 1).any():
        total = np.round(np.cumsum(counts) * min(MAX_TRIALS / max(counts.sum(), 1), 1))
        repeats = np.diff(total, prepend=0).astype(int)  # in proportion, if they are too many
        expression.learned.clear()
        expression.compute(
            {k: v.repeat(repeats).reset_index(drop=True) for k, v in usable.items()}, learn=True
        )
        value = expression.compute(usable)
    expression.check_row_by_row(usable, value)
    return take(value if value.ndim == 2 else standard(value), keep[own])


def compute_known(expression: Expression, data: pd.DataFrame, counts: Any = None) -> pd.Series:
    """An outcome or a condition in every row of a table: missing where one of its columns is."""
    columns = {name: standard(column(data, name)) for name in expression.variables}
    known = np.logical_and.reduce([values.notna().to_numpy() for values in columns.values()])
    counts = np.ones(len(data)) if counts is None else counts
    values = compute_on(expression, columns, known, counts)
    if values.ndim > 1:
        raise LogitkitError(f"`{expression.label}` must be one column.")
    return values.set_axis(np.flatnonzero(known)).reindex(range(len(data))).rename(expression.label)


def learn_design(
    products: list[Product], intercept: bool, columns: Columns, keep: np.ndarray, counts: np.ndarray
) -> tuple[Design, np.ndarray, np.ndarray]:
    """Work out the design from the rows in `keep`, and return it with their matrix and offset."""
    expressions, nobs = dict.fromkeys(e for term in products for e in term), counts @ keep
    values = {e: compute_on(e, columns, keep, counts) for e in expressions}
    factors = {e: _learn_factor(e, value, nobs) for e, value in values.items()}
    offsets, rows = tuple(f for e, f in factors.items() if e.is_offset), int(keep.sum())
    wanted = [tuple(factors[e] for e in term) for term in products if not term[0].is_offset]
    terms, names = lay_out(wanted, intercept, rows)

    variables = list(dict.fromkeys(v for e in expressions for v in e.variables))
    bare = {e.variables[0]: factor.levels for e, factor in factors.items() if e.is_column}
    levels = {
        name: bare.get(name) or _levels(take(columns[name], keep))
        for name in variables
        if is_categorical(columns[name])
    }
    for expression, factor in factors.items():
        if factor.levels and expression.is_declared_factor:
            levels[expression.variables[0]] = factor.levels
    numeric = {name for name in variables if columns[name].dtype == float}
    design = Design(intercept, terms, names, variables, levels, numeric, offsets)
    X, offset = design.assemble({f: f.encode(values[e]) for e, f in factors.items()}, rows)
    return design, X, offset


def narrowed(design: Design, labels: list[str]) -> Design:
    """An intercept, these terms and the offsets, with the levels and knots that they have."""
    terms, names = lay_out([design.terms[label].factors for label in labels], True)
    design = replace(design, intercept=True, terms=terms, columns=names)
    variables = list(dict.fromkeys(v for f in design.factors for v in f.expression.variables))
    return replace(design, variables=variables)


def lay_out(
    products: list[tuple[Factor, ...]], intercept: bool, rows: int = 0
) -> tuple[dict[str, Term], list[str]]:
    """Give each term its columns, and each column its name."""
    names, terms = ["Intercept"] * intercept, {}
    spanned: set[frozenset] = {frozenset()} if intercept else set()
    for term in products:
        # A factor loses its baseline column where earlier terms span the term without that factor.
        every = tuple(frozenset(term) - {f} not in spanned for f in term)
        categories, label = [f for f in term if f.levels], ":".join(f.label for f in term)
        if all(every) and len(categories) == len(term) and frozenset() in spanned:
            raise LogitkitError(
                f"`{label}` alone repeats the intercept. "
                f"Write {' * '.join(f.expression.text for f in term)}."
            )
        parts = [f.names(flag) for f, flag in zip(term, every, strict=True)]
        width = len(names) + prod(map(len, parts))
        if width > MAX_COLUMNS or width * rows > MAX_CELLS:
            raise LogitkitError(
                f"With `{label}` the model has {width:,} coefficients for {rows:,} rows. The "
                f"limits are {MAX_COLUMNS:,} coefficients, and {MAX_CELLS:,} for coefficients "
                "times rows. Use fewer terms or levels, or a sample of the rows."
            )
        # The columns of x:g add up to x, so they span that too.
        for size in range(len(categories) + 1):
            spanned |= {frozenset(term) - {*some} for some in combinations(categories, size)}
        terms[label] = Term(term, every, slice(len(names), width))
        names += [":".join(reversed(combination)) for combination in product(*reversed(parts))]
    if not names:
        raise LogitkitError("The formula has no terms to estimate, not even an intercept.")
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise LogitkitError(f"Two coefficients would be named `{twice}`. Rename that column.")
    return terms, names
