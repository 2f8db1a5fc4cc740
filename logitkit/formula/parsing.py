"""Read a formula, as an R or a statsmodels user types it, into a response and terms.

Each column is first given a safe name such as `_0_`, so that no space, dot or keyword in a
column's name can confuse what follows.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from logitkit.errors import LogitkitError, suggestion
from logitkit.formula.algebra import Algebra, Product
from logitkit.formula.columns import quoted
from logitkit.formula.expression import CONSTANTS, Expression

TOKEN = re.compile(
    r"""Q\(\s*(?P<quote>["'])(?P<quoted>.*?)(?P=quote)\s*\) | `(?P<ticked>[^`]*)`
    | "[^"]*" | '[^']*' | \d+\.?\d*(?:[eE][-+]?\d+)? | (?P<name>[^\W\d][\w.]*)
    | %in% | %% | \*\* | && | \|\| | != | \s+ | .""",
    re.VERBOSE,
)
# Inside a function these R operators become Python ones that bind just as loosely or tightly.
R_OPERATORS = {"^": "**", "%%": "%", "%in%": " in ", "!": " not "}
R_OPERATORS |= {"&": " and ", "&&": " and ", "|": " or ", "||": " or "}


@dataclass(frozen=True)
class Parsed:
    response: Expression
    terms: list[Product]
    intercept: bool


def parse(formula: str, columns: Iterable[Any], reserved: Collection[Any] = ()) -> Parsed:
    """Parse `formula`. A `.` in it stands for all columns but the response and `reserved`."""
    if not isinstance(formula, str):
        raise LogitkitError(
            f'The formula comes first, as text such as "y ~ x". Got {type(formula).__name__}.'
        )
    names = list(dict.fromkeys(columns))
    try:
        return _parse(formula, names, reserved)
    except RecursionError:
        raise LogitkitError(
            "The formula nests too many brackets or operations. Make that part a column."
        ) from None
    except LogitkitError:
        if (mended := _with_backticks(formula, names)) == formula:
            raise
    _parse(mended, names, reserved)  # any fault that remains is the one to report
    raise LogitkitError(f"Put backticks around a name that is not one plain word: {mended}")


def _parse(formula: str, names: list[Any], reserved: Collection[Any]) -> Parsed:
    tokens = _with_aliases(formula, names)
    tilde = tokens.index("~") if "~" in tokens else 0
    if not 0 < tilde < len(tokens) - 1:
        raise LogitkitError(f'A formula reads "outcome ~ predictors". Got "{formula}".')
    if tokens[0] == "cbind":
        raise LogitkitError(
            "For counts, put the number of events left of ~ and name the column of group sizes: "
            'lk.fit("dead ~ dose", data, trials="total").'
        )
    response = Expression("".join(R_OPERATORS.get(t, t) for t in tokens[:tilde]), names)
    dot = [f"_{i}_" for i, name in enumerate(names) if name not in (*response.variables, *reserved)]
    parts = _operands_and_operators(tokens[tilde + 1 :])
    algebra = Algebra(formula, parts, names, dot)
    terms = algebra.terms()

    for term in (term for term in terms if len(term) > 1 and any(e.is_offset for e in term)):
        raise LogitkitError(
            f"An offset has no coefficient, so it can't be in `{':'.join(e.label for e in term)}`. "
            "Add it as a term of its own, as in y ~ a * b + offset(z)."
        )
    mentioned = [name for expression in algebra.made.values() for name in expression.variables]
    if shared := [name for name in mentioned if name in response.variables]:
        raise LogitkitError(f"`{shared[0]}` is the outcome, so it can't be a predictor too.")
    used = {name for term in terms for expression in term for name in expression.variables}
    if "." not in parts and (idle := [name for name in mentioned if name not in used]):
        raise LogitkitError(
            f"In a formula, - removes a term, so `{idle[0]}` plays no part. "
            "For a difference write I(a - b)."
        )
    return Parsed(response, terms, algebra.intercept)


def _with_aliases(formula: str, names: list[Any]) -> list[str]:
    """Cut the formula into tokens, with an alias in place of each column."""
    alias = {str(name): f"_{i}_" for i, name in enumerate(names)}
    tokens: list[str] = []
    for match in TOKEN.finditer(formula.strip()):
        token, after = match[0], match.string[match.end() :].lstrip()
        if (name := match["quoted"] or match["ticked"]) is not None:
            token = alias.get(name) or _refuse_unknown(name, alias)
        elif match["name"] and not re.match("=[^=]", after) and tokens[-1:] != ["."]:
            # `heart.rate.mean()` is the column `heart.rate` and its method `mean`.
            parts, called = token.split("."), after.startswith("(")
            heads = (".".join(parts[:k]) for k in range(len(parts) - called, 0, -1))
            head = next((head for head in heads if head in alias), None)
            if head is not None and (head == token or called or parts[-2] in ("dt", "cat")):
                token = alias[head] + token[len(head) :]
            elif not called and parts[0] not in (*CONSTANTS, "and", "or", "not", "in"):
                _refuse_unknown(token, alias)
        tokens.append(" " if token.isspace() else token)
    return tokens


def _refuse_unknown(name: str, columns: Collection[str]) -> str:
    if name in ("Sum", "Helmert", "Poly", "Diff") or name.startswith("contr."):
        raise LogitkitError(f"Factors are coded against a baseline here, and never by `{name}`.")
    advice = suggestion(name, columns)
    for column in (column for column in columns if quoted(column) != column):
        advice = advice.replace(f'"{column}"', quoted(column))  # as it must be typed
    raise LogitkitError(f"The data has no column `{name}`. {advice}")


def _with_backticks(formula: str, names: list[Any]) -> str:
    """The formula with backticks on each name that needs them, and stands bare or in quotes."""
    awkward = [
        str(name) for name in names if quoted(name) != str(name) and re.search(r"\w", str(name))
    ]
    if not awkward:
        return formula
    choices = "|".join(map(re.escape, sorted(awkward, key=len, reverse=True)))
    pattern = rf"""`[^`]*`|Q\(.*?["']\)|(?<![\w.^])(["']?)({choices})\1(?![\w.])|"[^"]*"|'[^']*'"""
    return re.sub(pattern, lambda found: quoted(found[2]) if found[2] else found[0], formula)


def _operands_and_operators(tokens: list[str]) -> list[str]:
    """Join the tokens of each function call into one operand."""
    parts: list[str] = []
    depth = 0  # of brackets inside a call
    for token in tokens:
        if depth:
            parts[-1] += R_OPERATORS.get(token, token)
            depth += (token in "({") - (token in ")}")
        elif token == "{" or (token == "(" and parts and re.search(r"\w$", parts[-1])):
            parts.append(token if token == "{" else parts.pop() + token)
            depth = 1
        elif token != " ":
            parts.append(token)
    return parts
