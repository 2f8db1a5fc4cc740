"""The report's numbers against R's glm and svyglm (reporting.R), and what it never claims."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from scipy.stats import chi2

import logitkit as lk

R = json.loads(Path(__file__).with_name("reporting.json").read_text("utf-8"))["reports"]
RATIO = ["estimate", "conf_low", "conf_high"]
DESIGN = {"weights": "weight", "strata": "stratum", "clusters": "psu"}


def voters():
    return lk.load("chile").query("vote in ['Y', 'N']")


MODELS = {
    "chile": lambda: lk.fit("vote ~ education + sex + log(income) + age", voters(), event="Y"),
    "hmda": lambda: lk.fit("deny ~ chist + phist + lvrat", lk.load("hmda")),
    "wells": lambda: lk.fit(
        "switch ~ association + distance + offset(log(arsenic))", lk.load("wells")
    ),
    "nhanes": lambda: lk.fit(
        "high_chol ~ race + age + sex", lk.load("nhanes"), survey=lk.Survey(**DESIGN)
    ),
}


@pytest.mark.parametrize(("name", "method"), [(name, method) for name in R for method in R[name]])
def test_crude_and_adjusted_ratios_and_tests_are_those_of_r(name, method):
    found = lk.report(MODELS[name](), method=method).table
    for term, fits in R[name][method].items():
        for fit, r in fits.items():
            rows = found.xs((fit, term))
            # R interpolates its profile limits.
            close = 1e-6 if method == "wald" else 1e-3
            assert rows[RATIO].dropna().to_numpy() == approx(np.array(r["ratios"]), rel=close)
            assert rows.loc["", "p_value"] == approx(r["p_value"], rel=1e-5)


def test_counts_are_of_the_rows_used_and_the_note_says_what_was_dropped():
    data = voters()
    found = lk.report(MODELS["chile"](), labels={"income": "Income", "vote": "Vote"})
    used = data.dropna(subset=["education", "sex", "income", "age"])
    counts, rows = pd.crosstab(used["education"], used["vote"]), found.table.loc["Crude"]
    levels = rows.xs("education").drop("")
    assert list(levels.index) == ["P", "S", "PS"]
    assert levels["n"].tolist() == counts.sum(axis=1).tolist()
    assert levels["events"].tolist() == counts["Y"].tolist()
    assert levels.loc["P", "estimate"] == 1 and np.isnan(levels.loc["P", "conf_low"])
    assert rows.loc[("log(income)", ""), "label"] == "log(Income)"
    assert f"Event: Vote = Y ({counts['Y'].sum()} of {len(used):,})" in found.note
    assert f"Dropped: {len(data) - len(used)} (" in found.note
    assert f"Income {data['income'].isna().sum()}" in found.note
    assert "95% Wald intervals and Wald tests" in found.note


def test_a_survey_has_raw_counts_weighted_shares_and_its_design_in_the_note():
    data = lk.load("nhanes")
    survey = lk.Survey(**DESIGN, subset='age != "0-19"')
    found = lk.report(lk.fit("high_chol ~ race + sex", data, survey=survey))
    adults = data[data["age"] != "0-19"]
    men = adults.query("sex == 'male'").dropna()
    row = found.table.loc["Adjusted", "sex", "male"]
    assert (row["n"], row["events"]) == (len(men), men["high_chol"].sum())
    assert row["share"] == approx(np.average(men["high_chol"], weights=men["weight"]))
    for words in ("design-based", "15 strata", "subgroup", "percentages weighted"):
        assert words in found.note
    assert f"Dropped: {adults['high_chol'].isna().sum()} (" in found.note


def test_clusters_reach_the_crude_fits():
    data = lk.load("contraception").assign(y=lambda d: (d["use"] == "yes") * 1)
    found = lk.report(lk.cluster_robust(lk.fit("y ~ urban + age", data), "district"))
    options = {"groups": data["district"].cat.codes, "use_correction": False}
    peer = smf.logit("y ~ urban", data).fit(disp=0, cov_type="cluster", cov_kwds=options)
    high = peer.params.iloc[1] + 1.959964 * peer.bse.iloc[1] * np.sqrt(60 / 59)
    assert found.table.loc[("Crude", "urban", "yes"), "conf_high"] == approx(np.exp(high))
    assert "robust to 60 clusters" in found.note
    with pytest.raises(lk.LogitkitError, match="not possible"):
        lk.report(lk.cluster_robust(lk.fit("y ~ urban + age", data), "district"), method="profile")


def test_firths_crude_ratio_adds_a_half_to_each_cell():
    data = lk.load("endometrial")
    found = lk.report(lk.fit("hg ~ nv + pi", data, firth=True))
    (a, b), (c, d) = pd.crosstab(data["nv"], data["hg"]).to_numpy() + 0.5
    assert found.table.loc[("Crude", "nv", "1"), "estimate"] == approx(a * d / (b * c))
    assert "Firth’s penalty; 95% profile intervals and likelihood-ratio tests" in found.note


@pytest.mark.parametrize(
    "terms",
    ["arsenic * association", "arsenic + I(arsenic^2)", "ns(arsenic, df=3)", "poly(arsenic, 2)",
     "arsenic:distance", "arsenic + I(arsenic / distance)", "arsenic + offset(log(arsenic))"],
)  # fmt: skip
def test_a_term_with_no_single_odds_ratio_is_never_given_one(terms):
    model = lk.fit(f"switch ~ {terms} + education", lk.load("wells")[::5])
    found = lk.report(model)
    assert set(found.table["estimate"].dropna().index.get_level_values("term")) == {"education"}
    assert "no single odds ratio" in found.note
    with pytest.raises(lk.LogitkitError, match="no single odds ratio"):
        lk.report(model, per={"arsenic": 2})


def test_a_variables_test_covers_its_curve_and_its_interactions():
    data = lk.load("wells").assign(y=lambda d: (d["switch"] == "yes") * 1)
    full = "y ~ arsenic * association + distance + I(distance**2)"
    found = lk.report(lk.fit(full, data), method="profile").table.loc["Adjusted", "p_value"]
    for term, rest in {
        "arsenic": "association + distance + I(distance**2)",
        "distance": "arsenic * association",
        "arsenic × association": "arsenic + association + distance + I(distance**2)",
    }.items():
        large, small = (smf.logit(f, data).fit(disp=0) for f in (full, f"y ~ {rest}"))
        expected = chi2.sf(2 * (large.llf - small.llf), large.df_model - small.df_model)
        assert found[term, ""] == approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("step", [100, -10, 0.5])
def test_a_step_is_a_change_of_units(step):
    data = lk.load("wells")
    found = lk.report(lk.fit("switch ~ distance + arsenic", data), per={"distance": step})
    scaled = lk.report(
        lk.fit("switch ~ distance + arsenic", data.assign(distance=data["distance"] / step))
    )
    assert found.table[RATIO].to_numpy() == approx(scaled.table[RATIO].to_numpy())
    assert f"distance, per {step}" in repr(found)


def test_counts_give_the_report_of_the_rows_that_they_stand_for():
    data, formula = lk.load("hmda"), "deny ~ chist + phist"
    groups = data.groupby(["deny", "chist", "phist"], observed=True).size().reset_index(name="n")
    rows, counts = lk.report(lk.fit(formula, data)), lk.report(lk.fit(formula, groups, weights="n"))
    pd.testing.assert_frame_equal(pd.DataFrame(counts.table), pd.DataFrame(rows.table))


def test_models_side_by_side_keep_their_own_terms_and_baselines():
    data = voters().dropna()
    formulas = {
        "A": "vote ~ sex + age",
        "B": "vote ~ factor(sex, ref='F') + ns(age, df=2) + region",
    }
    found = lk.report({k: lk.fit(f, data, event="Y") for k, f in formulas.items()}, crude=False)
    ratios = found.table["estimate"]
    assert ratios["A", "sex", "M"] == ratios["B", "sex", "F"] == 1
    assert ratios["A", "sex", "F"] > 1 > ratios["B", "sex", "M"]
    assert ratios["A", "age", ""] > 1 and np.isnan(ratios["B", "age", ""])
    assert ratios.loc["A"].xs("region").isna().all()
    with pytest.raises(lk.LogitkitError, match="different rows"):
        lk.report([lk.fit(f"vote ~ {x}", voters(), event="Y") for x in ("sex", "income")])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {"agee": "Age"}}, 'Did you mean "age"'),
        ({"labels": ["Age"]}, "must be a dict"),
        ({"levels": {"sex": {"female": "Women"}}}, 'no level "female"'),
        ({"per": {"sex": 10}}, "Steps apply to"),
        ({"per": {"income": 1000}}, r"log\(income\)"),
        ({"per": {"age": "10 years"}}, "a number or a pair"),
        ({"per": 10}, "must be a dict"),
        ({"level": 95}, "between 0 and 1"),
        ({"method": "lrt"}, "can't be"),
    ],
)
def test_a_slip_in_the_options_is_named(options, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.report(MODELS["chile"](), **options)


def test_bands_of_a_number_go_by_its_name():
    model = lk.fit("switch ~ cut(education, [-1, 5, 20]) + distance", lk.load("wells"))
    found = lk.report(
        model, labels={"education": "School"}, levels={"education": {"(5, 20]": "6+"}}
    )
    assert found.table.loc["Crude", "label"].tolist() == ["School", "(-1, 5]", "6+", "distance"]
