import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from formulaic import Formula
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import logitkit as lk
from logitkit.formula.parsing import parse
from tests.synthetic import assert_same_fit, logit, people

DATA = people()
x, z, g, flag, y = (DATA[name] for name in DATA)


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        ("x + I(x^2)", [x, x**2]),
        ("I(2 * x^2 - x)", [2 * x**2 - x]),
        ("I(-x^2)", [-(x**2)]),
        ("{x**3}", [x**3]),
        ("log(z) + np.sqrt(z)", [np.log(z), np.sqrt(z)]),
        ("log(z, 2) + exp(x)", [np.log2(z), np.exp(x)]),
        ("poly(x, 2, raw=TRUE)", [x, x**2]),
        ("factor(round(z / 5))", [np.round(z / 5) == 1, np.round(z / 5) == 2]),
        ("as.factor(g)", [g == "b", g == "c"]),
        ('relevel(factor(g), ref="c")', [g == "a", g == "b"]),
        ('C(g, Treatment(reference="b"))', [g == "a", g == "c"]),
        ('C(g, levels=["c", "b", "a"])', [g == "b", g == "a"]),
        ('I(x > 0 & g == "a")', [(x > 0) & (g == "a")]),
        ("I((x > 1) | !flag)", [(x > 1) | ~flag]),
        ('I(g %in% c("a", "c"))', [g != "b"]),
        ("I((x > 0) + flag)", [1 * (x > 0) + 1 * flag]),
        ("ifelse(x > 0, x, 0) + pmin(z, 5)", [np.maximum(x, 0), np.minimum(z, 5)]),
        ("cut(z, c(0, 3, 6, Inf))", [(z > 3) & (z <= 6), z > 6]),
        ('g.map({"a": 1, "b": 2, "c": 5})', [1 + (g == "b") + 4 * (g == "c")]),
        ("(x + z)^2", [x, z, x * z]),
        ("x:g + x:flag", [x * (g == "a"), x * (g == "b"), x * (g == "c"), x * flag]),
        ("x + -1 + 1", [x]),
        ("x * z - z", [x, x * z]),
        (".", [x, z, g == "b", g == "c", flag]),
        (". - g - flag", [x, z]),
        ("1", []),
    ],
)
def test_a_formula_means_what_it_means_in_r(right, columns):
    assert_same_fit(lk.fit(f"y ~ {right}", DATA), logit(y, *columns))


@pytest.mark.parametrize(
    "right",
    ["g * x", "g * flag", "g + g:x", "0 + g + x", "x - 1", "x:g", "g * flag * x", "bs(z, df=5)"],
)
def test_interactions_are_coded_as_in_statsmodels(right):
    ours, peer = lk.fit(f"y ~ {right}", DATA), smf.logit(f"y ~ {right}", DATA).fit(disp=False)
    assert_allclose(ours.fitted, peer.predict(), rtol=1e-6)
    if "bs" not in right:
        assert_allclose(ours.coef[peer.params.index], peer.params, rtol=1e-6)


