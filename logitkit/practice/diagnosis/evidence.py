"""How much it means that a student's numbers match those of a mistake."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np


def flat(plain: Any) -> np.ndarray:
    """Put a plain value's numbers in one row."""
    if isinstance(plain, list) and plain and isinstance(plain[0], list):
        return np.concatenate([flat(part) for part in plain])
    return np.array(plain, dtype=float, ndmin=1)


@lru_cache(maxsize=1024)
def _denominator(x: float) -> int | None:
    fraction = Fraction(x).limit_denominator(100_000)
    return fraction.denominator if abs(fraction - x) <= 1e-13 * abs(x) else None


def _grain(x: float, right: float) -> float:
    """Find how far apart numbers like x lie: 0.01 for 0.37, and 1/123 for 40/123 beside 41/123."""
    below = _denominator(x)
    if below is None:
        return max(10.0 ** int(Decimal(repr(float(x))).as_tuple().exponent), 1e-8 * abs(x))
    if 100_000 % below == 0:
        return next(10.0**-digits for digits in range(6) if 10**digits % below == 0)
    # Where the denominator is free to differ too, fractions lie much closer together.
    return 1 / min(math.lcm(below, _denominator(right) or 30 * below), 30 * below)


@dataclass(frozen=True)
class Miss:
    """A wrong answer beside the right one, each as a row of numbers."""

    answer: np.ndarray
    right: np.ndarray
    reach: np.ndarray  # how far rounding may have moved each number
    gap: np.ndarray
    is_decimal: np.ndarray  # a fraction such as 40/123 has not been rounded

    @classmethod
    def of(cls, answer: Any, right: Any) -> "Miss":
        """Compare two plain values of the same shape."""
        answer, right = flat(answer), flat(right)
        # Beyond a few dozen numbers, their count is evidence enough.
        reach = np.array([*map(_grain, answer[:40], right), *1e-8 * np.abs(answer[40:])]) / 2
        gap = np.maximum(np.abs(answer - right), reach) + 1e-300
        return cls(answer, right, reach, gap, np.abs(answer - answer.round(9)) <= 1e-13)

    def is_tight(self, wrong: Any) -> bool:
        """Say whether a mistake gives every digit of the answer, or 99.9% of its error."""
        allowed = np.maximum(1e-3 * self.gap, 1e-6 * np.abs(self.answer))
        apart = np.abs(self.answer - flat(wrong))
        return bool((apart <= np.maximum(allowed, self.reach * self.is_decimal)).all())

    def luck(self, wrong: np.ndarray) -> float:
        """Estimate the chance that an unrelated mistake of this size would match as well."""
        apart = np.abs(self.answer - wrong)
        chances = np.clip(np.maximum(apart, self.reach) / self.gap, 1e-9, 1)
        # Numbers move together, so one near match goes far to explain the others. Exact ones don't.
        is_exact = apart <= 1e-9 * np.abs(self.answer)
        return float(min(chances.min(), chances[is_exact].prod()))

    def is_near(self, wrong: Any) -> bool:
        """Say whether a mistake lands near enough to the answer to have had that chance."""
        return bool(np.abs((self.answer - flat(wrong)) / self.gap).max() <= 2)
