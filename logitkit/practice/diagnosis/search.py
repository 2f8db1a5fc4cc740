"""Look for the slip, or the two, that turn a key's working into the student's answer."""

import ast
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from logitkit.practice.diagnosis.algebra import of_algebra
from logitkit.practice.diagnosis.edit import Edit, everywhere_and_once, fixed
from logitkit.practice.diagnosis.evidence import Miss, flat
from logitkit.practice.diagnosis.inputs import is_number, of_inputs, other_number
from logitkit.practice.diagnosis.working import ANALYSIS, OverBudget, Working

#: The work that each stage may do, in the units of `Working.spent`. It is counted and not timed, so
#: that a student gets the same message on every machine.
_BUDGET = {"quick": 6500, "refits": 6000, "constants": 600, "pairs": 1500, "refitted pairs": 700}
_SURE, _POSSIBLE = 0.0003, 0.03  # the most that a finding may owe to luck
_CERTAIN = 1e-5  # past this, a rival could only be the same slip in other words
_ROUND_NUMBERS, _PAIRS = 300, 50  # how many tries a solved constant, or a chosen pair, stands for

#: Each scale on which the effects of two slips may add, and the way back from it.
_SCALES: list[tuple[Callable, Callable]] = [
    (np.positive, np.positive),
    (lambda x: np.log(x + 0j), lambda z: np.exp(z).real),
    (lambda x: np.log(np.log(x) + 0j), lambda z: np.exp(np.exp(z).real)),
    (logit, expit),
]


@dataclass(frozen=True)
class Finding:
    """One slip or two that give the answer, and whether that is beyond chance."""

    edits: tuple[Edit, ...]
    told: str
    is_sure: bool


