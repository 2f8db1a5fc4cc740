"""Pictures for choosing between terms and between models."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from logitkit.analysis.validation import CrossValidation
from logitkit.arguments import check_choice
from logitkit.plots.canvas import axes, event_of, expect, finish, name_ticks
from logitkit.plots.style import FITTED, REFERENCE

_METRICS = {
    "auc": "AUC (higher is better)",
    "log_loss": "Log loss (lower is better)",
    "brier": "Brier score (lower is better)",
}


def entropy(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw each term's component R² from `lk.entropy_table`, in the order the terms entered.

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
    >>> model = lk.fit("switch ~ arsenic + distance", lk.load("wells"))
    >>> len(entropy(lk.entropy_table(model)).patches)
    2
    """
    expect(table, "entropy_table", "r2_component")
    share = table["r2_component"]
    share = share.iloc[:-1] if share.index[-1] == "Model" else share
    ax = axes(ax, (6.4, 1.3 + 0.3 * len(share)))
    bars = ax.barh(np.arange(len(share)), share, 0.65, color=FITTED)
    for row, (bar, value) in enumerate(zip(bars, share, strict=True)):
        text, end = f"{value:.4f}".replace("-", "−"), (max(bar.get_width(), 0), row)
        ax.annotate(text, end, xytext=(4, 0), textcoords="offset points", va="center", size=9)
    ax.axvline(0, color=REFERENCE, linewidth=1)
    ax.margins(x=0.14)
    name_ticks(ax.yaxis, share.index)
    ax.set_ylim(len(share) - 0.5, -0.5)
    ax.grid(False, axis="y")
    return finish(ax, "Component R², given the terms above", "", event_of(table))


def cross_validation(
    result: CrossValidation, metric: str = "auc", *, ax: Axes | None = None
) -> Axes:
    """Draw each fold's score from `lk.cross_validate`, joined across the models, and the means.

    Parameters
    ----------
    result : CrossValidation
    metric
        "auc", "log_loss" or "brier".
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> models = {"line": lk.fit("y ~ x", lk.load("sim_curve"))}
    >>> cross_validation(lk.cross_validate(models, folds=5, seed=1)).get_ylabel()
    'AUC (higher is better)'
    """
    expect(result, "cross_validate", "scores", "predictions")
    check_choice("metric", metric, _METRICS)
    names = list(result.predictions)
    scores = result.scores[metric].unstack("fold").loc[names].to_numpy()
    ax, x = axes(ax), np.arange(len(names))
    folds = ax.plot(x, scores, "o-", color=REFERENCE, linewidth=0.7, markersize=3.5, alpha=0.7)
    folds[0].set_label("One fold")
    ax.plot(x, scores.mean(axis=1), "D-", color=FITTED, markersize=7, label="Mean")
    # A model that was given no name is called by its formula, which needs folding to fit.
    name_ticks(ax.xaxis, (fill(str(name), max(64 // len(names), 10)) for name in names))
    ax.set_xlim(-0.5, len(names) - 0.5)
    return finish(ax, "Model", _METRICS[metric], result.event)
