"""Read a formula, as an R or a statsmodels user types it, into a response and terms.

Each column is first given a safe name such as `_0_`. After that no space, dot or keyword in a
column's name can confuse formulaic, which does the algebra of `+`, `*`, `:` and `-`.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from logitkit.errors import LogitkitError, suggestion
from logitkit.formula.expression import ALIAS, CONSTANTS, Expression

_TOKEN = re.compile(
    r"""Q\(\s*(?P<quote>["'])(?P<quoted>.*?)(?P=quote)\s*\) | `(?P<ticked>[^`]*)`
    | "[^"]*" | '[^']*' | \d+\.?\d*(?:[eE][-+]?\d+)? | (?P<name>[^\W\d][\w.]*)
    | %in% | %% | \*\* | && | \|\| | != | \s+ | .""",
    re.VERBOSE,
)
# Inside a function these R operators become Python ones that bind just as loosely or tightly.
_R_OPERATORS = {"^": "**", "%%": "%", "%in%": " in ", "!": " not "}
_R_OPERATORS |= {"&": " and ", "&&": " and ", "|": " or ", "||": " or "}
_WORDS = {"and", "or", "not", "in"}


@dataclass(frozen=True)
class Parsed:
    """A formula's parts. A term is the product of its expressions."""

    response: Expression
    terms: list[tuple[Expression, ...]]
    intercept: bool


def parse(formula: str, columns: Iterable[Any], reserved: Collection[Any] = ()) -> Parsed:
    """Parse `formula`. A `.` in it stands for all columns but the response and `reserved`."""
    if not isinstance(formula, str):
        raise LogitkitError(
            f'The formula comes first, as text such as "y ~ x". Got {type(formula).__name__}.'
        )
    names = list(dict.fromkeys(columns))
    left, tilde, right = _split(_with_aliases(formula, names))
    if not tilde or not "".join(left).strip() or not "".join(right).strip():
        raise LogitkitError(f'A formula reads "outcome ~ predictors". Got "{formula}".')
    if left[0] == "cbind":
        raise LogitkitError(
            "For counts, put the number of events left of ~ and name the column of group sizes: "
            'lk.fit("dead ~ dose", data, trials="total").'
        )
    response = Expression("".join(_R_OPERATORS.get(token, token) for token in left), names)
    if not response.variables:
        raise LogitkitError(f"The left of ~ must name the outcome, and is `{response.label}`.")

    others = [
        f"_{i}_" for i, name in enumerate(names) if name not in (*response.variables, *reserved)
    ]
    parts = _right_side(right, names)
    has_dot = "." in parts
    everything = " + ".join(others).split() or ["1"]
    if parts != ["."]:
        everything = ["(", *everything, ")"]
    parts = [piece for part in parts for piece in (everything if part == "." else [part])]
    # formulaic sees each operand as one short name, and never the code behind it.
    made: dict[str, Expression] = {}
    for i, part in enumerate(parts):
        is_power = parts[i - 1] in ("^", "**")
        if re.search(r"\w", part) and part not in ("0", "1") and not is_power:
            expression = Expression(part.removeprefix("{").removesuffix("}"), names)
            parts[i] = f"v{expression.code.encode().hex()}"
            made.setdefault(parts[i], expression)
    algebra = _multiply_out(parts, formula)
    terms = [tuple(made[p] for p in term if p != "1") for term in algebra if term != ["1"]]

    for expression in made.values():
        if not expression.variables:
            raise LogitkitError(
                f"`{expression.label}` in the formula uses no column. "
                "Put arithmetic inside I(...), as in I(2 * age)."
            )
        if shared := [v for v in expression.variables if v in response.variables]:
            raise LogitkitError(f"`{shared[0]}` is the outcome, so it can't be a predictor too.")
    used = {name for term in terms for expression in term for name in expression.variables}
    if not has_dot and (idle := [v for e in made.values() for v in e.variables if v not in used]):
        raise LogitkitError(
            f"In a formula, - removes a term, so `{idle[0]}` plays no part. "
            "For a difference write I(a - b)."
        )
    return Parsed(response, terms, ["1"] in algebra)


def _multiply_out(parts: list[str], formula: str) -> list[list[str]]:
    """The terms, each as a list of its operands. The intercept is ["1"]."""
    if re.fullmatch(r"v\w+( \+ v\w+)*", " ".join(parts)):  # a plain sum is not worth the import
        return [["1"], *([operand] for operand in dict.fromkeys(parts[::2]))]
    from formulaic import Formula
    from formulaic.errors import FormulaicError

    try:
        return [[factor.expr for factor in term.factors] for term in Formula(" ".join(parts))]
    except FormulaicError:
        raise LogitkitError(
            f'The formula "{formula}" can\'t be read. Join terms with +, close every bracket, '
            "and put arithmetic inside I(...), as in I(age - 50)."
        ) from None


def _with_aliases(formula: str, names: list[Any]) -> list[str]:
    """Cut the formula into tokens, with an alias in place of each column."""
    alias = {str(name): f"_{i}_" for i, name in enumerate(names)}
    tokens: list[str] = []
    for match in _TOKEN.finditer(formula.strip()):
        token, after = match[0], match.string[match.end() :].lstrip()
        quoted = match["quoted"] if match["quoted"] is not None else match["ticked"]
        if quoted is not None:
            if quoted not in alias:
                raise _unknown(quoted, formula, alias)
            token = alias[quoted]
        elif match["name"] and not re.match("=[^=]", after) and tokens[-1:] != ["."]:
            # `heart.rate.mean()` is the column `heart.rate` and its method `mean`.
            parts, called = token.split("."), after.startswith("(")
            heads = (".".join(parts[:k]) for k in range(len(parts) - called, 0, -1))
            head = next((head for head in heads if head in alias), None)
            if head is not None and (head == token or called or parts[-2] in ("dt", "cat")):
                token = alias[head] + token[len(head) :]
            elif not called and parts[0] not in CONSTANTS and token not in _WORDS:
                raise _unknown(token, formula, alias)
        tokens.append(" " if token.isspace() else token)
    return tokens


def _unknown(name: str, formula: str, columns: Collection[str]) -> LogitkitError:
    if name in ("Sum", "Helmert", "Poly", "Diff") or name.startswith("contr."):
        return LogitkitError(f"Factors are coded against a baseline here, and never by `{name}`.")
    unquoted = [c for c in columns if name in c and c in formula and f"`{c}`" not in formula]
    if awkward := [c for c in unquoted if not c.isidentifier()]:
        return LogitkitError(f"Put backticks around that name in the formula: `{awkward[0]}`.")
    return LogitkitError(f"The data has no column `{name}`. {suggestion(name, columns)}")


def _split(tokens: list[str]) -> tuple[list[str], bool, list[str]]:
    if "~" not in tokens:
        return tokens, False, []
    at = tokens.index("~")
    return tokens[:at], True, tokens[at + 1 :]


def _right_side(tokens: list[str], names: list[Any]) -> list[str]:
    """Group the tokens into operands and operators, and refuse what would quietly mislead."""
    parts: list[str] = []
    depth = 0  # of brackets inside a function call
    for token in tokens:
        if depth:
            parts[-1] += _R_OPERATORS.get(token, token)
            depth += (token in "({") - (token in ")}")
        elif token == "{" or (token == "(" and parts and re.search(r"\w$", parts[-1])):
            parts.append(token if token == "{" else parts.pop() + token)
            depth = 1
        elif token != " ":
            parts.append(token)

    def shown(code: str) -> str:
        return ALIAS.sub(lambda match: str(names[int(match[1])]), code)

    for i, part in enumerate(parts):
        before, after = _operand_before(parts[:i]), "".join(parts[i + 1 : i + 2])
        if part in ("^", "**") and "." not in before and sum("_" in p for p in before) < 2:
            power = shown(f"{''.join(before)}{part}{after}")
            raise LogitkitError(
                f"In a formula, `{power}` is not a power: it would add no term. Write I({power})."
            )
        if part in ("*", ":") and before == [after]:
            raise LogitkitError(f"For the square of `{shown(after)}` write I({shown(after)}^2).")
        if part in ("/", "%in%"):
            raise LogitkitError(
                f"Put {part} inside a function, as in I(a {part} b). Outside one it would mean "
                "nesting, which is written a + a:b."
            )
        if part in ("|", "||"):
            raise LogitkitError(
                "logitkit fits no random effects, so a formula can't hold |. "
                "For rows that come in clusters, see lk.cluster_robust."
            )
        if part in ("<", ">", "=", "!=", "~"):
            raise LogitkitError(
                f"The formula has a stray {part}. Write a comparison as I(age > 50)."
            )
    return parts


def _operand_before(parts: list[str]) -> list[str]:
    """The last part or, if that closes a bracket, all that the bracket holds."""
    depth = 0
    for start in range(len(parts) - 1, -1, -1):
        depth += (parts[start] == ")") - (parts[start] == "(")
        if depth == 0:
            return parts[start:]
    return parts
