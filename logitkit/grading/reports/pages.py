"""Turn text into pages that need no network and run no script. Maths becomes MathML."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from statistics import median
from urllib.parse import quote

import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from logitkit.grading.inert import SPANS, TEXT_TAGS

MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("msub", "msup", "msubsup", "mover", "munder", "munderover", "mtable", "mtr", "mtd"),
}
LOOKS = {"display", "stretchy", "accent", "mathvariant", "width", "linethickness", "displaystyle"}
MOST_MARKDOWN = 20_000  # characters


def _maths(tex: str, display: str) -> str:
    try:
        return convert(tex.replace("\u2060", ""), display=display)
    except Exception:  # the converter has an exception for each way that TeX can be mistyped
        return f"<code>{escape(tex)}</code>"


def _only_embedded(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if re.match("data:image/(png|jpeg|gif|webp);", value) else None
    return value if attribute != "href" or value.startswith(("http:", "https:")) else None


def _formula(self: object, tokens: list[Token], at: int, *rest: object) -> str:
    return _maths(tokens[at].content, "inline" if tokens[at].type == "math_inline" else "block")


@cache
def _parser(html: bool) -> MarkdownIt:
    """Read $...$ and $$...$$ as Jupyter does, anywhere in a paragraph. "$20 or $50" is no maths."""
    parser = MarkdownIt(options_update={"html": html}).enable(["table", "strikethrough"])
    strict = dict.fromkeys(["allow_labels", "allow_space", "allow_digits"], False)
    parser.use(dollarmath_plugin, double_inline=True, **strict)
    for kind in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(kind, _formula)
    return parser


def markdown(text: str, html: bool = True) -> Markup:
    """Render a cell. One that would take the parser too long is shown as it was typed.

    Without `html`, what looks like a tag is text, as a marker means it in "write <your id> here".
    """
    words = re.sub(r"base64,[A-Za-z0-9+/=]+", "", text)
    if len(words) <= MOST_MARKDOWN:
        with suppress(RecursionError):
            return (_remembered if len(text) == len(words) else _rendered)(text, html)
    return Markup("<pre>{}</pre>").format(words)


def _rendered(text: str, html: bool) -> Markup:
    attributes = SPANS | dict.fromkeys(MATHML, LOOKS) | {"a": {"href"}, "img": {"src", "alt"}}
    return Markup(
        nh3.clean(
            _parser(html).render(text),
            tags=TEXT_TAGS | MATHML | {"a", "img", "s"},
            attributes=attributes,
            attribute_filter=_only_embedded,
            url_schemes={"http", "https", "data"},
        )
    )


_remembered = lru_cache(maxsize=256)(_rendered)  # every page repeats the questions


def inline(text: str) -> Markup:
    """Render a line of Markdown, for a place where no paragraph can stand."""
    return Markup(re.sub(r"</?p>", " ", markdown(text)))


def table(html: str) -> Markup:
    """Clean a stored output again, since the notebook may have been edited after grading."""
    return Markup(nh3.clean(html, tags=TEXT_TAGS, attributes=SPANS))


def ticks(text: str) -> Markup:
    """Show plain text, with what is in `backticks` as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


def points(value: float) -> str:
    return f"{number(value)} point{'s' * (value != 1)}"


def mailto(addresses: Iterable[str], subject: str) -> str:
    """Make a link that starts an email. Several people go in Bcc, so that none sees the others."""
    usable = [quote(a, safe="@") for a in addresses if re.fullmatch(r"[^\s,;@]+@[^\s,;@]+", a)]
    if not usable:
        return ""
    to = f"{usable[0]}?" if len(usable) == 1 else f"?bcc={','.join(usable)}&"
    return f"mailto:{to}subject={quote(subject, safe='')}"


def tenths(percents: Iterable[float]) -> list[int]:
    """Count those from 0 to 9%, from 10 to 19%, and so on up to 90% or more."""
    counts = Counter(min(int(round(percent, 6) // 10), 9) for percent in percents)
    return [counts[band] for band in range(10)]


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=lambda name: not str(name).endswith(".md"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(markdown=markdown, table=table, ticks=ticks, number=number)
TEMPLATES.filters.update(inline=inline, mailto=mailto, points=points, tenths=tenths, median=median)
