"""nbgrader's own commands, and the calls behind Formgrader's buttons, in a course of ours."""

import csv
import subprocess
import sys
from contextlib import nullcontext

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.utils import notebook_hash

from logitkit.grading import plugins
from logitkit.grading.course import Course
from tests.grading import toy
from tests.grading.classroom import hand_in


def nbgrader(room, *arguments):
    subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=room.root, check=True)


def submit(room, student, name, content):
    hand_in(room.root / "submitted", student, f"toy/{name}", content)


def test_autograde_and_export_take_the_safe_path(confinement, room):
    source = room.root / "source/toy/toy.ipynb"
    work = room.work("ann").solve().duplicate("odds").insert("share", "import os; os._exit(1)")
    work.insert("odds", f"print(open({str(source)!r}).read())")
    submit(room, "ann", "toy (1).ipynb", work.bytes())
    submit(room, "ann", "toy (2).ipynb", room.work("ann").bytes())
    submit(room, "ann", "page.html", b"<script>alert(1)</script>")
    submit(room, "bob", "toy.ipynb", b'{"cells": [')
    nbgrader(room, "autograde", "toy")
    stored = room.graded_notebook("ann")
    assert "PermissionError" in stored.read_text(encoding="utf-8")
    assert toy.SECRET not in stored.read_text(encoding="utf-8")
    assert list(stored.parent.iterdir()) == [stored]
    nbgrader(room, "export")
    with (room.root / "grades.csv").open(encoding="utf-8", newline="") as file:
        rows = [(r["assignment"], r["student"], r["score"]) for r in csv.DictReader(file)]
    assert rows == [("toy", "ann", "7"), ("toy", "bob", "")]


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_buttons_grade_and_release_our_feedback(room, monkeypatch, tmp_path):
    monkeypatch.setattr(plugins, "Runner", lambda *_: nullcontext(room.runner))
    room.configure(f"c.Exchange.root = {str(tmp_path)!r}")
    work = room.work("ann").solve().set("odds-answer", "odds = rows.y.mean()")
    submit(room, "ann", "toy.ipynb", work.bytes())
    submit(room, "ann", "timestamp.txt", b"2030-01-10 12:01:00.000000 UTC")
    submit(room, "ann", "submission_secret.txt", b"placeholder")
    course = Course.open(room.root)
    api = NbGraderAPI(course.directory, config=course.config)
    for button in (api.autograde, api.generate_feedback, api.release_feedback):
        outcome = button("toy", "ann")
        assert outcome["success"], outcome
    assert api.get_autograded_students("toy") == {"ann"}
    name = notebook_hash(secret="placeholder", notebook_id="toy")
    page = (tmp_path / "course/feedback" / f"{name}.html").read_text(encoding="utf-8")
    assert "<b>5</b> out of 10" in page and toy.SECRET not in page and toy.RUBRIC not in page
    room.grade(None)
    assert room.feedback("ann") == page
    assert api.release_feedback("toy")["success"]
