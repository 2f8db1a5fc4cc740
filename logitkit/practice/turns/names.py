"""Keep a "Your turn" cell from changing what the rest of its chapter works with.

A notebook has one set of names, so an answer that assigns `y` or `model` would alter every later
cell, and the data that later checks are given. So a cell that calls `practice.check` only borrows
the names that were there before it. They get their values back afterwards, and the learner is told.
The answer, and any name that is new, stay.
"""

import ast
import builtins
import sys
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from logitkit.display import Result

# What can change in place, as in `wells["distance"] /= 100`, and so is lent as a copy.
_MUTABLE = (pd.DataFrame, pd.Series, np.ndarray, np.random.Generator, Result, dict, list, set)
_SAVED = "_chapter_names"


def watch() -> None:
    """Look after the "Your turn" cells of this notebook, if this is one."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        lender = Lender(shell.user_ns)
        shell.ast_transformers.append(lender)
        shell.events.register("post_run_cell", lender.take_back)


class Lender:
    """IPython calls `visit` with each cell before it runs, and `take_back` after."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.learners: set[str] = set()  # names that an answer made, and so may change again
        self.saved: dict[str, Any] = {}
        self.lent: dict[str, Any] = {}
        self.before: set[str] = set()

    def visit(self, cell: ast.Module) -> ast.Module:
        checks = [node for node in ast.walk(cell) if _is_check(node)]
        if not checks:
            self.learners -= _assigned(cell)
            return cell
        answers = {arg.value for c in checks for arg in c.args if isinstance(arg, ast.Constant)}
        self.before, theirs = set(self.names), self.learners | answers
        self.saved = {n: v for n, v in self.names.items() if n not in theirs and n[:1] != "_"}
        used = {node.id for node in ast.walk(cell) if isinstance(node, ast.Name)}
        copies = {n: _copy(v) for n, v in self.saved.items() if n in used}
        self.lent = self.saved | copies
        self.names |= copies | {_SAVED: self.saved}
        for check in checks:
            _FromSaved(self.saved).visit(check)
        return cell

    def take_back(self, _: object) -> None:
        if self.names.pop(_SAVED, None) is None:
            return
        changed = [n for n in self.saved if self._changed(n)]
        self.names |= self.saved
        new = {name for name in self.names.keys() - self.before if name[:1] != "_"}
        for name in new & vars(builtins).keys():  # such as `sum` or `max`
            del self.names[name]
            changed.append(name)
        self.learners |= new & self.names.keys()
        self.saved, self.lent = {}, {}
        if changed:
            sys.modules["IPython"].display.display(Restored(sorted(changed)))

    def _changed(self, name: str) -> bool:
        lent = self.lent[name]
        rebound = name not in self.names or self.names[name] is not lent
        return rebound or not _same(lent, self.saved[name])


@dataclass(repr=False)
class Restored:
    """The note under a cell that changed names which it had only borrowed."""

    names: list[str]

    def _words(self, form: str) -> str:
        return (
            f"Later cells may need {', '.join(map(form.format, self.names))}, so what you did to "
            f"{'it' if len(self.names) == 1 else 'them'} holds in this cell only. "
            "To keep a value, give it a new name."
        )

    def __repr__(self) -> str:
        return self._words("{}")

    def _repr_html_(self) -> str:
        return f"<p><small>{self._words('<code>{}</code>')}</small></p>"


@dataclass
class _FromSaved(ast.NodeTransformer):
    """Make a check read the chapter's `y`, whatever the lines above it did to that name."""

    saved: dict[str, Any]

    def visit_Name(self, name: ast.Name) -> ast.expr:
        if name.id not in self.saved or not isinstance(name.ctx, ast.Load):
            return name
        return ast.Subscript(ast.Name(_SAVED, ast.Load()), ast.Constant(name.id), ast.Load())


def _is_check(node: ast.AST) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "practice.check"


def _assigned(cell: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(cell):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
    return names


def _copy(value: Any) -> Any:
    try:
        return deepcopy(value) if isinstance(value, _MUTABLE) else value
    except Exception:  # it holds something with no copy; IPython would drop us for raising
        return value


def _same(copy: Any, original: Any) -> bool:
    """Whether a table or an array is as it was lent. Other changes are undone without a note."""
    if copy is original:
        return True
    if isinstance(original, pd.DataFrame | pd.Series):
        return original.equals(copy)
    return not isinstance(original, np.ndarray) or original.tobytes() == copy.tobytes()
