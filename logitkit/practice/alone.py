"""Verdicts and model answers inside the notebook, for a learner whose clone holds the solutions."""

import json
import os
import re
from base64 import b64encode
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import Markdown, display

from logitkit import paths
from logitkit.practice import rubric
from logitkit.practice.assignment import Assignment
from logitkit.practice.marking import Marker

Cell = dict[str, Any]

NO_SOLUTIONS = (
    "This copy of logitkit holds no solutions to {name}, so it can check only the form of an "
    "answer. In a class, the verdicts come with your feedback. Learning alone, clone the course's "
    "repository, and run `logitkit start` or `logitkit check` in the clone's root."
)
WELCOME = (
    "The solutions are on this computer, so each check will say whether you are right.\n"
    "Once you have done the written questions, run work.model_answers() in a new cell."
)
OTHER_DATA = (
    "This set-up cell makes other data than the solutions do, so the checks can judge only the "
    "form of an answer. `logitkit check` can still mark your code. For a fresh copy of the "
    "assignment, rename this file and run `logitkit start` again."
)
REWORDED = "The question has changed since your copy was made. It is checked as it now reads:"


class Tutor:
    """Marks a learner's answers as they go, with the keys and the code that grading uses."""

    def __init__(self, work: Assignment, source: list[Cell]) -> None:
        self._work, self._source = work, source
        set_up = next(cell for cell in source if _flags(cell).get("grade_id") == "set-up")
        self.marker = Marker(set_up["source"], work.student_id)
        self._reworded: dict[str, str] = {}
        with suppress(OSError, ValueError, LookupError):  # Jupyter names the notebook; others don't
            own = read_cells(Path(Path(os.environ["JPY_SESSION_NAME"]).name))
            self._reworded = reworded(own, source)

    def show_verdict(self, question: str) -> bool:
        """Show the verdict on the answer just recorded. False means that there is no such key."""
        for cell in self._source:
            if re.search(rf"""\.check\(\s*["']{re.escape(question)}["']""", cell["source"]):
                if wording := self._reworded.get(_flags(cell).get("grade_id", "")):
                    display(Markdown(f"**{REWORDED}**\n\n{wording}"))
                    self._record_afresh(question, cell)
                display(self.marker.mark(cell["source"], self._work.records))
                return True
        return False

    def _record_afresh(self, question: str, test: Cell) -> None:
        """The check in an older copy may ask for another form than the question now does."""
        self.marker.mark(test["source"], {})
        value = get_ipython().user_ns.get(question)
        self._work.records[question] = self.marker.work.questions[question].record(value)

    def show_model_answers(self) -> None:
        """Show each one folded, so that a learner can write the next answer without seeing it."""
        title = "Question"
        for cell in self._source:
            title = [title, *re.findall(r"(?m)^#+ +(Question \w+)", cell["source"])][-1]
            if _flags(cell).get("task") or all(map(_flags(cell).get, ("grade", "solution"))):
                summary = f"<summary><b>{title}: model answer and rubric</b></summary>"
                text = as_markdown(rubric.read(cell), self.marker)
                display(Markdown(f"<details>{summary}\n\n{text}\n\n</details>"))


def find_tutor(work: Assignment, names: dict[str, Any]) -> Tutor | None:
    """Give a tutor for the set-up that made these names, if this is a learner with a clone."""
    root = paths.clone()
    folder = paths.sources(root).get(work.name) if root else None
    # Validation runs a notebook on somebody's behalf, and a source notebook has its own keys.
    learner = hasattr(get_ipython(), "kernel") and "NBGRADER_EXECUTION" not in os.environ
    if not folder or not learner or Path.cwd().parent.name in ("solutions", "source"):
        return None
    try:
        tutor = Tutor(work, read_cells(next(folder.glob("*.ipynb"))))
    except Exception as error:  # the notebook must still run
        print(f"The solutions in {folder} cannot be used. {type(error).__name__}: {error}")
        return None
    same = all(
        _same(names.get(name, ours), ours)
        for name, ours in tutor.marker.names().items()
        if name != "student_id"
    )
    print(WELCOME if same else OTHER_DATA)
    return tutor if same else None


def show_model_answers(work: Assignment, tutor: Tutor | None) -> None:
    if tutor:
        return tutor.show_model_answers()
    root = paths.clone()
    if root and work.name in paths.sources(root):
        print("To see the model answers, run `logitkit check` on this notebook.")
    else:
        print(NO_SOLUTIONS.format(name=work.name))


def as_markdown(guide: rubric.Rubric, marker: Marker) -> str:
    """Write out the model answer for the marker's sample, and the rubric to judge one's own by."""
    answer = guide.model_answer(marker)
    parts = [
        f'<img alt="{escape(f.alt)}" src="data:image/png;base64,{b64encode(f.png).decode()}" '
        'width="560">'
        for f in answer.figures
    ]
    parts += [answer.text, answer.code and f"```python\n{answer.code}\n```"]
    parts += [answer.fault and f"*It could not be worked out for your sample: {answer.fault}*"]
    parts += [guide.listed and f"**Give yourself**\n\n{guide.listed}"]
    return "\n\n".join(filter(None, parts))


def read_cells(notebook: Path) -> list[Cell]:
    cells = json.loads(notebook.read_bytes())["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def reworded(own: list[Cell], source: list[Cell]) -> dict[str, str]:
    """Map each graded cell to its question's text, where a learner's older copy has another."""
    theirs = {_flags(cell).get("grade_id"): _wording(cell) for cell in own}
    found, changed = {}, ""
    for cell in source:
        key = _flags(cell).get("grade_id", "")
        if text := _wording(cell):
            changed = text if key and theirs.get(key) not in (None, "", text) else ""
        if changed and _flags(cell).get("grade"):
            found[key] = changed
    return found


def _wording(cell: Cell) -> str:
    _, *below = re.split(r"(?m)^#+ +Question .*", cell["source"])
    return below[-1].strip() if below and cell["cell_type"] == "markdown" else ""


def _flags(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})


def _same(theirs: object, ours: object) -> bool:
    if isinstance(ours, pd.DataFrame) and isinstance(theirs, pd.DataFrame):
        shared = ours.columns.intersection(theirs.columns)
        return ours[shared].equals(theirs[shared])
    return theirs == ours if isinstance(ours, int | float | str) else True
