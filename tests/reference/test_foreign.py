"""statsmodels' other kinds of fit, against polr, multinom, clogit and geeglm (reporting.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import logitkit as lk

pytestmark = pytest.mark.filterwarnings("ignore")  # statsmodels', on the fits meant to fail

R = json.loads(Path(__file__).with_name("reporting.json").read_text("utf-8"))
NEWTON = {"method": "newton", "disp": False}
GRADED = {
    "chile": ("education", "sex + age", slice(0, None, 5)),
    "hmda": ("chist", "afam + lvrat", slice(1000)),
    "contraception": ("livch", "urban + age", slice(500)),
}
IN_SETS = {
    "wells": ("switch", "arsenic + association", slice(0, 2800, 7)),
    "hmda": ("deny", "lvrat + phist", slice(400)),
    "contraception": ("use", "age + livch", slice(400)),
}


def graded(name):
    outcome, right, rows = GRADED[name]
    data = lk.load(name)[rows]
    codes = data[outcome].cat.codes
    return f"y ~ {right}", data.assign(y=data[outcome].cat.as_ordered(), code=codes.mask(codes < 0))


def in_sets(name):
    outcome, right, rows = IN_SETS[name]
    data = lk.load(name)[rows]
    return f"y ~ {right}", data.assign(y=(data[outcome] == "yes") * 1, set=np.arange(400) // 5)


def ordinal(name):
    return OrderedModel.from_formula(*graded(name), distr="logit").fit(**NEWTON)


def nominal(name):
    formula, data = graded(name)
    return smf.mnlogit(formula.replace("y", "code", 1), data).fit(**NEWTON)


def conditional(name):
    data = in_sets(name)[1]  # its from_formula can't take a factor
    columns = pd.get_dummies(data[IN_SETS[name][1].split(" + ")], drop_first=True, dtype=float)
    columns.columns = columns.columns.str.replace("_yes", "[T.yes]")  # as patsy has it
    return ConditionalLogit(data["y"], columns, groups=data["set"]).fit(**NEWTON)


def gee(name, **options):
    formula, data = in_sets(name)
    return smf.gee(formula, "set", data, family=sm.families.Binomial(), **options).fit()


KINDS = {ordinal: GRADED, nominal: GRADED, conditional: IN_SETS, gee: IN_SETS}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in KINDS for name in KINDS[kind]])
def test_coefficients_and_reports_are_those_of_r(kind, name):
    result, r = kind(name), R[kind.__name__][name]
    close = 1e-6 if kind is gee else 1e-4  # the others rest on numerical derivatives or on BFGS
    found = lk.tidy(result)
    for column in ("estimate", "std_error"):  # patsy puts categories first
        assert np.sort(found[column]) == approx(np.sort(r[column]), rel=close, abs=1e-6)
    table = lk.report(result).table
    for term, fits in r["terms"].items():
        for fit, expected in fits.items():
            rows = table.xs((fit, term), level=["fit", "term"])
            ratios = rows[["estimate", "conf_low", "conf_high"]].dropna().to_numpy()
            assert ratios == approx(np.array(expected["ratios"]), rel=10 * close)
            assert np.log(rows["p_value"].iloc[0]) == approx(
                np.log(expected["p_value"]), rel=10 * close
            )


def test_each_kind_names_its_event_and_counts_its_rows():
    data = graded("chile")[1]
    lost = data[["y", "age"]].isna().any(axis=1).sum()
    note = lk.report(ordinal("chile"), labels={"y": "education"}, crude=False).note
    assert "a higher education (P < S < PS)" in note and f"Dropped: {lost} (" in note
    assert list(lk.tidy(ordinal("chile")).index[-2:]) == ["P/S", "S/PS"]

    words = {"code": {0: "primary", 1: "secondary", 2: "higher"}}
    assert "higher against primary" in repr(lk.report(nominal("chile"), levels=words, crude=False))

    data = in_sets("hmda")[1]
    mixed = data.groupby("set")["y"].transform("nunique") == 2
    note = lk.report(conditional("hmda"), crude=False).note
    assert f"Rows used: {mixed.sum()}." in note and f"further {(~mixed).sum()} are in sets" in note


def test_a_gee_of_words_models_the_first_of_them():
    data = in_sets("wells")[1]
    result = smf.gee("switch ~ arsenic", "set", data, family=sm.families.Binomial()).fit()
    assert lk.tidy(result).attrs["event"] == "switch = no"
    assert f"switch = no ({(data['y'] == 0).sum()} of 400)" in lk.report(result).note


def test_a_crude_gee_keeps_the_working_correlation_and_leaves_the_fit_alone():
    formula, data = in_sets("contraception")
    result = gee("contraception", cov_struct=sm.cov_struct.Exchangeable())
    before = result.model.cov_struct.dep_params
    options = {"family": sm.families.Binomial(), "cov_struct": sm.cov_struct.Exchangeable()}
    alone = smf.gee("y ~ age", "set", data, **options).fit()
    found = lk.report(result)
    row = found.table.loc["Crude", "age", ""]
    assert [row["conf_low"], row["conf_high"]] == approx(
        np.exp(alone.conf_int().loc["age"]).tolist()
    )
    assert "exchangeable" in found.note and result.model.cov_struct.dep_params == before
    both = lk.report({"Plain": lk.fit(formula, data), "GEE": result}, crude=False)
    assert "Plain: Logistic regression; " in both.note and "GEE: " in both.note
    with pytest.raises(lk.LogitkitError, match="differ in their rows"):
        lk.report([lk.fit(formula, data[1:]), result])


def test_a_fit_from_columns_is_read_and_an_interaction_gets_no_ratio():
    data = in_sets("wells")[1]
    result = ConditionalLogit(data["y"], data[["arsenic", "distance"]], groups=data["set"]).fit()
    found = lk.report(result).table.loc["Adjusted", "estimate"]
    assert found.to_numpy() == approx(np.exp(result.params.to_numpy()))
    formula = "y ~ arsenic * C(association) + np.log(distance)"
    result = smf.gee(formula, "set", data, family=sm.families.Binomial()).fit()
    found = lk.report(result, crude=False).table["estimate"].dropna()
    assert found.tolist() == approx([np.exp(result.params["np.log(distance)"])])


def separated():
    formula, data = in_sets("wells")
    data = data.assign(rare=(data["y"] == 1) & (data["set"] < 10))
    return "y ~ arsenic + rare", data.assign(rare=data["rare"] * 1)


def binomial_gee(formula, data):
    return smf.gee(formula, "set", data, family=sm.families.Binomial())


UNSOUND = {
    "probit": (lambda: OrderedModel.from_formula(*graded("chile")).fit(**NEWTON), 'distr="logit"'),
    "linear": (lambda: smf.gee("y ~ arsenic", "set", in_sets("wells")[1]).fit(), "Binomial"),
    "simplex": (
        lambda: OrderedModel.from_formula(*graded("hmda"), distr="logit").fit(disp=0, maxiter=60),
        'not converged.*method="newton"',
    ),
    "one step": (
        lambda: smf.mnlogit("code ~ age", graded("contraception")[1]).fit(disp=0, maxiter=1),
        "not converged",
    ),
    "no flag": (
        lambda: ConditionalLogit.from_formula(
            "y ~ 0 + arsenic", in_sets("wells")[1], groups="set"
        ).fit(maxiter=0),
        "not converged",
    ),
    "short GEE": (
        lambda: binomial_gee(*in_sets("hmda")).fit(maxiter=1, start_params=np.zeros(3)),
        "not converged",
    ),
    "collinear GEE": (
        lambda: binomial_gee("y ~ arsenic + I(2 * arsenic)", in_sets("wells")[1]).fit(),
        "collinear",
    ),
    "separated GEE": (lambda: binomial_gee(*separated()).fit(), "not converged"),
    "separated multinomial": (
        lambda: smf.mnlogit(*separated()).fit(method="bfgs", maxiter=500, disp=0),
        "`rare`",
    ),
    "separated sets": (
        lambda: ConditionalLogit.from_formula(
            "y ~ 0 + arsenic + rare", separated()[1], groups="set"
        ).fit(),
        "`rare`",
    ),
}


@pytest.mark.parametrize("name", UNSOUND)
def test_an_unsound_fit_is_refused(name):
    make, message = UNSOUND[name]
    result = make()
    for use in (lk.tidy, lk.report):
        with pytest.raises(lk.LogitkitError, match=message):
            use(result)


def test_what_needs_a_binary_model_says_what_to_use():
    with pytest.raises(lk.LogitkitError, match="MNLogit, use lk.tidy"):
        lk.odds_ratio(nominal("chile"))


def test_dropped_rows_are_found_under_any_index_and_a_later_edit_is_noticed():
    data = in_sets("contraception")[1].set_axis(np.arange(400) // 2)
    data["age"] = data["age"].mask(np.arange(400) % 10 == 0)
    result = binomial_gee("y ~ age + C(livch, Treatment('2'))", data).fit()
    found = lk.report(result, crude=False)
    assert "Dropped: 40 (missing values: age 40)" in found.note
    reference = found.table.loc["Adjusted", "livch", "2"]
    assert (reference["estimate"], reference["n"]) == (1, (data.dropna()["livch"] == "2").sum())
    data["age"] /= 10
    with pytest.raises(lk.LogitkitError, match="may have changed since"):
        lk.report(result)
