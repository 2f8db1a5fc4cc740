from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import logitkit as lk
from tests.synthetic import assert_same_fit, logit, people

DATA = people()
x, z, g, flag, y = (DATA[name] for name in DATA)
HOLES = DATA.index % 10 == 3


@pytest.mark.parametrize("dtype", ["float64", "Float64", object])
@pytest.mark.parametrize("right", ["I(z > 5)", "ifelse(z > 5, 1, 0)", "factor(z > 5)"])
def test_a_missing_value_inside_a_comparison_drops_its_row(right, dtype):
    data = DATA.assign(z=z.astype(dtype).mask(HOLES)).set_axis(DATA.index // 2)
    model, peer = lk.fit(f"y ~ {right}", data), logit(y[~HOLES], z[~HOLES] > 5)
    assert_same_fit(model, peer)
    assert model.dropped == {"z": 30}
    for predicted in (lk.predict(model), lk.predict(model, data)):
        assert predicted.index.equals(data.index)
        assert predicted[HOLES].isna().all(axis=None)
        assert_allclose(predicted["probability"][~HOLES], peer.predict())


@pytest.mark.parametrize("dtype", [pd.Series(["a"]).dtype, "string", object, "category"])
def test_every_kind_of_text_column_is_a_factor(dtype):
    data = DATA.assign(g=g.astype(dtype).mask(HOLES), flag=flag.astype("boolean").mask(HOLES))
    kept = DATA[~HOLES]
    peer = logit(kept["y"], kept["g"] == "b", kept["g"] == "c", kept["flag"])
    assert_same_fit(lk.fit("y ~ g + flag", data), peer)


def test_spaces_unused_levels_and_decimals_change_nothing():
    peer = logit(y, x, g == "b", g == "c")
    assert_same_fit(lk.fit("y ~ x + g", DATA.assign(g=g.mask(HOLES, " " + g + " "))), peer)
    assert_same_fit(lk.fit("y ~ x + g", DATA.assign(g=pd.Categorical(g, list("0abc")))), peer)
    assert_same_fit(lk.fit("y ~ x + g", DATA.assign(x=x.map(Decimal))), peer)


def test_a_row_that_lacks_only_its_outcome_is_still_predicted():
    data = DATA.assign(y=y.mask(HOLES), g=g.mask(DATA.index == 3, "only here"))
    predicted = lk.predict(lk.fit("y ~ x + g", data))["probability"]
    assert predicted.index[predicted.isna()].tolist() == [3]


@given(st.integers(-250, 250), st.sampled_from([0, 1e3, 1e6]))
def test_a_column_of_any_size_and_origin(power, origin):
    model, peer = lk.fit("y ~ x + z", DATA.assign(x=(x + origin) * 10.0**power)), logit(y, x, z)
    units = np.array([10.0**power, 1])
    assert_allclose(model.coef[1:] * units, peer.params[1:], rtol=1e-6)
    assert_allclose(model.std_error[1:] * units, peer.bse[1:], rtol=1e-6)


@pytest.mark.parametrize(("dtype", "size"), [("int8", 10), ("int32", 10**5), ("int64", 10**10)])
def test_a_power_of_integers_does_not_overflow(dtype, size):
    whole = (z * size).astype(dtype)
    model = lk.fit("y ~ n + I(n^2) + I(n * n * n)", DATA.assign(n=whole))
    small = whole.astype(float) / size
    assert_allclose(model.fitted, logit(y, small, small**2, small**3).predict(), rtol=1e-7)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (z.round().astype(str), "`v` holds numbers stored as text"),
        (z.round(1).astype(str).str.replace(".", ","), "numbers stored as text, because of"),
        ("$" + z.round().astype(int).astype(str), "numbers stored as text"),
        (z.round().astype(object).mask(HOLES, "n/a"), 'because of "n/a"'),
        (g.mask(HOLES, g.str.upper()), 'letter case: "A", "a"'),
        ("id" + DATA.index.astype(str), "`v` has 300 levels in 300 rows.*id"),
        (pd.date_range("2020-01-01", periods=300), "`v` holds dates"),
        (z.mask(HOLES, np.inf), "`v` is infinite or undefined in 30 of the rows"),
        (pd.Categorical(g.mask(HOLES, g + " ")), "differ only in spaces"),
        (g.mask(HOLES, "nan"), "missing value turned into text"),
        ([[1]] * 300, "one number or word a row"),
        ((x + z).astype("float32"), "`v` is collinear with `x`, `z`"),
        (7, "`v` is constant"),
        ((x + 0.3) - x, "`v` is constant"),
        ("same", "`v` is constant"),
        (np.nan, "no rows to fit.*`v` 300"),
        (1e6 + x / 3 - z, "`v` is collinear with `x`, `z`"),
        (g.map({"a": "p", "b": "q", "c": "q"}), r"`v\[T.q\]` is collinear with `g\[T.b\]`"),
    ],
)
def test_a_column_that_would_mislead_is_refused(values, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.fit("y ~ x + z + g + v", DATA.assign(v=values))


def test_a_repeated_column_name_is_refused():
    with pytest.raises(lk.LogitkitError, match="2 columns named `x`"):
        lk.fit("y ~ x", pd.concat([DATA, x], axis=1))


def test_more_columns_than_rows():
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 20))).add_prefix("v")
    with pytest.raises(lk.LogitkitError, match="21 coefficients and only 10 rows"):
        lk.fit("y ~ .", wide.assign(y=[0, 1] * 5))


