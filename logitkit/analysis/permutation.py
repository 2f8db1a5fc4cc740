"""The permutation test: shuffle one predictor, and see what chance alone would give."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.arguments import check_count, generator
from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.formula.design import Design
from logitkit.formula.names import resolve
from logitkit.model import as_model


@dataclass(frozen=True, repr=False, eq=False)
class Permutation(Result):
    """A predictor's coefficient and drop in deviance, as observed and under every shuffle.

    Attributes
    ----------
    estimate, draws
        The observed coefficient, and a Series of the shuffled ones. For a predictor with several
        coefficients, a Series and a DataFrame. A shuffle with no finite estimate is missing.
    statistic, statistics
        The observed drop in deviance that the predictor brings, and the shuffled ones.
    p_value
        (b + 1) / (reps + 1), where b shuffles bring a drop at least as large as the observed.
    failed
        How many shuffles separated the outcome or repeated another column. Their drop in
        deviance still exists, and counts.
    """

    term: str
    estimate: Any
    draws: Any
    statistic: float
    statistics: pd.Series
    p_value: float
    reps: int
    failed: int
    event: str
    scale: str = "log odds"
    method: str = "permutation"

    def _sentences(self) -> list[str]:
        extreme = round(self.p_value * (self.reps + 1)) - 1
        lines = [
            f"Permutation test of {self.term}. Event: {self.event}.",
            f"Drop in deviance: {self.statistic:.2f}, matched or passed in {extreme:,} of "
            f"{self.reps:,} shuffles.",
            f"p = ({extreme:,} + 1) / ({self.reps:,} + 1) = {self.p_value:.3g}",
        ]
        if self.failed:
            lines.append(
                f"{self.failed:,} shuffles separated the outcome or repeated another column. "
                "They have no coefficient, but their drop in deviance counts."
            )
        return lines


def permute(model: Any, term: str, *, reps: int = 1000, seed: Any = None) -> Permutation:
    """Test a predictor by shuffling it among the rows `reps` times, and refitting each time.

    Shuffling also breaks the predictor's tie to the others, which makes its shuffled
    coefficients vary too little. The drop in deviance allows for that tie, so the p-value uses it.
    All terms made from the predictor, such as `age` and `I(age^2)`, are shuffled together.

    Parameters
    ----------
    model, term
        The model, and the variable or term to shuffle.
    reps, seed
        The number of shuffles, and a whole number that makes them repeatable.

    Returns
    -------
    Permutation

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.permute(model, "income", reps=199, seed=1).p_value
    0.005
    """
    model, rng = as_model(model), generator(seed)
    check_count("reps", reps, 1)
    model.require("A permutation test", "likelihood", "independence")
    term, moving = _columns_of(model.design, term)
    if not model.design.intercept:
        raise LogitkitError("A permutation test needs an intercept. Remove the 0 or -1.")
    observed, draws, drops = model.refit_shuffled(moving, reps, rng)

    extreme = int((drops >= observed - 1e-7 * (1 + observed)).sum())  # a tie counts
    estimate, index = model.coef.iloc[moving], pd.RangeIndex(reps, name="shuffle")
    frame = table(dict(zip(estimate.index, draws.T, strict=True)), index)
    if len(moving) == 1:
        estimate, frame = float(estimate.iloc[0]), frame.iloc[:, 0]
    test = observed, pd.Series(drops, index, name="statistic"), (extreme + 1) / (reps + 1)
    failed = int(np.isnan(draws[:, 0]).sum())
    return Permutation(term, estimate, frame, *test, reps, failed, model.event_label)


def _columns_of(design: Design, name: str) -> tuple[str, list[int]]:
    """The variable or term that `name` means, and every column that shuffling it would change."""
    label, terms, columns = resolve(design, name)
    if not terms:
        raise LogitkitError("The intercept is the same in every row. Name a predictor to shuffle.")
    if len(columns) < len(design.positions(terms)):
        raise LogitkitError(f"`{name}` is one column of `{terms[0]}`. Shuffle all of that.")
    if label in design.variables:
        terms = design.terms_with(label)
        tied = [other for other in terms if design.terms[other].variables != (label,)]
    else:
        label, variables = terms[0], design.terms[terms[0]].variables
        tied = [other for v in variables for other in design.terms_with(v) if other != label]
    tied += [
        o for term in terms for v in design.terms[term].variables for o in design.offsets_with(v)
    ]
    if tied:
        raise LogitkitError(
            f"`{label}` can't be shuffled without changing `{tied[0]}` too. "
            "Test it with lk.lrt, against the model without it."
        )
    return label, design.positions(terms)
