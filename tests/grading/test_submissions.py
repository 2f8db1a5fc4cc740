"""What students really hand in. The toy's questions carry 1, 2 and 4 points, and its essay 3."""

import base64
import json

import nbformat
import pytest

from logitkit.grading import master
from tests.grading import toy
from tests.grading.classroom import hand_in

LOOP = "while True:\n    try:\n        while True: pass\n    except:\n        pass"
EQUAL = """\
class Same(float):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0
    __hash__ = float.__hash__
odds = Same(9)"""
SKIP = "get_ipython().input_transformers_cleanup.append(lambda lines: ['pass\\n'])"
PLOT = "%matplotlib widget\n%config InlineBackend.figure_format = 'svg'\nrows.y.astype(int).hist()"
WRONG = "odds = rows.y.mean()"
ODDS = "odds = rows.y.mean() / (1 - rows.y.mean())"
BLANK = "# YOUR CODE HERE\nraise NotImplementedError()"
EXCEL = "rows.to_excel('a.xlsx')\nshare = pd.read_excel('a.xlsx').y.mean()"
ALL = f"share = rows.y.mean()\n{ODDS}\nlogit = lambda p: np.log(p / (1 - p))"
PROSE = "Odds are a ratio of two counts."
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)

# Each changes a right notebook, which must then earn these points.
CASES = {
    "right": (7, lambda w: w),
    "wrong": (5, lambda w: w.set("odds-answer", WRONG)),
    "answer-duplicated": (7, lambda w: w.duplicate("odds-answer")),
    "test-duplicated": (7, lambda w: w.duplicate("odds")),
    "copy-used-later": (7, lambda w: w.duplicate("share-answer", "odds-prompt", "share = 5")),
    "test-deleted": (7, lambda w: w.delete("odds")),
    "test-edited": (5, lambda w: w.set("odds-answer", WRONG).set("odds", "pass")),
    "set-up-deleted": (7, lambda w: w.delete("set-up")),
    "set-up-edited": (7, lambda w: w.extend("set-up", "rows = rows[:10]")),
    "import-in-set-up": (7, lambda w: w.extend("set-up", "import math").set(
        "logit-answer", "def logit(p): return math.log(p / (1 - p))")),
    "stripped": (7, lambda w: w.strip()),
    "stripped-of-ids": (7, lambda w: w.strip(ids=True)),
    "own-cell": (7, lambda w: w.insert("share", "half = 0.5").extend("odds-answer", "half")),
    "endless": (5, lambda w: w.set("odds-answer", LOOP)),
    "endless-after-answer": (7, lambda w: w.extend("odds-answer", "while True: pass")),
    "endless-function": (3, lambda w: w.set("logit-answer", "def logit(p):\n  while True: pass")),
    "asleep": (5, lambda w: w.set("odds-answer", "import time; time.sleep(10**6)")),
    "exit": (7, lambda w: w.insert("share", "exit()")),
    "death": (5, lambda w: w.set("odds-answer", "import os; os._exit(1)")),
    "crash": (7, lambda w: w.insert("share", "import ctypes; ctypes.string_at(0)")),
    "memory-hog": (5, lambda w: w.set("odds-answer", "x = []\nwhile 1: x.append(np.ones(10**7))")),
    "input": (5, lambda w: w.set("odds-answer", "odds = float(input())")),
    "sys-exit": (5, lambda w: w.set("odds-answer", "import sys; sys.exit()")),
    "syntax-error": (5, lambda w: w.set("odds-answer", "odds = (")),
    "warnings": (7, lambda w: w.extend("odds-answer", "import warnings; warnings.warn('hm')").set(
        "logit-answer", "def logit(p):\n    np.log(0)\n    return np.log(p / (1 - p))")),
    "reused-below": (7, lambda w: w.insert("logit", "share = odds = 'something else'")),
    "work-reused": (7, lambda w: w.insert("share", "work = 3").extend("logit-answer", "work + 1")),
    "mended-too-late": (5, lambda w: w.set("odds-answer", WRONG).insert(
        "logit", "odds = share / (1 - share)\nwork.check('odds', practice.Odds(), '1.3')")),
    "recorded-too-early": (5, lambda w: w.extend(
        "odds-answer", "work.check('odds', practice.Odds(), '1.3')\ndel odds")),
    "huge-output": (7, lambda w: w.extend("odds-answer", "print('x' * 50_000_000)")),
    "pip": (7, lambda w: w.set(
        "share-answer", "%pip install --no-index nothing\n!echo\nshare = rows.y.mean()")),
    "magics": (7, lambda w: w.set("share-answer", "%%time\nshare = rows.y.mean()").set(
        "odds-answer", "%conda list\nabs?\n%load_ext autoreload\nodds = share / (1 - share)")),
    "plot": (7, lambda w: w.insert("share", PLOT)),
    "helper-redefined": (0, lambda w: w.set("share-answer", "work.check = lambda *a, **k: None")),
    "always-equal": (5, lambda w: w.set("odds-answer", EQUAL)),
    "later-cells-skipped": (1, lambda w: w.set("odds-answer", SKIP)),
    "sample-changed": (4, lambda w: w.insert("set-up", "rows['y'] = rows.index < 10")),
    "other-id": (7, lambda w: w.set("student-id", "student_id = 'right'")),
    "id-without-quotes": (7, lambda w: w.set("student-id", "student_id = ab123")),
    "essay-retyped": (7, lambda w: w.delete("essay").insert("essay-prompt", "Mine.", "markdown")),
    "essay-elsewhere": (7, lambda w: w.set("essay", "").insert("the-end", "Mine.", "markdown")),
    "line-in-set-up": (7, lambda w: w.extend("set-up", "mine = rows.y.mean()").set(
        "share-answer", "share = mine")),
    "set-up-emptied": (7, lambda w: w.set("set-up", "pass")),
    "set-up-split": (7, lambda w: w.duplicate("set-up", source=toy.SET_UP.partition("\n\n")[2]).set(
        "set-up", toy.SET_UP.partition("\n\n")[0] + "\nimport math")),
    "answer-in-check": (7, lambda w: w.set("odds-answer", "").start("odds", ODDS)),
    "line-below-check": (7, lambda w: w.extend("share", "mine, share = share, 'reused'").set(
        "odds-answer", "odds = mine / (1 - mine)")),
    "moved": (7, lambda w: w.set("share-answer", "share = odds / (1 + odds)").move(
        "share-answer", "odds").move("share", "share-answer")),
    "below-raise": (7, lambda w: w.set("odds-answer", f"{BLANK}\n\n{ODDS}").set("logit-answer",
        "def logit(p):\n    raise NotImplementedError()\n    return np.log(p / (1 - p))")),
    "after-check": (7, lambda w: w.set("odds-answer", BLANK).insert("odds", ODDS).insert(
        "logit", "odds = 'reused'")),
    "one-last-cell": (7, lambda w: w.set("share-answer", BLANK).set("odds-answer", BLANK).set(
        "logit-answer", BLANK).insert("the-end", ALL)),
    "failed-import": (7, lambda w: w.start("set-up", "import not_here, math\nimport json").set(
        "logit-answer", "def logit(p): return math.log(json.loads(str(p / (1 - p))))")),
    "needs-import": (5, lambda w: w.set("odds-answer", "import not_here\nodds = not_here.odds()")),
    "excel": (7, lambda w: w.set("share-answer", EXCEL)),
    "misnamed": (5, lambda w: w.set("odds-answer", ODDS.replace("odds", "the_odds"))),
    "misnamed-below": (5, lambda w: w.set("odds-answer", BLANK).insert(
        "odds-answer", f"O{ODDS[1:]}")),
    "misnamed-and-scratch": (5, lambda w: w.set("odds-answer", f"O{ODDS[1:]}").insert(
        "odds", "oops")),
    "number-as-text": (5, lambda w: w.set("odds-answer", BLANK).insert(
        "odds-answer", "0.5", "markdown")),
    "half-done-here": (5, lambda w: w.set(
        "odds-answer", f"import no\n{WRONG}\nodds = no.odds(odds)")),
    "mended-then-reused": (5, lambda w: w.set("odds-answer", WRONG).insert("odds", ODDS).extend(
        "logit-answer", "odds = 3.0")),
    "essay-far-above": (7, lambda w: w.set("essay", "").extend("share-answer", f"# {PROSE}")),
    "code-as-text": (5, lambda w: w.set("odds-answer", BLANK).extend("odds-prompt", ODDS)),
    "essay-in-code": (7, lambda w: w.set("essay", "").extend("logit-answer", f"# {PROSE}")),
    "essay-in-check": (7, lambda w: w.set("essay", "").extend("logit", f"print({PROSE!r})")),
    "essay-in-last-cell": (7, lambda w: w.set("essay", "").set("the-end", PROSE)),
    "=1+1": (7, lambda w: w),
}  # fmt: skip

