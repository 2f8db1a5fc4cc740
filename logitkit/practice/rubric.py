"""The rubric and model answer of a question that a person marks, read from its source cell.

They are kept in the cell's text, because nbgrader strips that from a release and would leave
metadata in. docs/writing-assignments.md gives the format.
"""

import re
import textwrap
import threading
import warnings
from base64 import b64decode
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from io import StringIO
from math import isclose
from typing import Any

from logitkit.practice.marking import Marker

_DELIMITER = re.compile(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?")
_HEADING = r"(?mi)^[#* \t]*{}[*: \t]*$"
_COMMENTED = re.compile(r"(?mi)^[ \t]*#+ *Rubric:? *\n((?:[ \t]*#.*\n?)*)")
_ITEM = re.compile(r"(?:[-*+] +)?(\d+(?:\.\d+)?) points?(?: \(([\w-]+)\))?: *(.*)")
_BLANK = re.compile(r"\{\{ *(.+?) *\}\}")
_DRAWING = threading.Lock()  # pyplot has one current figure for the whole process


@dataclass(frozen=True)
class Item:
    """One thing to look for. Its `id` stays when its text or its points change."""

    id: str
    points: float
    text: str


@dataclass(frozen=True)
class Figure:
    png: bytes
    alt: str


@dataclass(frozen=True)
class ModelAnswer:
    """A model answer for one sample. If it could not be worked out, `fault` says why."""

    text: str = ""  # Markdown
    figures: tuple[Figure, ...] = ()
    code: str = ""  # the solution, where the answer is a code cell
    fault: str = ""


@dataclass(frozen=True)
class Rubric:
    """What `read` finds in a cell.

    Attributes
    ----------
    items
        They add up to `points`. There are none if the rubric is free prose.
    listed
        The rubric as Markdown, with or without items.
    problem
        What the author should mend, if anything.
    """

    points: float
    items: tuple[Item, ...]
    listed: str
    problem: str
    prose: str  # the model answer, with a {{ blank }} for each number
    code: str  # fills the blanks; or, with no prose, is the answer

    @property
    def guide(self) -> str:
        """The answer and the rubric as Markdown, for no student in particular."""
        shown = _unfilled(self.prose) if self.code else self.prose
        if self.code and not self.prose:
            shown = f"```python\n{self.code}\n```"
        return f"{shown}\n\n**Rubric**\n\n{self.listed}" if self.listed else shown

    def model_answer(self, marker: Marker) -> ModelAnswer:
        """Work the answer out for the marker's student. It runs only the instructor's code."""
        unworked = ModelAnswer(self.prose) if self.prose else ModelAnswer(code=self.code)
        if not self.code:
            return unworked
        try:
            names = marker.names()
            if not self.prose:
                return _run(self.code, names)
            exec(self.code, names)
            return ModelAnswer(_BLANK.sub(lambda blank: _filled(blank[1], names), self.prose))
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            return replace(unworked, text=_unfilled(self.prose), fault=fault)


def read(cell: Mapping[str, Any]) -> Rubric:
    """Read a manually graded cell of a source notebook.

    Examples
    --------
    >>> text = "It doubles.\\n\\n**Rubric**\\n\\n- 2 points (odds): speaks of odds."
    >>> read({"cell_type": "markdown", "source": text, "metadata": {"nbgrader": {"points": 2}}}
    ... ).items
    (Item(id='odds', points=2.0, text='speaks of odds.'),)
    """
    points = float(cell["metadata"]["nbgrader"]["points"])
    text = _DELIMITER.sub("", "".join(cell["source"]))
    if cell["cell_type"] == "code":
        found = _COMMENTED.search(text)
        code = _COMMENTED.sub("", text, count=1).strip()
        prose, listed = "", re.sub(r"(?m)^[ \t]*# ?", "", found[1] if found else "").strip()
    else:
        text, working = _split(text, "Working")
        code = "\n".join(re.findall(r"(?ms)^```\w*\n(.*?)^```", working))
        prose, listed = _split(text, "Rubric")
    items, problem = _items(listed, points)
    if items:
        listed = "\n".join(f"- {in_words(item.points)}: {item.text}" for item in items)
    return Rubric(points, items, listed, problem, prose, code)


def in_words(points: float) -> str:
    """Write "1 point" or "2.5 points"."""
    return f"{round(points, 2):g} point{'' if points == 1 else 's'}"


def _split(text: str, heading: str) -> tuple[str, str]:
    before, *after = re.split(_HEADING.format(heading), text, maxsplit=1)
    return before.strip(), textwrap.dedent("".join(after)).strip()


def _items(listed: str, points: float) -> tuple[tuple[Item, ...], str]:
    """Give the items, or none if they cannot be relied on, and what is wrong with them."""
    items: list[Item] = []
    named = True
    for line in filter(None, map(str.strip, listed.splitlines())):
        if found := _ITEM.fullmatch(line):
            items.append(Item(found[2] or str(len(items) + 1), float(found[1]), found[3]))
            named = named and bool(found[2])
        elif items and not re.match(r"[-*+] ", line):
            items[-1] = replace(items[-1], text=f"{items[-1].text} {line}")
        else:
            return (), f'The rubric\'s line "{line}" does not start like "- 1 point (name):".'
    total = sum(item.points for item in items)
    if not total:
        return (), 'It has no "Rubric" with lines like "- 1 point (name): what to look for".'
    if len({item.id for item in items}) < len(items):
        return (), "Two of the rubric's items have the same name."
    if isclose(total, points):
        return tuple(items), ""
    problem = f"The rubric adds up to {in_words(total)}, but the cell is worth {points:g}."
    # Unnamed lines that miss the total may be alternatives: "2 points: both. 1 point: either."
    scaled = (replace(item, points=item.points * points / total) for item in items)
    return tuple(scaled) if named else (), problem


def _filled(blank: str, names: dict[str, Any]) -> str:
    """A blank is what goes between the braces of an f-string."""
    return eval(f'f"""{{{blank}}}"""', names)


def _unfilled(prose: str) -> str:
    return _BLANK.sub(lambda blank: f"`{blank[1].rsplit(':', 1)[0]}`", prose)


def _run(code: str, names: dict[str, Any]) -> ModelAnswer:
    """Run a solution, and keep what it prints and draws."""
    import matplotlib.pyplot as plt
    from IPython import get_ipython

    from logitkit import plots
    from logitkit.plots.output import bundle

    figures, printed = [], StringIO()

    def keep(alt: str = "The model figure.") -> None:
        figures.append(Figure(b64decode(bundle(plt.gcf(), alt)[0]["image/png"]), alt))
        plt.close()

    with _DRAWING, warnings.catch_warnings(action="ignore"):
        if get_ipython() is None:
            plt.switch_backend("agg")  # no window, and any thread may draw
        plt.close("all")
        shows = plots.show, plt.show
        plots.show, plt.show = keep, lambda *_, **__: None
        try:
            exec(code, names | {"print": partial(print, file=printed)})
            for number in plt.get_fignums():
                plt.figure(number)
                keep()
        finally:
            plots.show, plt.show = shows
            plt.close("all")
    return ModelAnswer(printed.getvalue().strip(), tuple(figures), code)
