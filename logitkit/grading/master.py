"""The instructor's copy of an assignment, and the release that students started from."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from logitkit.errors import LogitkitError
from logitkit.grading import files
from logitkit.practice import rubric

Cell = dict[str, Any]
SET_UP = "set-up"
BY_HAND = ("written", "task")

#: Finds an assignment's name in its set-up cell, or in the JSON of a whole notebook.
NAMING = re.compile(r"""\bAssignment\(\s*\\?["']([^"'\\\n]{1,60})\\?["']""")


def grade_id(cell: Cell) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def role(cell: Cell) -> str:
    """Tell what a released cell is: "test", "answer", "written", "task", "locked" or "free"."""
    flags = cell["metadata"].get("nbgrader", {})
    if flags.get("solution"):
        return "written" if flags.get("grade") else "answer"
    if flags.get("task"):
        return "task"
    if flags.get("grade"):
        return "test"
    return "locked" if flags.get("locked") or cell["cell_type"] != "code" else "free"


def points(cell: Cell) -> float:
    return float(cell["metadata"]["nbgrader"]["points"])


def asked(test: Cell) -> str:
    """Give the name of the variable or function that a test cell checks."""
    found = re.search(r"""\.check\(\s*["'](\w+)["']""", test["source"])
    return found[1] if found else ""


@dataclass(frozen=True)
class Master:
    name: str
    path: Path  # of the source notebook
    source: dict[str, Cell] = field(repr=False)  # by grade_id, with answers and hidden tests
    release: dict[str, Any] = field(repr=False)
    folder: Path  # of the release, which may hold data files
    data: str  # a digest of those files

    @classmethod
    def read(cls, source: Path, release: Path) -> "Master":
        """Read an assignment from its two folders."""
        path, cells = read_source(source)
        released = read(release / path.name)
        for number, cell in enumerate(released["cells"]):
            cell.setdefault("id", f"cell-{number}")
        data = files.folder_digest(release, skip=".ipynb")
        labelled = {grade_id(cell): cell for cell in cells if grade_id(cell)}
        return cls(source.name, path, labelled, released, release, data)

    @property
    def notebook(self) -> str:
        """nbgrader's name for the notebook."""
        return self.path.stem

    @property
    def cells(self) -> list[Cell]:
        return self.release["cells"]

    @cached_property
    def digest(self) -> str:
        """Changes with all that can change an automatic result, which a rubric cannot."""
        hidden = [cell["source"] for cell in self.source.values() if role(cell) == "test"]
        shown = [(cell["source"], cell["metadata"].get("nbgrader")) for cell in self.cells]
        return files.digest([hidden, shown, self.data])

    @cached_property
    def names(self) -> set[str]:
        """What a notebook of this assignment may call it."""
        return {self.name, *NAMING.findall(self.source[SET_UP]["source"])}

    @cached_property
    def title(self) -> str:
        heading = re.match(r"# +(.+)", self.cells[0]["source"])
        return heading[1] if heading else self.name

    @cached_property
    def graded(self) -> dict[str, Cell]:
        """The cells that carry points, in order."""
        return {grade_id(c): c for c in self.cells if role(c) in ("test", *BY_HAND)}

    @cached_property
    def max_score(self) -> float:
        return sum(map(points, self.graded.values()))

    @cached_property
    def question_of(self) -> dict[str, str]:
        """Map each cell's id to the next cell that carries points or, past the last, to that."""
        found, key = {}, next(reversed(self.graded), "")
        for cell in reversed(self.cells):
            key = found[cell["id"]] = grade_id(cell) if grade_id(cell) in self.graded else key
        return found

    @cached_property
    def titles(self) -> dict[str, str]:
        """Name each graded cell as students know it: by the "Question 3" heading above it."""
        found, heading = {}, ""
        for cell in self.cells:
            if cell["cell_type"] == "markdown":
                heading = [heading, *re.findall(r"(?m)^#+ +(Question \w+)", cell["source"])][-1]
            if grade_id(cell) in self.graded:
                found[grade_id(cell)], heading = heading or grade_id(cell), ""
        return found

    @cached_property
    def rubrics(self) -> dict[str, rubric.Rubric]:
        """The rubric of each question that a person marks."""
        by_hand = [key for key, cell in self.graded.items() if role(cell) in BY_HAND]
        return {key: rubric.read(self.source[key]) for key in by_hand}


def read(path: Path) -> dict[str, Any]:
    """Read a notebook of ours, with each cell's source as one string."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def read_source(folder: Path) -> tuple[Path, list[Cell]]:
    """Find an assignment's one notebook, and read its cells."""
    paths = sorted(folder.glob("*.ipynb"))
    if len(paths) != 1:
        raise LogitkitError(f"{folder} holds {len(paths)} notebooks. Leave exactly one there.")
    try:
        cells = read(paths[0])["cells"]
    except (ValueError, KeyError):
        raise LogitkitError(f"{paths[0]} is not a readable notebook. Restore it.") from None
    if SET_UP not in map(grade_id, cells):
        raise LogitkitError(
            f'{paths[0]} has no locked cell with the id "{SET_UP}". Add one that makes '
            "`work = practice.Assignment(...)`, as the other assignments do."
        )
    return paths[0], cells
