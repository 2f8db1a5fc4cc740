"""One coefficient as an odds ratio or as a change in probability, where it can be read alone."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from logitkit.analysis.summary import about, tidy
from logitkit.display import interval, table
from logitkit.errors import LogitkitError, ticked
from logitkit.formula.design import Term
from logitkit.formula.names import resolve
from logitkit.model import Model, as_model

INSTEAD = (
    "Compare two profiles with lk.contrast, or average over the rows with lk.marginal_effects."
)


def odds_ratio(
    model: Any, term: str | None = None, per: float = 1, *, level: float = 0.95, method: Any = None
) -> pd.DataFrame:
    """The odds ratio exp(per * b), for rows that are alike in the other predictors.

    Parameters
    ----------
    model, level
        As in `tidy`.
    term
        A term or one of its coefficients. A variable that is in several terms has no single odds
        ratio, and is refused. By default, every term that has one.
    per
        The size of the increase in a numeric term. A level is compared with its baseline.
    method
        "wald" or "profile" limits. By default Wald's or, for a Firth fit, the profile's.

    Returns
    -------
    DataFrame
        A row a coefficient: `estimate`, `conf_low` and `conf_high`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("is_fraud ~ transaction_amount + is_foreign", lk.load("sim_fraud"))
    >>> odds_ratio(model, "transaction_amount", per=100)["estimate"].round(2).to_dict()
    {'transaction_amount': 1.47}
    """
    b, note = _read_alone(as_model(model), term, per, level, method)
    with np.errstate(over="ignore"):
        return table(np.exp(b), note=f"Odds ratios {note}", **b.attrs | {"scale": "odds ratio"})


def shift(
    model: Any,
    baseline: float | None = None,
    term: str | None = None,
    per: float = 1,
    *,
    level: float = 0.95,
) -> pd.DataFrame:
    """The change in probability, logistic(logit(baseline) + b) - baseline.

    Parameters
    ----------
    baseline
        The probability before the change, taken as known. By default, the share of events in the
        rows of the fit, weighted if they are a survey's.
    model, term, per, level
        As in `odds_ratio`.

    Returns
    -------
    DataFrame
        A row a coefficient: the change as `estimate`, its limits, and the `probability` reached.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("is_fraud ~ transaction_amount + is_foreign", lk.load("sim_fraud"))
    >>> shift(model, 0.02, "is_foreign")["probability"].round(3).to_dict()
    {'is_foreign': 0.09}
    """
    model = as_model(model)
    baseline = model.share if baseline is None else baseline
    if not isinstance(baseline, Real) or not 0 < float(baseline) < 1:
        raise LogitkitError(
            f"The baseline is a probability between 0 and 1, such as 0.3. Got {baseline!r}."
        )
    b, note = _read_alone(model, term, per, level)
    reached = expit(logit(baseline) + b)
    change = (reached - baseline).assign(probability=reached["estimate"])
    note = f"Changes in probability from {baseline:.4g}, {note}"
    return table(change, note=note, **b.attrs | {"scale": "shift in probability"})


def divide_by_4(
    model: Any, term: str | None = None, per: float = 1, *, level: float = 0.95
) -> pd.DataFrame:
    """b / 4: a bound on the change in probability, and close to it for probabilities near a half.

    Parameters
    ----------
    model, term, per, level
        As in `odds_ratio`.

    Returns
    -------
    DataFrame
        With the rows and columns of `odds_ratio`.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> divide_by_4(model, "age", per=10)["estimate"].round(3).to_dict()
    {'age': 0.087}
    """
    b, note = _read_alone(as_model(model), term, per, level)
    note = f"Bounds on the change in probability, b / 4, {note}"
    return table(b / 4, note=note, **b.attrs | {"scale": "shift in probability"})


def find(model: Model, name: str) -> tuple[str, list[int]]:
    """The term that a name refers to, and the positions of the coefficients that it names."""
    label, homes, columns = resolve(model.design, name)
    if label in model.design.terms or label in model.design.columns:
        return (homes[0] if homes else label), columns
    first, *others = model.design.terms[homes[0]].factors
    if len(homes) == 1 and not others and first.expression.is_declared_factor:
        return homes[0], columns
    advice = f"For the units of that term, name `{homes[0]}`. " * (len(homes) == 1)
    raise LogitkitError(
        f"`{name}` enters the model through {ticked(homes, ' and ')}, so it has no coefficient of "
        f"its own. {advice}{INSTEAD}"
    )


def estimates(
    model: Model, wanted: dict[str, list[int]], per: float, level: float, method: Any = None
) -> tuple[pd.DataFrame, str]:
    """What `find` found, times `per` and with its limits, and the name of that kind of interval."""
    if not isinstance(per, Real) or not np.isfinite(float(per)) or per == 0:
        raise LogitkitError(f"`per` is the size of a change, such as 10. Got {per!r}.")
    for label in wanted:
        term = model.design.terms.get(label)
        if per != 1 and (term is None or all(factor.levels for factor in term.factors)):
            raise LogitkitError(
                f"`{label}` has no units, so per={per} means nothing. Leave it out."
            )
    # Firth's fit is for lopsided likelihoods, where a symmetric interval would mislead.
    method = method or ("profile" if model.firth else "wald")
    rows = tidy(model, method=method, level=level).iloc[sum(wanted.values(), [])]
    low, high = np.sort(per * rows[["conf_low", "conf_high"]].to_numpy()).T
    columns = {"estimate": per * rows["estimate"], "conf_low": low, "conf_high": high}
    b = table(columns, **about(model, "log odds", rows.attrs["method"], level))
    return b, interval(level, b.attrs["method"])


def is_comparison(term: Term) -> bool:
    """Whether each factor is one number, or levels that are measured from a baseline."""
    pairs = zip(term.factors, term.every_level, strict=True)
    return all(not every if factor.levels else factor.width == 1 for factor, every in pairs)


def obstacle(model: Model, label: str) -> str:
    """Why a term's coefficients are not log odds ratios that hold everywhere. Empty if they are."""
    terms = model.design.terms
    if label not in terms:
        return "The intercept is the log odds of one profile, and compares nothing."
    for name in terms[label].variables:
        if len(homes := model.design.terms_with(name) + model.design.offsets_with(name)) > 1:
            return f"`{name}` is in {ticked(homes, ' and ')}, so it has no single odds ratio."
    if len(terms[label].factors) > 1:
        return f"`{label}` is an interaction, so each part's odds ratio depends on the other."
    if terms[label].factors[0].width > 1:
        return f"The columns of `{label}` draw one curve together, and mean nothing apart."
    if not is_comparison(terms[label]):
        return f"With no intercept, the coefficients of `{label}` are not measured from a baseline."
    return ""