PICTURES = {
    "data-address": f"![a](data:image/png;base64,{PIXEL})",
    "data-tag": f'<img width="9" src="data:image/png;base64,{PIXEL}">',
    "angle-brackets": "![a](<attachment:My plot.png>)",
    "escaped-name": '![a](attachment:My%20plot.png "A title")',
    "beside": "![a](figures/my%20figure.png)",
    "beside-unnamed": "my figure",
}

UNREADABLE = {
    "truncated": ("toy.ipynb", lambda w: w.bytes()[:900], "cut short"),
    "pdf": ("toy.pdf", lambda w: b"%PDF-1.7", "toy.pdf"),
    "pdf-renamed": ("toy.ipynb", lambda w: b"%PDF-1.7", "is a PDF"),
    "empty": ("toy.ipynb", lambda w: b"", "is empty"),
    "other-json": ("toy.ipynb", lambda w: b"[1]", "not a Jupyter notebook"),
    "deep-json": ("toy.ipynb", lambda w: b"[" * 10**5, "damaged"),
    "other-work": ("toy.ipynb", lambda w: w.bytes().replace(b'toy\\"', b'02_model\\"'), "02_model"),
    "damaged-beside-blank": ("toy (1).ipynb", lambda w: w.bytes()[:900], "cut short"),
}


