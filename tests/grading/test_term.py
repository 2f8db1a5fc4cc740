"""`logitkit term` on a course: two toy assignments of 10 points, and an exam on paper."""

import csv
import shutil
from contextlib import closing
from datetime import datetime

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from logitkit.cli import app
from logitkit.errors import LogitkitError
from logitkit.grading import commands, rulings
from logitkit.grading.course import Course
from logitkit.grading.record.database import Database
from logitkit.grading.term import command, papers
from tests.grading.conftest import Room
from tests.grading.test_pages import SCRIPT, assert_inert

ROSTER = f"""student,name,email
ann,=Ann,ann@example.org
bob,{SCRIPT},bob@example.org?cc=x
cy,Cy,
di,Di,di@example.org
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Toy (12),Term total (13)
    Points Possible,,,,,10.00,200.00
A,101,1,ann,A,1,
B,102,2,bob,A,1,
C,103,3,cy,A,1,
D,104,4,di,A,1,
"""


@pytest.fixture(scope="module")
def taught(new_room):
    """toy: ann 10, bob 6, cy unmarked, di nothing. two: ann 7, bob 5, and nothing from the rest."""
    room = new_room()
    for name in ("two", "unused"):
        shutil.copytree(room.root / "source/toy", room.root / "source" / name)
    room.work("ann").solve().save(room.inbox)
    for student in ("bob", "cy"):
        room.work(student).solve().set("odds-answer", "odds = rows.y.mean()").save(room.inbox)
    room.grade(roster=room.file("roster.csv", ROSTER))
    room.mark("ann", "essay", 3)
    room.mark("bob", "essay", 1)
    second = room.inbox.with_name("second")
    room.work("ann").solve().set("essay", "").save(second)
    room.work("bob").solve().set("essay", "").set("odds-answer", "odds = rows.y.mean()").save(
        second
    )
    room.run(commands.grade, "two", second, room.root)
    return room


@pytest.fixture
def room(taught, tmp_path):
    return Room(taught.root, tmp_path, taught.runner)


def term(room, *exam, **options):
    return room.run(command.term, room.root, command.Exam(*exam), **options)


def give(room, text, out_of=None, **options):
    return term(room, "midterm", room.file("marks.csv", f"id,mark\n{text}"), out_of, **options)


