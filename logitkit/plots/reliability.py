"""The calibration plot: what was forecast against what happened, in bins or as a smooth curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from logitkit.analysis.recalibration import CalibrationCurve
from logitkit.plots.canvas import (
    GUIDE,
    SQUARE,
    UNIT,
    axes,
    event_of,
    expect,
    finish,
    model_look,
    with_intervals,
)
from logitkit.plots.style import OBSERVED


def calibration(table: Any, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw forecasts against outcomes: honest probabilities fall along the diagonal.

    Parameters
    ----------
    table
        A result of `lk.calibration`, or of `lk.calibration_curve`. Ticks under a curve mark the
        percentiles of the forecasts, to show where it rests on few rows.
    label
        As in `roc`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> calibration(lk.calibration([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9], bins=2)).get_xlabel()
    'Mean predicted probability'
    """
    curve, table = (table, table.table) if isinstance(table, CalibrationCurve) else (None, table)
    expect(table, "calibration", "predicted", "observed", "conf_low", "conf_high")
    ax, x = axes(ax, SQUARE), table["predicted"]
    look = model_look(ax, label) if label or curve else {"color": OBSERVED}
    ax.axline((0, 0), slope=1, **GUIDE)
    limits, colour = (table["conf_low"], table["conf_high"]), look["color"]
    if curve:
        entry = f"intercept {curve.intercept:z.2f}, slope {curve.slope:z.2f}".replace("-", "−")
        ax.fill_between(x, *limits, color=colour, alpha=0.15, linewidth=0)
        ax.plot(x, table["observed"], label=f"{label}: {entry}" if label else entry, **look)
        ax.plot(curve.percentiles, np.zeros(len(curve.percentiles)), "|", color=colour, mew=0.6)
    else:
        ax.vlines(x, *limits, colour, lw=1)
        ax.plot(x, table["observed"], marker="o", linewidth=1, label=label, **look)
    top = min(1, 1.05 * max(ax.dataLim.max))  # a rare event would leave most of 0 to 1 empty
    ax.set(xlim=np.multiply(UNIT, top), ylim=np.multiply(UNIT, top), aspect="equal")
    x_label = "Predicted probability" if curve else "Mean predicted probability"
    y_label = with_intervals("Observed share of events", table)
    return finish(ax, x_label, y_label, event_of(table), "upper left")
