"""Reading numbers out of whatever Python, NumPy or pandas object holds them."""

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from logitkit.practice.form import wrong_type
from logitkit.practice.verdict import Unreadable
from logitkit.scoring.classification import Confusion

#: The most numbers in one answer. The largest that a question can ask for is one a row.
MOST_VALUES = 20_000

_TOO_BIG = f"That holds more than {MOST_VALUES:,} values, far more than the question asks for."
_NOT_FINITE = (
    "That holds a missing or infinite value. Look for a division by zero, the logarithm of a "
    "number that is not positive, or a selection with no rows in it."
)


def label(value: Any) -> str:
    """Spell a label or a choice in one way, whatever its type, case and spacing.

    Examples
    --------
    >>> label(" Rural "), label(True), label(2.0)
    ('rural', 'yes', '2')
    """
    text = f"{value:g}" if isinstance(value, float) else str(value)
    text = " ".join(text.casefold().split())
    return {"true": "yes", "false": "no"}.get(text, text)


def in_order(value: Any, rows: Sequence | None, columns: Sequence | None) -> Any:
    """Put a labelled answer in the question's order. Other labels, or none, go by position."""
    if isinstance(value, Confusion) and columns is not None:
        value = value.counts
    if isinstance(value, dict) and len(value) <= MOST_VALUES:
        nested = all(isinstance(part, dict) for part in value.values())
        value = pd.DataFrame(value).T if nested else pd.Series(value)
    if not isinstance(value, pd.Series | pd.DataFrame) or rows is None or value.size > MOST_VALUES:
        return value
    if columns is not None and value.ndim == 1 and value.index.nlevels == 2:
        value = value.unstack() if value.index.is_unique else value  # as groupby gives it
    if value.ndim == 2 and _order(value.index, rows) is None and _order(value.columns, rows):
        # Where rows and columns share their labels, these columns may be the columns after all.
        value = value if columns is not None and _order(value.columns, columns) else value.T
    if order := _order(value.index, rows):
        value = value.iloc[order]
    if value.ndim == 2 and columns is not None and (order := _order(value.columns, columns)):
        value = value.iloc[:, order]
    return value


def _order(found: Sequence, wanted: Sequence) -> list[int] | None:
    have, want = [label(name) for name in found], [label(name) for name in wanted]
    return [have.index(name) for name in want] if sorted(have) == sorted(want) else None


def numbers(value: Any) -> np.ndarray:
    """Copy a value's numbers into a float array, so that its own `==` never gets a say."""
    room = MOST_VALUES

    def read(item: Any, depth: int) -> Any:
        nonlocal room
        if isinstance(item, np.ndarray | pd.Series | pd.DataFrame | pd.Index):
            if item.size > room:
                raise Unreadable(_TOO_BIG)
            array = np.asarray(item)
            if array.dtype.kind in "biuf":
                room -= array.size
                return array
            item = array.tolist()
        if isinstance(item, list | tuple | range | pd.api.extensions.ExtensionArray):
            if len(item) > room or depth > 3:
                raise Unreadable(_TOO_BIG)
            return [read(part, depth + 1) for part in item]
        room -= 1
        if isinstance(item, Real | Decimal | np.bool_):
            return float(item)
        if item is pd.NA:
            return np.nan
        if isinstance(item, str):
            raise Unreadable("That is text, or holds text. Give numbers, with no quotation marks.")
        raise wrong_type(item, "numbers")

    try:
        result = np.array(read(value, 0), dtype=float)
    except OverflowError:
        raise Unreadable(_NOT_FINITE, "not_a_number") from None
    except ValueError:
        raise Unreadable("The rows of that answer are not all the same length.") from None
    if not np.isfinite(result).all():
        raise Unreadable(_NOT_FINITE, "not_a_number")
    return result
