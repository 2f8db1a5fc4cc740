"""Pictures of the likelihood: its whole surface for two coefficients, and one's profile."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from numpy.typing import ArrayLike

from logitkit.analysis.surface import OnePredictor
from logitkit.arguments import critical_value
from logitkit.errors import LogitkitError
from logitkit.plots.canvas import GUIDE, axes, event_of, expect, finish
from logitkit.plots.style import FITTED, HIGHLIGHT, REFERENCE


def draw_surface(
    ax: Axes, fit: OnePredictor, surface: tuple[np.ndarray, ...], low: np.ndarray, high: np.ndarray
) -> Axes:
    peak = max(fit.model.log_likelihood, surface[2].max())
    drops = np.array([1, 3, 10, 30, 100, 300, 1000, 3000, 10_000])
    drops = drops[: max(np.searchsorted(drops, peak - surface[2].min()), 1)]
    levels = peak - drops[::-1]
    shades = [to_rgba(FITTED, alpha) for alpha in np.linspace(0.5, 0.06, len(levels))[::-1]]
    filled = ax.contourf(*surface, [*levels, peak], colors=shades)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.contour(*surface, levels, colors=FITTED, linewidths=0.6, linestyles="solid")
    bar = ax.figure.colorbar(filled, ax=ax, label="Log-likelihood", format="{x:,.1f}", pad=0.03)
    bar.ax.tick_params(labelsize=8)
    ax.plot(*fit.estimate, "*", color=FITTED, mec="white", ms=13, zorder=6, label="Maximum")
    ax.grid(False)
    return ax


def likelihood_surface(
    model: Any, path: ArrayLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """Map the log-likelihood over the intercept and slope of a one-predictor model.

    Parameters
    ----------
    model : Model
    path
        Pairs of (intercept, slope) to join up, such as the steps of Newton's method.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> likelihood_surface(lk.fit("y ~ x", lk.load("sim_curve"))).get_xlabel()
    'Intercept'
    """
    fit = OnePredictor(model)
    steps = np.empty((0, 2)) if path is None else np.asarray(path, dtype=float)
    if steps.ndim != 2 or steps.shape[1] != 2 or not np.isfinite(steps).all():
        raise LogitkitError("`path` must be pairs of finite numbers: [(intercept, slope), ...].")
    low = np.vstack([fit.estimate - 4 * fit.std_error, steps - fit.std_error]).min(axis=0)
    high = np.vstack([fit.estimate + 4 * fit.std_error, steps + fit.std_error]).max(axis=0)
    ax = draw_surface(axes(ax, (6.4, 4.2)), fit, fit.surface(low, high), low, high)
    if len(steps):
        ax.plot(*steps.T, "o-", color=HIGHLIGHT, linewidth=1.2, label="Steps")
    return finish(ax, "Intercept", f"Slope of {fit.name}", fit.model.event_label)


def profile(table: pd.DataFrame, *, level: float = 0.95, ax: Axes | None = None) -> Axes:
    """Draw a result of `lk.profile`. An interval is where its curve lies below the dashed line.

    Parameters
    ----------
    table : DataFrame
    level
        The confidence level of the dashed line.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> profile(lk.profile(lk.fit("y ~ x", lk.load("sim_curve")), "x")).get_ylabel()
    'Rise in deviance'
    """
    expect(table, "profile", "profile", "wald")
    ax, table, cutoff = axes(ax), table.sort_index(), critical_value(level) ** 2
    ax.plot(table.index, table["profile"], color=FITTED, label="Profile likelihood")
    ax.plot(table.index, table["wald"], ":", color=REFERENCE, label="Wald's parabola")
    ax.axhline(cutoff, label=f"{100 * level:g}% cut-off, {cutoff:.2f}", **GUIDE)
    ax.set_ylim(0, 1.05 * max(table["profile"].max(), cutoff))
    x_label = f"Coefficient of {table.index.name}"
    return finish(ax, x_label, "Rise in deviance", event_of(table), "upper center")
