"""A result knows its event, scale and method, and a name means one thing to every function."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from sklearn import metrics

import logitkit as lk
from logitkit import plots
from tests.synthetic import people

WELLS, DATA = lk.load("wells"), people()
STAYING = lk.fit("switch ~ distance + arsenic", WELLS, event="no")
STAYED = (WELLS["switch"] == "no").to_numpy()
P = smf.logit("s ~ distance + arsenic", WELLS.assign(s=STAYED * 1)).fit(disp=False).predict()


@pytest.fixture(autouse=True)
def no_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "predicted",
    [
        lambda: lk.predict(STAYING),
        lambda: lk.predict(STAYING, WELLS)["probability"],
        lambda: lk.predict(STAYING)[["probability"]],
        lambda: lk.predict(STAYING).dropna().loc[:, "probability"],
        lambda: STAYING.fitted,
        lambda: STAYING.fitted[WELLS["arsenic"] > 0].round(12),
        lambda: lk.logistic(lk.predict(STAYING)["log_odds"]),
    ],
)
def test_predictions_are_scored_against_their_own_event(predicted):
    for observed in (WELLS["switch"], WELLS["switch"].to_numpy(), STAYED, STAYING.events):
        assert lk.roc(observed, predicted()).auc == approx(metrics.roc_auc_score(STAYED, P))
        assert lk.brier(observed, predicted()) == approx(metrics.brier_score_loss(STAYED, P))
        assert lk.confusion(observed, predicted()).accuracy == approx(np.mean((P >= 0.5) == STAYED))
    with pytest.raises(lk.LogitkitError, match='event="no"'):
        lk.roc(WELLS["switch"], predicted(), event="yes")


def test_predictions_that_were_turned_round_are_not_held_to_their_old_event():
    auc, table = metrics.roc_auc_score(STAYED, P), lk.predict(STAYING)
    for turned in (1 - STAYING.fitted, -table["log_odds"], np.subtract(1, table["probability"])):
        assert lk.roc(WELLS["switch"], turned).auc == approx(auc)
    table["other"] = 1 - table["probability"]
    with pytest.raises(lk.LogitkitError, match='event="no".*or event="yes"'):
        lk.roc(WELLS["switch"], table["other"])
    assert lk.roc(WELLS["switch"], table["other"], event="yes").auc == approx(auc)


def test_an_event_of_zero_is_never_guessed():
    model = lk.fit("y ~ x", DATA, event=0)
    auc = metrics.roc_auc_score(DATA["y"], DATA["x"])
    assert lk.roc(DATA["y"], model.fitted).auc == approx(auc)
    assert lk.roc(DATA["y"] == 0, model.fitted).auc == approx(auc)
    with pytest.raises(lk.LogitkitError, match="event=0.*or event=1"):
        lk.roc(model.events, model.fitted)
    assert lk.roc(model.events, model.fitted, event=1).auc == approx(auc)


def test_every_result_carries_an_event_that_no_sentence_could():
    data = DATA.assign(y=np.where(DATA["y"], "St. Louis. Or not", "no"), c=DATA.index % 40)
    event = {"event": "St. Louis. Or not"}
    model = lk.fit("y ~ x + g", data, **event)
    of_model = "tidy predict anova lrt odds_ratio shift divide_by_4 marginal_effects vif influence"
    of_model += " binned_residuals hosmer_lemeshow entropy_table bootstrap cross_validate"
    of_rows = "confusion thresholds best_threshold roc precision_recall calibration decision_curve"
    results = [
        *(getattr(lk, name)(model) for name in of_model.split()),
        *(getattr(lk, name)(data["y"], model.fitted) for name in of_rows.split()),
        *(call(model, "x") for call in (lk.profile, lk.permute, lk.explain)),
        *(call(data, "g", "y", **event) for call in (lk.two_way, lk.empirical_logits)),
        lk.compare_groups(data, "g", "y", "a", "b", **event),
        lk.contrast(model, {"x": 1}, {"x": 0}),
        lk.cluster_robust(model, "c"),
        lk.compare([model]),
    ]
    for result in results:
        is_table = isinstance(result, pd.DataFrame)
        assert (result.attrs["event"] if is_table else result.event) == "y = St. Louis. Or not"
        if is_table and "conf_low" in result:
            assert result.attrs["method"] in result.attrs["note"]
    assert plots.odds_ratios(model).get_title().endswith("St. Louis. Or not")


def test_the_forest_draws_and_names_the_interval_of_the_table():
    model = lk.fit("hg ~ nv + pi + eh", lk.load("endometrial"), firth=True)
    for options, name, limits in (
        ({}, "profile", [1.84, 2578]),
        ({"method": "wald"}, "Wald", [0.896, 391]),
    ):
        ax = plots.odds_ratios(model, **options)
        assert ax.collections[0].get_segments()[0][:, 0] == approx(limits, rel=0.002)
        assert f"95% {name} intervals" in ax.get_xlabel()


def test_a_forest_takes_no_table_on_another_scale():
    model = lk.fit("switch ~ arsenic + education", WELLS)  # every limit is above 0
    joined = pd.concat([lk.marginal_effects(model, "arsenic"), lk.marginal_effects(STAYING)[:1]])
    for table in (lk.marginal_effects(model), joined, lk.shift(model), lk.divide_by_4(model)):
        with pytest.raises(lk.LogitkitError, match='scale "odds ratio"'):
            plots.odds_ratios(table)
    with pytest.raises(lk.LogitkitError, match='that is "odds ratio"'):
        plots.marginal_effects(lk.odds_ratio(model))


@pytest.mark.parametrize(
    ("term", "spellings"),
    [
        ("I(z^2)", ["I(z^2)", "I(z**2)", "I(z ** 2)", "I( `z` ^ 2 )"]),
        ("log(`a b` / 1e1)", ["log(`a b`/1e1)", 'log(Q("a b") / 10.0)', "log(a b / 10.0)"]),
        ("`a b`", ["a b", "`a b`", 'Q("a b")']),
        ('I(z > 5 & g %in% c("a"))', ['I(z>5 & g %in% c("a"))', "I(z > 5 and g in c('a'))"]),
        ("factor(flag)", ["flag", "factor(flag)", "factor(flag)[T.True]"]),
    ],
)
def test_every_function_reads_a_name_alike(term, spellings):
    model = lk.fit(f"y ~ x + {term}", DATA.assign(**{"a b": DATA["z"]}))
    b, draws = model.coef.iloc[2], lk.bootstrap(model, reps=20, seed=1)
    for name in spellings:
        assert lk.odds_ratio(model, name)["estimate"].item() == approx(np.exp(b))
        assert lk.permute(model, name, reps=5).estimate == approx(b)
        assert lk.profile(model, name, [b])["profile"].item() == approx(0, abs=1e-8)
        assert plots.bootstrap(draws, name).lines[0].get_xdata()[0] == approx(b)
        assert "times as high" in lk.explain(model, name).text


def test_an_interaction_is_found_in_either_order_and_a_factor_by_its_variable():
    model = lk.fit("y ~ x * factor(flag)", DATA)
    assert lk.profile(model, "factor(flag):x", [0]).index.name == model.coef.index[-1]
    assert lk.marginal_effects(model, "factor(flag)").index.tolist() == ["flag[T.True]"]


def test_a_firth_fit_has_no_information_criterion():
    figures = lk.glance(lk.fit("y ~ x", DATA, firth=True))
    assert figures.index[figures.isna()].tolist() == ["aic", "bic", "r2_mcfadden_adjusted"]


def test_a_prediction_far_outside_the_data_says_so():
    def note(distance):
        return repr(lk.predict(STAYING, lk.typical(STAYING, distance=[50, distance])))

    assert "far outside the data's range of distance (0.387 to 339.531)" in note(5000)
    assert "far outside" in note(-200) and "far outside" not in note(350)


def test_another_covariance_and_its_degrees_of_freedom_reach_every_interval():
    groups = np.arange(len(DATA)) % 10
    model = lk.fit("y ~ x + z", DATA, survey=lk.Survey(clusters=groups))
    options = {"groups": groups, "use_correction": False}
    peer = smf.logit("y ~ x + z", DATA).fit(disp=False, cov_type="cluster", cov_kwds=options)
    peer._results.cov_params_default *= 10 / 9
    assert_allclose(model.covariance, peer.cov_params(), rtol=1e-6)
    assert_allclose(lk.tidy(model)["p_value"], 2 * stats.t.sf(abs(peer.tvalues), 7), rtol=1e-6)
    reach, new = stats.t.ppf(0.975, 7), pd.DataFrame({"x": [0], "z": [0]})
    high = peer.params + reach * peer.bse
    assert lk.odds_ratio(model, "x")["conf_high"].item() == approx(np.exp(high["x"]))
    assert lk.contrast(model, {"x": 1}, {"x": 0}).conf_high == approx(np.exp(high["x"]))
    assert lk.predict(model, new)["conf_high"].item() == approx(lk.logistic(high["Intercept"]))
    effects, margins = lk.marginal_effects(model), peer.get_margeff()
    assert_allclose(effects["conf_high"], margins.margeff + reach * margins.margeff_se, rtol=1e-6)
    for call in (lk.lrt, lk.bootstrap, lk.cross_validate, lambda m: lk.tidy(m, method="profile")):
        with pytest.raises(lk.LogitkitError, match="design-based on 7 df"):
            call(model)
