"""What the caller of `read` asked for, checked once."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from logitkit.errors import LogitkitError

#: The usual marks for a missing value. "None" is not one: it is a common answer.
MISSING = frozenset(
    ["", "NA", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
    + [".", "..", "-", "--", "–", "—", "?"]
    + ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
)


def several(values: Any) -> list[Any]:
    """Let one value stand for a list of one."""
    return list(values) if isinstance(values, Iterable) and type(values) is not str else [values]


@dataclass(frozen=True)
class Options:
    """The options of `read`. Its `text` is split into `all_text` and the columns in `text`."""

    table: str | None
    header: int | None
    skip: frozenset[int]
    separator: str | None
    decimal: str | None
    missing: frozenset[str]
    keep: frozenset[str]
    encoding: str | None
    all_text: bool
    text: list[str]

    def __post_init__(self) -> None:
        header, separator = self.header, self.separator
        if header is not None and header is not False and (type(header) is not int or header < 1):
            raise LogitkitError(
                f"header={header!r} is not a line number. For names on the first line, pass "
                "header=1. For a file without names, pass header=False."
            )
        if any(type(line) is not int or line < 1 or line == header for line in self.skip):
            raise LogitkitError(
                "skip= takes a list of line numbers, counting from 1, other than the header's."
            )
        if separator is not None and (type(separator) is not str or len(separator.encode()) != 1):
            raise LogitkitError(f'separator={separator!r} is not one character, such as ";".')
        if self.decimal not in (None, ".", ","):
            raise LogitkitError(f'decimal={self.decimal!r} is not a decimal mark, "." or ",".')
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise LogitkitError(
                f'encoding={self.encoding!r} is unknown. Try one like "cp1250".'
            ) from None

    @property
    def gaps(self) -> frozenset[str]:
        """Every mark that stands for a missing value in this file."""
        return (MISSING | self.missing) - self.keep

    @property
    def codes(self) -> list[float]:
        """The numbers, such as -99, that stand for a missing value."""
        digits = {mark: mark.removeprefix("-").replace(".", "", 1) for mark in self.missing}
        return [float(mark) for mark in digits if digits[mark].isdecimal()]

    def skipping(self, lines: Iterable[int]) -> str:
        """The option to type for leaving these lines out, along with those left out already."""
        return f"skip={sorted(self.skip.union(map(int, lines)))}"
