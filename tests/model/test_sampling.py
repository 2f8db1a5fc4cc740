"""Under a design and under an offset, every function is right or refuses."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

import logitkit as lk
from logitkit import plots
from logitkit.model import as_model
from tests.synthetic import people

ROW = np.arange(300)
DATA = people().assign(w=1 + ROW % 4, s=ROW // 100, c=ROW % 10)
DATA = DATA.assign(o=30 + 5 * DATA["x"])
DESIGN = lk.Survey("w", "s", "c")
SURVEY, PLAIN = (lk.fit("y ~ x + g", DATA, survey=s) for s in (DESIGN, None))

ALLOW_FOR_IT = {
    "tidy": lk.tidy,
    "odds_ratio": lk.odds_ratio,
    "shift": lk.shift,
    "divide_by_4": lk.divide_by_4,
    "drop1": lk.drop1,
    "report": lk.report,
    "predict": lk.predict,
    "marginal_effects": lk.marginal_effects,
    "contrast": lambda m: lk.contrast(m, {"x": 1}, {"x": 0}),
    "explain": lambda m: lk.explain(m, "Intercept"),
    "fitted_curve": lambda m: plots.fitted_curve(m, "x").get_ylabel(),
    "odds_ratios": lambda m: plots.odds_ratios(m).get_xlabel(),
}
REFUSE = {
    **{name: getattr(lk, name) for name in "lrt anova entropy_table bootstrap influence".split()},
    **{n: getattr(lk, n) for n in "cross_validate binned_residuals hosmer_lemeshow".split()},
    "validate": lk.validate,
    "profile": lambda m: lk.profile(m, "x"),
    "permute": lambda m: lk.permute(m, "x"),
    "compare": lambda m: lk.compare([m]),
    "cluster_robust": lambda m: lk.cluster_robust(m, "c"),
    "tidy by profile": lambda m: lk.tidy(m, method="profile"),
    "drop1 by profile": lambda m: lk.drop1(m, method="profile"),
    "odds_ratio by profile": lambda m: lk.odds_ratio(m, method="profile"),
    "likelihood_surface": lambda m: plots.likelihood_surface(as_model(m).only(["x"])),
    "to_statsmodels": lambda m: as_model(m).to_statsmodels(),
}
ELSEWHERE = {"glance", "typical", "vif", "save_model"}


@pytest.mark.parametrize(
    ("model", "words"),
    [(SURVEY, "design-based on 24 df"), (lk.cluster_robust(PLAIN, "c"), "robust to 10 clusters")],
)
def test_each_function_allows_for_the_sampling_and_says_so_or_refuses(model, words):
    for name, call in ALLOW_FOR_IT.items():
        assert words.replace(" ", "") in "".join(str(call(model)).split()), name
    for call in REFUSE.values():
        with pytest.raises(lk.LogitkitError, match="takes the rows as independent"):
            call(model)


def test_no_function_of_a_model_escapes_that_sweep():
    functions = filter(inspect.isfunction, (getattr(lk, name) for name in lk.__all__))
    takers = {
        f.__name__ for f in functions if {"model", "models"} & {*inspect.signature(f).parameters}
    }
    assert takers <= {*ALLOW_FOR_IT, *REFUSE, *ELSEWHERE}


def test_averages_are_those_of_rows_repeated_by_their_weights():
    survey = lk.fit("y ~ x + z + g", DATA, survey=DESIGN)
    repeated = lk.fit(survey.formula, DATA.loc[DATA.index.repeat(DATA["w"])])
    for figure in (
        lambda m: lk.typical(m)["x"],
        lambda m: lk.vif(m)["vif"],
        lambda m: lk.glance(m)["r2_tjur"],
        lambda m: lk.shift(m)["estimate"],
        lambda m: lk.marginal_effects(m)["estimate"],
    ):
        assert_allclose(figure(survey), figure(repeated), rtol=1e-6)
    assert lk.glance(survey)[["deviance", "aic", "r2_mcfadden"]].isna().all()


@pytest.mark.parametrize("options", [{}, {"firth": True}, {"weights": "w"}])
def test_an_offset_in_the_span_of_the_columns_only_moves_coefficients(options):
    moved, plain = (lk.fit(f"y ~ x + z + g{o}", DATA, **options) for o in (" + offset(o)", ""))
    figures = [
        lambda m: m.fitted,
        lambda m: lk.predict(m, DATA[:5]),
        lambda m: lk.tidy(m, method="profile")[2:],
        lambda m: lk.drop1(m)[1:],
        lambda m: lk.marginal_effects(m, "g"),
        lambda m: lk.contrast(m, DATA[:1], DATA[1:2]).estimate,
        lambda m: lk.bootstrap(m, reps=5, seed=1).draws["z"],
        lambda m: lk.cross_validate(m, folds=3, seed=1).predictions,
        lambda m: lk.influence(m),
        lambda m: lk.vif(m),
        lambda m: lk.validate(m, reps=5, seed=1),
        lambda m: lk.hosmer_lemeshow(m).statistic,
        lambda m: lk.binned_residuals(m)["residual"],
    ]
    if not options.get("firth"):
        figures.append(lambda m: lk.permute(m, "z", reps=5, seed=1).statistics)
    for figure in figures:
        assert_allclose(figure(moved), figure(plain), rtol=1e-4, atol=1e-5)
    assert_allclose(moved.coef - plain.coef, [-30, -5, 0, 0, 0], atol=1e-6)


def test_many_rows_with_an_offset_and_weights_solve_the_score_equations():
    data = people(60_000)
    model = lk.fit("y ~ x + offset(z / 4)", data, survey=lk.Survey(weights="z"))
    p = lk.logistic(model.X @ model.coef + data["z"] / 4)
    assert_allclose((data["z"] * (data["y"] - p)) @ model.X / len(data), 0, atol=1e-9)


def test_a_slope_of_one_is_tested_against_a_free_slope():
    held, free = lk.fit("y ~ offset(x)", DATA), lk.fit("y ~ x", DATA)
    assert_allclose(lk.lrt(held, free).statistic, lk.profile(free, "x", [1])["profile"])
    with pytest.raises(lk.LogitkitError, match="not nested"):
        lk.lrt(lk.fit("y ~ offset(z)", DATA), free)


@pytest.mark.parametrize(
    ("right", "call", "message"),
    [
        ("x + offset(z)", lambda m: lk.odds_ratio(m, "z"), "only in the offset"),
        ("x + offset(z)", lambda m: lk.marginal_effects(m, "z"), "in the offset"),
        ("x + offset(z)", plots.likelihood_surface, "Leave out the offset"),
        ("x + offset(x)", lambda m: lk.odds_ratio(m, "x"), "no single odds ratio"),
        ("x + offset(x)", lambda m: lk.explain(m, "x"), "No sentence"),
        ("x + offset(x)", lambda m: lk.permute(m, "x"), "can't be shuffled"),
        ("x + offset(g)", None, "one number for each row"),
        ("I(2 * offset(x))", None, "would get a coefficient"),
        ("ns(x)", None, "either df"),
        ("ns(pmax(x, 0.5), 3)", None, "share an end value"),
        ("(" * 400 + "x" + ")" * 400, None, "too many brackets"),
    ],
)
def test_refusals_of_a_formula(right, call, message):
    with pytest.raises(lk.LogitkitError, match=message):
        call(lk.fit(f"y ~ {right}", DATA))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"survey": "w"}, "takes a design"),
        ({"survey": DESIGN, "firth": True}, "Firth"),
        ({"survey": DESIGN, "weights": "w"}, "counts identical rows"),
        ({"survey": lk.Survey("x")}, "must hold weights"),
        ({"survey": lk.Survey("g")}, "must hold weights"),
        ({"survey": lk.Survey(DATA["w"].where(ROW > 1))}, "missing in 2"),
        ({"survey": lk.Survey(clusters="flag")}, "no degrees of freedom"),
        ({"survey": lk.Survey(subset="g")}, "True or False"),
        ({"survey": lk.Survey(subset="x > 9")}, "true in no row"),
    ],
)
def test_refusals_of_a_design(options, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.fit("y ~ x + g", DATA, **options)


def test_the_remedy_for_a_lonely_cluster_works_and_keeps_clusters_apart():
    data = DATA[(DATA["s"] < 2) | (DATA["c"] == 0)].copy()
    with pytest.raises(lk.LogitkitError, match="only one cluster in stratum 2") as caught:
        lk.fit("y ~ x", data, survey=DESIGN)
    exec(str(caught.value).partition("\n")[2], {"data": data})
    assert "2 strata of s, 21 clusters of c" in repr(lk.fit("y ~ x", data, survey=DESIGN))


def test_an_empty_table_is_not_blamed_on_its_weights():
    with pytest.raises(lk.LogitkitError, match="no rows"):
        lk.fit("y ~ x", DATA[:0], survey=DESIGN)
