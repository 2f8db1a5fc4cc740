"""A small synthetic assignment, so that these tests do not change when the course does."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

NAME = "toy"
SECRET = "only_in_hidden_tests"
RUBRIC = "only in the marking guide"
ESSAY = f"""Odds compare two counts ({RUBRIC}).

**Rubric**

- 2 points (ratio): calls them a ratio.
- 1 point (range): says that they can exceed 1."""
FIGURE = "### BEGIN SOLUTION\nrows.y.astype(int).hist()\n### END SOLUTION"

SET_UP = """\
import numpy as np
import pandas as pd
from logitkit import practice

work = practice.Assignment("toy", student_id)
rows = work.sample(pd.DataFrame({"y": np.arange(5000) % 3 == 0}), 997)
work.ready()"""

# name, points, solution, form, key
QUESTIONS = [
    ("share", 1, "share = rows.y.mean()", "Probability()", "rows.y.sum() / 997"),
    (
        "odds",
        2,
        "odds = rows.y.mean() / (1 - rows.y.mean())",
        "Odds()",
        "rows.y.sum() / (~rows.y).sum()",
    ),
    (
        "logit",
        4,
        "def logit(p):\n    return np.log(p / (1 - p))",
        "Function(practice.LogOdds(), inputs=[0.1, 0.7], example=(0.5, 0.0))",
        "lambda p: np.log(p) - np.log1p(-p)",
    ),
]


def cell(make, name, source, **flags):
    label = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return make(source, id=name, metadata={"nbgrader": label | {"grade_id": name} | flags})


def write(clone, figure=False):
    """Its questions carry 1, 2 and 4 points, its essay 3, and its figure, if it has one, 2."""
    cells = [
        cell(new_markdown_cell, "title", "# A toy\n\nThe rows are synthetic.", locked=True),
        new_code_cell('student_id = ""', id="student-id"),
        cell(new_code_cell, "set-up", SET_UP, locked=True),
    ]
    for number, (name, points, solution, form, key) in enumerate(QUESTIONS, 1):
        prompt = f"### Question {number}\n\nFind `{name}`, where $p^{number} < 1$."
        answer = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
        test = (
            f'work.check("{name}", practice.{form}, section="1.3")\n### BEGIN HIDDEN TESTS\n'
            f"@work.mark\ndef _():\n    {SECRET} = {key}\n    return practice.Key({SECRET})\n"
            "### END HIDDEN TESTS"
        )
        cells += [
            cell(new_markdown_cell, f"{name}-prompt", prompt, locked=True),
            cell(new_code_cell, f"{name}-answer", answer, solution=True),
            cell(new_code_cell, name, test, grade=True, locked=True, points=points),
        ]
    if figure:
        cells += [
            cell(new_markdown_cell, "figure-prompt", "### Question F\n\nDraw `y`.", locked=True),
            cell(new_code_cell, "figure", FIGURE, grade=True, solution=True, points=2),
        ]
    cells += [
        cell(
            new_markdown_cell, "essay-prompt", "### Question 4\n\nSay what odds are.", locked=True
        ),
        cell(new_markdown_cell, "essay", ESSAY, grade=True, solution=True, points=3),
        cell(new_markdown_cell, "the-end", "## Save your notebook, and hand it in", locked=True),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    path = clone / "solutions" / NAME / f"{NAME}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=kernel), path)
