"""Sheets of exam marks, as people keep them."""

import re

import pytest

from logitkit.errors import LogitkitError
from logitkit.grading.record.students import Person
from logitkit.grading.term import marksheet

PEOPLE = [Person("007"), Person("bob", email="b.b@example.org"), Person("Cy")]


def read(tmp_path, text, out_of=50, people=PEOPLE, **options):
    path = tmp_path / "marks.csv"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return marksheet.read(path, people, "midterm", out_of, **options)[0]


@pytest.mark.parametrize(
    "text",
    [
        "student,mark\n007,37.5\nbob,0\ncy,absent\n",
        "Matrikel;Punkte\r\n7;37,5\r\n BOB ;0\r\nCY;Abs.\r\n".encode("utf-16"),
        "Name,Email,Q1,Q2,Total /50\nA,007@example.org,30,7.5,37.5\nB,B.B@example.org,0,0,0\n"
        "C,cy@example.org,,,missing\n,,,,\nAverage,,15,3.75,18.75\n",
        "No,ID,Quiz,Midterm (out of 50)\n1,7.0,3,37.5/50\n2,bob,4,0%\n3,cy,5,ABSENT\n",
        "Statistics 101: midterm\n\nid,score\n007,75%\nbob,0\nbob,0.0\ncy,no-show\ngone,\n",
        "Student,ID,SIS User ID,SIS Login ID,Section,Midterm (12),Final Score\n"
        "    Points Possible,,,,,50.00,(read only)\nA,101,1,007,A,37.50,9\nB,102,2,bob,A,0.00,9\n"
        "C,103,3,cy,A,missing,9\n",
    ],
)
def test_each_form_gives_the_same_marks(tmp_path, text):
    assert read(tmp_path, text) == {"007": 37.5, "bob": 0, "Cy": "absent"}


def test_an_empty_cell_is_no_mark(tmp_path):
    assert read(tmp_path, "id,mark\n007,\nbob,-\ncy,EX\n") == {"Cy": "excused"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,mark\n007,30\nbobb,20\n", 'Did you mean "bob"?'),
        ("id,name,mark\n007,A,30\nbobb,Max,20\n", 'marks for "bobb"'),
        ("id,name,mark\n007,A,30\n,B,20\n", "a row with no id and the mark 20"),
        ("id,mark\nbob,30\nBob,31\n", "two rows, with different marks"),
        ("id,mark\n007,3O\nbob,1\n", '"007" has "3O"'),
        ("id,mark\n007,30/40\nbob,1\n", "out of 50"),
        ("id,mark\n007,-3\nbob,1\n", '"007" has "-3"'),
        ("id,mark\n007,?\nbob,1\n", '"007" has "?"'),
        ("id,q1,q2\n007,3,4\nbob,1,2\n", '"q1", "q2". Pass --marks-column'),
        ("id,mark\n007,\nbob,\n", "is empty"),
        ("name,mark\nAnn Lee,30\nBo Li,2\n", "holds this course's ids"),
        ("sat,marked by,mark\nbob,cy,30\ncy,bob,2\n", "Pass --id-column"),
        ("id,mark\n", "nothing under it"),
        ("007,30\nbob,2\ncy,4\n", "titles"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(LogitkitError, match=re.escape(message)):
        read(tmp_path, text)


def test_columns_can_be_named(tmp_path):
    text = "sat,marked by,q1,q2\nbob,cy,30,1\ncy,bob,2,3\n"
    assert read(tmp_path, text, id_column="Sat", column="Q2") == {"bob": 1, "Cy": 3}


def test_a_number_that_two_students_could_own_is_neither_s(tmp_path):
    with pytest.raises(LogitkitError, match='marks for "7"'):
        read(tmp_path, "id,mark\n7,1\nbob,2\n", people=[*PEOPLE, Person("07")])


def test_a_thousand_is_not_taken_for_one(tmp_path):
    with pytest.raises(LogitkitError, match="plain number"):
        read(tmp_path, 'id,mark\nbob,"1,200"\ncy,900\n', out_of=2000)
