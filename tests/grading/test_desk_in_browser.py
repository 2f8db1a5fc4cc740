"""The marking page in Chromium, by keyboard alone. Run with `pytest -m browser`."""

import re
import shutil

import pytest

from logitkit.grading.desk import command
from tests.grading.classroom import hand_in
from tests.grading.marking_page import Server

pytestmark = pytest.mark.browser

STUDENTS = ["ann", "bob", "cy", "di"]
SCRIPT = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Marker:
    def __init__(self, browser, link):
        self.page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(link)
        self.sees("#answer .cell, #answer .problem")

    def sees(self, selector, text=""):
        from playwright.sync_api import expect

        expect(self.page.locator(selector).first).to_contain_text(text, timeout=30_000)
        assert not self.errors
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.sees("#answer .cell, #answer .problem")
        return self

    def write(self, key, text):
        self.page.keyboard.press(key)
        self.page.keyboard.type(text)
        return self.press("Enter")

    def saved(self):
        return self.sees("#status", "Saved")

    @property
    def student(self):
        """Each essay is signed, so that the tests know whose it is."""
        return re.search(r"By (\w+)", self.page.inner_text("#answer"))[1]


@pytest.fixture
def graded(room):
    for student in STUDENTS:
        room.work(student).solve().set("essay", f"By {student}. {SCRIPT} $x^2$").save(room.inbox)
    room.grade()
    return room


@pytest.fixture
def serve(graded):
    started = []
    yield lambda *options: started.append(Server(graded.root, "toy", *options)) or started[-1]
    for server in started:
        server.kill()


def essays(room):
    room.export()
    return {student: row["points:essay"] for student, row in room.rows.items()}


def test_a_whole_question_by_keyboard(browser, graded, serve):
    from axe_playwright_python.sync_playwright import Axe

    marker, expected = Marker(browser, serve().links["You"]), {}
    assert "ran" not in marker.page.title() and marker.sees("#answer", "<\u2060script>")
    marker.sees("#answer math msup").sees("#model", "Odds compare two counts")
    assert marker.page.inner_text("#who") == ""
    assert Axe().run(marker.page).violations_count == 0
    expected[first := marker.student] = "1.5"
    marker.press("1").write("c", "-0.5 Too *vague*, and $p^2$").sees("#library em").press("Enter")
    expected[marker.student] = "2.5"
    marker.press("f", "Shift+1", "Enter", "2", "Enter", "u").sees("#place", "3 of 4")
    assert marker.page.get_attribute("#score", "placeholder") == "–"
    expected[marker.student] = "0"
    marker.press("0").write("p", "See me.").press("Enter")
    expected[marker.student] = "2.75"
    marker.write("s", "2,75").press("i").sees("#who", marker.student)
    marker.press("b").sees("#notebook", "work.check").press("Escape", "Enter")
    marker.sees("#notice", "All marked").saved()
    assert essays(graded) == expected and "<em>vague</em>" in graded.feedback(first)

    marker.press("e")
    for typed in ("1", None, "2", None, "-1"):
        marker.page.keyboard.press("Control+a")
        marker.page.keyboard.type(typed or "Reworded.")
        marker.page.keyboard.press("Tab")
    marker.press("Enter").sees("#items", "Reworded.").saved()
    assert essays(graded)[first] == "0"


def test_nothing_is_lost_to_a_reload_a_lost_connection_or_a_killed_server(browser, graded, serve):
    server = serve()
    marker, expected = Marker(browser, server.links["You"]), {}
    expected[marker.student] = "2"
    marker.press("1").page.reload()
    marker.sees("#answer .cell").saved().press("Enter")
    marker.page.wait_for_timeout(1000)  # for the rest of the queue to be fetched
    marker.page.context.set_offline(True)
    expected[marker.student] = "1"
    marker.press("2", "Enter").sees("#status", "kept in this browser: 1")
    marker.page.context.set_offline(False)
    marker.saved()
    server.kill()
    expected[last := marker.student] = "3"
    marker.press("f").write("c", "Written while it was down.").press("Enter")
    marker.sees("#status", "not answering")
    marker.page.goto("about:blank")
    server.start()
    marker.page.goto(server.links["You"])
    marker.sees("#question", "1 to mark").saved()
    assert essays(graded) == dict.fromkeys(STUDENTS, "") | expected
    assert "while it was down" in graded.feedback(last)


