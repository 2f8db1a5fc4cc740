"""Marks by hand. Each is a judgement on what its marker saw, and holds only while that does."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace

from logitkit.grading.record.database import Database
from logitkit.practice.rubric import Item

NOTE = ""  # stands in for a question, for a note on the work as a whole


@dataclass(frozen=True)
class Mark:
    seen: str  # the digest of the answer, its outputs and the automatic verdict
    most: float  # the question's points at the time
    score: float | None = None  # as typed
    ticked: list[str] | None = None  # the rubric's items that were met, if it was used
    offered: list[str] = field(default_factory=list)  # all of its items, at the time
    worth: float | None = None  # what the ticks came to, at the time
    remarks: list[str] = field(default_factory=list)  # the ids of reusable comments
    comments: dict[str, str] = field(default_factory=dict)  # by the cell that each is under
    extra: float | None = None  # credit beyond the question's points
    by: str = ""
    ticket: str = ""  # the marking page's name for it, so that sending it twice adds it once
    id: int = 0

    def __bool__(self) -> bool:
        """A mark that says nothing is how one is taken back."""
        given = self.score is not None or self.ticked is not None
        return bool(given or self.remarks or self.comments or self.extra)

    def points(self, items: tuple[Item, ...], adjustment: float = 0) -> float | None:
        """Give its points on today's rubric. There are none if they do not fit the question."""
        if self.score is not None:
            return self.score if 0 <= self.score <= self.most else None
        worth = {item.id: item.points for item in items}
        if self.ticked is None or worth.keys() != set(self.offered):
            return None
        met = sum(worth[item] for item in worth if item in self.ticked)
        total = (met if worth else self.most) + adjustment  # with no items, comments take from all
        return min(max(round(total, 6), 0), self.most)


def in_force(history: list[Mark], seen: str, most: float) -> tuple[Mark, Mark | None]:
    """Find the last word on just this view, and the last mark that was given to any other."""
    last = {(mark.seen, mark.most): mark for mark in history}
    current = last.pop((seen, most), Mark(seen, most))
    return current, max(filter(None, last.values()), key=lambda mark: mark.id, default=None)


def history(db: Database, assignment: str, student: str) -> dict[str, list[Mark]]:
    """List the marks on all of a student's attempts, oldest first, by question."""
    sql = (
        "SELECT m.id, question, mark FROM logitkit_mark m JOIN logitkit_attempt a"
        " ON a.id = m.attempt WHERE assignment = ? AND student = ? ORDER BY m.id"
    )
    found = defaultdict(list)
    for number, question, mark in db(sql, assignment, student):
        found[question].append(Mark(**json.loads(mark) | {"id": number}))
    return found


def add(db: Database, attempt: int, question: str, mark: Mark) -> Mark:
    mark = replace(mark, comments={cell: t for cell, t in mark.comments.items() if t.strip()})
    row = {"attempt": attempt, "question": question, "mark": json.dumps(asdict(mark))}
    return replace(mark, id=db.insert("logitkit_mark", **row))
