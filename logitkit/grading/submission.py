"""Assess one student's files: choose, repair, run and mark. Nothing here writes to a course."""

import errno
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from logitkit.errors import listing
from logitkit.grading import files, misplaced, pictures, views
from logitkit.grading.choosing import Ungradable, choose
from logitkit.grading.execution import Run, execute, first_error
from logitkit.grading.marking import mark
from logitkit.grading.master import Cell, Master, grade_id, role
from logitkit.grading.repair import Rebuilt, rebuild
from logitkit.grading.runner import Runner
from logitkit.grading.running.outputs import error, stream
from logitkit.practice.mistakes import OF_FORM
from logitkit.practice.samples import normalise_id
from logitkit.practice.verdict import Verdict

OUR_FAULT = "Our check failed, which says nothing about your answer. It is marked by hand."


@dataclass(frozen=True)
class Answer:
    """What the grader made of one question."""

    seen: str  # a digest of all that a marker would judge, but for the question's points
    cells: list[str] = field(default_factory=list)  # the ids of those to show the marker
    share: float | None = None  # of the points, or None where only a person can say
    verdict: Verdict | None = None
    doubt: str = ""  # why a person must look before the share is final
    value: str = ""  # a digest of the plain answer, to find the same one in another notebook
    text: str = ""  # the start of that answer, for the instructor to read


@dataclass
class Outcome:
    """All that is stored of a graded attempt, apart from its notebook."""

    answers: dict[str, Answer] = field(default_factory=dict)
    problem: str = ""  # why it could not be graded
    file: str = ""  # the one that was graded
    id_note: str = ""  # if it was done under another id
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Outcome":
        answers = {
            key: Answer(**answer | {"verdict": answer["verdict"] and Verdict(**answer["verdict"])})
            for key, answer in fields["answers"].items()
        }
        return replace(cls(**fields), answers=answers)


@dataclass
class _Trial:
    work: Rebuilt
    run: Run
    verdicts: dict[str, Verdict]
    mended: set[str]

    def count(self, status: str) -> int:
        return sum(verdict.status == status for verdict in self.verdicts.values())


