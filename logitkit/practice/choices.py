"""Answers that are picked from a list."""

import re
from collections.abc import KeysView, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import listing
from logitkit.practice.arrays import label
from logitkit.practice.form import Form, wrong_type
from logitkit.practice.verdict import Unreadable


class Choice(Form):
    """One of the options or, with `several=True`, all of those that apply.

    Examples
    --------
    >>> Choice("a", "b", "c").plain("(B)")
    'b'
    >>> Choice("a", "b", "c", several=True).plain("C, a")
    ['a', 'c']
    """

    def __init__(self, *options: Any, several: bool = False) -> None:
        self.options, self.several = options, several
        self._spellings = {_spelling(option): label(option) for option in options}
        self._lettered = all(len(option) == 1 and option.isalpha() for option in self._spellings)

    def plain(self, value: Any) -> Any:
        wanted = f"{'a list drawn from' if self.several else 'one of'} {listing(self.options, 12)}"
        if isinstance(value, str) and self.several and _spelling(value) not in self._spellings:
            value = self._split(value[:1000])
        if isinstance(value, np.ndarray | pd.Series | pd.Index):
            value = np.ravel(value)[:1000].tolist()
        is_many = isinstance(value, list | tuple | set | frozenset | KeysView)
        picks = value if is_many else [value]
        if len(picks) > len(self.options) or (len(picks) != 1 and not self.several):
            raise Unreadable(f"Give {wanted}.")
        for pick in picks:
            if not isinstance(pick, str | Real | np.bool_):
                raise wrong_type(pick, wanted)
            if _spelling(pick) not in self._spellings:
                raise Unreadable(f"That is not among the options. Give {wanted}.")
        chosen = sorted({self._spellings[_spelling(pick)] for pick in picks})
        return chosen if self.several else chosen[0]

    def _split(self, text: str) -> list[str]:
        """Read several options from one string, such as "a, c", "a and c" or "ac"."""
        parts = [part for part in re.split(r"[,;&]|\band\b", text.lower()) if part.strip()]
        if self._lettered:
            parts = re.findall(r"[^\s().]", "".join(parts))
        return parts or [text]

    def agree(self, answer: Any, expected: Any) -> bool:
        return bool(answer == expected)

    def diagnose(
        self, answer: Any, expected: Any, known: Mapping[str, tuple[Any, str]]
    ) -> tuple[str, str | None] | None:
        """Explain each misjudged statement by the known mistake that misjudges it alone."""
        found = self.misjudged(answer, expected, known)
        if not found or len(found) < len(set(answer) ^ set(expected)):
            return None
        return " ".join(found.values()), next(iter(found))

    def misjudged(
        self, answer: Any, expected: Any, known: Mapping[str, tuple[Any, str]]
    ) -> dict[str, str]:
        """Give the name and message for each misjudged statement that has them, in order."""
        if not (self.several and self._lettered):
            return {}
        found: dict[str, tuple[str, str]] = {}
        for name, (wrong, message) in known.items():
            differs = set(wrong) ^ set(expected)
            if len(differs) == 1 and differs <= set(answer) ^ set(expected):
                found.setdefault(differs.pop(), (name, message))
        return dict(found[letter] for letter in sorted(found))


def _spelling(option: Any) -> str:
    return label(option).strip("(). ").replace(" ", "")
