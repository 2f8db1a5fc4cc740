"""Keep nbgrader's own tables true, and notice what is typed into them in Formgrader.

A grade or comment row stands for one view of one answer, for good. When the view changes, the row
is cut loose and a new one takes its place. So a score typed into a page that was opened before
still lands on what that page showed.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from uuid import uuid4

from logitkit.grading.master import Master, grade_id
from logitkit.grading.record import marks
from logitkit.grading.record.database import Database
from logitkit.grading.record.standing import Question, Standing

_EPOCH = datetime(1970, 1, 1)  # an interval is stored as that long after this
_TYPED = """
    SELECT r.*, g.id AS grade, g.manual_score, g.extra_credit, c.manual_comment
    FROM logitkit_attempt a JOIN logitkit_row r ON r.attempt = a.id
    LEFT JOIN grade g ON g.id = r.id LEFT JOIN comment c ON c.id = r.id
    WHERE a.assignment = ? AND a.student = ? AND (
        g.id IS NOT NULL AND (g.manual_score IS NOT r.score OR g.extra_credit IS NOT r.extra)
        OR c.id IS NOT NULL AND c.manual_comment IS NOT r.comment)
"""


class Gradebook:
    """One assignment's part. Call its methods inside a transaction."""

    def __init__(self, db: Database, master: Master) -> None:
        self.db, self.master = db, master
        sql = "SELECT n.id, a.id FROM notebook n JOIN assignment a ON a.id = n.assignment_id"
        [(self.notebook, self.assignment)] = db(
            f"{sql} WHERE a.name = ? AND n.name = ?", master.name, master.notebook
        )
        cells = db("SELECT id, name, type FROM base_cell WHERE notebook_id = ?", self.notebook)
        questions = {grade_id(cell): master.question_of[cell["id"]] for cell in master.cells}
        # Each row that a submission has: its table, its cell's id and name, and its question.
        self.slots = [
            (table, cell["id"], cell["name"], questions[cell["name"]])
            for table, kind in [("grade", "GradeCell"), ("comment", "SolutionCell")]
            for cell in cells
            if cell["type"] in (kind, "TaskCell")
        ]

    def due(self) -> datetime | None:
        [(due,)] = self.db("SELECT duedate FROM assignment WHERE id = ?", self.assignment)
        return datetime.fromisoformat(due) if due else None

    def extension(self, student: str) -> float | None:
        """The seconds that nbgrader's own `grant_extension` has given."""
        found = self._submission(student)
        until = found["extension"] if found else None
        return (datetime.fromisoformat(until) - _EPOCH).total_seconds() if until else None

    def claim(self, student: str, attempt: int, views: dict[str, tuple[str, float]]) -> None:
        """Say what a student's rows stand for, where we did not make them."""
        for _, _, cell, question, row in self._rows(student):
            if row and row["seen"] is None:
                seen, most = views.get(question, ("", 0.0))
                self._note(row["id"], attempt, question, cell, seen, most)

    def collect(self, student: str) -> None:
        """Turn what has been typed into a student's rows, old or current, into marks."""
        for row in self.db(_TYPED, self.master.name, student):
            history = marks.history(self.db, self.master.name, student)[row["question"]]
            mark = replace(
                marks.in_force(history, row["seen"], row["most"])[0], by="Formgrader", ticket=""
            )
            score, extra, comment = row["manual_score"], row["extra_credit"], row["manual_comment"]
            if not row["grade"]:
                mark = replace(mark, comments=mark.comments | {row["cell"]: comment or ""})
            elif score != row["score"]:
                mark = replace(mark, score=score, ticked=None, worth=None, extra=extra)
            else:
                mark = replace(mark, extra=extra)
            marks.add(self.db, row["attempt"], row["question"], mark)
            self.db.update("logitkit_row", row["id"], score=score, extra=extra, comment=comment)

    def show(self, standing: Standing, time: str, extension: float | None) -> None:
        """Make a student's rows say what their standing does."""
        if not (standing.attempt and standing.questions):
            return self.remove(standing.student, for_good=not standing.attempt)
        if not self._submission(standing.student):
            whole = {"assignment_id": self.assignment, "student_id": standing.student}
            self.db.insert("submitted_assignment", id=uuid4().hex, **whole)
        found = self._submission(standing.student)
        assert found
        notebook = found["notebook"] or uuid4().hex
        if not found["notebook"]:
            place = {"assignment_id": found["id"], "notebook_id": self.notebook}
            self.db.insert("submitted_notebook", id=notebook, flagged=False, **place)
        rows = list(self._rows(standing.student))
        views = {key: (q.answer.seen, q.most) for key, q in standing.questions.items()}
        if any(row and (row["seen"], row["most"]) != views[key] for *_, key, row in rows):
            # A page that is loading just now has the old notebook: it must not get the new rows.
            self.db.update("submitted_notebook", notebook, id=(notebook := uuid4().hex))
        for table, cell_id, cell, key, row in rows:
            if row and (row["seen"], row["most"]) == views[key]:
                name = row["id"]
            else:
                self._cut_loose(table, row)
                needed = {"needs_manual_grade": True} if table == "grade" else {}
                self.db.insert(table, id=(name := uuid4().hex), cell_id=cell_id, **needed)
                self._note(name, standing.attempt.id, key, cell, *views[key])
            theirs, ours = _values(table, cell, standing.questions[key], standing.fresh)
            self.db.update(table, name, notebook_id=notebook, **theirs)
            self.db.update("logitkit_row", name, attempt=standing.attempt.id, **ours)
        penalty = standing.penalty or None
        self.db.update("submitted_notebook", notebook, late_submission_penalty=penalty)
        self.db.update("submitted_assignment", found["id"], timestamp=time or None)
        if extension is not None and self.due():  # with no due date, nbgrader fails on one
            until = (_EPOCH + timedelta(seconds=extension)).isoformat(" ", "microseconds")
            self.db.update("submitted_assignment", found["id"], extension=until)

    def remove(self, student: str, for_good: bool = True) -> None:
        """Take away a submission that we entered, and that no longer counts for this student."""
        rows = [(table, row) for table, *_, row in self._rows(student) if row]
        if (found := self._submission(student)) and any(row["seen"] is not None for _, row in rows):
            for table, row in rows:
                self._cut_loose(table, row)
            self.db("DELETE FROM submitted_notebook WHERE id = ?", found["notebook"])
            if for_good or not found["extension"]:  # which has no other home
                self.db("DELETE FROM submitted_assignment WHERE id = ?", found["id"])

    def _submission(self, student: str) -> sqlite3.Row | None:
        sql = (
            "SELECT a.id, a.extension, n.id AS notebook FROM submitted_assignment a"
            " LEFT JOIN submitted_notebook n ON n.assignment_id = a.id AND n.notebook_id = ?"
            " WHERE a.assignment_id = ? AND a.student_id = ?"
        )
        return next(iter(self.db(sql, self.notebook, self.assignment, student)), None)

    def _rows(self, student: str) -> Iterator[tuple[str, str, str, str, sqlite3.Row | None]]:
        found = self._submission(student)
        for table, cell_id, cell, question in self.slots if found else []:
            sql = (
                f"SELECT t.id, seen, most FROM {table} t LEFT JOIN logitkit_row USING (id)"
                " WHERE cell_id = ? AND notebook_id = ?"
            )
            rows = self.db(sql, cell_id, found and found["notebook"])
            yield table, cell_id, cell, question, rows[0] if rows else None

    def _note(
        self, row: str, attempt: int, question: str, cell: str, seen: str, most: float
    ) -> None:
        about = {"question": question, "cell": cell, "seen": seen, "most": most}
        self.db.insert("logitkit_row", id=row, attempt=attempt, **about)

    def _cut_loose(self, table: str, row: sqlite3.Row | None) -> None:
        if row:
            self.db.update(table, row["id"], notebook_id=None, cell_id=None)


def _values(table: str, cell: str, question: Question, fresh: bool) -> tuple[dict, dict]:
    """Give what goes into nbgrader's row, and the part of it that a marker can change."""
    if table == "comment":
        comment = question.mark.comments.get(cell)
        blank = not question.is_test and question.answer.share == 0
        automatic = "\n\n".join(question.said(question.mark)) or ("No response." if blank else None)
        return {"manual_comment": comment, "auto_comment": automatic}, {"comment": comment}
    score, extra = question.by_hand, question.mark.extra
    theirs = {
        "auto_score": question.automatic if fresh else None,
        "needs_manual_grade": not (fresh and question.is_final),
    }
    return theirs | {"manual_score": score, "extra_credit": extra}, {"score": score, "extra": extra}
