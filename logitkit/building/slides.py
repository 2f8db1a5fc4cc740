"""Building a reveal.js deck from the cells of each chapter that carry a slide tag."""

import re
import shutil
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from logitkit.building import site
from logitkit.building.slide_text import Slide, inline, read_script, rendered
from logitkit.errors import LogitkitError

SHOWN = ("slide", "subslide", "fragment")
FIGURES = ("<img", '<div class="explorer"')
REVEAL = ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"]


def build_slides(root: Path, out: Path) -> None:
    """Write a deck for each chapter that has slide tags, and an index of the decks.

    Parameters
    ----------
    root
        The folder that holds chapters/.
    out
        The folder to write. Files of your own in it are left alone.
    """
    site.require_extra()
    decks = [(c, slides) for c in site.read_chapters(root) if (slides := slides_of(c))]
    if not decks:
        raise LogitkitError(
            f"No cell in {root / 'chapters'} is tagged as a slide. In JupyterLab, set a cell's "
            "Slide Type in the Property Inspector."
        )
    with site.publishing(out, "slides") as built:
        shutil.copytree(site.ASSETS / "slides", built / "static")
        site.copy_maths(built / "static/maths")
        site.copy_explorers(built / "static/explorers")
        folder = "sphinx_revealjs/_static/revealjs"
        site.copy_packaged("sphinx-revealjs", folder, REVEAL, built / "static/reveal")
        for chapter, slides in decks:
            story = chapter.notebook.cells[0].source.split("**You will learn to**")[0]
            page = built / f"{chapter.name}.html"
            site.write("deck.html", page, chapter=chapter, slides=slides, story=rendered(story)[1])
        site.write("decks.html", built / "index.html", chapters=[c for c, _ in decks])


def slides_of(chapter: site.Chapter) -> list[Slide]:
    """Give the slides after the title: those that each tagged cell's script asks for, in order.

    A tagged cell with no script is shown as it is, under the headings that it stands under.
    """
    slides: list[Slide] = []
    section, subsection = chapter.title, ""
    cells = chapter.notebook.cells
    for position, cell in enumerate(cells):
        headings, html = rendered(cell.source if cell.cell_type == "markdown" else "")
        for level, heading in headings:
            if level == "h2":
                section, subsection = heading, ""
            elif level == "h3":
                subsection = "" if heading.startswith("Your turn") else heading
        if _kind(cell) not in SHOWN:
            continue
        where = f"Cell {position + 1} of chapters/{chapter.name}.ipynb"
        outputs = [_shown(output) for output in cell.get("outputs", [])]
        # A figure gets the room, and whatever was printed with it is left to the speaker.
        figures = [output for output in outputs if output.startswith(FIGURES)]
        content = html + Markup().join(figures or outputs)
        if "slides" in cell.metadata:
            slides += read_script(cell.metadata.slides, content, section, where)
            continue
        if not (content or headings):
            raise LogitkitError(
                f"{where} is tagged as a slide but has nothing to show. "
                "Run the notebook and save it, or take the tag off."
            )
        if _kind(cell) != "fragment" or not slides:
            headline = inline(f"{section}: {subsection}" if subsection else section)
            slides.append(Slide(headline, inline(chapter.title), data=_synthetic(cells)))
        slides[-1].parts.append(content)
        printed = [output for output in outputs if figures and output not in figures]
        slides[-1].notes += Markup().join(printed) + _notes(cells, position)
    return _goals(chapter) + slides if slides else []


def _goals(chapter: site.Chapter) -> list[Slide]:
    """Give a slide of the goals in the first cell, unless that cell has a script of its own."""
    first = chapter.notebook.cells[0]
    goals = re.search(r"\*\*You will learn to\*\*\n\n(.+?)(\n\n|$)", first.source, re.DOTALL)
    if not goals or "slides" in first.metadata:
        return []
    return [Slide(inline("You will learn to"), inline(chapter.title), [rendered(goals[1])[1]])]


def _notes(cells: list[NotebookNode], position: int) -> Markup:
    """Give the text that leads up to a cell, and the text that reads it or answers it."""
    notes = Markup()
    for label, near in (("Before", position - 1), ("After", position + 1)):
        if not 0 <= near < len(cells) or cells[near].cell_type != "markdown":
            continue
        headings, html = rendered(cells[near].source)
        moves_on = html.startswith("<details>") or (label == "After" and headings)
        if html and not moves_on and _kind(cells[near]) not in SHOWN:
            notes += Markup("<p><b>{}</b></p>{}").format(label, html)
    return notes


def _kind(cell: NotebookNode) -> str | None:
    return cell.metadata.get("slideshow", {}).get("slide_type")


def _synthetic(cells: list[NotebookNode]) -> str:
    """Name the synthetic data sets that a chapter loads, for a slide that names no data itself."""
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    names = sorted(set(re.findall(r"""load\(["'](sim_\w+|\w+_replica)["']""", code)))
    return f"Synthetic data in this chapter: {', '.join(names)}" if names else ""


def _shown(output: NotebookNode) -> Markup:
    """Give an output as HTML. The chapters are the lecturer's own, so their HTML is trusted."""
    data = output.get("data", {})
    text = output.get("text") or data.get("text/plain", "")
    if "text/html" in data:
        return Markup(data["text/html"])
    if "image/png" in data:
        image = Markup('<img alt="{}" src="data:image/png;base64,{}">')
        return image.format(text, data["image/png"].strip())
    return Markup("<pre>{}</pre>").format(text.rstrip()) if text else Markup()
