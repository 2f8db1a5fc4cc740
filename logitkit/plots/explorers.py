"""Figures with sliders. The browser draws them from data in the output, so they need no kernel.

Each output also holds a still picture of the starting position, for wherever no script runs.
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import expit

from logitkit.plots import classification, vega
from logitkit.plots.canvas import finish, spaced
from logitkit.plots.effects import draw_outcomes
from logitkit.plots.explorer_output import show_explorer
from logitkit.plots.likelihood import OnePredictor, draw_surface
from logitkit.plots.style import HIGHLIGHT
from logitkit.scoring.classification import confusion
from logitkit.scoring.curves import roc


def _slider(start: float, low: float, high: float) -> dict[str, float]:
    """Some hundreds of steps of a round size, so that the slider shows exactly what it holds."""
    digits = -int(np.floor(np.log10((high - low) / 100)))
    value, low, high, step = (round(float(v), digits) for v in (start, low, high, 10.0**-digits))
    return {"value": value, "min": low, "max": high, "step": step}


def _live_curve(fit: OnePredictor, width: int) -> tuple[list[vega.Spec], vega.Spec]:
    """The data and the panel that show the sliders' curve and its log-likelihood."""
    model, low, high = fit.model, float(fit.x.min()), float(fit.x.max())
    rows = np.argsort(fit.x)[spaced(len(fit.x))]
    share, size = (model.events / model.trials)[rows], model.trials[rows] / model.trials.max()
    outcomes = pd.DataFrame({"x": fit.x[rows], "share": share.round(4), "size": size.round(2)})
    alpha = float(np.clip(300 / len(rows), 0.15, 1)) if np.isin(share, (0, 1)).all() else None
    pooled = pd.DataFrame({"x": fit.pooled_x, "trials": fit.pooled_trials})
    totals = [*fit.totals.tolist(), float(fit.offset)]
    return (
        vega.curve_data(pooled, totals, outcomes, low, high),
        vega.curve(fit.name, model.event_label, [low, high], alpha, width),
    )


def _contours(fit: OnePredictor, low: np.ndarray, high: np.ndarray) -> tuple[pd.DataFrame, list]:
    """Rings of equal log-likelihood, lowest first, and their heights.

    The log-likelihood is concave, so each ray from the summit crosses each ring once.
    """
    root, peak = np.linalg.cholesky(fit.model.covariance.to_numpy()), fit.model.log_likelihood
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    rays = (root @ [np.cos(angles), np.sin(angles)]).T  # each is one standard error long
    corners = np.array([[a, b] for a in (low[0], high[0]) for b in (low[1], high[1])])
    reach = np.linalg.norm(np.linalg.solve(root, (corners - fit.estimate).T), axis=0).max()
    steps = np.geomspace(0.5, 20 * reach, 40)
    drops = np.array([10_000, 3000, 1000, 300, 100, 30, 10, 3, 1])
    drops = drops[drops <= max(peak - fit.log_likelihood(*corners.T).min(), 1)]
    rings = np.empty((len(drops), len(rays), 2))
    for number, ray in enumerate(rays):
        fall = peak - fit.log_likelihood(*(fit.estimate + steps[:, None] * ray).T)
        lengths = np.exp(np.interp(np.log(drops), np.log(fall), np.log(steps)))
        rings[:, number] = fit.estimate + lengths[:, None] * ray
    digits = 4 - np.floor(np.log10(high - low)).astype(int)
    x, y = (rings[..., axis].ravel().round(digits[axis]) for axis in (0, 1))
    levels = np.repeat(range(len(drops)), len(rays))
    return pd.DataFrame({"level": levels, "x": x, "y": y}), list(peak - drops)


def _draw_curve(ax: Axes, fit: OnePredictor, intercept: float, slope: float) -> str:
    x = np.linspace(fit.x.min(), fit.x.max(), 200)
    p, height = expit(intercept + slope * x), fit.log_likelihood(intercept, slope)
    draw_outcomes(ax, fit.model, fit.x)
    ax.plot(x, p, color=HIGHLIGHT, label=f"Log-likelihood {height:,.1f}".replace(" -", " −"))
    ax.set_ylim(-0.05, 1.05)
    finish(ax, fit.name, "Probability", fit.model.event_label, legend=None)
    ax.legend(loc="upper left" if p[0] < 0.5 else "lower left", borderaxespad=1.8)
    return (
        f"With intercept {intercept:z.4g} and slope {slope:z.4g}, the curve goes from probability "
        f"{p[0]:.2f} to {p[-1]:.2f} over the range of {fit.name}, drawn with the observed "
        f"outcomes. Its log-likelihood is {height:,.1f}."
    )


