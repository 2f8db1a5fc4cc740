"""What can be checked by reading a chapter as it is stored."""

import re
from functools import cache
from urllib.parse import urlparse

from tests.chapters.decimals import SECTIONS
from tests.chapters.reading import (
    CHAPTERS,
    LESSONS,
    ROOT,
    cells,
    each,
    exercises,
    is_figure,
    outputs_of,
    printed,
    read,
    text_of,
    without_code,
)

ENDING = ["Common mistakes", "Recap", "Terms", "Further reading"]


@cache
def prose(path):
    return "\n\n".join(without_code(cell.source) for cell in cells(read(path), "markdown"))


def headings(path, level):
    return re.findall(rf"^{'#' * level} (.*)$", prose(path), re.MULTILINE)


def outputs(path):
    return outputs_of(read(path).cells)


def test_the_course_has_all_its_chapters():
    assert [int(path.name[:2]) for path in CHAPTERS] == list(range(10))


@each(CHAPTERS)
def test_it_was_stored_after_one_clean_run(path):
    notebook = read(path)
    counts = [cell.execution_count for cell in cells(notebook, "code")]
    assert counts == list(range(1, len(counts) + 1))
    assert "widgets" not in notebook.metadata
    for output in outputs(path):
        assert output.output_type != "error" and output.get("name") != "stderr", output
        assert not any("widget" in kind for kind in output.get("data", {}))
        assert not re.search(r"/(home|tmp|Users|work)/|\w:\\| at 0x|np\.float", text_of(output))


@each(CHAPTERS)
def test_only_the_explorers_escape_comparison(path):
    for cell in cells(read(path), "code"):
        escapes = "NBVAL" in cell.source or "nbval" in str(cell.metadata.get("tags"))
        assert not escapes or "plots.explore_" in cell.source, cell.source


@each(CHAPTERS)
def test_code_cells_are_short(path):
    assert [c.source for c in cells(read(path), "code") if len(c.source.splitlines()) > 25] == []


@each(CHAPTERS)
def test_worked_answers_keep_to_the_line_length_that_the_book_has_room_for(path):
    lines = [line for exercise in exercises(read(path)) for line in exercise.answer.splitlines()]
    assert [line for line in lines if len(line) > 100] == []  # ruff sees to the code cells


@each(CHAPTERS)
def test_every_figure_has_alt_text(path):
    figures = [output for output in outputs(path) if is_figure(output)]
    assert figures
    for figure in figures:
        assert len(figure.metadata.get("image/png", {}).get("alt", "").split()) >= 8, text_of(
            figure
        )


@each(LESSONS)
def test_it_has_numbered_sections_and_the_usual_ending(path):
    number, sections = int(path.name[:2]), headings(path, 2)
    assert [title.split()[0] for title in headings(path, 1)] == [f"{number}."]
    assert sections[-4:] == ENDING
    numbers = [title.split()[0] for title in sections[:-4]]
    assert numbers == [f"{number}.{i + 1}" for i in range(len(numbers))]


@each(CHAPTERS)
def test_each_exercise_is_blank_with_a_folded_answer(path):
    notebook, number = read(path), int(path.name[:2])
    found = exercises(notebook)
    assert len(found) >= (4 if path in LESSONS else 1)
    titles = [title for title in headings(path, 3) if title.startswith("Your turn")]
    assert titles == [f"Your turn {number}.{i + 1}" for i in range(len(found))]
    for exercise in found:
        assert printed(notebook.cells[exercise.position].outputs).startswith("No answer yet.")
        assert exercise.folded.startswith("<details>\n<summary>Worked answer</summary>\n\n")
        assert exercise.folded.endswith("\n\n</details>")
        assert exercise.answer


@each(CHAPTERS)
def test_links_resolve(path):
    links = [urlparse(target) for target in re.findall(r"\]\(([^)]*)\)", prose(path))]
    local = [link for link in links if not link.scheme]
    assert [link.path for link in local if not (path.parent / link.path).is_file()] == []
    for text, number in re.findall(r"\[(?:[Cc]hapter|[Ss]ection) (\d)[^]]*\]\((\d\d)", prose(path)):
        assert int(text) == int(number)
    for assignment in re.findall(r"exercises/\w+/\w+\.ipynb", path.read_text(encoding="utf-8")):
        assert (ROOT / assignment).is_file()


@each(CHAPTERS)
def test_the_cell_that_opens_a_section_has_the_sections_id(path):
    for cell in read(path).cells:
        opens = cell.cell_type == "markdown" and re.match(r"## (\d+)\.(\d+) ", cell.source)
        expected = f"section-{opens[1]}-{opens[2]}" if opens else None
        assert (cell.id if cell.id.startswith("section-") else None) == expected


@each([*CHAPTERS, ROOT / "chapters/appendix.md"])
def test_a_link_that_names_a_section_leads_to_it(path):
    text = prose(path) if path in CHAPTERS else path.read_text(encoding="utf-8")
    for words, target in re.findall(r"\[([^]]*)\]\((?!http)([^)]*)\)", text):
        if named := re.search(r"(\d+)\.(\d+)", words):
            chapter = CHAPTERS[int(named[1])]
            assert target == f"{chapter.name}#cell-id=section-{named[1]}-{named[2]}"
            assert named[0] in [title.split()[0] for title in headings(chapter, 2)]
        else:
            assert "#" not in target


@each(CHAPTERS)
def test_the_sections_it_names_exist(path):
    existing = {title.split()[0] for chapter in CHAPTERS for title in headings(chapter, 2)}
    text = prose(path).split("## Further reading")[0] + printed(outputs(path))
    assert set(re.findall(r"\d+\.\d+", " ".join(SECTIONS.findall(text)))) - existing == set()


@each(CHAPTERS)
def test_dollar_signs_only_enclose_mathematics(path):
    for cell in cells(read(path), "markdown"):
        text = re.sub(r"\$\$.+?\$\$", "", without_code(cell.source), flags=re.DOTALL)
        assert "$" not in re.sub(r"(?<!\\)\$(?!\s)[^$]+(?<![\s\\])\$(?!\d)", "", text), cell.source