class Search:
    """Tries slips in stages, from the cheapest, until one gives the answer beyond chance."""

    def __init__(self, working: Working, answer: Any, agree: Callable[[Any, Any], bool]) -> None:
        self._working, self._answer, self._agree = working, answer, agree
        self._miss = Miss.of(answer, working.answer)
        self._tried: dict[tuple[Edit, ...], np.ndarray] = {}
        self._matches: dict[tuple[Edit, ...], int] = {}  # and how many tries each stands for
        self._near: set[bytes] = set()
        self._put_off: list[tuple[Edit, ...]] = []

    def findings(self) -> list[Finding]:
        """Give the explanations that are more than chance, the best first."""
        working = self._working
        edits = everywhere_and_once([*of_inputs(working), *of_algebra(working)])
        self._stage("quick", ((e,) for e in sorted(edits, key=lambda e: e.rarity)), ANALYSIS)
        self._stage("refits", list(self._put_off))
        self._stage("constants", self._solved(), ANALYSIS, _ROUND_NUMBERS)
        self._put_off.clear()
        self._stage("pairs", self._pairs(), ANALYSIS, _PAIRS)
        self._stage("refitted pairs", list(self._put_off), tries=_PAIRS)
        return self._weighed()

    def _stage(self, name: str, slips: Iterable, dearest: float = math.inf, tries: int = 1) -> None:
        if self._least_luck() <= _SURE:
            return
        self._limit = self._working.spent + _BUDGET[name]
        for edits in slips:
            value = self._run(edits, dearest)
            if value is not None and not self._agree(value, self._working.answer):
                self._tried[edits] = numbers = flat(value)
                if tries == 1 and self._miss.is_near(numbers):
                    self._near.add(np.float32(numbers).tobytes())
                if self._agree(self._answer, value):
                    self._matches[edits] = tries
            if self._working.spent > self._limit or self._least_luck() <= _CERTAIN:
                return

    def _run(self, edits: tuple[Edit, ...], dearest: float) -> Any:
        changes = {old: new for edit in edits for old, new in edit.changes.items()}
        try:
            value = self._working.run(changes, dearest)
        except OverBudget:
            self._put_off.append(edits)
            return None
        except Exception:  # the student would have seen this error, so it was not their slip
            return None
        return value if flat(value).shape == self._miss.answer.shape else None

    def _luck(self, edits: tuple[Edit, ...]) -> float:
        """Estimate the chance that one of the slips tried would match so well by accident."""
        return self._miss.luck(self._tried[edits]) * (len(self._near) or 1) * self._matches[edits]

    def _least_luck(self) -> float:
        return min(map(self._luck, self._matches), default=1)

    def _weighed(self) -> list[Finding]:
        found = []
        for edits, tries in self._matches.items():
            luck, is_tight = self._luck(edits), self._miss.is_tight(self._tried[edits])
            if luck <= _POSSIBLE and (is_tight or tries == 1):
                is_sure = luck <= _SURE and is_tight and not any(edit.is_scale for edit in edits)
                told = " and ".join(edit.told(self._working.parents) for edit in edits)
                found.append(Finding(edits, told, is_sure))
        return [finding for finding in found if finding.is_sure] or found

    def _solved(self) -> Iterator[tuple[Edit]]:
        """Solve for the value of each constant that gives the answer. It counts if it is round."""
        working, places = self._working, dict[Any, list[ast.expr]]()
        for node, value in working.seen.items():
            if is_number(value) and isinstance(node, ast.Constant):
                places.setdefault(value, []).append(node)
            elif is_number(value) and isinstance(node, ast.Name) and node.id in working.given:
                places.setdefault(node.id, []).append(node)
        # Many a formula holds a 1 or a 2, and few students mistake those.
        for old in sorted(places, key=lambda old: old in (0, 1, 2)):
            if working.spent > self._limit:
                return
            if (root := self._root(places[old])) is not None:
                new = float(f"{root:.3g}")
                if abs(new - root) > 1e-6 * abs(root):
                    continue
                words = other_number(f"{new:g}", old, working)
                yield (
                    Edit("formula", dict.fromkeys(places[old], fixed(new)), words, is_scale=True),
                )

    def _root(self, nodes: list[ast.expr]) -> float | None:
        """Use the secant method, on the number that is furthest from the right one."""
        miss = self._miss
        i = np.argmax(miss.gap / (np.abs(miss.right) + miss.gap))
        x, error = float(self._working.seen[nodes[0]]), miss.right[i] - miss.answer[i]
        step = 0.05 * x or 0.05
        for _ in range(12):
            x += step
            value = self._run((Edit("formula", dict.fromkeys(nodes, fixed(x))),), ANALYSIS)
            if value is None or (left := flat(value)[i] - miss.answer[i]) == error:
                return None
            step, error = step * left / (error - left), left
            if abs(step) <= 1e-6 * abs(x):
                return x + step
        return None

    def _pairs(self) -> Iterator[tuple[Edit, Edit]]:
        """Give first the pairs that would come nearest if their effects added on some scale."""
        distinct: dict[bytes, tuple[Edit, np.ndarray]] = {}
        for (edit,), value in self._tried.items():
            distinct.setdefault(np.float32(value).tobytes(), (edit, value))
        if len(distinct) < 2:
            return
        edits, values = zip(*distinct.values(), strict=True)
        first, second = np.triu_indices(len(edits), 1)
        answer, right = self._miss.answer[:12], self._miss.right[:12]
        a, b = np.array(values)[first, :12], np.array(values)[second, :12]
        guesses = np.array([back(on(a) + on(b) - on(right)) for on, back in _SCALES])
        size = np.abs(answer) + np.abs(guesses) + 1e-300
        errors = np.nan_to_num(np.abs(guesses - answer) / size, nan=1).sum(axis=2).min(axis=0)
        rarity = np.array([edit.rarity for edit in edits])  # a rare pair must promise more
        for k in np.argsort(errors * 4 ** (rarity[first] + rarity[second]), kind="stable"):
            one, other = edits[first[k]], edits[second[k]]
            if not one.changes.keys() & other.changes.keys():
                yield one, other
