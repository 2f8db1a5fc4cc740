"""Finding the assignments and their parts, and running them without a kernel."""

from pathlib import Path

import nbformat
from nbgrader.utils import is_grade, is_solution

from logitkit import practice
from logitkit.practice.marking import Marker

ROOT = Path(__file__).parents[2]
#: The course's own assignments. An instructor's may be beside them, and have another shape.
NAMES = (
    "01_odds 02_model 03_interpretation 04_inference 05_conditions 06_prediction 07_roc "
    "08_model_selection 09_case_study"
).split()


def read(name, folder="solutions", root=ROOT):
    (path,) = (root / folder / name).glob("*.ipynb")
    return nbformat.read(path, as_version=4)


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def set_up(notebook):
    return next(cell.source for cell in notebook.cells if grade_id(cell) == "set-up")


def autograded(notebook):
    return [cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell)]


def manual(notebook):
    return [cell for cell in notebook.cells if is_grade(cell) and is_solution(cell)]


def answer_cell(notebook, test_cell):
    return notebook.cells[notebook.cells.index(test_cell) - 1]


def keys_for(notebook, student_id):
    """Give each autograded question, in order, with its key for this student."""
    marker = Marker(set_up(notebook), student_id)
    for cell in autograded(notebook):
        verdict = marker.mark(cell.source, {})
        assert verdict.status == "unanswered", f"{cell.id}: {verdict.detail}"
    work = marker.work
    return [(question, work.keys[name]()) for name, question in work.questions.items()]


def code_that_answers(question, plain):
    """Write an answer cell that gives this plain value."""
    if isinstance(question.form, practice.Function):
        return f"{question.name} = lambda *_, results=iter({plain!r}): next(results)"
    return f"{question.name} = {plain!r}"
