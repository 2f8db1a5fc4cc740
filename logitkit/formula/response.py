"""Turn an outcome, however it is coded, into 1 for the event and 0 for the other value."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError, listing, literal, suggestion
from logitkit.formula.columns import plain, quoted

# Codings that say for themselves which value is the event: (other value, event).
_OBVIOUS = [("0", "1"), ("false", "true"), ("no", "yes")]


class Predicted(pd.Series):
    """A Series of predictions. `attrs["predicts"]` is their outcome's name and its event.

    `1 - p` and `-p` are no longer about that event, and come back as plain Series.
    """

    @property
    def _constructor(self) -> type["Predicted"]:
        return Predicted

    def __rsub__(self, other: Any) -> pd.Series:
        return other - pd.Series(self.array, self.index, name=self.name)

    def __neg__(self) -> pd.Series:
        return 0 - self


def _key(value: Any) -> str:
    """Spell a value so that "Yes" meets " yes", and 2 meets 2.0 and "2"."""
    return str(plain(value)).strip().casefold()


def code_response(values: pd.Series, event: Any = None) -> tuple[np.ndarray, Any]:
    """Return the outcome as an array of 0, 1 and NaN, and the value that counts as 1.

    Examples
    --------
    >>> code_response(pd.Series(["No", "yes ", None]))
    (array([ 0.,  1., nan]), 'yes')
    """
    name = "the outcome" if values.name is None else f"`{values.name}`"
    is_one = event is None or (isinstance(event, int) and event == 1)
    if is_one and isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf":
        y = values.to_numpy(dtype=float)
        if ((y == 0) | (y == 1) | np.isnan(y)).all():
            return y, True if values.dtype.kind == "b" else 1

    codes, seen = pd.factorize(values)
    keys = [_key(value) for value in seen[:1000]]
    spelling = {key: plain(value) for key, value in zip(keys, seen, strict=False) if key}
    spelling = {key: v.strip() if isinstance(v, str) else v for key, v in spelling.items()}
    if len(spelling) > 2 or len(seen) > len(keys):
        raise LogitkitError(_too_many(name, values))

    if event is not None:
        wanted = _key(event)
        if wanted not in spelling and isinstance(event, Real | np.bool_):
            # True and 1 are one value to Python, and so are False and 0.
            wanted = next((key for key, value in spelling.items() if value == event), wanted)
        # Test rows may hold no event, where the coding itself says what one would be.
        if wanted not in spelling and not any({wanted, *spelling} <= {*p} for p in _OBVIOUS):
            raise LogitkitError(
                f"event={listing([event])} never occurs in {name}. "
                + suggestion(event, spelling.values())
            )
    else:
        wanted = next((pair[1] for pair in _OBVIOUS if set(spelling) <= set(pair)), "")
        if not wanted and len(spelling) == 1:
            raise LogitkitError(
                f"{name} has only one value, {listing(spelling.values())}. "
                "Both outcomes must occur."
            )
        if not wanted:
            both = sorted(spelling.values(), key=str)
            raise LogitkitError(
                f"{name} has the values {listing(both)}, and nothing says which is the event. "
                f"Pass event={listing(both[:1])} or event={listing(both[1:])}."
            )
    coding = np.array([*(key == wanted if key else np.nan for key in keys), np.nan])
    return coding[codes], spelling.get(wanted, wanted if event is None else event)


def _too_many(name: str, values: pd.Series) -> str:
    counts = values.value_counts()
    counts = counts[counts > 0]
    shown = ", ".join(f"{listing([plain(v)])} in {n:,}" for v, n in counts.head(8).items())
    advice = (
        "If they are all real outcomes, keep every row: fit statsmodels' OrderedModel if they have "
        "an order and its MNLogit if not, or set one against the rest, as in "
        f"{quoted(values.name or 'y')} == {literal(plain(counts.index[0]))}. "
        "Correct a value that is a typing error, and make one missing only if it stands for that."
    )
    if pd.api.types.is_numeric_dtype(values) and len(counts) > 4:
        advice = (
            "If each row counts the events in a group, give the group sizes as trials=, and "
            "multiply a proportion by the group size first. For a rating, fit statsmodels' "
            "OrderedModel, and for a measurement its OLS."
        )
    return (
        f"{name} must have two values, and has {len(counts):,}: {shown} of the rows"
        f"{', and more' if len(counts) > 8 else ''}. {advice}"
    )