def assess(
    master: Master,
    runner: Runner,
    student: str,
    handed_in: Mapping[str, Path],
    order: Mapping[str, int] | None = None,
    before: list[Cell] | None = None,
) -> tuple[Outcome, list[Cell]]:
    """Give the outcome and the notebook's cells as they ran. What goes wrong is in the outcome.

    `handed_in` names the student's files, and `order` tells which came later. `before` holds the
    cells of an earlier run of these same files, on the same data.
    """
    try:
        return _assess(master, runner, student, handed_in, order or {}, before or [])
    except Ungradable as reason:
        problem = str(reason)
    except Exception as surprise:  # one submission must never stop the rest
        if getattr(surprise, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise
        problem = f"The grader failed on it: {type(surprise).__name__}: {surprise}"
    work = files.files_digest({name: path.read_bytes() for name, path in handed_in.items()})
    return ungraded(master, student, work, problem), [dict(cell) for cell in master.cells]


def ungraded(master: Master, student: str, work: str, problem: str) -> Outcome:
    """Whoever marks such work has seen its files, whose digest is `work`, and no answer."""
    unseen = Answer(files.digest([normalise_id(student), work]))
    return Outcome(dict.fromkeys(master.graded, unseen), problem)


def _assess(
    master: Master,
    runner: Runner,
    student: str,
    paths: Mapping[str, Path],
    order: Mapping[str, int],
    before: list[Cell],
) -> tuple[Outcome, list[Cell]]:
    beside = pictures.beside(paths)
    choice = choose(master, paths, order, beside)
    home = PurePosixPath(choice.name).parent
    near = {
        PurePosixPath(name).relative_to(home).as_posix(): path
        for name, path in paths.items()
        if PurePosixPath(name).is_relative_to(home)
    }

    def attempt(work: Rebuilt) -> _Trial:
        run = execute(runner, master, student, work.cells, near)
        return _Trial(work, run, *mark(runner, master, student, run.answers, run.later))

    trial = attempt(choice.notebook)
    if trial.work.edited and trial.count("right") < len(trial.verdicts):
        # They changed code that we gave them. If it is that which costs points, it is undone.
        other = attempt(rebuild(master, choice.cells, beside, restore=True))
        trial = max(trial, other, key=lambda t: (t.count("right"), -t.count("unanswered")))
    work, run = trial.work, trial.run
    views.keep_outputs(master, before, work.cells)

    outcome = Outcome(file=choice.name, repairs=choice.notes + work.repairs)
    if run.typed_id != normalise_id(student):
        typed = f'the id "{run.typed_id}"' if run.typed_id else "no id"
        outcome.id_note = f'The notebook has {typed}, and was graded under "{student}".'
    outcome.flags = [*choice.flags, *filter(None, [outcome.id_note]), *run.flags]
    outcome.repairs += [
        f'The answer to "{key}" was found below its check.' for key in run.after_check
    ]
    person, placed = normalise_id(student), {grade_id(cell): cell for cell in work.cells}
    for key, view in views.by_question(master, work.cells).items():
        if role(placed[key]) == "test":
            outcome.answers[key] = _tested(person, placed[key], view, trial)
        else:
            outcome.answers[key] = _written(person, placed[key], view, work, paths)
    return outcome, work.cells


def _tested(person: str, test: Cell, view: list[Cell], trial: _Trial) -> Answer:
    """Settle an autograded question, and make the verdict its test cell's output."""
    key, doubt = grade_id(test), ""
    elsewhere: list[Cell] = []
    verdict, answer = trial.verdicts[key], trial.run.answers.get(key)
    problem = first_error(test)
    if not answer and problem and problem["ename"] == "CheckFailed":
        verdict = replace(verdict, status="fault", detail="It could not read the answer.")
    if verdict.status == "fault":
        verdict = replace(verdict, message=OUR_FAULT)
    elif verdict.status == "unanswered":
        verdict, doubt, elsewhere = misplaced.unanswered(verdict, [*view, test], trial.work)
    elif key in trial.mended:
        doubt = f"`{verdict.question}` is wrong at its check, and right further down."
        theirs = [cell for cell in trial.work.cells if cell["id"] in trial.work.filled]
        elsewhere = [cell for cell in theirs if verdict.question in cell["source"]]
    elif verdict.status == "wrong" and (verdict.mistake in OF_FORM or any(map(first_error, view))):
        doubt = misplaced.may_work_elsewhere(trial.work)
    failed = error("CheckFailed", repr(verdict), [repr(verdict)])
    test["outputs"] = [stream(repr(verdict)) if verdict.status == "right" else failed]
    view = view + [cell for cell in elsewhere if cell not in view]
    value, text = views.plain(answer), views.brief(answer)
    seen = views.of_test(person, view, value, verdict.status)
    share = None if verdict.status == "fault" else float(verdict.status == "right")
    return Answer(seen, [cell["id"] for cell in view], share, verdict, doubt, value, text)


def _written(
    person: str, slot: Cell, view: list[Cell], work: Rebuilt, paths: Mapping[str, Path]
) -> Answer:
    """Leave a written answer to a person, unless there is nothing anywhere that could be it."""
    share, doubt, documents = None, "", {}
    if role(slot) == "written" and slot["id"] not in work.filled:
        view = view + [cell for cell in misplaced.strays(slot, work) if cell not in view]
        kinds = misplaced.DOCUMENTS
        documents = {n: p.read_bytes() for n, p in paths.items() if p.suffix.lower() in kinds}
        if documents:
            doubt = f"Its cell is empty, but it may be answered in {listing(documents)}."
        elif any(cell["id"] in work.filled for cell in view):
            doubt = "Its cell is empty, but it may be answered in another."
        else:
            share = 0.0
    seen = views.of_written(person, view)
    seen = files.digest([seen, files.files_digest(documents)]) if documents else seen
    return Answer(seen, [cell["id"] for cell in view], share, None, doubt)
