"""The design matrix: a column for each coefficient, built the same way for old and new rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError, listing
from logitkit.formula.algebra import MAX_COLUMNS, Product
from logitkit.formula.columns import column, is_categorical, plain, standard
from logitkit.formula.expression import Expression

MAX_LEVELS = 500
MAX_CELLS = 200_000_000  # rows times columns: 1.6 GB, and a fit holds it three times
MAX_TRIALS = 10_000_000  # wherever counts are written out as a row for each trial

Columns = Mapping[Any, pd.Series]


@dataclass(frozen=True, eq=False)
class Factor:
    """One part of a term: categories if it has `levels`, and otherwise `width` numeric columns."""

    expression: Expression
    levels: list[Any] | None
    width: int = 1

    @property
    def label(self) -> str:
        return self.expression.label

    @property
    def short_label(self) -> str:
        """The label, with `x` for `factor(x, ...)`."""
        expression = self.expression
        return str(expression.variables[0]) if expression.is_declared_factor else self.label

    def names(self, every_level: bool) -> list[str]:
        if self.levels is None:
            numbered = [f"{self.label}[{k + 1}]" for k in range(self.width)]
            return numbered if self.width > 1 else [self.label]
        if every_level:
            return [f"{self.label}[{level}]" for level in self.levels]
        return [f"{self.label}[T.{level}]" for level in self.levels[1:]]

    def encode(self, value: Any, strict: bool = True) -> np.ndarray:
        """Level numbers or numeric columns, with NaN for what is unusable unless `strict`."""
        if self.levels is not None:
            return _level_numbers(self.label, value, self.levels, strict)[:, None]
        numbers = np.asarray(value, dtype=float).reshape(len(value), self.width)
        finite = np.isfinite(numbers)
        if finite.all():
            return numbers
        if strict:
            raise LogitkitError(
                f"`{self.label}` is infinite or undefined in {(~finite).any(axis=1).sum():,} of "
                "the rows. The usual causes are the log of 0 or of a negative number, and "
                "division by 0. Correct or drop those rows, or choose another transform."
            )
        return np.where(finite, numbers, np.nan)


@dataclass(frozen=True, eq=False)
class Term:
    """A product of factors, and where its columns lie in the design matrix."""

    factors: tuple[Factor, ...]
    every_level: tuple[bool, ...]
    columns: slice

    @property
    def variables(self) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(v for f in self.factors for v in f.expression.variables))

    @property
    def positions(self) -> list[int]:
        return list(range(self.columns.start, self.columns.stop))


@dataclass(frozen=True, eq=False)
class Design:
    """How rows of data become rows of the design matrix. `terms` leaves out the intercept."""

    intercept: bool
    terms: dict[str, Term]
    columns: list[str]
    variables: list[Any]
    levels: dict[Any, list[Any]]  # of the variables that are categories, baseline first
    numeric: set[Any]  # the variables that were stored as numbers

    @property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(f for term in self.terms.values() for f in term.factors))

    def terms_with(self, variable: Any) -> list[str]:
        return [label for label, term in self.terms.items() if variable in term.variables]

    def positions(self, labels: list[str]) -> list[int]:
        return [j for label in labels for j in self.terms[label].positions]

    def unlearned(self) -> list[Product]:
        """The terms as the formula gave them, to be learned from other rows."""
        fresh = {factor: factor.expression.unlearned() for factor in self.factors}
        return [tuple(fresh[factor] for factor in term.factors) for term in self.terms.values()]

    def matrix(self, data: pd.DataFrame, strict: bool = True) -> np.ndarray:
        """The design matrix for new rows. A row with a missing predictor is all NaN."""
        columns = {name: self._like_before(column(data, name)) for name in self.variables}
        complete = np.ones(len(data), dtype=bool)
        for values in columns.values():
            complete &= values.notna().to_numpy()
        if not complete.any():
            return np.full((len(data), len(self.columns)), np.nan)
        columns = {name: take(values, complete) for name, values in columns.items()}
        for factor in self.factors:
            # In I(sex == "F") a new spelling such as "female" would pass for the other level.
            if strict and not factor.expression.is_column and ".str." not in factor.label:
                for name in set(factor.expression.variables) & set(self.levels):
                    _level_numbers(name, columns[name], self.levels[name], strict)
        encoded = {f: f.encode(f.expression.compute(columns), strict) for f in self.factors}
        X = self.assemble(encoded, int(complete.sum()))
        for values in () if strict else encoded.values():
            X[np.isnan(values).any(axis=1)] = np.nan
        if complete.all():
            return X
        aligned = np.full((len(data), X.shape[1]), np.nan, order="F")
        aligned[complete] = X
        return aligned

    def _like_before(self, values: pd.Series) -> pd.Series:
        values = standard(values)
        if values.name not in self.numeric or values.dtype == float:
            return values
        if values.dtype.kind != "b" and any(isinstance(v, str) for v in values.dropna()[:1]):
            raise LogitkitError(
                f"`{values.name}` held numbers when the model was fitted, and now holds text: "
                f"{listing(values.dropna().unique())}. Convert it with pd.to_numeric."
            )
        if values.dtype.kind in "mM":
            raise LogitkitError(f"`{values.name}` held numbers in the fit, and now holds dates.")
        return values.astype(float)

    def assemble(self, encoded: Mapping[Factor, np.ndarray], rows: int) -> np.ndarray:
        X = np.empty((rows, len(self.columns)), order="F")
        X[:, : self.intercept] = 1
        for term in self.terms.values():
            choices = [
                list(encoded[f].T)
                if f.levels is None
                else [encoded[f][:, 0] == k for k in range(not every, len(f.levels))]
                for f, every in zip(term.factors, term.every_level, strict=True)
            ]
            for j, parts in enumerate(product(*reversed(choices)), start=term.columns.start):
                X[:, j] = parts[0]
                for part in parts[1:]:
                    with np.errstate(over="ignore"):
                        X[:, j] *= part
        return X


def take(values: Any, keep: np.ndarray) -> Any:
    """The rows marked in `keep`, renumbered, and as plain booleans if none is missing now."""
    if not keep.all():
        values = values[keep]
        values = values.reset_index(drop=True) if isinstance(values, pd.Series) else values
    return values.astype(bool) if isinstance(values.dtype, pd.BooleanDtype) else values


def _level_numbers(label: str, value: pd.Series, levels: list[Any], strict: bool) -> np.ndarray:
    codes, seen = pd.factorize(value, use_na_sentinel=False)
    number = {level: k for k, level in enumerate(levels)}
    if strict and (unseen := [plain(level) for level in seen if level not in number]):
        raise LogitkitError(
            f"`{label}` has {listing(unseen)}, which the model never saw, so it has no estimate "
            f"for those rows. Its levels are {listing(levels, 12)}."
        )
    return np.array([number.get(level, np.nan) for level in seen], dtype=float)[codes]


def _levels(values: pd.Series) -> list[Any]:
    """The levels that occur, in the column's own order."""
    return [plain(level) for level in pd.factorize(values, sort=True)[1]]


