"""The example in docs/writing-assignments.md works as it is printed."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from logitkit.building.exercises import build_exercises
from logitkit.practice import rubric
from logitkit.practice.marking import Marker
from tests.assignments.notebooks import ROOT, read, set_up

PAGE = (ROOT / "docs/writing-assignments.md").read_text(encoding="utf-8")
ANSWER, TEST, SET_UP = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def verdicts(set_up_cell):
    names = {"student_id": "ab0123"}
    exec(set_up_cell + "\n" + ANSWER, names)
    right, marker = names["credit_odds_ratio"], Marker(set_up_cell, "ab0123")
    answers = [right, 1 / right, names["odds"]["weak"]]
    found = [marker.mark(TEST, {"credit_odds_ratio": {"value": answer}}) for answer in answers]
    return [verdict.mistake or verdict.status for verdict in found]


def test_the_new_question_works_in_assignment_1():
    assert verdicts(set_up(read("01_odds"))) == ["right", "reversed_groups", "one_group"]


def test_the_written_question_is_worked_out():
    (source,) = re.findall(r"````markdown\n(.*?)````", PAGE, re.DOTALL)
    found = rubric.read(new_markdown_cell(source, metadata={"nbgrader": {"points": 3}}))
    assert [item.id for item in found.items] == ["numbers", "cause"] and not found.problem
    marker = Marker(SET_UP, "ab0123")
    share = (marker.names()["loans"].query("credit == 'weak'")["deny"] == "yes").mean()
    assert f"weak credit {share:.0%} were denied" in found.model_answer(marker).text


def test_the_new_assignment_is_marked_and_released(tmp_path):
    assert verdicts(SET_UP) == ["right", "reversed_groups", "one_group"]

    def cell(source, name, **kind):
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": plain | kind | {"grade_id": name}})

    notebook = read("01_odds")
    notebook.cells = [
        new_code_cell('student_id = ""'),
        cell(SET_UP, "set-up", locked=True),
        cell(ANSWER, "answer", solution=True),
        cell(TEST, "test", grade=True, points=2),
    ]
    (tmp_path / "solutions/01_credit").mkdir(parents=True)
    nbformat.write(notebook, tmp_path / "solutions/01_credit/01_credit.ipynb")
    build_exercises(tmp_path)
    *_, answer, test = read("01_credit", "exercises", tmp_path).cells
    assert answer.source.strip() == "# YOUR CODE HERE\nraise NotImplementedError()"
    assert test.source.strip() == TEST.splitlines()[0]