def explore_curve(model: Any) -> None:
    """Move the intercept and slope of a one-predictor model, and watch its curve.

    Examples
    --------
    >>> import logitkit as lk
    >>> explore_curve(lk.fit("y ~ x", lk.load("sim_curve")))  # doctest: +SKIP
    """
    fit = OnePredictor(model)
    steepest = 2 * max(abs(fit.estimate[1]), 1 / fit.x.std())
    furthest = 2 * max(abs(fit.estimate[0]), 2)
    # Start with a curve that passes through the data and is plainly too flat.
    slope = fit.estimate[1] / 3
    intercept = fit.estimate[0] + (fit.estimate[1] - slope) * fit.x.mean()
    sliders = {
        "intercept": _slider(intercept, min(-furthest, intercept), max(furthest, intercept)),
        "slope": _slider(slope, -steepest, steepest),
    }
    still = Figure(figsize=(6.4, 3.6), layout="constrained")
    description = _draw_curve(still.subplots(), fit, *(s["value"] for s in sliders.values()))
    about = "A logistic curve among the observed outcomes. Sliders set its intercept and slope."
    show_explorer(vega.picture(about, sliders, *_live_curve(fit, 540)), still, description)


def explore_likelihood(model: Any) -> None:
    """Walk over the likelihood surface of a one-predictor model, with each point's curve beside it.

    Examples
    --------
    >>> import logitkit as lk
    >>> explore_likelihood(lk.fit("y ~ x", lk.load("sim_curve")))  # doctest: +SKIP
    """
    fit = OnePredictor(model)
    low, high = fit.estimate - 6 * fit.std_error, fit.estimate + 6 * fit.std_error
    start = fit.estimate + np.array([2.5, -3.5]) * fit.std_error
    sliders = dict(zip(("intercept", "slope"), map(_slider, start, low, high), strict=True))
    intercept, slope = (slider["value"] for slider in sliders.values())

    still = Figure(figsize=(9, 3.7), layout="constrained")
    left, right = still.subplots(1, 2, gridspec_kw={"wspace": 0.08})
    draw_surface(left, fit, fit.surface(low, high), low, high)
    left.plot(intercept, slope, "o", color=HIGHLIGHT, ms=9, label="Your choice", clip_on=False)
    finish(left, "Intercept", f"Slope of {fit.name}", legend="upper right")
    description = (
        f"Left: contours of the log-likelihood around its peak, {fit.model.log_likelihood:,.1f}, "
        f"and a dot at the chosen coefficients. Right: {_draw_curve(right, fit, intercept, slope)}"
    )

    (data, curve), (rings, heights) = _live_curve(fit, 270), _contours(fit, low, high)
    levels = [f"{height:,.1f}".replace("-", "−") for height in heights]
    surface = vega.surface(fit.name, np.c_[low, high].tolist(), fit.estimate.tolist(), levels)
    about = (
        "Left: contours of the log-likelihood, with a dot at the intercept and slope that the "
        "sliders set. Right: the curve that they give, among the observed outcomes."
    )
    live = vega.picture(about, sliders, [*data, vega.table("contours", rings)], surface, curve)
    show_explorer(live, still, description)


def explore_threshold(
    observed: ArrayLike, probability: ArrayLike, threshold: float = 0.5, *, event: object = None
) -> None:
    """Move the threshold, and watch the confusion matrix and its point on the ROC curve.

    The arguments are those of `lk.confusion`.

    Examples
    --------
    >>> explore_threshold([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9])  # doctest: +SKIP
    """
    matrix = confusion(observed, probability, threshold, event=event)
    curve = roc(observed, probability, event=event)

    still = Figure(figsize=(8, 3.8), layout="constrained")
    left, right = still.subplots(1, 2)
    classification.confusion(matrix, "row", ax=left)
    classification.roc(curve, threshold, ax=right).set_title("")
    description = (
        f"At threshold {threshold:.3g} the confusion matrix has {matrix.tn} true negatives, "
        f"{matrix.fp} false positives, {matrix.fn} false negatives and {matrix.tp} true "
        f"positives. Beside it a dot on the ROC curve marks sensitivity "
        f"{matrix.sensitivity:.2f} and false positive rate {matrix.false_positive_rate:.2f}."
    )

    # Only the counts at the slider's stops are saved, so no row of the data is, however many.
    cuts, stops = curve.cuts, np.union1d(np.arange(201) / 200, threshold)
    rows = cuts.row_at(stops)
    cells = dict(zip(("tn", "fp", "fn", "tp"), (count[rows] for count in cuts.cells), strict=True))
    drawn = np.union1d(rows, np.linspace(0, len(cuts.tp) - 1, 600).round().astype(int))
    line = pd.DataFrame({"x": cuts.fp / cuts.non_events, "y": cuts.tp / cuts.events}).iloc[drawn]
    data = vega.counts_data(pd.DataFrame({"threshold": stops, **cells}))
    data.append(vega.table("roc", line.round(4)))
    sliders = {"threshold": {"value": float(threshold), "min": 0, "max": 1, "step": 0.005}}
    about = "The confusion matrix at the slider's threshold, and its point on the ROC curve."
    live = vega.picture(about, sliders, data, vega.matrix(matrix.event), vega.roc(curve.auc))
    show_explorer(live, still, description)
