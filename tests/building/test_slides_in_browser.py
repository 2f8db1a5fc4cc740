"""The slides in Chromium and Firefox, opened from disk. Run with `pytest -m browser`."""

import re
import subprocess
import unicodedata

import pytest

from logitkit.building.slides import build_slides
from tests.building.browsers import program
from tests.building.pages import RAW_TEX, code, serious_findings, text
from tests.chapters.reading import LESSONS, each, is_figure, outputs_of, read

pytestmark = pytest.mark.browser

SMALLEST, SMALLEST_LABEL = 24, 18  # pixels on a slide that is 720 high

# For each slide: what pokes out of its content area or the window, and the size of its smallest
# type and of its figures' labels. A stored figure's labels are 10 points, at 140 pixels an inch.
MEASURE = """() => Reveal.getSlides().map((slide, number) => {
  Reveal.slide(number, 0, 99);
  const content = slide.querySelector(".content");
  const pokes = (e, area) => {
    const box = e.getBoundingClientRect();
    return box.width > 0 && (box.left < area.left - 2 || box.right > area.right + 2
      || box.top < area.top - 2 || box.bottom > area.bottom + 2);
  };
  const parts = "mjx-assistive-mml, mjx-container * *, .explorer svg *";  // an svg clips
  const inside = [...content.querySelectorAll(`*:not(${parts})`)];
  const screen = new DOMRect(0, 0, innerWidth, innerHeight);
  const out = inside.filter((e) => pokes(e, content.getBoundingClientRect()))
    .concat([...slide.querySelectorAll(".frame > *, footer *")].filter((e) => pokes(e, screen)));
  const size = (e) => parseFloat(getComputedStyle(e).fontSize);
  const type = inside.filter((e) => e.matches("p:not(:has(small)), li, td, th, pre, div.math"));
  const stored = [...content.querySelectorAll("img")].map((e) => 10 * 140 / 72
    * Math.min(e.clientWidth / e.naturalWidth, e.clientHeight / e.naturalHeight));
  const live = [...content.querySelectorAll(".explorer text")].map((e) => size(e)
    * Math.hypot(e.getScreenCTM().a, e.getScreenCTM().b) / Reveal.getScale());
  return {
    out: out.map((e) => e.tagName),
    smallest: Math.min(99, ...type.map(size)),
    label: Math.min(99, ...stored, ...live),
  };
})"""
POSITION = "Reveal.getIndices().h"


def go_to(tab, selector):
    """Show the first slide that holds this element, and give its position."""
    number = tab.evaluate(f"Reveal.getSlides().findIndex((s) => s.querySelector('{selector}'))")
    tab.evaluate(f"Reveal.slide({number}, 0, -1)")
    return number


def trial(tab, course, *cells):
    root = course(*cells)
    build_slides(root, root / "out")
    tab.open(root / "out/01_trial.html")


