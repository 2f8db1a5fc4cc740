"""A report's entries, and the user's own words and steps for them."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from logitkit.analysis.effects import obstacle
from logitkit.analysis.report_fits import Fit
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.formula.names import resolve


@dataclass(frozen=True, eq=False)
class Block:
    """The terms that are made of the same variables, such as x and I(x^2): one entry of the table.

    Its test covers `tested`, which adds the interactions that it is part of. A test of a main
    effect alone would change with the zero or the baseline of the other variable.
    """

    fit: Fit
    name: str
    terms: list[str]
    tested: list[str]
    entangled: bool
    single: bool  # whether it has odds ratios that hold for every row

    @cached_property
    def groups(self) -> tuple[list[Any], np.ndarray]:
        """Its levels, if it has any, and the level of each row. A column of 0s and 1s has two."""
        term = self.fit.model.design.terms[self.terms[0]]
        X, (factor, *others) = self.fit.model.X[:, term.columns], term.factors
        if len(self.terms) == 1 and not others:
            if factor.levels:
                numbers = np.arange(X.shape[1]) + (not term.every_level[0])
                return factor.levels, (X @ numbers).astype(int)
            if X.shape[1] == 1 and ((X == 0) | (X == 1)).all() and X.min() == 0:
                return [0, 1], X[:, 0].astype(int)
        return [], np.zeros(len(X), dtype=int)


def blocks_of(fit: Fit) -> list[Block]:
    terms, made_of = fit.model.design.terms, dict[frozenset, list[str]]()
    for label, term in terms.items():
        made_of.setdefault(frozenset(term.variables), []).append(label)
    blocks = []
    for own, labels in made_of.items():
        tested = [label for other, more in made_of.items() if own <= other for label in more]
        term, single = terms[labels[0]], not obstacle(fit.model, labels[0])
        # A ratio is for a transform such as log(x), but the levels of cut(x, ...) are those of x.
        by_variables = not single or labels[0].startswith("cut(")
        by_variables &= len(term.factors) > 1 or len(own) == 1  # I(a / b) is no interaction
        name = " × ".join(map(str, term.variables)) if by_variables else term.factors[0].short_label
        entangled = len(term.factors) > 1 or any(own & other for other in made_of if other != own)
        blocks.append(Block(fit, name, labels, tested, entangled, single))
    return blocks


class Wording:
    """`labels`, `levels` and `per`, checked and filed under the names of blocks and variables."""

    def __init__(self, blocks: list[Block], labels: Any, levels: Any, per: Any) -> None:
        self.blocks, fit = blocks, blocks[0].fit
        variables = [name for block in blocks for name in block.fit.model.design.variables]
        names = [*(block.name for block in blocks), *variables, fit.response]
        self.labels = {
            name: str(text) for name, text in self._file("labels", labels, names).items()
        }
        self.levels = {}
        for name, words in self._file("levels", levels, names).items():
            known = [str(v) for block in blocks if block.name == name for v in block.groups[0]]
            if name == fit.response:  # a binary fit knows only its event
                known = [
                    *map(str, fit.outcomes),
                    *map(str, () if fit.kind else _dict(words, "levels")),
                ]
            self.levels[name] = {str(v): str(text) for v, text in _dict(words, "levels").items()}
            for value in (value for value in self.levels[name] if value not in known):
                advice = suggestion(value, known) if known else "It has no levels in the table."
                raise LogitkitError(f"`{name}` has no level {listing([value])} here. {advice}")
        self.steps = {
            name: self._step(name, s) for name, s in self._file("per", per, names).items()
        }

    def _file(self, argument: str, given: Any, names: Collection[Any]) -> dict[Any, Any]:
        return {self._find(argument, k, names): v for k, v in _dict(given, argument).items()}

    def _find(self, argument: str, key: Any, names: Collection[Any]) -> Any:
        if key in names:
            return key
        for block in self.blocks:
            with suppress(LogitkitError):
                if resolve(block.fit.model.design, key).label in block.terms:
                    return block.name
        advice = suggestion(key, dict.fromkeys(names))
        raise LogitkitError(f"`{argument}` names `{key}`, which is not in the model. {advice}")

    def _step(self, name: str, step: Any) -> tuple[float, str]:
        size, words = step if isinstance(step, tuple | list) and len(step) == 2 else (step, "")
        if not isinstance(size, Real) or not np.isfinite(float(size)) or size == 0:
            raise LogitkitError(
                f'The step for `{name}` is a number or a pair, as in 10 or (10, "10 years"). '
                f"Got {step!r}."
            )
        numbers = [block.name for block in self.blocks if block.single and not block.groups[0]]
        if name not in numbers:
            advice = f"Steps apply to {listing(dict.fromkeys(numbers))}." if numbers else ""
            raise LogitkitError(
                f"`{name}` has no single odds ratio for a step in it, so leave it out of `per`. "
                + advice
            )
        return float(size), str(words).removeprefix("per ") or f"{float(size):,.10g}"

    def term(self, block: Block, stepped: bool) -> str:
        """A label for a variable goes inside its transform, as in log(Income)."""
        text = self.labels.get(block.name)
        if text is None:
            variables = block.fit.model.design.terms[block.terms[0]].variables
            words = {str(name): self.labels.get(name, str(name)) for name in variables}
            either = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
            text = re.sub(rf"(?<!\w)({either})(?![\w(])", lambda name: words[name[0]], block.name)
        if stepped and block.name in self.steps:
            size, step = self.steps[block.name]
            if not re.search(rf"\bper ({re.escape(step)}|{size:.10g})(?![.,]?\d)", text):
                text += f", per {step}"
        return text

    def value(self, name: Any, value: Any) -> str:
        return self.levels.get(name, {}).get(str(value), str(value))


def _dict(given: Any, argument: str) -> Mapping:
    if given is not None and not isinstance(given, Mapping):
        example = {"labels": '{"age": "Age"}', "per": '{"age": 10}'}
        example["levels"] = '{"sex": {"F": "Women"}}'
        raise LogitkitError(f"`{argument}` must be a dict, such as {example[argument]}.")
    return given or {}
