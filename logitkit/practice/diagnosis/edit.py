"""One slip, as a change to a key's working and as words for the student."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from logitkit.practice.diagnosis.working import Changes

Kind = Literal["rows", "model", "label", "formula"]

_LONGEST_QUOTE = 70
_QUOTABLE = ast.BinOp | ast.Compare | ast.Call | ast.Subscript


@dataclass(frozen=True, eq=False)
class Edit:
    """Replacements for some expressions.

    Attributes
    ----------
    words
        What a student did who made this slip, to follow "you". Without them, the code is quoted.
    rarity
        From 0 for the commonest slips, which are tried first, to about 5.
    partly
        Whether the slip was made in only one of the places where it could be.
    is_scale
        Whether it is a mere change of size. Many slips look like that, so it is never sure.
    """

    kind: Kind
    changes: Changes
    words: str = ""
    rarity: float = 1
    partly: bool = False
    is_scale: bool = False

    def told(self, parents: Mapping[ast.AST, ast.AST]) -> str:
        """Say what the student did and, where that is not plain, in which expression."""
        old, new = next(iter(self.changes.items()))
        if not self.words:
            return instead(quote(new), quote(old))
        # A bare number means little. One that the words withhold is part of the answer.
        is_bare = isinstance(getattr(old, "value", None), int | float) and len(self.changes) == 1
        if not (f"of `{quote(old)}`" in self.words if is_bare else self.partly):
            return self.words
        around = parents[old]
        while isinstance(around, ast.keyword | ast.UnaryOp | ast.Attribute | ast.Tuple):
            around = parents[around]
        if isinstance(around, _QUOTABLE) and "…" not in quote(around):
            return f"{self.words} in `{quote(around)}`"
        return self.words + " in one place" * self.partly

    def name(self) -> str:
        """Give a name under which the instructor's report can count this slip."""
        old, new = next(iter(self.changes.items()))
        words = self.words or instead(quote(new), quote(old))
        words = words.replace(" in place of ", " for ").removeprefix("used ")
        for sign, word in _SIGNS.items():
            words = words.replace(sign, f" {word} ")
        return re.sub(r"\W+", "_", words.lower()).strip("_")[:_LONGEST_QUOTE]


_SIGNS = {"**": "power", "*": "times", "/": "over", "+": "plus", "-": "minus"}
_SIGNS |= {">": "above", "<": "below", "=": "equal", "~": "not"}


def instead(new: object, old: object) -> str:
    """Word the use of one thing for another."""
    return f"used `{new}` in place of `{old}`"


def quote(node: ast.expr) -> str:
    """Write an expression as the course would, without its middle if it is long."""
    text = ast.unparse(node).replace("'", '"')
    half = _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} … {text[-half:]}"


def fixed(value: Any) -> ast.expr:
    """Make an expression of any object. The working is never compiled, so any will do."""
    return ast.Constant(value)


def call(function: Any, *arguments: ast.expr) -> ast.expr:
    """Make the expression that calls this function."""
    return ast.Call(fixed(function), list(arguments), [])


def everywhere_and_once(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Where the same words fit several places, make the slip in all of them, then in each."""
    alike: dict[Any, list[Edit]] = defaultdict(list)
    for edit in edits:
        alike[edit.words or edit, edit.rarity].append(edit)
    for group in alike.values():
        changes = {old: new for edit in group for old, new in edit.changes.items()}
        yield replace(group[0], changes=changes)
        if len(group) > 1:
            yield from (replace(edit, rarity=edit.rarity + 1.5, partly=True) for edit in group)
