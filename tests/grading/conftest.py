"""Courses to test in. The warm parent takes seconds to start, so tests share one."""

import csv
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest

from logitkit.grading import commands, master
from logitkit.grading.course import CONFIG, Course
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.runner import Runner
from logitkit.grading.running import confine
from tests.grading import toy
from tests.grading.classroom import Work, zipped

# Ample for the toy's cells however busy the machine is, since waiting is not counted.
SETTINGS = "\nc.Grading.seconds = 2\nc.Grading.megabytes = 300\nc.Grading.workers = 2\n"


class Room:
    """A course with the toy assignment, and a folder for what is handed in."""

    def __init__(self, template, folder, runner=None):
        self.root, self.inbox = folder / "a course é", folder / "inbox"
        self.runner = runner
        shutil.copytree(template, self.root)
        self.inbox.mkdir()

    def work(self, student):
        return Work(self.root, toy.NAME, student)

    def file(self, name, content):
        """Save a download: a sheet's text or bytes, or a zip's members."""
        path = self.inbox.with_name(name)
        content = zipped(content) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, line):
        with (self.root / CONFIG).open("a", encoding="utf-8") as file:
            file.write(line + "\n")

    def run(self, command, *arguments, **options):
        with pytest.MonkeyPatch.context() as patch:
            if self.runner:
                patch.setattr(commands, "Runner", lambda *_: nullcontext(self.runner))
            return command(*arguments, **options)

    def grade(self, handed_in=..., **options):
        source = self.inbox if handed_in is ... else handed_in
        return self.run(commands.grade, toy.NAME, source, self.root, **options)

    def export(self, **options):
        return self.run(commands.export, toy.NAME, self.root, **options)

    def rule(self, ruling, student, *arguments):
        return self.run(ruling, toy.NAME, student, self.root, *arguments)

    def book(self):
        return Course.open(self.root).gradebook()

    def ledger(self):
        return Ledger(Course.open(self.root), toy.NAME)

    def mark(self, student, key, score, comment=None):
        """Do what Formgrader does when a score is typed."""
        with self.book() as book:
            grade = book.find_grade(key, toy.NAME, toy.NAME, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                book.find_comment(key, toy.NAME, toy.NAME, student).manual_comment = comment
            book.db.commit()

    def edit_source(self, old, new):
        path = self.root / "source/toy/toy.ipynb"
        assert old in path.read_text(encoding="utf-8")
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    @property
    def rows(self):
        with (self.root / "grades/toy.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    @property
    def uploaded(self):
        with (self.root / "grades/toy-upload.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    def standing(self, student="ann"):
        return self.rows[student]["score"], self.rows[student]["status"]

    def feedback(self, student):
        return Path(self.root, "feedback", student, "toy/toy.html").read_text(encoding="utf-8")

    def graded_notebook(self, student):
        return Path(self.root, "autograded", student, "toy/toy.ipynb")

    def printed(self, student):
        cells = master.read(self.graded_notebook(student))["cells"]
        return "".join(o.get("text", "") for cell in cells for o in cell.get("outputs", []))


def make_template(tmp_path_factory, **options):
    clone = tmp_path_factory.mktemp("clone")
    toy.write(clone, **options)
    root = tmp_path_factory.mktemp("template") / "course"
    commands.init(clone, root)
    with (root / CONFIG).open("a", encoding="utf-8") as file:
        file.write(SETTINGS + f"c.Grading.unconfined = {bool(confine.obstacle())}\n")
    return root


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    return make_template(tmp_path_factory)


@pytest.fixture(scope="session")
def figure_template(tmp_path_factory):
    return make_template(tmp_path_factory, figure=True)


@pytest.fixture
def figure_room(figure_template, runner, tmp_path):
    return Room(figure_template, tmp_path, runner)


@pytest.fixture(scope="session")
def runner(template):
    with Runner(Course.open(template).settings) as started:
        yield started


@pytest.fixture(scope="session")
def confinement():
    if reason := confine.obstacle():
        pytest.skip(reason)


@pytest.fixture(scope="session")
def new_room(template, runner, tmp_path_factory):
    return lambda: Room(template, tmp_path_factory.mktemp("room"), runner)


@pytest.fixture
def room(new_room):
    return new_room()
