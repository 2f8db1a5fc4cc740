"""Pictures of predictions and of the decisions that a threshold makes from them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from logitkit.arguments import check_choice
from logitkit.plots.canvas import (
    GUIDE,
    SQUARE,
    UNIT,
    axes,
    event_of,
    expect,
    finish,
    model_look,
    name_ticks,
    spaced,
)
from logitkit.plots.style import EVENT, FITTED, HIGHLIGHT, NON_EVENT, OUTCOMES, REFERENCE
from logitkit.scoring.classification import Confusion
from logitkit.scoring.curves import PrecisionRecall, Roc
from logitkit.scoring.scores import pair

_CHOSEN: dict[str, Any] = {"color": HIGHLIGHT, "markersize": 8, "zorder": 5, "clip_on": False}


def sorted_probabilities(
    observed: ArrayLike,
    probability: ArrayLike,
    threshold: float | None = None,
    *,
    event: object = None,
    ax: Axes | None = None,
) -> Axes:
    """Line the rows up by predicted probability, and mark what happened to each.

    Of many thousands of rows, an evenly spaced selection is drawn.

    Parameters
    ----------
    observed, probability, threshold, event
        As in `lk.confusion`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> sorted_probabilities([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9], 0.5).get_ylabel()
    'Predicted probability'
    """
    scores, ax = pair(observed, probability, event), axes(ax)
    ranks = spaced(len(scores.p))
    rows = np.argsort(scores.p)[ranks]
    y, p = scores.y[rows], scores.p[rows]
    few = len(p) <= 200
    if not few:
        ax.plot(ranks + 1, p, color=FITTED, label="Probability")
    for among, colour, marker, name, edge in (
        (~y, NON_EVENT, "o", "Non-event", -0.06),
        (y, EVENT, "x", "Event", 1.06),
    ):
        x = ranks[among] + 1
        if few:
            ax.plot(x, p[among], marker, color=colour, markersize=6, mfc="none", label=name)
        else:  # on the curve one kind would hide the other, so each gets a strip of its own
            scatter = np.random.default_rng(0).uniform(-0.05, 0.05, len(x))
            size = 4 if len(x) > 100 else 8
            ax.plot(x, edge + scatter, ".", color=colour, markersize=size, mew=0, label=name)
    if threshold is not None:
        ax.axhline(threshold, color=HIGHLIGHT, linewidth=1.2, label=f"Threshold {threshold:.3g}")
    ax.set_ylim(UNIT if few else (-0.13, 1.13))
    finish(ax, "Rows, in order of predicted probability", "Predicted probability", scores.event)
    ax.legend(
        loc="upper left", bbox_to_anchor=(0, 1 if few else 0.9), markerscale=1 if few else 1.5
    )
    return ax


def confusion(matrix: Confusion, shares: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a result of `lk.confusion`.

    Parameters
    ----------
    matrix : Confusion
    shares
        "row" or "column", to add each count's share of that.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> confusion(lk.confusion([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9]), "row").get_ylabel()
    'Observed'
    """
    expect(matrix, "confusion", "counts", "row_shares")
    check_choice("shares", shares or "row", ["row", "column"])
    ax, counts = axes(ax, (4.6, 3.8)), matrix.counts.to_numpy()
    depth = counts / counts.max() if shares is None else getattr(matrix, f"{shares}_shares").values
    names = [["true negatives", "false positives"], ["false negatives", "true positives"]]
    colours = np.empty((2, 2, 4))
    for row, column in np.ndindex(2, 2):
        share = depth[row, column]
        colours[row, column] = to_rgba(OUTCOMES[row], 0.06 + 0.6 * np.nan_to_num(share))
        below = names[row][column]
        if shares and not np.isnan(share):
            below += f"\n{share:.1%} of {shares}"
        ax.text(column, row - 0.02, f"{counts[row, column]:,}", size=15, ha="center", va="bottom")
        ax.text(column, row + 0.03, below, size=9, ha="center", va="top")
    ax.imshow(colours, aspect="auto", interpolation="nearest")
    ax.axhline(0.5, color="white", linewidth=3)
    ax.axvline(0.5, color="white", linewidth=3)
    name_ticks(ax.xaxis, [0, 1])
    name_ticks(ax.yaxis, [0, 1])
    ax.grid(False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return finish(ax, f"Predicted (1 when p ≥ {matrix.threshold:.3g})", "Observed", matrix.event)


def _legend_entry(label: str | None, summary: str) -> str:
    return summary if label is None else f"{label}: {summary}"


def roc(
    curve: Roc, threshold: float | None = None, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a result of `lk.roc`.

    Parameters
    ----------
    curve : Roc
    threshold
        Marks the point that it gives.
    label
        To compare models, pass the same `ax` again with a label for each.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> roc(lk.roc([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9]), threshold=0.5).get_ylabel()
    'Sensitivity'
    """
    expect(curve, "roc", "auc", "cuts")
    ax, cuts = axes(ax, SQUARE), curve.cuts
    x, y = cuts.fp / cuts.non_events, cuts.tp / cuts.events
    ax.plot([0, 1], [0, 1], **GUIDE)
    ax.plot(x, y, label=_legend_entry(label, f"AUC {curve.auc:.3f}"), **model_look(ax, label))
    if threshold is not None:
        row = cuts.row_at(threshold)
        ax.plot(x[row], y[row], "o", label=f"Threshold {threshold:.3g}", **_CHOSEN)
    ax.set(xlim=UNIT, ylim=UNIT, aspect="equal")
    x_label = "False positive rate (1 − specificity)"
    return finish(ax, x_label, "Sensitivity", curve.event, "lower right")


def precision_recall(
    curve: PrecisionRecall,
    threshold: float | None = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a result of `lk.precision_recall` as steps, whose area is the average precision.

    Parameters
    ----------
    curve, threshold, label
        As in `roc`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> precision_recall(lk.precision_recall([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9])).get_ylabel()
    'Precision'
    """
    expect(curve, "precision_recall", "average_precision", "cuts")
    ax, cuts = axes(ax, SQUARE), curve.cuts
    recall, precision = cuts.tp / cuts.events, cuts.tp[1:] / (cuts.tp + cuts.fp)[1:]
    precision = np.append(precision[0], precision)
    entry = _legend_entry(label, f"average precision {curve.average_precision:.3f}")
    look = model_look(ax, label)
    ax.step(recall, precision, where="pre", label=entry, **look)
    baseline = f"share of events {curve.baseline:.3f}"
    if baseline not in (entries := ax.get_legend_handles_labels()[1]):
        line = ax.axhline(curve.baseline, label=baseline, **GUIDE)
        if len(entries) > 1:  # a rival on other rows has a baseline of its own
            line.set_color(look["color"])
    if threshold is not None and (row := cuts.row_at(threshold)) > 0:
        ax.plot(recall[row], precision[row], "o", label=f"threshold {threshold:.3g}", **_CHOSEN)
    ax.set(xlim=UNIT, ylim=UNIT, aspect="equal")
    corner = "upper right" if curve.average_precision < 0.5 else "lower left"
    return finish(ax, "Recall (sensitivity)", "Precision", curve.event, corner)


def payoff(table: pd.DataFrame, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the total pay-off at each threshold, from `lk.thresholds(..., payoff=...)`.

    Parameters
    ----------
    table : DataFrame
    label
        As in `roc`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> costs = {"fp": -1, "fn": -5}
    >>> payoff(lk.thresholds([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9], payoff=costs)).get_xlabel()
    'Threshold'
    """
    expect(table, "thresholds(..., payoff=...)", "threshold", "payoff")
    ax, total = axes(ax), table["payoff"].to_numpy()
    threshold = table["threshold"].to_numpy()
    # Flagging nobody has an infinite threshold. Draw it just past the highest score.
    finite = threshold[np.isfinite(threshold)]
    x = np.minimum(threshold, finite.max() + 0.03 * (np.ptp(finite) or 1))
    ax.step(x, total, where="post", label=label, **model_look(ax, label))
    best = total.argmax()
    where = f"at {threshold[best]:.3g}" if np.isfinite(threshold[best]) else "by flagging nobody"
    entry = _legend_entry(label, f"best {total[best]:,.10g} {where}".replace(" -", " −"))
    ax.plot(x[best], total[best], "o", label=entry, **_CHOSEN)
    corner = "lower left" if total[-1] > total[0] else "lower right"
    return finish(ax, "Threshold", "Total pay-off", event_of(table), corner)


def decision_curve(
    table: pd.DataFrame, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a result of `lk.decision_curve` beside the two policies that need no model.

    Parameters
    ----------
    table : DataFrame
    label
        As in `roc`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> decision_curve(lk.decision_curve([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9])).get_xlabel()
    'Threshold'
    """
    expect(table, "decision_curve", "threshold", "net_benefit", "flag_all")
    ax, table = axes(ax), table.sort_values("threshold")
    if "Flag everyone" not in ax.get_legend_handles_labels()[1]:
        ax.plot(table["threshold"], table["flag_all"], label="Flag everyone", **GUIDE)
        ax.axhline(0, color=REFERENCE, linewidth=1, label="Flag nobody")
    look = model_look(ax, label)
    ax.plot(table["threshold"], table["net_benefit"], label=label or "Model", **look)
    # Flagging everyone dives without limit, and would flatten all that matters.
    if (top := ax.dataLim.ymax) > 0:
        ax.set_ylim(-0.25 * top, 1.08 * top)
    return finish(ax, "Threshold", "Net benefit a row", event_of(table), "upper right")
