"""What a report asks of a fit, whether it is ours or one of statsmodels' other kinds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from logitkit.analysis.summary import tidy
from logitkit.arguments import check_choice
from logitkit.display import interval
from logitkit.errors import LogitkitError
from logitkit.model import Model, as_model, named_models
from logitkit.model.foreign import KINDS, event_words, kind_of
from logitkit.model.foreign_terms import ForeignTerms, read_terms


@dataclass(frozen=True, eq=False)
class Fit:
    """`events` counts, in each row, the outcome of each comparison. Only a multinomial fit has
    several comparisons, and an ordinal one has no single event to count."""

    model: Any
    method: str
    title: str
    kind: str
    response: str
    outcomes: list[Any]
    events: dict[Any, np.ndarray]
    trials: np.ndarray
    weights: np.ndarray

    def only(self, labels: list[str]) -> "Fit":
        return replace(self, model=self.model.only(labels))

    def _places(self, labels: list[str], outcomes: list[Any]) -> list[int]:
        design, order = self.model.design, list(self.events)
        starts = [order.index(outcome) * len(design.columns) for outcome in outcomes]
        return [start + j for start in starts for j in design.positions(labels)]

    def coefficients(self, level: float) -> dict[tuple[Any, str], np.ndarray]:
        """For each comparison and term, a row a coefficient: the estimate, its limits and p."""
        if self.method == "wald":
            columns = self.model.estimates.wald(level)
        else:
            columns = tidy(self.model, method=self.method, level=level)
        rows = np.transpose([columns[c] for c in ("estimate", "conf_low", "conf_high", "p_value")])
        terms = self.model.design.terms
        return {
            (o, label): rows[self._places([label], [o])] for o in self.events for label in terms
        }

    def test(self, labels: list[str], outcomes: list[Any]) -> float:
        """The p-value for all the coefficients of these terms in these comparisons."""
        places = self._places(labels, outcomes)
        if self.method == "wald":
            return self.model.estimates.joint_test(places)[1]
        return float(chdtrc(len(places), self.model.refit_without(places)))

    def event(self, response: str, outcomes: list[Any]) -> str:
        """The event in words, under the user's names for the outcome and its values."""
        if self.kind:
            return event_words(self.kind, response, outcomes)
        if self.model.event_label.startswith(f"{self.response} = "):
            return f"{response} = {outcomes[-1]}"
        return self.model.event_label if response == self.response else response

    def how(self, level: float) -> str:
        kind, tests = ("Wald", "Wald") if self.method == "wald" else ("profile", "likelihood-ratio")
        return (
            f"{self.title}; {interval(level, kind)}s and {tests} tests{self.model.estimates.remark}"
        )

    def rows_used(self, names: Mapping[Any, str]) -> str:
        model = self.model
        complete = len(model.informative) if self.kind else len(model.X)
        lost = (model.given if self.kind else len(model.source)) - complete
        text = f"Rows used: {len(model.X):,}"
        text += f", holding {self.trials.sum():,.0f} trials" * bool((self.trials != 1).any())
        causes = ", ".join(f"{names.get(name, name)} {n:,}" for name, n in model.dropped.items())
        text += f". Dropped: {f'{lost:,}' if lost else 'none'}"
        text += (
            f" (missing values: {causes})."
            if causes
            else " (a count or weight of 0)."
            if lost
            else "."
        )
        if idle := complete - len(model.X):
            text += f" A further {idle:,} are in sets with only one outcome, which say nothing."
        return text


def named_fits(models: Any, method: str | None) -> dict[str, Fit]:
    """One fit, or a list or dict of them, each with its column's name. All are on the same rows."""
    if isinstance(models, list | tuple):
        models = {f"Model {k}": model for k, model in enumerate(models, start=1)}
    elif not isinstance(models, Mapping):
        models = {"Adjusted": models}
    if method is not None:
        check_choice("method", method, ["wald", "profile"])
    read = {str(k): read_terms(m, method) if kind_of(m) else as_model(m) for k, m in models.items()}
    if (ours := [m for m in read.values() if isinstance(m, Model)]) or not read:
        named_models(ours)
    fits = {name: _fit(model, method) for name, model in read.items()}
    (name, first), *others = fits.items()
    for other_name, other in others:
        if not first.model.index.equals(other.model.index) or not _same_outcomes(first, other):
            raise LogitkitError(
                f'"{name}" and "{other_name}" differ in their rows ({len(first.trials):,} and '
                f"{len(other.trials):,}) or their outcome, so they can't share a table. Drop the "
                "incomplete rows first, then fit both to that one table with the same event."
            )
    return fits


def _same_outcomes(first: Fit, other: Fit) -> bool:
    ours, theirs = (fit.model.y if fit.kind else fit.model.events for fit in (first, other))
    return list(first.events) == list(other.events) and np.array_equal(ours, theirs)


def _fit(model: Model | ForeignTerms, method: str | None) -> Fit:
    if isinstance(model, Model):
        title = "Logistic regression" + " with Firth’s penalty" * model.firth
        title += "".join(f", with {factor.label}" for factor in model.design.offsets)
        if model.sampling and model.sampling.is_survey:
            title += f" for a survey ({model.sampling.words})"
        method, events = method or ("profile" if model.firth else "wald"), {"": model.events}
        about = title, "", model.response, [model.event]
        return Fit(model, method, *about, events, model.trials, model.sizes / model.trials)
    fit, peer, ones = model.fit, model.fit.result.model, np.ones(len(model.y))
    title = KINDS[fit.kind] + ", with an offset" * bool(np.any(getattr(peer, "offset", 0)))
    title += ", with weights" * (getattr(peer, "weights", None) is not None)
    events = {"": ones * (np.nan if fit.kind == "OrderedModel" else model.y)}
    if fit.kind == "MNLogit":
        events = {name: ones * (model.y == k) for k, name in enumerate(fit.outcomes) if k}
    return Fit(model, "wald", title, fit.kind, fit.response, fit.outcomes, events, ones, ones)


def counted(fit: Fit, outcome: Any, groups: np.ndarray) -> pd.DataFrame:
    """For each group of rows: its size, its events, and their share under any survey weights."""
    parts = fit.trials, fit.events.get(outcome, fit.trials * np.nan)
    n, events = (np.bincount(groups, part) for part in parts)
    total, weighted = (np.bincount(groups, part * fit.weights) for part in parts)
    with np.errstate(invalid="ignore"):
        return pd.DataFrame({"n": n, "events": events, "share": weighted / total})
