"""Bring an assignment from course format 1 into the record, once.

Format 1 kept the latest work in `submitted/`, what that replaced in `superseded/`, the LMS's word
in `receipts/`, outcomes in the table `logitkit_record`, and marks in nbgrader's rows alone. All
but `submitted/` and those rows is left as it is.
"""

import json
import shutil
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import nbformat

from logitkit.grading import files, sources, views
from logitkit.grading.master import Cell, grade_id, points
from logitkit.grading.record import attempts
from logitkit.grading.record.attempts import ANY, Attempt
from logitkit.grading.record.formgrader import FOR_MARKER
from logitkit.grading.submission import Answer, Outcome, ungraded
from logitkit.practice.samples import normalise_id
from logitkit.practice.verdict import Verdict

if TYPE_CHECKING:
    from logitkit.grading.record.ledger import Ledger

UNKNOWN = ""  # in place of a digest: what the marker saw is gone, so their mark is an earlier one


def migrate(ledger: "Ledger") -> None:
    db, course, name = ledger.db, ledger.course, ledger.name
    if db.get("migrated", name) or not db(
        "SELECT 1 FROM sqlite_master WHERE name = 'logitkit_record'"
    ):
        return
    with course.writing():
        backup = db.path.with_name(f"{db.path.stem}-format-1.db")
        if not backup.exists():
            with db.transaction(), files.replacing(backup) as draft:
                shutil.copyfile(db.path, draft)
        with db.transaction():
            if not db.get("migrated", name):
                _migrate(ledger)
                db.put("migrated", True, name)


def _migrate(ledger: "Ledger") -> None:
    db, course, name = ledger.db, ledger.course, ledger.name
    rows = db("SELECT student, record FROM logitkit_record WHERE assignment = ?", name)
    records = {student: json.loads(record) for student, record in rows}
    left_out = (line.rpartition(": ") for line in records.get("", {}).get("left_out", []))
    db.put("left out", {path: reason for path, _, reason in left_out}, name)
    source = sources.digest(ledger.master.path.parent)

    folders = {spelt: course.folder("submitted", name, spelt) for spelt in course.submitted(name)}
    latest = {
        spelt: _attempts(ledger, spelt, ledger.students.add(spelt))
        for spelt in sorted(folders, key=lambda spelt: folders[spelt].stat().st_mtime_ns)
    }
    # A change of id moved the work to the new one, and left the marks behind.
    for spelt in [*sorted(records.keys() - {"", *latest}), *latest]:
        heir = spelt if spelt in latest else _heir(ledger, spelt, latest)
        if heir is None:
            continue
        student, attempt, old = ledger.students.add(heir), latest[heir], records.get(spelt, {})
        work = files.folder_digest(folders[heir])
        current = old.get("fingerprint") == files.digest([source, work])
        outcome, cells = _outcome(ledger, spelt, attempt.digest if current else UNKNOWN, old)
        if outcome.answers and spelt == heir:
            inputs = ledger.inputs(student) | {"version": "format 1"}
            ledger.store(attempt, inputs if current else inputs | {"course": ""}, outcome, cells)
        ledger.book.claim(spelt, attempt.id, _seen(ledger, spelt, outcome, cells, old))
        ledger.book.collect(student)
        if spelt != student:
            ledger.book.remove(spelt)
    for spelt in records.keys() - {"", *ledger.everyone()}:
        for step in ("autograded", "feedback"):
            ours, theirs = (
                course.folder(step, name, s) for s in (ledger.students.add(spelt), spelt)
            )
            if theirs.exists() and not (ours.exists() and ours.samefile(theirs)):
                files.remove_folder(theirs)


def _heir(ledger: "Ledger", spelt: str, latest: dict[str, Attempt]) -> str | None:
    """Find who now has the work that was marked under an id which has none."""
    replaced = ledger.course.folder("superseded", ledger.name, spelt).glob("[0-9]*")
    digests = {attempts.digest(attempts.read_folder(folder)) for folder in replaced}
    same = [other for other in latest if normalise_id(other) == normalise_id(spelt)]
    return next(iter(same + [other for other in latest if latest[other].digest in digests]), None)


