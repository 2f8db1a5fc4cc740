"""Compute one expression of a formula, such as `log(income)`, the same way on old and new rows."""

import ast
import operator
import re
from collections.abc import Mapping
from copy import copy
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.formula.columns import quoted
from logitkit.formula.functions import ELSEWHERE, FUNCTIONS, LEARNING, ROW_BY_ROW

ALIAS = re.compile(r"\b_(\d+)_\b")
CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "None": None}
CONSTANTS |= {"Inf": np.inf, "pi": np.pi, "np": np, "pd": pd}  # type: ignore[dict-item]
CONSTANTS |= {"int": int, "float": float, "str": str, "bool": bool}  # type: ignore[dict-item]

_OPERATORS: dict[type, Any] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul},
    **{ast.Div: operator.truediv, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod},
    **{ast.Pow: operator.pow, ast.USub: operator.neg, ast.UAdd: operator.pos},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge, ast.In: np.isin},
    **{ast.And: np.logical_and, ast.Or: np.logical_or},
    **dict.fromkeys([ast.Not, ast.Invert], np.logical_not),
}
_DECLARED_FACTOR = re.compile(r"((factor|as_\.factor|C|relevel)\()+_\d+_[,)]")
_ABOUT_MISSING = re.compile(r"\b(is\.?na|isnan|isnull|notna|notnull|fillna|nan_to_num)\(")
_STEPPED = re.compile(r"floor|ceil|round|rint|trunc|sign|digitize|between|isin|astype")


def as_typed(code: str, names: list[Any]) -> str:
    """Code with the columns' names in place of their aliases, fit to be typed in a formula."""
    return ALIAS.sub(lambda match: quoted(names[int(match[1])]), code)


