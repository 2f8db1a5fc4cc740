"""A statsmodels fit in our own terms and levels, with as much of `Model` as a report needs."""

import re
import warnings
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula.columns import quoted, standard
from logitkit.formula.design import Design
from logitkit.formula.learning import learn_design
from logitkit.formula.parsing import parse
from logitkit.model.estimates import Estimates
from logitkit.model.foreign import Foreign, read_foreign


@dataclass(frozen=True, eq=False)
class ForeignTerms:
    """`design` and `X` have no intercept. A multinomial fit has `estimates` of each column for
    each outcome but the baseline in turn. `y` is each row's place in `fit.outcomes`.

    `informative` marks, among the complete rows, those that were used: a conditional fit learns
    nothing from a set with only one outcome.
    """

    fit: Foreign
    design: Design
    X: np.ndarray
    y: np.ndarray
    index: pd.Index
    estimates: Estimates
    informative: np.ndarray
    given: int
    dropped: dict[str, int]

    def only(self, labels: list[str]) -> "ForeignTerms":
        """The same kind of fit, on the same rows, with just these terms."""
        peer, result, kind = self.fit.result.model, self.fit.result, self.fit.kind
        X, keep = self.X[:, self.design.positions(labels)], self.informative
        spread, constant = X.std(axis=0), kind in ("MNLogit", "GEE")
        exog = np.column_stack([np.ones((len(X), int(constant))), (X - X.mean(axis=0)) / spread])
        names = "offset", "groups", "time", "weights", "dep_data"
        options = {k: np.asarray(v)[keep] for k in names if np.ndim(v := getattr(peer, k, 0))}
        how: dict[str, Any] = {"method": "newton", "maxiter": 100, "disp": False}
        if kind == "GEE":
            options |= {"family": peer.family, "cov_struct": copy(peer.cov_struct)}
            options["update_dep"] = peer.update_dep
            how = {"cov_type": result.cov_type, "maxiter": 500}
        elif self.fit.errors:
            given = {k: v for k, v in result.cov_kwds.items() if k in ("groups", "use_correction")}
            how |= {"cov_type": result.cov_type, "cov_kwds": given}
        if kind == "OrderedModel":
            options["distr"] = "logit"
        if getattr(result, "use_t", False):
            how["use_t"] = True
        with warnings.catch_warnings(action="ignore"):  # read_foreign is the judge
            crude = read_foreign(type(peer)(self.y, exog, **options).fit(**how))
        slopes = np.eye(exog.shape[1])[constant:] / spread[:, None]
        design = _without_intercept(self.design, labels)
        return replace(self, design=design, X=X, estimates=_slopes(crude, slopes))


def read_terms(result: Any, method: str | None) -> ForeignTerms:
    """Read the fit's formula as ours, and find the combinations of its coefficients that match."""
    fit, peer = read_foreign(result, method), result.model
    frame, right = _frame(fit)
    terms = parse(f"{quoted(fit.response)} ~ {right}", [*frame.columns, fit.response]).terms
    variables = dict.fromkeys(v for term in terms for part in term for v in part.variables)
    columns = {name: standard(frame[name]) for name in variables}
    missing = frame[[name for name in (fit.response, *variables) if name in frame]].isna()
    used = ~missing.to_numpy().any(axis=1)
    if used.sum() != len(peer.exog):  # a missing group, say
        used = used & frame.index.isin(peer.data.row_labels)
    if used.sum() != len(peer.exog):
        raise LogitkitError(_UNREADABLE)
    design, X, _ = learn_design(terms, True, columns, used, np.ones(len(frame)))

    ours, theirs = X[:, 1:] - X[:, 1:].mean(axis=0), peer.exog - peer.exog.mean(axis=0)
    spread = np.hypot.reduce(ours, axis=0, initial=1e-300)
    slopes = np.linalg.lstsq(ours / spread, theirs)[0] / spread[:, None]
    if (np.abs(ours @ slopes - theirs).max(axis=0) > 1e-7 * np.abs(peer.exog).max(axis=0)).any():
        raise LogitkitError(_UNREADABLE)
    for term in design.terms.values():  # a column may have been given other units since the fit
        is_number = all(not factor.levels and factor.width == 1 for factor in term.factors)
        if is_number and not np.isclose(slopes[term.columns.start - 1], 1).any():
            raise LogitkitError(_UNREADABLE)

    y, keep = np.asarray(peer.endog).astype(int), np.ones(len(X), dtype=bool)
    if fit.kind == "ConditionalLogit":
        keep = pd.Series(y).groupby(np.asarray(peer.groups)).transform("var").to_numpy() > 0
    dropped = {str(name): int(count) for name, count in missing.sum().items() if count}
    design, index = _without_intercept(design, list(design.terms)), frame.index[used][keep]
    rows = X[keep, 1:], y[keep], index
    return ForeignTerms(fit, design, *rows, _slopes(fit, slopes), keep, len(frame), dropped)


