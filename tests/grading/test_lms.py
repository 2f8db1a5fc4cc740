"""Zips and sheets, written here in the layouts of Canvas, Moodle, Blackboard and Brightspace."""

import json
import unicodedata
import zipfile

import nbformat
import pytest

from logitkit import LogitkitError
from logitkit.grading import rulings
from logitkit.grading.intake import archive, names, receive
from logitkit.grading.intake.roster import read_roster
from tests.grading.classroom import zipped

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Toy (12),Current Score
    Points Possible,,,,,5.00,20.00,(read only)
"One, Student",101,0071,007,A,4.00,,80
"=HYPERLINK(""x"")",102,0072,bob,A,-1,,0
"Three, Student",103,0073,cy,A,,3.00,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 51,Student One,007@example.org,Submitted,,10.00,-
Participant 52,Student Two,bob@example.org,Submitted,,10.00,-
"""
GERMAN = """\
ID;Vollständiger Name;ID-Nummer;Status;Bewertung;Bestwertung
Teilnehmer/in51;Student One;007;Abgegeben;;100,00
Teilnehmer/in52;Student Two;bob;Abgegeben;;100,00
"""
BLACKBOARD = """\
Last Name\tFirst Name\tUsername\tStudent ID\tHW 1 [Total Pts: 100 Score] |1344236
One\tStudent\t007\t1\tNeeds Grading
Two\tStudent\ts_bob\t2\tNeeds Grading
"""


def right(room, student):
    return room.work(student).solve().bytes()


def wrong(room, student):
    return room.work(student).solve().set("logit-answer", "logit = abs").bytes()


def scores(room):
    return {student: row["score"] for student, row in room.rows.items()}


def test_canvas(room):
    sheet = room.file("grades.csv", CANVAS.encode("utf-8-sig"))
    members = {
        "onestudent_101_9002_toy-1.ipynb": wrong(room, "007"),
        "onestudent_101_9001_toy.ipynb": right(room, "007"),
        "two_LATE_102_9003_my_2_3_work.ipynb": right(room, "bob"),
        "two_LATE_102_9004_timestamp.txt": "2000-01-01",
        "stranger_999_9005_toy.ipynb": right(room, "x"),
    }
    handed_in = room.file("submissions.zip", members)
    with pytest.raises(LogitkitError, match="from Canvas.*--roster"):
        room.grade(handed_in)
    summary = room.grade(handed_in, roster=sheet)
    assert scores(room) == {"007": "3", "bob": "7", "cy": ""}
    assert "stranger_999_9005_toy.ipynb: it matches no student" in summary
    assert (room.rows["bob"]["late"], room.rows["cy"]["status"]) == ("yes", "not handed in")
    assert room.rows["bob"]["name"].startswith("'=HYPERLINK")
    assert not (room.root / "submitted/bob/toy/timestamp.txt").exists()
    with zipfile.ZipFile(room.root / "grades/toy-feedback.zip") as bundle:
        returned = json.loads(bundle.read("onestudent_101_9002_toy-1.ipynb"))
    nbformat.validate(returned)  # Canvas will call it a notebook, so it is one
    assert "**3 out of 10** so far" in returned["cells"][0]["source"]
    assert "logit = abs" in str(returned) and "marking guide" not in str(returned)

    room.mark("bob", "essay", 1)
    assert "not final" in room.export(sheet=sheet)
    assert [[cell.strip() for cell in row] for row in room.uploaded] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Toy (12)"],
        ["Points Possible", "", "", "", "", "20.00"],
        ['\'=HYPERLINK("x")', "102", "0072", "bob", "A", "16"],  # 8 of 10, out of 20
    ]

    # The gradebook remembers the roster, and an older download does not undo a newer one.
    del members["onestudent_101_9002_toy-1.ipynb"]
    assert "another attempt counts" in room.grade(room.file("older.zip", members))
    assert scores(room)["007"] == "3"


@pytest.mark.parametrize(
    ("text", "options", "column", "filled"),
    [
        (MOODLE, {}, None, ["7", "3"]),
        (GERMAN, {"id_column": "ID-Nummer"}, "Bewertung", ["70", "30"]),
    ],
    ids=["English", "German"],
)
def test_moodle(room, text, options, column, filled):
    sheet = room.file("worksheet.csv", text.encode())
    members = {
        "Student One_51_assignsubmission_file_/toy.ipynb": right(room, "007"),
        "Student Two_52_assignsubmission_file/all.zip": zipped({"a/b.ipynb": wrong(room, "bob")}),
        "__MACOSX/._junk": "",
    }
    assert "left out" not in room.grade(room.file("all.zip", members), roster=sheet, **options)
    room.export(sheet=sheet, column=column, unmarked=True)
    assert [row[room.uploaded[0].index(column or "Grade")] for row in room.uploaded[1:]] == filled


def test_grades_are_never_put_on_a_guessed_scale(room):
    room.work("bob").solve().save(room.inbox)
    room.grade()

    def export(text):
        room.export(sheet=room.file("sheet.csv", text.encode()), unmarked=True)
        return room.uploaded

    assert export(CANVAS.replace("Points Possible", "points\xa0possible"))[2][-1] == "14"
    assert export(BRIGHTSPACE.upper())[1][-2] == "14"
    moved = "Maximum Grade,Grade,Identifier,Username\n,,,note\n100.00,,Participant 9,bob\n"
    assert export(moved)[1][1] == "70"
    for text, cause in [
        (CANVAS.replace("Points Possible", ""), 'nothing in the row "Points Possible"'),
        (CANVAS.replace("20.00", "0.00"), "worth 0 points"),
        (CANVAS.replace("20.00", '"1,000"'), '"1,000" in the row'),
        (MOODLE.replace("10.00", "Pass/Fail"), '"Pass/Fail" in the column "Maximum Grade"'),
        (MOODLE.replace("10.00", "20.00", 1), '"10.00", "20.00" in the column'),
        (BLACKBOARD.replace("100", "").replace("HW 1", "Toy"), "nothing in the brackets"),
    ]:
        with pytest.raises(LogitkitError, match=cause):
            export(text)


def test_blackboard_needs_no_roster_and_keeps_the_latest_attempt(room):
    room.configure("c.NbGraderAPI.timezone = 'America/New_York'")
    with room.book() as book:
        book.update_or_create_assignment("toy", duedate="2030-01-10 15:00:00 UTC")
    members = {
        "HW_1_007_attempt_2030-01-10-10-30-00_toy.ipynb": wrong(room, "007"),
        "HW_1_007_attempt_2030-01-09-09-00-00_toy.ipynb": right(room, "007"),
        "HW_1_s_bob_attempt_2030-01-10-09-30-00_toy.ipynb": right(room, "s_bob"),
        "HW_1_s_bob_attempt_2030-01-10-09-30-00.txt": "Name: Student Two (s_bob)\n",
    }
    assert "Late (1): 007" in room.grade(room.file("gradebook.zip", members))
    sheet = room.file("gc.xls", BLACKBOARD.encode("utf-16"))
    with pytest.raises(LogitkitError, match="--column"):  # a lone column may be the midterm's
        room.export(sheet=sheet, unmarked=True)
    room.export(sheet=sheet, unmarked=True, column="hw 1")
    room.export(sheet=sheet, unmarked=True)
    assert [row[-1] for row in room.uploaded] == [
        "HW 1 [Total Pts: 100 Score] |1344236",
        "30",
        "70",
    ]


@pytest.mark.parametrize(
    ("path", "layout", "owner", "file", "late"),
    [
        ("anon_aB3xZ_77_hw.ipynb", "Canvas", "aB3xZ", "hw.ipynb", False),
        ("LATE_anon_12345_77_hw.ipynb", "Canvas", "12345", "hw.ipynb", True),
        ("group_a_late_5_77_01_odds.ipynb", "Canvas", "5", "01_odds.ipynb", True),
        ("onestudent_5_link.html", "Canvas", "5", "link.html", False),
        ("A_B 2_51_assignsubmission_file_hw_1.ipynb", "Moodle", "51", "hw_1.ipynb", False),
        ("01_a_ab1_attempt_2030-01-09-09-00-00_1_2_h.py", "Blackboard", "ab1", "1_2_h.py", False),
        ("A_51_assignsubmission_file_B_52_assignsubmission_file_h", "Moodle", "51",
         "B_52_assignsubmission_file_h", False),
        ("H_a_attempt_2030-01-09-09-00-00_H_b_attempt_2020-01-01-01-00-00_h", "Blackboard", "a",
         "H_b_attempt_2020-01-01-01-00-00_h", False),
        ("7-88 - A B-C - Jan 3, 2030 905 AM/a - b.py", "Brightspace", "7", "a - b.py", False),
        ("7-88 - A B - 3 January, 2030 2105 - a - b.py", "Brightspace", "7", "a - b.py", False),
        ("ab_1_2/hw.ipynb", "", "ab_1_2", "hw.ipynb", False),
    ],
)  # fmt: skip
def test_names(path, layout, owner, file, late):
    found, parsed = names.parse([path], lambda path: b"")
    name = parsed[path]
    assert (found, name.owner, name.file, name.late) == (layout, owner, file, late)


def test_a_roster_with_the_wrong_ids_is_noticed_and_can_be_corrected(room):
    sheet = room.file("grades.csv", CANVAS.encode())
    members = {f"s_10{n}_{n}_toy.ipynb": right(room, f"007{n}") for n in (1, 2, 3)}
    handed_in = room.file("a.zip", members)
    assert "Most notebooks do not have the id" in room.grade(handed_in, roster=sheet)
    assert "Most notebooks" not in room.grade(handed_in, roster=sheet, id_column="SIS User ID")
    assert list(scores(room)) == ["0071", "0072", "0073"]
    room.export(sheet=sheet, unmarked=True, overwrite=True)
    assert [row[-1] for row in room.uploaded[2:]] == ["14", "14", "14"]


def test_a_zip_cannot_write_outside_its_folder(room):
    outside = room.root.parent / "outside.txt"
    escapes = ["ann/../../../../outside.txt", "ann\\..\\..\\outside.txt", str(outside), "C:/a/b"]
    members = dict.fromkeys(escapes, "x") | {"ann/a.zip": zipped({"../../outside.txt": "x"})}
    summary = room.grade(room.file("work.zip", members))
    assert summary.count("leads outside") == 5
    assert not list(room.root.parent.rglob("outside.txt"))


def test_a_zipped_folder_and_its_strays(room):
    members = {f"class/{s}/toy.ipynb": right(room, s) for s in ("ann", "bob")}
    members |= {"class/notes_1_2_a.txt": "", "class/<b>/toy.ipynb": ""}
    summary = room.grade(room.file("download.zip", members))
    assert scores(room) == {"ann": "7", "bob": "7"}
    assert "Files left out (2)" in summary


def test_links_are_listed_and_not_followed(room):
    room.work("ann").save(room.inbox)
    (room.inbox / "ann/answers.ipynb").symlink_to(room.root / "source/toy/toy.ipynb")
    assert "ann/answers.ipynb: it is a link" in room.grade()
    assert scores(room) == {"ann": "0"}


def test_a_student_s_own_files_are_beside_their_notebook(room):
    work = room.work("ann").solve().set("logit-answer", "from mine import logit")
    module = "from math import log\nlogit = lambda p: log(p / (1 - p))"
    room.grade(room.file("a.zip", {"ann/toy.ipynb": work.bytes(), "ann/mine.py": module}))
    assert scores(room) == {"ann": "7"}


def test_limits(room, monkeypatch):
    handed_in = room.file("a.zip", {"ann/toy.ipynb": right(room, "ann"), "bob/big": bytes(10**6)})
    monkeypatch.setattr(receive, "MOST_BYTES", 10**5)
    room.grade(handed_in)
    assert scores(room) == {"ann": "7", "bob": ""}
    assert "none was copied" in room.rows["bob"]["notes"]
    monkeypatch.setattr(archive, "MOST_BYTES", 10**5)
    with pytest.raises(LogitkitError, match="holds more than"):
        room.grade(handed_in)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04 cut", "not a whole zip"), ({}, "No file"), ({"a.ipynb": ""}, "a.ipynb")],
)
def test_a_wrong_download_is_refused(room, content, cause):
    with pytest.raises(LogitkitError, match=cause):
        room.grade(room.file("a.zip", content))


def test_plain_roster_keeps_leading_zeros(room):
    people = read_roster(
        room.file("r.csv", b"Student;LMS id;Last name\r\n 007 ;0101;One\r\n")
    ).people
    assert [(p.id, p.lms_id, p.last_name) for p in people] == [("007", "0101", "One")]


def test_a_canvas_sheet_that_went_through_pandas(room):
    people = read_roster(room.file("r.csv", CANVAS.replace(",101,", ",101.0,").encode())).people
    assert [person.lms_id for person in people] == ["101", "102", "103"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,lms_id\nann,1\nANN,2\n", 'the id "ann"'),
        ("student,lms_id\nann,1\nbob,1\n", 'the LMS id "1"'),
        ("student,lms_id\n../ann,1\n", "cannot name a folder"),
        ("login,lms_id\nann,1\n", "--id-column"),
        (GERMAN, "--id-column"),
        ("student,lms_id\n", "no students"),
    ],
)
def test_an_ambiguous_roster_is_refused(room, text, cause):
    with pytest.raises(LogitkitError, match=cause):
        read_roster(room.file("roster.csv", text.encode()))


def test_an_ambiguous_sheet_is_refused(room):
    room.work("bob").save(room.inbox)
    room.grade()
    with pytest.raises(LogitkitError, match="--column"):
        room.export(sheet=room.file("a.csv", CANVAS.replace("Toy", "Homework").encode()))
    with pytest.raises(LogitkitError, match="not a sheet of grades"):
        room.export(sheet=room.file("b.csv", b"student,lms_id\nbob,1\n"))


def test_an_upload_changes_no_grade_that_is_not_ours(room):
    for student in ("007", "bob", "cy"):
        room.work(student).solve().set("essay", "").save(room.inbox)
    room.grade()
    text = CANVAS.replace("4.00,,80", "4.00,EX,80")
    said = room.export(sheet=room.file("a.csv", text))
    assert [row[3:] for row in room.uploaded[2:]] == [["bob", "A", "14"]]
    assert 'excused in Canvas: "007"' in said and "cy has 3.00, and ours is 14" in said

    room.mark("bob", "essay", 3)  # the 14 that Canvas now has is ours to correct
    sheet = room.file("a.csv", text.replace("-1,,0", "-1,14.00,0"))
    room.export(sheet=sheet)
    assert [row[3:] for row in room.uploaded[2:]] == [["bob", "A", "20"]]
    room.export(sheet=sheet, overwrite=True)
    assert [row[3] for row in room.uploaded[2:]] == ["bob", "cy"]


def test_canvas_with_split_names_and_its_test_student(room):
    sheet = f"""\
LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Toy (12)
,,,,,,Manual Posting
    Points Possible,,,,,,10.00
One,Ann,101,1,ann,A,
Student,Test,199,,{"0f" * 20},A,
"""
    members = {f"{who}_{n}_{n}_a.ipynb": right(room, "ann") for who, n in CANVAS_PEOPLE}
    room.grade(room.file("a.zip", members), roster=room.file("a.csv", sheet))
    assert scores(room) == {"ann": "7"} and room.rows["ann"]["name"] == "Ann One"
    room.export(sheet=room.file("a.csv", sheet), unmarked=True)
    assert room.uploaded[-1] == ["One", "Ann", "101", "1", "ann", "A", "7"]


CANVAS_PEOPLE = [("oneann", 101), ("studenttest", 199)]
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission),\
Last modified (grade),Feedback comments
Participant 51,Ann One,ann@example.org,Submitted for grading - 1 day 2 hours late,,10.00,\
"Friday, 11 January 2030, 2:14 PM",-,- see me
Participant 52,Bob Two,bob@example.org,Draft (not submitted),,10.00,-,-,
"""


def test_moodle_s_drafts_lateness_and_comments(room):
    folders = {"ann": "Ann One_51", "bob": "Bob Two_52"}
    members = {f"{f}_assignsubmission_file/a.ipynb": right(room, s) for s, f in folders.items()}
    download, sheet = room.file("a.zip", members), room.file("a.csv", WORKSHEET)
    assert "only a draft" in room.grade(download, roster=sheet)
    assert (room.rows["ann"]["late"], room.rows["bob"]["status"]) == ("yes", "not handed in")
    for days, late in [(1, "yes"), (1.1, "no")]:
        room.rule(rulings.extend, "ann", days)
        assert room.rows["ann"]["late"] == late
    assert "before the feedback" in room.export(sheet=sheet, unmarked=True)
    [row] = [dict(zip(room.uploaded[0], row, strict=True)) for row in room.uploaded[1:]]
    assert (row["Identifier"], row["Grade"]) == ("Participant 51", "7")
    assert row["Last modified (grade)"] == "-" and "Feedback comments" not in row
    with zipfile.ZipFile(room.root / "grades/toy-feedback.zip") as bundle:
        assert bundle.namelist() == ["Ann One_51_assignsubmission_file/feedback.html"]

    later = WORKSHEET.replace("Draft (not submitted)", "Submitted for grading")
    room.grade(download, roster=room.file("a.csv", later))
    assert scores(room) == {"ann": "7", "bob": "7"}
    with pytest.raises(LogitkitError, match="worksheet of another assignment"):
        room.export(sheet=room.file("b.csv", later.replace(" 5", " 8")), unmarked=True)


BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,\
Toy Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator
#0071,#ann,Ünal,Ann,4,,#
#0072,#bob,Two,Bob,,,#
#0073,#bob2,Two,Bob,,,#
"""


def test_brightspace(room):
    with room.book() as book:
        book.update_or_create_assignment("toy", duedate="2030-01-03 12:00:00 UTC")
    members = {
        "11-900 - Ann Ünal - Jan 3, 2030 105 PM/a.ipynb": right(room, "ann"),
        "11-900 - Ann Ünal - Jan 3, 2030 1005 AM/a.ipynb": wrong(room, "ann"),
        "12-900 - Bob Two - Jan 2, 2030 1005 AM/a.ipynb": right(room, "bob"),
        "index.html": "",
    }
    download, sheet = room.file("a.zip", members), room.file("a.csv", BRIGHTSPACE)
    said = room.grade(download, roster=sheet)
    assert scores(room) == {"ann": "7", "bob": "", "bob2": ""} and "Late (1): ann" in said
    assert "Files left out (1)" in said and "several of one name" in said
    assert "left out" not in room.grade(
        download, roster=room.file("b.csv", "student,lms_id\nbob,12")
    )
    room.export(sheet=sheet, unmarked=True)
    assert room.uploaded[1:] == [
        ["#0071", "#ann", "Ünal", "Ann", "14", "#"],
        ["#0072", "#bob", "Two", "Bob", "14", "#"],
    ]


GROUPS = MOODLE.replace("Status", "Group").replace("Submitted", "Owls")
BLIND = "Identifier,Status,Grade,Maximum Grade\nParticipant 51,Submitted,,10.00\n"


@pytest.mark.parametrize(
    ("paths", "roster", "cause"),
    [
        (["team_2_103_9002_a.ipynb"], CANVAS, "group assignment"),
        (["owls_103_9002_a.ipynb"], CANVAS, "group assignment"),
        (["Owls_51_assignsubmission_file/a.ipynb"], GROUPS, "group assignment"),
        (["Eulen_51_assignsubmission_file/a.ipynb"], GERMAN.replace("-Nummer", " number"), "group"),
        (["5-9 - Group 1 - Jan 2, 2030 1005 AM/a.ipynb"], BRIGHTSPACE, "group assignment"),
        (["anon_aB3xZ_77_a.ipynb"], CANVAS, "anonymous"),
        (["Participant_51_assignsubmission_file/a.ipynb"], BLIND, "anonymous"),
        (["export/submission_1/a.ipynb", "export/submission_metadata.yml"], None, "Gradescope"),
        (["toy.ipynb", "toy (1).ipynb"], None, "Google Classroom"),
        (["Week 1/toy.ipynb", "Week 1/toy (1).ipynb"], None, "Google Classroom"),
    ],
)  # fmt: skip
def test_a_download_that_does_not_say_whose_work_it_is_is_refused_as_such(
    room, paths, roster, cause
):
    download = room.file("a.zip", {path: right(room, f"id-{n}") for n, path in enumerate(paths)})
    with pytest.raises(LogitkitError, match=cause):
        room.grade(download, roster=roster and room.file("a.csv", roster))
    assert not (room.root / "attempts").exists()


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_zip_whose_names_are_utf_8_without_saying_so(room, form):
    room.work("zoë").solve().save(room.inbox)
    room.grade()
    name = unicodedata.normalize(form, "zoë").encode()
    stand_in = "x" * len(name)
    content = zipped({f"{stand_in}/a.ipynb": wrong(room, "zoë")})
    room.grade(room.file("a.zip", content.replace(f"{stand_in}/".encode(), name + b"/")))
    assert scores(room) == {"zoë": "3"}
