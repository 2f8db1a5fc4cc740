"""The book in Chromium, opened from disk. Run with `pytest -m browser`."""

import shutil

import pytest

from tests.building.pages import RAW_TEX, serious_findings
from tests.chapters.reading import CHAPTERS, each

pytestmark = pytest.mark.browser

PAGES = [
    *("index", "search", "chapters/appendix"),
    *(f"chapters/{path.stem}" for path in CHAPTERS),
    *(f"reference/{name}" for name in ("lk", "plots", "results")),
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """An offline page. The test fails if it asks for anything that is not there, or errs."""
    context, problems = browser.new_context(offline=True), []
    context.set_default_timeout(90_000)
    context.on("requestfailed", lambda request: problems.append(request.url))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert problems == []


def visit(page, path, size=(1280, 720), query=""):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(path.as_uri() + query)
    page.evaluate("window.MathJax?.startup.promise")
    page.wait_for_function("window.Reveal?.isReady() ?? true")


@pytest.mark.parametrize(("width", "scheme"), [(1400, "light"), (390, "dark")])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_of_the_book_reads_well(page, book, name, width, scheme):
    page.emulate_media(color_scheme=scheme)
    visit(page, book / f"{name}.html", (width, 844), "?q=odds" if name == "search" else "")
    page.evaluate("document.querySelectorAll('details').forEach((answer) => answer.open = true)")
    assert page.evaluate(RAW_TEX) == []
    assert page.evaluate("[...document.images].every((image) => image.alt && image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_findings(page) == []


@each(CHAPTERS)
def test_no_code_scrolls_sideways_on_a_laptop(page, book, path):
    visit(page, book / f"chapters/{path.stem}.html")
    page.evaluate("document.querySelectorAll('details').forEach((answer) => answer.open = true)")
    too_wide = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.innerText)"
    for width in (1280, 1340, 1400):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.locator(".cell_input pre, details pre").evaluate_all(too_wide) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_search_finds_a_chapter_and_a_function_and_leaves_the_maths_whole(page, book):
    for query, link in (("cluster_robust", "reference/lk.html"), ("odds", "01_odds.html")):
        visit(page, book / "index.html")
        page.get_by_placeholder("Search").fill(query)
        page.keyboard.press("Enter")
        page.locator(f"#search-results a[href*='{link}']").first.click()
        page.wait_for_url(f"**/{link}*")
    page.wait_for_selector("span.highlighted")
    page.evaluate("MathJax.startup.promise")
    assert page.evaluate(RAW_TEX) == []


def test_an_answer_unfolds_when_clicked(page, book):
    visit(page, book / "chapters/01_odds.html")
    answer = page.locator("details").first
    assert not answer.locator("pre").is_visible()
    answer.locator("summary").click()
    assert answer.locator("pre").is_visible()
