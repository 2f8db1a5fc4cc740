"""Compare models on the same rows, and share out what one model explains among its terms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from logitkit.analysis.inference import sequential_deviances
from logitkit.analysis.summary import glance
from logitkit.display import table
from logitkit.errors import LogitkitError
from logitkit.model import as_model, named_models


def compare(models: Any) -> pd.DataFrame:
    """Put the fit statistics of several models side by side. They need not be nested.

    Parameters
    ----------
    models : dict or list
        Fitted to the same rows, or they are refused. A list is labelled by its formulas.

    Returns
    -------
    DataFrame
        A row a model, in the order given. Smaller `aic` and `bic` are better, and `delta_aic` and
        `delta_bic` are the distances from the best.

    Examples
    --------
    >>> import logitkit as lk
    >>> wells = lk.load("wells")
    >>> raw, logged = lk.fit("switch ~ arsenic", wells), lk.fit("switch ~ log(arsenic)", wells)
    >>> compare({"raw": raw, "logged": logged})["delta_aic"].round(1).to_dict()
    {'raw': 19.4, 'logged': 0.0}
    """
    if not isinstance(models, Mapping | list | tuple) or not models:
        raise LogitkitError('Pass the models together, as in lk.compare({"a": one, "b": other}).')
    names, fits = zip(*named_models(models), strict=True)
    for model in fits:
        model.require("A comparison by AIC or BIC", "likelihood")
    fit = pd.DataFrame([glance(model) for model in fits], list(names)).astype({"parameters": int})
    fit = fit.assign(**{f"delta_{name}": fit[name] - fit[name].min() for name in ("aic", "bic")})
    shown = "parameters deviance aic delta_aic bic delta_bic r2_mcfadden r2_tjur".split()
    note = f"Event: {fits[0].event_label}. All on the same {fits[0].nobs:,} observations."
    return table(fit[shown], note=note, event=fits[0].event_label)


def entropy_table(model: Any) -> pd.DataFrame:
    """Analysis of entropy: how much uncertainty each term removes, after those before it.

    With n observations, a model with k coefficients and deviance D has the adjusted `entropy`
    D / n + log(n / (n - k)). A term's `information` is the fall in that, which is negative if
    the term does not pay for its coefficients. The order of the terms matters.

    Parameters
    ----------
    model : Model

    Returns
    -------
    DataFrame
        A row a term, then "Model" for all together. `r2_component` adds up to `r2_cumulative`.
        `p_value` is from chi-squared on `df_corrected`, and `p_value_f` from an F test.

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> entropy_table(model)["r2_component"].round(3).to_dict()
    {'age': 0.012, 'income': 0.17, 'Model': 0.182}
    """
    model = as_model(model)
    model.require("An analysis of entropy", "likelihood")
    terms, n = model.design.terms, model.nobs
    if not terms:
        raise LogitkitError("An analysis of entropy needs predictors, and this model has none.")
    deviance = sequential_deviances(model)
    k = np.array([*(term.columns.start for term in terms.values()), len(model.coef)])
    entropy = deviance / n + np.log(n / (n - k))
    scale = 1 - np.exp(-entropy[0])
    cumulative = (1 - np.exp(entropy - entropy[0])) / scale

    # Each row compares two models: a term with those before it, and last, all terms with none.
    old, new = [*range(len(terms)), 0], [*range(1, len(terms) + 1), len(terms)]
    information = entropy[old] - entropy[new]
    drop = np.maximum(deviance[old] - deviance[new], 0)
    df, df_corrected = k[new] - k[old], n * np.log((n - k[old]) / (n - k[new]))
    f = np.expm1(drop / n) * (n - k[new]) / df
    columns = {
        "parameters": k[new],
        "df": df,
        "df_corrected": df_corrected,
        "entropy": entropy[new],
        "information": information,
        "r2_partial": (1 - np.exp(-information)) / scale,
        "r2_component": cumulative[new] - cumulative[old],
        "r2_cumulative": cumulative[new],
        "p_value": chdtrc(df_corrected, drop),
        "p_value_f": fdtrc(df, n - k[new], f),
    }
    note = f"Terms added in order, from an entropy of {entropy[0]:.4f}. Event: {model.event_label}."
    return table(columns, [*terms, "Model"], note, event=model.event_label)
