"""The class report: whom to write to, what to teach again, and what is worth a look."""

from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

from logitkit import practice
from logitkit.grading.record.marks import Mark
from logitkit.grading.record.standing import Question, Standing
from logitkit.grading.reports import alike, findings, pages
from logitkit.grading.submission import Answer
from logitkit.practice.question import Question as Asked
from logitkit.practice.verdict import Verdict
from tests.grading import toy
from tests.grading.classroom import hand_in
from tests.grading.conftest import Room
from tests.grading.test_pages import SCRIPT, assert_inert

ROSTER = "student,name,email\n" + "".join(
    f"{s},{s.title()} Example,{s}@example.org\n" for s in ("ann", "bob", "cy", "di", "ed", "flo")
)
ESSAY = "Odds set the {} who said yes against all of those in my sample who said no. " + SCRIPT


@pytest.fixture(scope="module")
def graded(new_room):
    """Of the 7 autograded points, ann has 7, bob and cy 4 and di none. Only di wrote no essay."""
    room = new_room()
    room.work("ann").solve().save(room.inbox)
    for student, essay in [("bob", ESSAY.format(331)), ("cy", ESSAY.format(340).upper())]:
        work = room.work(student).solve().set("odds-answer", "odds = rows.y.mean()")
        work.set("share-answer", "share = 0.913572").set("essay", essay).save(room.inbox)
    room.work("di").set("share-answer", "share = 0.9").save(room.inbox)
    hand_in(room.inbox, "ed", "toy.ipynb", b"%PDF-1.4")
    room.grade(roster=room.file("roster.csv", ROSTER))
    return room


def report(room):
    html = (room.root / "grades/toy.html").read_text(encoding="utf-8")
    assert_inert(html)
    return BeautifulSoup(html, "html.parser")


def texts(page, selector):
    return [" ".join(tag.get_text(" ").split()) for tag in page.select(selector)]


def test_people_come_first_by_name(graded):
    page = report(graded)
    assert texts(page, "h2")[0] == "Whom to write to"
    assert texts(page, "#people h3") == [
        *("Could not be graded (1)", "Not handed in (1)", "Below 60% (3)")
    ]
    assert texts(page, "#people a") == [
        *("Ed Example", "Flo Example", "Write to all 3", "Di Example", "Bob Example", "Cy Example")
    ]
    assert texts(page, "#people td.tight") == ["0% 0 of 10", "57% 4 of 7", "57% 4 of 7"]
    together = page.select("#people a")[2]["href"]
    assert together == "mailto:?bcc=bob@example.org,cy@example.org,di@example.org&subject=A%20toy"


def test_a_mistake_opens_to_who_made_it(graded):
    odds = next(row for row in report(graded).select("#reteach tr") if "Question 2" in row.text)
    assert "1.3 Odds" in odds.text and texts(odds, ".tight") == ["25% of 4"]
    first, second = texts(odds, "details")
    assert first.startswith("Probability for odds: 2.") and "Bob Example" in first
    assert "Cy Example" in first and "Di Example" in second and "Di Example" not in first


def test_a_written_question_is_ranked_only_once_it_is_marked(graded, tmp_path):
    last = texts(report(graded), "#reteach tr")[-1]
    assert last.startswith("Question 4 essay 3 to mark") and toy.RUBRIC in last
    room = Room(graded.root, tmp_path, graded.runner)
    with room.ledger() as ledger:
        for student, met in [("ann", ["range"]), ("bob", ["range"]), ("cy", [])]:
            standing = ledger.standing(student)
            seen = standing.questions["essay"].answer.seen
            ledger.give(standing, "essay", Mark(seen, 3, ticked=met, offered=["ratio", "range"]))
    room.export()
    first = texts(report(room), "#reteach tr")[1]
    assert first.startswith("Question 4 essay 17% of 4")  # 2 of 12 points
    assert "Missed by 3 of 3: calls them a ratio" in first and "Missed by 1 of 3: says" in first


