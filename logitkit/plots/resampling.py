"""Pictures of how an estimate varies when the rows are redrawn or shuffled."""

import pandas as pd
from matplotlib.axes import Axes

from logitkit.analysis.bootstrap import Bootstrap
from logitkit.analysis.permutation import Permutation
from logitkit.arguments import check_choice
from logitkit.errors import LogitkitError
from logitkit.formula.names import find_coefficient
from logitkit.plots.canvas import axes, expect, finish
from logitkit.plots.style import FITTED, HIGHLIGHT, OBSERVED, REFERENCE


def _histogram(ax: Axes | None, draws: pd.Series, colour: str, what: str) -> Axes:
    ax, kept = axes(ax), draws.dropna()
    left_out = f" ({len(draws) - len(kept):,} more had no estimate)" * (len(kept) < len(draws))
    ax.hist(kept, bins=40, color=colour, alpha=0.45, label=f"{len(kept):,} {what}{left_out}")
    ax.locator_params("x", nbins=6)
    ax.margins(y=0.35)  # room for the legend
    return ax


def bootstrap(result: Bootstrap, term: str, *, ax: Axes | None = None) -> Axes:
    """Draw one coefficient's resamples from `lk.bootstrap`, with the percentile interval.

    Parameters
    ----------
    result : Bootstrap
    term
        The coefficient.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("y ~ x", lk.load("sim_curve"))
    >>> bootstrap(lk.bootstrap(model, reps=100, seed=1), "x").get_xlabel()
    'Coefficient of x'
    """
    expect(result, "bootstrap", "draws", "intervals")
    term = result.design.columns[find_coefficient(result.design, term)]
    ax = _histogram(ax, result.draws[term].reindex(range(result.reps)), FITTED, "resamples")
    row = result.intervals.loc[term]
    ax.axvline(row["estimate"], ymax=0.77, color=FITTED, label=f"Estimate {row['estimate']:.3g}")
    interval = f"{100 * result.level:g}% percentile interval {row['conf_low']:.3g} to "
    interval += f"{row['conf_high']:.3g}" + ", too narrow" * bool(row.get("note"))
    for limit, label in (("conf_low", interval), ("conf_high", None)):
        ax.axvline(row[limit], ymax=0.77, color=HIGHLIGHT, linestyle="--", lw=1.5, label=label)
    return finish(ax, f"Coefficient of {term}", "Resamples", result.event, "upper left")


def permutation(result: Permutation, scale: str = "deviance", *, ax: Axes | None = None) -> Axes:
    """Draw the shuffles from `lk.permute`, and mark the value that the real data gave.

    Parameters
    ----------
    result : Permutation
    scale
        "deviance" for the drop in deviance, from which the p-value comes, or "coefficient".
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("y ~ x", lk.load("sim_curve"))
    >>> permutation(lk.permute(model, "x", reps=100, seed=1), "coefficient").get_xlabel()
    'Coefficient of x'
    """
    expect(result, "permute", "statistics", "p_value")
    check_choice("scale", scale, ["deviance", "coefficient"])
    if scale == "deviance":
        draws, observed, name = result.statistics, result.statistic, "Drop in deviance from"
    elif isinstance(result.draws, pd.DataFrame):
        raise LogitkitError(f'`{result.term}` has several coefficients. Use scale="deviance".')
    else:
        draws, observed, name = result.draws, result.estimate, "Coefficient of"
    ax = _histogram(ax, draws, REFERENCE, "shuffles")
    label = f"Observed {observed:.3g}" + f", p = {result.p_value:.3g}" * (scale == "deviance")
    ax.axvline(observed, ymax=0.77, color=OBSERVED, label=label)
    return finish(ax, f"{name} {result.term}", "Shuffles", result.event, "upper right")