def _attempts(ledger: "Ledger", spelt: str, student: str) -> Attempt:
    """Record a student's attempts, and give the last, which is the one that counted."""
    course, name = ledger.course, ledger.name
    work = attempts.read_folder(course.folder("submitted", name, spelt))
    replaced = course.folder("superseded", name, spelt).glob("[0-9]*")
    for folder in sorted(replaced, key=lambda folder: (len(folder.name), folder.name)):
        earlier = attempts.read_folder(folder)
        if attempts.digest(earlier) != attempts.digest(work):
            ledger.attempts.add(
                student, attempts.stamped(Attempt("superseded/", stamp=ANY), earlier), earlier
            )
    path = course.folder("receipts", name, spelt) / "receipt.json"
    receipt = json.loads(path.read_bytes()) if path.is_file() else {}
    attempt = Attempt("submitted/", problems=receipt.get("problems", []))
    if receipt.get("lms_id"):
        prefix, order = receipt["prefix"], receipt["order"]
        last = max(order.values(), default=0)
        system = "Blackboard" if receipt["time"] else "Canvas" if order else "Moodle"
        # Of Canvas's names, which differ from file to file, only the last was kept.
        names = {f: prefix + f for f in work if order.get(f, 0) == last and f not in files.STAMPS}
        attempt = replace(
            attempt, system=system, lms_id=normalise_id(receipt["lms_id"]), names=names
        )
        if order:
            attempt = replace(
                attempt, stamp=str(last), order=last, file_order=order, late=float(receipt["late"])
            )
    attempt = attempts.stamped(attempt, work)
    attempt = replace(attempt, stamp=receipt.get("time") or attempt.stamp)
    return ledger.attempts.add(student, attempt, work)


def _outcome(
    ledger: "Ledger", spelt: str, work: str, old: dict[str, Any]
) -> tuple[Outcome, list[Cell]]:
    """Read an old outcome, and work out from its notebook what each marker saw."""
    path = ledger.course.folder("autograded", ledger.name, spelt) / ledger.master.path.name
    if not (old and path.is_file()):
        return Outcome(), []
    stored = json.loads(json.dumps(nbformat.read(path, as_version=nbformat.NO_CONVERT).cells))
    theirs = (cell for cell in stored if not cell["metadata"].get(FOR_MARKER))
    cells = [{"id": f"cell-{number}"} | cell for number, cell in enumerate(theirs)]
    if old["problem"]:
        return ungraded(ledger.master, spelt, work, old["problem"]), cells
    person, outcome = normalise_id(spelt), Outcome(repairs=old["repairs"], flags=old["flags"])
    for key, view in views.by_question(ledger.master, cells).items():
        ids = [cell["id"] for cell in view]
        if key in old["verdicts"]:
            verdict = Verdict(**old["verdicts"][key])
            seen = views.of_test(person, view, old["answers"][key], verdict.status)
            outcome.answers[key] = Answer(seen, ids, float(verdict.status == "right"), verdict)
        else:
            outcome.answers[key] = Answer(views.of_written(person, view), ids, old["scores"][key])
    return outcome, cells


def _seen(
    ledger: "Ledger", spelt: str, outcome: Outcome, cells: list[Cell], old: dict[str, Any]
) -> dict[str, tuple[str, float]]:
    """Give each question's view and points, but for marks already flagged as on something else."""
    sql = (
        "SELECT b.name FROM grade g JOIN base_cell b ON b.id = g.cell_id JOIN submitted_notebook n"
        " ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id"
        " WHERE g.needs_manual_grade AND a.student_id = ? AND n.notebook_id = ?"
    )
    waiting = {key for (key,) in ledger.db(sql, spelt, ledger.book.notebook)}
    flagged = waiting & set(old.get("changed", []))
    worth = {grade_id(cell): points(cell) for cell in cells if grade_id(cell) in outcome.answers}
    return {
        key: (UNKNOWN if key in flagged else outcome.answers[key].seen, worth[key]) for key in worth
    }
