"""Forest plots: a row for each estimate, with its interval."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from logitkit.analysis.effects import odds_ratio
from logitkit.analysis.report import report
from logitkit.analysis.report_layout import ALL_OUTCOMES, Report
from logitkit.errors import LogitkitError, listing
from logitkit.model import is_model
from logitkit.model.foreign import kind_of
from logitkit.plots.canvas import (
    GUIDE,
    axes,
    event_of,
    expect,
    finish,
    group_look,
    name_ticks,
    with_intervals,
)
from logitkit.plots.style import FITTED

_MARKERS = "osD^v<>"
_POINTS_A_LETTER = 5.4


def odds_ratios(model: Any, *, method: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw odds ratios and their intervals on a log axis, where 2 and 1/2 are equally far from 1.

    Parameters
    ----------
    model
        A result of `lk.report`, which is drawn with its reference rows and printed values. So is
        a list or dict of models, side by side, and any other kind of fit that `lk.report` takes.
        Or one model, or a table of odds ratios from `lk.odds_ratio` or
        `lk.tidy(model, exponentiate=True)`. The intercept is no odds ratio, and is left out.
        Of a model, so is a variable that has no single odds ratio, as in an interaction.
    method
        For a model, as in `lk.odds_ratio`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ arsenic + association", lk.load("wells"))
    >>> odds_ratios(model).get_xscale()
    'log'
    """
    if isinstance(model, Mapping | list | tuple) or kind_of(model):
        model = report(model, crude=False, method=method)
    if isinstance(model, Report):
        return _draw_report(model, ax)
    table = (
        model
        if isinstance(model, pd.DataFrame) and not is_model(model)
        else odds_ratio(model, method=method)
    )
    advice = "Pass the model itself, or `lk.tidy(model, exponentiate=True)`."
    _expect_scale(table, "odds ratio", "odds_ratio", advice)
    if (table["conf_low"] < 0).any():
        raise LogitkitError(f"An odds ratio is never negative. Are those log odds? {advice}")
    ax = _forest(table.drop(table.attrs.get("intercepts", "Intercept"), errors="ignore"), 1, ax)
    _log_axis(ax)
    x_label = with_intervals("Odds ratio (log scale)", table)
    if rest := table.attrs.get("left_out"):
        x_label += "\n" + fill(f"Left out, having no single odds ratio: {listing(rest, 3)}", 60)
    return finish(ax, x_label, "", event_of(table))


