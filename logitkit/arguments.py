"""Checks of the arguments that many functions share."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from logitkit.errors import LogitkitError, listing, suggestion


def critical_value(level: float, df: float = np.inf) -> float:
    """How many standard errors an interval reaches each way: 1.96 for a level of 0.95."""
    if not (isinstance(level, float | np.floating) and 0 < level < 1):
        raise LogitkitError(f"`level` must lie between 0 and 1, such as 0.95. Got {level!r}.")
    below = (1 + float(level)) / 2
    return float(ndtri(below) if df == np.inf else stdtrit(df, below))


def check_count(name: str, value: Any, low: int, high: int = 1_000_000, why: str = "") -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise LogitkitError(
            f"`{name}` must be a whole number from {low} to {high:,}{why}. Got {value!r}."
        )


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise LogitkitError(f"`{name}` can't be {listing([value])}. {suggestion(value, choices)}")


def generator(seed: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise LogitkitError(f"`seed` must be a whole number from 0. Got {seed!r}.") from None
