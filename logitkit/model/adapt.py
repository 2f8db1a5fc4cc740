"""Take what a user passes as a model, ours or statsmodels', or as several to be compared."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from logitkit.display import Table
from logitkit.errors import LogitkitError, ticked
from logitkit.model.equation import Equation
from logitkit.model.fitted import Model
from logitkit.model.fitting import fit
from logitkit.model.foreign import kind_of


class Coefficients(Table):
    """A table of coefficients that can stand for its model. A copy or pickle is only a table."""

    _model: Model | None = None

    @property
    def _constructor(self) -> type[Table]:
        return Table


def is_model(given: Any) -> bool:
    """Whether this is one of our models, or a table that stands for one."""
    return isinstance(given._model if isinstance(given, Coefficients) else given, Model)


def as_model(model: Any) -> Model:
    """Return a logitkit model as it is. Refit a statsmodels one, with all of our checks."""
    if isinstance(model, Coefficients) and model._model:
        return model._model
    if isinstance(model, Model):
        return model
    if kind := kind_of(model):
        raise LogitkitError(
            f"This needs a binary model. For statsmodels' {kind}, use lk.tidy, with "
            "exponentiate=True for odds ratios, or lk.report or plots.odds_ratios."
        )
    if isinstance(model, Equation):
        raise LogitkitError(
            "A saved model has none of its rows, which this needs. It can predict new ones, with "
            "lk.predict(saved, new_rows), and has `coef`, `std_error` and `covariance`."
        )
    peer = getattr(model, "model", None)
    family = getattr(peer, "family", None) if type(peer).__name__ == "GLM" else None
    is_logit = type(peer).__name__ == "Logit" or (
        type(family).__name__ == "Binomial"
        and type(getattr(family, "link", None)).__name__.lower() == "logit"
    )
    if peer is None or not is_logit or not isinstance(getattr(peer, "formula", None), str):
        raise LogitkitError(
            "Expected a model from lk.fit, or a fitted statsmodels formula logit or binomial GLM, "
            f"as from smf.logit(...).fit(). Got {type(model).__name__}."
        )
    if getattr(model, "cov_type", "nonrobust") != "nonrobust":
        raise LogitkitError(
            f"That fit has {model.cov_type} standard errors, which logitkit would lose. Fit it "
            "without cov_type, and use lk.cluster_robust for clustered rows."
        )

    data, formula, options = peer.data.frame, peer.formula, dict[str, Any]()
    kept = np.delete(np.arange(len(data)), getattr(peer.data, "missing_row_idx", None) or [])
    if isinstance(peer.data.ynames, list):  # two columns, of which statsmodels models the first
        first, second = peer.data.ynames
        if first in data and second in data:
            formula = f"`{first}` ~{formula.partition('~')[2]}"
            options["trials"] = data[first] + data[second]
        else:
            options["event"] = first.partition("[")[2].removesuffix("]")
    if family is not None and (peer.freq_weights != 1).any():
        options["weights"] = np.ones(len(data))
        options["weights"][kept] = peer.freq_weights
    if family is not None and (peer.var_weights != 1).any():
        raise LogitkitError("For groups, use lk.fit(..., trials=) in place of var_weights.")

    ours = fit(formula, data, **options)
    theirs = np.asarray(model.predict())
    if len(theirs) != len(ours.X) or np.abs(theirs - ours.fitted.to_numpy()).max() > 1e-5:
        raise LogitkitError(
            "That statsmodels fit is not the plain maximum-likelihood fit of its formula. It may "
            "have an offset or a penalty, have kept rows with missing values, or have failed to "
            "converge. Fit it with lk.fit, where an offset is written y ~ x + offset(z)."
        )
    return ours


def named_models(models: Any) -> list[tuple[Any, Model]]:
    """Take one model, a list or a dict of them, all on the same rows. A list goes by formulas."""
    if isinstance(models, Mapping):
        named = [(name, as_model(model)) for name, model in models.items()]
    else:
        listed = map(as_model, models if isinstance(models, list | tuple) else [models])
        named = [(model.formula, model) for model in listed]
    if not named:
        raise LogitkitError("Give at least one model.")
    _require_same_rows(model for _, model in named)
    return named


def _require_same_rows(models: Iterable[Model]) -> None:
    """Refuse models that were fitted to different rows or different outcomes."""
    first, *others = models
    for other in others:
        pair = f'"{first.formula}" and "{other.formula}"'
        if len(first.X) != len(other.X):
            lost = ticked(first.dropped | other.dropped)
            raise LogitkitError(
                f"{pair} use different rows, {len(first.X):,} and {len(other.X):,}, so they can't "
                "be compared. "
                + (f"Drop the rows that lack any of {lost}, then fit" if lost else "Fit")
                + " both to the same data."
            )
        # Rows that were renumbered can share an index and still be different rows.
        ours, theirs = first.source, other.source
        witnesses = [name for name in ours if name in theirs and name != first.response]
        agree = (ours[name][first.used].equals(theirs[name][other.used]) for name in witnesses)
        if not first.index.equals(other.index) or (witnesses and not any(agree)):
            raise LogitkitError(
                f"{pair} both use {len(first.X):,} rows, but not the same rows in the same order. "
                "Drop the incomplete rows first, then fit both to that one table."
            )
        if not np.array_equal(first.trials, other.trials):
            raise LogitkitError(f"{pair} count their rows with different weights or trials.")
        if not np.array_equal(first.events, other.events):
            raise LogitkitError(
                f"{pair} model different outcomes on these rows: {first.event_label} and "
                f"{other.event_label}. Fit both to the same rows, with the same event."
            )