def test_limits_are_refused_before_the_matrix_is_built():
    n = np.arange(600_000)
    data = pd.DataFrame({"y": n % 2, "a": n % 401, "b": n % 7, "c": n % 501})
    with pytest.raises(lk.LogitkitError, match="limit is 500 levels"):
        lk.fit("y ~ factor(c)", data)
    with pytest.raises(lk.LogitkitError, match="401 coefficients for 600,000 rows"):
        lk.fit("y ~ factor(a)", data)
    with pytest.raises(lk.LogitkitError, match="2,807 coefficients"):
        lk.fit("y ~ factor(a) * factor(b)", data[:9000])
    with pytest.raises(lk.LogitkitError, match="at most"):
        lk.fit("y ~ poly(a, 100000)", data)


@pytest.mark.parametrize(
    ("right", "new", "message"),
    [
        ("g", {"g": ["a", "d"]}, '`g` has "d", which the model never saw'),
        ("g", {"g": [1, 2]}, "`g` has 1, 2"),
        ('I(g == "a")', {"g": ["A"]}, '`g` has "A"'),
        ("factor(round(z))", {"z": [12]}, "has 12, which"),
        ("x", {"x": ["1.5"]}, "`x` held numbers"),
        ("x", {"X": [1]}, 'no column `x`. Did you mean "X"'),
        ("log(z)", {"z": [0]}, "infinite"),
    ],
)
def test_new_rows_that_the_model_cannot_judge_are_refused(right, new, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.predict(lk.fit(f"y ~ {right}", DATA), pd.DataFrame(new))


def test_new_rows_are_matched_by_level_and_not_by_code():
    new = pd.DataFrame({"g": pd.Categorical(["c", "a"], ["c", "x", "a"])})
    predicted = lk.predict(lk.fit("y ~ g", DATA), new)["probability"]
    assert_allclose(predicted, [y[g == "c"].mean(), y[g == "a"].mean()])


def test_editing_the_data_afterwards_leaves_the_model_alone():
    array = np.column_stack([x, y])
    data = pd.DataFrame(array, columns=["x", "y"], copy=False)
    model = lk.fit("y ~ x", data)
    array[:] = 0
    for handed_out in (data, model.data, model.fitted):
        handed_out.iloc[:] = 0.0
    assert model.data["x"].equals(x)
    assert lk.typical(model)["x"].item() == pytest.approx(x.mean())
    assert_allclose(model.fitted, logit(y, x).predict())


@pytest.mark.parametrize("as_trials", [False, True])
@pytest.mark.parametrize(
    "term",
    [
        *"scale(e) center(e) standardize(e) I(e>median(e)) I(e/sd(e)) I(e-e.mean())".split(),
        *["bs(e, df=5)", "cr(e, df=3)", "poly(e, 2)", "pmin(e, quantile(e, 0.8))"],
    ],
)
def test_transforms_learn_from_counts_what_they_learn_from_the_rows(term, as_trials):
    rows = lk.load("wells").assign(e=lambda d: d["education"], y=lambda d: d["switch"] == "yes")
    table, counts = rows.value_counts(["e", "y"]).reset_index(), {"weights": "count"}
    if as_trials:
        table = rows.groupby("e", as_index=False)["y"].agg(y="sum", n="size")
        counts = {"trials": "n"}
    counted = lk.fit(f"y ~ {term}", table, **counts)
    assert_allclose(lk.tidy(counted), lk.tidy(lk.fit(f"y ~ {term}", rows)), rtol=1e-6)
    if term == "scale(e)":
        assert_same_fit(counted, logit(rows["y"], (rows["e"] - rows["e"].mean()) / rows["e"].std()))


def test_counts_too_large_to_write_out_still_weight_a_mean():
    data = pd.DataFrame({"x": [0, 1, 2], "events": [1e9, 2e11, 3e9], "n": [1e10, 1e12, 1e10 + 2e9]})
    centred = lk.fit("events ~ center(x)", data, trials="n").X[:, 1]
    assert np.average(centred, weights=data["n"]) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("twist", ["none", "far row", "rare level", "sorted", "origin", "counts"])
def test_a_fit_that_starts_from_a_sample_is_the_same_fit(twist):
    data = people(60_000).assign(n=1)
    data["flag"] = data.index.isin([5, 6, 7]) if twist == "rare level" else data["flag"]
    data.loc[[5, 6], "y"] = 0, 1
    data = data.sort_values(["y", "x"]) if twist == "sorted" else data
    data["n"] += data.index % 3 * (twist == "counts")
    each = data.loc[data.index.repeat(data["n"])]
    peer = logit(each["y"], each["x"], each["flag"])
    if twist == "far row":
        data.loc[len(data)] = {"x": 1e12, "flag": False, "y": 1, "n": 1}
    shifted = data.assign(x=data["x"] + 1e6 * (twist == "origin"))
    model = lk.fit("y ~ x + flag", shifted, weights="n")
    assert_allclose(model.coef[1:], peer.params[1:], rtol=1e-6)
    assert_allclose(model.std_error[1:], peer.bse[1:], rtol=1e-6)
    assert model.log_likelihood == pytest.approx(peer.llf, rel=1e-10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": -z.round()}, "must hold counts"),
        ({"weights": z}, "Survey weights"),
        ({"weights": [1, 2]}, "one value for each of the 300 rows"),
        ({"weights": z.round()[::-1]}, "another index"),
        ({"weights": "gg"}, 'Did you mean "g"'),
        ({"trials": 1 * flag}, "`y` is larger than `flag`"),
        ({"trials": 3, "event": 1}, "Leave out event="),
    ],
)
def test_counts_that_are_not_counts_are_refused(options, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.fit("y ~ x", DATA, **options)


def test_names_and_values_stay_text_in_a_notebook():
    data = DATA.assign(**{"<i>": g.map({"a": "$20-50k", "b": "$9 <b>", "c": "<script>"})})
    model = lk.fit("y ~ `<i>`", data)
    for shown in (model, lk.tidy(model).round(2), model.covariance, lk.bootstrap(model, seed=1)):
        html = shown._repr_html_()
        assert html.startswith('<div class="tex2jax_ignore mathjax_ignore">')
        assert "&lt;script&gt;" in html
        assert not any(tag in html for tag in ("<i>", "<b>", "<script>"))
