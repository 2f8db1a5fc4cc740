"""Try an assignment's keys on a whole class of ids: is each question fair to each of them?"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from logitkit import practice
from logitkit.grading.master import SET_UP, Master, role
from logitkit.practice.form import Form
from logitkit.practice.key import Key
from logitkit.practice.marking import Marker
from logitkit.practice.question import Question
from logitkit.progress import batches

MOST_LUCKY = 0.05  # the share of ids for which a known mistake may give the right answer
LEAST_NAMED = 0.9  # two mistakes sometimes give one number, and then only one can be named
MOST_COPIED = 0.15  # two samples can agree by chance, most easily on a small count


@dataclass(frozen=True)
class Finding:
    """Something to mend or, if it is `advice`, to think about."""

    where: str
    text: str
    advice: bool = False

    def __str__(self) -> str:
        where = f" ({self.where})" if self.where else ""
        return f"{'Advice' if self.advice else 'Problem'}{where}: {self.text}"


@dataclass(frozen=True)
class Version:
    """One student's version of a question."""

    student: str
    question: Question
    key: Key
    right: Any

    def judge(self, plain: Any) -> practice.Verdict:
        return self.question.judge({"value": plain}, lambda: self.key)


def versions(master: Master, student: str) -> dict[str, Version]:
    """Work out each autograded question's key for one student, by its test cell's id."""
    marker, found = Marker(master.source[SET_UP]["source"], student), {}
    for key, cell in master.source.items():
        if role(cell) == "test":
            verdict = marker.mark(cell["source"], {})
            if verdict.status == "fault":
                raise RuntimeError(f'in "{key}", {verdict.detail}')
            question = marker.work.questions[verdict.question]
            answers = marker.work.keys[question.name]()
            found[key] = Version(
                student, question, answers, answers.right_answers(question.form)[0]
            )
    return found


def findings(master: Master, students: int) -> Iterator[Finding]:
    by_question = defaultdict(list)
    for batch in batches(students, 1, "ids"):
        student = f"s{batch.start:04d}"
        try:
            for key, version in versions(master, student).items():
                by_question[key].append(version)
        except Exception as error:
            yield Finding(
                "",
                f'The set-up or a key fails for the id "{student}" ({type(error).__name__}: '
                f"{error}). If its sample is to blame, rule such samples out with `until`.",
            )
            return
    for key, everyones in by_question.items():
        for check in (_right_answers, _known_mistakes, _neighbours):
            yield from (Finding(key, *found) for found in check(everyones))


def live_mistakes(question: Question, key: Key) -> dict[str, tuple[Any, str]]:
    """Leave out the options of a choice that happen to be right for this student."""
    known = key.known_mistakes(question.form)
    if not isinstance(getattr(question.form, "returns", question.form), practice.Choice):
        return known
    right = key.right_answers(question.form)
    return {name: mistake for name, mistake in known.items() if mistake[0] not in right}


def _right_answers(everyones: list[Version]) -> Iterator[tuple[str, bool]]:
    for one in everyones:
        form = one.question.form
        if reason := form.impossible(one.right):
            yield f'For the id "{one.student}" the key itself is impossible. {reason}', False
            return
        if one.judge(_sensibly_rounded(form, one.right)).status != "right":
            yield f'For the id "{one.student}" the right answer fails once it is rounded.', False
            return


def _known_mistakes(everyones: list[Version]) -> Iterator[tuple[str, bool]]:
    lucky: dict[str, int] = defaultdict(int)
    named = defaultdict(list)
    unknown = 0
    for one in everyones:
        mistakes = live_mistakes(one.question, one.key)
        unknown += not mistakes
        for name, (plain, message) in mistakes.items():
            verdict = one.judge(plain)
            if verdict.status == "right":
                lucky[name] += 1
            else:
                named[name].append(message in verdict.message)
    if unknown:
        yield f"The key knows no mistake for {unknown} of {len(everyones)} ids.", True
    for name, count in lucky.items():
        if count > max(1, MOST_LUCKY * len(everyones)):
            text = f"The mistake `{name}` earns the points for {count} of {len(everyones)} ids."
            yield f"{text} Tighten the tolerance, or change the question.", False
    for name, hits in named.items():
        if np.mean(hits) < LEAST_NAMED:
            yield f"Another mistake often gives the same answer as `{name}`, and hides it.", True


def _neighbours(everyones: list[Version]) -> Iterator[tuple[str, bool]]:
    if isinstance(everyones[0].question.form, practice.Number) and len(everyones) >= 20:
        share = np.mean([a.judge(b.right).status == "right" for a, b in pairwise(everyones)])
        if share > MOST_COPIED:
            yield f"A number copied from a neighbour passes for {share:.0%} of ids.", True


def _sensibly_rounded(form: Form, plain: Any) -> Any:
    if isinstance(form, practice.Function):
        return [_sensibly_rounded(form.returns, result) for result in plain]
    if not isinstance(form, practice.Number):
        return plain
    if form.relative:
        digits = max(3, 1 + math.ceil(-math.log10(2 * form.relative)))
        return np.vectorize(lambda x: float(f"{x:.{digits}g}"))(plain).tolist()
    return (
        np.round(plain, math.ceil(-math.log10(2 * form.within))).tolist() if form.within else plain
    )
