"""The rules for a deck that can be checked by reading the slides' scripts."""

import re
from decimal import Decimal
from functools import cache

import pytest

from logitkit.building.slide_text import CELL, read_script, rendered
from tests.chapters.decimals import GIVEN, unsupported
from tests.chapters.reading import LESSONS, each, is_figure, outputs_of, printed, read, sections

QUESTION, ANSWER = "<strong>Think first.</strong>", "<p><strong>Answer.</strong>"
FORMULA = re.compile(r'<div class="math[^"]*">(.*?)</div>', re.DOTALL)
IN_A_SENTENCE = re.compile(r'<span class="math[^"]*">(.*?)</span>', re.DOTALL)


def script(cell):
    return "\n".join(cell.metadata.get("slides", []))


def slides_in(cells):
    """The slides of these cells. The word FIGURE stands for a figure."""
    for cell in filter(script, cells):
        drawn = any(map(is_figure, outputs_of([cell])))
        content = rendered("FIGURE" if drawn else cell.source)[1]
        yield from read_script(cell.metadata.slides, content, "", cell.id)


@cache
def deck(path):
    return list(slides_in(read(path).cells))


def on_screen(slide):
    return "\n".join(map(str, slide.parts))


def words(html):
    return re.sub(r"<[^>]*>", " ", FORMULA.sub(" ", str(html))).split()


def symbols(tex):
    """The letters that stand for something. Indices and the number e need no introduction."""
    tex = re.sub(r"\\(text|operatorname|begin|end)\{[^}]*\}|\[\d+pt\]|&\w+;", " ", tex)
    letters = re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", re.sub(r"_\{\w+\}", " ", tex))
    greek = {r"\beta", r"\chi", r"\ell", r"\pi"}
    return {letter for letter in letters if len(letter) == 1 or letter in greek} - set("eij")


def unnamed(slides):
    """The symbols in a displayed formula that no sentence has mentioned by the end of its slide."""
    named, missing = set(), []
    for html in slides:
        named |= symbols(" ".join(IN_A_SENTENCE.findall(html)))
        missing += sorted(symbols(" ".join(FORMULA.findall(html))) - named)
    return missing


def whole_numbers(text):
    text = re.sub(r"\d*\.\d+", " ", text)
    return {int(n.replace(",", "")) for n in re.findall(r"\d{1,3}(?:,\d{3})+|\d+", text)}


@each(LESSONS)
def test_every_cell_on_a_slide_has_a_script_and_every_script_is_shown(path):
    for cell in read(path).cells:
        tagged = cell.metadata.get("slideshow", {}).get("slide_type", "skip") != "skip"
        assert tagged == bool(script(cell)), cell.source
        if cell.cell_type == "code" and CELL in script(cell):
            assert any(map(is_figure, cell.outputs)), "a table is retyped in the room's words"
    assert len(deck(path)) >= 15


@each(LESSONS)
def test_a_headline_is_a_sentence_of_its_own(path):
    headlines = [slide.headline for slide in deck(path)]
    titles = re.findall(r"^#+ [\d. ]*(.*)", "\n".join(c.source for c in read(path).cells), re.M)
    assert len(set(headlines)) == len(headlines)
    assert [h for h in headlines if not 4 <= len(h.split()) <= 14 or h in titles] == []


@each(LESSONS)
def test_a_deck_opens_with_its_question_and_then_its_goals(path):
    first, second, *_ = deck(path)
    assert "?</strong>" in on_screen(first)
    assert "You will learn to" in on_screen(second)


@each(LESSONS)
def test_a_slide_has_few_words_and_has_notes(path):
    for slide in deck(path):
        assert 0 < len(words(on_screen(slide))) <= 100, slide.headline
        assert 10 <= len(words(slide.notes)) <= 70, slide.headline


@each(LESSONS)
def test_a_question_has_its_answer_at_the_next_click(path):
    for slide in deck(path):
        asks = QUESTION in slide.parts[0]
        assert asks == slide.headline.endswith("?"), slide.headline
        assert asks == (len(slide.parts) > 1 and slide.parts[1].startswith(ANSWER)), slide.headline


@each(LESSONS)
def test_each_question_in_the_chapter_is_put_to_the_room(path):
    for section in sections(read(path)):
        asked = sum("**Think first.**" in cell.source for cell in section)
        assert sum(QUESTION in slide.parts[0] for slide in slides_in(section)) >= asked


@each(LESSONS)
def test_a_study_has_a_slide_before_its_data_are_used(path):
    introduced = {"", "An illustration, with no data"}
    for slide in deck(path):
        if slide.introduces:
            introduced.add(slide.data)
        assert slide.data in introduced, slide.headline
        has_results = re.search(r"FIGURE|\d\.\d", on_screen(slide))
        assert slide.data or not has_results, slide.headline


@each(LESSONS)
def test_a_replica_is_called_synthetic(path):
    for slide in deck(path):
        if re.search("General Social Survey|Evans", slide.data):
            assert "synthetic" in slide.data
            assert "synthetic" in on_screen(slide) or not slide.introduces


@each(LESSONS)
def test_a_symbol_is_named_where_it_first_appears(path):
    assert unnamed(map(on_screen, deck(path))) == []


@pytest.mark.parametrize(
    ("before", "expected"), [("", [r"\beta", "x"]), (r"x_1", [r"\beta"]), (r"\beta x", [])]
)
def test_the_search_for_symbols_finds_some(before, expected):
    formula = r'<div class="math block">\text{odds} = e^{\beta_0 x_i}</div>'
    assert unnamed([f'<span class="math inline">{before}</span>', formula]) == expected


@each(LESSONS)
def test_decimals_on_slides_and_in_notes_agree_with_the_outputs(path):
    notebook = read(path)
    everything = printed(outputs_of(notebook.cells))
    wrong = []
    for section in sections(notebook):
        nearby = printed(outputs_of(section)) if re.match(r"## \d", section[0].source) else None
        for text in map(script, section):
            if figures := unsupported(text, everything, nearby):
                wrong.append(f"{figures} in: {text[:60]!r}")
            given = " ".join(GIVEN.findall(text)).split()
            assert [figure for figure in given if figure not in GIVEN.sub("", text)] == []
    assert not wrong, "\n".join(wrong)


@each(LESSONS)
def test_counts_and_percentages_on_slides_are_the_chapters(path):
    """A whole number above 20 is in the chapter, or is a rounding of a printed figure or share."""
    cells = read(path).cells
    outputs = printed(outputs_of(cells))
    known = whole_numbers(" ".join([outputs, *(cell.source for cell in cells)]).replace("_", ""))
    for figure in map(Decimal, re.findall(r"\d+\.\d+", outputs)):
        known |= {round(figure), round(100 * figure)}
    wrong = []
    for text in map(script, cells):
        given = whole_numbers(" ".join(GIVEN.findall(text)))
        shown = re.sub(r"^(Study|Data): .*", "", text, flags=re.MULTILINE)
        wrong += [(n, text[:60]) for n in whole_numbers(shown) - known - given if n > 20]
    assert wrong == []
