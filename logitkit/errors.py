"""The one exception that logitkit raises on purpose, and helpers that word its messages."""

import json
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import takewhile
from os.path import dirname
from traceback import extract_tb


class LogitkitError(ValueError):
    """A refusal. Its message names the cause and says what to do next."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the line that was refused and the message, without our source."""
        ours, frames = dirname(__file__), extract_tb(self.__traceback__)
        theirs = takewhile(lambda frame: not frame.filename.startswith(ours), frames)
        lines = [f"Line {frame.lineno}: {frame.line}" for frame in theirs][-1:]
        return [*lines, f"LogitkitError: {self}"]


def listing(values: Iterable[object], most: int = 6) -> str:
    """Write values out for a message, with text in quotes.

    Examples
    --------
    >>> listing(["ash", "oak", 3], most=2)
    '"ash", "oak" and 1 more'
    """
    shown = [f'"{value}"' if isinstance(value, str) else str(value) for value in values]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def literal(value: object) -> str:
    """A value as it is typed in Python, with the double quotes that the course uses."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def ticked(names: Iterable[object], between: str = ", ") -> str:
    """Write names out for a message, each in backticks."""
    return between.join(f"`{name}`" for name in names)


def suggestion(name: object, choices: Iterable[object], likeness: float = 0.6) -> str:
    """Offer the choice nearest to a mistyped name or, with none near, list the choices.

    Examples
    --------
    >>> suggestion("Agee", ["age", "income"])
    'Did you mean "age"?'
    """
    choices = list(choices)
    folded = {str(choice).casefold(): choice for choice in choices}
    near = get_close_matches(str(name).casefold(), folded, n=1, cutoff=likeness)
    if near:
        return f"Did you mean {listing([folded[near[0]]])}?"
    return f"Choose from {listing(choices, most=15)}."