def marginal_effects(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a result of `lk.marginal_effects`.

    Parameters
    ----------
    table : DataFrame
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ arsenic + association", lk.load("wells"))
    >>> marginal_effects(lk.marginal_effects(model)).get_xlabel().splitlines()
    ['Average change in probability', '(95% delta-method intervals)']
    """
    scale = "average change in probability"
    _expect_scale(table, scale, "marginal_effects", "Pass `lk.marginal_effects(model)`.")
    x_label = with_intervals(scale.capitalize(), table)
    return finish(_forest(table, 0, ax), x_label, "", event_of(table))


def _expect_scale(table: pd.DataFrame, scale: str, source: str, advice: str) -> None:
    expect(table, source, "estimate", "conf_low", "conf_high")
    if (found := table.attrs.get("scale", scale)) != scale:
        raise LogitkitError(
            f'This plot is for the scale "{scale}", and that is "{found}". {advice}'
        )


def _forest(table: pd.DataFrame, no_effect: float, ax: Axes | None) -> Axes:
    if table.empty:
        raise LogitkitError("There is nothing to draw: the model has no predictors.")
    ax, rows = axes(ax, (6.4, 1.3 + 0.3 * len(table))), np.arange(len(table))
    ax.axvline(no_effect, **GUIDE)
    ax.hlines(rows, table["conf_low"], table["conf_high"], FITTED)
    ax.plot(table["estimate"], rows, "o", color=FITTED, markersize=6)
    name_ticks(
        ax.yaxis, [": ".join(map(str, n)) if isinstance(n, tuple) else n for n in table.index]
    )
    ax.set_ylim(len(table) - 0.5, -0.5)
    return ax


def _log_axis(ax: Axes) -> None:
    ax.set_xscale("log")
    decades = np.ptp(np.log10(ax.get_xlim()))
    steps = (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8) if decades < 0.9 else (1, 2, 5) if decades < 3 else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=steps) if decades > 0.2 else MaxNLocator(4))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:.10g}"))
    ax.xaxis.set_minor_locator(NullLocator())


def _draw_report(found: Report, ax: Axes | None) -> Axes:
    """Labels on the left, each fit's intervals in the middle, and their values on the right."""
    sheet = found.sheet()
    tests = [k for k, key in enumerate(found.counts.index) if key[0] == ALL_OUTCOMES]
    lines, fits = sheet.lines[len(tests) + bool(tests) :], len(sheet.fits)
    labels = ["    " * (kind == "level") + fill(cells[0], 42) for kind, cells, _ in lines]
    printed = [
        [cells[sheet.counts + 2 * k] if n >= 0 else "" for _, cells, n in lines]
        for k in range(fits)
    ]
    heads = [fill(name, 20) for name in sheet.fits] if fits > 1 else [sheet.heads[-2]]
    widths = [_width([head, *texts]) + 12 for head, texts in zip(heads, printed, strict=True)]
    pitch = max(0.12 + 0.09 * fits, 0.24, 0.16 * max(label.count("\n") + 1 for label in labels))
    size = 3.4 + (1.15 * _width(labels) + sum(widths)) / 72, 1.5 + pitch * len(lines)
    ax, rows = axes(ax, size), np.arange(len(lines))
    ax.axvline(1, **GUIDE)
    for k, (name, table) in enumerate(found.estimates.items()):
        figures = table.reset_index(drop=True).reindex([line.source for line in lines])
        y, x = rows + 0.7 * (k - (fits - 1) / 2) / fits, figures["estimate"]
        colour = FITTED if fits == 1 else group_look(k)["color"]
        look: dict[str, Any] = {"color": colour, "marker": _MARKERS[k % 7], "linestyle": ""}
        is_reference = figures["kind"] == "reference"
        ax.hlines(y, figures["conf_low"], figures["conf_high"], colour, linewidth=1.5)
        ax.plot(x.where(is_reference), y, markersize=4, mfc="white", **look)
        ax.plot(x.mask(is_reference), y, markersize=5, label=name, **look)
        place: dict[str, Any] = {"xytext": (10 + sum(widths[:k]), 0), "textcoords": "offset points"}
        place |= {"xycoords": ax.get_yaxis_transform(), "annotation_clip": False}
        place |= {"fontsize": 9, "parse_math": False}
        ax.annotate(heads[k], (1, -0.6), weight="bold", va="bottom", **place)
        for row in np.flatnonzero(printed[k]):
            ax.annotate(printed[k][row], (1, row), va="center", **place)
    _log_axis(ax)
    _left_labels(ax, labels, [line.kind for line in lines])
    x_label = fill(with_intervals("Odds ratio (log scale)", found.table).partition("\n")[2], 55)
    x_label = f"Odds ratio (log scale)\n{x_label}"
    x_label += "\nA dash: no single odds ratio" * any("—" in texts for texts in printed)
    finish(ax, x_label, "", legend=None)
    above = max(head.count("\n") + 1 for head in heads) * 11 + 10
    if fits > 1:  # by hand, since a legend would skip a name that begins with an underscore
        marks, columns = ax.lines[-2 * fits + 1 :: 2], 1 if _width(heads) * fits > 170 else fits
        where: dict[str, Any] = {
            "loc": "lower left",
            "bbox_to_anchor": (0, 1),
            "borderaxespad": 0,
            "ncols": columns,
        }
        legend = ax.legend(marks, sheet.fits, frameon=False, fontsize=9, handletextpad=0, **where)
        for text in legend.get_texts():
            text.set_parse_math(False)
        above = max(above, 14 * fits // columns + 12)
    ax.set_title(fill(f"Event: {found.event}", 60), parse_math=False, pad=above)
    return ax


def _width(texts: list[str]) -> float:
    return _POINTS_A_LETTER * max(len(line) for text in texts for line in text.split("\n"))


def _left_labels(ax: Axes, labels: list[str], kinds: list[str]) -> None:
    """Name the rows as a table would, so that levels are indented under their terms."""
    name_ticks(ax.yaxis, labels)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    for text, kind in zip(ax.get_yticklabels(), kinds, strict=True):
        text.set(ha="left", size=9, weight="bold" if kind == "term" else "normal")
        text.set(style="italic" if kind == "section" else "normal")
    widest = max(text.get_window_extent().width for text in ax.get_yticklabels())
    ax.tick_params(axis="y", length=0, pad=72 * widest / ax.figure.dpi + 8)
    ax.spines["left"].set_visible(False)