_UNREADABLE = (
    "The terms of that fit can't be rebuilt from its data, which may have changed since. Make each "
    "transform a column, drop the incomplete rows, and fit it again. Or use lk.tidy."
)


def _frame(fit: Foreign) -> tuple[pd.DataFrame, str]:
    """The data and the right side of the formula. With no formula, each column is a term."""
    peer = fit.result.model
    if isinstance(getattr(peer, "formula", None), str):
        return pd.DataFrame(peer.data.frame), peer.formula.partition("~")[2]
    names = [str(name) for name in peer.exog_names][: peer.exog.shape[1]]
    frame = pd.DataFrame(peer.exog, peer.data.row_labels, names).loc[:, np.ptp(peer.exog, 0) > 0]
    if built := [
        name for name in frame if any(sign in str(name) for sign in (":", "**", "^", ")["))
    ]:
        raise LogitkitError(
            f"`{built[0]}` looks like part of an interaction or a curve, which has no single odds "
            f"ratio. Make the fit with {fit.kind}.from_formula, so that its terms are known."
        )
    frame = _with_factors(frame)
    return frame, " + ".join(map(quoted, frame))


def _with_factors(frame: pd.DataFrame) -> pd.DataFrame:
    """Join indicators such as g[T.b] and g[T.c], or g_b and g_c, into the factor that they code."""
    families: dict[str, dict[Any, str]] = {}
    for name in frame:
        parts = re.fullmatch(r"(.+?)\[T\.(.*)\]", name) or re.fullmatch(r"(.+)_(.+)", name)
        if parts and parts[1] not in frame and frame[name].isin((0, 1)).all():
            families.setdefault(parts[1], {})[name] = parts[2]
    for factor, members in families.items():
        flags, first = frame[list(members)].to_numpy(), next(iter(members))
        if (len(members) > 1 or "[T." in first) and flags.sum(axis=1).max() == 1:
            codes = (flags @ np.arange(1, len(members) + 1)).astype(int)
            values = pd.Categorical.from_codes(codes, ["(baseline)", *members.values()])
            frame.insert(frame.columns.get_loc(first), factor, values)
            frame = frame.drop(columns=list(members))
    return frame


def _slopes(fit: Foreign, rows: np.ndarray) -> Estimates:
    """Apply `rows` to the coefficients of each outcome, and leave out any cut points."""
    if fit.kind == "MNLogit":
        return fit.combined(np.kron(np.eye(len(fit.outcomes) - 1), rows))
    return fit.combined(np.pad(rows, [(0, 0), (0, len(fit.coef) - rows.shape[1])]))


def _without_intercept(design: Design, labels: list[str]) -> Design:
    terms, names = {}, list[str]()
    for label in labels:
        start, term = len(names), design.terms[label]
        names += design.columns[term.columns]
        terms[label] = replace(term, columns=slice(start, len(names)))
    return replace(design, intercept=False, terms=terms, columns=names)
