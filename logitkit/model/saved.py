"""Hand over a model as a small JSON file that predicts, and holds none of its rows."""

import ast
import json
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError
from logitkit.formula.design import Design, Factor
from logitkit.formula.expression import Expression
from logitkit.formula.learning import lay_out
from logitkit.model.adapt import as_model
from logitkit.model.equation import Equation
from logitkit.model.estimates import Estimates
from logitkit.solver.basis import Basis

FORMAT, VERSION = "logitkit model", 1

# A formula may call any of NumPy or pandas, which can read and write files. One that comes from
# someone else is held to the formula's own functions, NumPy's arithmetic, and these.
_HARMLESS = {*"mean median std min max quantile clip round isin between map where cut".split()}
_HARMLESS |= {*"astype inf str lower upper startswith dt year month day hour dayofweek".split()}
_HARMLESS |= {"factor", "numeric", "treatment"}  # as in R's as.factor
_HARMLESS |= {name for name, value in vars(np).items() if isinstance(value, np.ufunc)}


@dataclass(frozen=True, repr=False, eq=False)
class SavedModel(Equation):
    """What `read_model` returns. `ranges` are those of the numeric predictors, rounded outwards."""

    nobs: int
    ranges: dict[Any, tuple[float, float]]

    def _sentences(self) -> list[str]:
        return [
            f"Saved logistic regression{' with Firth’s penalty' * self.firth}: {self.formula}",
            f"Event: {self.event_label}. Fitted to {self.nobs:,} observations, which it lacks.",
        ]


def save_model(model: Any, path: str | Path) -> Path:
    """Write what a prediction and its interval need to a file, and none of the rows.

    The file holds the formula, coefficients and covariance, the factors' levels, and what the
    formula learned, such as knots. A pickle of a model would hold the whole table.

    Parameters
    ----------
    model, path
        The model, and a file to write or replace, such as "model.json".

    Returns
    -------
    Path

    Examples
    --------
    >>> import logitkit as lk, tempfile
    >>> model = lk.fit("switch ~ ns(arsenic, df=3)", lk.load("wells"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     saved = lk.read_model(lk.save_model(model, f"{folder}/model.json"))
    >>> lk.predict(saved, pd.DataFrame({"arsenic": [2.0]})).shape
    (1, 5)
    """
    model = as_model(model)
    design, factors = model.design, model.design.factors
    for factor in factors:
        _check_harmless(factor.expression)
    # Levels behind I(name == "Ann") only catch misspellings, and rare ones could name people.
    common = {
        name: levels
        for name, levels in design.levels.items()
        if ((sizes := model.column(name).value_counts())[sizes > 0] >= 5).all()
    }
    down, up = (Context(2, way).create_decimal for way in (ROUND_FLOOR, ROUND_CEILING))
    ranges = {v: [float(down(str(a))), float(up(str(b)))] for v, (a, b) in model.ranges.items()}
    content = {
        "format": FORMAT,
        "version": VERSION,
        **{key: getattr(model, key) for key in ("formula", "response", "event", "firth", "nobs")},
        "coefficients": model.coef.to_dict(),
        "covariance_root": model.covariance_root.tolist(),
        "df": model.estimates.df,
        "errors": model.estimates.errors,
        "intercept": design.intercept,
        "terms": [[*map(factors.index, term.factors)] for term in design.terms.values()],
        "factors": [*map(_describe, factors)],
        "numeric": [name for name in design.variables if name in design.numeric],
        "levels": common,
        "ranges": ranges,
    }
    text = json.dumps(_encode(content), indent=1, ensure_ascii=False)
    try:
        Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise LogitkitError(f'"{path}" can\'t be written: {error.strerror}.') from None
    return Path(path)