@pytest.mark.parametrize(
    ("names", "right"),
    [
        (["a b", "a_b"], "I(`a b` * 1) + log(a_b)"),
        (["a b", "a_b"], 'Q("a b") + log(a_b)'),
        (["heart.rate", "heart"], "I(heart.rate * 1) + log(heart)"),
        (["class", "lambda"], "I(class) + log(lambda)"),
        (["C", "log"], "C + log(log)"),
        (["âge", "_0_"], "âge + log(_0_)"),
        (["a~b", "$<b>"], "`a~b` + log(`$<b>`)"),
        ([0, 2020], "`0` + log(`2020`)"),
    ],
)
def test_any_column_name_works(names, right):
    data = pd.DataFrame({names[0]: x, names[1]: z, "y": y})
    model = lk.fit(f"y ~ {right}", data)
    assert_same_fit(model, logit(y, x, np.log(z)))
    assert_allclose(model.to_statsmodels().predict(), logit(y, x, np.log(z)).predict())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + x^2", r"Write I\(x\^2\)"),
        ("y ~ x**2", r"Write I\(x\*\*2\)"),
        ("y ~ log(z)^2", r"Write I\(log\(z\)\^2\)"),
        ("y ~ (x - 1)^2", "not a power"),
        ("y ~ x*x", r"I\(x\^2\)"),
        ("y ~ x / z", r"I\(a / b\)"),
        ("y ~ x - z", r"I\(a - b\)"),
        ("y ~ z - 50", r"inside I\("),
        ("y ~ 2 * x", r"inside I\("),
        ("y ~ x %in% g", "nesting"),
        ("y ~ g:flag", r"Write g \* flag"),
        ("y ~ C(g, Sum)", "against a baseline"),
        ("y ~ x > 0", "comparison"),
        ("y ~ x + (1 | g)", "random effects"),
        ("y ~ x + flog", 'no column `flog`. Did you mean "flag"'),
        ("Y ~ x", 'Did you mean "y"'),
        ("y ~ sleep hours", "backticks.*`sleep hours`"),
        ("y ~ lgo(z)", "no function `lgo`"),
        ("y ~ x * offset(z)", "offset has no coefficient"),
        ("y ~ x + y", "is the outcome"),
        ("y ~ x^", "can't be read"),
        ("y ~ x +", "can't be read"),
        ("y ~ log(z", "can't be read"),
        ("y ~ x z", "can't be read"),
        ("y = x", "outcome ~ predictors"),
        ("~ x", "outcome ~ predictors"),
        ("y ~ 0", "no terms"),
        ("y ~ log(x)", r"`log\(x\)` is infinite or undefined"),
        ("y ~ log(g)", "`g` holds text"),
        ('y ~ I(g == "B")', 'Did you mean "b"'),
        ('y ~ I(flag == "yes")', "holds no text"),
        ('y ~ C(g, Treatment("d"))', 'No row has the level "d"'),
        ("y ~ cut(z, c(2, 5, 9))", "in no category"),
        ("y ~ g.cat.codes", "Make it a column"),
        ("y ~ mean(x)", "one value for each row"),
        ("y ~ x.fillna(0)", "never see a missing value"),
        ("y ~ is.na(x)", "never see a missing value"),
    ],
)
def test_a_formula_that_would_mislead_is_refused(formula, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.fit(formula, DATA.assign(**{"sleep hours": z}))


@pytest.mark.parametrize(
    "right",
    [
        "scale(z)",
        "center(z) * g",
        "poly(z, 3)",
        "bs(z, df=4)",
        "cr(z, df=3)",
        "I(z - z.mean())",
        "I((z - mean(z)) / sd(z))",
        "I((z - np.mean(z))**2)",
        "I(z > median(z))",
        "I(z / z.max())",
        "I(z - z[flag].mean())",
        "scale(log(z))",
        "z.clip(upper=z.quantile(0.9))",
        'factor(g, ref="c")',
    ],
)
def test_what_a_formula_learns_is_reused_on_new_rows(right):
    model = pickle.loads(pickle.dumps(lk.fit(f"y ~ {right}", DATA)))
    for new in (DATA.nlargest(5, "z"), DATA.iloc[[3]]):
        assert_allclose(lk.predict(model, new)["probability"], model.fitted[new.index])


@pytest.mark.parametrize(
    "right",
    [
        "z.rank()",
        "I(z.rank() > 290)",
        "np.cumsum(x)",
        "pd.qcut(z, 3)",
        "cut(z, 3)",
        'I(z - z.groupby(g).transform("mean"))',
    ],
)
def test_what_cannot_be_reused_is_refused(right):
    with pytest.raises(lk.LogitkitError, match="depends on the other rows"):
        lk.fit(f"y ~ {right}", DATA)


OPERATIONS = st.recursive(
    st.sampled_from("abcde"),
    lambda part: (
        st.builds("({} {} {})".format, part, st.sampled_from("++*:-"), part)
        | st.builds("{} {} {}".format, part, st.sampled_from("+*:-"), part)
        | st.builds("({} + f + h)^{}".format, part, st.integers(1, 3))
    ),
    max_leaves=6,
)


@settings(max_examples=150)
@given(OPERATIONS)
def test_terms_multiply_out_as_in_formulaic(right):
    try:
        ours = parse(f"y ~ {right}", "yabcdefh").terms
    except lk.LogitkitError as error:
        assert "plays no part" in str(error) or "the square of" in str(error)
    else:
        theirs = [[factor.expr for factor in term.factors] for term in Formula(right)][1:]
        assert [[expression.label for expression in term] for term in ours] == theirs


@pytest.mark.parametrize("right", [".^8", ".^99999999", " * ".join(f"v{k}" for k in range(40))])
def test_too_many_terms_are_refused_before_they_are_written_out(right):
    wide = pd.DataFrame(np.eye(40)).add_prefix("v").assign(y=[0, 1] * 20)
    with pytest.raises(lk.LogitkitError, match="more than 1,000 terms"):
        lk.fit(f"y ~ {right}", wide)
