"""All that a "Your turn" check can say, as a table in which a web page looks an answer up.

A verdict on numbers changes only where one of a few facts does: the answer is near the right one,
or near a known mistake, or is one of those rounded, or is out of range. So this finds an answer for
each combination of facts that can occur, and has the real check judge it. A page then needs only
to see which facts hold of what was typed.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, wraps
from itertools import combinations, pairwise, permutations
from typing import Any, Literal

import numpy as np

from logitkit.practice.choices import Choice
from logitkit.practice.diagnosis.evidence import Miss, flat
from logitkit.practice.key import Key
from logitkit.practice.quantities import Count, Number
from logitkit.practice.turns import Turn
from logitkit.practice.verdict import Verdict

Span = tuple[float, float]  # with both of its ends
Numbers = list[Span] | Literal["whole"]
Fact = list[Numbers]  # it holds if each number of the answer is among those given for its place

MOST_NUMBERS = 3
_HUGE = float(np.finfo(float).max)
_ANY: Numbers = [(-_HUGE, _HUGE)]


def table(turn: Turn, *given: Any) -> dict[str, Any] | None:
    """Tabulate a check, or give None if its answer cannot be typed, as a function cannot.

    `said` holds the verdicts. `cases` leads to one of them from the options that are picked, or
    from the facts that hold, each written as a row of noughts and ones.
    """
    form, key = turn.form, turn.key(*given)
    turn = replace(turn, key=wraps(turn.key)(lambda: key))  # some keys fit several models
    answers: dict[str, Any]
    if isinstance(form, Choice):
        sizes = range(1, len(form.options) + 1) if form.several else [1]
        picks = [list(pick) for size in sizes for pick in combinations(form.options, size)]
        answers = {_bits(option in pick for option in form.options): pick for pick in picks}
        asked = {"options": [str(option) for option in form.options], "several": form.several}
    elif isinstance(form, Number) and _fits_boxes(form.take(key.expected)):
        facts = list(_facts(form, key))
        answers = _witnesses(facts)
        places = [f"number {n + 1}" for n in range(len(facts[0]))] if len(facts[0]) > 1 else [""]
        asked = {"labels": [str(label) for label in form.labels or places], "facts": facts}
    else:
        return None
    verdicts = {case: _shown(turn.judge(answer)) for case, answer in answers.items()}
    said = list(dict.fromkeys(verdicts.values()))
    return asked | {"said": said, "cases": {case: said.index(v) for case, v in verdicts.items()}}


def _shown(verdict: Verdict) -> tuple[str, str | None, str]:
    if verdict.status == "fault":
        raise RuntimeError(verdict.detail)
    return verdict.status, verdict.mistake, verdict._repr_html_()


def _fits_boxes(expected: Any) -> bool:
    return np.ndim(expected) < 2 and np.size(expected) <= MOST_NUMBERS


def _bits(truths: Any) -> str:
    return "".join("01"[bool(truth)] for truth in truths)


def _facts(form: Number, key: Key) -> Iterator[Fact]:
    @cache
    def near(target: float) -> Span:
        return _span(lambda x: form.agree(x, target), target, 1e6 * (1 + abs(target)))

    def rounded(target: float, fewest: int) -> list[Span]:
        kept = [x for x in _roundings(target) if form.rounded([x, 1], [target, 1], fewest)]
        return [near(target), *((x, x) for x in kept)]

    def tight(wrong: float, right: float) -> list[Span]:
        def holds(x: float) -> bool:
            return Miss.of(x, right).is_tight(wrong)

        kept = filter(holds, _roundings(wrong))
        return [_span(holds, wrong, abs(wrong) + abs(right), steps=40), *((x, x) for x in kept)]

    accepted = [flat(answer).tolist() for answer in key.right_answers(form)]
    right = accepted[0]
    for answer in [*accepted[1:], *permutations(right)]:
        yield [[near(x)] for x in answer]
    for place, x in enumerate(right):
        yield [[near(x)] if other == place else _ANY for other in range(len(right))]
    yield [rounded(x, fewest=1) for x in right]
    for value, _ in key.known_mistakes(form).values():
        if len(wrong := flat(value).tolist()) == len(right):
            yield [[near(x)] for x in wrong]
            yield [rounded(x, fewest=0) for x in wrong]
            yield [tight(*pair) for pair in zip(wrong, right, strict=True)]
    yield [[(0, 0)]] * len(right)  # which never counts as a rounding
    low, high = np.clip(form._range, -_HUGE, _HUGE).tolist()
    yield [[(-form.within if isinstance(form, Count) else low, high)]] * len(right)
    if isinstance(form, Count):
        yield ["whole"] * len(right)


def _roundings(x: float) -> list[float]:
    """List x cut to each number of decimals, both down and up."""
    ways = (math.floor, math.ceil)
    return sorted({way(x * 10**digits) / 10**digits for digits in range(8) for way in ways})


def _span(holds: Callable[[float], bool], centre: float, most: float, steps: int = 200) -> Span:
    """Find by bisection how far to each side of `centre` something holds."""

    def end(inside: float, outside: float) -> float:
        for _ in range(steps):
            if (middle := _part_way(inside, outside)) in (inside, outside):
                break
            inside, outside = (middle, outside) if holds(middle) else (inside, middle)
        return inside

    return end(centre, centre - most), end(centre, centre + most)


def _part_way(start: float, end: float) -> float:
    """Go about half-way, to a number that a check will not take for a rounded one."""
    return start + (end - start) * math.log10(3)


def _among(x: float, numbers: Numbers) -> bool:
    if numbers == "whole":
        return abs(x - round(x)) <= Count.within
    return any(low <= x <= high for low, high in numbers)


def _witnesses(facts: list[Fact]) -> dict[str, list[float]]:
    """Find an answer for each combination of the facts that some answer has."""
    found: dict[int, list[float]] = {2 ** len(facts) - 1: []}
    for place in zip(*facts, strict=True):
        ends = {end for numbers in place if numbers != "whole" for span in numbers for end in span}
        inner = sorted(ends - {-_HUGE, _HUGE})
        beyond = 2 * math.ceil(max(map(abs, inner))) + 1
        between = [_part_way(a, b) for a, b in pairwise([-beyond, *inner, beyond])]
        tried = [*between, *inner, -beyond, beyond, *(float(round(x)) for x in inner)]
        kinds: dict[int, float] = {}
        for x in tried:
            kinds.setdefault(int(_bits(_among(x, numbers) for numbers in place), 2), x)
        found = {
            so_far & kind: [*xs, x] for so_far, xs in found.items() for kind, x in kinds.items()
        }
    return {f"{case:0{len(facts)}b}": answer for case, answer in found.items()}
