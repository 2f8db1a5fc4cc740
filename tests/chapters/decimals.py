"""Find the decimal figures in prose that no output supports.

A figure that the author supplies, not the code, is marked in its own cell: `<!-- given: 0.05 -->`.
"""

import re
from decimal import Decimal

from tests.chapters.reading import FENCED

GIVEN = re.compile(r"<!--\s*given:(.*?)-->", re.DOTALL)
SECTIONS = re.compile(r"\b[Ss]ections?\s+(\d+\.\d+(?:(?:,|,?\s+(?:and|or|to))\s+\d+\.\d+)*)")
_LABELS = re.compile(r"^#+ [\d.]+|Your turn \d\.\d+|\]\([^)]*\)", re.MULTILINE)
_QUOTED = re.compile(
    r"(?P<sign>(?<![\w)}.%])-)?(?<![\w.])(?P<digits>\d+(?:,\d{3})*\.\d+)(?!\.?\d)"
    r"(?:e(?P<e>[-+]?\d+)|\s*\\times\s*10\^\{?(?P<power>-?\d+)\}?)?"
    r"(?P<percent>\$?\\?%|\s+per\s?cent|\s+points?)?"
)
_PRINTED = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+|(?=e))(?:e[-+]?\d+)?(?![a-z])%?")


def unsupported(prose, outputs, nearby=None):
    """List the decimals in `prose` that are neither given nor a rounding of one in `outputs`.

    A figure of one or two digits would match something somewhere by luck, so it must be among the
    `nearby` outputs where those are named.
    """
    given = {word.strip("-−,%") for marked in GIVEN.findall(prose) for word in marked.split()}
    anywhere = _values(outputs)
    near = anywhere if nearby is None else _values(nearby)
    for pattern in (GIVEN, FENCED, SECTIONS, _LABELS):
        prose = pattern.sub(" ", prose)
    return [
        quoted[0]
        for quoted in _QUOTED.finditer(prose.replace("−", "-"))
        if quoted["digits"] not in given
        and not _agrees(
            quoted, anywhere if len(quoted["digits"].replace(".", "").lstrip("0")) > 2 else near
        )
    ]


def quotes(prose, number):
    """Whether the words of `prose` give `number`: exactly, or to two digits or more."""
    prose = FENCED.sub(" ", GIVEN.sub(" ", prose)).replace("−", "-")
    if number == int(number) and re.search(rf"(?<![\d.]){int(number)}(?!\.?\d)", prose):
        return True
    return any(
        len(quoted["digits"].replace(".", "").lstrip("0")) > 1
        and _agrees(quoted, {Decimal(number)})
        for quoted in _QUOTED.finditer(prose)
    )


def _values(outputs):
    return {
        Decimal(number.replace(",", "").rstrip("%")) / (100 if number.endswith("%") else 1)
        for number in _PRINTED.findall(outputs)
    }


def _agrees(quoted, shown):
    power = quoted["e"] or quoted["power"] or 0
    value = Decimal(f"{quoted['sign'] or ''}{quoted['digits'].replace(',', '')}e{power}")
    half_unit = Decimal(5).scaleb(value.as_tuple().exponent - 1)
    # "Falls by 0.3" fairly quotes -0.3, but "-0.3" never quotes 0.3.
    candidates = shown if quoted["sign"] else map(abs, shown)
    scales = (1, 100) if quoted["percent"] else (1,)
    return any(abs(value - c * scale) <= half_unit for c in candidates for scale in scales)