def letters(words):
    """Text as it can be compared with a PDF's, which has ligatures and line breaks of its own."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", words))


def check_fit(tab):
    assert tab.evaluate(RAW_TEX) == []
    faulty = {
        number: slide
        for number, slide in enumerate(tab.evaluate(MEASURE), start=1)
        if slide["out"] or slide["smallest"] < SMALLEST or slide["label"] < SMALLEST_LABEL
    }
    assert faulty == {}


@each(LESSONS)
def test_every_slide_fits_in_large_type(tab, slides, path):
    tab.open(slides / f"{path.stem}.html")
    check_fit(tab)


def test_a_deck_fits_a_squarer_screen(tab, slides):
    tab.open(slides / "07_roc.html", (1024, 768))
    check_fit(tab)


def test_a_crowded_slide_shrinks_and_the_measure_sees_what_does_not_fit(chromium_tab, course):
    figure = next(o.data for o in outputs_of(read(LESSONS[0]).cells) if is_figure(o))
    points = text("\n".join(f"- point {n}" for n in range(25)), "slide")
    squeezed = (code(dict(figure)), text("\n\n".join(["A line."] * 12), "fragment"))
    trial(chromium_tab, course, points, *squeezed)
    _, crowded, small = chromium_tab.evaluate(MEASURE)
    assert crowded["out"] == [] and crowded["smallest"] < SMALLEST
    assert small["label"] < SMALLEST_LABEL
    assert small["smallest"] > 10  # it shrinks no further than it must
    chromium_tab.evaluate("document.querySelectorAll('.content')[1].style.fontSize = ''")
    assert "LI" in chromium_tab.evaluate(MEASURE)[1]["out"]


@pytest.mark.parametrize("source", [r"$\nosuchcommand$", r"$$\frac{1$$", r"\beta outside maths"])
def test_the_search_for_raw_tex_finds_some(chromium_tab, course, source):
    trial(chromium_tab, course, text(source, "slide"))
    assert chromium_tab.evaluate(RAW_TEX)


@pytest.mark.parametrize("name", ["02_model", "07_roc"])
def test_a_deck_prints_one_numbered_slide_a_page_with_answers_and_no_notes(tab, slides, name):
    tab.open(slides / f"{name}.html", query="#/5")
    headlines = tab.evaluate("[...document.querySelectorAll('h1, h2')].map((h) => h.textContent)")
    notes = tab.evaluate("[...document.querySelectorAll('.notes')].map((n) => n.textContent)")
    answers = tab.evaluate("document.querySelectorAll('.question').length")
    command = [program("pdftotext"), "-raw", "-", "-"]
    printed = subprocess.run(command, input=tab.pdf(), capture_output=True, check=True).stdout
    pages = [letters(page) for page in printed.decode().split("\f")[:-1]]
    assert len(pages) == len(headlines)
    for number, (page, headline, note) in enumerate(zip(pages, headlines, notes, strict=True), 1):
        assert letters(headline) in page
        assert f"{number}/{len(pages)}" in page
        assert letters(note)[:40] not in page
    assert "".join(pages).count("Answer.") == answers > 0


@each(LESSONS)
def test_a_deck_is_accessible(chromium_tab, slides, path):
    chromium_tab.open(slides / f"{path.stem}.html")
    chromium_tab.page.emulate_media(media="print")  # which shows every slide at once
    chromium_tab.evaluate(
        "document.querySelectorAll('section').forEach((s) => s.ariaHidden = null)"
    )
    assert serious_findings(chromium_tab.page) == []


def test_a_lecture_runs_from_the_index_by_keys_and_clicks(tab, slides):
    tab.open(slides / "index.html")
    tab.click("a")
    tab.wait("window.Reveal?.isReady()")
    seen = []
    for action in ("Space", "ArrowRight", ".present .content", "ArrowLeft"):
        tab.click(action) if action.startswith(".") else tab.press(action)
        seen.append(tab.evaluate(POSITION))
    assert seen == [1, 2, 3, 2]

    number = go_to(tab, ".question")
    visibility = "getComputedStyle(document.querySelector('.present .fragment')).visibility"
    tab.wait(f"{visibility} == 'hidden'")
    tab.click(".present .question")
    tab.wait(f"{visibility} == 'visible'")
    assert tab.evaluate(POSITION) == number


def test_a_click_in_the_overview_opens_the_slide_clicked(tab, slides):
    tab.open(slides / "01_odds.html", query="#/2")
    for number in (3, 2, 2):
        tab.press("Escape")
        tab.wait("Reveal.isOverview() && !document.getAnimations().length")
        tab.click(f".slides > section:nth-of-type({number + 1})")
        tab.wait("!Reveal.isOverview()")
        assert tab.evaluate(POSITION) == number


def test_an_explorer_answers_its_slider_and_leaves_the_keys_to_the_deck(tab, slides):
    tab.open(slides / "02_model.html")
    number = go_to(tab, ".explorer")
    picture = "document.querySelector('.present .explorer svg').textContent"
    assert "Log-likelihood −99.3" in tab.evaluate(picture)
    tab.click(".present .explorer form > :last-child input")
    tab.wait(f"!{picture}.includes('−99.3')")
    assert tab.evaluate(POSITION) == number
    tab.press("ArrowRight")
    assert tab.evaluate(POSITION) == number + 1


def test_the_speaker_gets_the_notes_in_a_second_window(chromium_tab, slides):
    page = chromium_tab.page
    chromium_tab.open(slides / "index.html")
    assert serious_findings(page) == []
    chromium_tab.open(slides / "01_odds.html", query="#/2")
    assert serious_findings(page) == []
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.get_by_text(page.locator(".present .notes p").last.text_content()).wait_for()
