"""A course that began with the first release's notebooks keeps its samples and its marks.

`released_answers.json` holds what that release expected of the id "ab0123".
"""

import json
import subprocess
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbgrader.utils import is_grade, is_locked

from logitkit.building.fairness import live_mistakes
from logitkit.practice.diagnosis.evidence import flat
from logitkit.practice.marking import Marker
from tests.assignments.notebooks import ROOT, answer_cell, autograded, set_up

RELEASE = "9307635"
ANSWERS = json.loads(Path(__file__).with_name("released_answers.json").read_bytes())


@pytest.fixture(scope="module", params=ANSWERS)
def released(request):
    name = request.param
    try:
        command = ["git", "show", f"{RELEASE}:solutions/{name}/{name}.ipynb"]
        text = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs the repository's history")
    return nbformat.reads(text.decode("utf-8"), as_version=4), ANSWERS[name]


@pytest.mark.filterwarnings("ignore:The default of observed")  # they were written for pandas 3
def test_a_students_copy_runs_and_gets_the_same_numbers_and_marks(released):
    notebook, answers = released
    names, marker = {"student_id": "ab0123"}, Marker(set_up(notebook), "ab0123")
    for cell in notebook.cells:
        if cell.cell_type == "code" and is_locked(cell) and not is_grade(cell):
            exec(cell.source, names)
        elif cell in autograded(notebook):
            exec(answer_cell(notebook, cell).source, names)
            exec(cell.source.split("### BEGIN HIDDEN TESTS")[0], names)
            verdict = marker.mark(cell.source, names["work"].records)
            assert verdict.status == "right", verdict
            name = verdict.question
            question, key = marker.work.questions[name], marker.work.keys[name]()
            now, then = key.right_answers(question.form)[0], answers[name]
            if isinstance(np.ravel(np.array(then, dtype=object))[0], str):
                assert now == then
            else:
                np.testing.assert_allclose(flat(now), flat(then), rtol=1e-5, atol=1e-9)
            wrong, message = next(iter(live_mistakes(question, key).values()))
            verdict = marker.mark(cell.source, {name: {"value": wrong}})
            assert verdict.status == "wrong" and message in verdict.message, verdict
            marker.mark(cell.source, {})  # so that the mistake is not carried forward
