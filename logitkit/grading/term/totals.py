"""From one student's results to their total. No score is ever assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from logitkit.grading.record.standing import EXCUSED, GRADED
from logitkit.grading.term.scheme import Group, Scheme

MISSING, NOT_DUE, EXTENDED, NO_MARK = "missing", "not due yet", "has an extension", "no mark"


@dataclass(frozen=True)
class Result:
    """One student on one assignment or exam."""

    status: str  # a standing's, or one of those above
    score: float | None = None  # only if it is final
    so_far: float | None = None  # the share earned of the points that have been marked
    late: bool = False


@dataclass(frozen=True)
class Item:
    """An assignment or a paper exam."""

    name: str
    most: float
    results: dict[str, Result]  # for every student
    on_paper: bool = False


@dataclass(frozen=True)
class Total:
    percent: float | None  # None while anything that counts has no score
    so_far: float | None  # on those that have one
    groups: dict[str, float] = field(default_factory=dict)  # each one's percent so far
    dropped: list[str] = field(default_factory=list)
    zeros: list[str] = field(default_factory=list)  # missing, and counted as 0 on request
    waiting: list[str] = field(default_factory=list)


def total(student: str, items: Mapping[str, Item], scheme: Scheme) -> Total:
    """Average the groups by weight. One with nothing to count gives its weight to the others."""
    groups, dropped, zeros, waiting = {}, [], [], []
    for group in (group for group in scheme.groups if group.weight):
        shares = {}
        for item in (items[name] for name, weight in group.items.items() if weight):
            result = item.results[student]
            if result.status in (EXCUSED, NOT_DUE) or not item.most:
                continue
            if result.status == GRADED and result.score is not None:
                shares[item.name] = result.score / item.most
            elif result.status == MISSING and scheme.missing_is_zero:
                shares[item.name] = 0.0
                zeros.append(item.name)
            else:
                waiting.append(item.name)
        if shares:
            share, kept = best(shares, group)
            groups[group.name] = 100 * share
            dropped += [name for name in shares if name not in kept]
    weights = {group.name: group.weight for group in scheme.groups}
    so_far = _mean(groups, weights) if groups else None
    return Total(None if waiting else so_far, so_far, groups, dropped, zeros, waiting)


def best(shares: dict[str, float], group: Group) -> tuple[float, list[str]]:
    """Drop the items that do the mean most harm, but never the last. Give it, and those kept.

    With unequal weights these need not be the lowest percentages: 60% of 100 points does more
    harm than 50% of 2. Each pass keeps the items that lift the mean most above the last pass's,
    and the one that gains nothing has found the best of all choices (Dinkelbach's method).
    """
    keep = max(len(shares) - group.drop, 1)
    mean, kept = -1.0, list(shares)
    while True:
        lift = {name: group.items[name] * (share - mean) for name, share in shares.items()}
        choice = sorted(shares, key=lift.__getitem__, reverse=True)[:keep]
        better = _mean({name: shares[name] for name in choice}, group.items)
        if better <= mean:
            return mean, kept
        mean, kept = better, choice


def _mean(values: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in values.items()) / sum(
        weights[name] for name in values
    )
