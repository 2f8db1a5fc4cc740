"""The book in Chromium and Firefox, opened from disk. Run with `pytest -m browser`."""

import json
import os
import re
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from tests.building import answers
from tests.building.browsers import program
from tests.building.pages import RAW_TEX, parsed, serious_findings
from tests.chapters.reading import CHAPTERS, ROOT, each
from tests.chapters.test_appendix import TEXT, rows

pytestmark = pytest.mark.browser

PHONE = (390, 844)
PAGES = [
    *("index", "install", "search", "chapters/appendix"),
    *(f"chapters/{path.stem}" for path in CHAPTERS),
    *(f"reference/{name}" for name in ("lk", "plots", "results")),
]
UNFOLD = "document.querySelectorAll('details').forEach((answer) => answer.open = true)"
FIRST_FOUND = {
    "separation": "5.8",
    "Deviance": "2.7",
    "multicollinearity": "5.7",
    "odds": "1.3",
    "odds ratios": "1.6",
    "what is an odds ratio?": "1.6",
    "log-odds": "1.4",
    "sigmoid": "1.4",
    "Simpson's paradox": "1.8",
    "confounding": "1.8",
    "maximum likelihood": "2.5",
    "generalized linear model": "2.10",
    "dummy variables": "2.9",
    "centering": "3.4",
    "marginal effects": "3.7",
    "p value": "4.2",
    "Wald test": "4.2",
    "Hauck-Donner": "4.7",
    "variance inflation factor": "5.7",
    "cooks distance": "5.6",
    "firth": "5.8",
    "hosmer lemeshow": "5.5",
    "false positive rate": "6.4",
    "ROC": "7.1",
    "cut-off": "6.2",
    "pseudo R2": "8.2",
    "Akaike": "8.3",
    "crossvalidation": "8.7",
    "stepwise": "8.10",
    "7.5": "7.5",
    "lk.fit": "lk.fit",
    "lk.tidy()": "lk.tidy",
    "tidy": "lk.tidy",
    "plots.roc": "plots.roc",
    "odds_ratio": "lk.odds_ratio",
    "cluster_robust": "lk.cluster_robust",
    "model.to_statsmodels": "Model.to_statsmodels",
}


