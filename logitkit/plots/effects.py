"""A model's fitted curve, with the outcomes that it was fitted to."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import expit

from logitkit.analysis.contrasts import typical
from logitkit.arguments import check_choice
from logitkit.display import interval
from logitkit.errors import LogitkitError
from logitkit.formula.names import find_variable
from logitkit.model import Model, as_model
from logitkit.plots.canvas import (
    axes,
    finish,
    group_look,
    name_ticks,
    spaced,
)
from logitkit.plots.style import EVENT, FITTED, NON_EVENT, OBSERVED

_MOST_GROUPS = 12


def fitted_curve(
    model: Any,
    predictor: str,
    *,
    by: str | None = None,
    at: Mapping[str, Any] | None = None,
    scale: str = "probability",
    points: bool = True,
    level: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """Draw the model's prediction along one predictor, with a pointwise Wald band.

    Parameters
    ----------
    model, predictor
        The fitted model, and the column to vary. Categories get a point and an interval each.
    by
        A second column: a curve for each of its values or, if they are many, for its quartiles.
    at
        Values for the other predictors, which otherwise are those of `lk.typical`. The figure
        states them. A list given for `by` chooses its curves.
    scale
        "probability" or "log_odds".
    points
        On the probability scale, also draw the outcomes.
    level
        The confidence level.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("y ~ x", lk.load("sim_curve"))
    >>> fitted_curve(model, "x").get_xlabel()
    'x'
    """
    check_choice("scale", scale, ["probability", "log_odds"])
    model = as_model(model)
    at = {find_variable(model.design, name): value for name, value in (at or {}).items()}
    variables, predictor = model.design.variables, find_variable(model.design, predictor)
    by = None if by is None else find_variable(model.design, by)
    if by == predictor or any(np.size(at[name]) != 1 for name in set(at) - {by, predictor}):
        raise LogitkitError("Only `predictor` and one other column, named as `by`, can vary.")
    levels, column = model.design.levels.get(predictor), model.column(predictor)
    values = levels or np.linspace(float(column.min()), float(column.max()), 200).tolist()
    values = list(np.ravel(at.pop(predictor))) if predictor in at else values
    groups = [None] if by is None else _groups(model, by, at.pop(by, None))
    to_scale, ax = expit if scale == "probability" else np.asarray, axes(ax)

    profiles = typical(model, **at, **{predictor: values})
    for position, group in enumerate(groups):
        rows = profiles if by is None else profiles.assign(**{by: group})
        log_odds, std_error = model.at(rows)
        limits = model.estimates.limits(log_odds, std_error, level).values()
        middle, low, high = map(to_scale, (log_odds, *limits))
        look = {"color": FITTED} if by is None else group_look(position)
        label = None if by is None else f"{by} = {_short(group)}"
        if levels:
            x = np.arange(len(values)) + 0.4 * (position - (len(groups) - 1) / 2) / len(groups)
            ax.vlines(x, low, high, look["color"])
            ax.plot(x, middle, "o", color=look["color"], label=label)
            name_ticks(ax.xaxis, values)
            ax.set_xlim(-0.5, len(values) - 0.5)
        else:
            ax.fill_between(values, low, high, color=look["color"], alpha=0.15, linewidth=0)
            ax.plot(values, middle, label=label, **look)
    if points and scale == "probability" and not levels:
        draw_outcomes(ax, model, column.to_numpy(dtype=float))
    held = [f"{v} = {_short(profiles[v].iloc[0])}" for v in variables if v not in (predictor, by)]
    x_label = f"{predictor}\n{fill('at ' + ', '.join(held), 70)}" if held else predictor
    y_label = "Probability" if scale == "probability" else "Log odds"
    y_label += f"\n({interval(level, 'Wald')}{model.estimates.remark})"
    finish(ax, x_label, y_label, model.event_label)
    if legend := ax.get_legend():
        legend.set_bbox_to_anchor((0, 0.07, 1, 0.86))  # clear of the outcomes at 0 and 1
    return ax


def _groups(model: Model, by: str, chosen: Any) -> list[Any]:
    if chosen is not None:
        groups = list(chosen) if np.ndim(chosen) else [chosen]
    elif by in model.design.levels:
        groups = model.design.levels[by]
    else:
        column = model.column(by)
        many = column.nunique() > 5
        groups = sorted(set(np.quantile(column, [0.25, 0.5, 0.75]) if many else column.unique()))
    if len(groups) > _MOST_GROUPS:
        raise LogitkitError(
            f"`{by}` would give {len(groups)} curves, too many to read. Choose up to "
            f'{_MOST_GROUPS}, with at={{"{by}": [...]}}.'
        )
    return groups


def _short(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


def draw_outcomes(ax: Axes, model: Model, x: np.ndarray) -> None:
    """Draw single outcomes as ticks at 0 and 1, and groups of trials as their share of events."""
    rows = np.argsort(x)[spaced(len(x))]
    x, share = x[rows], (model.events / model.trials)[rows]
    if np.isin(share, (0, 1)).all():
        for y, colour in ((0, NON_EVENT), (1, EVENT)):
            alpha = np.clip(300 / len(x), 0.15, 1)
            ax.plot(x[share == y], share[share == y], "|", color=colour, ms=9, alpha=alpha)
    else:
        size = model.trials[rows] / model.trials.max()
        ax.scatter(x, share, s=10 + 60 * size, color=OBSERVED, linewidth=0, zorder=3)
