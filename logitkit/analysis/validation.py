"""Judge models on rows that they were not fitted to: a split, and cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from logitkit.arguments import check_count, generator
from logitkit.display import Result, table
from logitkit.errors import LogitkitError, listing
from logitkit.formula.columns import column, standard
from logitkit.model import Model, named_models, relearn
from logitkit.progress import batches
from logitkit.scoring.calibration import brier, log_loss
from logitkit.scoring.curves import roc


def _dealt(strata: np.ndarray, seed: Any) -> np.ndarray:
    """Row positions grouped by stratum, and in random order within each."""
    order = np.argsort(generator(seed).random(len(strata)))
    return order[np.argsort(strata[order].astype(np.int8), kind="stable")]


def split(
    data: pd.DataFrame, response: str, *, test_size: float = 0.25, seed: Any = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Divide the rows at random into training and test rows with the same share of each outcome.

    Parameters
    ----------
    data, response
        The rows, and the name of their outcome.
    test_size, seed
        The share of rows to test on, and a whole number that makes the split repeatable.

    Returns
    -------
    train, test : DataFrame
        Both keep the data's order and index.

    Examples
    --------
    >>> import logitkit as lk
    >>> train, test = lk.split(lk.load("sim_fraud"), "is_fraud", test_size=0.25, seed=1)
    >>> len(test), int(test["is_fraud"].sum()), int(train["is_fraud"].sum())
    (125, 6, 18)
    """
    strata, values = pd.factorize(standard(column(data, response)), sort=True)
    if len(values) > 10:
        raise LogitkitError(
            f"`{response}` has {len(values):,} values, such as {listing(values[:3])}. "
            "Name the outcome, in data with one row for each observation."
        )
    if not isinstance(test_size, float) or not 1 <= round(test_size * len(data)) < len(data):
        raise LogitkitError(
            f"`test_size` must be a share, such as 0.25, that leaves some of the {len(data):,} "
            f"rows on each side. Got {test_size!r}."
        )
    # Walk down the dealt rows, and take one each time that the running total passes a whole number.
    running = np.floor(np.arange(len(data) + 1) * test_size + 0.5)
    is_test = np.zeros(len(data), dtype=bool)
    is_test[_dealt(strata, seed)] = np.diff(running) > 0
    return data[~is_test], data[is_test]


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(Result):
    """How each model did on rows that it had not seen.

    Attributes
    ----------
    scores
        The `auc`, `log_loss` and `brier` score of each model in each fold.
    predictions
        Each row's probability from the fit that left it out, a column for each model.
    observed, folds
        Each row's outcome as 0 or 1, and its fold, from 1.
    """

    scores: pd.DataFrame
    predictions: pd.DataFrame
    observed: pd.Series
    folds: pd.Series
    event: str

    @property
    def summary(self) -> pd.DataFrame:
        """The mean of each score over the folds, and its standard deviation between folds."""
        by_model = self.scores.groupby(level="model", sort=False)
        mean, spread = by_model.mean(), by_model.std()
        columns = {k: v for c in self.scores for k, v in ((c, mean[c]), (f"{c}_sd", spread[c]))}
        return table(columns, note=f"Means over the folds. Event: {self.event}.", event=self.event)

    def _sentences(self) -> list[str]:
        return [f"Stratified {self.folds.max()}-fold cross-validation on {len(self.folds):,} rows."]

    def _table(self) -> pd.DataFrame:
        return self.summary


def cross_validate(models: Any, *, folds: int = 10, seed: Any = None) -> CrossValidation:
    """Refit each model without each fold in turn, and score it on that fold.

    Parameters
    ----------
    models
        One fitted model, a list of them, or a dict from name to model. They must have been
        fitted to the same rows, and all get the same folds. Whatever a formula learns from the
        data, such as a spline's knots, is learned again without the fold.
    folds, seed
        The number of folds, and a whole number that makes them repeatable.

    Returns
    -------
    CrossValidation

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.cross_validate({"both": model}, folds=5, seed=1).scores.shape
    (5, 3)
    """
    named = named_models(models)
    models, first = {str(name): model for name, model in named}, named[0][1]
    if len(models) < len(named):
        raise LogitkitError("Two of the models have one formula. Name them, in a dict.")
    for model in models.values():
        model.require("Cross-validation of the rows", "independence")
    trial = first.each_trial()
    row, y = first.cells[0][trial], first.cells[1][trial]
    order = np.lexsort((y, row))  # the data's own order, whatever the kind of fit
    row, y = row[order], y[order]
    check_count("folds", folds, 2, 1000)
    if folds > (rarer := min(y.sum(), (~y).sum())):
        raise LogitkitError(
            f"The rarer outcome occurs {rarer} times, so some of {folds} folds would have none "
            "and no AUC. Use fewer folds."
        )
    fold = np.empty(len(y), dtype=int)
    fold[_dealt(y, seed)] = np.arange(len(y)) % folds
    tests = [np.flatnonzero(fold == k) for k in range(folds)]

    predictions = {name: _out_of_fold(model, row, y, tests) for name, model in models.items()}
    scores = [
        (roc(y[test], p[test]).auc, log_loss(y[test], p[test]), brier(y[test], p[test]))
        for p in predictions.values()
        for test in tests
    ]
    labels = pd.MultiIndex.from_product([[*models], range(1, folds + 1)], names=["model", "fold"])
    scored = pd.DataFrame(scores, labels, ["auc", "log_loss", "brier"])
    index, event = first.index[row], first.event_label
    return CrossValidation(
        table(scored, None, f"Event: {event}.", event=event),
        table(predictions, index, f"Event: {event}.", event=event),
        pd.Series(y.astype(int), index, name="observed"),
        pd.Series(fold + 1, index, name="fold"),
        event,
    )


def _out_of_fold(model: Model, row: np.ndarray, y: np.ndarray, tests: list) -> np.ndarray:
    rows, is_event, everything = model.cells
    cell, log_odds = np.empty((len(model.X), 2), dtype=int), np.empty(len(y))
    cell[rows, is_event.astype(int)] = np.arange(len(rows))
    cell = cell[row, y.astype(int)]
    afresh = model.firth or any(factor.expression.learns for factor in model.design.factors)
    for some in batches(len(tests), 1 if afresh else model.batch_size, "folds"):
        counts = everything - [np.bincount(cell[test], minlength=len(rows)) for test in tests[some]]
        refits = None if afresh else model.refit(counts, 1e-4)
        for k, test in enumerate(tests[some]):
            if refits and not refits.causes[k]:  # not by @, so that equal rows tie exactly
                log_odds[test] = (model.X[row[test]] * refits.coef[k]).sum(axis=1)
                log_odds[test] += model.offset[row[test]]
                continue
            try:
                log_odds[test] = relearn(model, counts[k], row[test])
            except LogitkitError as error:
                raise LogitkitError(
                    f'"{model.formula}" fails when fold {some.start + k + 1} is left out. {error}'
                ) from None
    return expit(log_odds)
