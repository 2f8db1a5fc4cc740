"""Optimism against rms, two AUCs against pROC, and calibration against glm (reporting.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import brier_score_loss, roc_auc_score

import logitkit as lk

R = json.loads(Path(__file__).with_name("reporting.json").read_text("utf-8"))["validating"]
CASES = {
    "sim_income": ("outcome ~ age + income", "outcome ~ income"),
    "wells": ("switch ~ distance + log(arsenic) + education", "switch ~ distance"),
    "contraception": ("use ~ age + livch + urban", "use ~ livch"),
    "hmda": ("deny ~ chist + phist", "deny ~ phist"),
}


class DrawsOfTheScript(np.random.Generator):
    """Park and Miller's generator, with which reporting.R draws the resamples for rms."""

    state = 1

    def integers(self, n, size):
        draws = np.empty(size, dtype=int)
        for k in range(draws.size):
            self.state = 48271 * self.state % 2147483647
            draws.flat[k] = self.state % n
        return draws


def on_new_rows(name):
    data = lk.load(name)
    models, new = [lk.fit(formula, data[::2]) for formula in CASES[name]], data[1::2]
    return new[models[0].response], *(lk.predict(model, new)["probability"] for model in models)


@pytest.mark.parametrize("name", CASES)
def test_optimism_is_that_of_rms_on_the_same_resamples(name):
    model = lk.fit(CASES[name][0], lk.load(name))
    found = lk.validate(model, reps=10, seed=DrawsOfTheScript(np.random.PCG64()))
    assert list(found.index) == ["auc", "brier", "slope"]
    assert list(found.columns) == ["apparent", "optimism", "corrected"]
    assert found.to_numpy() == approx(np.array(R[name]["optimism"]), abs=1e-6)


def test_optimism_under_an_offset_is_that_of_a_loop_in_statsmodels():
    data, rng, gaps, slopes = lk.load("wells")[::10], np.random.default_rng(3), [], []
    X, z = sm.add_constant(data[["distance", "education"]].to_numpy()), data["arsenic"].to_numpy()
    y = (data["switch"] == "yes").to_numpy(float)
    for _ in range(5):
        rows = rng.integers(len(y), size=len(y))
        L = X @ sm.GLM(y[rows], X[rows], sm.families.Binomial(), offset=z[rows]).fit().params + z
        p = lk.logistic(L)
        gaps.append([f(y[rows], p[rows]) - f(y, p) for f in (roc_auc_score, brier_score_loss)])
        slopes.append(sm.Logit(y, sm.add_constant(L)).fit(disp=False).params[1])
    model = lk.fit("switch ~ distance + education + offset(arsenic)", data)
    found = lk.validate(model, reps=5, seed=3)
    assert found["optimism"].to_numpy()[:2] == approx(np.mean(gaps, axis=0), abs=1e-6)
    assert found.loc["slope", "corrected"] == approx(np.mean(slopes), abs=1e-6)
    assert found.loc["auc", "apparent"] == approx(roc_auc_score(y, model.fitted))


def test_counts_are_validated_as_the_rows_that_they_stand_for():
    data = lk.load("hmda")
    groups = data.groupby(["deny", "chist", "phist"], observed=True).size().reset_index(name="n")
    rows = lk.validate(lk.fit("deny ~ chist + phist", data), reps=400, seed=1)
    counts = lk.validate(lk.fit("deny ~ chist + phist", groups, weights="n"), reps=400, seed=1)
    assert counts["apparent"].to_numpy() == approx(rows["apparent"].to_numpy())
    assert counts["corrected"].to_numpy() == approx(rows["corrected"].to_numpy(), rel=0.02)


def test_noise_is_found_out():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(150, 15))).add_prefix("x").assign(y=np.arange(150) % 2)
    found = lk.validate(lk.fit("y ~ .", data), reps=100, seed=1)
    # The true AUC is 0.5. Half the excess at least must go.
    assert found.loc["auc", "optimism"] > (found.loc["auc", "apparent"] - 0.5) / 2 > 0.05
    assert found.loc["slope", "corrected"] < 0.5


def test_rows_that_are_not_independent_are_not_resampled():
    survey = lk.fit("high_chol ~ sex", lk.load("nhanes"), survey=lk.Survey(weights="weight"))
    clustered = lk.cluster_robust(lk.fit("use ~ age", lk.load("contraception")), "district")
    for model in (survey, clustered):
        with pytest.raises(lk.LogitkitError, match="Validation by resampling the rows is not"):
            lk.validate(model, reps=10)


