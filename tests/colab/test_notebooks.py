"""Every notebook runs on Colab's versions, after the documented cell and nothing else."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from logitkit.practice.marking import Marker
from tests.assignments import notebooks
from tests.chapters.reading import CHAPTERS, cells, each, exercises, outputs_of, printed, read
from tests.colab.worked import INSTALL, worked

pytestmark = pytest.mark.colab

STUDENT = "cb0042"
VERSIONS = Path(__file__).with_name("versions.txt")
DATE_OR_TIME = re.compile(r"\w{3}, \d\d \w{3} \d{4}|\d\d:\d\d:\d\d")


class Colab:
    """An environment with Colab's versions, and a folder with the wheel uploaded to it."""

    def __init__(self, folder):
        self.content, self.python = folder / "content", folder / "venv/bin/python"
        python = os.environ.get("COLAB_PYTHON", sys.executable)
        subprocess.run([python, "-m", "venv", folder / "venv"], check=True)
        self.pip("install", "--quiet", "--no-compile", "-r", VERSIONS)
        list(
            WheelBuilder(str(notebooks.ROOT)).build(
                directory=str(self.content), versions=["standard"]
            )
        )
        kernel = folder / "kernels/colab/kernel.json"
        kernel.parent.mkdir(parents=True)
        command = [str(self.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel.write_text(json.dumps({"argv": command, "display_name": "Colab"}), encoding="utf-8")

    def pip(self, *arguments):
        return subprocess.check_output([self.python, "-m", "pip", *arguments], text=True)

    def installed(self):
        return set(self.pip("list", "--format=freeze").split())

    def run(self, notebook):
        """Run a notebook in a fresh kernel, and fail on any error or warning."""
        resources = {"metadata": {"path": self.content}}
        NotebookClient(notebook, kernel_name="colab", resources=resources, timeout=600).execute()
        outputs = outputs_of(notebook.cells)
        assert not (warned := "".join(o.text for o in outputs if o.get("name") == "stderr")), warned
        return notebook


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colab")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("PYTHONPATH", "MPLBACKEND", "LOGITKIT_DATA_DIR"):
            patch.delenv(name, raising=False)
        patch.setenv("JUPYTER_PATH", str(folder))
        patch.setenv("IPYTHONDIR", str(folder / "ipython"))
        colab = Colab(folder)
        colab.before = colab.installed()
        # The import is in the same kernel, as there is to be no restart.
        steps = [INSTALL, "import logitkit as lk\nprint(lk.__file__)"]
        colab.first_run = colab.run(new_notebook(cells=list(map(new_code_cell, steps))))
        yield colab


def test_the_cell_adds_logitkit_and_changes_nothing(colab):
    assert colab.before < colab.installed()
    assert printed(colab.first_run.cells[1].outputs).startswith(str(colab.python.parents[1]))


def test_each_kind_of_file_can_be_read(colab):
    code = f"""
import pandas as pd, pyreadstat, logitkit as lk
data = pd.DataFrame({{"y": [1, 0], "ward": ["east", "west"]}})
data.to_csv("a.csv", index=False)
data.to_excel("a.xlsx", index=False)
data.to_stata("a.dta", write_index=False)
pyreadstat.write_sav(data, "a.sav")
print([lk.read(f"a.{{kind}}").equals(data) for kind in ("csv", "xlsx", "dta", "sav")])
print(list(lk.read({str(notebooks.ROOT / "tests/data/files/tibble.rds")!r})))
"""
    notebook = colab.run(new_notebook(cells=[new_code_cell(code)]))
    assert (
        printed(notebook.cells[0].outputs).split()
        == "[True, True, True, True] ['day', 'z']".split()
    )


def numbers(cell):
    return re.findall(r"-?\d[\d.]*(?:e-?\d+)?", DATE_OR_TIME.sub("", printed(cell.outputs)))


@each(CHAPTERS)
def test_a_chapter_prints_its_stored_numbers_and_accepts_its_answers(colab, path):
    notebook = read(path)
    stored = {cell.id: numbers(cell) for cell in cells(notebook, "code")}
    for exercise in reversed(exercises(notebook)):
        answer = new_code_cell(f"{exercise.answer}\n{exercise.check}")
        notebook.cells.insert(exercise.position + 1, answer)

    colab.run(notebook)

    assert {c.id: numbers(c) for c in cells(notebook, "code") if c.id in stored} == stored
    assert [
        c.source
        for c in cells(notebook, "code")
        if c.id not in stored and "Right." not in printed(c.outputs)
    ] == []


@pytest.mark.parametrize("name", notebooks.NAMES)
def test_answers_worked_there_are_marked_right_here(colab, name):
    notebook = worked(name, notebooks.read(name, "exercises"), STUDENT)
    notebook.cells.append(new_code_cell("import json\nprint(json.dumps(work.records))"))

    records = json.loads(printed(colab.run(notebook).cells[-1].outputs))

    solution = notebooks.read(name)
    marker = Marker(notebooks.set_up(solution), STUDENT)
    verdicts = [marker.mark(cell.source, records) for cell in notebooks.autograded(solution)]
    assert {verdict.status for verdict in verdicts} == {"right"}, verdicts
