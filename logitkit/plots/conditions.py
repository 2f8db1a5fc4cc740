"""Pictures that check a model's conditions."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from logitkit.errors import LogitkitError
from logitkit.plots.canvas import (
    GUIDE,
    MOST_POINTS,
    axes,
    event_of,
    expect,
    finish,
    group_look,
    name_ticks,
    spaced,
    with_intervals,
)
from logitkit.plots.style import EVENT, HIGHLIGHT, NON_EVENT, OBSERVED, REFERENCE


def empirical_logits(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a result of `lk.empirical_logits`, with a straight line to judge the points by.

    The line is a least-squares fit to the bins, each weighted by its precision.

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
    >>> empirical_logits(lk.empirical_logits(lk.load("wells"), "arsenic", "switch")).get_xlabel()
    'arsenic'
    """
    expect(table, "empirical_logits", "log_odds", "conf_low", "conf_high", "events")
    if infinite := int(np.isinf(table["log_odds"]).sum()):
        raise LogitkitError(
            f"{infinite} of the bins hold only one outcome, so their logits are infinite and "
            "cannot be drawn. Pass adjust=True to `lk.empirical_logits`, or use fewer bins."
        )
    ax, grouped, numeric = axes(ax), table.index.nlevels > 1, "mean" in table
    parts = list(table.groupby(level=0, sort=False)) if grouped else [(None, table)]
    levels = table.index.get_level_values(-1).unique()
    for position, (group, bins) in enumerate(parts):
        look = group_look(position) if grouped else {"color": OBSERVED}
        if numeric:
            x = bins["mean"].to_numpy()
        else:
            dodge = 0.4 * (position - (len(parts) - 1) / 2) / len(parts)
            x = levels.get_indexer(bins.index.get_level_values(-1)) + dodge
        label = f"{table.index.names[0]} = {group}" if grouped else None
        ax.vlines(x, bins["conf_low"], bins["conf_high"], look["color"], linewidth=1, alpha=0.6)
        ax.plot(x, bins["log_odds"], "o", color=look["color"], label=label)
        if numeric and len(bins) > 1:
            weights = 1 / (bins["conf_high"] - bins["conf_low"])
            line = np.polynomial.Polynomial.fit(x, bins["log_odds"], 1, w=weights)
            ax.plot(x, line(x), "--", color=look["color"] if grouped else REFERENCE, linewidth=1)
    if not numeric:
        name_ticks(ax.xaxis, levels)
        ax.set_xlim(-0.5, len(levels) - 0.5)
    return finish(
        ax, table.index.names[-1], with_intervals("Empirical logit", table), event_of(table)
    )


def binned_residuals(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw a result of `lk.binned_residuals`, picking out the bins beyond their bounds.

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
    >>> model = lk.fit("switch ~ arsenic", lk.load("wells"))
    >>> binned_residuals(lk.binned_residuals(model)).get_xlabel()
    'Fitted probability'
    """
    expect(table, "binned_residuals", "residual", "bound", "inside")
    ax, bound, inside = axes(ax), table["bound"], table["inside"].to_numpy()
    band = {"color": REFERENCE, "alpha": 0.2, "linewidth": 0, "label": "95% bounds"}
    if "mean" in table:
        x = table["mean"].to_numpy()
        ax.fill_between(x, -bound, bound, **band)  # type: ignore[arg-type]
    else:
        x = np.arange(len(table))
        ax.bar(x, 2 * bound, 0.5, -bound, **band)  # type: ignore[arg-type]
        ax.use_sticky_edges = False
        name_ticks(ax.xaxis, table.index)
    ax.axhline(0, **GUIDE)
    residual = table["residual"].to_numpy()
    ax.plot(x[inside], residual[inside], "o", color=OBSERVED, markersize=4)
    outside = f"Outside: {(~inside).sum():,} of {len(table):,} bins"
    ax.plot(x[~inside], residual[~inside], "D", color=HIGHLIGHT, label=outside)
    x_label = "Fitted probability" if table.index.name == "fitted" else table.index.name
    return finish(ax, x_label, "Mean residual, y − p", event_of(table))


def influence(table: pd.DataFrame, *, named: int = 3, ax: Axes | None = None) -> Axes:
    """Draw a result of `lk.influence`, and label the most influential rows.

    Of many thousands of rows, the most influential and a selection of the rest are drawn.

    Parameters
    ----------
    table : DataFrame
    named
        How many rows to label.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> influence(lk.influence(lk.fit("y ~ x", lk.load("sim_curve")))).get_ylabel()
    "Cook's distance"
    """
    expect(table, "influence", "outcome", "probability", "cooks_distance")
    ax, distance = axes(ax), table["cooks_distance"].to_numpy()
    worst = np.argsort(-distance)
    rows = np.union1d(worst[: MOST_POINTS // 4], spaced(len(table)))
    p, y = table["probability"].to_numpy(), table["outcome"].to_numpy()
    for outcome, colour, marker, name in (
        (0, NON_EVENT, "o", "Non-event"),
        (1, EVENT, "x", "Event"),
    ):
        some = rows[y[rows] == outcome]
        ax.plot(p[some], distance[some], marker, color=colour, ms=4, mfc="none", label=name)
    for rank, row in enumerate(worst[:named]):
        side = 1 if rank % 2 == 0 else -1  # neighbours in rank are often neighbours on the page
        ax.annotate(
            str(table.index[row]),
            (p[row], distance[row]),
            xytext=(5 * side, 2),
            textcoords="offset points",
            ha="left" if side == 1 else "right",
            size=9,
            parse_math=False,
        )
    ax.margins(0.08)
    return finish(ax, "Fitted probability", "Cook's distance", event_of(table))
