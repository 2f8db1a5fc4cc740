"""Reading a script: the lines of Markdown, in a cell's metadata, that say what its slides hold."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from markupsafe import Markup

from logitkit.errors import LogitkitError

CELL = "{{cell}}"
# A browser would break the line between a drawn formula and its comma or full stop.
_BEFORE_A_STOP = re.compile(r'<span class="math inline">[^<]*</span>[.,:;]')


@dataclass
class Slide:
    """The parts after the first appear one at a time. Only the speaker sees the notes."""

    headline: Markup
    section: Markup
    parts: list[Markup] = field(default_factory=list)
    notes: Markup = Markup()
    data: str = ""  # the study that the slide's numbers come from
    introduces: bool = False  # whether this is the slide that tells what that study is


def read_script(lines: object, content: Markup, section: str, where: str) -> list[Slide]:
    """Give the slides of a script. `content` is what its cell shows, and `where` names the cell."""
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise LogitkitError(f'{where} has "slides" in its metadata that is not a list of lines.')
    before, *scripts = re.split(r"^# ", "\n".join(lines), flags=re.MULTILINE)
    if before.strip() or not scripts:
        raise LogitkitError(f'{where} has "slides" that do not start with a line "# A headline".')
    if not content and any(CELL in script for script in scripts):
        raise LogitkitError(
            f"{where} has {CELL} in its slides but has nothing to show. "
            "Run the notebook and save it."
        )
    return [_slide(script, content, section) for script in scripts]


def _slide(script: str, content: Markup, section: str) -> Slide:
    headline, _, rest = script.partition("\n")
    shown, *notes = re.split(r"^Notes:", rest, maxsplit=1, flags=re.MULTILINE)
    slide = Slide(inline(headline), inline(section), notes=rendered("".join(notes))[1])
    if source := re.search(r"^(Study|Data): (.+)", shown, re.MULTILINE):
        slide.data, slide.introduces = source[2], source[1] == "Study"
        shown = shown.replace(source[0], "")
    for click in re.split(r"^\. \. \.$", shown, flags=re.MULTILINE):
        slide.parts.append(content.join(rendered(text)[1] for text in click.split(CELL)))
    return slide


def rendered(source: str) -> tuple[list[tuple[str, str]], Markup]:
    """Give the headings of some Markdown, each with its level, and the rest of it as HTML."""
    parser, headings, rest = _parser(), [], []
    tokens = iter(parser.parse(source))
    for token in tokens:
        if token.type == "heading_open":
            headings.append((token.tag, next(tokens).content))
            next(tokens)
        else:
            rest.append(token)
    html = parser.renderer.render(rest, parser.options, {})
    return headings, Markup(_BEFORE_A_STOP.sub(r'<span class="unbroken">\g<0></span>', html))


def inline(source: str) -> Markup:
    """Give one line of Markdown as HTML."""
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
