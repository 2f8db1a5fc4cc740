"""A learner with a clone gets grading's verdicts, from the command and inside the notebook."""

import hashlib
import re
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from logitkit import paths
from logitkit.building.exercises import build_exercises
from logitkit.cli import app
from logitkit.grading import checking
from logitkit.practice import Assignment, alone
from logitkit.practice.assignment import Grader
from tests.assignments import own
from tests.assignments.notebooks import read


@pytest.fixture
def clone(tmp_path, monkeypatch):
    own.write(tmp_path)
    build_exercises(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(paths.CLONE, raising=False)
    return tmp_path


def worked(clone, student='"AB0123"  # me', risk='risk = patients["ill"].sum()'):
    """Get the risk wrong and the odds right."""
    notebook = read("midterm", "exercises", clone)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["student-id"].source = f"student_id = {student}"
    cells["risk-answer"].source = risk
    cells["odds-answer"].source = 'odds = patients["ill"].sum() / (1 - patients["ill"]).sum()'
    return notebook


def share_ill(clone):
    """Draw the sample for ab0123 as its definition says."""
    rows = pd.read_csv(clone / "solutions/midterm/patients.csv")
    stream = hashlib.shake_256(b"midterm\nab0123\n0").digest(8 * len(rows))
    return rows["ill"][np.argsort(np.frombuffer(stream, ">u8"))[:150]].mean()


def check(*arguments):
    result = CliRunner().invoke(app, ["check", *map(str, arguments)])
    return result.exit_code, " ".join(result.output.split())


def test_the_command_gives_verdicts_and_a_model_answer_with_ones_own_numbers(clone):
    path = clone / "Téléchargements/my work (1).ipynb"
    path.parent.mkdir()
    (path.parent / "mine.py").write_text("count = sum", encoding="utf-8")
    nbformat.write(
        worked(clone, risk='from mine import count\nrisk = count(patients["ill"])'), path
    )
    before = path.read_bytes()
    own.write(clone, "Find the odds.", "Find the odds of illness.")
    code, said = check(path)
    assert code == 0
    assert "Question 1, risk (0 of 1): Not right. That is a count." in said
    assert "Question 2, odds (2 of 2): Right. The question has changed" in said
    assert f"About {share_ill(clone):.1%} are ill. Rubric - 2 points: quotes the share." in said
    assert said.endswith(
        "2 of the 3 points that are marked automatically. Mark the other 2 "
        "yourself, by the rubrics above."
    )
    assert path.read_bytes() == before and len(list(path.parent.iterdir())) == 2


def test_a_real_assignment_gets_its_model_figure_on_a_system_with_no_fork(tmp_path, monkeypatch):
    monkeypatch.setattr(checking, "Grading", partial(checking.Grading, fork=False))
    nbformat.write(read("02_model", "exercises"), tmp_path / "blank.ipynb")
    code, said = check(tmp_path / "blank.ipynb")
    assert code == 0 and "You have 0 of the" in said
    figure = Path(re.search(r"See it in (.+?\.png)", said)[1])
    assert figure.read_bytes().startswith(b"\x89PNG")
    figure.unlink()
    figure.parent.rmdir()


def test_what_cannot_be_checked_is_refused_with_its_cause(clone, monkeypatch):
    nbformat.write(worked(clone, student="ab0123"), clone / "unquoted.ipynb")
    (clone / "cut.ipynb").write_text('{"cells": [', encoding="utf-8")
    for path, cause in [
        ("absent.ipynb", "Cannot read"),
        ("exercises", "it is a folder"),
        ("cut.ipynb", "is not a Jupyter notebook, or is damaged"),
        (paths.COURSE / "chapters/00_start_here.ipynb", "is not an assignment"),
        ("unquoted.ipynb", "no id that can be read"),
    ]:
        code, said = check(path)
        assert code == 1 and cause in said, said
    monkeypatch.chdir(clone / "exercises")
    monkeypatch.setattr(paths, "COURSE", clone / "exercises")  # as if from a wheel
    assert "holds no solutions to midterm" in check("../unquoted.ipynb")[1]


@pytest.fixture
def shown(clone, monkeypatch):
    """Stand in for a learner's kernel, and collect what it displays."""
    displayed = []
    monkeypatch.setenv(paths.CLONE, str(clone))
    monkeypatch.chdir(clone / "exercises/midterm")
    monkeypatch.setenv("JPY_SESSION_NAME", "exercises/midterm/exam.ipynb")
    shell = SimpleNamespace(kernel=True, user_ns={})
    monkeypatch.setattr(alone, "get_ipython", lambda: shell)
    monkeypatch.setattr(alone, "display", displayed.append)
    return displayed


def run(notebook):
    names = alone.get_ipython().user_ns = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    names["work"].model_answers()


def test_each_check_in_the_notebook_gives_the_verdict(clone, shown):
    run(worked(clone))
    risk, odds, words = shown
    assert (risk.mistake, odds.status) == ("count", "right")
    assert f"About {share_ill(clone):.1%} are ill." in words.data and "quotes the" in words.data


def test_an_older_copy_is_told_what_has_changed(clone, shown, capsys):
    notebook = worked(clone, risk="risk = 0.5")
    own.write(clone, "Find the odds.", "Find the odds of illness.")
    check = next(cell for cell in notebook.cells if cell.id == "odds")
    check.source = check.source.replace("Odds()", "Odds(length=2)")  # as it used to ask
    run(notebook)
    _, wording, verdict, _ = shown
    assert wording.data.endswith("Find the odds of illness.") and verdict.status == "right"
    check.source = ""
    shown.clear()
    own.write(clone, "150", "160")
    run(notebook)
    assert shown == [] and alone.OTHER_DATA in capsys.readouterr().out


@pytest.mark.parametrize("grader", ["logitkit", "autograde", "validate"])
def test_nothing_is_shown_while_somebody_else_runs_the_notebook(
    clone, shown, monkeypatch, capsys, grader
):
    if grader == "logitkit":
        monkeypatch.setattr(Assignment, "grader", Grader("ab0123"))
    else:
        monkeypatch.setenv("NBGRADER_EXECUTION", grader)
    run(worked(clone, risk="risk = 0.5"))
    assert shown == [] and not re.search("are ill|Not right", capsys.readouterr().out)