class Expression:
    """An expression, and whatever it learned from the rows on which it was first computed."""

    def __init__(self, code: str, names: list[Any]) -> None:
        self.aliases = {match[0]: names[int(match[1])] for match in ALIAS.finditer(code)}
        self.variables = tuple(self.aliases.values())
        self.learned: dict[str, Any] = {}
        self.text = as_typed(code.strip(), names)
        # `as` is a keyword in Python, so R's as.factor needs another spelling for the parser.
        code = re.sub(r"\b(as|is)\.", r"\1_.", code.strip())
        code = code.replace("Boundary.knots", "Boundary_knots")
        try:
            self.tree = ast.parse(code, mode="eval").body
        except SyntaxError:
            raise LogitkitError(f"`{self._named(code)}` in the formula can't be read.") from None
        self.code = ast.unparse(self.tree)
        self.label = self._named(self.code)
        self.is_column = isinstance(self.tree, ast.Name)
        self.is_declared_factor = bool(_DECLARED_FACTOR.match(self.code))
        called = [ast.unparse(n.func) for n in ast.walk(self.tree) if isinstance(n, ast.Call)]
        self.calls = set(map(self._named, called))
        self.is_offset = isinstance(self.tree, ast.Call) and called[0] == "offset"
        if "offset" in called[self.is_offset :]:
            raise LogitkitError(
                f"In `{self.label}` the offset would get a coefficient. Make it a term of its own, "
                "with any arithmetic inside it, as in y ~ x + offset(2 * z)."
            )
        if _ABOUT_MISSING.search(self.label):
            raise LogitkitError(
                f"`{self.label}` would never see a missing value, because those rows are dropped "
                "first. Make it a column of the data, and use that."
            )
        for name in (self._named(c) for c in called if not re.match(r"np\.|pd\.|.*_\d+_", c)):
            if name not in FUNCTIONS:
                advice = ELSEWHERE.get(name) or suggestion(name, [*ROW_BY_ROW, *FUNCTIONS], 0.7)
                raise LogitkitError(f"There is no function `{name}`. {advice}")
        if not self.variables:
            if any(isinstance(n, ast.Constant) and n.value in names for n in ast.walk(self.tree)):
                bare = re.sub("['\"]", "", self.text)
                raise LogitkitError(f"A column's name takes no quotes in a formula. Write {bare}.")
            raise LogitkitError(
                f"`{self.label}` in the formula uses no column. "
                "Put arithmetic inside I(...), as in I(2 * age)."
            )

    @property
    def learns(self) -> bool:
        """Whether it took a constant, such as a mean, from the rows. An order of levels is none."""
        return any(not isinstance(s, dict) or "order" not in s for s in self.learned.values())

    def steps_in(self, variable: Any) -> bool:
        """Whether it compares or rounds the variable, and so has no slope in it."""
        alias = next(key for key, name in self.aliases.items() if name == variable)
        return any(
            alias in ast.unparse(node)
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Compare)
            or (isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv | ast.Mod))
            or (isinstance(node, ast.Call) and _STEPPED.search(ast.unparse(node.func)))
        )

    def unlearned(self) -> "Expression":
        fresh = copy(self)
        fresh.learned = {}
        return fresh

    def _named(self, code: str) -> str:
        code = re.sub(r"\b(as|is)_\.", r"\1.", code).replace("Boundary_knots", "Boundary.knots")
        return ALIAS.sub(lambda match: str(self.aliases.get(match[0], match[0])), code)

    def compute(self, columns: Mapping[Any, pd.Series], learn: bool = False) -> Any:
        """The expression's value on complete rows: a Series, or an array if it has many columns."""
        rows = len(columns[self.variables[0]])
        try:
            with np.errstate(all="ignore"):  # what is not finite is refused later, by name
                value = self._value(self.tree, columns, rows if learn else None)
        except LogitkitError as error:
            raise LogitkitError(f"In `{self.label}`: {error}") from None
        except Exception as error:
            text = [v for v in self.variables if isinstance(columns[v].dtype, pd.CategoricalDtype)]
            hints = (f" `{v}` holds text, such as {listing(columns[v].unique(), 4)}." for v in text)
            hint = next(hints, "")
            raise LogitkitError(f"`{self.label}` can't be computed ({error}).{hint}") from None
        if isinstance(value, dict):  # a spline's columns
            value = np.column_stack(list(value.values()))
        if np.shape(value)[:1] != (rows,):
            raise LogitkitError(f"`{self.label}` must give one value for each row.")
        if np.ndim(value) == 2:
            return np.asarray(value, dtype=float)
        return value if isinstance(value, pd.Series) else pd.Series(value)

    def _value(self, node: ast.expr, columns: Mapping[Any, pd.Series], rows: int | None) -> Any:
        """Evaluate one node. `rows` is their number while learning, and None afterwards."""

        def of(child: ast.expr) -> Any:
            return self._value(child, columns, rows)

        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return columns[self.aliases[name]] if name in self.aliases else CONSTANTS[name]
            case ast.List(items) | ast.Tuple(items):
                return [of(item) for item in items]
            case ast.Dict(keys, values):
                return {of(k): of(v) for k, v in zip(keys, values, strict=True) if k}
            case ast.Attribute(owner, "map"):  # or numbers mapped from categories stay categories
                return of(owner).astype(object).map
            case ast.Attribute(owner, name) if not name.startswith("_") and name != "codes":
                return getattr(of(owner), name)
            case ast.Subscript(owner, index):
                return of(owner)[of(index)]
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)](_number(of(operand)))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](_number(of(left)), _number(of(right)))
            case ast.BoolOp(word, operands):
                return reduce(_OPERATORS[type(word)], map(of, operands))
            case ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
                a, b = of(left), of(right)
                if rows and isinstance(sign, ast.Eq | ast.NotEq | ast.In):
                    _check_levels(a, b)
                return _OPERATORS[type(sign)](a, b)
            case ast.Call(function, arguments, keywords):
                name, key = self._named(ast.unparse(function)), ast.unparse(node)
                if name not in LEARNING and key in self.learned:
                    return self.learned[key]
                options = {str(k.arg): of(k.value) for k in keywords}
                if name in LEARNING:
                    options["_state"] = self.learned.setdefault(key, {})
                call = FUNCTIONS[name] if name in FUNCTIONS else of(function)
                result = call(*map(of, arguments), **options)
                # A summary of the rows, such as a mean, is a constant from now on.
                summary = np.isscalar(result) or (
                    isinstance(result, np.ndarray | pd.Series) and result.shape[:1] != (rows,)
                )
                if rows and summary and ALIAS.search(key):
                    self.learned[key] = result
                return result
        raise LogitkitError(
            "A formula can't hold that. Make it a column of the data, and use that."
        )

    def check_row_by_row(self, columns: Mapping[Any, pd.Series], value: Any) -> None:
        """Refuse an expression, such as a rank, whose value for a row depends on the other rows."""
        unsure = {name for name in self.calls - {*LEARNING, *ROW_BY_ROW} if not _is_ufunc(name)}
        if not unsure and "[" not in self.code:
            return
        whole = np.asarray(value)
        order = np.argsort(pd.factorize(whole.reshape(len(whole), -1)[:, 0], sort=True)[0])
        for some in (order[:1], order[-1:], order[::-2], order[: len(order) // 2 + 1]):
            try:
                part = self.compute(
                    {v: columns[v].iloc[some].reset_index(drop=True) for v in self.variables}
                )
                same = _agree(np.asarray(part), whole[some])
            except LogitkitError:
                same = False
            if not same:
                raise LogitkitError(
                    f"The value of `{self.label}` for one row depends on the other rows, so it "
                    "would mean something else on new data. Make it a column of the data, or "
                    "give its constants as numbers."
                )


def _is_ufunc(name: str) -> bool:
    return name.startswith("np.") and isinstance(getattr(np, name[3:], None), np.ufunc)


def _agree(a: np.ndarray, b: np.ndarray) -> bool:
    if a.dtype.kind == b.dtype.kind == "f":
        return bool(np.allclose(a, b, rtol=1e-9, atol=0, equal_nan=True))
    return bool(((a == b) | (pd.isna(a) & pd.isna(b))).all())


def _number(value: Any) -> Any:
    """In arithmetic, True + True is 2, and whole numbers are floats that can't overflow."""
    is_array = isinstance(value, np.ndarray | pd.Series)
    return value.astype(float) if is_array and value.dtype.kind in "biu" else value


def _check_levels(values: Any, wanted: Any) -> None:
    """A comparison with a mistyped level would be False in every row, and look fine."""
    if not isinstance(values, pd.Series) or isinstance(wanted, pd.Series | np.ndarray):
        return
    for level in wanted if isinstance(wanted, list) else [wanted]:
        if isinstance(values.dtype, pd.CategoricalDtype):
            if level not in values.cat.categories:
                raise LogitkitError(
                    f"No row has the level {listing([level])}. "
                    + suggestion(level, values.cat.categories)
                )
        elif isinstance(level, str) and values.dtype.kind in "bf":
            raise LogitkitError(f'`{values.name}` holds no text, so it never equals "{level}".')
