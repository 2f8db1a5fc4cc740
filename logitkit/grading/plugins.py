"""What a course's nbgrader_config.py plugs into nbgrader, so that its commands take our path."""

import weakref
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
from nbconvert.exporters import Exporter
from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin
from traitlets import default

from logitkit.grading import files
from logitkit.grading.batch import grade_all
from logitkit.grading.commands import follow_upgrade, opened
from logitkit.grading.course import Course
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.reports import feedback, sheets
from logitkit.grading.reports.publish import destination, publish, retract
from logitkit.grading.runner import Runner


def accept_any_name(notebooks: list[str], **others: object) -> None:
    """Have nbgrader pass each submission on once, whatever its notebooks are called."""
    folder = Path(notebooks[0]).parent
    course = Course.open(Path.cwd())
    Ledger(course, folder.name).db.close()  # an earlier format is read before nbgrader changes it
    source = course.folder("source", folder.name)
    notebooks[:] = [str(folder / path.name) for path in source.glob("*.ipynb")]


class CourseExporter(Exporter):
    """nbgrader hands its exporter a file's name. Ours need only know whose work it is."""

    @property
    def converter(self) -> Any:
        return self.parent

    def ledger(self, resources: Any) -> AbstractContextManager[Ledger]:
        course = Course(self.converter.coursedir, self.config)
        return opened(course, resources["nbgrader"]["assignment"], resources["nbgrader"]["student"])


class SafeAutograde(CourseExporter):
    """`nbgrader autograde`, and the Autograde button."""

    runner: Runner | None = None

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".ipynb"

    def from_filename(self, filename: str, resources: Any = None, **others: Any) -> Any:
        with self.ledger(resources) as ledger:
            course, spelt = ledger.course, resources["nbgrader"]["student"]
            student, written = (
                ledger.students.add(spelt),
                course.folder("autograded", ledger.name, spelt),
            )
            attempt = ledger.attempts.counted(student)
            # nbgrader calls a second time, with what the first wrote.
            if attempt and Path(filename).parent != written:
                if self.runner is None:
                    stack = ExitStack()
                    self.runner = stack.enter_context(Runner(course.settings, (course.root,)))
                    self.close = weakref.finalize(self, stack.close)
                grade_all(ledger, self.runner, {student: attempt})
                for line in ledger.standing(student).attention:
                    self.converter.log.warning("%s: %r", student, line)
                if Path(filename).parent == Path(max(self.converter.assignments)):
                    self.close()
                for line in retract(ledger):
                    self.converter.log.warning(line)
                if spelt != student:  # nbgrader has just entered them again, under that spelling
                    with ledger.db.transaction():
                        ledger.book.claim(spelt, attempt.id, {})
                        ledger.book.remove(spelt)
                    ledger.students.drop_mistaken()
            stored = course.folder("autograded", ledger.name, student) / ledger.master.path.name
            return stored.read_text(encoding="utf-8"), self._init_resources(resources)


class SafeFeedback(CourseExporter):
    """`nbgrader generate_feedback`, and the Generate Feedback button."""

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".html"

    def from_filename(self, filename: str, resources: Any = None, **others: Any) -> Any:
        with self.ledger(resources) as ledger:
            student = ledger.students.add(resources["nbgrader"]["student"])
            follow_upgrade(ledger, student)
            standing = ledger.standing(student)
            cells = ledger.cells(standing.attempt) if standing.attempt else []
            return feedback.page(ledger.master, standing, cells), self._init_resources(resources)


class SafeExport(ExportPlugin):
    """`nbgrader export`, which would otherwise write 0 for work that could not be graded."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config)
        only, tables = set(map(str, self.student)), {}
        for name in map(str, self.assignment or course.assignments()):
            with opened(course, name) as ledger:
                follow_upgrade(ledger)
                students = [s for s in ledger.everyone() if s in only or not only]
                table = sheets.grades(ledger.master, [ledger.settle(s) for s in students])
                if destination(ledger, ".csv").exists():
                    publish(ledger)
            tables[name] = table[sheets.COLUMNS]
        everything = pd.concat(tables, names=["assignment"]).reset_index("assignment")
        files.write(Path(self.to or "grades.csv"), sheets.as_csv(everything))
