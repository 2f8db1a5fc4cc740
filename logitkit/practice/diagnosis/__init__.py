"""Why an answer is wrong, said as firmly as the evidence allows.

A key lists the mistakes that its author foresaw. For the rest, a `Search` makes one slip after
another in the key's own working, to see which gives the student's numbers. What it finds changes
the message, and never a mark.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from logitkit.practice.choices import Choice
from logitkit.practice.diagnosis.evidence import Miss, flat
from logitkit.practice.diagnosis.search import Finding, Search
from logitkit.practice.diagnosis.working import Working
from logitkit.practice.form import Form
from logitkit.practice.key import Key
from logitkit.practice.mistakes import GENERAL
from logitkit.practice.quantities import Number

Searcher = Callable[[Form, Any, Any], list[Finding]]

_LISTED_LUCK = 0.02  # the most that a listed mistake may owe to luck and be stated as the cause
_HEDGE = "This is what you would get if you"
_CHANCE = ", though the match may be chance."
_UNRECOGNISED = "This is not a mistake that the check recognises"


@dataclass(frozen=True)
class Cause:
    """What to tell the student. `each` and `hedged` become a verdict's `causes` and `hedged`."""

    message: str
    name: str | None = None
    each: dict[str, str] = field(default_factory=dict)
    hedged: bool = False
    is_listed: bool = False  # by the key or its form, so that it may be carried forward


def explain(form: Form, answer: Any, right: Any, key: Key, search: Searcher | None) -> Cause:
    """Explain a wrong answer. There is a `search` if its numbers come from a personal sample."""
    known = key.known_mistakes(form)
    fitting = _fitting(form, answer, right, known)
    if fitting and (cause := _tight(form, answer, right, fitting, key, bool(search))):
        return cause
    impossible = form.impossible(answer)
    message, name = form.diagnose(answer, right, known) or ("", None)
    each = form.misjudged(answer, right, known) if isinstance(form, Choice) else {}
    if name and not impossible and not fitting:
        return Cause(message, name, each or {name: message}, is_listed=True)
    findings = search(form, answer, right) if search else []
    if findings and (findings[0].is_sure or not fitting):
        return replace(_found(findings), is_listed=bool(fitting))
    if fitting:
        return _offered(fitting)
    if impossible:
        return Cause(impossible, "out_of_range")
    if message or not key.otherwise:
        return Cause(message or f"{_UNRECOGNISED}. Go through your steps in turn.", each=each)
    return Cause(f"{_UNRECOGNISED}, so this is only a guess. {key.otherwise}", each=each)


def searcher(key: Callable, given: Callable[[], Mapping[str, Any]]) -> Searcher:
    """Make the search of one key function, which finds nothing if that can't be followed."""

    def search(form: Form, answer: Any, right: Any) -> list[Finding]:
        if isinstance(getattr(form, "returns", form), Choice):
            return []
        try:
            with np.errstate(all="ignore"):
                working = Working(key, given(), form.take)
                if form.agree(working.answer, right):
                    return Search(working, answer, form.agree).findings()
        except Exception:  # no source, say, or Python that a working does not know: the mark stands
            pass
        return []

    return search


def _fitting(form: Form, answer: Any, right: Any, known: Mapping) -> dict[str, tuple[Any, str]]:
    """Pick the listed mistakes that give the answer, to within the question's tolerance."""
    fitting = {name: mistake for name, mistake in known.items() if form.agree(answer, mistake[0])}
    # Multiplying by 100 magnifies rounding, so 12.3 would not agree with 12.345.
    fitting = fitting or {
        name: mistake
        for name, mistake in known.items()
        if name.startswith("percent_") and form.rounded(answer, mistake[0], fewest=0)
    }
    if not fitting and form.rounded(answer, right, fewest=1):
        return {"rounded_too_far": (answer, f"{GENERAL['rounded_too_far']} {form.tolerance()}")}
    return fitting


def _tight(
    form: Form, answer: Any, right: Any, fitting: Mapping, key: Key, is_personal: bool
) -> Cause | None:
    """Word the listed mistakes that give the answer to its last digit, if any do."""
    if isinstance(getattr(form, "returns", form), Choice):
        return _stated(fitting)  # these messages are about the option, however it was reached
    miss = Miss.of(answer, right if flat(right).shape == flat(answer).shape else answer)
    tight = {name: mistake for name, mistake in fitting.items() if miss.is_tight(mistake[0])}
    if not tight:
        return None
    tight = {name: tight[name] for name in tight if name in key.mistakes} or tight
    # In a sample, two counts can be equal by chance, and so can two rounded numbers.
    is_lucky = is_personal and isinstance(form, Number) and miss.luck(miss.answer) > _LISTED_LUCK
    return _offered(tight) if is_lucky or len(tight) > 1 else _stated(tight)


def _stated(mistakes: Mapping[str, tuple[Any, str]]) -> Cause:
    name, (_, message) = next(iter(mistakes.items()))
    return Cause(message, name, {name: message}, is_listed=True)


def _offered(mistakes: Mapping[str, tuple[Any, str]]) -> Cause:
    first, *others = dict.fromkeys(message for _, message in mistakes.values())
    rival = f" Another slip gives it too: {others[0]}" if others else ""
    message = f"{_HEDGE} made a known slip{_CHANCE} If you did: {first}{rival}"
    return replace(_stated(mistakes), message=message, hedged=True)


def _found(findings: list[Finding]) -> Cause:
    """State a finding that is sure and has no rival, and offer any other."""
    # Slips of one kind that give the same digits are one slip, written in different ways.
    distinct: dict[Any, Finding] = {}
    for finding in findings:
        kinds = frozenset(edit.kind for edit in finding.edits)
        distinct.setdefault(kinds if finding.is_sure else finding, finding)
    best, *rivals = distinct.values()
    name = "_and_".join(edit.name() for edit in best.edits)
    told = [found.told for found in [best, *rivals[:1]]]
    stated = f"In effect, you {told[0]}."
    if best.is_sure and not rivals:
        return Cause(stated, name, {name: stated})
    offered = f"{_HEDGE} {', or if you '.join(told)}{'.' if best.is_sure else _CHANCE}"
    return Cause(offered, name, {name: stated}, hedged=True)
