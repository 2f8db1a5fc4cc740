"""The book holds all of the chapters and none of the solutions, and needs nothing else."""

import re
from base64 import b64decode

import pytest

import logitkit as lk
from logitkit import plots
from logitkit.building.book import build_book
from logitkit.model.fitted import Model
from tests.building.pages import bad_addresses, parsed, text
from tests.chapters.decimals import unsupported
from tests.chapters.reading import (
    CHAPTERS,
    ROOT,
    cells,
    exercises,
    is_figure,
    outputs_of,
    printed,
    read,
    text_of,
)


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_afar(book):
    assert bad_addresses(book) == []
    linked = {a["href"] for a in parsed(book / "index.html").select(".sidebar-tree a")}
    assert linked >= {f"chapters/{path.stem}.html" for path in CHAPTERS}
    assert linked >= {"chapters/appendix.html", "reference/lk.html", "reference/plots.html"}


def test_each_chapter_keeps_its_figures_formulas_and_folded_answers(book):
    for path in CHAPTERS:
        notebook, page = read(path), parsed(book / f"chapters/{path.stem}.html").article
        prose = "\n".join(cell.source for cell in cells(notebook, "markdown"))
        described = [text_of(o) for o in outputs_of(notebook.cells) if is_figure(o)]
        assert [image["alt"] for image in page.find_all("img")] == described
        assert len(page.select("div.math")) == prose.count("$$") / 2
        answers = page.find_all("details")
        assert len(answers) == prose.count("<details>") > 0
        assert all(answer.pre and not answer.has_attr("open") for answer in answers)


def test_each_exercise_takes_an_answer_and_shows_what_its_worked_answer_prints(book):
    for path in CHAPTERS:
        notebook, page = read(path), parsed(book / f"chapters/{path.stem}.html").article
        assert "No answer yet" not in page.text
        stored = printed(outputs_of(notebook.cells))
        for exercise, form in zip(exercises(notebook), page.select("form.turn"), strict=True):
            is_function = notebook.cells[exercise.position].source.startswith("def ")
            assert (form.button is None) == is_function
            shown = form.find_next("details").select_one(".printed")
            assert (shown is not None) == ("print(" in exercise.answer)
            # The prose quotes what a whole run prints, and the book runs only part of a chapter.
            assert unsupported(exercise.folded, f"{stored}\n{shown.text if shown else ''}") == []


def test_a_stored_verdict_links_to_its_section(book):
    verdict = parsed(book / "chapters/00_start_here.html").find("b", string="Not right.").parent
    assert verdict.a["href"] == "00_start_here.html#section-0-2"


def test_the_front_page_leads_to_installing_and_to_the_slides(book):
    linked = {a["href"] for a in parsed(book / "index.html").article.select("a")}
    assert linked >= {"install.html", "slides/index.html", "slides/01_odds.html"}


def test_a_link_that_names_a_section_leads_to_its_heading(book):
    followed = 0
    for path in book.glob("chapters/*.html"):
        for link in parsed(path).article.select("a.reference.internal"):
            if named := re.search(r"\d+\.\d+", link.text):
                page, anchor = link["href"].split("#")
                section = parsed(path.with_name(page or path.name)).find(id=anchor)
                assert section.h2.text.split()[0] == named[0]
                followed += 1
    assert followed > 140


def test_each_assignment_is_a_download_of_the_students_version(book):
    released = {path.name: path.read_bytes() for path in ROOT.glob("exercises/*/*.ipynb")}
    links = [a for path in book.glob("chapters/*.html") for a in parsed(path).select("a[download]")]
    assert {a["download"]: b64decode(a["href"].partition(",")[2]) for a in links} == released


def test_no_file_holds_a_solution_or_a_hidden_test(book):
    markers = re.compile(rb"BEGIN SOLUTION|HIDDEN TESTS|MARK SCHEME|@work\.mark")
    assert markers.search((ROOT / "solutions/01_odds/assignment_01_odds.ipynb").read_bytes())
    assert [p for p in book.rglob("*") if p.is_file() and markers.search(p.read_bytes())] == []


def test_the_reference_has_every_public_function(book):
    for name, module in (("lk", lk), ("plots", plots)):
        entries = {dt.get("id") for dt in parsed(book / f"reference/{name}.html").find_all("dt")}
        assert entries >= {f"{module.__name__}.{n}" for n in module.__all__ if not n.isupper()}
    results = parsed(book / "reference/results.html").article.text
    assert "to_statsmodels" in results
    assert Model.covariance.__doc__ in results  # it has a colon, which Napoleon would split at


def test_a_broken_link_stops_the_build_and_names_its_cell(course):
    root = course(text("Fine."), text("See [chapter 99](99_gone.ipynb)."))
    with pytest.raises(lk.LogitkitError, match=r"chapters.01_trial.ipynb, cell 3:.*99_gone"):
        build_book(root, root / "out")
    assert not (root / "out").exists()
