"""Slips in a formula: a sign, the brackets, a term, a function or a scale."""

import ast
from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from logitkit.practice.diagnosis.edit import Edit, call, fixed, instead, quote
from logitkit.practice.diagnosis.inputs import is_number
from logitkit.practice.diagnosis.working import Working
from logitkit.scoring.odds import logistic, logit, odds

_OTHER_SIGNS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.Sub],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.Lt: [ast.LtE, ast.GtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Gt, ast.GtE],
    ast.Gt: [ast.GtE, ast.LtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt, ast.LtE],
}
_BINDING: dict[type, int] = {ast.Add: 1, ast.Sub: 1, ast.Mult: 2, ast.Div: 2, ast.Pow: 3}

#: Methods and attributes that are taken for one another.
_RELATED = [
    ("mean", "sum", "median"),
    ("min", "max"),
    ("sum", "max"),
    ("minimum", "maximum"),
    ("std", "var"),
    ("sf", "cdf", "pdf"),
    ("qcut", "cut"),
    ("quantile", "percentile"),
    ("coef", "std_error"),
    ("deviance", "null_deviance", "log_likelihood"),
    ("log_loss", "brier"),
]
_OTHER_FUNCTIONS: list[tuple[Any, dict[str, Any]]] = [
    (np.log, {"np.log10": np.log10, "np.log2": np.log2}),
    (np.exp, {"10 **": lambda x: np.float_power(10, x), "lk.logistic": logistic}),
    (logistic, {"np.exp": np.exp}),
    (logit, {"np.log": np.log, "lk.odds": odds}),
]
_REWRITTEN = ["-{}", "1 - {}", "1 / {}", "2 * {}", "{} / 2", "{} ** 2", "np.exp({})", "np.sqrt({})"]


def of_algebra(working: Working) -> Iterator[Edit]:
    """Give every slip in a formula that the working leaves room for, the likeliest first."""
    seen = working.seen
    for node in seen:
        match node:
            case ast.BinOp() if not isinstance(seen[node], str | list):
                yield from (Edit("formula", {node: new}) for new in _rearranged(node))
            case ast.UnaryOp(_, operand):
                yield Edit("formula", {node: operand}, instead(quote(operand), quote(node)))
            case ast.Compare(left, [sign], right):
                for other in _OTHER_SIGNS.get(type(sign), []):
                    yield Edit("formula", {node: ast.Compare(left, [other()], right)})
            case ast.Attribute(owner, name):
                for other_name in {
                    x: 0 for related in _RELATED if name in related for x in related
                }:
                    if other_name != name:
                        new = ast.Attribute(owner, other_name)
                        yield Edit("formula", {node: new}, instead(other_name, name))
            case ast.Call():
                yield from _other_calls(node, seen)
    for node in seen:
        yield from _extra_coefficients(node, seen)
    yield from _rescaled(working)


def _rearranged(node: ast.BinOp) -> Iterator[ast.expr]:
    left, sign, right = node.left, node.op, node.right
    yield from (ast.BinOp(left, other(), right) for other in _OTHER_SIGNS.get(type(sign), []))
    yield from (left, right)
    if isinstance(sign, ast.Sub | ast.Div):
        yield ast.BinOp(right, sign, left)
    if type(sign) not in _BINDING:
        return
    # Brackets that are lost and brackets that are added both regroup three operands.
    if isinstance(left, ast.BinOp) and type(left.op) in _BINDING:
        yield ast.BinOp(left.left, left.op, ast.BinOp(left.right, sign, right))
    if isinstance(right, ast.BinOp) and type(right.op) in _BINDING:
        yield ast.BinOp(ast.BinOp(left, sign, right.left), right.op, right.right)
    if (
        isinstance(left, ast.BinOp)
        and isinstance(sign, ast.Mult)
        and _BINDING.get(type(left.op)) == 1
    ):
        yield ast.BinOp(ast.BinOp(left.left, sign, right), left.op, left.right)


def _other_calls(node: ast.Call, seen: dict) -> Iterator[Edit]:
    function, arguments = seen.get(node.func), node.args
    if isinstance(function, np.ufunc) or function in (logistic, logit, odds, abs):
        if len(arguments) == 1:
            yield Edit("formula", {node: arguments[0]}, f"left out `{quote(node.func)}`")
        for name, other in next((o for f, o in _OTHER_FUNCTIONS if f is function), {}).items():
            yield Edit("formula", {node: call(other, *arguments)}, instead(name, quote(node.func)))
    elif len(arguments) > 1:
        first, second, *rest = arguments
        if all(isinstance(seen.get(item), np.ndarray | pd.Series) for item in (first, second)):
            yield Edit(
                "formula", {node: ast.Call(node.func, [second, first, *rest], node.keywords)}
            )
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        words = f"left out `{keyword.arg}={quote(keyword.value)}`"
        yield Edit("formula", {node: ast.Call(node.func, arguments, others)}, words)


def _extra_coefficients(node: ast.expr, seen: dict) -> Iterator[Edit]:
    """Add to one of a model's coefficients another that does not belong."""
    if not (isinstance(node, ast.Subscript) and is_number(seen[node])):
        return
    coefficients, own = seen[node.value], seen[node.slice]
    if isinstance(coefficients, pd.Series) and coefficients.name == "estimate":
        for term in coefficients.index.drop(own, errors="ignore"):
            new = ast.BinOp(copy(node), ast.Add(), ast.Subscript(node.value, fixed(term)))
            yield Edit(
                "formula", {node: new}, f"added the coefficient `{term}` to `{own}`", rarity=2
            )


def _rescaled(working: Working) -> Iterator[Edit]:
    """Put one of the key's own quantities on another scale."""
    for node, value in working.seen.items():
        if isinstance(node, ast.Name) and node.id in working.named and _is_quantity(value):
            counted = ["{} + 1", "{} - 1"] * isinstance(value, int | np.integer)
            for template in [*_REWRITTEN, *counted]:
                text = template.format(node.id)
                is_scale = template in ("2 * {}", "{} / 2")
                new = ast.parse(text, mode="eval").body
                yield Edit("formula", {node: new}, instead(text, node.id), 3, is_scale=is_scale)


def _is_quantity(value: Any) -> bool:
    return is_number(value) or (
        isinstance(value, np.ndarray | pd.Series) and value.dtype.kind in "if"
    )
