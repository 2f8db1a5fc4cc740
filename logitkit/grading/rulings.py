"""Decisions about one student: an extension, an excusal, the attempt that counts."""

from pathlib import Path

from logitkit.errors import LogitkitError
from logitkit.grading import commands
from logitkit.grading.course import Course, storage_failures
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.reports.pages import number
from logitkit.grading.reports.publish import publish

FOR_EVER = 3650  # days: an extension that forgives any lateness


@storage_failures()
def extend(assignment: str, student: str, root: Path, days: float | None = None) -> str:
    """Give more days or, with none named, forgive any lateness. 0 takes an extension back."""
    if not 0 <= (days := FOR_EVER if days is None else days) <= FOR_EVER:
        raise LogitkitError(f"--days must be between 0 and {FOR_EVER}.")
    with commands.opened(Course.open(root), assignment) as ledger:
        return _rule(ledger, student, "extension", days * 86400)


@storage_failures()
def excuse(assignment: str, student: str, root: Path, undo: bool = False) -> str:
    with commands.opened(Course.open(root), assignment) as ledger:
        return _rule(ledger, student, "excused", not undo)


@storage_failures()
def attempts(
    assignment: str, student: str, root: Path, count: int | None = None, unconfined: bool = False
) -> str:
    """List a student's attempts. `count` chooses one, and 0 leaves it to the rule again."""
    course = Course.open(root)
    with commands.opened(course, assignment) as ledger:
        student = ledger.students.find(student).id
        theirs = ledger.attempts.of(student)
        if not theirs:
            raise LogitkitError(f'"{student}" has handed nothing in for {assignment}.')
        if count is not None and not 0 <= count <= len(theirs):
            raise LogitkitError(
                f"--count must be between 1 and {len(theirs)}, or 0 for the latest."
            )
        if count is not None:
            ledger.db.put("chosen", theirs[count - 1].id if count else None, assignment, student)
        counted, lines = ledger.attempts.counted(student), []
        for n, attempt in enumerate(theirs, 1):
            facts = [
                f"from {attempt.source}" + f" ({attempt.system})" * bool(attempt.system),
                f"handed in {attempt.time[:16]} UTC"
                if attempt.time
                else f"received {attempt.received}",
                *["late"] * bool(attempt.late),
                *["a draft"] * attempt.draft,
                *["another assignment"] * attempt.foreign,
            ]
            lines.append(f"{n}. {'COUNTS: ' * (attempt == counted)}{', '.join(facts)}")
            lines.append(f"   {ledger.attempts.root / attempt.folder}")
    if count is None:
        return "\n".join([*lines, "", "To have another one count, add --count and its number."])
    return "\n".join([*lines, "", commands.grade(assignment, None, root, unconfined=unconfined)])


def _rule(ledger: Ledger, student: str, name: str, value: object) -> str:
    student = ledger.students.find(student).id
    ledger.db.put(name, value, ledger.name, student)
    notices = commands.follow_upgrade(ledger)
    standings, text = publish(ledger)
    [now] = [standing for standing in standings if standing.student == student]
    score = "" if now.score is None else f", {number(now.score)} of {ledger.master.max_score:g}"
    return "\n\n".join([*notices, text, f"{student}: {now.status}{score}{', late' * now.late}."])
