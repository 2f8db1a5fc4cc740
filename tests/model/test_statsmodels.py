import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import logitkit as lk
from tests.synthetic import people

DATA = people().assign(n=lambda d: d["z"].round(), text=lambda d: np.where(d["y"], "yes", "no"))
DATA.loc[::10, "x"] = np.nan
GROUPS = pd.DataFrame({"dose": [1, 2, 3, 4], "dead": [2, 5, 9, 14], "alive": [18, 13, 9, 3]})
COMPLETE = DATA.dropna()


@pytest.mark.parametrize(
    "build",
    [
        lambda: smf.logit("y ~ x * g + np.log(z) + I(z**2)", DATA),
        lambda: smf.logit('y ~ C(g, Treatment("b")) + standardize(z)', DATA),
        lambda: smf.glm("y ~ x + flag", DATA, family=sm.families.Binomial()),
        lambda: smf.glm("text ~ x", DATA, family=sm.families.Binomial()),
        lambda: smf.glm(
            "y ~ x", COMPLETE, freq_weights=COMPLETE["n"], family=sm.families.Binomial()
        ),
        lambda: smf.glm("dead + alive ~ dose", GROUPS, family=sm.families.Binomial()),
    ],
)
def test_a_statsmodels_fit_is_taken_as_a_model(build):
    peer = build().fit(disp=False, method="newton", tol=1e-12)
    table = lk.tidy(peer).rename(lambda name: name.replace("'", '"')).loc[peer.params.index]
    assert_allclose(table["estimate"], peer.params, rtol=1e-6)
    assert_allclose(table["std_error"], peer.bse, rtol=1e-6)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: smf.probit("y ~ z", DATA).fit(disp=False), "Expected a model"),
        (lambda: smf.glm("y ~ z", DATA).fit(), "Expected a model"),
        (lambda: smf.logit("y ~ z", DATA), "Expected a model"),
        (
            lambda: smf.glm(
                "y ~ z", DATA, offset=DATA["n"] % 2, family=sm.families.Binomial()
            ).fit(),
            "offset",
        ),
        (lambda: smf.logit("y ~ z", DATA).fit_regularized(alpha=9, disp=False), "penalty"),
        (lambda: smf.logit("y ~ z", DATA).fit(disp=False, cov_type="HC0"), "HC0"),
    ],
)
def test_another_kind_of_fit_is_refused(build, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.tidy(build())


@pytest.mark.parametrize("weights", [None, "n"])
@pytest.mark.parametrize("right", ["x * g + flag", "log(z) + I(x^2) + factor(n)", "0 + g", "1"])
def test_crossing_over_gives_a_fit_that_predicts_from_a_table(right, weights):
    model = lk.fit(f"text ~ {right}", DATA, weights=weights)
    peer = model.to_statsmodels()
    assert_allclose(np.sort(peer.params), np.sort(model.coef), rtol=1e-6)
    assert_allclose(np.sort(peer.bse), np.sort(model.std_error), rtol=1e-6)
    new = COMPLETE[:9].astype({"n": int})
    assert_allclose(peer.predict(new), lk.predict(model, new)["probability"], rtol=1e-6)


def test_crossing_over_with_a_term_that_statsmodels_lacks():
    model = lk.fit("y ~ poly(z, 2) + scale(x)", DATA)
    assert_allclose(model.to_statsmodels().params, model.coef, rtol=1e-6)


@pytest.mark.parametrize("left", ["`did switch`", "class", 'text == "yes"'])
def test_crossing_over_never_lends_the_outcome_a_predictors_name(left):
    data = DATA.assign(**{"did switch": DATA["y"], "class": DATA["y"], "event": DATA["flag"] * 1})
    ours = lk.fit(f"{left} ~ event + z", data).to_statsmodels()
    theirs = smf.logit("y ~ event + z", data).fit(disp=False)
    assert_allclose(ours.predict(data[:9]), theirs.predict(data[:9]), rtol=1e-6)


def test_a_fit_loads_no_heavy_library():
    code = (
        "import sys, logitkit as lk; lk.tidy(lk.fit('y ~ x', lk.load('sim_curve')));"
        "print(*sorted({'matplotlib', 'nbgrader', 'statsmodels', 'scipy.stats'} & {*sys.modules}))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