def compared(step: float | None, baselines: dict[Any, Any]) -> str:
    """Say in a table's note what its rows compare: a step in a number, a level with a baseline."""
    against = ", ".join(f"{name} = {level}" for name, level in baselines.items())
    parts = [f"for a change of {step:+.4g}" if step else "", against and f"against {against}"]
    return " or ".join(filter(None, parts))


def _read_alone(
    model: Model, name: str | None, per: float, level: float, method: Any = None
) -> tuple[Any, str]:
    """The wanted coefficients with their limits, and a note on what they compare."""
    if name is None and per != 1:
        raise LogitkitError(f'Name the term that per={per} applies to, as in term="age".')
    wanted = dict(find(model, term) for term in (model.design.terms if name is None else [name]))
    obstacles = {label: why for label in wanted if (why := obstacle(model, label))}
    if len(obstacles) == len(wanted):
        why = next(iter(obstacles.values()), "")
        raise LogitkitError(f"{why} {INSTEAD}" if why else "The model has no predictors. Add one.")

    labels = [label for label in wanted if label not in obstacles]
    b, kind = estimates(model, {label: wanted[label] for label in labels}, per, level, method)
    b.attrs["left_out"] = list(obstacles)
    factors = [model.design.terms[label].factors[0] for label in labels]
    step = None if all(factor.levels for factor in factors) else per
    changes = compared(step, {f.short_label: f.levels[0] for f in factors if f.levels})
    note = f"{changes}. {kind}s{model.estimates.remark}. Event: {model.event_label}."
    if obstacles:
        note += f" Left out, having no single odds ratio: {', '.join(obstacles)}."
    return b, note
