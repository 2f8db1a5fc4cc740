"""What the marking page asks of its server. test_desk_in_browser.py drives the page itself."""

import json
import sys
from contextlib import closing
from itertools import count
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from logitkit import LogitkitError
from logitkit.grading import master
from logitkit.grading.course import Course
from logitkit.grading.desk import changes, command, models, queue
from logitkit.grading.desk.desk import Desk
from logitkit.paths import COURSE
from logitkit.practice import rubric
from tests.grading.classroom import hand_in
from tests.grading.marking_page import Server

TICKETS = map(str, count())


@pytest.fixture
def desk(room):
    for student in ("ann", "bob", "cy"):
        room.work(student).solve().save(room.inbox)
    hand_in(room.inbox, "di", "toy.ipynb", b"{")
    room.grade()
    with closing(Desk(Course.open(room.root), "toy", ["me", "ta"])) as opened:
        yield opened


def change(desk, student, question="essay", **fields):
    """Make a change to what is on the page now, as the page would."""
    desk.refresh()
    handle = queue.handle(desk.secret, student)
    entry = desk.state("me")["students"][handle]["entries"][question]
    where = {"student": handle, "question": question, "seen": entry["seen"], "most": entry["most"]}
    order = {"after": entry["mark"]["ticket"], "ticket": next(TICKETS)}
    items = desk.ledger.master.rubrics[question].items if question == "essay" else ()
    return (
        entry["mark"]
        | {"kind": "mark", "offered": [item.id for item in items]}
        | where
        | order
        | fields
    )


def edit(kind, **fields):
    return {"kind": kind, "question": "essay", "ticket": next(TICKETS), **fields}


def in_formgrader(room, student):
    with room.book() as book:
        score = book.find_grade("essay", "toy", "toy", student).score
        return score, book.find_comment("essay", "toy", "toy", student).comment


def test_a_mark_is_in_the_gradebook_at_once_and_only_once(room, desk):
    first = change(desk, "ann", ticked=["ratio"], comment="Nearly.")
    second = first | {"ticked": ["range"], "after": first["ticket"], "ticket": "second"}
    assert desk.apply("me", [first]) == {} and in_formgrader(room, "ann") == (2, "Nearly.")
    assert desk.apply("me", [first, second, first, second]) == {}
    assert in_formgrader(room, "ann") == (1, "Nearly.")


def test_nobody_overwrites_a_mark_that_they_have_not_seen(room, desk):
    mine, theirs = change(desk, "ann", score=3), change(desk, "ann", score=1)
    desk.apply("me", [mine])
    assert desk.apply("ta", [theirs]) == {theirs["ticket"]: "me has marked it meanwhile."}
    stale = change(desk, "ann", score=2)
    room.mark("ann", "essay", 0.5)
    assert "Formgrader has" in desk.apply("ta", [stale])[stale["ticket"]]
    assert desk.apply("ta", [change(desk, "ann", score=2)]) == {}
    assert in_formgrader(room, "ann")[0] == 2


def test_a_mark_that_arrives_after_a_resubmission_is_an_earlier_one(room, desk):
    late = change(desk, "ann", score=3)
    room.work("ann").solve().set("essay", "Second thoughts.").save(room.inbox)
    room.grade()
    assert desk.apply("me", [late]) == {}
    entry = desk.state("me")["students"][late["student"]]["entries"]["essay"]
    assert entry["waiting"] and entry["earlier"]["points"] == 3
    before = queue.answer(desk.ledger, desk.standings[late["student"]], entry["earlier"]["seen"])
    assert "In my own words" in before


def test_rewording_or_reweighting_applies_to_everyone_who_has_it(room, desk):
    desk.apply("me", [edit("remark", id="r", text="Vague.", points=-0.5, was=None)])
    desk.apply("me", [change(desk, s, ticked=["ratio"], remarks=["r"]) for s in ("ann", "bob")])
    assert in_formgrader(room, "bob") == (1.5, "Vague. (-0.5)")
    was = [[item.points, item.text] for item in desk.ledger.master.rubrics["essay"].items]
    edits = [
        edit("remark", id="r", text="Be *exact*.", points=-0.25, was=[-0.5, "Vague."]),
        edit("rubric", items=[[2.5, "says ratio."], [0.5, was[1][1]]], was=was),
    ]
    assert desk.apply("me", edits) == desk.apply("me", edits) == {}
    assert in_formgrader(room, "ann") == (2.25, "Be *exact*. (-0.25)")
    room.export()
    assert [room.standing(s) for s in ("ann", "bob")] == [("9.25", "graded")] * 2
    assert "says ratio." in room.feedback("bob") and "<em>exact</em>" in room.feedback("bob")
    outdated = edit("rubric", items=[[1, "a"], [2, "b"]], was=was)
    assert "meanwhile" in desk.apply("ta", [outdated])[outdated["ticket"]]


