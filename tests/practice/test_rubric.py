"""Reading a rubric from a cell, and working out its model answer."""

import pytest

from logitkit.practice import rubric
from logitkit.practice.marking import Marker
from logitkit.practice.rubric import Item

SET_UP = """
from logitkit import practice
work = practice.Assignment("toy", student_id)
values = [1, 2, len(student_id)]
work.ready()
"""
WRITTEN = """The total is {{ total:.1f }}, for {{ student_id }}.

**Rubric**

- 1 point (total): gives the total,
  in words.
- 2.5 points (why): says why.

**Working**

```python
values.append(10)
total = sum(values)
```"""


def read(source, points=3.5, kind="markdown"):
    metadata = {"nbgrader": {"points": points}}
    return rubric.read({"cell_type": kind, "source": source, "metadata": metadata})


def test_items_keep_their_names_when_reworded_or_repriced():
    assert read(WRITTEN).items == (
        Item("total", 1, "gives the total, in words."),
        Item("why", 2.5, "says why."),
    )
    edited = read(WRITTEN.replace("2.5 points (why): says", "1 point (why): explains"), 2)
    assert edited.items[1] == Item("why", 1, "explains why.") and not edited.problem


@pytest.mark.parametrize(("points", "each"), [(7, [2, 5]), (0, [0, 0])])
def test_items_follow_the_cells_points_and_the_author_is_told(points, each):
    found = read(WRITTEN, points)
    assert [item.points for item in found.items] == each
    assert "adds up to 3.5 points" in found.problem


def test_the_answer_is_worked_out_on_a_fresh_copy_each_time():
    marker = Marker(SET_UP, "abc")
    for _ in range(2):
        assert read(WRITTEN).model_answer(marker).text == "The total is 16.0, for abc."


def test_a_fault_in_the_working_is_reported_with_the_words():
    answer = read(WRITTEN.replace("sum(", "add(")).model_answer(Marker(SET_UP, "abc"))
    assert answer.fault.startswith("NameError")
    assert answer.text == "The total is `total`, for `student_id`."


def test_unnamed_items_in_comments_are_numbered():
    source = "### BEGIN SOLUTION\nx = 1\n\n# Rubric\n# 1 point: a\n# b.\n# 1 point: c.\n"
    found = read(source + "### END SOLUTION\nx", 2, "code")
    assert found.items == (Item("1", 1, "a b."), Item("2", 1, "c."))
    assert found.guide.startswith("```python\nx = 1\n\nx\n```")


@pytest.mark.parametrize(
    "listed",
    [
        "Be generous.",
        "- 2 points: both.\n- 1 point: either.",
        "- 2 points: all.\n- Take one off for jargon.",
        "- 1 point (a): x.\n- 1 point (a): y.",
    ],
)
def test_a_rubric_that_is_not_a_sum_stays_prose(listed):
    found = read(f"An answer.\n\n**Rubric**\n\n{listed}", 2)
    assert found.items == () and found.problem and listed in found.guide


def test_code_and_braces_in_an_answer_with_no_working_are_only_text():
    text = "Use $x^{{2}}$:\n\n```python\nraise SystemExit\n```"
    assert read(text).model_answer(Marker(SET_UP, "abc")) == rubric.ModelAnswer(text)


def test_a_solution_gives_its_figures_and_what_it_prints():
    code = (
        "import matplotlib.pyplot as plt\nfrom logitkit import plots\nplt.plot(values)\n"
        "plots.show('A line.')\nplt.bar(values, values)\nplt.show()\nprint(values[2])"
    )
    answer = read(code, kind="code").model_answer(Marker(SET_UP, "abcd"))
    assert (answer.text, answer.code, answer.fault) == ("4", code, "")
    assert [figure.alt for figure in answer.figures] == ["A line.", "The model figure."]
    assert all(figure.png.startswith(b"\x89PNG") for figure in answer.figures)
