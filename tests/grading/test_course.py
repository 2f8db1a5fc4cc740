"""`logitkit init`, and the course's real assignments under the grader."""

import shutil
import sys

import pytest

from logitkit import LogitkitError
from logitkit.grading import commands
from logitkit.grading.course import Course
from logitkit.grading.master import role
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.runner import Runner
from logitkit.grading.running import confine
from logitkit.grading.submission import assess
from logitkit.paths import COURSE
from tests.grading import toy
from tests.grading.classroom import Work

ASSIGNMENTS = sorted(path.parent.name for path in COURSE.glob("solutions/*/*.ipynb"))


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    root = tmp_path_factory.mktemp("real") / "course"
    commands.init(COURSE, root)
    course = Course.open(root)
    course.settings.unconfined = bool(confine.obstacle())
    with Runner(course.settings) as runner:
        yield course, runner


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_solution_earns_every_automatic_point(real, name, tmp_path):
    course, runner = real
    work = Work(course.root, name, "student-1").solve()
    with Ledger(course, name) as ledger:
        path = work.save(tmp_path, ledger.master.path.name)
        outcome, cells = assess(ledger.master, runner, "student-1", {path.name: path})
    assert (outcome.problem, outcome.flags, outcome.repairs) == ("", [], [])
    shares = {key: (answer.share, answer.doubt) for key, answer in outcome.answers.items()}
    graded = ledger.master.graded.items()
    assert shares == {key: (1 if role(cell) == "test" else None, "") for key, cell in graded}
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert not [o for o in outputs if "ename" in o or o.get("name") == "stderr"]


def test_init_again_keeps_the_instructor_s_changes(room, tmp_path):
    toy.write(tmp_path)
    shutil.copytree(tmp_path / "solutions/toy", tmp_path / "solutions/new")
    room.edit_source("A toy", "My title")
    assert "Added: new." in commands.init(tmp_path, room.root)
    assert "My title" in (room.root / "release/toy/toy.ipynb").read_text(encoding="utf-8")


def test_init_needs_no_active_environment_and_keeps_others_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    toy.write(tmp_path)
    commands.init(tmp_path, tmp_path / "course")
    assert (tmp_path / "course/release/toy/toy.ipynb").is_file()
    assert sys.platform == "win32" or (tmp_path / "course").stat().st_mode & 0o077 == 0


def test_init_refuses_a_folder_in_use_and_a_place_with_no_solutions(tmp_path):
    with pytest.raises(LogitkitError, match="root of a clone"):
        commands.init(tmp_path, tmp_path / "course")
    toy.write(tmp_path)
    with pytest.raises(LogitkitError, match="in use"):
        commands.init(tmp_path, tmp_path)


@pytest.mark.parametrize("line", ["c.Grading.seconds = 'long'", "c.Grading.seconds ="])
def test_a_mistyped_setting_names_the_file(room, line):
    room.configure(line)
    with pytest.raises(LogitkitError, match="nbgrader_config.py"):
        Course.open(room.root)


def test_a_mistyped_assignment_suggests_the_right_one(room):
    with pytest.raises(LogitkitError, match='Did you mean "toy"'):
        commands.export("Toys", room.root)
