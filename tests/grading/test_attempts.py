"""What is a new attempt, and what is an old one again. Right work earns 7, and wrong work 3."""

from contextlib import nullcontext
from datetime import datetime

import pytest
from nbgrader.converters import Autograde

from logitkit import LogitkitError
from logitkit.grading import plugins, rulings
from logitkit.grading.course import Course
from tests.grading.classroom import hand_in
from tests.grading.test_lms import right, wrong
from tests.grading.test_record import CANVAS


@pytest.fixture
def room(room):
    room.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    with room.book() as book:
        book.update_or_create_assignment("toy", duedate=datetime(2030, 1, 3, 22, 59))
    return room


def canvas(room, members, **options):
    room.grade(room.file("a.zip", members), roster=room.file("a.csv", CANVAS), **options)


def blackboard(room, content, time="10-00", grade="Needs Grading"):
    stem = f"Toy_ann_attempt_2030-01-03-{time}-00"
    receipt = f"Name: Ann One (ann)\nCurrent Grade: {grade}\n"
    room.grade(room.file("a.zip", {f"{stem}_toy.ipynb": content, f"{stem}.txt": receipt}))


def collect(room, student, content, day):
    hand_in(room.root / "submitted", student, "toy/toy.ipynb", content)
    hand_in(
        room.root / "submitted", student, "toy/timestamp.txt", b"2030-01-0%d 10:00:00 UTC" % day
    )


def test_opening_an_old_attempt_in_jupyter_does_not_make_it_new(room, tmp_path):
    hand_in(room.inbox, "ann", "toy.ipynb", wrong(room, "ann"))
    room.grade()
    room.work("ann").solve().save(tmp_path)
    room.grade(tmp_path)
    hand_in(room.inbox, "ann", ".ipynb_checkpoints/toy-checkpoint.ipynb", wrong(room, "ann"))
    room.grade()
    assert room.standing()[0] == "7"


def test_nor_does_a_grade_on_blackboard_s_receipt(room):
    blackboard(room, wrong(room, "ann"))
    room.work("ann").solve().save(room.inbox)
    room.grade()
    blackboard(room, wrong(room, "ann"), grade="3")
    assert room.standing()[0] == "7"


def test_a_time_zone_can_be_corrected(room):
    blackboard(room, right(room, "ann"), "23-30")
    assert room.standing()[0] == "0"
    room.configure('c.NbGraderAPI.timezone = "Europe/Berlin"')
    blackboard(room, right(room, "ann"), "23-30")
    assert room.standing()[0] == "7"


def test_a_moodle_student_may_go_back_to_their_first_file(room):
    titles = "Identifier,Full name,Email address,Status,Last modified (submission)"
    for day, work, score in [(1, right, "7"), (2, wrong, "3"), (1, right, "3"), (3, right, "7")]:
        row = f"Participant 51,Ann One,ann@example.org,Submitted,{day} January 2030 10:00 AM"
        members = {"Ann One_51_assignsubmission_file/toy.ipynb": work(room, "ann")}
        room.grade(room.file("a.zip", members), roster=room.file("a.csv", f"{titles}\n{row}\n"))
        assert room.standing()[0] == score


def test_of_two_notebooks_in_one_attempt_the_more_complete_counts(room):
    draft = room.work("ann").set("student-id", '# student_id = "a"\nstudent_id = "b"')
    draft.set("share-answer", "share = rows.y.mean()")
    canvas(room, {"ann_101_1_a.ipynb": right(room, "ann"), "ann_101_2_draft.ipynb": draft.bytes()})
    assert room.standing()[0] == "7" and "has other answers" in room.rows["ann"]["notes"]


def test_a_ruling_follows_the_work_to_a_corrected_id(room):
    canvas(room, {"ann_LATE_101_1_a.ipynb": right(room, "ann")}, id_column="SIS User ID")
    room.rule(rulings.extend, "0071")
    room.grade(None, roster=room.file("a.csv", CANVAS))
    assert room.standing()[0] == "7" and list(room.rows) == ["ann", "bob"]


def test_a_misnamed_folder_makes_no_student_in_a_class_with_a_roster(room):
    canvas(room, {"ann_101_1_a.ipynb": wrong(room, "ann")})
    hand_in(room.inbox, "Ann One", "toy.ipynb", right(room, "ann"))
    with pytest.raises(LogitkitError, match="named with their id"):
        room.grade()


def test_nbgrader_s_extension_outlasts_an_ungraded_resubmission(room):
    collect(room, "ann", wrong(room, "ann"), 2)
    room.grade(None)
    with room.book() as book:
        book.grant_extension("toy", "ann", days=3)
    collect(room, "ann", right(room, "ann"), 5)
    room.export()
    room.grade(None)
    assert room.standing()[0] == "7"


def test_nbgrader_autograde_leaves_one_student_and_no_stale_sheet(room, monkeypatch):
    for student in ("ann", "bob"):
        collect(room, student, wrong(room, student), 1)
    room.grade(None)
    room.export(sheet=room.file("a.csv", CANVAS), unmarked=True)
    collect(room, "Ann", right(room, "ann"), 2)
    monkeypatch.setattr(plugins, "Runner", lambda *_: nullcontext(room.runner))
    course = Course.open(room.root)
    course.directory.assignment_id = "toy"
    Autograde(course.directory, config=course.config).start()
    with room.book() as book:
        scores = {s.student_id: s.score for s in book.assignment_submissions("toy")}
    assert scores == {"ann": 7, "bob": 3} and not list((room.root / "grades").iterdir())
