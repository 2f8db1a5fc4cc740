"""What every plot does alike: get axes, check its input, and keep names from the data as text."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from logitkit.display import interval
from logitkit.errors import LogitkitError
from logitkit.plots.style import FITTED, GROUPS, REFERENCE

SQUARE = (4.6, 4.4)
UNIT = (-0.02, 1.02)
GUIDE: dict[str, Any] = {"color": REFERENCE, "linestyle": "--", "linewidth": 1, "zorder": 1}
MOST_POINTS = 4000  # more marks than this cannot be told apart, and only slow the drawing


def axes(ax: Axes | None, figsize: tuple[float, float] | None = None) -> Axes:
    """Use the axes given, or start a figure."""
    return plt.subplots(figsize=figsize, layout="constrained")[1] if ax is None else ax


def expect(result: Any, source: str, *names: str) -> None:
    """Refuse a result that lacks the columns or attributes that `lk.<source>` gives."""
    if not all(hasattr(result, name) for name in names):
        raise LogitkitError(
            f"This plot draws what `lk.{source}` returns, and it was given a "
            f"{type(result).__name__} that did not come from there. Call `lk.{source}` first."
        )


def event_of(table: pd.DataFrame) -> str:
    return table.attrs.get("event", "")


def with_intervals(label: str, table: pd.DataFrame) -> str:
    """Add to an axis label the kind of interval that is drawn, where the table records it."""
    if not {"level", "method"} <= table.attrs.keys():
        return label
    kind = f"{interval(table.attrs['level'], table.attrs['method'])}s"
    return f"{label}\n({', '.join(filter(None, [kind, table.attrs.get('errors')]))})"


def finish(ax: Axes, x: object, y: object, event: str = "", legend: str | None = "best") -> Axes:
    """Label the axes, name the event above them, and add a legend if anything has a label."""
    ax.set_xlabel(str(x), parse_math=False)
    ax.set_ylabel(str(y), parse_math=False)
    if event:
        # The default place, so that a title which the caller sets replaces this one.
        ax.set_title(f"Event: {event}", parse_math=False)
    if legend and ax.get_legend_handles_labels()[0]:
        for text in ax.legend(loc=legend).get_texts():  # type: ignore[call-overload]
            text.set_parse_math(False)
    return ax


def name_ticks(axis: Any, names: Iterable[object]) -> None:
    """Write `names` at 0, 1, 2, ... along an axis."""
    labels = [str(name) for name in names]
    axis.set_ticks(range(len(labels)), labels, parse_math=False)
    widest = max(len(line) for label in labels for line in label.split("\n"))
    if axis.axis_name == "x" and len(labels) * (widest + 1) > 75:
        axis.set_tick_params(labelrotation=90)  # side by side they would run into each other


def group_look(position: int) -> dict[str, Any]:
    """A colour for each group, with a new dash once the colours run out."""
    lap, place = divmod(position, len(GROUPS))
    return {"color": GROUPS[place], "linestyle": ["-", "--", ":", "-."][lap % 4]}


def model_look(ax: Axes, label: str | None) -> dict[str, Any]:
    """One model alone is in the fitted colour; labelled rivals on the same axes take turns."""
    rivals = sum(line.get_gid() == "rival" for line in ax.lines)
    return {"color": FITTED} if label is None else {**group_look(rivals), "gid": "rival"}


def spaced(n: int) -> np.ndarray:
    """Evenly spaced positions among `n`, with the first and the last: all, if they are few."""
    return np.linspace(0, n - 1, min(n, MOST_POINTS)).round().astype(int)