def read_model(path: str | Path) -> SavedModel:
    """Open a file from `save_model`.

    Parameters
    ----------
    path

    Returns
    -------
    SavedModel
        For `lk.predict(saved, new_rows)`. It has `coef`, `std_error` and `covariance`.

    Examples
    --------
    >>> read_model("no_such.json")
    Traceback (most recent call last):
    logitkit.errors.LogitkitError: "no_such.json" can't be read: No such file or directory.
    """
    try:
        content = json.loads(Path(path).read_bytes(), object_hook=_decode)
        if content["format"] == FORMAT and content["version"] > VERSION:
            raise LogitkitError(f'"{path}" comes from a newer logitkit. Upgrade, and try again.')
        return _rebuild(content)
    except OSError as error:
        raise LogitkitError(f'"{path}" can\'t be read: {error.strerror}.') from None
    except LogitkitError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise LogitkitError(f'"{path}" is not a whole file from lk.save_model.') from None


def _describe(factor: Factor) -> dict[str, Any]:
    expression, learned = factor.expression, dict(factor.expression.learned)
    for key, state in learned.items():  # an order would name the levels of dropped rows too
        if isinstance(state, dict) and "order" in state and expression.is_declared_factor:
            learned[key] = {"order": factor.levels}
    facts = {"code": expression.code, "columns": expression.aliases, "learned": learned}
    return facts | {"levels": factor.levels, "width": factor.width}


def _rebuild(content: dict[str, Any]) -> SavedModel:
    factors = []
    for stored in content["factors"]:
        names: Any = {int(alias.strip("_")): name for alias, name in stored["columns"].items()}
        expression = Expression(stored["code"], names)
        _check_harmless(expression)
        expression.learned = stored["learned"]
        factors.append(Factor(expression, stored["levels"], stored["width"]))
    products = [tuple(factors[k] for k in term) for term in content["terms"]]
    terms, columns = lay_out(products, content["intercept"])
    variables = list(dict.fromkeys(v for f in factors for v in f.expression.variables))
    kinds = content["levels"], set(content["numeric"])
    offsets = tuple(factor for factor in factors if factor.expression.is_offset)
    design = Design(content["intercept"], terms, columns, variables, *kinds, offsets)

    size, beta = len(columns), np.array([content["coefficients"][c] for c in columns], float)
    root = np.array(content["covariance_root"], float).reshape(size, size)
    basis = Basis(np.zeros(size), np.eye(size))
    estimates = Estimates(basis, beta, root, content["df"], content["errors"])
    facts = {k: content[k] for k in ("formula", "response", "event", "firth", "nobs", "ranges")}
    return SavedModel(design=design, estimates=estimates, lacks={}, **facts)


def _check_harmless(expression: Expression) -> None:
    for node in ast.walk(expression.tree):
        if isinstance(node, ast.Attribute) and node.attr not in _HARMLESS:
            raise LogitkitError(
                f"A saved model can't use `{node.attr}`, as `{expression.label}` does. Make that "
                "a column of the data, and fit again."
            )


def _encode(value: Any) -> Any:
    """Plain JSON, with what it lacks written as {"$": kind, "value": ...}."""
    if isinstance(value, np.ndarray):
        return {"$": "array", "value": _encode(value.tolist())}
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, pd.Interval):
        return {"$": "interval", "value": _encode([value.left, value.right, value.closed])}
    if isinstance(value, float) and not np.isfinite(value):
        return {"$": "float", "value": str(value)}
    if isinstance(value, dict):
        if all(isinstance(key, str) and key != "$" for key in value):
            return {key: _encode(item) for key, item in value.items()}
        return {"$": "dict", "value": _encode(list(value.items()))}
    if isinstance(value, list | tuple):
        return [_encode(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise LogitkitError(
        f"The formula holds a {type(value).__name__}, which can't be saved. Make a column of "
        "numbers or text from it, and fit again."
    )


def _decode(stored: dict[str, Any]) -> Any:
    kinds: Any = {"array": np.array, "float": float, "dict": dict}
    kinds["interval"] = lambda parts: pd.Interval(*parts)
    return kinds[stored["$"]](stored["value"]) if "$" in stored else stored
