"""How the rows were sampled, and what that does to the covariance of the coefficients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.errors import LogitkitError, listing, literal
from logitkit.formula.columns import per_row, plain, standard
from logitkit.formula.learning import compute_known
from logitkit.formula.parsing import parse


@dataclass(frozen=True, eq=False)
class Survey:
    """A survey's design, for `lk.fit(..., survey=)`. Each part is optional, and names a column.

    Attributes
    ----------
    weights
        How many people of the population each row stands for. Only their ratios matter.
    strata
        The groups within which sampling was done separately.
    clusters
        The first units that were drawn (PSUs). One label in two strata means two clusters.
    subset
        The subgroup to fit: a condition such as `"age >= 40"`, or a column of True and False.
        Use this in place of filtering the data, since the other rows belong to the design too.

    Examples
    --------
    >>> import logitkit as lk
    >>> design = lk.Survey(weights="weight", strata="stratum", clusters="psu")
    >>> model = lk.fit("high_chol ~ race + age + sex", lk.load("nhanes"), survey=design)
    >>> lk.odds_ratio(model, "sex").round(2).to_numpy().tolist()
    [[1.24, 1.02, 1.5]]
    """

    weights: Any = None
    strata: Any = None
    clusters: Any = None
    subset: Any = None


@dataclass(frozen=True, eq=False)
class Sampling:
    """Each row's weight and cluster, and the stratum of every cluster that was drawn."""

    weights: np.ndarray
    clusters: np.ndarray
    strata: np.ndarray
    words: str
    is_survey: bool = True

    def rows(self, keep: np.ndarray) -> "Sampling":
        """Some of the rows. Clusters that lose all theirs stay in, with a total of zero."""
        weights = self.weights[keep]
        return Sampling(weights, self.clusters[keep], self.strata, self.words, self.is_survey)

    def weighted(self, trials: np.ndarray) -> np.ndarray:
        """The counts times the weights, which are scaled to a mean of 1."""
        return trials * (self.weights / self.weights.mean())

    def df(self, coefficients: int) -> float:
        """Clusters less strata, among the rows, less one for each coefficient after the first."""
        if not self.is_survey:
            return np.inf
        present = np.flatnonzero(np.bincount(self.clusters))
        strata = np.count_nonzero(np.bincount(self.strata[present]))
        if (df := len(present) - strata + 1 - coefficients) < 1:
            raise LogitkitError(
                "There are no degrees of freedom left. The rows used can support as many "
                f"coefficients as their clusters less their strata, {len(present):,} - {strata:,}, "
                f"and the model has {coefficients}. Use fewer terms or levels."
            )
        return int(df)

    def spread(self, scores: np.ndarray) -> np.ndarray:
        """The variance of the scores' sum, from how cluster totals differ within each stratum.

        A stratum of n clusters with totals t adds n / (n - 1) times the sum of (t - mean t)².
        """
        size = np.bincount(self.strata)[self.strata]
        totals = np.array([np.bincount(self.clusters, s, len(size)) for s in scores.T])
        for total in totals:
            total -= np.bincount(self.strata, total)[self.strata] / size
        totals *= np.sqrt(size / np.maximum(size - 1, 1))
        return totals @ totals.T


