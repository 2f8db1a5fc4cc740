"""The points in a release's text are those that its cells award."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from logitkit.grading.points import StatePoints


def graded(name, points, solution=False):
    kind = {"grade": True, "solution": solution, "locked": False, "schema_version": 3}
    return new_code_cell(metadata={"nbgrader": kind | {"grade_id": name, "points": points}})


def notebook(total, first, second):
    cells = [new_markdown_cell(f"Read on. {total}"), new_markdown_cell(f"{first}\n\nAsk.")]
    cells += [graded("a", 1), new_markdown_cell(second), graded("b", 2), graded("c", 0.5, True)]
    return new_notebook(cells=cells, metadata={"kernelspec": {"name": "x", "display_name": "x"}})


def text(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]


UNSTATED = ("<!-- total points -->", "## Part\n\n### Question 1", "### Question 2 (a figure)")
STALE = (
    "There are 9 points: 5 marked automatically, and 4 by a person.",
    "## Part\n\n### Question 1 (5 points)",
    "### Question 2 (4 points, a figure)",
)
RIGHT = [
    "Read on. There are 3.5 points: 3 marked automatically, and 0.5 by a person.",
    "## Part\n\n### Question 1 (1 point)\n\nAsk.",
    "### Question 2 (2.5 points, a figure)",
]


@pytest.mark.parametrize("written", [UNSTATED, STALE])
def test_points_are_stated_or_corrected_once(written):
    stated = notebook(*written)
    for _ in range(2):
        assert text(StatePoints().preprocess(stated, {})[0]) == RIGHT


def test_nbgraders_own_command_states_them_given_one_line_of_configuration(tmp_path):
    (tmp_path / "source/a").mkdir(parents=True)
    nbformat.write(notebook(*UNSTATED), tmp_path / "source/a/a.ipynb")
    c = Config({"GenerateAssignment": {"no_database": True}, "SaveCells": {"enabled": False}})
    c.GenerateAssignment.preprocessors.prepend(["logitkit.grading.points.StatePoints"])
    GenerateAssignment(CourseDirectory(root=str(tmp_path), assignment_id="a"), config=c).start()
    assert text(nbformat.read(tmp_path / "release/a/a.ipynb", as_version=4)) == RIGHT
