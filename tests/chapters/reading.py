"""Find the chapters, and pick out their prose, outputs and exercises."""

import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted((ROOT / "chapters").glob("*.ipynb"))
LESSONS = [path for path in CHAPTERS if not path.name.startswith("00")]

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def each(paths):
    """Run a test once for each of these notebooks."""
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def read(path):
    return nbformat.read(path, as_version=4)


def cells(notebook, kind):
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def sections(notebook):
    """The cells, in a list for each section."""
    found = [[]]
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            found.append([])
        found[-1].append(cell)
    return found


def outputs_of(some_cells):
    return [output for cell in some_cells for output in cell.get("outputs", [])]


def is_figure(output):
    return any(kind.startswith("image/") for kind in output.get("data", {}))


def text_of(output):
    """What an output says. For a figure, that is its alt text."""
    return output.get("text") or output.get("data", {}).get("text/plain", "")


def printed(outputs):
    """All that the code computed and showed. Alt text is left out, because a person wrote it."""
    return "\n".join(text_of(output) for output in outputs if not is_figure(output))


def without_code(markdown):
    return re.sub(r"`[^`]*`", " ", FENCED.sub(" ", markdown))


@dataclass
class Exercise:
    """A "Your turn": the cell that the reader fills in, and the folded answer after it."""

    position: int
    check: str
    folded: str

    @property
    def name(self):
        return self.check.split('"')[1]

    @property
    def answer(self):
        return "\n".join(code for kind, code in FENCED.findall(self.folded) if kind == "python")


def exercises(notebook):
    """Every code cell that ends in a check, except chapter 0's demonstrations of one."""
    found = []
    for position, cell in enumerate(notebook.cells):
        check = re.search(r"^practice\.check\(.*", cell.source, re.MULTILINE | re.DOTALL)
        if (
            cell.cell_type == "code"
            and check
            and "demonstration" not in cell.metadata.get("tags", [])
        ):
            found.append(Exercise(position, check[0], notebook.cells[position + 1].source))
    return found
