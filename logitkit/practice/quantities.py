"""Numeric answers. Each kind of quantity knows its range and the mistakes that go with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from logitkit.errors import listing
from logitkit.practice.arrays import in_order, numbers
from logitkit.practice.form import Form
from logitkit.practice.mistakes import GENERAL
from logitkit.practice.verdict import Unreadable


@dataclass(frozen=True, kw_only=True)
class Number(Form):
    """One number, a row of numbers or a table of them.

    Parameters
    ----------
    within
        How far from the expected value an answer may be.
    relative
        The same as a share of the expected value. The wider of the two applies.
    length
        Ask for this many numbers in order, or with `...` for as many as the key has.
    labels
        Ask for one number for each label, such as `["low", "high"]`.
    columns
        With `labels` for its rows, ask for a table.

    Examples
    --------
    >>> Number(labels=["low", "high"]).plain({"High": 3, "Low": 1})
    [1.0, 3.0]
    """

    within: float = 0.001
    relative: float = 0.0
    length: int | EllipsisType | None = None
    labels: Sequence | None = None
    columns: Sequence | None = None

    _range: ClassVar[tuple[float, float]] = (-np.inf, np.inf)
    _outside: ClassVar[str] = ""

    def plain(self, value: Any) -> Any:
        if isinstance(value, bool | np.bool_):
            raise Unreadable("Give a number, not True or False.")
        try:
            array = numbers(in_order(value, self.labels, self.columns)).squeeze()
        except Unreadable as problem:
            if not isinstance(value, pd.DataFrame | pd.Series) or problem.mistake != "wrong_form":
                raise
            raise Unreadable(f"Give {self._shape(0)[1]}. {_described(value, problem)}") from None
        shape, wanted = self._shape(array.size)
        if array.shape != tuple(n for n in shape if n != 1) or array.size == 0:
            found = " by ".join(f"{n:,}" for n in array.shape) or "1"
            is_table = hasattr(value, "columns") and self.columns is None
            hint = " Pick out the column you need, by its name." if is_table else ""
            raise Unreadable(f"Give {wanted}. Your answer holds {found}.{hint}")
        return array.reshape(shape).tolist()

    def _shape(self, size: int) -> tuple[tuple[int, ...], str]:
        if self.labels is not None and self.columns is not None:
            words = f"a table with rows {listing(self.labels)} and columns {listing(self.columns)}"
            return (len(self.labels), len(self.columns)), f"{words}, without totals"
        if self.labels is not None:
            return (len(self.labels),), f"{len(self.labels)} numbers, for {listing(self.labels)}"
        if self.length is ...:
            return (size,), "a list or array of numbers"
        if self.length is not None:
            return (self.length,), f"{self.length:,} numbers"
        return (), "a single number"

    def agree(self, answer: Any, expected: Any) -> bool:
        return np.shape(answer) == np.shape(expected) and bool(self._close(answer, expected).all())

    def _close(self, answer: Any, expected: Any) -> np.ndarray:
        allowed = np.maximum(self.within, self.relative * np.abs(expected))
        return np.abs(np.subtract(answer, expected)) <= allowed

    def impossible(self, answer: Any) -> str:
        low, high = self._range
        return self._outside if np.min(answer) < low or np.max(answer) > high else ""

    def rounded(self, answer: Any, expected: Any, fewest: int) -> bool:
        if np.shape(answer) != np.shape(expected) or not np.any(answer):
            return False
        # Numbers of different sizes are seldom all rounded alike.
        ways = [np.equal(answer, np.round(expected, digits)) for digits in range(fewest, 7)]
        return bool(np.any([*ways, self._close(answer, expected)], axis=0).all())

    def diagnose(
        self, answer: Any, expected: Any, known: Mapping[str, tuple[Any, str]]
    ) -> tuple[str, str | None] | None:
        """Say which numbers of a row are wrong, when some are right."""
        if np.ndim(expected) != 1 or np.shape(answer) != np.shape(expected):
            return None
        if self.agree(sorted(answer), sorted(expected)):
            return GENERAL["wrong_order"], "wrong_order"
        close = self._close(answer, expected)
        if self.labels is None or not close.any():
            return None
        wrong = [name for name, right in zip(self.labels, close, strict=True) if not right]
        return f"Look again at what you gave for {listing(wrong)}. The rest is right.", None

    def tolerance(self) -> str:
        amount = np.format_float_positional(self.within, trim="-")
        share = f"{100 * self.relative:g}% of its size"
        if self.within and self.relative:
            return f"It is marked to within {amount}, or {share} if that is more."
        return f"It is marked to within {share if self.relative else amount}."

    def slips(self, expected: Any) -> dict[str, Any]:
        x = np.asarray(expected)
        with np.errstate(all="ignore"):
            found = self._slips(x)
        if x.ndim == 2 and x.shape[0] == x.shape[1] and not self.agree(x.T, x):
            found["transposed_table"] = x.T
        return {name: wrong.tolist() for name, wrong in found.items() if np.isfinite(wrong).all()}

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {}

    def _reversed(self, x: np.ndarray) -> np.ndarray:
        # Reversing a comparison also swaps the ends of its interval.
        is_interval = self.labels is not None and list(self.labels) == ["low", "high"]
        return x[::-1] if is_interval else x


def _described(value: pd.DataFrame | pd.Series, problem: Unreadable) -> str:
    """Say what a pandas object is, when it is not all numbers."""
    if value.ndim == 2:
        size = f"{len(value):,} by {value.shape[1]:,}"
        return f"Your answer is a table, {size}. Pick out the numbers you need, by their names."
    is_text = len(value) > 1 and all(isinstance(item, str) for item in value[:100])
    return "Your answer is a column of text." if is_text else str(problem)


@dataclass(frozen=True, kw_only=True)
class Count(Number):
    """A whole number, marked exactly."""

    within: float = 1e-6
    _outside = "A count is a whole number, and cannot be negative."

    def impossible(self, answer: Any) -> str:
        return "" if self.agree(answer, np.abs(np.round(answer))) else self._outside

    def tolerance(self) -> str:
        return "It must be exact."


class Probability(Number):
    """A probability, or any other proportion."""

    _range = (0, 1)
    _outside = "A probability or proportion lies between 0 and 1. Is yours a percentage, or odds?"

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "percent_for_proportion": 100 * x,
            "reversed_event": self._reversed(1 - x),
            "odds_for_probability": x / (1 - x),
            "log_odds_for_probability": np.log(x / (1 - x)),
        }


@dataclass(frozen=True, kw_only=True)
class PValue(Number):
    """A p-value, marked relative to its size because it may be tiny."""

    within: float = 0.0
    relative: float = 0.05
    _range = (0, 1)
    _outside = "A p-value lies between 0 and 1. Is yours the test statistic?"


class Odds(Number):
    """The odds of an event."""

    _range = (0, np.inf)
    _outside = "Odds cannot be negative. Are yours log odds?"

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "probability_for_odds": x / (1 + x),
            "reversed_event": self._reversed(1 / x),
            "log_odds_for_odds": np.log(x),
        }


class LogOdds(Number):
    """The log odds of an event."""

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "not_logged": np.exp(x),
            "reversed_event": self._reversed(-x),
            "probability_for_log_odds": 1 / (1 + np.exp(-x)),
            "log_base_10": x / np.log(10),
        }


class Coefficient(Number):
    """A coefficient, or any other log odds ratio."""

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {"not_logged": np.exp(x), "reversed_groups": self._reversed(-x)}


@dataclass(frozen=True, kw_only=True)
class RiskRatio(Number):
    """A ratio of two probabilities."""

    within: float = 0.01
    _range = (0, np.inf)
    _outside = "This ratio cannot be negative. Is yours a logarithm, or a difference?"

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {"reversed_groups": self._reversed(1 / x), "percent_change_for_ratio": 100 * (x - 1)}


class OddsRatio(RiskRatio):
    """A ratio of two odds."""

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {"not_exponentiated": np.log(x), **super()._slips(x)}


class Difference(Number):
    """A difference between two probabilities."""

    _range = (-1, 1)
    _outside = "A difference of probabilities lies between -1 and 1. Is yours in percentage points?"

    def _slips(self, x: np.ndarray) -> dict[str, np.ndarray]:
        return {"percent_for_proportion": 100 * x, "reversed_groups": self._reversed(-x)}