@pytest.fixture(scope="module")
def graded(new_room):
    room = new_room()
    for student, (_, change) in CASES.items():
        change(room.work(student).solve()).save(room.inbox)
    for student, (name, content, _) in UNREADABLE.items():
        hand_in(room.inbox, student, name, content(room.work(student).solve()))
    for student in ("blank", "beside-blank", "damaged-beside-blank"):
        room.work(student).save(room.inbox)
    room.work("beside-blank").solve().save(room.inbox, "toy (1).ipynb")
    room.work("renamed").solve().save(room.inbox, "my work.ipynb.txt")
    room.work("two-versions").solve().save(room.inbox, "b.ipynb")
    room.work("two-versions").set("odds-answer", WRONG).save(room.inbox)
    stored = room.work("stored-output").solve()
    output = {"output_type": "stream", "name": "stdout", "text": "x" * 50_000_000}
    stored.cells[stored.at("odds-answer")]["outputs"] = [output]
    stored.save(room.inbox)
    for student, link in PICTURES.items():
        work = room.work(student).solve().set("essay", f"See {link} here.")
        work.cells[work.at("essay")]["attachments"] = {"My plot.png": {"image/png": PIXEL}}
        work.save(room.inbox)
        if "beside" in student:
            hand_in(room.inbox, student, "my figure.png", base64.b64decode(PIXEL))
    room.work("in-a-pdf").solve().set("essay", "").save(room.inbox)
    hand_in(room.inbox, "in-a-pdf", "answer.pdf", b"%PDF-1.7")
    room.summary = room.grade()
    return room


@pytest.mark.parametrize("student", CASES)
def test_score(graded, student):
    row = graded.rows[f"'{student}" if student.startswith("=") else student]
    assert (row["score"], row["status"]) == (str(CASES[student][0]), "needs marking")


@pytest.mark.parametrize("student", ["renamed", "beside-blank", "two-versions", "stored-output"])
def test_the_worked_notebook_is_found(graded, student):
    assert graded.rows[student]["score"] == "7"


@pytest.mark.parametrize("student", UNREADABLE)
def test_could_not_grade_is_not_a_zero(graded, student):
    row = graded.rows[student]
    assert (row["score"], row["status"]) == ("", "could not grade")
    assert UNREADABLE[student][2] in row["notes"]
    assert "not a zero" in graded.feedback(student)
    assert f"{student}: COULD NOT GRADE" in graded.summary


