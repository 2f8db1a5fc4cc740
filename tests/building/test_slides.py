"""Slide tags become slides, and nothing else does."""

import nbformat
import pytest

from logitkit import LogitkitError
from logitkit.building.slides import build_slides
from tests.building.pages import bad_addresses, code, parsed, text
from tests.chapters.reading import LESSONS, read


def deck(root):
    """The slides after the title slide."""
    build_slides(root, root / "out")
    return parsed(root / "out/01_trial.html").find_all("section")[1:]


def scripted(cell, lines):
    cell.metadata["slides"] = lines
    return cell


def test_each_lesson_has_a_deck_with_figures_formulas_and_questions(slides):
    linked = {a["href"] for a in parsed(slides / "index.html").find_all("a")}
    assert linked == {f"{path.stem}.html" for path in LESSONS}
    assert bad_addresses(slides) == []
    for path in LESSONS:
        page = parsed(slides / f"{path.stem}.html")
        lines = [line for cell in read(path).cells for line in cell.metadata.get("slides", [])]
        total = 1 + sum(line.startswith("# ") for line in lines)
        numbers = [slide.select_one(".number").text for slide in page.find_all("section")]
        assert numbers == [f"{n + 1} / {total}" for n in range(total)]
        assert page.select(".part img") and page.select(".part .math") and page.select(".question")
        assert all(len(image["alt"]) > 20 for image in page.find_all("img"))


def test_a_script_makes_slides_of_a_cell(course):
    figure = code("0.63\n", {"image/png": "AAAA", "text/plain": "A curve"})
    lines = ["# Is $a < b$?", "Data: R&D <b>", "{{cell}}", "Guess.", ". . .", "Yes."]
    lines += ["Notes: Take a vote.", ". . .", "# So it goes", "Study: Wells", "- a point"]
    first, second = deck(course(text("## 1.1 Odds\n\nProse."), scripted(figure, lines)))
    assert first.h2.text == r"Is \(a < b\)?"
    assert [part.text.strip() for part in first.select(".part")] == ["Guess.", "Yes."]
    assert first.select_one(".part:not(.fragment) > img")["alt"] == "A curve"
    assert first.select_one(".fragment").text.strip() == "Yes."
    assert first.aside.text.split() == "Take a vote. . . .".split()
    assert [span.text for span in first.footer("span")] == ["1.1 Odds", "R&D <b>", "2 / 3"]
    assert (second.h2.text, second.li.text, second.img) == ("So it goes", "a point", None)
    assert not second.aside


def test_a_script_is_left_out_when_its_cell_is_not_tagged(course):
    (slide,) = deck(course(scripted(text("A."), ["# Hidden"]), text("Shown.", "slide")))
    assert "Shown." in slide.text


def test_a_slide_with_no_script_names_the_chapters_synthetic_data(course):
    cell = code("1\n")
    cell.source = 'lk.load("gss24_replica"), lk.load("chile")'
    (slide,) = deck(course(cell))
    assert "Synthetic data in this chapter: gss24_replica" in slide.footer.text
    assert "chile" not in slide.footer.text


def test_a_chapter_with_no_scripts_opens_with_its_goals(course):
    root = course(text("Shown.", "slide"))
    notebook = read(root / "chapters/01_trial.ipynb")
    notebook.cells[0].source += "\n\n**You will learn to**\n\n- count.\n\n**Time:** an hour."
    nbformat.write(notebook, root / "chapters/01_trial.ipynb")
    goals, _ = deck(root)
    assert (goals.h2.text, goals.select_one(".part").text.strip()) == (
        "You will learn to",
        "count.",
    )


def test_a_slide_takes_the_headings_above_it_and_the_prose_goes_to_the_speaker(course):
    first, second, third = deck(
        course(
            text("## 1.1 Odds\n\nLead-in.\n\n### Large $n$"),
            text("Is $a < b$? See [this](02_model.ipynb).", "slide"),
            text("The answer."),
            text("### Your turn 1.1\n\nA task."),
            code("1 < 2\n"),
            text("Later.", "fragment"),
            text("## Recap\n\n$$x^2$$", "subslide"),
        )
    )
    assert first.h2.text == r"1.1 Odds: Large \(n\)"
    assert first.select_one(".content").text.strip() == r"Is \(a < b\)? See this."
    assert not first.a
    assert first.aside.text.split() == "BeforeLead-in. AfterThe answer.".split()
    assert (second.h2.text, second.pre.text) == ("1.1 Odds", "1 < 2")
    assert second.select_one(".fragment").text.strip() == "Later."
    assert "never_run" not in second.text
    assert (third.h2.text, third.select_one("div.math").text.strip()) == ("Recap", r"\[x^2\]")


def test_a_figure_has_its_slide_to_itself(course):
    (slide,) = deck(course(code("0.63\n", {"image/png": "AAAA", "text/plain": 'A "curve"'})))
    assert slide.img["alt"] == 'A "curve"'
    assert [pre.parent.name for pre in slide.find_all("pre")] == ["aside"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (code(), "Cell 2 of chapters/01_trial.ipynb .* nothing to show"),
        (text("Prose."), "No cell"),
        (scripted(code(), ["# A point", "{{cell}}"]), "Cell 2 .* nothing to show"),
        (scripted(code(), ["Words.", "# A point"]), 'Cell 2 .* "# A headline"'),
        (scripted(code(), []), 'Cell 2 .* "# A headline"'),
        (scripted(code(), "# A point"), "Cell 2 .* not a list of lines"),
        (scripted(code(), [{"headline": "A point"}]), "Cell 2 .* not a list of lines"),
    ],
)
def test_nothing_to_show_and_a_faulty_script_are_refused(course, cell, message):
    with pytest.raises(LogitkitError, match=message):
        deck(course(cell))
