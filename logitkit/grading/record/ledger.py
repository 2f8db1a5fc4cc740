"""One assignment's record: what to grade, what came of it, and where each student stands."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path

import logitkit
from logitkit.grading import files, master, sources
from logitkit.grading.course import Course
from logitkit.grading.master import Cell, points
from logitkit.grading.misplaced import MAY_WORK_ELSEWHERE
from logitkit.grading.record import attempts, formgrader, marks
from logitkit.grading.record.attempts import Attempt, Attempts
from logitkit.grading.record.database import Database
from logitkit.grading.record.gradebook import Gradebook
from logitkit.grading.record.marks import NOTE, Mark
from logitkit.grading.record.standing import Question, Standing
from logitkit.grading.record.students import Students
from logitkit.grading.submission import Outcome
from logitkit.practice.rubric import Item
from logitkit.practice.samples import normalise_id


@cache
def version() -> str:
    """Digest logitkit's own code, any of which may change a result."""
    root = Path(logitkit.__file__).parent
    return files.files_digest(
        {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*.py")}
    )


class Ledger:
    """Use it in a `with` block, from one thread at a time.

    What changes files needs `course.writing()`. Marks do not, so marking goes on during grading.
    """

    def __init__(self, course: Course, assignment: str) -> None:
        from logitkit.grading.record.migration import migrate

        self.course, self.name = course, assignment
        course.require(assignment)
        self.db = Database(course)
        try:
            self.master = sources.load(course, self.db, assignment)
            self.students = Students(self.db)
            self.attempts = Attempts(course, self.db, self.master, self.students)
            self.book = Gradebook(self.db, self.master)
            migrate(self)
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, *problem: object) -> None:
        self.db.close()

    def everyone(self) -> list[str]:
        return [person.id for person in self.students.everyone()]

    def inputs(self, student: str) -> dict[str, str]:
        """Digest all that a result depends on: while these stay the same, it stands."""
        limits = self.course.settings
        data = files.digest([normalise_id(student), self.master.data])
        rest = [self.master.digest, limits.seconds, limits.total_seconds, limits.megabytes]
        return {"data": data, "course": files.digest([data, rest]), "version": version()}

    def result(self, attempt: Attempt) -> tuple[dict[str, str], Outcome]:
        """Give an attempt's last outcome, and the inputs that it came from."""
        [(text,)] = self.db("SELECT result FROM logitkit_attempt WHERE id = ?", attempt.id)
        stored = json.loads(text) if text else None
        if not stored or stored["outcome"]["answers"].keys() != self.master.graded.keys():
            return {}, Outcome()
        return stored["inputs"], Outcome.from_json(stored["outcome"])

    def cells(self, attempt: Attempt) -> list[Cell]:
        """Give an attempt's notebook as it last ran. It has never held a hidden test."""
        path = self._notebook(attempt)
        return master.read(path)["cells"] if path.is_file() else []

    def view(self, seen: str) -> list[Cell]:
        rows = self.db("SELECT cells FROM logitkit_view WHERE seen = ?", seen)
        return json.loads(rows[0]["cells"]) if rows else []

    def is_due(self, student: str, attempt: Attempt) -> bool:
        """Tell whether an attempt lacks a sound result from today's inputs."""
        inputs, outcome = self.result(attempt)
        faults = (a.verdict and a.verdict.status == "fault" for a in outcome.answers.values())
        lacking = (answer.doubt == MAY_WORK_ELSEWHERE for answer in outcome.answers.values())
        stale = inputs != self.inputs(student) or not self._notebook(attempt).is_file()
        return stale or bool(outcome.problem) or any(faults) or any(lacking)

    def store(
        self, attempt: Attempt, inputs: dict[str, str], outcome: Outcome, cells: list[Cell]
    ) -> None:
        files.write(self._notebook(attempt), json.dumps(self.master.release | {"cells": cells}))
        by_id = {cell["id"]: cell for cell in cells}
        with self.db.transaction():
            result = json.dumps({"inputs": inputs, "outcome": outcome.to_json()})
            self.db.update("logitkit_attempt", attempt.id, result=result)
            for answer in outcome.answers.values():
                view = json.dumps([by_id[name] for name in answer.cells])
                self.db("INSERT OR IGNORE INTO logitkit_view VALUES (?, ?)", answer.seen, view)

    def give(self, standing: Standing, question: str, mark: Mark) -> Mark:
        """Record a mark by hand."""
        assert standing.attempt
        with self.db.transaction():
            self.book.collect(standing.student)
            return marks.add(self.db, standing.attempt.id, question, mark)

    def settle(self, student: str) -> Standing:
        """Give a student's standing, and bring nbgrader's folders and tables into line with it."""
        self.attempts.copy_out(student)
        with self.db.transaction():
            standing = self.standing(student)
            # First the notebook, then its rows: a mark may fall on an old view, never on a new one.
            cells = self.cells(standing.attempt) if standing.attempt else []
            formgrader.write(self.course, self.master, standing, cells)
            self.show(standing)
        return standing

    def show(self, standing: Standing) -> None:
        """Bring nbgrader's tables alone into line."""
        time = attempts.timed(standing.attempts, standing.attempt).time if standing.attempt else ""
        self.book.show(standing, time, self.db.get("extension", self.name, standing.student))

    def standing(self, student: str) -> Standing:
        """Derive a student's standing, with all that has been typed into Formgrader."""
        with self.db.transaction():
            theirs, attempt = self.attempts.of(student), self.attempts.counted(student)
            result = Standing(student, self.students.find(student).name, theirs, attempt)
            result.excused = bool(self.db.get("excused", self.name, student))
            if theirs:
                self.book.claim(student, theirs[-1].id, {})
                self.book.collect(student)
            if attempt:
                inputs, result.outcome = self.result(attempt)
                result.fresh = inputs == self.inputs(student)
                self._judge(result)
                self._penalise(result, attempts.timed(theirs, attempt))
        return result

    def library(self, question: str) -> tuple[Item, ...]:
        """List a question's reusable comments."""
        return tuple(
            Item(*remark) for remark in self.db.get(f"library {question}", self.name, default=[])
        )

    def extension(self, student: str) -> float | None:
        """The seconds given by `logitkit extend` or, failing that, through nbgrader."""
        ours = self.db.get("extension", self.name, student)
        return self.book.extension(student) if ours is None else ours

    def _notebook(self, attempt: Attempt) -> Path:
        return self.attempts.root / "as-run" / f"{attempt.id}.ipynb"

    def _judge(self, standing: Standing) -> None:
        assert standing.attempt
        history = marks.history(self.db, self.name, standing.student)
        for key, answer in standing.outcome.answers.items():
            most, rubric = points(self.master.graded[key]), self.master.rubrics.get(key)
            mark, earlier = marks.in_force(history[key], answer.seen, most)
            items = rubric.items if rubric else ()
            standing.questions[key] = Question(
                most, answer, mark, earlier, items, not rubric, self.library(key)
            )
        standing.note = marks.in_force(history[NOTE], standing.attempt.digest, 0)[0]

    def _penalise(self, standing: Standing, attempt: Attempt) -> None:
        """Ask nbgrader's plugin, with the score as it stands after marking by hand."""
        seconds, due = attempt.late, self.book.due()
        if seconds is None and attempt.time and due:
            seconds = (datetime.fromisoformat(attempt.time) - due).total_seconds()
        seconds = (seconds or 0) - (self.extension(standing.student) or 0)
        standing.late = seconds > 0
        if standing.late:
            from nbgrader.preprocessors import AssignLatePenalties

            plugin = AssignLatePenalties(config=self.course.config).plugin_class
            asked = plugin(config=self.course.config).late_submission_penalty
            penalty = asked(standing.student, standing.earned, seconds) or 0.0
            standing.penalty = min(max(penalty, 0.0), standing.earned)
