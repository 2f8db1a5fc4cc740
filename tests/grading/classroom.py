"""Placeholder students' notebooks, made from an assignment's source and release."""

import io
import json
import re
import zipfile
from copy import deepcopy
from pathlib import Path

from logitkit.grading import master


class Work:
    """A student's copy of the release. Each change returns it, so that changes can be chained."""

    def __init__(self, course, assignment, student):
        self.name, self.student = assignment, student
        released = next(Path(course, "release", assignment).glob("*.ipynb"))
        self.file, self.notebook = released.name, master.read(released)
        self.source = master.read(next(Path(course, "source", assignment).glob("*.ipynb")))
        self.cells = self.notebook["cells"]
        self.set("student-id", f"student_id = {student!r}")

    def at(self, key):
        return next(i for i, cell in enumerate(self.cells) if cell.get("id") == key)

    def ids(self, *roles):
        return [cell["id"] for cell in self.cells if master.role(cell) in roles]

    def solve(self):
        for cell in self.source["cells"]:
            if master.role(cell) == "written" and cell["cell_type"] == "markdown":
                self.set(cell["id"], "In my own words, the odds are $\\frac{p}{1-p}$.")
            elif master.role(cell) in ("answer", "written"):
                self.set(cell["id"], re.sub(r"(?m)^ *#.*\n?", "", cell["source"]))
        return self

    def set(self, key, source):
        self.cells[self.at(key)]["source"] = source
        return self

    def start(self, key, source):
        return self.set(key, source + "\n" + self.cells[self.at(key)]["source"])

    def extend(self, key, source):
        return self.set(key, self.cells[self.at(key)]["source"] + "\n" + source)

    def insert(self, after, source, kind="code"):
        code = {"outputs": [], "execution_count": None} if kind == "code" else {}
        cell = {"cell_type": kind, "id": f"new-{len(self.cells)}", "metadata": {}, **code}
        self.cells.insert(self.at(after) + 1, cell | {"source": source})
        return self

    def delete(self, *keys):
        for key in keys:
            del self.cells[self.at(key)]
        return self

    def duplicate(self, key, after=None, source=None):
        copy = deepcopy(self.cells[self.at(key)]) | {"id": f"copy-{len(self.cells)}"}
        self.cells.insert(self.at(after or key) + 1, copy | {"source": source or copy["source"]})
        return self

    def move(self, key, after):
        cell = self.cells.pop(self.at(key))
        self.cells.insert(self.at(after) + 1, cell)
        return self

    def strip(self, ids=False):
        for cell in self.cells:
            cell["metadata"] = {}
            if ids:
                del cell["id"]
        return self

    def bytes(self):
        return json.dumps(self.notebook, indent=1).encode()

    def save(self, folder, name=None):
        return hand_in(folder, self.student, name or self.file, self.bytes())


def hand_in(folder, student, name, content):
    path = Path(folder, student, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)
    return buffer.getvalue()
