"""The sets that ship with the course."""

import hashlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import logitkit as lk
from logitkit.data.datasets import LEVELS
from logitkit.paths import COURSE

# Students' samples are drawn by row position: changing a file changes every graded answer.
CHECKSUMS = {
    "chile": "f3c3085024288d8c58b0e0f7a5ff6414",
    "contraception": "7978f1cc306beeaa0f1d7925dbefeb2f",
    "endometrial": "cff688803424d7c9acbe24295664e5e5",
    "evans_replica": "f659b856762d9f8743385339f7bc8722",
    "gss24_replica": "f1d91a3443e10a235fc6f44f03578c9e",
    "hmda": "0a738c999fd83595baada1c3af83c11a",
    "lending_club": "84c46fca6f724007680873feef7336f5",
    "menarche": "5f64598091cc54e3a1572e6e2ad6bc2b",
    "nhanes": "6ae723c0a52697721bb8287eaaedc229",
    "sim_curve": "475fc833ff052eea695f5304719d9669",
    "sim_fraud": "b82c3a03ee3b2d52ec8a4b4ea298cad1",
    "sim_income": "6d4128fcced6ed60ed10953227c16091",
    "wells": "4b2a20f68b69b93f9c30cb56ef5f933b",
}


def test_every_shipped_file_is_pinned_and_has_a_name():
    shipped = {path.stem for path in (COURSE / "data").glob("*.csv")}
    assert shipped == set(CHECKSUMS) == set(LEVELS) - {"gss24", "evans"}


@pytest.mark.parametrize("name", CHECKSUMS)
def test_rows_and_their_order_are_unchanged(name):
    text = (COURSE / "data" / f"{name}.csv").read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest().startswith(CHECKSUMS[name])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CHECKSUMS)
def test_columns_are_numbers_or_unordered_categories_and_lose_nothing(name):
    data = lk.load(name)
    assert data.isna().equals(pd.read_csv(COURSE / "data" / f"{name}.csv").isna())
    for _, column in data.select_dtypes(exclude="number").items():
        assert not column.cat.ordered
        assert column.value_counts().min() > 0


@pytest.mark.parametrize("name", CHECKSUMS)
def test_readme_describes_every_column(name):
    readme = (COURSE / "data" / "README.md").read_text(encoding="utf-8")
    assert [word for word in [name, *lk.load(name)] if f"`{word}`" not in readme] == []


@pytest.mark.parametrize(
    ("name", "column", "counts"),  # counts from R's table() on each package's copy
    [
        ("chile", "vote", {"N": 889, "Y": 868, "U": 588, "A": 187}),
        ("chile", "education", {"P": 1107, "S": 1120, "PS": 462}),
        ("contraception", "use", {"no": 1175, "yes": 759}),
        ("contraception", "livch", {"0": 530, "1": 356, "2": 305, "3+": 743}),
        ("hmda", "deny", {"no": 2095, "yes": 285}),
        ("lending_club", "bad", {0: 9340, 1: 517}),
        ("lending_club", "term", {"36 months": 7047, "60 months": 2810}),
        ("nhanes", "high_chol", {0: 7059, 1: 787}),
        ("wells", "switch", {"no": 1283, "yes": 1737}),
    ],
)
def test_levels_come_in_teaching_order_with_the_counts_in_r(name, column, counts):
    found = lk.load(name)[column].value_counts().sort_index()
    assert list(found.items()) == list(counts.items())


def test_chile_gives_millers_published_model():
    chile = lk.load("chile").query("vote in ['Y', 'N']")
    chile = chile.assign(
        yes=1 * (chile.vote == "Y"), ps=chile.education.map({"P": 0, "S": 0, "PS": 1})
    )
    fit = smf.logit("yes ~ age + sex + ps + np.log(income)", chile).fit(disp=0)
    assert fit.nobs == 1704
    estimates = fit.params[["Intercept", "age", "sex[T.F]", "ps", "np.log(income)"]]
    np.testing.assert_allclose(
        estimates, [-1.506192, 0.018210, 0.575030, -0.631244, 0.062679], atol=1e-6
    )


def test_each_call_gives_a_fresh_copy():
    first = lk.load("menarche")
    first.loc[0, "age"] = -1
    assert lk.load("menarche").loc[0, "age"] == 9.21


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("Chile", '"chile"'),
        ("lendingclub", '"lending_club"'),
        ("wells.csv", '"wells"'),
        (3, "read"),
    ],
)
def test_a_mistyped_name_suggests_the_right_one(typed, advice):
    with pytest.raises(lk.LogitkitError, match=advice):
        lk.load(typed)
