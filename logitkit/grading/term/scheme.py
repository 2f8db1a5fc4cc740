"""How a term's total is made up: the `c.Term` settings, checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading.course import CONFIG, Course

_DEFAULTS = {"groups": {}, "weights": {}, "drop_lowest": 0, "missing_is_zero": False}
_OF_GROUP = {"items": None, "weight": None, "drop_lowest": 0}
_EXAMPLE = '{"items": ["0*", "10_*"], "weight": 60, "drop_lowest": 1}'


@dataclass(frozen=True)
class Group:
    name: str  # "" where the whole term is one group
    weight: float
    drop: int
    items: dict[str, float]  # each with its weight within the group


@dataclass(frozen=True)
class Scheme:
    groups: list[Group]
    missing_is_zero: bool = False
    notices: tuple[str, ...] = ()


def read(course: Course, points: Mapping[str, float]) -> Scheme:
    """Apply a course's settings to the items so far, which are worth these points."""
    try:
        return make(course.config.get("Term", {}), points, course.assignments())
    except LogitkitError as problem:
        raise LogitkitError(f"{problem} Correct it in {course.root / CONFIG}.") from None


def make(given: Mapping[str, Any], points: Mapping[str, float], to_come: list[str]) -> Scheme:
    settings = _filled("c.Term", given, _DEFAULTS)
    if not isinstance(settings["missing_is_zero"], bool):
        raise LogitkitError("c.Term.missing_is_zero must be True or False, without quotes.")
    weights = _named("c.Term.weights", settings["weights"], '{"*": 1, "09_case_study": 2}')
    for pattern, weight in weights.items():
        _amount(f'The weight of "{pattern}" in c.Term.weights', weight)
    drop = _count("c.Term.drop_lowest", settings["drop_lowest"])
    stated = _named("c.Term.groups", settings["groups"], f'{{"Homework": {_EXAMPLE}}}')
    if stated and drop:
        raise LogitkitError('With c.Term.groups, "drop_lowest" belongs inside a group.')
    plans = {name: _plan(name, plan) for name, plan in stated.items()} or {"": (["*"], 1.0, drop)}
    if not sum(weight for _, weight, _ in plans.values()):
        raise LogitkitError("Every group in c.Term.groups has a weight of 0.")
    groups = [
        Group(name, weight, drop, _weighted(_matching(patterns, points), weights))
        for name, (patterns, weight, drop) in plans.items()
    ]
    for item in points:
        homes = [group.name for group in groups if item in group.items]
        if len(homes) != 1:
            where = f"the groups {listing(homes)}" if homes else "no group"
            raise LogitkitError(
                f'"{item}" is in {where} of c.Term.groups, and must be in just one. To leave '
                "it out of the total, put it in a group whose weight is 0."
            )
    patterns = [*weights, *(pattern for plan in stated for pattern in plans[plan][0])]
    known = dict.fromkeys([*points, *to_come], 0.0)
    idle = [pattern for pattern in patterns if not _matching([pattern], known)]
    notice = f"c.Term names {listing(idle)}, which is no assignment, and no exam so far."
    return Scheme(groups, settings["missing_is_zero"], (notice,) if idle else ())


def _plan(name: str, plan: object) -> tuple[list[str], float, int]:
    what = f'The group "{name}"'
    plan = _filled(what, _named(what, plan, _EXAMPLE), _OF_GROUP)
    items = [plan["items"]] if isinstance(plan["items"], str) else plan["items"]
    if not (isinstance(items, list | tuple) and items and all(isinstance(i, str) for i in items)):
        raise LogitkitError(f'{what} needs "items", a list of names, as in {_EXAMPLE}.')
    weight = _amount(f'The "weight" of the group "{name}"', plan["weight"])
    return list(items), weight, _count(f'"drop_lowest" in the group "{name}"', plan["drop_lowest"])


def _fits(name: str, pattern: str) -> bool:
    return fnmatchcase(name.casefold(), pattern.casefold())


def _matching(patterns: list[str], points: Mapping[str, float]) -> dict[str, float]:
    return {name: most for name, most in points.items() if any(_fits(name, p) for p in patterns)}


def _weighted(points: dict[str, float], weights: Mapping[str, float]) -> dict[str, float]:
    """Weigh a group's items by their points, or as stated. The closest pattern has the say."""
    closest_last = sorted(weights, key=lambda pattern: len(pattern.replace("*", "")))
    stated = {name: weights[p] for name in points for p in closest_last if _fits(name, p)}
    # A weight of 2 beside an item that counts as its 26 points would mean next to nothing.
    if any(stated.values()) and (lacking := [name for name in points if name not in stated]):
        raise LogitkitError(
            f"c.Term.weights has a weight for {listing(stated, most=2)} but none for "
            f'{listing(lacking)}. Add theirs, or "*": 1 for all the rest.'
        )
    return points | stated


def _filled(what: str, given: Mapping[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    for name in given.keys() - defaults.keys():
        raise LogitkitError(f'{what} has no setting "{name}". {suggestion(name, defaults)}')
    return defaults | dict(given)


def _named(what: str, value: object, example: str) -> Mapping[str, Any]:
    if isinstance(value, Mapping) and all(isinstance(name, str) and name for name in value):
        return value
    raise LogitkitError(f"{what} must be a dictionary by name, such as {example}.")


def _amount(what: str, value: Any) -> float:
    if type(value) in (int, float) and 0 <= value < math.inf:
        return float(value)
    raise LogitkitError(f"{what} must be a number, 0 or more. It is {listing([value])}.")


def _count(what: str, value: Any) -> int:
    if type(value) is int and value >= 0:
        return value
    raise LogitkitError(f"{what} must be a whole number, 0 or more. It is {listing([value])}.")
