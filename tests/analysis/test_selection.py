"""The comparison table and the analysis of entropy."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import logitkit as lk

DATA = lk.load("sim_income")
FORMULAS = ["outcome ~ age", "outcome ~ income", "outcome ~ age + income"]


def test_compare_agrees_with_statsmodels_and_keeps_the_order_given():
    fits = [smf.logit(formula, DATA).fit(disp=0) for formula in FORMULAS]
    ours = lk.compare(fits)
    assert ours.index.tolist() == FORMULAS
    assert_allclose(
        ours[["aic", "bic", "r2_mcfadden"]], [[f.aic, f.bic, f.prsquared] for f in fits]
    )
    assert_allclose(ours["delta_aic"], [f.aic - fits[2].aic for f in fits], atol=1e-8)


@pytest.mark.parametrize(
    ("options", "rows", "cause"),
    [
        ({}, DATA[1:], "different rows"),
        ({"event": 0}, DATA, "different outcomes"),
        ({"firth": True}, DATA, "Firth"),
    ],
)
def test_compare_refuses_what_is_not_comparable(options, rows, cause):
    with pytest.raises(lk.LogitkitError, match=cause):
        lk.compare({"a": lk.fit(FORMULAS[0], DATA), "b": lk.fit(FORMULAS[1], rows, **options)})


def test_compare_wants_a_collection():
    with pytest.raises(lk.LogitkitError, match="together"):
        lk.compare(lk.fit(FORMULAS[0], DATA))


def test_entropy_of_a_factor_follows_from_its_counts():
    data = lk.load("contraception")
    ours, n = lk.entropy_table(lk.fit("use ~ livch + urban", data)), len(data)
    p = (data["use"] == "yes").groupby(data["livch"], observed=True).transform("mean")
    entropy = -2 * (p * np.log(p) + (1 - p) * np.log(1 - p)).mean() + np.log(n / (n - 4))
    assert ours.loc["livch", ["df", "entropy"]].tolist() == [3, pytest.approx(entropy)]
    assert ours["r2_component"][:-1].sum() == pytest.approx(ours.loc["Model", "r2_cumulative"])


def test_entropy_needs_a_term():
    with pytest.raises(lk.LogitkitError, match="needs predictors"):
        lk.entropy_table(lk.fit("outcome ~ 1", DATA))