def test_shared_answers_are_shown_to_the_instructor_alone(graded):
    words, number = texts(report(graded), "#alike details")
    assert "2 students have the same words, with other numbers" in words and "alert(1)" in words
    assert "2 students have the same wrong answer 0.913572 Bob Example (bob) ; Cy" in number
    assert "Cy" not in graded.feedback("bob") and graded.rows["bob"]["notes"] == ""


def question(text, status="wrong", mistake=None, mark=None, **more):
    verdict = Verdict("x", status, "", mistake, **more)
    answer = Answer("", [], float(status == "right"), verdict, value=text, text=text)
    return Question(1, answer, mark or Mark("", 1), is_test=True)


def shared(right, wrong, mistake=None, **more):
    answers = [question(text, "right") for text in right]
    answers += [question(text, mistake=mistake, **more) for text in wrong]
    standings = [Standing(str(n), "", [], questions={"x": q}) for n, q in enumerate(answers)]
    found = alike.wrong(SimpleNamespace(graded=["x"], titles={"x": "X"}), standings)
    return [(each.students, each.right_for) for each in found]


def test_only_an_odd_answer_is_worth_a_look():
    own = ["1.111", "2.222", "3.333"]
    assert shared(own, ["7.125", "7.125", "8.125"]) == [(["3", "4"], [])]
    assert shared(own, ["2.222"]) == [(["3"], ["1"])]  # a classmate's number
    assert shared(own, ["0.5", "0.5", "1000.0", "1000.0"]) == []  # guesses
    assert shared(own, ["7.125", "7.125"], "log_base_10") == []  # explained
    assert len(shared(own, ["7.125", "7.125"], "log_base_10", hedged=True)) == 1
    assert shared(["1.111"] * 3, ["7.125", "7.125"]) == []  # one question for everyone
    # Counts tie by chance: here 1 pair in 10 does. Of 20 wrong ones, about 19 pairs are
    # expected to, but only 77,520 / 10**6 groups of seven.
    counts, slips = [str(101 + n % 9) for n in range(90)], [str(201 + n) for n in range(19)]
    assert shared(counts, [*slips[:-1], "201", "105"]) == []
    assert len(shared(counts, [*slips[:13], *["999"] * 7])) == 1


def test_an_all_that_apply_answer_counts_under_each_of_its_mistakes():
    asked = Asked("x", practice.Choice("a", "b", "c", several=True), "1.3")
    key = practice.Key(["a"], took_b=(["a", "b"], "Not b."), took_c=(["a", "c"], "Not c."))
    standings = []
    for student, picks in [("ann", "a"), ("bob", "abc"), ("cy", "ac")]:
        verdict = asked.judge(asked.record(picks), lambda: key)
        answer = Answer("", [], float(verdict.status == "right"), verdict)
        questions = {"x": Question(1, answer, Mark("", 1), is_test=True)}
        standings.append(Standing(student, "", [], fresh=True, questions=questions))
    cell = {"metadata": {"nbgrader": {"points": 1}}}
    master = SimpleNamespace(graded={"x": cell}, titles={"x": "X"}, rubrics={})
    assert findings.of_question(master, "x", standings).mistakes == [
        findings.Finding("Took c", "Not c.", ["bob", "cy"], []),
        findings.Finding("Took b", "Not b.", ["bob"], []),
    ]


def test_full_marks_by_hand_clear_a_mistake():
    assert findings.mistakes(question("1", mistake="a", mark=Mark("", 1, 0.5))) == {"a": ""}
    assert findings.mistakes(question("1", mistake="a", mark=Mark("", 1, 1))) == {}


def test_an_address_cannot_add_to_an_email():
    assert pages.mailto(["a@b.org&body=x", "", "c@d.org,e@f.org"], "a&b") == (
        "mailto:a@b.org%26body%3Dx?subject=a%26b"
    )
