"""Hand a fitted model over to statsmodels."""

import re
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from logitkit.formula.columns import standard
from logitkit.formula.design import Design, Factor
from logitkit.formula.expression import ALIAS

# The calls that statsmodels reads as we do, once they are spelled its way.
_SPELLING = {name: f"np.{name}" for name in "log log2 log10 log1p exp sqrt abs".split()}
_SPELLING |= {"I": "I", "C": "C", "factor": "C", "as_.factor": "C", "Treatment": "Treatment"}
_CALL = re.compile(r"[\w.]+(?=\()")


def to_statsmodels(
    design: Design,
    data: pd.DataFrame,
    X: np.ndarray,
    offset: np.ndarray,
    y: pd.Series,
    counts: Any,
    log_odds: Any,
) -> Any:
    """Refit with statsmodels: a logit or, for counts, a binomial GLM with frequency weights.

    The result comes from a formula, and so predicts from a DataFrame, unless a term has no
    equivalent there (as with `poly`, or an offset, which it would leave out of predictions).
    Then it comes from the design matrix.
    """
    import statsmodels.api as sm

    kind, options = sm.Logit, {}
    if (counts != 1).any() or design.offsets:
        kind, options = sm.GLM, {"family": sm.families.Binomial(), "freq_weights": counts}
        options["offset"] = offset if design.offsets else None

    peer, spelled = None, {factor: _spell(factor) for factor in design.factors}
    if all(spelled.values()) and y.name not in design.variables:
        columns = {v: _typed(data[v], design.levels.get(v)) for v in design.variables}
        frame = pd.DataFrame(columns | {y.name: y.to_numpy()}, y.index)
        terms = [":".join(spelled[f] for f in term.factors) for term in design.terms.values()]
        right = " + ".join(["0"] * (not design.intercept) + terms) or "1"
        peer = kind.from_formula(f"{_quote(y.name)} ~ {right}", frame, **options)
    if peer is None or peer.exog.shape[1] != len(design.columns):
        peer = kind(y, pd.DataFrame(X, y.index, design.columns), **options)

    # Starting at our answer spares statsmodels the badly scaled columns on which it goes astray.
    size = np.abs(peer.exog).max(axis=0)
    start = np.linalg.lstsq(peer.exog / size, log_odds - offset)[0] / size
    method = {"method": "newton"} if options else {}
    return peer.fit(start_params=start, disp=False, **method)


def _quote(name: Any) -> str:
    taken = iskeyword(name) or name in ("C", "I", "Q", "np", "Treatment", "Intercept")
    return name if name.isidentifier() and not taken else f"Q({name!r})"


def _spell(factor: Factor) -> str:
    """The factor in statsmodels' words, or nothing if it would mean something else there."""
    expression = factor.expression
    calls = _CALL.findall(expression.code)
    known = all(call in _SPELLING or call in _SPELLING.values() for call in calls)
    logic = re.search(
        r"\b(and|or|not|in|TRUE|FALSE|Inf|pi)\b|[<>=].*[-+*]|, (?!Treat)", expression.code
    )
    if not known or logic or not all(isinstance(v, str) for v in expression.variables):
        return ""
    code = _CALL.sub(lambda call: _SPELLING.get(call[0], call[0]), expression.code)
    code = ALIAS.sub(lambda alias: _quote(expression.aliases[alias[0]]), code)
    return code if calls or expression.is_column else f"I({code})"


def _typed(values: pd.Series, levels: list[Any] | None) -> Any:
    values = standard(values)
    if levels is None:
        return values.to_numpy()
    if values.dtype.kind == "b":
        return values.to_numpy(dtype=bool)
    if values.dtype == float:
        return values.to_numpy(dtype=np.array(levels).dtype)
    return pd.Categorical(values.astype(object), categories=levels)
