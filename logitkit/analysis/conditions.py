"""Do some predictors repeat each other, and do a few rows steer the fit?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit

from logitkit.display import table
from logitkit.errors import LogitkitError
from logitkit.model import as_model


def vif(model: Any) -> pd.DataFrame:
    """How many times larger each term's variance is for its overlap with the other terms.

    For a term with one column this is 1 / (1 - R²), from regressing it on the other columns with
    the fit's weights p (1 - p). A term with several gets Fox and Monette's generalised VIF, which
    does not depend on the baseline level. Both agree with R's `car::vif`.

    Parameters
    ----------
    model : Model

    Returns
    -------
    DataFrame
        A row a term: `vif`, its number of columns `df`, and `se_factor`, vif ** (1 / (2 df)),
        which says how many times wider its intervals are and is comparable across terms.

    Examples
    --------
    The textbook's regression of one column on the others gives the same figure:

    >>> import logitkit as lk
    >>> model = lk.fit("deny ~ lvrat + pirat + hirat", lk.load("hmda"))
    >>> x, others, w = model.X[:, 3], model.X[:, :3], np.array(model.fitted * (1 - model.fitted))
    >>> residual = x - others @ np.linalg.solve(others.T * w @ others, others.T * w @ x)
    >>> r2 = 1 - w @ residual**2 / (w @ (x - np.average(x, weights=w)) ** 2)
    >>> np.round([1 / (1 - r2), vif(model).loc["hirat", "vif"]], 2).tolist()
    [1.56, 1.56]
    """
    model = as_model(model)
    terms = model.design.terms
    if not model.design.intercept or not terms:
        raise LogitkitError("A VIF needs a model with an intercept and predictors. Add them.")
    # Square roots of the slopes' correlations and of their inverse lose half as many digits.
    root = model.information_root[1:]
    root = root / np.hypot.reduce(root, axis=1, keepdims=True)
    covariance_root = np.transpose(np.linalg.qr(root.T, mode="r"))
    spread_root = np.linalg.inv(covariance_root).T

    def log_volume(rows: np.ndarray) -> float:
        return np.log(np.abs(np.diagonal(np.linalg.qr(rows.T, mode="r")))).sum()

    parts = [slice(term.columns.start - 1, term.columns.stop - 1) for term in terms.values()]
    df = np.array([part.stop - part.start for part in parts])
    logs = np.array([log_volume(covariance_root[k]) + log_volume(spread_root[k]) for k in parts])

    note = "Generalised variance inflation factors."
    note += " They measure overlap alone, and leave out any clustering." * bool(model.sampling)
    used = [name for term in terms.values() for name in term.variables]
    if len(set(used)) < len(used):
        note += " Terms made from one variable overlap by design, and that does no harm."
    columns = {"vif": np.exp(2 * logs), "df": df, "se_factor": np.exp(logs / df)}
    return table(columns, list(terms), note, event=model.event_label)


def influence(model: Any) -> pd.DataFrame:
    """How surprising each observation is, how unusual its predictors are, and how hard it pulls.

    Parameters
    ----------
    model : Model

    Returns
    -------
    DataFrame
        A row for each row used, under its own index: the `outcome` (1 for the event), its fitted
        `probability`, the standardised deviance `residual`, `leverage` and `cooks_distance`.
        With counts, a row of data appears once for each outcome that it holds, and the figures
        are those of any one of its `n` observations.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("hg ~ pi + eh", lk.load("endometrial"))
    >>> round(float(influence(model)["cooks_distance"].max()), 3)
    0.502
    """
    model = as_model(model)
    model.require("Influence", "independence")
    log_odds, std_error = model.log_odds, model.linear(model.X)[1]
    counts = np.column_stack([model.trials - model.events, model.events]).astype("int64")
    row, outcome = np.nonzero(counts)
    log_odds, sign = log_odds[row], 2 * outcome - 1

    leverage = expit(log_odds) * expit(-log_odds) * std_error[row] ** 2
    # A row of leverage 1, as the only one of its level in a Firth fit, has no finite figures.
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        room = np.maximum(1 - leverage, 0)
        residual = sign * np.sqrt(-2 * log_expit(sign * log_odds) / room)
        # The squared Pearson residual times the leverage, with p (1 - p) cancelled.
        pull = (expit(-sign * log_odds) * std_error[row]) ** 2
        cooks_distance = pull / (len(model.coef) * room**2)
    columns = {
        "outcome": outcome,
        "n": counts[row, outcome],
        "probability": expit(log_odds),
        "residual": residual,
        "leverage": leverage,
        "cooks_distance": cooks_distance,
    }
    note = f"Event: {model.event_label}. Standardised deviance residuals."
    return table(columns, model.index[row], note, event=model.event_label)
