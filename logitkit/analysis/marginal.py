"""Average marginal effects: what a variable means in probability, averaged over the rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from logitkit.analysis.contrasts import levels_of
from logitkit.analysis.effects import compared
from logitkit.analysis.summary import about
from logitkit.display import interval, table
from logitkit.errors import LogitkitError
from logitkit.formula.names import find_variable
from logitkit.model import Model, as_model

# An effect, and its gradient with respect to the coefficients.
Effects = dict[str, tuple[float, np.ndarray]]


def marginal_effects(
    model: Any, variable: str | None = None, *, level: float = 0.95
) -> pd.DataFrame:
    """The average change in probability that goes with each variable, through all of its terms.

    For a number, this is the slope of each row's probability, per unit of the variable itself.
    For a category or a 0/1 variable, it is the change when every row is moved from the baseline
    to a level. The standard errors are by the delta method, with the rows taken as fixed.
    A survey's rows are averaged with their weights.

    Parameters
    ----------
    model, level
        As in `tidy`.
    variable
        A column of the data. By default, every predictor. A number that enters in steps, as in
        `I(age > 50)`, has no slope: it is refused, or left out with a note.

    Returns
    -------
    DataFrame
        A row for each number and each level: `estimate`, `std_error`, `conf_low`, `conf_high`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("is_fraud ~ transaction_amount * is_foreign", lk.load("sim_fraud"))
    >>> marginal_effects(model, "is_foreign")["estimate"].round(3).to_dict()
    {'is_foreign': 0.093}
    """
    model = as_model(model)
    names = model.design.variables if variable is None else [find_variable(model.design, variable)]

    effects: Effects = {}
    step, baselines, left_out = None, {}, []
    in_offset = [name for name in names if model.design.offsets_with(name)]
    if in_offset and in_offset == names:
        raise LogitkitError(
            f"`{names[0]}` is in the offset, whose effect is assumed and not estimated. To compare "
            "two of its values, use lk.contrast."
        )
    for name in (name for name in names if name not in in_offset):
        part, levels = _Part(model, name), levels_of(model, name)
        found = part.slope() if levels is None else part.differences(levels)
        effects |= found
        if not found:
            left_out.append(str(name))
        elif levels is None:
            step = 1
        else:
            baselines[name] = levels[0]
    if not effects:
        raise LogitkitError(
            f"`{left_out[0]}` enters the model in steps, or its curve is vertical somewhere, so it "
            "has no average slope. Make its groups a column, or use lk.contrast."
            if left_out
            else "The model has no predictors, so it has no marginal effects."
        )

    estimate, gradient = (np.array(values) for values in zip(*effects.values(), strict=True))
    columns = {"estimate": estimate, "std_error": model.linear(gradient)[1]}
    columns |= model.estimates.limits(estimate, columns["std_error"], level)
    facts = about(model, "average change in probability", "delta-method", level)
    note = (
        f"Average changes in probability, {compared(step, baselines)}. "
        f"{interval(level, facts['method'])}s{model.estimates.remark}. Event: {facts['event']}."
    )
    if left_out:
        note += f" Left out, having no slope: {', '.join(left_out)}."
    if in_offset:
        note += f" Left out, being in the offset: {', '.join(map(str, in_offset))}."
    return table(columns, list(effects), note, **facts)


class _Part:
    """The columns of the design that change with one variable. Only these are built again."""

    def __init__(self, model: Model, name: Any) -> None:
        self.model, self.name, self.log_odds = model, name, model.log_odds
        self.share = model.sizes / model.sizes.sum()
        self.columns: list[int] = []
        terms = {}
        for label in model.design.terms_with(name):
            term, start = model.design.terms[label], len(self.columns)
            self.columns += term.positions
            terms[label] = replace(term, columns=slice(start, len(self.columns)))
        variables = list(dict.fromkeys(v for term in terms.values() for v in term.variables))
        names = [model.design.columns[j] for j in self.columns]
        self.design = replace(
            model.design,
            intercept=False,
            terms=terms,
            columns=names,
            variables=variables,
            offsets=(),
        )
        self.rows = pd.DataFrame({v: model.column(v) for v in variables})
        self.coef = model.coef.to_numpy()[self.columns]

    def at(self, values: Any, rows: pd.DataFrame) -> np.ndarray:
        """The columns, had the variable taken these values."""
        rows = rows.copy(deep=False)
        rows[self.name] = pd.Series(values, rows.index, dtype=rows[self.name].dtype)
        return self.design.matrix(rows)

    def differences(self, levels: list[Any]) -> Effects:
        """The mean of p with every row at a level, less the same at the baseline."""
        # With no other variable in these terms, one row speaks for all.
        rows = self.rows if self.rows.shape[1] > 1 else self.rows.iloc[:1]
        rest = self.log_odds - self.model.X[:, self.columns] @ self.coef
        means, gradients = [], []
        for level in levels:
            own = self.at(level, rows)
            p = expit(rest + own @ self.coef)
            weight = self.share * p * (1 - p)
            gradient = weight @ self.model.X
            gradient[self.columns] = weight @ own if len(own) > 1 else weight.sum() * own[0]
            means.append(self.share @ p)
            gradients.append(gradient)
        is_category = self.name in self.model.design.levels
        names = [f"{self.name}[T.{level}]" if is_category else str(self.name) for level in levels]
        changes = zip(names, np.subtract(means, means[0]), gradients - gradients[0], strict=True)
        return {name: (change, gradient) for name, change, gradient in list(changes)[1:]}

    def slope(self) -> Effects:
        """The mean of p (1 - p) times the slope of the log odds. Empty if there is no slope."""
        factors = [f for f in self.design.factors if self.name in f.expression.variables]
        stepped = any(f.levels or f.expression.steps_in(self.name) for f in factors)
        if stepped or self.name not in self.design.numeric:
            return {}
        x = self.rows[self.name].to_numpy()
        low, high = x.min(), x.max()
        if low == high:
            return {}
        if all(factor.expression.is_column for factor in factors):  # straight, so any step is exact
            derivative = self.at(1, self.rows) - self.at(0, self.rows)
        else:
            # A parabola through three points, which stay inside the data, where splines are
            # defined, and close together beside a small x, for logs.
            step = 1e-4 * (np.clip(x, 1e-8 * (high - low), high - low) if low > 0 else high - low)
            middle = np.clip(x, low + step, high - step)
            ends = np.maximum(middle - step, low), np.minimum(middle + step, high)
            below, here, above = (self.at(at, self.rows) for at in (ends[0], middle, ends[1]))
            central = (above - below) / (ends[1] - ends[0])[:, None]
            bend = (above - 2 * here + below) * ((x - middle) / step / step)[:, None]
            if np.abs(bend @ self.coef).sum() > 0.01 * np.abs(central @ self.coef).sum():
                return {}  # vertical at one end, as sqrt(x) is at 0
            derivative = central + bend
        slope = derivative @ self.coef
        p = expit(self.log_odds)
        weight = self.share * p * (1 - p)
        gradient = (weight * (1 - 2 * p) * slope) @ self.model.X
        gradient[self.columns] += weight @ derivative
        return {str(self.name): (weight @ slope, gradient)}
