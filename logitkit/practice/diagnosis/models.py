"""Slips in the model: a term dropped, added or changed, or a fit to other rows."""

import ast
import re
from collections.abc import Iterator
from copy import copy

import pandas as pd

from logitkit.model.fitted import Model
from logitkit.model.fitting import fit
from logitkit.practice.diagnosis.edit import Edit, call, fixed
from logitkit.practice.diagnosis.working import Working

_MOST_LEVELS = 15


def other_models(model: Model, nodes: list[ast.expr], working: Working) -> Iterator[Edit]:
    """Refit one model, which these expressions give."""
    seen = working.seen
    is_given = not any(isinstance(node, ast.Call) for node in nodes)
    texts = {n: v for n, v in seen.items() if isinstance(n, ast.Constant) and isinstance(v, str)}

    def refit(node: ast.expr, dropped: tuple, added: str) -> ast.expr:
        same = copy(node)  # the model as it was, since it is the node itself that gets replaced
        formula = call(_formula, same, fixed(dropped), fixed(added))
        if isinstance(node, ast.Call) and seen[node.func] is fit:
            return ast.Call(node.func, [formula, *node.args[1:]], node.keywords)
        return call(fit, formula, ast.Attribute(same, "source"))

    # Where the working makes the fit itself, other rows are a slip in a name like any other.
    if is_given:
        needed = {model.response, *model.design.variables}
        for name, rows in working.given.items():
            if (
                isinstance(rows, pd.DataFrame)
                and needed <= set(rows)
                and not rows.equals(model.source)
            ):
                changes = {
                    n: call(fit, ast.Attribute(copy(n), "formula"), ast.Name(name)) for n in nodes
                }
                yield Edit("rows", changes, f"fitted the model to `{name}`", rarity=0.5)

    # A student is likelier to misfit a model of their own than to refit one that they were given.
    looked_up = {text.split("[")[0] for text in texts.values()}
    for dropped, added, words, rarity in _other_terms(model):
        changes = {node: refit(node, dropped, added) for node in nodes}
        if dropped and added:  # the coefficient that is looked up changes its name too
            changes |= {node: fixed(added) for node, text in texts.items() if text in dropped}
        elif looked_up & set(dropped):  # most likely there would be nothing to look up
            rarity += 3
        yield Edit("model", changes, words, rarity + 0.75 * is_given)


def _other_terms(model: Model) -> Iterator[tuple[tuple[str, ...], str, str, float]]:
    """Give the terms to drop, the one to add, the words for that, and its rarity."""
    terms, source = tuple(model.design.terms), model.source
    mains = [term for term in terms if ":" not in term]
    for term in terms:
        gone = tuple(other for other in terms if term in (other, *other.split(":")))
        yield gone, "", f"left `{term}` out of the model", 0.5
    for name, column in source.items():
        is_usable = pd.api.types.is_numeric_dtype(column) or column.nunique() <= _MOST_LEVELS
        if is_usable and name not in (model.response, *model.design.variables):
            yield (), str(name), f"added `{name}` to the model", 1.5
            if len(terms) == 1:
                yield terms, str(name), f"fitted `{name}` in place of `{terms[0]}`", 1.5
    for term in mains:
        if logged := re.fullmatch(r"(?:np\.)?log\((\w+)\)", term):
            yield (term,), logged[1], f"fitted `{logged[1]}` in place of `{term}`", 0.5
        if len(terms) > 2:
            others = tuple(other for other in terms if other != term)
            yield others, "", f"fitted a model with `{term}` alone", 1
        if term in source and term not in model.design.levels and source[term].nunique() > 2:
            yield (), f"I({term} ** 2)", f"added the square of `{term}` to the model", 3
            if source[term].min() > 0:
                yield (term,), f"log({term})", f"fitted `log({term})` in place of `{term}`", 3
    if len(terms) == 2 == len(mains):
        yield (), ":".join(mains), f"added the interaction `{':'.join(mains)}` to the model", 1.5
    if len(terms) > 1:
        yield terms, "", "fitted a model with no predictors", 3


def _formula(model: Model, dropped: tuple[str, ...], added: str) -> str:
    kept = [term for term in model.design.terms if term not in dropped]
    return f"{model.response} ~ {' + '.join(filter(None, [*kept, added])) or 1}"