@pytest.mark.parametrize(("width", "scheme"), [(1400, "light"), (390, "dark")])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_well(chromium_tab, book, name, width, scheme):
    tab = chromium_tab
    tab.page.emulate_media(color_scheme=scheme)
    tab.open(book / f"{name}.html", (width, 844), "?q=deviance" if name == "search" else "")
    tab.evaluate(UNFOLD)
    assert tab.evaluate(RAW_TEX) == []
    assert tab.evaluate("[...document.images].every((image) => image.alt && image.naturalWidth)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert serious_findings(tab.page) == []


@each(CHAPTERS)
def test_no_code_scrolls_sideways_on_a_laptop(chromium_tab, book, path):
    chromium_tab.open(book / f"chapters/{path.stem}.html")
    page = chromium_tab.page
    page.evaluate(UNFOLD)
    too_wide = "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.innerText)"
    for width in (1280, 1340, 1400):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.locator(".cell_input pre, details pre").evaluate_all(too_wide) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_says_what_the_notebook_says_of_every_exercise(chromium_tab, book, tmp_path):
    done = subprocess.run(
        [sys.executable, "-P", answers.__file__, ROOT],
        cwd=tmp_path,
        env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        capture_output=True,
        check=True,
    )
    judged = json.loads(done.stdout)
    forms = [f for path in book.glob("chapters/*.html") for f in parsed(path).select("form.turn")]
    tables = {f["data-turn"]: f["data-table"] for f in forms if f.select("[type=text]")}
    assert tables.keys() == judged.keys() and len(tables) > 45
    chromium_tab.open(book / "index.html")
    look_up = (
        "([table, all]) => all.map((typed) => lookUp(JSON.parse(table), typed.map(calculate)))"
    )
    for name, cases in judged.items():
        typed = [[repr(x) for x in numbers] for numbers, *_ in cases]
        found = chromium_tab.evaluate(look_up, [tables[name], typed])
        for (numbers, *verdict, message), (*ours, html) in zip(cases, found, strict=True):
            assert ours == verdict, (name, numbers)
            said = BeautifulSoup(html, "html.parser").text
            assert said.partition(". ")[2].startswith(message.replace("`", "")), (name, numbers)


def answer(tab, name, *typed):
    """Type into an exercise's boxes, and give what the page says."""
    form = f"[data-turn$='/{name}']"
    tab.evaluate(f'document.querySelector("{form}").reset()')
    for place, text in enumerate(typed, 1):
        tab.click(f"{form} label:nth-of-type({place}) input")
        tab.type(text)
    tab.click(f"{form} button")
    return said(tab, f"{form} [role=status]")


def said(tab, selector):
    return " ".join(tab.evaluate(f'document.querySelector("{selector}").innerText').split())


def test_an_answer_is_checked_remembered_and_forgotten(tab, book):
    chapter, status = book / "chapters/01_odds.html", "[data-turn$=doubling] [role=status]"
    tab.open(chapter)
    assert answer(tab, "after_doubling", "") == "Type a number in the box."
    assert "no commas" in answer(tab, "after_doubling", "0,8")
    assert "Type a number, or" in answer(tab, "after_doubling", "<b>")
    assert "Not right. You doubled the probability." in answer(tab, "after_doubling", "1.6")
    tab.click(f"{status} a")
    tab.wait("location.hash == '#section-1-3'")
    assert answer(tab, "after_doubling", "8/9") == "That comes to 0.888889. Right."
    tab.open(book / "index.html")
    if tab.name == "chromium":  # Firefox gives each file on disk a storage of its own
        assert said(tab, ".progress:not([hidden])") == "1 of 6 done"
    tab.open(chapter)
    assert said(tab, status).endswith("Right.") and said(tab, ".progress span") == "1 of 6 done"
    tab.click(".progress button")
    tab.open(book / "index.html")
    tab.open(chapter)
    assert (
        said(tab, status) == ""
        and tab.evaluate("localStorage.getItem('logitkit 01_odds/after_doubling')") is None
    )


def test_a_list_and_a_choice_are_checked(tab, book):
    tab.open(book / "chapters/04_inference.html", PHONE)
    assert answer(tab, "chl_interval", "1.11", "1.85") == "Right."
    assert "not in the order" in answer(tab, "chl_interval", "1.85", "1.11")
    tab.open(book / "chapters/05_conditions.html", PHONE)
    verdicts = []
    for place in (1, 2, 3):
        tab.click(f"[data-turn$=what_to_do] label:nth-of-type({place})")
        tab.click("[data-turn$=what_to_do] button")
        verdicts.append(said(tab, "[data-turn$=what_to_do] [role=status]"))
    assert verdicts.count("Right.") == 1 and len(set(verdicts)) == 3


def test_arithmetic_is_read_as_python_reads_it(chromium_tab, book):
    from math import exp, log, sqrt

    chromium_tab.open(book / "index.html")
    for text in (
        "-2**2",
        "2**3**2",
        "2**-1",
        "8/4/2",
        "1-2-3",
        "1e-3+.5*3.",
        "exp(log(9)/2)-sqrt(2)",
    ):
        expected = eval(text, {"exp": exp, "log": log, "sqrt": sqrt})
        assert chromium_tab.evaluate("(text) => calculate(text)", text) == pytest.approx(expected)
    for text in ("1 2", "2(3)", "(1", "1/0", "log(-1)", "1.2.3", "25%", "constructor(1)", "*"):
        with pytest.raises(chromium_tab.Error, match="SyntaxError"):
            chromium_tab.evaluate("(text) => calculate(text)", text)


def test_a_term_leads_first_to_the_section_that_explains_it(chromium_tab, book):
    wanted = {query: [place] for query, place in FIRST_FOUND.items()}
    for terms, _, links in rows(TEXT[: TEXT.index("## Formula sheet")]):
        for term in terms.replace("$", "").split(", "):
            wanted.setdefault(term, []).extend(re.findall(r"\[(\d+\.\d+)\]", links))
    chromium_tab.open(book / "search.html")
    first = "(all) => all.map((query) => [query, search(query)[0]?.title.split(' ')[0]])"
    found = chromium_tab.evaluate(first, list(wanted))
    assert len(found) > 200
    missed = [(query, place) for query, place in found if place not in wanted[query]]
    assert missed == [], str(missed)


def test_a_search_shows_an_excerpt_and_lands_on_the_section(tab, book):
    tab.open(book / "search.html", query="?q=<i>zzzz(")
    assert said(tab, "#search-summary").startswith("Nothing has “<i>zzzz(”")
    tab.open(book / "index.html")
    tab.click(".sidebar-search")
    tab.type("separation")
    tab.press("Enter")
    tab.wait("document.querySelectorAll('#search-results li').length")
    assert "sort some or all outcomes perfectly" in said(tab, "#search-results p")
    tab.click("#search-results a")
    tab.wait("document.readyState == 'complete' && location.hash == '#section-5-8'")
    tab.evaluate("MathJax.startup.promise.then(() => null)")
    tab.wait(
        "Math.abs(document.querySelector('#section-5-8 h2').getBoundingClientRect().top) < 150"
    )


def test_an_assignment_is_saved_and_not_shown(tab, book):
    path = ROOT / "exercises/01_odds/assignment_01_odds.ipynb"
    tab.open(book / "chapters/01_odds.html")
    assert tab.download("article a[download]") == (path.name, path.read_bytes())


def test_on_a_phone_figures_enlarge_explorers_are_legible_and_the_drawer_closes(tab, book):
    tab.open(book / "chapters/02_model.html", PHONE)
    tab.wait("document.querySelectorAll('.explorer svg').length == 2")
    smallest = """Math.min(...[...document.querySelectorAll(".explorer text")].map((text) =>
      parseFloat(text.getAttribute("font-size")) * text.ownerSVGElement.getScreenCTM().a))"""
    assert tab.evaluate(smallest) >= 11
    tab.click("button.enlarge:not([hidden])")
    assert tab.wait("document.querySelector('dialog[open] img').clientWidth") > 600
    tab.click("dialog button")
    tab.wait("!document.querySelector('dialog')")
    tab.click(".mobile-header .toc-overlay-icon")
    tab.wait(
        "document.querySelector('.toc-drawer').getBoundingClientRect().right <= innerWidth + 1"
    )
    tab.click(".toc-drawer a[href='#section-2-3']")
    tab.wait(
        "document.querySelector('.toc-drawer').getBoundingClientRect().left >= innerWidth - 20"
    )


@pytest.mark.parametrize("name", ["03_interpretation", "08_model_selection", "appendix"])
def test_paper_has_every_line_of_code_every_table_and_the_worked_answers(tab, book, name, tmp_path):
    path = book / f"chapters/{name}.html"
    tab.open(path)
    (tmp_path / "out.pdf").write_bytes(tab.pdf())
    command = [program("pdftotext"), "-raw", tmp_path / "out.pdf", "-"]
    text = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert "Skip to content" not in text and "Back to top" not in text
    paper, article = "".join(text.split()), parsed(path).article
    parts = [line for pre in article.select("pre") for line in pre.text.splitlines()]
    parts += [cell.text for cell in article.select(".cell_output :is(td, th), td code")]
    assert len(parts) > 100
    assert [part for part in parts if "".join(part.split()) not in paper] == []
    tab.wait("!document.querySelector('details[open]')")
