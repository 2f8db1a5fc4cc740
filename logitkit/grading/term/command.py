"""`logitkit term`: take in an exam's marks, and write the term's totals."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from logitkit.errors import LogitkitError, listing
from logitkit.grading import files
from logitkit.grading.course import Course, storage_failures
from logitkit.grading.record.database import Database
from logitkit.grading.record.students import Students
from logitkit.grading.reports import publish, sheets, upload
from logitkit.grading.term import marksheet, papers, report, scheme
from logitkit.grading.term.gather import Term, gather
from logitkit.grading.term.totals import MISSING, Total, total

CALLED = ["Term total", "Course total"]  # what the LMS's column may be, besides "Term"


@dataclass(frozen=True)
class Exam:
    """What the instructor said of an exam on paper."""

    name: str | None = None
    marks: Path | None = None
    out_of: float | None = None
    column: str | None = None
    id_column: str | None = None
    remove: bool = False


@storage_failures()
def term(
    root: Path,
    exam: Exam | None = None,
    *,
    sheet: Path | None = None,
    column: str | None = None,
    overwrite: bool = False,
    missing_is_zero: bool = False,
) -> str:
    course = Course.open(root)
    if column and not sheet:
        raise LogitkitError("--column goes with --sheet. For an exam, pass --marks-column.")
    with course.writing(), closing(Database(course)) as db:
        said = _take(course, db, exam, overwrite) if exam and exam != Exam() else []
        try:
            whole = gather(course)
            said += whole.notices
            rules = scheme.read(course, {name: item.most for name, item in whole.items.items()})
            rules = replace(rules, missing_is_zero=rules.missing_is_zero or missing_is_zero)
            if not whole.items:
                raise LogitkitError("Nothing has been graded yet. Run `logitkit grade` first.")
            totals = {person.id: total(person.id, whole.items, rules) for person in whole.people}
            said += [*rules.notices, *_write(course, db, whole, rules, totals)]
            if sheet:
                said.append(
                    _fill(course, db, whole, totals, upload.Request(sheet, column, overwrite))
                )
        except LogitkitError as problem:  # what was done before it stands, and must be told
            raise LogitkitError("\n\n".join([*_current(course, said), str(problem)])) from None
    return "\n\n".join(_current(course, said))


def _current(course: Course, notices: list[str]) -> list[str]:
    """Leave out the news of a file's removal, where it has been made again since."""
    remade = [name for name in publish.TERM if (course.root / "grades" / name).exists()]
    stale = {publish.removal(name, publish.TERM[name]) for name in remade}
    return [notice for notice in notices if notice not in stale]


def _take(course: Course, db: Database, exam: Exam, overwrite: bool) -> list[str]:
    if not exam.name:
        raise LogitkitError("Name the exam too, as in --exam midterm.")
    if exam.remove:
        if exam.marks:
            raise LogitkitError("Pass --marks or --remove, not both.")
        return papers.remove(course, exam.name)
    if not exam.marks:
        if exam.out_of is None or not papers.find(db, exam.name):
            raise LogitkitError(f"Pass --marks with the sheet of marks for {exam.name}.")
        return papers.record(course, exam.name, {}, exam.out_of)
    out_of, people = papers.points(db, exam.name, exam.out_of), Students(db).everyone()
    if not people:
        raise LogitkitError("The course has no students yet. Run `logitkit grade` with --roster.")
    marks, found = marksheet.read(
        exam.marks, people, exam.name, out_of, exam.id_column, exam.column
    )
    first, *rest = papers.record(course, exam.name, marks, out_of, exam.marks.name, overwrite)
    return [f"{found}\n{first}", *rest]


def _write(
    course: Course, db: Database, whole: Term, rules: scheme.Scheme, totals: dict[str, Total]
) -> list[str]:
    folder, notices = course.root / "grades", []
    state = files.digest({student: total.percent for student, total in totals.items()})
    if state != db.get("term totals"):  # as after a change of weights
        notices += publish.withdraw(course, db, publish.TERM)
        db.put("term totals", state)
    notices += sheets.replace(db, folder / "term.csv", report.sheet(whole, rules, totals))
    page = report.page(whole, rules, totals, course.root.name, course.settings.behind)
    files.write(folder / "term.html", page)
    where = f"Totals:   {folder / 'term.csv'}\nReport:   {folder / 'term.html'}"
    return [*notices, _summary(whole, totals), where]


def _summary(whole: Term, totals: dict[str, Total]) -> str:
    counts = Counter(map(report.status, totals.values()))
    lines = [" ".join(f"{what.capitalize()}: {n}." for what, n in sorted(counts.items()))]
    waiting = {
        name: Counter(item.results[s].status for s in totals if name in totals[s].waiting)
        for name, item in whole.items.items()
    }
    lines += [
        f"  {name}: {', '.join(f'{what} ({n})' for what, n in why.items())}"
        for name, why in waiting.items()
        if why
    ]
    if any(MISSING in why for why in waiting.values()):
        lines.append("Missing work is not a 0 until you say so: pass --missing-is-zero.")
    if zeros := [total.zeros for total in totals.values() if total.zeros]:
        lines.append(f"Missing, and counted as 0: {sum(map(len, zeros))}. Students: {len(zeros)}.")
    if whole.to_come:
        lines.append(f"Not counted, since nobody has handed them in: {', '.join(whole.to_come)}.")
    return "\n".join(lines)


def _fill(
    course: Course, db: Database, whole: Term, totals: dict[str, Total], request: upload.Request
) -> str:
    grades = [
        upload.Grade(student, total.percent / 100, whole.lms_id(student))
        for student, total in totals.items()
        if total.percent is not None
    ]
    table, notes = upload.fill(db, "term", CALLED, grades, request)
    target = course.root / "grades" / "term-upload.csv"
    notes += sheets.replace(db, target, table)
    if waiting := [student for student, total in totals.items() if total.percent is None]:
        notes.append(f"Left out, since they have no total yet: {listing(waiting, most=15)}.")
    return "\n".join([f"Upload:   {target}", *notes])