def read_survey(survey: Any, data: pd.DataFrame) -> tuple[Sampling, np.ndarray, list[Any]]:
    """The sampling of the subgroup's rows, which rows those are, and the design's column names."""
    if not isinstance(survey, Survey):
        raise LogitkitError(
            '`survey` takes a design, as in survey=lk.Survey(weights="weight", strata="stratum", '
            f'clusters="psu"). Got {type(survey).__name__}.'
        )
    if data.empty:
        raise LogitkitError("There are no rows to fit.")
    given = {key: getattr(survey, key) for key in ("weights", "strata", "clusters")}
    parts = {key: _complete(data, part, key) for key, part in given.items() if part is not None}
    weights = _weights(parts["weights"]) if "weights" in parts else np.ones(len(data))
    stratum = (
        pd.factorize(parts["strata"].array)[0] if "strata" in parts else np.zeros(len(data), int)
    )
    cluster = np.arange(len(data))
    if "clusters" in parts:
        cluster = pd.factorize(pd.factorize(parts["clusters"].array)[0] * len(data) + stratum)[0]
    strata = np.zeros(cluster.max(initial=-1) + 1, int)
    strata[cluster] = stratum

    inside = np.ones(len(data), bool) if survey.subset is None else _subgroup(data, survey.subset)
    if "strata" in parts and (alone := inside & (np.bincount(strata)[stratum] == 1)).any():
        raise LogitkitError(_lonely(parts, alone))
    words = [f"weights {parts['weights'].name}" if "weights" in parts else "equal weights"]
    for key, count in (("strata", stratum.max(initial=0) + 1), ("clusters", len(strata))):
        words.append(f"{count:,} {key} of {parts[key].name}" if key in parts else f"no {key}")
    if survey.subset is not None:
        named = f" {survey.subset}" if isinstance(survey.subset, str) else ""
        words.append(f"subgroup{named} ({inside.sum():,} of {len(data):,} rows)")
    sampling = Sampling(weights, cluster, strata, ", ".join(words))
    return sampling.rows(inside), inside, [values.name for values in parts.values()]


def _complete(data: pd.DataFrame, given: Any, argument: str) -> pd.Series:
    values = standard(per_row(data, given, argument))
    if lacking := np.count_nonzero(pd.isna(values.array)):
        raise LogitkitError(
            f"`{values.name}` is missing in {lacking:,} of the rows, and a design needs the "
            f"{argument} of every row. "
            + (
                "Give a weight of 0 to a row that stands for nobody:\n"
                f"data[{literal(values.name)}] = data[{literal(values.name)}].fillna(0)"
                if argument == "weights"
                else "Fill them in or, if those rows were not in the sample, drop them."
            )
        )
    return values


def _weights(values: pd.Series) -> np.ndarray:
    numbers = values.to_numpy()
    bad = numbers if values.dtype != float else numbers[(numbers < 0) | np.isinf(numbers)]
    if len(bad) or not numbers.any():
        raise LogitkitError(
            f"`{values.name}` must hold weights, which are numbers from 0 and not all 0. "
            f"It holds {listing(map(plain, (bad if len(bad) else numbers)[:3]))}."
        )
    return numbers / numbers.max()


def _subgroup(data: pd.DataFrame, subset: Any) -> np.ndarray:
    """The rows in which the condition is true. As in R, one where it is missing is left out."""
    if isinstance(subset, str) and subset not in data.columns:
        values = compute_known(parse(f"{subset} ~ 1", data.columns).response, data)
    else:
        values = per_row(data, subset, "subset")
    if not values.dropna().isin([0, 1, False, True]).all():
        raise LogitkitError(
            f"`subset` must be True or False in each row, and has {listing(values.unique(), 3)}. "
            'Give a condition, such as "age >= 40" or \'sex == "female"\'.'
        )
    inside = values.isin([1, True]).to_numpy(dtype=bool)
    if not inside.any():
        raise LogitkitError("`subset` is true in no row, so there is nothing to fit.")
    return inside


def _lonely(parts: dict[str, pd.Series], alone: np.ndarray) -> str:
    strata, unit = parts["strata"], "cluster" if "clusters" in parts else "row"
    lonely, name = [plain(level) for level in strata[alone].unique()], literal(strata.name)
    message = (
        f"`{strata.name}` has only one {unit} in stratum {listing(lonely)}, and the variance "
        f"within a stratum needs two. If you filtered the data, pass all of it, and name the "
        "subgroup in lk.Survey(subset=...). Otherwise merge such a stratum with a similar one, as "
        "the survey's guide advises."
    )
    others = [plain(level) for level in strata[~alone].unique()[:1]]
    if not others:
        return message
    message += f" This merges into {listing(others)}:"
    if "clusters" in parts:  # their labels may start again in each stratum, and must stay apart
        psu = literal(parts["clusters"].name)
        message += f"\ndata[{psu}] = data.groupby([{name}, {psu}], observed=True).ngroup()"
    shown = ", ".join(map(literal, lonely[:50]))
    return f"{message}\ndata.loc[data[{name}].isin([{shown}]), {name}] = {literal(others[0])}"
