"""Survey designs, offsets, natural splines and drop1, against the values that designs.R stored."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit

import logitkit as lk

R = json.loads(Path(__file__).with_name("designs.json").read_text(encoding="utf-8"))
NEW, CHOLESTEROL = [1, 10, 19], "high_chol ~ race + age + sex"
WHOLE = {"weights": "weight", "strata": "stratum", "clusters": "psu"}
SURVEYS = {  # the formula, a factor in it, and the design
    "nhanes": (CHOLESTEROL, "sex", WHOLE),
    "nhanes_weights": (CHOLESTEROL, "sex", {"weights": "weight"}),
    "nhanes_strata": (CHOLESTEROL, "sex", {"weights": "weight", "strata": "stratum"}),
    "nhanes_subgroup": (
        "high_chol ~ sex",
        "sex",
        WHOLE | {"subset": 'race == "other" & age == "40-59"'},
    ),
    "chile": (
        'vote == "Y" ~ ns(age, df=3) + sex + education + log(income)',
        "sex",
        WHOLE | {"subset": 'vote %in% c("Y", "N")'},
    ),
    "wells": (
        "switch ~ distance * association + log(arsenic) + offset(shift)",
        "association",
        WHOLE,
    ),
    "contraception": ("use ~ age + urban + livch", "urban", {"clusters": "district"}),
    "contraception_zeros": (
        "use ~ age + urban",
        "urban",
        {"clusters": "district", "weights": "some"},
    ),
    "menarche": ("menarche ~ age", None, {"weights": "weight"}),
}
PLAIN = {
    "wells": ("switch ~ distance + ns(arsenic, df=4) + association + offset(shift)", "association"),
    "chile": ('vote == "Y" ~ ns(age, 3) + sex * education + ns(log(income), df=2)', "sex"),
    "hmda": ("deny ~ pirat + afam + chist + offset(log(lvrat)) + offset(shift / 2)", "afam"),
    "contraception": (
        "use ~ urban + ns(age, knots=c(-5, 5), Boundary.knots=c(-10, 15)) + livch + offset(-shift)",
        "urban",
    ),
}


def load(name):
    """NHANES has a real design. Every other gets the synthetic one that designs.R makes."""
    data = lk.load(name.partition("_")[0])
    i = np.arange(len(data))
    data["shift"] = np.sin(i) + 0.5
    if "weight" not in data:
        data = data.assign(weight=0.5 + i * 37 % 11 / 3, stratum=i // 200, psu=i // 7 % 4)
    if "district" in data:
        data["some"] = data["weight"] * (data["district"].astype(int) > 3)
    return data


@cache
def survey_fit(name):
    formula, _, design = SURVEYS[name]
    trials = "total" if name == "menarche" else None
    return lk.fit(formula, load(name), trials=trials, survey=lk.Survey(**design))


@cache
def plain_fit(name):
    return lk.fit(PLAIN[name][0], load(name))


def close(ours, theirs):
    assert_allclose(np.asarray(ours, dtype=float), theirs, rtol=1e-6, atol=1e-11)


def check_predictions(model, name, theirs, reach):
    log_odds, margin = np.array(theirs["log_odds"]), reach * np.array(theirs["std_error"])
    ours = lk.predict(model, load(name).iloc[NEW])[["probability", "conf_low", "conf_high"]]
    close(ours.T, expit([log_odds, log_odds - margin, log_odds + margin]))


@pytest.mark.parametrize("name", SURVEYS)
def test_a_survey_fit_is_svyglms(name):
    model, theirs = survey_fit(name), R["surveys"][name]
    close(lk.tidy(model), theirs["table"])
    close(model.covariance, theirs["covariance"])
    assert (lk.glance(model)["df_residual"], len(model.X)) == (theirs["df"], theirs["rows"])
    close(lk.drop1(model), theirs["drop1"])
    check_predictions(model, name, theirs["new"], stats.t.ppf(0.975, theirs["df"]))


@pytest.mark.parametrize("name", [name for name, case in SURVEYS.items() if case[1]])
def test_weighted_marginal_effects_and_crude_fits(name):
    model, theirs, factor = survey_fit(name), R["surveys"][name], SURVEYS[name][1]
    (change, error), reach = theirs["change"], stats.t.ppf(0.975, theirs["df"])
    expected = [change, error, change - reach * error, change + reach * error]
    close(lk.marginal_effects(model, factor).iloc[0], expected)
    close(lk.tidy(model.only([factor])).iloc[:, :4], theirs["crude"])


def test_the_design_reaches_odds_ratios_contrasts_and_sentences():
    model, row = survey_fit("nhanes"), np.array(R["surveys"]["nhanes"]["table"][-1])
    close(lk.odds_ratio(model, "sex").iloc[0], np.exp(row[[0, 4, 5]]))
    found = lk.contrast(model, {"sex": "female"}, {"sex": "male"})
    close([found.estimate, found.conf_low, found.conf_high], np.exp(row[[0, 4, 5]]))
    assert "to 1.50, design-based on 9 df" in lk.explain(model, "sex").text
    assert "15 strata of stratum, 31 clusters of psu. Weighted share: 0.1121" in repr(model)


@pytest.mark.parametrize("name", PLAIN)
def test_offsets_and_splines_are_glms(name):
    model, theirs = plain_fit(name), R["plain"][name]
    close(lk.tidy(model).iloc[:, :4], theirs["table"])
    close(lk.glance(model)[["deviance", "null_deviance", "aic"]], theirs["deviance"])
    close(lk.lrt(model).statistic, theirs["deviance"][1] - theirs["deviance"][0])
    close(lk.drop1(model), theirs["drop1"])
    close(lk.anova(model)["statistic"], theirs["anova"])
    profile = lk.tidy(model, method="profile").iloc[1]
    close(profile[["conf_low", "conf_high"]], theirs["limits"])
    close(profile["statistic"] ** 2, theirs["held_at_zero"])
    check_predictions(model, name, theirs["new"], stats.norm.ppf(0.975))
    close(lk.marginal_effects(model, PLAIN[name][1]).iloc[0, :2], theirs["change"])
    close(lk.influence(model)["cooks_distance"][:6], theirs["cooks"])
    close(lk.fit(model.formula, model.source, firth=True).coef, theirs["firth"])
    close(model.to_statsmodels().params, np.array(theirs["table"])[:, 0])


@pytest.mark.parametrize("name", PLAIN)
def test_cluster_robust_errors_go_wherever_the_table_goes(name):
    model, theirs = plain_fit(name), R["plain"][name]
    robust = lk.cluster_robust(model, model.source["stratum"] * 4 + model.source["psu"])
    b, V = np.array(theirs["table"])[:, 0], np.array(theirs["robust"])
    close(robust["std_error"], np.sqrt(V.diagonal()))
    X = model.design.matrix(load(name).iloc[NEW])
    new = theirs["new"] | {"std_error": np.sqrt(np.diag(X @ V @ X.T))}
    check_predictions(robust, name, new, stats.norm.ppf(0.975))
    for label, test in lk.drop1(robust).iterrows():
        j = model.design.positions([label])
        wald = b[j] @ np.linalg.solve(V[np.ix_(j, j)], b[j])
        close(test, [len(j), wald, stats.chi2.sf(wald, len(j))])


@pytest.mark.parametrize("df", range(1, 7))
def test_a_spline_has_rs_columns_inside_and_beyond_the_data(df):
    model = lk.fit(f"switch ~ ns(arsenic, df={df})", lk.load("wells"))
    new = pd.DataFrame({"arsenic": [-3, 0.51, 1, 2.5, 9.65, 14]})
    close(model.design.matrix(new)[:, 1:], R["splines"][df - 1])


def test_firths_test_of_a_factor_keeps_the_whole_penalty():
    model = lk.fit("use ~ age + livch", lk.load("contraception")[:80], firth=True)
    close(lk.drop1(model).loc["livch", "statistic"], R["firth_drop"])
