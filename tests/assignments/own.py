"""An instructor's own small assignment, with synthetic data in a CSV beside it."""

import nbformat
import numpy as np
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

SET_UP = """import logitkit as lk
from logitkit import practice

work = practice.Assignment("midterm", student_id)
patients = work.sample(lk.read("patients.csv"), 150)
work.ready()"""
SHARE = 'patients["ill"].mean()'
QUESTIONS = {  # its form, the solution, and the key
    "risk": ("Probability", SHARE, f"{SHARE}, count=(patients['ill'].sum(), 'That is a count.')"),
    "odds": ("Odds", f"lk.odds({SHARE})", f"{SHARE} / (1 - {SHARE})"),
}
WRITTEN = """About {{ share:.1% }} are ill.

**Rubric**

- 2 points (share): quotes the share.

**Working**

```python
share = patients["ill"].mean()
```"""


def cell(make, key, source, **kind):
    flags = {"grade": False, "solution": False, "locked": not kind.get("solution")} | kind
    return make(
        source, id=key, metadata={"nbgrader": flags | {"grade_id": key, "schema_version": 3}}
    )


def write(root, old="", new=""):
    """Write solutions/midterm, with one piece of its text replaced."""
    cells = [new_code_cell('student_id = ""', id="student-id")]
    cells.append(cell(new_code_cell, "set-up", SET_UP))
    for number, (name, (form, solution, key)) in enumerate(QUESTIONS.items(), 1):
        answer = f"### BEGIN SOLUTION\n{name} = {solution}\n### END SOLUTION"
        test = (
            f'work.check("{name}", practice.{form}(), section="1.3")\n### BEGIN HIDDEN TESTS\n'
            f"@work.mark\ndef _():\n    return practice.Key({key})\n### END HIDDEN TESTS"
        )
        cells += [
            cell(new_markdown_cell, f"ask-{name}", f"### Question {number}\n\nFind the {name}."),
            cell(new_code_cell, f"{name}-answer", answer, solution=True),
            cell(new_code_cell, name, test, grade=True, points=number),
        ]
    cells.append(cell(new_markdown_cell, "ask-words", "### Question 3\n\nSay it in words."))
    cells.append(cell(new_markdown_cell, "words", WRITTEN, grade=True, solution=True, points=2))
    assert any(old in each.source for each in cells)
    for each in cells:
        each.source = each.source.replace(old, new)
    folder = root / "solutions/midterm"
    folder.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / "exam.ipynb"
    )
    ill = np.random.default_rng(1).random(900) < 0.3
    pd.DataFrame({"row": range(900), "ill": ill.astype(int)}).to_csv(
        folder / "patients.csv", index=False
    )
    return folder
