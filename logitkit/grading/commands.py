"""What an instructor's commands do. Each returns the text to print."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tqdm import tqdm

from logitkit import paths
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading import sources
from logitkit.grading.batch import grade_all
from logitkit.grading.course import Course, storage_failures
from logitkit.grading.intake.receive import enrol, receive
from logitkit.grading.intake.roster import Roster, read_roster
from logitkit.grading.record.database import Database
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import NEEDS_MARKING
from logitkit.grading.reports import upload
from logitkit.grading.reports.publish import fill_sheet, publish
from logitkit.grading.runner import Runner, obstacle


@contextmanager
def opened(course: Course, assignment: str, only: str | None = None) -> Iterator[Ledger]:
    """Have an assignment's record to oneself, with whatever nbgrader has collected for it."""
    with course.writing(), Ledger(course, assignment) as ledger:
        ledger.attempts.adopt(only)
        yield ledger


@storage_failures()
def init(clone: Path, root: Path) -> str:
    """Make an nbgrader course with the clone's assignments, or add those that it lacks."""
    origins = _origins(clone)
    course = Course.create(root, clone)
    with course.writing(), closing(Database(course)) as db:
        added = [name for name in origins if name not in course.assignments()]
        for name in added:
            sources.copy_in(course, db, origins[name])
        for name in tqdm(course.assignments(), unit=" assignments", leave=False, disable=None):
            sources.load(course, db, name)
        behind = [name for name, origin in origins.items() if _is_behind(course, db, origin)]
    if behind:  # students may already have it, so it is for the instructor to say
        return (
            f"Added: {', '.join(added) or 'nothing'}. The course still has its earlier version of "
            f"{listing(behind, most=20)}: solutions/ has changed since. To take a change, run\n"
            f'  logitkit update {behind[0]} --course "{root}"'
        )
    return (
        f"{course.root} is ready. Added: {', '.join(added) or 'nothing'}.\n"
        "Hand out the notebooks in its release/ folder; source/ holds the solutions. Then run\n"
        f'  logitkit grade {course.assignments()[0]} HANDED_IN --course "{root}"'
    )


@storage_failures()
def update(
    assignment: str, clone: Path, root: Path, *, force: bool = False, unconfined: bool = False
) -> str:
    """Give a course the clone's version of an assignment, and grade its work again."""
    course, origins = Course.open(root), _origins(clone)
    course.require(assignment)
    if assignment not in origins:
        raise LogitkitError(f'solutions/ has no "{assignment}". {suggestion(assignment, origins)}')
    origin, source = origins[assignment], course.folder("source", assignment)
    with opened(course, assignment) as ledger:
        if sources.digest(origin) == sources.digest(source):
            return f"The course already has this version of {assignment}."
        objections = {
            f"{source} may hold changes of your own, which this would undo.": (
                sources.digest(source) != ledger.db.get("copied from", assignment)
            ),
            "The new version gives each id other data, which is safe only if no student has the "
            "old one.": sources.changes_samples(source, origin),
        }
        if not force and (reasons := [reason for reason, holds in objections.items() if holds]):
            raise LogitkitError(f"{' '.join(reasons)} Pass --force to go ahead.")
        kept = sources.copy_in(course, ledger.db, origin)
    with opened(course, assignment) as ledger:
        done = f"{assignment} and its release are updated. The version before is in {kept}."
        handed_in = any(map(ledger.attempts.of, ledger.everyone()))
    return (
        f"{done}\n\n{grade(assignment, None, root, unconfined=unconfined)}" if handed_in else done
    )


@storage_failures()
def grade(
    assignment: str,
    handed_in: Path | None,
    root: Path,
    *,
    roster: Path | None = None,
    id_column: str | None = None,
    student: str | None = None,
    force: bool = False,
    unconfined: bool = False,
) -> str:
    """Take in what was handed in, grade all that is new or changed, and write the reports."""
    course = Course.open(root)
    course.settings.unconfined |= unconfined
    private = (course.root, handed_in) if handed_in else (course.root,)
    with Runner(course.settings, private) as runner, opened(course, assignment) as ledger:
        people, notices = read_roster(roster, id_column) if roster else Roster(), []
        already_in = course.root / course.directory.submitted_directory
        if handed_in and handed_in.resolve() != already_in.resolve():
            notices = receive(ledger, handed_in, people)
        else:
            enrol(ledger, people.people)
        _require_work(ledger)
        chosen = [ledger.students.find(student).id] if student else ledger.everyone()
        counting = {s: attempt for s in chosen if (attempt := ledger.attempts.counted(s))}
        if student and not counting:
            raise LogitkitError(f'"{student}" has handed nothing in that counts.')
        due = {s: a for s, a in counting.items() if force or student or ledger.is_due(s, a)}
        grade_all(ledger, runner, due)
        standings, text = publish(ledger)
    if any(standing.status == NEEDS_MARKING for standing in standings):
        text += (
            f'\n\nTo mark the written answers, run\n  logitkit mark {assignment} --course "{root}"'
        )
    return "\n\n".join([*notices, text])


@storage_failures()
def export(
    assignment: str,
    root: Path,
    *,
    sheet: Path | None = None,
    column: str | None = None,
    unmarked: bool = False,
    overwrite: bool = False,
) -> str:
    """Bring feedback and grades up to date with the marks, and fill in the LMS's sheet."""
    with opened(Course.open(root), assignment) as ledger:
        _require_work(ledger)
        notices = follow_upgrade(ledger)
        standings, text = publish(ledger)
        if sheet:
            request = upload.Request(sheet, column, overwrite)
            text = "\n".join([text, "", *fill_sheet(ledger, standings, request, unmarked)])
    return "\n\n".join([*notices, text])


def follow_upgrade(ledger: Ledger, only: str | None = None) -> list[str]:
    """Grade again the work of which nothing has changed but logitkit itself."""
    due = {}
    for student in [only] if only else ledger.everyone():
        if attempt := ledger.attempts.counted(student):
            then, now = ledger.result(attempt)[0], ledger.inputs(student)
            if then != now and then.get("course") == now["course"]:
                due[student] = attempt
    settings = ledger.course.settings
    if not due or (obstacle(settings) and not settings.unconfined):
        return []
    with ledger.course.writing(), Runner(settings, (ledger.course.root,)) as runner:
        ledger.attempts.adopt(only)
        grade_all(ledger, runner, due)
    return [f"logitkit has been upgraded, so {ledger.name} was graded again. Marks are kept."]


def _origins(clone: Path) -> dict[str, Path]:
    if origins := paths.sources(clone):
        return origins
    raise LogitkitError(
        f"{clone} has no assignments in solutions/. Run this in the root of a clone of logitkit: "
        "an installed copy holds no solutions."
    )


def _is_behind(course: Course, db: Database, origin: Path) -> bool:
    ours = sources.digest(course.folder("source", origin.name))
    return sources.digest(origin) not in (ours, db.get("copied from", origin.name))


def _require_work(ledger: Ledger) -> None:
    if not any(map(ledger.attempts.of, ledger.everyone())):
        raise LogitkitError(
            f"Nothing has been handed in for {ledger.name}. Run `logitkit grade` with the LMS's "
            "zip or a folder of work after the assignment's name."
        )
