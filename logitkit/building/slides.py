"""Building a reveal.js deck from the cells of each chapter that carry a slide tag."""

import re
import shutil
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode

from logitkit.building import site
from logitkit.errors import LogitkitError

SHOWN = ("slide", "subslide", "fragment")
FIGURES = ("<img", '<div class="explorer"')
REVEAL = ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"]


@dataclass
class Slide:
    """The parts after the first appear one at a time. Only the speaker sees the notes."""

    title: Markup
    subtitle: Markup
    parts: list[Markup] = field(default_factory=list)
    notes: Markup = Markup()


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
            page = built / f"{chapter.name}.html"
            site.write("deck.html", page, chapter=chapter, slides=slides, **_opening(chapter))
        site.write("decks.html", built / "index.html", chapters=[c for c, _ in decks])


def slides_of(chapter: site.Chapter) -> list[Slide]:
    """Make a slide of each tagged cell, under the headings that it stands under."""
    slides: list[Slide] = []
    title, subtitle = chapter.title, ""
    cells = chapter.notebook.cells
    for position, cell in enumerate(cells):
        headings, html = _text(cell.source if cell.cell_type == "markdown" else "")
        for level, heading in headings:
            if level == "h2":
                title, subtitle = heading, ""
            elif level == "h3":
                subtitle = "" if heading.startswith("Your turn") else heading
        if _kind(cell) not in SHOWN:
            continue
        outputs = [_shown(output) for output in cell.get("outputs", [])]
        if not (html or headings or any(outputs)):
            raise LogitkitError(
                f"Cell {position + 1} of chapters/{chapter.name}.ipynb is tagged as a slide "
                "but has nothing to show. Run the notebook and save it, or take the tag off."
            )
        if _kind(cell) != "fragment" or not slides:
            slides.append(Slide(_inline(title), _inline(subtitle)))
        # A figure gets the whole slide, and whatever was printed with it goes to the speaker.
        figures = [output for output in outputs if output.startswith(FIGURES)]
        slides[-1].parts.append(html + Markup().join(figures or outputs))
        printed = [output for output in outputs if figures and output not in figures]
        slides[-1].notes += Markup().join(printed) + _notes(cells, position)
    return slides


def _notes(cells: list[NotebookNode], position: int) -> Markup:
    """Give the text that leads up to a cell, and the text that reads it or answers it."""
    notes = Markup()
    for label, near in (("Before", position - 1), ("After", position + 1)):
        if not 0 <= near < len(cells) or cells[near].cell_type != "markdown":
            continue
        headings, html = _text(cells[near].source)
        moves_on = html.startswith("<details>") or (label == "After" and headings)
        if html and not moves_on and _kind(cells[near]) not in SHOWN:
            notes += Markup("<p><b>{}</b></p>{}").format(label, html)
    return notes


def _kind(cell: NotebookNode) -> str | None:
    return cell.metadata.get("slideshow", {}).get("slide_type")


def _opening(chapter: site.Chapter) -> dict[str, Any]:
    """Find the chapter's introduction and goals, and the synthetic data sets that it loads."""
    cells = chapter.notebook.cells
    goals = re.search(r"\*\*You will learn to\*\*\n\n(.+?)(\n\n|$)", cells[0].source, re.DOTALL)
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    return {
        "introduction": _text(cells[0].source)[1],
        "goals": _text(goals[1])[1] if goals else "",
        "synthetic": sorted(set(re.findall(r"""load\(["'](sim_\w+|\w+_replica)["']""", code))),
    }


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


def _text(source: str) -> tuple[list[tuple[str, str]], Markup]:
    """Give the headings of some Markdown, each with its level, and the rest of it as HTML."""
    parser, headings, rest = _parser(), [], []
    tokens = iter(parser.parse(source))
    for token in tokens:
        if token.type == "heading_open":
            headings.append((token.tag, next(tokens).content))
            next(tokens)
        else:
            rest.append(token)
    return headings, Markup(parser.renderer.render(rest, parser.options, {}))


def _inline(source: str) -> Markup:
    return Markup(_parser().renderInline(source))


@cache
def _parser() -> Any:
    """The book's Markdown parser, marking maths as the book does. A link keeps only its text."""
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def maths(tex: str, options: dict[str, Any]) -> str:
        return Markup(r"\[{}\]" if options["display_mode"] else r"\({}\)").format(tex)

    parser = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=maths, double_inline=True)
    for rule in ("link_open", "link_close"):
        parser.add_render_rule(rule, lambda *_: "")
    return parser
