"""Put a coefficient into a sentence that is true of it, or say why none would be."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit

from logitkit.analysis.contrasts import levels_of
from logitkit.analysis.effects import INSTEAD, estimates, find, is_comparison, obstacle
from logitkit.display import Result
from logitkit.errors import LogitkitError, listing
from logitkit.formula.design import Factor
from logitkit.formula.names import resolve
from logitkit.model import Model, as_model

_LOG = re.compile(r"(np\.)?log(?P<base>2|10)?\(_\d+_\)")


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Result):
    """The `text` has a line for each coefficient."""

    text: str
    event: str
    method: str

    def _sentences(self) -> list[str]:
        return self.text.split("\n")


def explain(model: Any, term: str, per: float = 1, *, level: float = 0.95) -> Explanation:
    """Say in English what a coefficient means: in odds, as an association, with its interval.

    A term that is also part of an interaction gets the condition under which its coefficient
    holds. A log is read per doubling. One power of a polynomial has no such sentence, and is
    refused.

    Parameters
    ----------
    model, term, per, level
        As in `odds_ratio`. "Intercept" and two-way interactions are understood too.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("switch ~ distance + log(arsenic)", lk.load("wells"))
    >>> explain(model, "distance", per=100)  # doctest: +NORMALIZE_WHITESPACE
    Among observations with the same arsenic, the estimated odds of switch = yes are 0.375 times
    as high where distance is higher by 100 (95% Wald interval 0.305 to 0.462).
    """
    model = as_model(model)
    terms, (name, homes, _) = model.design.terms, resolve(model.design, term)
    alone = name in model.design.variables and name not in terms and len(homes) == 1
    if alone and _log_base(terms[homes[0]].factors[0]) and per == 1:
        term = homes[0]  # `income` for `log(income)`, which is read in income's own terms
    label, positions = find(model, term)
    limits, kind = estimates(model, {label: positions}, per, level)
    b, facts = limits.to_numpy(), (model.event_label, limits.attrs["method"])
    if label not in terms:
        return Explanation(_intercept(model, b[0], kind), *facts)

    factors, condition = terms[label].factors, _condition(model, label)
    # `per` is the change in the first numeric factor. Any other changes by its natural unit.
    first = next((factor for factor in factors if not factor.levels), None)
    options = [_comparisons(model, factor, per if factor is first else 1) for factor in factors]
    # In the design's columns the first factor varies fastest.
    comparisons = [combination[::-1] for combination in product(*options[::-1])]
    fixed = [str(name) for name in model.design.variables if name not in terms[label].variables]
    opening = f"Among observations with the same {_and(fixed)}, the" if fixed else "The"

    lines = []
    for j, values in zip(positions, b, strict=True):
        phrases, scales = zip(*comparisons[j - terms[label].columns.start], strict=True)
        with np.errstate(over="ignore"):
            ratio, low, high = np.exp(values * np.prod(scales))
        claim = f"odds of {model.event_label} are {_ratio(ratio)} times as high"
        if len(factors) > 1:
            pair = phrases[0].replace(" as where", " against")
            claim = f"odds ratio of {model.event_label} (where {pair}) is {_ratio(ratio)}"
            claim += " times as large"
        interval = f"{kind} {_ratio(low)} to {_ratio(high)}{model.estimates.remark}"
        line = f"{opening} estimated {claim} where {phrases[-1]} ({interval}).{condition}"
        unsettled = " The interval includes 1: the direction is unsettled." * bool(low < 1 < high)
        lines.append(line + unsettled)
    return Explanation("\n".join(lines), *facts)


def _comparisons(model: Model, factor: Factor, per: float) -> list[tuple[str, float]]:
    """For each of a factor's columns, what it compares and the multiple of b that does so."""
    label, name = factor.short_label, factor.expression.variables[0]
    if factor.levels:
        baseline, *others = (f"{label} = {listing([level])}" for level in factor.levels)
        return [(f"{other} as where {baseline}", 1) for other in others]
    if per == 1 and factor.expression.is_column and levels_of(model, name) == [0, 1]:
        return [(f"{label} = 1 as where {label} = 0", 1)]
    if per == 1 and (base := _log_base(factor)):
        return [(f"{name} is twice as large", np.log(2) / np.log(base))]
    return [(f"{label} is {'higher' if per > 0 else 'lower'} by {abs(per):,.10g}", 1)]


def _condition(model: Model, label: str) -> str:
    """Where the term's coefficients hold, if not everywhere. Refuses if that can't be said."""
    terms = model.design.terms
    own, variables = set(terms[label].factors), set(terms[label].variables)
    larger = [term for term in terms.values() if own < set(term.factors)]
    partners = [
        f for f in model.design.factors if f not in own and any(f in t.factors for t in larger)
    ]
    tangled = any(
        f not in own and variables & set(f.expression.variables) for f in model.design.factors
    )
    comparisons = all(map(is_comparison, [terms[label], *larger]))
    if tangled or len(own) > 2 or _overlap([*own, *partners]) or not comparisons:
        raise LogitkitError(
            f"{obstacle(model, label)} No sentence about `{label}` alone would be true. {INSTEAD}"
        )
    return f" This holds only where {_at_zero(model, partners)}" if partners else ""


def _intercept(model: Model, b: np.ndarray, kind: str) -> str:
    factors = model.design.factors
    if _overlap(factors) or not all(map(is_comparison, model.design.terms.values())):
        raise LogitkitError(
            "In this model the intercept is not the log odds of any simple profile. "
            "Choose one with lk.typical, and pass it to lk.predict."
        )
    p, low, high = expit(b)
    with np.errstate(over="ignore"):
        odds = np.exp(b[0])
    return (
        f"The estimated odds of {model.event_label} are {odds:.3g}, a probability of {p:.3g} "
        f"({kind} {low:.3g} to {high:.3g}{model.estimates.remark})"
        + (f", where {_at_zero(model, factors)}" if factors else ".")
    )


def _at_zero(model: Model, factors: list[Factor]) -> str:
    """Describe the rows in which these factors' columns are all zero, and say if there are none."""
    conditions, outside = [], []
    for factor in factors:
        zero = factor.levels[0] if factor.levels else 0
        conditions.append(f"{factor.short_label} = {listing([zero])}")
        if not factor.levels:
            columns = {name: model.column(name) for name in factor.expression.variables}
            values = factor.expression.compute(columns)
            if not values.min() <= 0 <= values.max():
                outside.append(conditions[-1])
    warning = f" The data do not reach {_and(outside)}, so this is an extrapolation."
    return f"{_and(conditions)}." + warning * bool(outside)


def _overlap(factors: list[Factor]) -> bool:
    names = [name for factor in factors for name in factor.expression.variables]
    return len(set(names)) < len(names)


def _log_base(factor: Factor) -> float | None:
    match = _LOG.fullmatch(factor.expression.code)
    return float(match["base"] or np.e) if match else None


def _ratio(value: float) -> str:
    """Three significant digits, or as many more as it takes to show the distance from 1."""
    extra = -np.floor(np.log10(abs(value - 1))) if 0 < abs(value - 1) < 0.1 else 0
    return f"{value:.{int(max(extra + 1, 3))}f}" if extra else f"{value:#.3g}".rstrip(".")


def _and(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
