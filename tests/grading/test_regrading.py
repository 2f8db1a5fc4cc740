"""Grading again: resubmissions, corrected tests, faults of ours, late work and a kill."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from logitkit import LogitkitError
from logitkit.grading import submission
from tests.grading.classroom import hand_in


@pytest.fixture
def marked(room):
    room.work("ann").solve().save(room.inbox)
    room.grade()
    room.mark("ann", "essay", 2.5, "Good, *but* short.")
    return room


def test_export_adds_manual_marks_and_runs_nothing(marked):
    before = marked.graded_notebook("ann").stat().st_mtime_ns
    marked.export()
    assert marked.standing() == ("9.5", "graded")
    assert "Good, <em>but</em> short." in marked.feedback("ann")
    marked.grade()
    assert marked.graded_notebook("ann").stat().st_mtime_ns == before


def test_crashing_resubmission_replaces_automatic_scores_only(marked):
    first = (marked.inbox / "ann/toy.ipynb").read_bytes()
    marked.work("ann").solve().set("logit-answer", "import os; os._exit(1)").save(marked.inbox)
    marked.grade()
    assert marked.standing() == ("5.5", "graded")
    assert first in [path.read_bytes() for path in marked.root.glob("attempts/toy/ann-*/*")]


def test_changed_written_answer_is_flagged_until_it_is_marked_again(marked):
    marked.work("ann").solve().set("essay", "Second thoughts.").save(marked.inbox)
    for _ in range(2):
        marked.grade(force=True)
        assert marked.standing() == ("7", "needs marking")
        assert '"essay": It has changed since you marked it' in marked.rows["ann"]["notes"]
        assert "short" not in marked.feedback("ann")
        assert "was 2.5 of 3" in marked.graded_notebook("ann").read_text(encoding="utf-8")
    marked.mark("ann", "essay", 3)
    marked.grade(force=True)
    assert (*marked.standing(), marked.rows["ann"]["notes"]) == ("10", "graded", "")


def test_unreadable_resubmission_leaves_no_old_score(marked):
    hand_in(marked.inbox, "ann", "toy.ipynb", b"{")
    marked.grade()
    assert marked.standing() == ("", "could not grade")
    for key in ("share", "odds", "logit", "essay"):
        marked.mark("ann", key, 1)
    marked.export()
    assert marked.standing() == ("4", "graded")


def test_corrected_test_is_rerun_and_keeps_manual_marks(marked):
    marked.edit_source("rows.y.sum() / 997", "rows.y.sum() / 2000")
    marked.edit_source('"points": 4', '"points": 8')
    marked.export()
    assert marked.standing() == ("", "not graded yet")
    marked.grade(None)
    assert (*marked.standing(), marked.rows["ann"]["max_score"]) == ("12.5", "graded", "14")


def test_a_new_cell_is_refused_once_work_is_graded(marked):
    marked.edit_source('"grade_id": "odds"', '"grade_id": "other"')
    with pytest.raises(LogitkitError, match="gained or lost"):
        marked.grade()
    assert (marked.root / "release/toy/toy.ipynb").is_file()


@pytest.mark.parametrize("fault", ["1 / 0", "__import__('os')._exit(1)"])
def test_our_fault_is_never_a_zero(marked, fault):
    marked.edit_source("rows.y.sum() / 997", fault)
    marked.grade()
    row = marked.rows["ann"]
    assert marked.standing() == ("", "could not grade")
    assert (row["points:share"], row["points:logit"]) == ("", "4")
    assert 'Our check "share" failed' in row["notes"]
    assert "Our check failed" in marked.feedback("ann")
    assert "ZeroDivision" not in marked.feedback("ann")


def test_a_broken_set_up_is_never_a_zero(marked):
    marked.edit_source("work.ready()", "work.redy()")
    marked.grade()
    assert marked.standing() == ("", "could not grade")


def test_a_failure_of_the_grader_spares_the_rest_and_is_retried(room, monkeypatch):
    def execute(runner, master, student, *rest, real=submission.execute):
        return real(runner, master, student, *rest) if student == "bob" else 1 / 0

    for student in ("ann", "bob"):
        room.work(student).solve().save(room.inbox)
    with monkeypatch.context() as patch:
        patch.setattr(submission, "execute", execute)
        room.grade()
    assert [room.standing(s)[0] for s in ("ann", "bob")] == ["", "7"]
    room.grade()
    assert room.standing()[0] == "7"


def test_late_penalty_is_nbgrader_s_and_covers_manual_marks(room):
    room.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with room.book() as book:
        book.update_or_create_assignment("toy", duedate="2030-01-10 12:00:00 UTC")
    for student, time_ in [
        ("ann", b"2030-01-10 12:01:00 UTC"),
        ("bob", b"2030-01-10 11:59:00 UTC"),
    ]:
        room.work(student).solve().save(room.inbox)
        hand_in(room.inbox, student, "timestamp.txt", time_)
    assert "Late (1): ann" in room.grade()
    room.mark("ann", "essay", 3)
    room.export()
    assert [(row["score"], row["late"], row["penalty"]) for row in room.rows.values()] == [
        ("0", "yes", "10"),
        ("7", "no", "0"),
    ]


def test_after_a_kill_the_gradebook_is_whole_and_a_rerun_carries_on(room):
    room.configure("c.Grading.workers = 1")
    for student in ("a", "b", "c"):
        work = room.work(student).solve()
        (work.insert("share", "import time; time.sleep(1)") if student == "c" else work).save(
            room.inbox
        )
    command = ["grade", "toy", room.inbox, "--course", room.root]
    launch = [sys.executable, "-c", "from logitkit.cli import app; app()"]
    with subprocess.Popen([*launch, *command]) as grader:
        while not room.graded_notebook("b").exists():
            assert grader.poll() is None
            time.sleep(0.01)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    _, left = psutil.wait_procs(family, timeout=5)
    deadline = time.monotonic() + 120
    while any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in left):
        assert time.monotonic() < deadline, "a process outlived the grader"
        time.sleep(0.05)
    with closing(sqlite3.connect(room.root / "gradebook.db")) as book:
        assert book.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        totals = book.execute("SELECT SUM(auto_score) FROM grade GROUP BY notebook_id").fetchall()
    assert set(totals) == {(7.0,)}
    done = room.graded_notebook("a").stat().st_mtime_ns
    room.grade()
    assert [row["score"] for row in room.rows.values()] == ["7", "7", "7"]
    assert room.graded_notebook("a").stat().st_mtime_ns == done


def test_an_answer_that_our_check_cannot_read_is_left_to_the_instructor(room):
    broken = "practice.question.Question.record = lambda *arguments: 1 / 0"
    room.work("ann").solve().insert("odds", broken).save(room.inbox)
    room.grade()
    assert (*room.standing(), room.rows["ann"]["points:odds"]) == ("", "could not grade", "2")


def test_a_notebook_that_keeps_crashing_is_stopped_and_keeps_what_it_earned(room):
    work = room.work("ann").solve()
    for _ in range(10):
        work.insert("odds", "import os; os._exit(1)")
    work.save(room.inbox)
    room.grade()
    assert room.standing()[0] == "3" and "used up its limits" in room.rows["ann"]["notes"]


def test_a_marking_process_serves_again_unless_it_has_failed(room, runner):
    room.edit_source("work.ready()", "work.ready()  # a version that no other test marks")
    with room.ledger() as ledger:
        with runner.marking_session(ledger.master) as first:
            pass
        with runner.marking_session(ledger.master) as second:
            second.run("import os; os._exit(1)")
        with runner.marking_session(ledger.master) as third:
            assert third.run("1 + 1").outputs[0]["data"]["text/plain"] == "2"
        assert first is second and third is not second
