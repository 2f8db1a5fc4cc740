"""Pictures of what a model says: its curve, its odds ratios and its marginal effects."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter
from scipy.special import expit

from logitkit.analysis.contrasts import typical
from logitkit.analysis.effects import odds_ratio
from logitkit.arguments import check_choice
from logitkit.display import interval
from logitkit.errors import LogitkitError, listing
from logitkit.formula.names import find_variable
from logitkit.model import Model, as_model
from logitkit.plots.canvas import (
    GUIDE,
    axes,
    event_of,
    expect,
    finish,
    group_look,
    name_ticks,
    spaced,
    with_intervals,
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


def odds_ratios(model: Any, *, method: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw odds ratios and their intervals on a log axis, where 2 and 1/2 are equally far from 1.

    Parameters
    ----------
    model
        A fitted model, or a table of odds ratios from `lk.odds_ratio` or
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
    table = model if isinstance(model, pd.DataFrame) else odds_ratio(model, method=method)
    advice = "Pass the model itself, or `lk.tidy(model, exponentiate=True)`."
    _expect_scale(table, "odds ratio", "odds_ratio", advice)
    if (table["conf_low"] < 0).any():
        raise LogitkitError(f"An odds ratio is never negative. Are those log odds? {advice}")
    ax = _forest(table.drop("Intercept", errors="ignore"), 1, ax)
    ax.set_xscale("log")
    decades = np.ptp(np.log10(ax.get_xlim()))
    steps = (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8) if decades < 0.9 else (1, 2, 5) if decades < 3 else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=steps))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    ax.xaxis.set_minor_locator(NullLocator())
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
    name_ticks(ax.yaxis, table.index)
    ax.set_ylim(len(table) - 0.5, -0.5)
    return ax
