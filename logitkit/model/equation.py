"""The part of a model that needs none of its rows: enough to predict, with intervals."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from logitkit.display import Result, table
from logitkit.errors import LogitkitError
from logitkit.formula.design import Design
from logitkit.model.estimates import Estimates

#: What a method may need: the maximum of the plain likelihood, rows that are independent, or
#: just a deviance, which rows with sampling weights don't have.
Need = Literal["likelihood", "independence", "deviance"]


@dataclass(frozen=True, repr=False, eq=False)
class Equation(Result):
    """The fitted equation.

    Attributes
    ----------
    formula, response, event
        The formula, its outcome, and the value of the outcome whose odds are modelled.
    estimates
        The covariance and degrees of freedom from which every Wald test and interval comes.
    lacks
        What this kind of fit can't support, each with the reason and a remedy.
    firth
        Whether the likelihood had Firth's penalty.
    """

    formula: str
    response: str
    event: Any
    design: Design
    estimates: Estimates
    lacks: dict[Need, str]
    firth: bool

    @property
    def event_label(self) -> str:
        """The event in words, such as "vote = Y"."""
        if self.event is None:  # the response counts the events
            return self.response
        is_comparison = " " in self.response and self.event is True
        return f"{self.response} {'is' if is_comparison else '='} {self.event}"

    @property
    def coef(self) -> pd.Series:
        """The coefficients, on the scale of log odds."""
        estimates = self.estimates.basis.to_original @ self.estimates.beta
        return pd.Series(estimates, self.design.columns, name="estimate")

    @property
    def std_error(self) -> pd.Series:
        """The standard errors of the coefficients."""
        std_error = self.linear(np.eye(len(self.design.columns)))[1]
        return pd.Series(std_error, self.design.columns, name="std_error")

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance of the coefficients: for independent rows, the inverse information."""
        root, names = self.covariance_root, self.design.columns
        return table(dict(zip(names, root @ root.T, strict=True)), names)

    @property
    def covariance_root(self) -> np.ndarray:
        """A matrix R such that R R' is the covariance. It loses half as many digits."""
        return self.estimates.basis.to_original @ self.estimates.root

    def require(self, what: str, *needs: Need) -> None:
        """Refuse `what` if this kind of fit lacks something that it needs."""
        for need in (need for need in needs if need in self.lacks):
            raise LogitkitError(f'{what} is not possible for "{self.formula}": {self.lacks[need]}')

    def linear(self, rows: Any) -> tuple[np.ndarray, np.ndarray]:
        """For each row c, the estimate c'b and its standard error, the root of c'Vc."""
        return self.estimates.linear(rows)

    def at(self, data: pd.DataFrame, strict: bool = True) -> tuple[np.ndarray, np.ndarray]:
        """The log odds of each row of a table, offset included, and their standard errors."""
        X, offset = self.design.rows(data, strict)
        log_odds, std_error = self.linear(X)
        return log_odds + offset, std_error

    def _table(self) -> pd.DataFrame:
        note = f"Log odds, with Wald tests and 95% intervals{self.estimates.remark}."
        return table(self.estimates.wald(0.95), self.design.columns, note)