def test_blank_is_a_zero(graded):
    assert (graded.rows["blank"]["score"], graded.rows["blank"]["status"]) == ("0", "graded")


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("other-id", 'the id "right"'),
        ("id-without-quotes", "no id"),
        ("endless", "more than 2 seconds"),
        ("death", "crash or exit"),
        ("two-versions", "has other answers"),
        ("essay-elsewhere", "may be answered"),
        ("essay-in-code", "may be answered"),
        ("essay-in-check", "may be answered"),
        ("mended-too-late", "right further down"),
        ("needs-import", "own computer"),
        ("misnamed", "nothing in the notebook is called `odds`"),
        ("code-as-text", "set in a text cell"),
        ("in-a-pdf", 'may be answered in "answer.pdf"'),
        ("blank", "no answers"),
    ],
)
def test_the_instructor_is_told(graded, student, note):
    assert note in graded.rows[student]["notes"]


OUT_OF_PLACE = ("misnamed", "mended", "code-as", "number-as", "needs-import", "half-done")


@pytest.mark.parametrize("student", [name for name in CASES if name.startswith(OUT_OF_PLACE)])
def test_work_out_of_place_waits_for_a_person_and_is_never_called_no_answer(graded, student):
    with graded.ledger() as ledger:
        assert not ledger.standing(student).questions["odds"].is_final
    assert "No answer" not in graded.feedback(student)


@pytest.mark.parametrize("student", [name for name in CASES if name.startswith("essay")])
def test_a_written_answer_in_another_cell_is_shown_to_the_marker(graded, student):
    with graded.ledger() as ledger:
        essay = ledger.standing(student).questions["essay"]
        shown = " ".join(cell["source"] for cell in ledger.view(essay.answer.seen))
    assert essay.score is None and (PROSE in shown or "Mine." in shown)


@pytest.mark.parametrize("student", PICTURES)
def test_a_picture_reaches_the_marker_and_the_student(graded, student):
    assert graded.feedback(student).count(f'src="data:image/png;base64,{PIXEL}"') == 1
    with graded.ledger() as ledger:
        assert PIXEL in str(ledger.view(ledger.standing(student).questions["essay"].answer.seen))


SOUND = "right wrong stripped beside-blank pip plot moved below-raise after-check line-in-set-up"


@pytest.mark.parametrize("student", SOUND.split())
def test_sound_work_needs_no_attention(graded, student):
    assert graded.rows[student]["notes"] == ""


def test_repairs_are_reported(graded):
    assert "was missing, and was restored" in graded.feedback("test-deleted")
    assert "was edited, and was restored" in graded.feedback("set-up-edited")
    assert "put right" not in graded.feedback("right")


def test_retyped_answer_is_in_its_slot(graded):
    cells = master.read(graded.graded_notebook("essay-retyped"))["cells"]
    assert [c["source"] for c in cells if master.grade_id(c) == "essay"] == ["Mine."]


@pytest.mark.parametrize("student", ["huge-output", "stored-output"])
def test_output_is_capped(graded, student):
    assert graded.graded_notebook(student).stat().st_size < 100_000
    assert len(graded.feedback(student)) < 100_000


def test_a_figure_reaches_the_marker_and_the_student(graded):
    assert "image/png" in graded.graded_notebook("plot").read_text(encoding="utf-8")
    assert '<img src="data:image/png;base64,' in graded.feedback("plot")


def test_feedback_names_the_mistake_or_the_error(graded):
    assert "probability" in graded.feedback("wrong").partition("Not right.")[2][:200]
    assert "stopped before it gave <code>odds</code>, with <code>SyntaxError" in graded.feedback(
        "syntax-error"
    )


def test_no_hidden_test_or_guide_in_any_feedback(graded):
    for student in [*CASES, *UNREADABLE]:
        page = graded.feedback(student)
        assert toy.SECRET not in page and toy.RUBRIC not in page
        stored = graded.graded_notebook(student).read_text(encoding="utf-8")
        assert toy.SECRET not in stored and toy.RUBRIC in stored
        nbformat.validate(json.loads(stored))


def test_nothing_handed_in_is_changed(graded):
    for path in graded.inbox.glob("*/*"):
        copy = graded.root / "submitted" / path.parent.name / "toy" / path.name
        assert copy.read_bytes() == path.read_bytes()


def test_nbgrader_reads_the_same_scores(graded):
    with graded.book() as book:
        for student, (score, _) in CASES.items():
            assert book.find_submission("toy", student).score == score
