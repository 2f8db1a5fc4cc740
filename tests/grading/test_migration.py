"""A course that the release of format 1 really made: see format_1/make.py.

Everyone was given 1.5 for the figure and 2 for the essay, with a comment on each. Besides:
ann has 0.25 of extra credit; bob was late, and his wrong odds were given 1 of 2; cy rewrote the
essay afterwards; di's file is unreadable, and was given 1 for each test; eve became EVE in the
roster, which left her marks behind; and fay handed in nothing.
"""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from logitkit import LogitkitError
from logitkit.grading import commands
from logitkit.grading.running import confine
from tests.grading.classroom import hand_in
from tests.grading.conftest import Room

EXPECTED = {
    "ann": ("10.75", "graded", "no"),
    "bob": ("9.5", "graded", "yes"),
    "cy": ("8.5", "needs marking", "no"),
    "di": ("6.5", "graded", "no"),
    "eve": ("10.5", "graded", "no"),
    "fay": ("", "not handed in", "no"),
}


@pytest.fixture
def old(tmp_path, runner):
    with zipfile.ZipFile(Path(__file__).with_name("format_1") / "course.zip") as bundle:
        bundle.extractall(tmp_path / "unzipped")
    room = Room(tmp_path / "unzipped", tmp_path, runner)
    room.configure(f"c.Grading.unconfined = {bool(confine.obstacle())}")
    return room


def results(room):
    return {student: (r["score"], r["status"], r["late"]) for student, r in room.rows.items()}


@pytest.mark.parametrize("first", ["export", "grade"])
def test_every_mark_and_comment_is_there(old, first):
    old.export() if first == "export" else old.grade(None)
    assert results(old) == EXPECTED
    for student in ("ann", "bob", "di", "eve"):
        page = old.feedback(student)
        assert f"On {student}'s figure." in page and f"On {student}'s essay." in page
    assert "Half marks." in old.feedback("bob")
    assert "On cy's essay." not in old.feedback("cy")
    assert "On cy's essay." in old.graded_notebook("cy").read_text(encoding="utf-8")
    with old.book() as book:
        scores = {s.student_id: s.score for s in book.assignment_submissions("toy")}
    assert scores == {student: float(row[0]) for student, row in EXPECTED.items() if row[0]}
    assert (old.root / "gradebook-format-1.db").is_file()
    old.grade(None, force=True)
    assert results(old) == EXPECTED


def test_the_course_goes_on(old):
    first = (old.root / "superseded/cy/toy/1/toy.ipynb").read_bytes()
    ann = (old.root / "submitted/ann/toy/toy.ipynb").read_bytes()
    old.grade(old.file("a.zip", {"cy_3_13_toy.ipynb": first, "ann_1_11_toy.ipynb": ann}))
    assert results(old) == EXPECTED  # the zip again does not undo cy's emailed correction
    with old.ledger() as ledger:
        assert [len(ledger.attempts.of(student)) for student in ("ann", "cy", "eve")] == [1, 2, 1]


def test_a_test_that_was_corrected_just_before_the_upgrade(old):
    old.edit_source("rows.y.sum() / 997", "0.99")
    old.export()
    assert old.standing() == ("", "not graded yet")
    old.grade(None)
    assert old.standing() == ("9.75", "graded")


def test_work_collected_just_after_the_conversion_is_kept(old):
    old.ledger().db.close()
    hand_in(old.root / "submitted", "ann", "toy/toy.ipynb", old.work("ann").bytes())
    with old.ledger() as ledger:
        old.run(commands.follow_upgrade, ledger)  # as `logitkit mark` begins
        assert len(ledger.attempts.of("ann")) == 2


def test_a_later_format_is_refused(room):
    with closing(sqlite3.connect(room.root / "gradebook.db")) as book, book:
        book.execute("UPDATE logitkit_fact SET value = '99' WHERE name = 'format'")
    with pytest.raises(LogitkitError, match="later logitkit"):
        room.export()
