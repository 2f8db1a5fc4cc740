"""Collect a term from the record: every assignment that is under way, and every exam."""

from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tqdm import tqdm

from logitkit.grading import commands
from logitkit.grading.course import Course
from logitkit.grading.record.database import Database
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import EXCUSED, GRADED, NOT_HANDED_IN, Standing
from logitkit.grading.record.students import Person, Students
from logitkit.grading.reports import publish
from logitkit.grading.term import papers
from logitkit.grading.term.totals import EXTENDED, MISSING, NO_MARK, NOT_DUE, Item, Result


@dataclass
class Term:
    people: list[Person] = field(default_factory=list)
    items: dict[str, Item] = field(default_factory=dict)  # the assignments, then the exams
    standings: dict[str, list[Standing]] = field(default_factory=dict)  # by assignment
    to_come: list[str] = field(default_factory=list)  # nobody has handed these in
    notices: list[str] = field(default_factory=list)

    def lms_id(self, student: str) -> str:
        """Give the LMS's number for a student. Moodle's hold for one assignment only."""
        theirs = (s for each in self.standings.values() for s in each if s.student == student)
        numbers = [a.lms_id for s in theirs for a in s.attempts if a.system != "Moodle"]
        return next(filter(None, reversed(numbers)), "")


def gather(course: Course) -> Term:
    """Call it while `course.writing()`. It also renews any assignment's reports that are stale."""
    term = Term()
    under_way: list[str] = []
    for name in course.assignments():  # first, since work on any of them can bring a new student
        with commands.opened(course, name) as ledger:
            handed_in = any(map(ledger.attempts.of, ledger.everyone()))
            (under_way if handed_in else term.to_come).append(name)
    for name in tqdm(under_way, unit=" assignments", leave=False, disable=None):
        with Ledger(course, name) as ledger:
            term.notices += commands.follow_upgrade(ledger)
            with ledger.db.transaction():
                standings = [ledger.standing(student) for student in ledger.everyone()]
            if not publish.is_published(ledger, standings):
                standings, _, notices = publish.refresh(ledger)
                term.notices += [f"{name} had changed, so its reports are renewed.", *notices]
            results = {standing.student: _result(ledger, standing) for standing in standings}
            term.items[name] = Item(name, ledger.master.max_score, results)
            term.standings[name] = standings
    with closing(Database(course)) as db:
        term.people = Students(db).everyone()
        for paper in papers.held(db):
            results = {p.id: _on_paper(paper.marks.get(p.id), paper.out_of) for p in term.people}
            term.items[paper.name] = Item(paper.name, paper.out_of, results, on_paper=True)
    return term


def _result(ledger: Ledger, standing: Standing) -> Result:
    if standing.status != NOT_HANDED_IN:
        final = standing.score if standing.status == GRADED else None
        return Result(standing.status, final, standing.share, standing.late)
    due, extension = ledger.book.due(), timedelta(seconds=ledger.extension(standing.student) or 0)
    now = datetime.now(UTC).replace(tzinfo=None)
    if due and now < due:
        return Result(NOT_DUE)
    # With no due date to count from, an extension is open until it is taken back.
    return Result(EXTENDED if extension and now < (due or now) + extension else MISSING)


def _on_paper(mark: float | str | None, out_of: float) -> Result:
    if mark is None or isinstance(mark, str):
        return Result({None: NO_MARK, papers.ABSENT: MISSING, EXCUSED: EXCUSED}[mark])
    return Result(GRADED, mark, mark / out_of)
