"""Figures with sliders, for a notebook.

The picture is an ordinary output that the sliders replace. So a saved notebook, or a page made
from one, still shows it to someone who reads without running anything.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import expit

from logitkit.plots import classification
from logitkit.plots.canvas import finish
from logitkit.plots.effects import draw_outcomes
from logitkit.plots.likelihood import OnePredictor, draw_surface
from logitkit.plots.output import bundle
from logitkit.plots.style import HIGHLIGHT
from logitkit.scoring.classification import confusion
from logitkit.scoring.curves import roc


def _explore(
    draw: Callable[..., str], size: tuple[float, float], **ranges: dict[str, float]
) -> None:
    """Show a slider for each range, and under them what `draw(figure, *values)` draws and says."""
    import ipywidgets

    sliders = [
        ipywidgets.FloatSlider(
            description=name,
            readout_format=f".{max(0, -int(np.floor(np.log10(limits['step']))))}f",
            layout={"width": "32em", "max_width": "95%"},
            **limits,
        )
        for name, limits in ranges.items()
    ]

    def picture() -> dict[str, Any]:
        figure = Figure(figsize=size, layout="constrained")
        data, metadata = bundle(figure, draw(figure, *(slider.value for slider in sliders)))
        return {"obj": data, "metadata": metadata, "raw": True}

    if not os.environ.get("LOGITKIT_STILL"):  # set to store a chapter: saved sliders are dead ones
        display(ipywidgets.VBox(sliders))
    first = picture()
    shown = display(first.pop("obj"), display_id=True, **first)
    for slider in sliders:
        slider.observe(lambda _: shown.update(**picture()), "value")


def _range(start: float, low: float, high: float) -> dict[str, float]:
    """Some hundreds of steps of a round size, so that the slider shows exactly what it holds."""
    step = 10 ** np.floor(np.log10((high - low) / 100))
    value, low, high = (float(np.round(v / step) * step) for v in (start, low, high))
    return {"value": value, "min": low, "max": high, "step": float(step)}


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
    _explore(
        lambda figure, *values: _draw_curve(figure.subplots(), fit, *values),
        (6.4, 3.6),
        Intercept=_range(intercept, -furthest, furthest),
        Slope=_range(slope, -steepest, steepest),
    )


def explore_likelihood(model: Any) -> None:
    """Walk over the likelihood surface of a one-predictor model, with each point's curve beside it.

    Examples
    --------
    >>> import logitkit as lk
    >>> explore_likelihood(lk.fit("y ~ x", lk.load("sim_curve")))  # doctest: +SKIP
    """
    fit = OnePredictor(model)
    low, high = fit.estimate - 6 * fit.std_error, fit.estimate + 6 * fit.std_error
    surface = fit.surface(low, high)

    def draw(figure: Figure, intercept: float, slope: float) -> str:
        left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.08})
        draw_surface(left, fit, surface, low, high)
        left.plot(intercept, slope, "o", color=HIGHLIGHT, ms=9, label="Your choice", clip_on=False)
        finish(left, "Intercept", f"Slope of {fit.name}", legend="upper right")
        peak, curve = fit.model.log_likelihood, _draw_curve(right, fit, intercept, slope)
        return (
            f"Left: contours of the log-likelihood around its peak, {peak:,.1f}, and a dot at the "
            f"chosen coefficients. Right: {curve}"
        )

    start = fit.estimate + np.array([2.5, -3.5]) * fit.std_error
    _explore(
        draw,
        (9, 3.7),
        Intercept=_range(start[0], low[0], high[0]),
        Slope=_range(start[1], low[1], high[1]),
    )


def explore_threshold(
    observed: ArrayLike, probability: ArrayLike, threshold: float = 0.5, *, event: object = None
) -> None:
    """Move the threshold, and watch the confusion matrix and its point on the ROC curve.

    The arguments are those of `lk.confusion`.

    Examples
    --------
    >>> explore_threshold([0, 1, 0, 1], [0.2, 0.4, 0.6, 0.9])  # doctest: +SKIP
    """
    confusion(observed, probability, threshold, event=event)  # refuse before any slider appears
    curve = roc(observed, probability, event=event)

    def draw(figure: Figure, threshold: float) -> str:
        left, right = figure.subplots(1, 2)
        matrix = confusion(observed, probability, threshold, event=event)
        classification.confusion(matrix, "row", ax=left)
        classification.roc(curve, threshold, ax=right).set_title("")
        return (
            f"At threshold {threshold:.3g} the confusion matrix has {matrix.tn} true negatives, "
            f"{matrix.fp} false positives, {matrix.fn} false negatives and {matrix.tp} true "
            f"positives. Beside it a dot on the ROC curve marks sensitivity "
            f"{matrix.sensitivity:.2f} and false positive rate {matrix.false_positive_rate:.2f}."
        )

    _explore(draw, (8, 3.8), Threshold={"value": threshold, "min": 0, "max": 1, "step": 0.005})
