"""Hand a fitted model over to statsmodels."""

import re
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula.columns import standard
from logitkit.formula.design import Factor
from logitkit.formula.expression import ALIAS

if TYPE_CHECKING:
    from logitkit.model.fitted import Model

# The calls that statsmodels reads as we do, once they are spelled its way.
_SPELLING = {name: f"np.{name}" for name in "log log2 log10 log1p exp sqrt abs".split()}
_SPELLING |= {"I": "I", "C": "C", "factor": "C", "as_.factor": "C", "Treatment": "Treatment"}
_CALL = re.compile(r"[\w.]+(?=\()")


def to_statsmodels(model: "Model") -> Any:
    """Refit with statsmodels: a logit or, for counts, a binomial GLM with frequency weights.

    The result comes from a formula, and so predicts from a DataFrame, unless a term has no
    equivalent there (as with `poly`). Then it comes from the design matrix.
    """
    import statsmodels.api as sm

    if model.firth:
        raise LogitkitError("statsmodels has no Firth penalty. Refit without firth=True.")
    rows, counts = model.maximum.source, model.maximum.batch.counts[0]
    y = (model.maximum.signs > 0).astype(int)
    kind, options = sm.Logit, {}
    if (counts != 1).any():
        kind, options = sm.GLM, {"family": sm.families.Binomial(), "freq_weights": counts}

    design, data, peer = model.design, model.data.iloc[rows], None
    spelled = {factor: _spell(factor) for factor in design.factors}
    if all(spelled.values()):
        name = model.response if _is_plain(model.response) else "event"
        frame = pd.DataFrame({v: _typed(data[v], design.levels.get(v)) for v in design.variables})
        frame = frame.assign(**{name: y}).set_axis(data.index)
        terms = [":".join(spelled[f] for f in term.factors) for term in design.terms.values()]
        formula = f"{name} ~ {' + '.join([str(int(design.intercept)), *terms])}"
        peer = kind.from_formula(formula.replace("~ 1 +", "~"), frame, **options)
    if peer is None or peer.exog.shape[1] != len(design.columns):
        X = pd.DataFrame(model.X[rows], index=data.index, columns=design.columns)
        peer = kind(pd.Series(y, index=data.index, name=model.response), X, **options)

    # Starting at our answer spares statsmodels the badly scaled columns on which it goes astray.
    size = np.abs(peer.exog).max(axis=0)
    start = np.linalg.lstsq(peer.exog / size, model.linear(model.X[rows])[0])[0] / size
    method = {"method": "newton"} if options else {}
    return peer.fit(start_params=start, disp=False, **method)


def _is_plain(name: Any) -> bool:
    return str(name).isidentifier() and not iskeyword(name) and name not in ("C", "I", "Q", "np")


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
    names = {a: v if _is_plain(v) else f"Q({v!r})" for a, v in expression.aliases.items()}
    code = ALIAS.sub(lambda alias: names[alias[0]], code)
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