def test_two_markers_have_shares_and_never_overwrite_each_other(browser, graded, serve):
    links = serve("--markers", "me,ta").links
    me, ta = Marker(browser, links["me"]), Marker(browser, links["ta"])
    me.sees("#place", "1 of 2 in me's share")
    assert (shared := me.student) != ta.student
    ta.write("/", shared).sees("#answer", f"By {shared}")
    ta.page.context.set_offline(True)
    ta.press("2")
    me.press("1").saved()
    ta.page.context.set_offline(False)
    ta.sees("#notice", "me has marked it meanwhile. Yours was 1.")
    assert essays(graded)[shared] == "2"
    ta.press("y").saved()
    me.sees("#notice", "Marked by ta").press("u").sees("#notice", "not undone")
    assert essays(graded)[shared] == "1"


def test_changed_answers_overrides_and_notes(browser, graded, serve):
    for student in STUDENTS:
        graded.mark(student, "essay", 2, "Fine.")
    graded.work("ann").solve().set("essay", "By ann, again.").save(graded.inbox)
    hand_in(graded.inbox, "eve", "toy.ipynb", b"{")
    graded.grade()
    marker = Marker(browser, serve().links["You"])
    marker.sees("#answer", "again").sees("#earlier", "Earlier mark: 2 of 3").sees("#earlier", "x2")
    marker.press("y", "]", "]").sees("#notice", "Automatic verdict: Right").write("s", "0.5")
    marker.sees("#notice", "type the reason").page.keyboard.type("Copied.")
    marker.press("Enter", "Enter").sees("#answer", "cut short").write("p", "Send it again.").saved()
    graded.export()
    assert graded.standing() == ("7.5", "graded") and "Copied." in graded.feedback("ann")
    assert "Send it again." in graded.feedback("eve")

    graded.edit_source('"points": 3', '"points": 6')
    graded.grade()
    marker.sees("#question", "4 to mark").press("Enter").sees("#confirm-all", "all 4").press(
        "Shift+Y"
    )
    marker.saved()
    assert [essays(graded)[student] for student in STUDENTS] == ["4"] * 4


def test_a_packet_is_marked_from_disk_and_merged(browser, graded):
    command.mark("toy", graded.root, markers="me,ta", pack="ta")
    marker = Marker(browser, (graded.root / "grades/toy-for-ta.html").as_uri())
    student = marker.sees("#model", "Odds compare").student
    marker.press("f").write("c", "-1 From afar.").page.reload()
    with marker.page.expect_download() as download:
        marker.sees("#library", "From afar.").press("d")
    command.mark("toy", graded.root, merge=download.value.path())
    assert essays(graded)[student] == "2" and "From afar." in graded.feedback(student)


def test_a_deduction_where_the_rubric_has_no_items(browser, graded, serve):
    graded.edit_source("**Rubric**", "Look for:")
    graded.grade(None)
    marker = Marker(browser, serve().links["You"])
    first = marker.student
    second = marker.write("c", "-0.5 Units are missing").press("Enter").student
    marker.press("f", "Shift+1").saved()
    assert [essays(graded)[student] for student in (first, second)] == ["2.5", "2.5"]


def test_a_mark_that_arrives_while_another_marker_types_is_not_overwritten(browser, graded, serve):
    links = serve("--markers", "me,ta").links
    me, ta = Marker(browser, links["me"]), Marker(browser, links["ta"])
    ta.write("/", me.student).sees("#answer", f"By {me.student}").page.keyboard.press("p")
    me.write("p", "A long and careful comment.").saved()
    ta.page.wait_for_function("() => store.students[at.student].entries[at.key].mark.by")
    ta.page.keyboard.type("Fine.")
    ta.sees("#notice", "me has marked it meanwhile")
    graded.export()
    assert "A long and careful" in graded.feedback(me.student)
