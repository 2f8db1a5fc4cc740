"""Binned checks, VIF and influence: the edges that the comparisons with R do not reach."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import logitkit as lk

WELLS = lk.load("wells")
MODEL = lk.fit("switch ~ distance + arsenic", WELLS)


@pytest.mark.parametrize(("method", "cut"), [("count", pd.qcut), ("width", pd.cut)])
def test_bins_are_those_of_pandas_within_each_level(method, cut):
    ours = lk.empirical_logits(WELLS, "distance", "switch", bins=4, method=method, by="association")
    for level, rows in WELLS.groupby("association", observed=True):
        shares = (rows["switch"] == "yes").groupby(cut(rows["distance"], 4), observed=True).mean()
        assert_allclose(ours.loc[level, "probability"], shares)


def test_a_bin_with_one_outcome_is_infinite_until_adjusted():
    data = pd.DataFrame({"x": [1, 1, 1, 2, 2, None], "y": [0, 0, 0, 1, 0, 1]})
    raw = lk.empirical_logits(data, "x", "y")
    assert raw["log_odds"].to_dict() == {"1": -np.inf, "2": 0}
    assert "adjust=True" in raw.attrs["note"] and "Left out 1 rows" in raw.attrs["note"]
    adjusted = lk.empirical_logits(data, "x", "y", adjust=True)
    assert_allclose(adjusted["log_odds"], [np.log(0.5 / 3.5), 0])


def test_close_values_get_distinct_labels():
    data = WELLS.assign(x=1 + WELLS["distance"] * 1e-9)
    assert lk.empirical_logits(data, "x", "switch").index.is_unique


def test_residuals_can_be_binned_by_a_category_outside_the_model():
    residuals = (WELLS["switch"] == "yes") - MODEL.fitted
    ours = lk.binned_residuals(MODEL, "association")
    assert_allclose(ours["residual"], residuals.groupby(WELLS["association"], observed=True).mean())


def test_a_true_model_of_a_rare_event_raises_no_false_alarm():
    rng = np.random.default_rng(1)
    x = rng.normal(size=10_000)
    data = pd.DataFrame({"x": x, "y": rng.random(len(x)) < lk.logistic(x - 5.5)})
    assert lk.binned_residuals(lk.fit("y ~ x", data))["inside"].mean() > 0.9


def test_hosmer_lemeshow_on_few_values_is_pearsons_test():
    doses = pd.DataFrame({"dose": range(5), "dead": [3, 40, 9, 6, 5], "n": [9, 200, 20, 9, 6]})
    model = lk.fit("dead ~ dose", doses, trials="n")
    expected, p = doses["n"] * model.fitted, model.fitted
    test = lk.hosmer_lemeshow(model)
    pearson = ((doses["dead"] - expected) ** 2 / (expected * (1 - p))).sum()
    assert (test.statistic, test.df) == (pytest.approx(pearson), 3)
    assert "rough" in repr(test)


def test_influence_keeps_the_index_and_its_leverages_add_up_to_the_coefficients():
    data = WELLS.set_axis(WELLS["education"].to_numpy()).assign(
        distance=lambda rows: rows["distance"].where(rows["arsenic"] < 5)
    )
    ours = lk.influence(lk.fit("switch ~ distance + arsenic", data))
    assert ours.index.equals(data.dropna().index)
    assert ours["leverage"].sum() == pytest.approx(3)


def test_a_lone_term_has_nothing_to_inflate_it():
    assert_allclose(lk.vif(lk.fit("switch ~ poly(arsenic, 3)", WELLS))["vif"], 1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lk.empirical_logits(WELLS, "distanse", "switch"), 'mean "distance"'),
        (lambda: lk.empirical_logits(WELLS, "switch", "distance"), "two values"),
        (lambda: lk.empirical_logits(WELLS, "arsenic", "switch", bins=0), "whole number"),
        (lambda: lk.empirical_logits(WELLS, "arsenic", "switch", method="x"), '"width"'),
        (lambda: lk.empirical_logits(WELLS, "arsenic", "switch", by="distance"), "limit is 100"),
        (lambda: lk.empirical_logits(WELLS.assign(x=np.inf), "x", "switch"), "infinite"),
        (lambda: lk.empirical_logits(WELLS.assign(x=np.nan), "x", "switch"), "every row"),
        (lambda: lk.empirical_logits(MODEL, "arsenic", "switch"), "DataFrame"),
        (lambda: lk.binned_residuals(MODEL, bins=2.5), "whole number"),
        (lambda: lk.binned_residuals(MODEL, "depth"), "no column"),
        (lambda: lk.hosmer_lemeshow(MODEL, groups=2), "from 3"),
        (lambda: lk.hosmer_lemeshow(lk.fit("deny ~ chist", lk.load("hmda"))), "nothing to test"),
        (lambda: lk.vif(lk.fit("switch ~ 0 + distance + arsenic", WELLS)), "intercept"),
    ],
)
def test_refusals_name_their_cause(call, cause):
    with pytest.raises(lk.LogitkitError, match=cause):
        call()
