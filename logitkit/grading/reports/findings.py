"""What went wrong in a class's answers, and for whom."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from logitkit.grading.master import Master, points, read
from logitkit.grading.record.standing import Question, Standing
from logitkit.practice.mistakes import OF_FORM
from logitkit.practice.verdict import chapter_of

NO_ANSWER, NOT_RECOGNISED = "no_answer", "not_recognised"

#: These name no idea. Their messages quote one student's work, and do not speak for the others.
UNEXPLAINED = {*OF_FORM, NO_ANSWER, NOT_RECOGNISED, "code_failed", "not_found", "out_of_range"}


@dataclass(frozen=True)
class Finding:
    """One mistake, or one item of a rubric that was missed."""

    label: str
    message: str
    students: list[str]
    unsure: list[str]  # those among them whose answer may match it by chance


@dataclass(frozen=True)
class Summary:
    """One question across the class."""

    title: str
    key: str
    section: str
    guide: str | None  # if a person marks it
    marked: int
    waiting: int
    rate: float | None  # the mean share of its points, once that speaks for the class
    mistakes: list[Finding]
    missed: list[Finding]
    ticked: int  # the answers that were marked by the rubric


def mistakes(question: Question) -> dict[str, str]:
    """Name every mistake in an answer, each with its message. A person's full marks clear it."""
    verdict = question.answer.verdict
    if question.score is None or question.score >= question.most:
        return {}
    if not verdict:
        return {NO_ANSWER: ""} if question.answer.share == 0 else {}
    if verdict.status == "unanswered":
        return {verdict.mistake or NO_ANSWER: ""}
    if verdict.status != "wrong":
        return {}
    named = verdict.causes or {verdict.mistake or NOT_RECOGNISED: verdict.message}
    return {name: "" if name in UNEXPLAINED else message for name, message in named.items()}


def is_unsure(question: Question) -> bool:
    return bool(question.answer.verdict and question.answer.verdict.hedged)


def label(mistake: str) -> str:
    return mistake.replace("_", " ").capitalize()


def commonest(values: Iterable[str]) -> str:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), "")


def troubles(standing: Standing) -> list[tuple[str, int]]:
    """Count one student's mistakes by kind, the most frequent first."""
    names: list[str] = []
    for question in standing.questions.values():
        made = [f"perhaps {name}" if is_unsure(question) else name for name in mistakes(question)]
        is_weak = question.score is not None and question.score < question.most / 2
        names += made or ["under half marks by hand"] * is_weak
    return [(label(name), n) for name, n in Counter(names).most_common()]


def of_question(master: Master, key: str, standings: list[Standing]) -> Summary:
    theirs = {s.student: s.questions[key] for s in standings if s.score is not None}
    scores = [question.score for question in theirs.values() if question.score is not None]
    most, rubric = points(master.graded[key]), master.rubrics.get(key)
    # Blank answers get their 0 at once, so until marking is well on they are all there is to see.
    speaks = most and scores and len(scores) >= 0.9 * len(theirs)
    made: dict[str, dict[str, str]] = defaultdict(dict)
    for student, question in theirs.items():
        for name, message in mistakes(question).items():
            made[name][student] = message
    found = [
        Finding(
            label(name), commonest(who.values()), [*who], [s for s in who if is_unsure(theirs[s])]
        )
        for name, who in made.items()
    ]
    ticks = {s: q.mark.ticked for s, q in theirs.items() if q.by_hand is not None}
    met = {student: ticked for student, ticked in ticks.items() if ticked is not None}
    missed = [
        Finding(item.text, "", who, [])
        for item in (rubric.items if rubric else ())
        if (who := [student for student in met if item.id not in met[student]])
    ]
    return Summary(
        master.titles[key],
        key,
        commonest(q.answer.verdict.section for q in theirs.values() if q.answer.verdict),
        rubric.guide if rubric else None,
        len(scores),
        len(theirs) - len(scores),
        fmean(scores) / most if speaks else None,
        sorted(found, key=lambda finding: -len(finding.students)),
        sorted(missed, key=lambda finding: -len(finding.students)),
        len(met),
    )


@cache
def heading(section: str) -> str:
    """Give a section's number with its title, such as "1.3 Odds", if the course has it."""
    found = re.search(rf"(?m)^## ({re.escape(section)} .+)", _prose(chapter_of(section)))
    return found[1] if found else section


@cache
def _prose(chapter: Path | None) -> str:
    cells = read(chapter)["cells"] if chapter else []
    return "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