def _learn_factor(expression: Expression, value: Any, nobs: float) -> Factor:
    label = expression.label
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


def learn_design(
    products: list[Product], intercept: bool, columns: Columns, keep: np.ndarray, counts: np.ndarray
) -> tuple[Design, np.ndarray]:
    """Work out the design from the rows in `keep`, and return it with their matrix."""
    expressions, nobs = dict.fromkeys(e for term in products for e in term), counts @ keep
    values = {e: compute_on(e, columns, keep, counts) for e in expressions}
    factors = {e: _learn_factor(e, value, nobs) for e, value in values.items()}

    names, terms, rows = ["Intercept"] * intercept, {}, int(keep.sum())
    spanned: set[frozenset] = {frozenset()} if intercept else set()
    for term in products:
        # A factor loses its baseline column where earlier terms span the term without that factor.
        every = tuple(frozenset(term) - {e} not in spanned for e in term)
        categories = [e for e in term if factors[e].levels]
        if all(every) and len(categories) == len(term) and frozenset() in spanned:
            raise LogitkitError(
                f"`{':'.join(e.label for e in term)}` alone repeats the intercept. "
                f"Write {' * '.join(e.text for e in term)}."
            )
        parts = [factors[e].names(flag) for e, flag in zip(term, every, strict=True)]
        width = len(names) + prod(map(len, parts))
        label = ":".join(e.label for e in term)
        if width > MAX_COLUMNS or width * rows > MAX_CELLS:
            raise LogitkitError(
                f"With `{label}` the model has {width:,} coefficients for {rows:,} rows. The "
                f"limits are {MAX_COLUMNS:,} coefficients, and {MAX_CELLS:,} for coefficients "
                "times rows. Use fewer terms or levels, or a sample of the rows."
            )
        # The columns of x:g add up to x, so they span that too.
        for size in range(len(categories) + 1):
            spanned |= {frozenset(term) - {*some} for some in combinations(categories, size)}
        terms[label] = Term(tuple(factors[e] for e in term), every, slice(len(names), width))
        names += [":".join(reversed(combination)) for combination in product(*reversed(parts))]
    if not names:
        raise LogitkitError("The formula has no terms, not even an intercept.")
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise LogitkitError(f"Two coefficients would be named `{twice}`. Rename that column.")

    variables = list(dict.fromkeys(v for e in expressions for v in e.variables))
    levels = {
        name: _levels(take(columns[name], keep))
        for name in variables
        if is_categorical(columns[name])
    }
    for expression, factor in factors.items():
        if factor.levels and expression.is_declared_factor:
            levels[expression.variables[0]] = factor.levels
    numeric = {name for name in variables if columns[name].dtype == float}
    design = Design(intercept, terms, names, variables, levels, numeric)
    return design, design.assemble({f: f.encode(values[e]) for e, f in factors.items()}, rows)