@pytest.mark.parametrize("path", sorted(COURSE.glob("solutions/*/*.ipynb")), ids=lambda p: p.stem)
def test_every_rubric_can_be_rewritten_without_touching_its_model_answer(path):
    for cell in (c for c in master.read(path)["cells"] if master.role(c) == "written"):
        old = rubric.read(cell)
        items = [rubric.Item(item.id, item.points, rf"New \1 {item.id}.") for item in old.items]
        new = rubric.read(cell | {"source": changes._with_items(cell, items)})
        assert (list(new.items), new.prose, new.code) == (items, old.prose, old.code)
        assert new.items and ("END SOLUTION" in cell["source"]) == (
            "END SOLUTION" in changes._with_items(cell, items)
        )


@pytest.mark.parametrize("bad", [{"score": 4}, {"score": "nan"}, {"question": "no"}, {"kind": 1}])
def test_a_change_that_does_not_fit_is_refused(room, desk, bad):
    assert desk.apply("me", [change(desk, "ann") | bad])
    assert in_formgrader(room, "ann") == (0, None)


def test_a_model_figure_may_build_on_earlier_solutions(figure_room, tmp_path):
    figure_room.edit_source("rows.y.astype(int).hist()", "pd.Series([share, odds]).plot.bar()")
    with figure_room.ledger() as ledger:
        html = models.worked(ledger.master, "figure", "ann", tmp_path)
    assert html.startswith('<img src="data:image/png') and "problem" not in html


def test_ticks_are_not_final_once_the_rubric_has_an_item_that_nobody_was_offered(room, desk):
    desk.apply("me", [change(desk, "ann", ticked=["ratio", "range"])])
    room.edit_source("- 2 points (ratio)", "- 1 point (example): gives one.\\n- 1 point (ratio)")
    room.grade(None)
    assert room.standing() == ("7", "needs marking")


def test_an_earlier_mark_is_shown_with_the_points_that_it_had(room, desk):
    desk.apply("me", [sent := change(desk, "ann", ticked=["range"], extra=0.5)])
    room.edit_source("**Rubric**", "Look for:")
    room.edit_source('"points": 3', '"points": 6')
    room.grade(None)
    desk.refresh()
    earlier = desk.state("me")["students"][sent["student"]]["entries"]["essay"]["earlier"]
    assert (earlier["points"], earlier["most"], earlier["extra"]) == (1, 3, 0.5)


def test_a_note_reaches_someone_who_could_not_be_graded(room, desk):
    desk.apply("me", [change(desk, "di", "", comment="Please send it **again**.")])
    room.export()
    assert "<strong>again</strong>" in room.feedback("di")
    assert room.standing("di") == ("", "could not grade")


def test_shares_are_even_and_nothing_names_a_student(desk):
    mine, theirs = (
        {h for h, s in desk.state(m)["students"].items() if s["mine"]} for m in desk.markers
    )
    assert (len(mine), len(theirs), mine & theirs) == (2, 2, set())
    ann = desk.standings[queue.handle(desk.secret, "ann")]
    assert queue.HIDDEN in (page := queue.notebook(desk.ledger, ann)) and "ann" not in page


def test_late_work_moves_nobody_to_another_share(room, desk):
    before = {handle: desk.whose(handle) for handle in desk.state("me")["students"]}
    for student in ("eve", "fay", "gil"):
        room.work(student).save(room.inbox)
    room.grade()
    desk.refresh()
    assert len(desk.standings) == 7 and {h: desk.whose(h) for h in before} == before


def test_a_packet_s_marks_come_back_once(room, desk):
    command.mark("toy", room.root, markers="me,ta", pack="ta")
    assert "In my own words" in (room.root / "grades/toy-for-ta.html").read_text(encoding="utf-8")
    sent = {"id": desk.id, "marker": "ta", "changes": [change(desk, "ann", score=3)]}
    sent["changes"].append(change(desk, "bob", score=3))
    desk.apply("me", [change(desk, "bob", score=1)])
    for _ in range(2):
        said = command.mark("toy", room.root, merge=room.file("marks.json", json.dumps(sent)))
        assert "Not taken: bob, essay. me has marked it" in said
        assert [room.standing(s)[0] for s in ("ann", "bob")] == ["10", "8"]
    for content, cause in [
        (json.dumps(sent | {"id": "x"}), "another assignment"),
        ("[]", "not a file"),
    ]:
        with pytest.raises(LogitkitError, match=cause):
            command.mark("toy", room.root, merge=room.file("marks.json", content))


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Ctrl+C as a signal")
def test_the_server_wants_its_token_and_writes_the_grades_when_it_ends(room, desk):
    server = Server(room.root, "toy")
    address, _, token = server.links["You"].partition("#")

    def sync(token):
        body = json.dumps({"since": "", "changes": [change(desk, "ann", score=3)]}).encode()
        request = Request(f"{address}api/sync", body, {"Authorization": token})
        return json.load(build_opener(ProxyHandler({})).open(request))["result"]

    try:
        assert address.startswith("http://127.0.0.1:")
        with pytest.raises(HTTPError, match="403"):
            sync("guess")
        assert sync(token)["refused"] == {}
    finally:
        said = server.finish()
    assert "Graded: 1." in said and room.standing() == ("10", "graded")