def test_many_failed_resamples_are_refused_and_the_remedy_works():
    data = lk.load("endometrial")
    data.loc[data["nv"].idxmax(), "hg"] = 0  # one row now stands between `nv` and separation
    with pytest.raises(lk.LogitkitError, match="of 100 resamples show separation.*firth=True"):
        lk.validate(lk.fit("hg ~ nv + pi + eh", data), reps=100, seed=1)
    found = lk.validate(lk.fit("hg ~ nv + pi + eh", data, firth=True), reps=100, seed=1)
    assert 0 < found.loc["auc", "optimism"] < 0.1


@pytest.mark.parametrize("name", CASES)
def test_two_aucs_are_compared_as_proc_does(name):
    found, r = lk.compare_auc(*on_new_rows(name)), R[name]
    assert [found.first, found.second] == approx(r["aucs"])
    assert [found.conf_low, found.conf_high] == approx(r["interval"])
    assert (found.statistic, found.p_value) == approx((r["statistic"], r["p_value"]))


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=8, max_size=30))
def test_the_difference_in_auc_holds_with_ties_and_turns_with_the_order(scores):
    y, (a, b) = np.arange(len(scores)) % 2, np.transpose(scores)
    a[:4], b[:4] = [0, 1, 2, 0], [0, 1, 0, 2]
    forward, back = lk.compare_auc(y, a, b), lk.compare_auc(y, b, a)
    assert forward.difference == approx(roc_auc_score(y, a) - roc_auc_score(y, b))
    assert (back.conf_low, back.p_value) == approx((-forward.conf_high, forward.p_value))
    assert lk.compare_auc(y, a, 2 * a + 1).p_value == 1


def test_predictions_of_opposite_events_are_not_compared():
    data = lk.load("wells")
    yes, no = (lk.fit("switch ~ arsenic", data, event=event).fitted for event in ("yes", "no"))
    with pytest.raises(lk.LogitkitError, match="`second` predicts switch = no"):
        lk.compare_auc(data["switch"], yes, no)


@pytest.mark.parametrize("name", CASES)
def test_calibration_on_new_rows_is_that_of_glm(name):
    found, r = lk.calibration_curve(*on_new_rows(name)[:2]), R[name]
    assert found.estimates[["estimate", "std_error"]].to_numpy() == approx(
        np.array(r["calibration"])
    )
    assert [found.intercept, found.slope] == approx([row[0] for row in r["calibration"]])
    if r["curve_ends"]:
        ends = found.table.iloc[[0, -1]][["observed", "conf_low", "conf_high"]]
        assert ends.to_numpy() == approx(np.array(r["curve_ends"]))


def test_a_curve_through_two_forecasts_meets_their_shares():
    found = lk.calibration_curve([0, 0, 0, 1, 0, 1, 1, 1], [0.4] * 4 + [0.5] * 4)
    assert found.df == 1
    assert found.table["observed"].iloc[[0, -1]].tolist() == approx([0.25, 0.75])


@pytest.mark.parametrize(
    ("p", "cause"),
    [
        ([0, 0.5, 0.6, 0.4], "exactly 0 or 1"),
        ([0.3] * 4, "the same"),
        ([0.1, 0.8] * 2, "separates"),
    ],
)
def test_forecasts_with_no_slope_are_refused(p, cause):
    with pytest.raises(lk.LogitkitError, match=cause):
        lk.calibration_curve([0, 1, 0, 1], p)


def test_rows_with_counts_are_not_scored_as_if_each_were_one():
    data = lk.load("hmda")
    groups = data.groupby(["deny", "chist"], observed=True).size().reset_index(name="n")
    model = lk.fit("deny ~ chist", groups, weights="n")
    for p in (model.fitted, lk.predict(model), lk.predict(model, groups)["probability"]):
        with pytest.raises(lk.LogitkitError, match="count each row once"):
            lk.roc(groups["deny"], p)
    assert lk.roc(groups["deny"], model.fitted.to_numpy()).auc == approx(0.5)
    auc = lk.validate(model, reps=5, seed=1).loc["auc", "apparent"]
    assert lk.roc(data["deny"], lk.predict(model, data)).auc == approx(auc)


def test_a_slope_that_chance_decides_is_marked():
    data = lk.load("wells")[::20]
    weak, strong = (
        lk.validate(lk.fit(f"switch ~ {x}", data), seed=1)
        for x in ("association", "arsenic + distance + education")
    )
    assert "Don't rely on the slope" in repr(weak) and "Don't rely" not in repr(strong)
