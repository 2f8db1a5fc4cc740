"""The design matrix: a column for each coefficient, built the same way for old and new rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError, listing
from logitkit.formula.algebra import Product
from logitkit.formula.columns import column, plain, standard
from logitkit.formula.expression import Expression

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
    """How rows of data become rows of the design matrix.

    `terms` leaves out the intercept, and the `offsets`, which are added with no coefficient.
    """

    intercept: bool
    terms: dict[str, Term]
    columns: list[str]
    variables: list[Any]
    levels: dict[Any, list[Any]]  # of the variables that are categories, baseline first
    numeric: set[Any]  # the variables that were stored as numbers
    offsets: tuple[Factor, ...] = ()

    @property
    def factors(self) -> list[Factor]:
        in_terms = dict.fromkeys(f for term in self.terms.values() for f in term.factors)
        return [*in_terms, *self.offsets]

    def offsets_with(self, variable: Any) -> list[str]:
        return [f.label for f in self.offsets if variable in f.expression.variables]

    def terms_with(self, variable: Any) -> list[str]:
        return [label for label, term in self.terms.items() if variable in term.variables]

    def positions(self, labels: list[str]) -> list[int]:
        return [j for label in labels for j in self.terms[label].positions]

    def unlearned(self) -> list[Product]:
        """The terms as the formula gave them, to be learned from other rows."""
        fresh = {factor: factor.expression.unlearned() for factor in self.factors}
        products = [*(term.factors for term in self.terms.values()), *zip(self.offsets)]
        return [tuple(fresh[factor] for factor in factors) for factors in products]

    def matrix(self, data: pd.DataFrame, strict: bool = True) -> np.ndarray:
        """The design matrix for new rows. A row with a missing predictor is all NaN."""
        return self.rows(data, strict)[0]

    def rows(self, data: pd.DataFrame, strict: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The design matrix for new rows, and each row's offset."""
        offset = np.zeros(len(data))
        columns = {name: self._like_before(column(data, name)) for name in self.variables}
        complete = np.ones(len(data), dtype=bool)
        for values in columns.values():
            complete &= values.notna().to_numpy()
        if not complete.any():
            return np.full((len(data), len(self.columns)), np.nan), offset
        columns = {name: take(values, complete) for name, values in columns.items()}
        for factor in self.factors:
            # In I(sex == "F") a new spelling such as "female" would pass for the other level.
            if strict and not factor.expression.is_column and ".str." not in factor.label:
                for name in set(factor.expression.variables) & set(self.levels):
                    _level_numbers(name, columns[name], self.levels[name], strict)
        encoded = {f: f.encode(f.expression.compute(columns), strict) for f in self.factors}
        X, offset[complete] = self.assemble(encoded, int(complete.sum()))
        for values in () if strict else encoded.values():
            X[np.isnan(values).any(axis=1)] = np.nan
        if complete.all():
            return X, offset
        aligned = np.full((len(data), X.shape[1]), np.nan, order="F")
        aligned[complete] = X
        return aligned, offset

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

    def assemble(self, encoded: Mapping[Factor, np.ndarray], rows: int) -> tuple[np.ndarray, ...]:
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
        return X, sum((encoded[f][:, 0] for f in self.offsets), np.zeros(rows))


def take(values: Any, keep: np.ndarray) -> Any:
    """The rows marked in `keep`, renumbered, and as plain booleans if none is missing now."""
    if not keep.all():
        if isinstance(values, pd.Series):
            values = pd.Series(values.array[keep], None, values.dtype, values.name, copy=False)
        else:
            values = values[keep]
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
