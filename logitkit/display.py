"""How results look in a notebook. Names and values from the user's data always stay text."""

from html import escape
from typing import Any

import pandas as pd


def as_text(html: str) -> str:
    # Without these classes MathJax would typeset what lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


class Table(pd.DataFrame):
    """An ordinary DataFrame that says what it holds, in `attrs` and in a note underneath.

    Code reads `attrs["event"]`, `"scale"`, `"method"` and `"level"`. The `"note"` is for people.
    """

    @property
    def _constructor(self) -> type["Table"]:
        return type(self)

    def __finalize__(self, other: Any, method: str | None = None, **options: Any) -> "Table":
        super().__finalize__(other, method, **options)
        if method == "concat":  # pandas would drop every fact as soon as the notes differ
            first, *rest = (t.attrs for t in getattr(other, "input_objs", None) or other.objs)
            self.attrs = {k: v for k, v in first.items() if all(a.get(k) == v for a in rest)}
        return self

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.attrs.get('note', '')}".rstrip()

    def _repr_html_(self) -> str | None:
        html = super()._repr_html_()
        note = escape(self.attrs.get("note", ""))
        return html and as_text(f"{html}<p><small>{note}</small></p>")


def table(data: Any, index: Any = None, note: str = "", **facts: Any) -> Table:
    """Make a `Table` of whatever `pandas.DataFrame` takes, with these facts and this note."""
    result = Table(data, index=index, copy=False)
    result.attrs = facts | {"note": note} if note else facts
    return result


def interval(level: float, method: str = "") -> str:
    """Name a kind of interval, such as "95% Wald interval"."""
    return f"{100 * level:g}% {method} interval".replace("  ", " ")


class Result:
    """Base of the small frozen results: a few sentences and, if there is one, a table.

    Declare a subclass with `@dataclass(frozen=True, repr=False, eq=False)`. Each has an `event`
    and, if it holds an estimate or a test, the `scale` and `method` from which its text is made.
    """

    event: Any

    @property
    def event_label(self) -> str:
        """The event in words, such as "vote = Y"."""
        return self.event

    def _sentences(self) -> list[str]:
        raise NotImplementedError

    def _table(self) -> pd.DataFrame | None:
        return None

    def __repr__(self) -> str:
        lines, frame = self._sentences(), self._table()
        if frame is not None:
            lines = [*lines, frame.to_string(float_format=_number), frame.attrs.get("note", "")]
        return "\n".join(lines).rstrip()

    def _repr_html_(self) -> str:
        html, frame = f"<p>{'<br>'.join(map(escape, self._sentences()))}</p>", self._table()
        if frame is not None:
            note = escape(frame.attrs.get("note", ""))
            html += f"{frame.to_html(float_format=_number)}<p><small>{note}</small></p>"
        return as_text(html)


def _number(value: float) -> str:
    """Four decimals, or three significant digits where decimals would hide the value."""
    return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e7 else f"{value:.2e}"
