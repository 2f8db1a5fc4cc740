"""Multiply out the right side of a formula: `a * b` is `a + b + a:b`.

The limit on terms holds at every step, so `.^8` is refused long before it is written out.
"""

import re
from collections.abc import Iterable
from typing import Any

from logitkit.errors import LogitkitError
from logitkit.formula.expression import Expression, as_typed

MAX_COLUMNS = 1_000

Product = tuple[Expression, ...]

_NESTING = (
    "Put {0} inside a function, as in I(a {0} b). Outside one it would mean nesting, which is "
    "written a + a:b."
)
_RANDOM = "logitkit fits no random effects. For rows that come in clusters, see lk.cluster_robust."
_COMPARISON = "The formula has a stray {0}. Write a comparison as I(age > 50)."
_STRAY = {"/": _NESTING, "%in%": _NESTING, "|": _RANDOM, "||": _RANDOM}
_STRAY |= dict.fromkeys(["<", ">", "=", "!=", "~"], _COMPARISON)


class Algebra:
    """Reads `parts` from the left. Each method reads an operator tighter than the one before."""

    def __init__(self, formula: str, parts: list[str], names: list[Any], dot: list[str]) -> None:
        self.formula, self.parts, self.names, self.dot = formula, [*parts, ""], names, dot
        self.at, self.intercept = 0, True
        self.made: dict[str, Expression] = {}

    def terms(self) -> list[Product]:
        """Main effects first, then pairs and so on, as in R."""
        terms = self._sum()
        self._expect("")
        return sorted(terms, key=len)

    def _sum(self) -> list[Product]:
        terms: list[Product] = []
        sign = self._take("+", "-") or "+"
        while sign:
            sign = (sign == "+" and self._take("+", "-")) or sign  # as in x + -1
            if number := self._take("0", "1"):
                self.intercept = (sign, number) in (("+", "1"), ("-", "0"))
            elif sign == "+":
                terms = _distinct([*terms, *self._crossing()])
            else:
                removed = set(map(frozenset, self._crossing()))
                terms = [term for term in terms if frozenset(term) not in removed]
            sign = self._take("+", "-")
        return terms

    def _crossing(self) -> list[Product]:
        terms = self._interaction()
        while self._take("*"):
            others = self._interaction()
            terms = _distinct([*terms, *others, *_times(terms, others, typed=True)])
        return terms

    def _interaction(self) -> list[Product]:
        terms = self._power()
        while self._take(":"):
            terms = _times(terms, self._power(), typed=True)
        return terms

    def _power(self) -> list[Product]:
        start = self.at
        terms = base = self._operand()
        if self._take("^", "**"):
            power = self._word()
            if len(base) < 2 or not re.fullmatch(r"[1-9]\d*", power):
                typed = as_typed("".join(self.parts[start : self.at]), self.names)
                raise LogitkitError(
                    f"In a formula, {typed} is not a power: it would add no term. Write I({typed})."
                )
            for _ in range(min(int(power), len(base)) - 1):
                terms = _times(terms, base)
        return terms

    def _operand(self) -> list[Product]:
        if self._take("("):
            terms = self._sum()
            self._expect(")")
            return terms
        if self._take("."):
            return _distinct(self._expression(alias) for alias in self.dot)
        return [self._expression(self._word().removeprefix("{").removesuffix("}"))]

    def _word(self) -> str:
        if not re.search(r"\w", self.parts[self.at]):
            self._expect("an operand")
        return self._take(self.parts[self.at])

    def _expression(self, code: str) -> Product:
        expression = Expression(code, self.names)
        return (self.made.setdefault(expression.code, expression),)

    def _take(self, *wanted: str) -> str:
        found = self.parts[self.at] in wanted
        self.at += found
        return self.parts[self.at - 1] if found else ""

    def _expect(self, wanted: str) -> None:
        if (found := self.parts[self.at]) != wanted:
            raise LogitkitError(
                _STRAY.get(found, "").format(found)
                or f'The formula "{self.formula}" can\'t be read. Join terms with +, close every '
                "bracket, and put arithmetic inside I(...), as in I(age - 50)."
            )
        self.at += 1


def _times(left: list[Product], right: list[Product], typed: bool = False) -> list[Product]:
    if typed and left == right and list(map(len, left)) == [1]:
        raise LogitkitError(f"For the square of {left[0][0].text} write I({left[0][0].text}^2).")
    return _distinct(tuple(dict.fromkeys(a + b)) for a in left for b in right)


def _distinct(terms: Iterable[Product]) -> list[Product]:
    seen: dict[frozenset, Product] = {}
    for term in terms:
        seen.setdefault(frozenset(term), term)
        if len(seen) > MAX_COLUMNS:
            raise LogitkitError(
                f"The formula has more than {MAX_COLUMNS:,} terms, which is the limit. Use fewer "
                "columns, or interactions of a lower order."
            )
    return list(seen.values())
