"""Write all that follows from the record. No student's code runs, so it takes seconds."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from logitkit.errors import listing
from logitkit.grading import files
from logitkit.grading.course import Course
from logitkit.grading.master import Cell
from logitkit.grading.record.database import Database
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import GRADED, NEEDS_MARKING, NOT_HANDED_IN, Standing
from logitkit.grading.reports import feedback, overview, sheets, upload

#: The term's files, each with the command that makes it.
TERM = {"term.csv": "term", "term.html": "term", "term-upload.csv": "term --sheet"}


def destination(ledger: Ledger, ending: str) -> Path:
    return ledger.course.root / "grades" / f"{ledger.name}{ending}"


def publish(ledger: Ledger) -> tuple[list[Standing], str]:
    """Refresh the feedback, the report and the grades. Give the standings, and a summary."""
    standings, left_out, notices = refresh(ledger)
    written = [("Grades", ".csv"), ("Report", ".html"), ("Feedback", "-feedback.zip")]
    where = "\n".join(f"{what + ':':10}{destination(ledger, ending)}" for what, ending in written)
    return standings, "\n\n".join([overview.summary(ledger, standings, left_out), *notices, where])


def refresh(ledger: Ledger) -> tuple[list[Standing], list[str], list[str]]:
    """Write them. Give the standings, the files that were left out, and notices."""
    course, master = ledger.course, ledger.master
    standings = [ledger.settle(student) for student in ledger.everyone()]
    ledger.students.drop_mistaken()
    standings = [standing for standing in standings if ledger.students.get(standing.student)]
    notices = _withdraw_stale(ledger, standings)
    unreturnable = []
    with (
        files.replacing(destination(ledger, "-feedback.zip")) as draft,
        zipfile.ZipFile(draft, "w") as bundle,
    ):
        for standing in standings:
            folder = course.folder("feedback", ledger.name, standing.student)
            if not (standing.attempt and standing.fresh):
                files.remove_folder(folder)  # it would speak of other work, or other tests
                continue
            cells = ledger.cells(standing.attempt)
            page = feedback.page(master, standing, cells)
            files.write(folder / f"{master.notebook}.html", page)
            files.copy_stamps(course.folder("submitted", ledger.name, standing.student), folder)
            if returned := next(_returned(ledger, standing, cells, page), None):
                _add(bundle, *returned)
            else:
                unreturnable.append(standing.student)
    if unreturnable:
        notices.append(
            f"Canvas has no file to carry feedback to {listing(unreturnable)}. Send their "
            "pages from feedback/."
        )
    left_out = [
        f"{path}: {why}" for path, why in ledger.db.get("left out", ledger.name, default={}).items()
    ]
    notices += sheets.replace(
        ledger.db, destination(ledger, ".csv"), sheets.grades(master, standings)
    )
    files.write(destination(ledger, ".html"), overview.page(ledger, standings, left_out))
    return standings, left_out, notices


def fill_sheet(
    ledger: Ledger, standings: list[Standing], request: upload.Request, unmarked: bool
) -> list[str]:
    """Write the sheet to upload, with the grades that are final or, if asked, those so far."""
    master, ready = ledger.master, (GRADED, NEEDS_MARKING) if unmarked else (GRADED,)
    grades = [
        upload.Grade(s.student, (s.score or 0) / (master.max_score or 1), lms_id(s))
        for s in standings
        if s.status in ready
    ]
    called = [master.title, master.title.partition(":")[0], master.notebook]
    table, notes = upload.fill(ledger.db, ledger.name, called, grades, request)
    target = destination(ledger, "-upload.csv")
    notes += sheets.replace(ledger.db, target, table)
    if waiting := [
        s.student for s in standings if s.status not in (*ready, NOT_HANDED_IN) and not s.excused
    ]:
        advice = " Finish marking, or pass --unmarked to use the points so far." * (not unmarked)
        notes.append(f"Left out, since their grades are not final: {listing(waiting)}.{advice}")
    if excused := [s.student for s in standings if s.excused]:
        notes.append(f"Excuse {listing(excused)} in the LMS too: the upload does not.")
    return [f"Upload:   {target}", *notes]


def lms_id(standing: Standing) -> str:
    return next((a.lms_id for a in reversed(standing.attempts) if a.lms_id), "")


def is_published(ledger: Ledger, standings: list[Standing]) -> bool:
    """Tell whether the assignment's files hold these grades."""
    return ledger.db.get("published", ledger.name) == _state(ledger, standings)


def withdraw(course: Course, db: Database, made_by: dict[str, str]) -> list[str]:
    """Remove files that were made on request, and hold a grade that has since changed."""
    notices = []
    for name, command in made_by.items():
        if (path := course.root / "grades" / name).exists():
            notices += sheets.replace(db, path, None) if path.suffix == ".csv" else []
            path.unlink(missing_ok=True)
            notices.append(removal(name, command))
    return notices


def retract(ledger: Ledger) -> list[str]:
    """Remove all that states the class's grades, where one may have changed behind its back."""
    made_by = {f"{ledger.name}{end}": "export" for end in (".csv", ".html", "-feedback.zip")}
    made_by |= {f"{ledger.name}-upload.csv": "export --sheet"} | TERM
    ledger.db.put("published", None, ledger.name)
    return withdraw(ledger.course, ledger.db, made_by)


def removal(name: str, command: str) -> str:
    return f"Grades have changed, so {name} was removed. `logitkit {command}` remakes it."


def _state(ledger: Ledger, standings: list[Standing]) -> str:
    grades = [(s.student, s.status, s.score) for s in standings]
    # Work that has not come is not missing while it has an extension.
    extensions = [ledger.extension(s.student) for s in standings if not s.attempt]
    return files.digest([ledger.master.max_score, grades, extensions])


def _withdraw_stale(ledger: Ledger, standings: list[Standing]) -> list[str]:
    if is_published(ledger, standings):
        return []
    made_by = {f"{ledger.name}-upload.csv": "export --sheet"} | TERM
    notices = withdraw(ledger.course, ledger.db, made_by)
    ledger.db.put("published", _state(ledger, standings), ledger.name)
    return notices


def _returned(
    ledger: Ledger, standing: Standing, cells: list[Cell], page: str
) -> Iterator[tuple[str, str | bytes]]:
    """Offer the feedback under each name by which the LMS would return it, the best first."""
    sent = [a for a in standing.attempts if a.names]
    if not sent:
        yield f"{standing.student}/feedback.html", page
        return
    # A correction that came by hand goes back in place of the LMS's latest.
    latest = next(a for a in reversed(sent) if not any(map(a.is_before, sent)))
    paths = sorted(latest.names.items(), key=lambda pair: pair[0] != standing.outcome.file)
    for file, path in paths:
        kind = path.rpartition(".")[2].lower()
        if latest.system != "Canvas":
            if path.endswith(file):
                yield f"{path.removesuffix(file)}feedback.html", page
        elif kind == "ipynb":  # Canvas gives the file the name that the student's had
            yield path, feedback.notebook(ledger.master, standing, cells)
        elif kind == "zip":
            with zipfile.ZipFile(inner := io.BytesIO(), "w") as bundle:
                _add(bundle, "feedback.html", page)
            yield path, inner.getvalue()
        elif kind == "html" and file in latest.file_order:
            yield path, page


def _add(bundle: zipfile.ZipFile, name: str, content: str | bytes) -> None:
    """With no date on its members, the same feedback makes the same zip."""
    bundle.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
