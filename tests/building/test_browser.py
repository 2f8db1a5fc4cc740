"""The book and the slides in Chromium, opened from disk. Run with `pytest -m browser`."""

import re
import shutil

import pytest

from logitkit.building.slides import build_slides
from tests.building.pages import text
from tests.chapters.reading import CHAPTERS, LESSONS, each

pytestmark = pytest.mark.browser

PAGES = [
    *("index", "search", "chapters/appendix"),
    *(f"chapters/{path.stem}" for path in CHAPTERS),
    *(f"reference/{name}" for name in ("lk", "plots", "results")),
]
SMALLEST = 24  # pixels on a slide that is 720 high, for all but the notes under tables

# Text that looks like TeX outside code, and formulas that MathJax left or could not read.
RAW_TEX = r"""() => {
  const copy = document.body.cloneNode(true);
  const errors = copy.querySelectorAll("[data-mjx-error], mjx-container [fill=red]");
  const left = [...copy.querySelectorAll(".math:not(:has(svg))")];
  const drawn = [...copy.querySelectorAll("mjx-assistive-mml")].map((e) => e.textContent);
  copy.querySelectorAll("pre, code, script, style, .cell_output, .dataframe, .math")
    .forEach((e) => e.remove());
  return [...errors, ...left].map((e) => e.closest(".math").textContent)
    .concat((copy.textContent + drawn).match(/\\[a-zA-Z(\[%].{0,30}|\$.{0,30}/g) ?? []);
}"""

# What pokes out of the slide's content area or the window, and the size of the smallest type.
MEASURE = """() => {
  const slide = Reveal.getCurrentSlide(), content = slide.querySelector(".content");
  const pokes = (e, area) => {
    const box = e.getBoundingClientRect();
    return box.width > 0 && (box.left < area.left - 2 || box.right > area.right + 2
      || box.top < area.top - 2 || box.bottom > area.bottom + 2);
  };
  const parts = "mjx-assistive-mml, mjx-container * *, .explorer svg *";  // an svg clips
  const inside = [...content.querySelectorAll(`*:not(${parts})`)];
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const out = inside.filter((e) => pokes(e, content.getBoundingClientRect()))
    .concat([...slide.querySelectorAll(".frame > *")].filter((e) => pokes(e, screen)));
  const type = inside.filter((e) => e.matches("p:not(:has(small)), li, td, th, pre, div.math"));
  return {
    out: out.map((e) => e.tagName),
    smallest: Math.min(99, ...type.map((e) => parseFloat(getComputedStyle(e).fontSize))),
  };
}"""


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


def serious_findings(page):
    from axe_playwright_python.sync_playwright import Axe

    options = {"resultTypes": ["violations"], "preload": False}  # a page on disk may not fetch
    return [
        (found["id"], node["html"][:150], node["failureSummary"])
        for found in Axe().run(page, options=options).response["violations"]
        if found["impact"] in ("serious", "critical")
        for node in found["nodes"][:3]
    ]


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


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)], ids=["wide", "square"])
@each(LESSONS)
def test_every_slide_fits_in_large_type(page, slides, path, size):
    visit(page, slides / f"{path.stem}.html", size)
    assert page.evaluate(RAW_TEX) == []
    for number in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate(f"Reveal.slide({number}, 0, 99)")
        measured = page.evaluate(MEASURE)
        assert measured["out"] == [], f"slide {number + 1}"
        assert measured["smallest"] >= SMALLEST, f"slide {number + 1}"


def test_a_crowded_slide_shrinks_and_the_measure_sees_one_that_does_not(page, course):
    root = course(text("\n".join(f"- point {n}" for n in range(25)), "slide"))
    build_slides(root, root / "out")
    visit(page, root / "out/01_trial.html", query="#/1")
    assert page.evaluate(MEASURE)["out"] == []
    assert page.evaluate(MEASURE)["smallest"] < SMALLEST
    page.evaluate("document.querySelector('.present .content').style.fontSize = ''")
    assert "LI" in page.evaluate(MEASURE)["out"]


@pytest.mark.parametrize("source", [r"$\nosuchcommand$", r"$$\frac{1$$", r"\beta outside maths"])
def test_the_search_for_raw_tex_finds_some(page, course, source):
    root = course(text(source, "slide"))
    build_slides(root, root / "out")
    visit(page, root / "out/01_trial.html")
    assert page.evaluate(RAW_TEX)


@each(LESSONS)
def test_a_deck_prints_one_slide_a_page_and_is_accessible(page, slides, path):
    visit(page, slides / f"{path.stem}.html")
    pdf = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == page.locator("section").count()
    page.emulate_media(media="print")  # which shows every slide at once
    page.evaluate("document.querySelectorAll('section').forEach((s) => s.ariaHidden = null)")
    assert serious_findings(page) == []


def test_a_lecture_runs_from_the_index_by_keys_and_clicks(page, slides):
    visit(page, slides / "index.html")
    assert serious_findings(page) == []
    page.get_by_role("link").first.click()
    page.wait_for_function("window.Reveal?.isReady()")
    assert serious_findings(page) == []
    seen = []
    for action in ("Space", "ArrowRight", ".present .content", "ArrowLeft", ".navigate-left"):
        page.click(action) if action.startswith(".") else page.keyboard.press(action)
        seen.append(page.evaluate("Reveal.getIndices().h"))
    assert seen == [1, 2, 3, 2, 1]

    page.evaluate("Reveal.slide(2)")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    note = page.locator(".present .notes p").last.text_content()
    opened.value.get_by_text(note).wait_for()
