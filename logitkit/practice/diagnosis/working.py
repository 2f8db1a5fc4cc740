"""The lines of a key that lead to its expected answer, run again with some of them changed.

They are interpreted and not compiled, so that a change repeats only the operations that it
affects, and so that the work can be counted. Only the instructor's code is ever run here.
"""

import ast
import builtins
import inspect
import math
import operator
import textwrap
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

Changes = Mapping[ast.expr, ast.expr]
Frame = dict[str, Callable[[], Any]]  # a name is worked out only when something needs it

_OPERATORS: dict[type, Callable] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Mod: operator.mod,
    ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}

#: What an operation costs, where 1 is a step of arithmetic on an array.
_STEP, _PANDAS, ANALYSIS, _FIT, _REFITS = 0.5, 8, 100, 250, 2000


class OverBudget(Exception):
    """The next operation costs more than is allowed."""


class Working:
    """A key function that ends in `return Key(expected, ...)`, reduced to `expected`.

    Parameters
    ----------
    key
        The function. An error is raised if its source can't be found or followed.
    given
        The names of the set-up cell.
    finish
        Makes a plain value of what `expected` comes to.

    Attributes
    ----------
    answer
        The plain value, with nothing changed.
    seen, named
        What each expression and each of the key's own names came to, with nothing changed.
    spent
        The work done so far.
    """

    def __init__(self, key: Callable, given: Mapping[str, Any], finish: Callable) -> None:
        function: Any = ast.parse(textwrap.dedent(inspect.getsource(key))).body[0]
        self._lines, self._goal = function.body[:-1], function.body[-1].value.args[0]
        self.parents = {part: n for n in ast.walk(function) for part in ast.iter_child_nodes(n)}
        self.given, self._finish = given, finish
        self.seen: dict[ast.expr, Any] = {}
        self.named: dict[str, Any] = {}
        self.spent, self._done = 0.0, dict[tuple, tuple]()
        self._watching, self._sources = True, _sources(self._lines)
        self._unchanged: dict[ast.stmt, Frame] = {}
        self.answer = self.run({})
        self.is_function = callable(self.seen[self._goal])
        self._watching, self.spent = False, 0.0

    def run(self, changes: Changes, dearest: float = math.inf) -> Any:
        """Give the answer with some expressions replaced, by operations that cost no more."""
        self._changes, self._dearest = changes, dearest
        frame: Frame = {}
        for line in self._lines:
            if self._watching:
                self._unchanged[line] = self._bindings(line, frame)
            is_same = self._sources[line].isdisjoint(changes)
            frame = frame | (self._unchanged[line] if is_same else self._bindings(line, frame))
        return self._finish(self._value(self._goal, frame))

    def _bound(self, lines: list[ast.stmt], frame: Frame) -> Frame:
        for line in lines:
            frame = frame | self._bindings(line, frame)
        return frame

    def _bindings(self, line: ast.stmt, frame: Frame) -> Frame:
        match line:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = (ast.Assign([t], v) for t, v in zip(targets, values, strict=True))
                return {k: v for pair in pairs for k, v in self._bindings(pair, frame).items()}
            case ast.Assign([target], value):
                return self._unpack(target, _once(lambda: self._value(value, frame)))
            case ast.FunctionDef(name, arguments, [*lines, ast.Return(ast.expr() as result)]):
                return {name: lambda: self._function(arguments, lines, result, frame)}
            case ast.ImportFrom(str() as module, [ast.alias(name, alias)]):
                return {alias or name: lambda: getattr(__import__(module, fromlist=[name]), name)}
        return {}  # if the answer needs such a line, it comes out differently, and that is checked

    def _unpack(self, target: ast.expr, whole: Callable[[], Any]) -> Frame:
        """Bind a name, or each name of a tuple to its part."""
        if isinstance(target, ast.Name):
            return {target.id: partial(self._noted, target.id, whole)}
        frame: Frame = {}
        names = getattr(target, "elts", [])

        def part(i: int) -> Any:
            parts = self._do(list, whole())
            for name, value in zip(names, parts, strict=True):
                self._noted(getattr(name, "id", "_"), _known(value))
            return parts[i]

        for i, name in enumerate(names):
            frame |= self._unpack(name, partial(part, i))
        return frame

    def _noted(self, name: str, compute: Callable[[], Any]) -> Any:
        value = compute()
        if self._watching and name != "_":
            self.named.setdefault(name, value)
        return value

    def _function(self, spec: ast.arguments, lines: list, result: ast.expr, frame: Frame) -> Any:
        names = [argument.arg for argument in spec.args]

        def interpreted(*arguments: Any, **keywords: Any) -> Any:
            given = dict(zip(names, arguments, strict=False)) | keywords
            for name, default in zip(names[::-1], spec.defaults[::-1], strict=False):
                if name not in given:
                    given[name] = self._value(default, frame)
            if self._watching:
                self.named = given | self.named
            inner = frame | {name: _known(value) for name, value in given.items()}
            return self._value(result, self._bound(lines, inner))

        return interpreted

    def _value(self, node: ast.expr, frame: Frame) -> Any:
        self.spent += _STEP
        value = self._evaluate(self._changes.get(node, node), frame)
        if self._watching:
            self.seen.setdefault(node, value)
        return value

    def _evaluate(self, node: ast.expr, frame: Frame) -> Any:
        value, do = self._value, self._do
        match node:
            case ast.Name(name):
                if name in frame:
                    return frame[name]()
                return self.given[name] if name in self.given else getattr(builtins, name)
            case ast.Constant(constant):
                return constant
            case ast.Attribute(owner, name):
                return do(getattr, value(owner, frame), name)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                return do(_OPERATORS[type(sign)], value(left, frame), value(right, frame))
            case ast.Subscript(owner, index):
                return do(operator.getitem, value(owner, frame), value(index, frame))
            case ast.Call(function, arguments, keywords):
                options = {str(k.arg): value(k.value, frame) for k in keywords}
                return do(value(function, frame), *self._items(arguments, frame), **options)
            case ast.UnaryOp(unary, operand):
                return do(_OPERATORS[type(unary)], value(operand, frame))
            case ast.List(items):
                return self._items(items, frame)
            case ast.Tuple(items):
                return tuple(self._items(items, frame))
            case ast.Slice(lower, upper, step):
                return slice(*(part and value(part, frame) for part in (lower, upper, step)))
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
                each = value(loop.iter, frame)
                frames = (frame | self._unpack(loop.target, _known(x)) for x in each)
                return [value(item, f) for f in frames if all(value(test, f) for test in loop.ifs)]
            case ast.Lambda(spec, result):
                return self._function(spec, [], result, frame)
            case ast.JoinedStr(pieces):
                return "".join(self._items(pieces, frame))
            case ast.FormattedValue(field, _, None):
                return str(value(field, frame))
        raise NotImplementedError(type(node).__name__)

    def _items(self, nodes: list[ast.expr], frame: Frame) -> list:
        items: list = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items += list(self._value(node.value, frame))
            else:
                items.append(self._value(node, frame))
        return items

    def _do(self, function: Callable, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a function, unless it has been called on these very objects before."""
        if getattr(function, "__module__", None) == __name__:  # the changes may reach inside it
            return function(*arguments, **keywords)
        call = (id(function), _identity(arguments), *keywords, _identity([*keywords.values()]))
        if call not in self._done:
            cost = _cost(function, arguments, keywords)
            if cost > self._dearest:
                raise OverBudget
            self.spent += cost
            result = function(*arguments, **keywords)
            result = list(result) if isinstance(result, Iterator) else result
            self._done[call] = (result, function, arguments, keywords)  # kept, so ids stay unique
        return self._done[call][0]


def _sources(lines: list[ast.stmt]) -> dict[ast.stmt, set[ast.AST]]:
    """Find for each line all the expressions that it depends on, its own among them."""
    sources: dict[ast.stmt, set[ast.AST]] = {}
    of_name: dict[str, set[ast.AST]] = {}
    for line in lines:
        own = set(ast.walk(line))
        names = [node for node in own if isinstance(node, ast.Name)]
        sources[line] = own.union(*(of_name.get(name.id, ()) for name in names))
        made = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        for name in [line.name] if isinstance(line, ast.FunctionDef) else made:
            of_name[name] = sources[line]
    return sources


def _cost(function: Callable, arguments: tuple, keywords: dict) -> int:
    home, name = getattr(function, "__module__", None) or "", getattr(function, "__name__", "")
    if name == "cross_validate" or keywords.get("method") == "profile":
        return _REFITS
    if home.startswith("logitkit.") and not home.endswith((".odds", ".models", ".inputs")):
        if name != "fit":
            return ANALYSIS
        formula, rows = [*arguments, "", ""][:2]
        return _FIT + 100 * str(formula).count(":") + len(rows) // 15
    tables = (isinstance(item, pd.Series | pd.DataFrame) for item in arguments)
    return _PANDAS if home.startswith(("pandas", "scipy.stats")) or any(tables) else 1


def _identity(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return (type(value), *map(_identity, value))
    if isinstance(value, slice):
        return repr(value)
    return (type(value), value) if isinstance(value, int | float | str) else id(value)


def _known(value: Any) -> Callable[[], Any]:
    return lambda: value


def _once(compute: Callable[[], Any]) -> Callable[[], Any]:
    found: list = []

    def value() -> Any:
        if not found:
            found.append(compute())
        return found[0]

    return value
