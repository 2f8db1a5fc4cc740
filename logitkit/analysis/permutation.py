"""The permutation test: shuffle one predictor, and see what chance alone would give."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis.randomness import MAX_REPS, check_count, each_trial, generator
from logitkit.display import Result, table
from logitkit.errors import LogitkitError, suggestion
from logitkit.formula.design import Design
from logitkit.model.adapt import as_model
from logitkit.model.comparing import require_plain
from logitkit.progress import batches
from logitkit.solver.basis import find_basis
from logitkit.solver.newton import Batch, Rows, newton

__all__ = ["permute"]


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
    event_label: str

    def _sentences(self) -> list[str]:
        extreme = round(self.p_value * (self.reps + 1)) - 1
        lines = [
            f"Permutation test of {self.term}. Event: {self.event_label}.",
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

    Examples
    --------
    >>> import logitkit as lk
    >>> model = lk.fit("outcome ~ age + income", lk.load("sim_income"))
    >>> lk.permute(model, "income", reps=199, seed=1).p_value
    0.005
    """
    model, rng = as_model(model), generator(seed)
    check_count("reps", reps, 1, MAX_REPS)
    require_plain([model], "A permutation test")
    design, trial = model.design, each_trial(model)
    term, moving = _columns_of(design, term)
    fixed = [j for j in range(len(design.columns)) if j not in moving]
    if not fixed or not design.intercept:
        raise LogitkitError(
            "A permutation test needs a model with an intercept. Remove the 0 or -1."
        )

    # Under the null hypothesis the best guess is the fit without the predictor.
    without, signs = model.submodel(fixed), model.maximum.signs[trial]
    rows = (
        without.batch.rows
        if len(trial) == len(without.signs)
        else Rows(without.batch.rows.z[:, trial])
    )
    baseline, start = (
        without.objective(without.beta[None])[0],
        np.append(without.beta, np.zeros(len(moving))),
    )
    X = model.X[:, [0, *moving]][model.maximum.source[trial]]
    basis = find_basis(X, [design.columns[j] for j in (0, *moving)], intercept=True)
    values, to_original = basis.apply(X).T[1:], basis.to_original[1:, 1:]

    draws, drops = np.empty((reps, len(moving))), np.empty(reps)
    for some in batches(reps, max(rows.batch_size() // len(moving), 1), "shuffles"):
        orders = np.tile(np.arange(len(trial)), (some.stop - some.start, 1))
        rng.permuted(orders, axis=1, out=orders)
        shuffled = values.take(orders, axis=1)
        shuffled *= signs
        batch = Batch(rows, np.ones((1, len(trial))), shuffled)
        found = newton(batch, np.tile(start, (len(orders), 1)), 1e-3)
        draws[some] = found.beta[:, len(fixed) :] @ to_original.T
        draws[some][~found.converged] = np.nan
        drops[some] = np.maximum(2 * (batch.log_likelihood(found.beta) - baseline), 0)

    observed = max(2 * (model.log_likelihood - baseline), 0.0)
    extreme = int((drops >= observed - 1e-7 * (1 + observed)).sum())  # a tie counts
    names, index = [design.columns[j] for j in moving], pd.RangeIndex(reps, name="shuffle")
    frame, estimate = table(dict(zip(names, draws.T, strict=True)), index), model.coef[names]
    return Permutation(
        term,
        float(estimate.iloc[0]) if len(names) == 1 else estimate,
        frame[names[0]] if len(names) == 1 else frame,
        float(observed),
        pd.Series(drops, index, name="statistic"),
        (extreme + 1) / (reps + 1),
        reps,
        int(np.isnan(draws[:, 0]).sum()),
        model.event_label,
    )


def _columns_of(design: Design, name: str) -> tuple[str, list[int]]:
    """The variable or term that `name` means, and every column that shuffling it would change."""
    owner = {c: label for label, t in design.terms.items() for c in design.columns[t.columns]}
    if name not in design.terms and name not in design.variables:
        if name not in owner:
            choices = dict.fromkeys([*design.variables, *design.terms])
            raise LogitkitError(f"The model has no term `{name}`. {suggestion(name, choices)}")
        if list(owner.values()).count(owner[name]) > 1:
            raise LogitkitError(f"`{name}` is one column of `{owner[name]}`. Shuffle all of that.")
        name = owner[name]
    variables = {name} if name in design.variables else set(design.terms[name].variables)
    terms = {label: t for label, t in design.terms.items() if variables & set(t.variables)}
    tied = [label for label, t in terms.items() if set(t.variables) != variables]
    if name not in design.variables:
        tied = [label for label in terms if label != name]
    if tied:
        raise LogitkitError(
            f"`{name}` can't be shuffled without changing `{tied[0]}` too. "
            "Test it with lk.lrt, against the model without it."
        )
    return name, [j for t in terms.values() for j in range(t.columns.start, t.columns.stop)]