def rows(room):
    with (room.root / "grades/term.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def column(room, title):
    return [row[title] for row in rows(room).values()]


def test_what_is_missing_or_unmarked_is_shown_as_that(room):
    said = term(room)
    assert list(rows(room)["ann"])[:4] == ["student", "toy", "two", "percent"]
    assert column(room, "toy") == ["10", "6", "needs marking", "missing"]
    assert column(room, "two") == ["7", "5", "missing", "missing"]
    assert column(room, "percent") == ["85", "55", "", ""]
    assert rows(room)["ann"]["name"] == "'=Ann"
    assert "toy: needs marking (1), missing (1)" in said and "handed them in: unused" in said
    assert room.standing("bob") == ("6", "graded")  # marked in Formgrader, and never exported
    term(room, missing_is_zero=True)
    assert column(room, "percent") == ["85", "55", "", "0"]
    assert rows(room)["di"]["notes"] == "Counted as 0: toy, two."


def test_rulings_and_due_dates_reach_the_total(room):
    room.configure("c.Term.missing_is_zero = True")
    room.rule(rulings.excuse, "bob")
    term(room)
    assert "term.csv was removed" in room.rule(rulings.extend, "di", 2)  # it held a 0 for di
    term(room)
    assert column(room, "toy") == ["10", "excused", "needs marking", "has an extension"]
    assert column(room, "percent") == ["85", "50", "", ""]
    with room.book() as book:
        book.update_or_create_assignment("toy", duedate=datetime(2001, 1, 1))
        book.update_or_create_assignment("two", duedate=datetime(2999, 1, 1))
    term(room)
    assert [rows(room)["di"][t] for t in ("toy", "two", "percent")] == [
        "missing",
        "not due yet",
        "0",
    ]


def test_from_the_command_line_to_the_lms(room):
    room.configure(
        'c.Term.groups = {"Homework": {"items": ["t*"], "weight": 60, "drop_lowest": 1},'
        ' "Exam": {"items": ["midterm"], "weight": 40}}'
    )
    marks = room.file("marks.csv", "id,mark\nann,40\nbob,20\ndi,absent\n")
    options = ["--exam", "midterm", "--marks", marks, "--out-of", 50, "--missing-is-zero"]
    options += ["--course", room.root, "--sheet", room.file("canvas.csv", CANVAS)]
    result = CliRunner().invoke(app, ["term", *map(str, options)])
    assert result.exit_code == 0 and 'no total yet: "cy"' in result.output
    assert column(room, "midterm") == ["40", "20", "no mark", "missing"]
    # ann: 0.6 * 100 + 0.4 * 80. bob: 0.6 * 60 + 0.4 * 40.
    assert column(room, "percent") == ["92", "52", "", "0"]
    upload = room.root / "grades/term-upload.csv"
    assert upload.read_text(encoding="utf-8").splitlines()[2:] == [
        *("A,101,1,ann,A,184", "B,102,2,bob,A,104", "D,104,4,di,A,0")
    ]
    term(room, missing_is_zero=True)
    assert upload.exists()
    room.configure('c.Term.groups["Exam"]["weight"] = 60')
    said = term(room, missing_is_zero=True)
    assert "term-upload.csv was removed" in said and "term.csv was removed" not in said
    assert not upload.exists() and rows(room)["ann"]["percent"] == "90"


def test_a_sheet_given_again_changes_nothing_and_a_correction_loses_nothing(room):
    first = "ann,40\nbob,20\n"
    give(room, first, 50)
    assert "has these marks already" in give(room, first)
    assert "Changed: bob from 20 to 25." in give(room, "BOB,25\nann,\ncy,EX\n")
    with pytest.raises(LogitkitError, match="corrected since.*bob from 25 to 20"):
        give(room, first)
    with pytest.raises(LogitkitError, match="from 0 to 50.*di has 51"):
        give(room, "ann,1\ndi,51\n")
    with pytest.raises(LogitkitError, match="from 0 to 30.*ann has 40"):
        term(room, "midterm", None, 30)
    term(room, "Midterm", None, 80)
    assert column(room, "midterm") == ["40", "25", "excused", "no mark"]
    assert column(room, "percent")[:2] == ["57", "36"]  # of 10 + 10 + 80 points
    give(room, first, overwrite=True)
    assert rows(room)["bob"]["midterm"] == "20"
    room.run(command.term, room.root, command.Exam("midterm", remove=True))
    assert "midterm" not in rows(room)["bob"]
    with closing(Database(Course.open(room.root))) as db:
        assert db.get("papers")[1]["marks"] == {"bob": 25, "cy": "excused"}


def test_a_new_mark_withdraws_the_term_and_keeps_what_was_typed_into_it(room):
    term(room)
    sheet = room.root / "grades/term.csv"
    sheet.write_text(typed := sheet.read_text("utf-8").replace("needs marking", "9"), "utf-8")
    notices = papers.record(Course.open(room.root), "quiz", {"ANN": 3}, 5)
    assert "kept as term-yours-1.csv" in " ".join(notices)
    assert sheet.with_stem("term-yours-1").read_text("utf-8") == typed
    assert not sheet.exists() and not sheet.with_suffix(".html").exists()


@pytest.mark.parametrize(
    ("name", "marks", "out_of", "message"),
    [
        ("Toy", {"ann": 1}, 5, "name of its own"),
        ("percent", {"ann": 1}, 5, "name of its own"),
        ("=1+1", {"ann": 1}, 5, "letters and digits"),
        ("quiz", {"ann": 1}, None, "--out-of"),
        ("quiz", {"ann": 0}, 0, "more than 0"),
        ("quiz", {"ann": float("nan")}, 5, "ann has nan"),
        ("quiz", {"anne": 1}, 5, 'Did you mean "ann"'),
        ("quiz", {"ann": 1, "Ann": 2}, 5, "two spellings"),
    ],
)
def test_unsound_marks_are_refused(taught, name, marks, out_of, message):
    with pytest.raises(LogitkitError, match=message):
        papers.record(Course.open(taught.root), name, marks, out_of)


def test_marks_are_kept_and_told_though_a_setting_is_wrong(room):
    room.configure('c.Term.groups = {"Homework": {"items": "t*", "weight": 1}}')
    with pytest.raises(LogitkitError, match="(?s)New marks: 1.*in no group.*nbgrader_config.py"):
        give(room, "ann,40\n", 50)


def test_the_page_names_who_is_behind_and_what_keeps_failing(room):
    term(room)
    html = (room.root / "grades/term.html").read_text(encoding="utf-8")
    assert_inert(html)
    page = BeautifulSoup(html, "html.parser")

    def table(section):
        return [" ".join(row.text.split()) for row in page.select(f"#{section} table tr")[1:]]

    assert table("people") == [
        "Di (di) Missing 2: toy, two.",
        "Cy (cy) Missing 1: two.",
        "‹script›alert(1)‹/script› (bob) Averages 55% on assignments.",
    ]
    idea = table("ideas")[0]
    assert idea.startswith("1 repeated it, of 2 who made it Probability for odds.")
    assert "toy: 2, two: 1" in idea
    assert "(bob)*; Cy (cy)." in idea
    assert table("ideas")[-1].endswith("80% of 15 toy, two")  # 3 of 15 answers are wrong
    assert "mailto:bob@example.org%3Fcc%3Dx?subject=" in html
