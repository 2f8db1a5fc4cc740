"""Slips in what goes into a calculation: the rows, the model, a label or a constant."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from logitkit.model.fitted import Model
from logitkit.practice.diagnosis.edit import Edit, Kind, call, fixed, instead, quote
from logitkit.practice.diagnosis.evidence import flat
from logitkit.practice.diagnosis.models import other_models
from logitkit.practice.diagnosis.working import Working

#: Values that stand in the same place in one calculation or another.
_RELATED: list[tuple] = [
    (1, 1.2816, 1.645, 1.96, 2.576),
    (0.8, 0.9, 0.95, 0.99),
    (5, 10),
    ("wald", "profile"),
]
_MOST_LABELS = 15


def of_inputs(working: Working) -> Iterator[Edit]:
    """Give every slip of these kinds that the working leaves room for."""
    labels, models = _label_sets(working), defaultdict(list)
    for node, value in working.seen.items():
        match node:
            case ast.Name():
                yield from _other_names(node, value, working)
                yield from _subsets(node, value)
            case ast.Constant() if is_number(value):
                yield from _other_numbers(node, value, working)
            case ast.Constant(str()):
                for other in dict.fromkeys(x for found in labels if value in found for x in found):
                    if other != value:
                        words = instead(f'"{other}"', f'"{value}"')
                        yield Edit("label", {node: fixed(other)}, words)
            case ast.Subscript(whole, mask) if _is_mask(working.seen[mask]):
                yield Edit("rows", {node: whole}, f"kept every row, not just `{quote(mask)}`")
        if isinstance(value, Model) and getattr(node, "id", None) not in working.named:
            models[value].append(node)
    for model, nodes in models.items():
        yield from other_models(model, nodes, working)
    yield from _exchanges(working)


def _subsets(node: ast.Name, rows: Any) -> Iterator[Edit]:
    """Keep only one group of a table's rows."""
    for name, kind in rows.dtypes.items() if isinstance(rows, pd.DataFrame) else []:
        levels = getattr(kind, "categories", [])
        for level in levels if len(levels) <= 4 else []:
            new = call(_group, copy(node), fixed(name), fixed(level))
            words = f'kept only the rows where `{name}` is `"{level}"`'
            yield Edit("rows", {node: new}, words, rarity=5)


def _group(rows: pd.DataFrame, column: str, level: Any) -> pd.DataFrame:
    return rows[rows[column] == level]


def is_number(value: Any) -> bool:
    """Say whether a value is one number, and not True or False."""
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _is_mask(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series) and value.dtype == bool


def _alike(one: Any, other: Any) -> bool:
    """Say whether one value could be used by mistake for the other."""
    if isinstance(one, pd.DataFrame) and isinstance(other, pd.DataFrame):
        return 2 * len(set(one.columns) & set(other.columns)) >= one.shape[1]
    if isinstance(one, np.ndarray | pd.Series) and isinstance(other, np.ndarray | pd.Series):
        return one.shape == other.shape and _is_mask(one) == _is_mask(other)
    return all(map(is_number, (one, other))) or all(isinstance(x, Model) for x in (one, other))


def _other_names(node: ast.Name, value: Any, working: Working) -> Iterator[Edit]:
    kind: Kind = "rows" if isinstance(value, pd.DataFrame) else "formula"
    kind = "model" if isinstance(value, Model) else kind
    for name, other in {**working.given, **working.named}.items():
        if name != node.id and _alike(value, other):
            is_given = not {name, node.id} & working.named.keys()
            words = instead(name, node.id)
            if is_number(other) and name not in working.named:  # it may have been typed in
                words = words.replace("used", "used the value of", 1)
            yield Edit(kind, {node: ast.Name(name)}, words, 0 if is_given else 2)
    if is_number(value):
        number = 0.5 if 0 < value < 1 else 1
        rarity = 2.5 if node.id in working.named else 0
        yield Edit("formula", {node: fixed(number)}, instead(number, node.id), rarity)


def _other_numbers(node: ast.expr, value: float, working: Working) -> Iterator[Edit]:
    nearby = [value - 1, value + 1] if isinstance(value, int) else [0, 0.5, 1]
    others = dict.fromkeys(nearby, 2) | {
        x: 1 for found in _RELATED if value in found and value != 1 for x in found
    }
    for other, rarity in others.items():
        if other != value:
            yield Edit("formula", {node: fixed(other)}, other_number(other, value, working), rarity)
    for name, other in working.given.items():
        if is_number(other) and other != value and 0.2 * value < other < 5 * value:
            yield Edit("formula", {node: ast.Name(name)}, other_number(name, value, working), 3)


def other_number(new: object, old: object, working: Working) -> str:
    """Word a wrong constant, without quoting the right one where it is part of the answer."""
    if not working.is_function and old in flat(working.answer).tolist():
        return f"used `{new}` in place of another number"
    return instead(new, old)


def _label_sets(working: Working) -> list[list[str]]:
    """Collect the names of rows, columns and levels that the working comes across."""
    found: list[Any] = list(_RELATED)
    for value in working.seen.values():
        if isinstance(value, pd.DataFrame):
            found += [value.index, value.columns]
        elif isinstance(value, pd.Series):
            found += [value.index, getattr(value.dtype, "categories", [])]
        elif isinstance(value, dict):
            found.append(value)
    return [
        [x for x in names if isinstance(x, str)] for names in found if len(names) <= _MOST_LABELS
    ]


def _exchanges(working: Working) -> Iterator[Edit]:
    """Give each of two of the key's own names the other's value."""
    uses = [node for node in working.seen if isinstance(node, ast.Name)]
    used = [name for name in working.named if any(node.id == name for node in uses)]
    for one, other in combinations(used, 2):
        if _alike(working.named[one], working.named[other]):
            swap = {one: other, other: one}
            changes: dict = {node: ast.Name(swap[node.id]) for node in uses if node.id in swap}
            yield Edit("formula", changes, f"swapped `{one}` and `{other}`", rarity=2)
