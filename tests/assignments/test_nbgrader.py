"""Unmodified nbgrader, with its default settings, marks every assignment properly."""

import os
import shutil
import sysconfig

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from logitkit.building.fairness import live_mistakes
from tests.assignments.notebooks import (
    NAMES,
    ROOT,
    answer_cell,
    autograded,
    code_that_answers,
    grade_id,
    keys_for,
    read,
)


def with_mistakes(name):
    """Make a known mistake in every other question, under somebody else's id."""
    notebook, messages = read(name), {}
    pairs = list(zip(autograded(notebook), keys_for(notebook, "mistaken"), strict=True))
    for cell, (question, key) in pairs[::2]:
        plain, messages[grade_id(cell)] = next(iter(live_mistakes(question, key).values()))
        answer_cell(notebook, cell).source = code_that_answers(question, plain)
    next(c for c in notebook.cells if c.id == "student-id").source = 'student_id = "neighbour"'
    return notebook, messages


@pytest.fixture(autouse=True)
def active_environment(monkeypatch):
    """Stock nbgrader runs the `alembic` command. Only these tests may count on finding it."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # from nbgrader's own gradebook
@pytest.mark.parametrize("name", NAMES)
def test_solution_earns_all_blank_earns_none_and_a_mistake_costs_only_itself(name, tmp_path):
    shutil.copytree(ROOT / "solutions" / name, tmp_path / "source" / name)
    stem = next((ROOT / "solutions" / name).glob("*.ipynb")).stem
    mistaken, messages = with_mistakes(name)
    handed_in = {"solved": read(name), "blank": read(name, "exercises"), "mistaken": mistaken}
    for student, notebook in handed_in.items():
        folder = tmp_path / "submitted" / student / name
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{stem}.ipynb")

    for step, student in [(GenerateAssignment, "."), (Autograde, "*")]:
        course = CourseDirectory(root=str(tmp_path), assignment_id=name, student_id=student)
        step(coursedir=course).start()

    points = {grade_id(cell): cell.metadata.nbgrader.points for cell in autograded(read(name))}
    with Gradebook(course.db_url) as book:
        scores = {
            student: {cell: book.find_grade(cell, stem, name, student).score for cell in points}
            for student in handed_in
        }
    assert scores["solved"] == points
    assert scores["blank"] == dict.fromkeys(points, 0)
    assert scores["mistaken"] == points | dict.fromkeys(messages, 0)

    def errors(student):
        cells = read(name, f"autograded/{student}", tmp_path).cells
        return {
            grade_id(c): o for c in cells for o in c.get("outputs", []) if o.output_type == "error"
        }

    assert not errors("solved")
    assert all(errors("blank")[cell].evalue.startswith("No answer yet.") for cell in points)
    for cell, error in errors("mistaken").items():
        assert messages[cell].replace("`", "") in error.evalue
        assert error.traceback == [error.evalue]
