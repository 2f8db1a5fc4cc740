"""What a student is told after marking, on the page and in the notebook that Canvas returns."""

import shutil
from dataclasses import replace

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from logitkit.grading.record.marks import NOTE, Mark
from logitkit.grading.reports import feedback
from logitkit.grading.term import command
from tests.grading import toy
from tests.grading.classroom import hand_in
from tests.grading.test_pages import assert_inert

WIDE = "|" + "a_long_title|" * 12 + "\n|" + "-|" * 12 + "\n|" + "1234.5678|" * 12
LONG = f"{'word' * 40} ${'+'.join(['x_1'] * 40)}$\n\n$${'+'.join(['y^2'] * 40)}$$\n\n{WIDE}"
COMMENT = "- **Close**: the odds are $p/(1-p)$.\n- Write <your count> in full.\n\n" + LONG


@pytest.fixture(scope="module")
def marked(new_room):
    room = new_room()
    work = room.work("ann").solve().set("odds-answer", "odds = rows.y.mean()").set("essay", LONG)
    work.extend("share-answer", "print('x' * 300)\npd.DataFrame(np.eye(15) / 3)").save(room.inbox)
    hand_in(room.inbox, "bob", "toy.ipynb", b"%PDF-1.4")
    room.grade(roster=room.file("roster.csv", f"student,name\nann,Ann\nbob,{'Bob' * 30}\n"))
    with room.ledger() as ledger:
        ann, bob = ledger.standing("ann"), ledger.standing("bob")
        seen = {key: question.answer.seen for key, question in ann.questions.items()}
        ledger.give(ann, "odds", Mark(seen["odds"], 2, score=1))
        ticks = {"ticked": ["ratio"], "offered": ["ratio", "range"]}
        ledger.give(ann, "essay", Mark(seen["essay"], 3, comments={"essay": COMMENT}, **ticks))
        note = {"": "Send the **notebook** by Friday."}
        ledger.give(bob, NOTE, Mark(bob.attempt.digest, 0, comments=note))
    room.export()
    return room


def as_page(ledger, standing):
    return feedback.page(ledger.master, standing, ledger.cells(standing.attempt))


def as_notebook(ledger, standing):
    text = feedback.notebook(ledger.master, standing, ledger.cells(standing.attempt))
    nbformat.validate(notebook := nbformat.reads(text, 4))
    return markdown2html(notebook.cells[0].source)


@pytest.fixture(params=[as_page, as_notebook])
def told(request, marked):
    def told(student, **changes):
        with marked.ledger() as ledger:
            html = request.param(ledger, replace(ledger.standing(student), **changes))
        assert_inert(html)
        page = BeautifulSoup(html, "html.parser")
        return page, " ".join(page.text.replace("\u2060", "").split())

    return told


def test_the_rubric_shows_what_was_met_and_missed_but_not_the_model_answer(told):
    text = told("ann")[1]
    assert "8 out of 10" in text and toy.RUBRIC not in text and toy.SECRET not in text
    assert "✓ Met (2 points): calls them a ratio" in text
    assert "✗ Missed (1 point): says that they can exceed 1" in text


def test_partial_credit_keeps_the_diagnosis(told):
    assert "Marked by hand. Not right. That is the probability." in told("ann")[1]


def test_a_comment_is_markdown_and_loses_no_words(told):
    page, text = told("ann")
    assert page.select_one("li strong").text == "Close"
    assert "Write <your count> in full." in text


def test_a_note_reaches_someone_who_could_not_be_graded(told):
    text = told("bob")[1]
    assert "Send the notebook by Friday." in text and "This is not a zero" in text


def test_an_excused_student_is_told_so(told):
    text = told("ann", excused=True)[1]
    assert "Excused" in text and "Not graded" not in text


@pytest.mark.browser
def test_no_page_is_wider_than_a_phone(marked):
    from playwright.sync_api import sync_playwright

    marked.run(command.term, marked.root)
    pages = [*marked.root.glob("feedback/*/toy/toy.html"), *marked.root.glob("grades/*.html")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, widths = browser.new_page(viewport={"width": 320, "height": 640}), []
        for page in pages:
            tab.goto(page.as_uri())
            tab.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            widths.append(tab.evaluate("document.documentElement.scrollWidth"))
    assert widths == [320] * 4
