"""Marks from exams on paper. Each giving of them is a fact, and is only ever added."""

import math
import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading.course import Course
from logitkit.grading.record.database import Database
from logitkit.grading.record.standing import EXCUSED
from logitkit.grading.record.students import Students
from logitkit.grading.reports import publish

ABSENT = "absent"

#: The columns of term.csv that are no assignment or exam.
RESERVED = ("student", "percent", "status", "so_far", "name", "notes", "term")

Marks = Mapping[str, float | str]


@dataclass(frozen=True)
class Paper:
    name: str
    out_of: float
    marks: dict[str, float | str]  # each student's latest


def held(db: Database) -> list[Paper]:
    """List the exams that count, in the order in which they were first given."""
    papers: dict[str, Paper] = {}
    for entry in db.get("papers", default=[]):
        name = entry["name"]
        if entry["marks"] is None:
            papers.pop(name, None)
        else:
            before = papers[name].marks if name in papers else {}
            papers[name] = Paper(name, entry["out_of"], before | entry["marks"])
    return list(papers.values())


def find(db: Database, name: str) -> Paper | None:
    return next((p for p in held(db) if p.name.casefold() == name.strip().casefold()), None)


def points(db: Database, name: str, out_of: float | None) -> float:
    """Give what an exam is out of: as stated now or, failing that, before."""
    if out_of is None and (before := find(db, name)):
        return before.out_of
    if out_of is None:
        others = [paper.name for paper in held(db)]
        hint = f" Or is it one that the course has? {suggestion(name, others)}" if others else ""
        raise LogitkitError(f'"{name}" is a new exam: pass --out-of with its points.{hint}')
    if not 0 < out_of < math.inf:
        raise LogitkitError(f"An exam must be out of more than 0 points, not {out_of:g}.")
    return out_of


def record(
    course: Course,
    name: str,
    marks: Marks,
    out_of: float | None = None,
    source: str = "",
    overwrite: bool = False,
) -> list[str]:
    """Give some students' marks on an exam: all of them, or none. Return what to tell the user.

    A mark is a number of points, `ABSENT` or `EXCUSED`. Students who are not named keep what they
    have. Just the same marks as were given before do not undo a correction, unless `overwrite`.
    """
    with course.writing(), closing(Database(course)) as db:
        _require_name(course, name := name.strip())
        out_of, students = points(db, name, out_of), Students(db)
        given = {students.find(student).id: mark for student, mark in marks.items()}
        if len(given) < len(marks):
            raise LogitkitError("One student has two marks, under two spellings of their id.")
        old = find(db, name) or Paper(name, out_of, {})
        _require_range(old.marks | given, out_of)
        changed = [student for student in given if given[student] != old.marks.get(student)]
        if not changed and out_of == old.out_of:
            return [f"{old.name} has these marks already."]
        corrections = [
            f"{student} from {_shown(old.marks[student])} to {_shown(given[student])}"
            for student in changed
            if student in old.marks
        ]
        earlier = [e["marks"] for e in db.get("papers", default=[]) if e["name"] == old.name]
        if corrections and given in earlier and not overwrite:
            raise LogitkitError(
                f"These marks for {old.name} were given before, and have been corrected since. "
                f"Pass --overwrite to change {', '.join(corrections)}."
            )
        _add(db, old.name, given, out_of=out_of, source=source)
        lines = [f"{old.name}, out of {out_of:g}. New marks: {len(changed) - len(corrections)}."]
        lines += [f"It was out of {old.out_of:g}."] * (out_of != old.out_of)
        lines += [f"Changed: {', '.join(corrections)}."] * bool(corrections)
        return [" ".join(lines), *publish.withdraw(course, db, publish.TERM)]


def remove(course: Course, name: str) -> list[str]:
    """Take an exam out of the term. The record still holds its marks."""
    with course.writing(), closing(Database(course)) as db:
        if not (paper := find(db, name)):
            names = [paper.name for paper in held(db)]
            raise LogitkitError(
                f'The course has no exam "{name}". {suggestion(name, names) if names else ""}'
            )
        _add(db, paper.name, None)
        return [f"{paper.name} no longer counts.", *publish.withdraw(course, db, publish.TERM)]


def _add(db: Database, name: str, marks: Marks | None, **about: object) -> None:
    entry = {"name": name, "marks": marks, "time": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
    db.put("papers", [*db.get("papers", default=[]), entry | about])


def _shown(mark: float | str) -> str:
    return mark if isinstance(mark, str) else f"{mark:g}"


def _require_name(course: Course, name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise LogitkitError(f'Name the exam in a few letters and digits, not "{name}".')
    if name.casefold() in map(str.casefold, [*course.assignments(), *RESERVED]):
        raise LogitkitError(
            f'"{name}" is an assignment, or another column of term.csv. Give the exam a name of '
            "its own."
        )


def _require_range(marks: Marks, out_of: float) -> None:
    unfit = [
        f"{student} has {_shown(mark)}"
        for student, mark in marks.items()
        if not (mark in (ABSENT, EXCUSED) if isinstance(mark, str) else 0 <= mark <= out_of)
    ]
    if unfit:
        raise LogitkitError(
            f"A mark must be from 0 to {out_of:g}, but {listing(unfit)}. Correct that, or what "
            "the exam is out of."
        )
