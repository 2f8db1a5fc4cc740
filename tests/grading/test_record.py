"""Each way in which a second run could give a wrong grade. Scores are worked out by hand."""

import errno
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from logitkit import LogitkitError
from logitkit.grading import batch, commands, rulings
from logitkit.grading.record import database
from logitkit.grading.record import ledger as ledger_module
from tests.grading import toy
from tests.grading.classroom import hand_in

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Toy (12)
    Points Possible,,,,,20.00
"One, Ann",101,0071,ann,A,
"Two, Bob",102,0072,bob,A,
"""
WRONG = "logit = abs"


def canvas(room, work, name="oneann_101_9001_toy.ipynb"):
    download = room.file("submissions.zip", {name: work.bytes()})
    return room.grade(download, roster=room.file("canvas.csv", CANVAS))


def nbgrader_score(room, student="ann"):
    with room.book() as book:
        found = book.find_submission("toy", student)
        return found.score, found.max_score, found.needs_manual_grade


@pytest.fixture
def marked(room):
    canvas(room, room.work("ann").solve())
    room.mark("ann", "essay", 3, "Well put.")
    return room


def test_a_question_set_to_no_points_is_dropped_and_its_mark_can_come_back(marked):
    marked.edit_source('"points": 3', '"points": 0')
    marked.grade(None)
    marked.export(sheet=marked.file("canvas.csv", CANVAS))
    assert (*marked.standing(), marked.rows["ann"]["max_score"]) == ("7", "graded", "7")
    assert marked.uploaded[-1][-1] == "20" and nbgrader_score(marked) == (7, 7, False)
    marked.edit_source('"points": 0', '"points": 3')
    marked.grade(None)
    assert marked.standing() == ("10", "graded") and "Well put." in marked.feedback("ann")


def test_a_mark_out_of_more_points_is_not_final(marked):
    marked.edit_source('"points": 3', '"points": 2')
    assert "marked out of 3, and is now worth 2" in marked.grade(None)
    assert marked.standing() == ("7", "needs marking") and nbgrader_score(marked) == (7, 9, True)


def test_a_score_above_the_points_is_not_final_but_extra_credit_counts(marked):
    marked.mark("ann", "essay", 30)
    marked.export()
    assert marked.standing() == ("7", "needs marking")
    with marked.book() as book:
        grade = book.find_grade("essay", "toy", "toy", "ann")
        grade.manual_score, grade.extra_credit = 3, 1.5
        book.db.commit()
    marked.export()
    assert marked.standing() == ("11.5", "graded") and nbgrader_score(marked)[0] == 11.5


def test_another_assignment_s_zip_is_refused_and_leaves_no_trace(room):
    next_week = room.work("ann").solve().set("set-up", toy.SET_UP.replace("toy", "02_model"))
    with pytest.raises(LogitkitError, match="holds the assignment 02_model, and not toy"):
        canvas(room, next_week, "oneann_101_9999_toy.ipynb")
    assert not (room.root / "attempts").exists()
    canvas(room, room.work("ann").solve())
    assert room.standing() == ("7", "needs marking")


def test_one_student_s_wrong_notebook_does_not_displace_their_right_one(marked):
    other = marked.work("ann").set("set-up", toy.SET_UP.replace("toy", "02_model"))
    members = {"oneann_101_9005_a.ipynb": other.bytes()}
    members["twobob_102_9004_a.ipynb"] = marked.work("bob").bytes()
    assert "a later one is another assignment" in marked.grade(marked.file("b.zip", members))
    assert marked.standing() == ("10", "graded")


def test_an_emailed_correction_outlasts_the_zip_and_stays_late(room):
    first = room.work("ann").solve().set("logit-answer", WRONG)
    canvas(room, first, "oneann_LATE_101_9001_toy.ipynb")
    room.work("ann").solve().save(room.inbox)
    room.grade()
    assert "another attempt counts" in canvas(room, first, "oneann_LATE_101_9001_toy.ipynb")
    assert (room.rows["ann"]["score"], room.rows["ann"]["late"]) == ("7", "yes")

    assert "2. COUNTS: from inbox" in room.rule(rulings.attempts, "ANN")
    room.rule(rulings.attempts, "ann", 1)
    assert room.rows["ann"]["score"] == "3"
    assert (room.root / "submitted/ann/toy/toy.ipynb").read_bytes() == first.bytes()
    room.rule(rulings.attempts, "ann", 0)
    assert room.rows["ann"]["score"] == "7"


def test_the_instructor_hears_when_the_lms_replaces_a_file_given_by_hand(room):
    room.work("ann").solve().save(room.inbox)
    room.grade()
    assert "replaced one that you gave by hand" in canvas(room, room.work("ann"))


def test_zeros_for_an_unreadable_file_do_not_pass_to_the_real_notebook(room):
    hand_in(room.inbox, "ann", "toy.ipynb", b"{")
    room.grade()
    for key in ("share", "odds", "logit", "essay"):
        room.mark("ann", key, 0, "Please send it again." if key == "essay" else None)
    room.export()
    assert room.standing() == ("0", "graded") and "send it again" in room.feedback("ann")
    room.work("ann").solve().save(room.inbox)
    room.grade()
    assert room.standing() == ("7", "needs marking") and "send it again" not in room.feedback("ann")


def test_an_override_gives_way_when_the_test_is_corrected(room):
    room.edit_source("rows.y.sum() / (~rows.y).sum()", "17.0")
    for student in ("ann", "bob"):
        room.work(student).solve().set("essay", "").save(room.inbox)
    room.grade()
    room.mark("ann", "odds", 1)
    room.export()
    assert [room.standing(s) for s in ("ann", "bob")] == [("6", "graded"), ("5", "graded")]
    assert "Marked by hand. Not right." in room.feedback("ann")
    room.edit_source("17.0", "rows.y.sum() / (~rows.y).sum()")
    room.grade()
    assert [room.standing(s) for s in ("ann", "bob")] == [("7", "needs marking"), ("7", "graded")]


def test_a_figure_that_changes_because_another_cell_did_is_marked_again(figure_room):
    def hand_in_with(bins):
        work = figure_room.work("ann").solve().set("essay", "").extend("share-answer", bins)
        jitter = "np.random.default_rng().random(997) + np.random.rand(997)"
        work.set("figure", f"(rows.y + {jitter}).hist(bins=bins)").save(figure_room.inbox)
        figure_room.grade()
        return figure_room.standing()

    hand_in_with("bins = 5")
    figure_room.mark("ann", "figure", 2)
    assert hand_in_with("bins = 5  # the same figure") == ("9", "graded")
    assert hand_in_with("bins = 6") == ("7", "needs marking")
    assert hand_in_with("bins = 2 + 3") == ("9", "graded")


def test_a_comment_does_not_stay_under_a_corrected_answer(room):
    room.work("ann").solve().set("essay", "").set("logit-answer", WRONG).save(room.inbox)
    room.grade()
    with room.book() as book:
        book.find_comment("logit-answer", "toy", "toy", "ann").manual_comment = "Take the log."
        book.db.commit()
    room.export()
    assert "Take the log." in room.feedback("ann")
    room.work("ann").solve().set("essay", "").save(room.inbox)
    room.grade()
    assert room.standing() == ("7", "needs marking") and "Take the log." not in room.feedback("ann")


def test_an_id_in_another_case_is_the_same_student(marked):
    download = marked.file(
        "a.zip", {"oneann_101_9001_toy.ipynb": marked.work("ann").solve().bytes()}
    )
    marked.grade(download, roster=marked.file("upper.csv", CANVAS.replace("ann,A", "ANN,A")))
    changed = marked.work("ann").solve().set("logit-answer", WRONG)
    hand_in(marked.root / "submitted", "Ann", "toy/toy.ipynb", changed.bytes())
    marked.grade(None)
    assert list(marked.rows) == ["ann", "bob"] and marked.standing() == ("6", "graded")


def test_a_score_typed_into_a_page_opened_before_a_resubmission_stays_with_the_old_answer(room):
    first = room.work("ann").solve()
    canvas(room, first)
    with room.book() as book:
        on_the_page = book.find_grade("essay", "toy", "toy", "ann").id
    canvas(
        room, room.work("ann").solve().set("essay", "Second thoughts."), "oneann_101_9002_a.ipynb"
    )
    with room.book() as book:
        book.find_grade_by_id(on_the_page).manual_score = 3
        book.db.commit()
    room.export()
    assert room.standing() == ("7", "needs marking") and nbgrader_score(room) == (7, 10, True)
    canvas(room, first, "oneann_101_9003_a.ipynb")
    assert room.standing() == ("10", "graded")


def test_a_mark_given_while_grading_runs_is_kept(marked, monkeypatch):
    def assess(*arguments, real=batch.assess):
        marked.mark("ann", "essay", 1)
        return real(*arguments)

    monkeypatch.setattr(batch, "assess", assess)
    marked.grade(None, force=True)
    assert marked.standing() == ("8", "graded")


def test_two_commands_at_once_take_turns(room):
    launch = [sys.executable, "-c", "from logitkit.cli import app; app()", "grade", "toy"]
    works = {f"{side}{n}": room.work(f"{side}{n}").solve() for side in "ab" for n in range(4)}
    for student, work in works.items():
        work.save(room.inbox / student[0])
    both = [subprocess.Popen([*launch, room.inbox / side, "--course", room.root]) for side in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    assert {student: row["score"] for student, row in room.rows.items()} == dict.fromkeys(
        works, "7"
    )
    for student, work in works.items():
        assert (room.root / "submitted" / student / "toy/toy.ipynb").read_bytes() == work.bytes()


@pytest.mark.parametrize("command", ["grade", "export"])
def test_an_upgrade_marks_again_and_keeps_marks_by_hand(marked, monkeypatch, command):
    def stricter(master, runner, student, *rest, real=batch.assess):
        outcome, cells = real(master, runner, student, *rest)
        outcome.answers["odds"] = type(outcome.answers["odds"])("other", share=0.0)
        return outcome, cells

    monkeypatch.setattr(batch, "assess", stricter)
    marked.grade(None)
    assert marked.standing() == ("10", "graded")
    monkeypatch.setattr(ledger_module, "version", lambda: "the next one")
    marked.grade(None) if command == "grade" else marked.export()
    assert marked.standing() == ("8", "graded")


def test_the_upload_sheet_goes_once_it_is_stale_and_files_left_out_stay_listed(marked):
    stray = {"who_999_1_a.ipynb": "", "twobob_102_2_a.ipynb": marked.work("bob").bytes()}
    marked.grade(marked.file("b.zip", stray))
    marked.export(sheet=marked.file("canvas.csv", CANVAS))
    marked.grade(None)
    assert marked.uploaded[2][-1] == "20"
    marked.work("ann").solve().set("logit-answer", WRONG).save(marked.inbox)
    summary = marked.grade()
    assert "toy-upload.csv was removed" in summary and "who_999_1_a.ipynb" in summary
    assert not (marked.root / "grades/toy-upload.csv").exists()


def test_a_mark_typed_into_our_sheet_is_kept_and_pointed_out(marked):
    path = marked.root / "grades/toy.csv"
    path.write_text(edited := path.read_text().replace("ann,7,", "ann,9.5,"))
    assert "kept as toy-yours-1.csv" in marked.export()
    assert path.with_name("toy-yours-1.csv").read_text() == edited
    assert "yours" not in marked.export()


def test_extensions_and_excusals(room):
    room.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with room.book() as book:
        book.update_or_create_assignment("toy", duedate="2030-01-10 12:00:00 UTC")
    room.work("ann").solve().set("essay", "").save(room.inbox)
    hand_in(room.inbox, "ann", "timestamp.txt", b"2030-01-12 13:00:00 UTC")
    room.grade()
    for days, score in [(2, "0"), (3, "7"), (0, "0"), (None, "7")]:
        room.rule(rulings.extend, "ann", days)
        with room.book() as book:
            is_late = book.find_submission("toy", "ann").total_seconds_late > 0
        assert (room.rows["ann"]["score"], is_late) == (score, score == "0")
    room.rule(rulings.excuse, "ann")
    assert room.standing() == ("", "excused")
    room.rule(rulings.excuse, "ann", True)
    assert room.standing() == ("7", "graded")
    with pytest.raises(LogitkitError, match='Did you mean "ann"'):
        room.rule(rulings.excuse, "anne")


def edit_clone(clone, old, new):
    path = clone / "solutions/toy/toy.ipynb"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_change_in_solutions_is_pointed_out_by_init_and_taken_by_update(marked, tmp_path):
    toy.write(tmp_path)
    edit_clone(tmp_path, '"points": 4', '"points": 8')
    (tmp_path / "solutions/toy/toy.ipynb").rename(tmp_path / "solutions/toy/renamed.ipynb")
    said = commands.init(tmp_path, marked.root)
    assert "logitkit update toy" in said and "is ready" not in said
    marked.run(commands.update, "toy", tmp_path, marked.root)
    assert marked.standing() == ("14", "graded")
    assert "Question 3 (8 points)" in (marked.root / "release/toy/toy.ipynb").read_text()
    assert "is ready" in commands.init(tmp_path, marked.root)


def test_update_keeps_samples_and_edits_unless_forced(room, tmp_path):
    toy.write(tmp_path)
    edit_clone(tmp_path, "997)", "500)")
    room.edit_source("A toy", "My title")
    with pytest.raises(LogitkitError, match="changes of your own.*other data"):
        commands.update("toy", tmp_path, room.root)
    commands.update("toy", tmp_path, room.root, force=True)
    assert "500)" in (room.root / "release/toy/toy.ipynb").read_text()
    assert "My title" in (room.root / "replaced/toy-1/toy.ipynb").read_text()


def test_a_corrected_set_up_reaches_notebooks_that_hold_the_old_one(marked):
    marked.edit_source("% 3 == 0", "% 4 == 0")
    marked.grade(None)
    assert marked.standing() == ("10", "graded")


@pytest.mark.parametrize(
    ("number", "cause"),
    [(errno.ENOSPC, "disk is full"), (errno.EROFS, "read-only"), (errno.EACCES, "read-only")],
)
@pytest.mark.parametrize("after", [0, 1, 2, 4, 6])
def test_a_failing_disk_is_named_and_loses_nothing(marked, monkeypatch, number, cause, after):
    marked.work("ann").solve().set("logit-answer", WRONG).save(marked.inbox)
    writes = iter(range(after))

    def write_bytes(path, content, real=Path.write_bytes):
        if next(writes, None) is None:
            real(path, content[:9])
            raise OSError(number, os.strerror(number), str(path))
        return real(path, content)

    with monkeypatch.context() as patch, pytest.raises(LogitkitError, match=cause):
        patch.setattr(Path, "write_bytes", write_bytes)
        marked.grade()
    marked.grade()
    assert marked.standing() == ("6", "graded")
    assert marked.rule(rulings.attempts, "ann").count("from ") == 2


def test_a_locked_or_damaged_gradebook_is_named(marked, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.1)
    with closing(sqlite3.connect(marked.root / "gradebook.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(LogitkitError, match="Another program has the gradebook locked"):
            marked.export()
    (marked.root / "gradebook.db").write_text("not a database " * 100)
    with pytest.raises(LogitkitError, match="damaged"):
        marked.export()


def test_an_extension_given_through_nbgrader_stays(room):
    canvas(room, room.work("ann").solve(), "oneann_LATE_101_9001_toy.ipynb")
    with room.book() as book:
        book.grant_extension("toy", "ann", days=1)
    for _ in range(2):
        room.export()
        assert room.rows["ann"]["late"] == "no"
