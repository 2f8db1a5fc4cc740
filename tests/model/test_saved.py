"""A model that is handed over predicts as before, and carries none of its rows."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import logitkit as lk
from tests.synthetic import people

DATA = people().assign(name=[f"patient{i}" for i in range(300)], ward=np.arange(300) % 30)
DATA = DATA.assign(secret=1.5, year=DATA["z"] + 2000).set_axis([f"id{i}x" for i in range(300)])
NEW = people(7, seed=1).assign(name="patient5", year=2004.5, z=np.linspace(2, 8, 7))


@pytest.fixture
def path(tmp_path):
    return lk.save_model(lk.fit("y ~ x + log(z) + g", DATA), tmp_path / "model.json")


@pytest.mark.parametrize(
    ("right", "options"),
    [
        ("ns(x, df=3) * flag + offset(log(z))", {}),
        ("poly(x, 2) + scale(z) + as.factor(g)", {"firth": True}),
        ("bs(z, df=4) + cr(x, df=3)", {}),
        ('0 + factor(g, ref="b") + cut(z, c(0, 4, Inf)) + I(x - x.mean())', {}),
        ("year + I(year^2)", {"survey": lk.Survey(weights="z", clusters="ward")}),
        ('x + I(name.str.startswith("patient1"))', {}),
    ],
)
def test_it_predicts_as_the_model_does_and_names_nobody(right, options, tmp_path):
    model = lk.fit(f"y ~ {right}", DATA, **options)
    path = lk.save_model(model, tmp_path / "model.json")
    saved = lk.read_model(path)
    for rows in (NEW[:1], NEW):  # one row would show a constant that was learned again
        assert_allclose(lk.predict(saved, rows), lk.predict(model, rows), rtol=1e-7)
    assert lk.predict(saved, NEW).attrs["errors"] == model.estimates.errors
    content = path.read_bytes() + repr(saved).encode()
    assert [w for w in (b"patient27", b"id27x", b"secret", b"Infinity") if w in content] == []
    assert len(content) < 9000


def test_a_file_of_version_1_keeps_its_meaning(tmp_path):
    factor = {"code": "scale(_3_)", "columns": {"_3_": "x"}, "levels": None, "width": 1}
    factor["learned"] = {"scale(_3_)": {"ddof": 1, "center": 10.0, "scale": 2.0}}
    content = {"format": "logitkit model", "version": 1, "formula": "y ~ scale(x)", "response": "y"}
    content |= {
        "event": 1,
        "firth": False,
        "nobs": 9,
        "coefficients": {"Intercept": 1, "scale(x)": 2},
    }
    content |= {"covariance_root": [[3, 0], [0, 2]], "df": {"$": "float", "value": "inf"}}
    content |= {"errors": "", "intercept": True, "terms": [[0]], "factors": [factor]}
    content |= {"numeric": ["x"], "levels": {}, "ranges": {"x": [0, 20]}}
    (path := tmp_path / "old.json").write_text(json.dumps(content), encoding="utf-8-sig")
    found = lk.predict(lk.read_model(path), pd.DataFrame({"x": [14]})).iloc[0]
    assert_allclose(found[["log_odds", "conf_low"]], [5, lk.logistic(5 - 1.959964 * 5)], 1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "not a whole file"),
        (lambda text: "[1, 2]", "not a whole file"),
        (lambda text: text.replace('"Intercept"', '"b0"'), "not a whole file"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer logitkit"),
        (lambda text: text.replace('"log(_', '"np.load(_'), "can't use `load`"),
    ],
)
def test_a_wrong_file_is_refused(path, change, message):
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(lk.LogitkitError, match=message):
        lk.read_model(path)


def test_what_needs_rows_or_an_unseen_level_is_refused(path):
    saved = lk.read_model(path)
    for call in (lk.predict, lk.bootstrap, lk.marginal_effects):
        with pytest.raises(lk.LogitkitError, match="none of its rows"):
            call(saved)
    with pytest.raises(lk.LogitkitError, match="never saw"):
        lk.predict(saved, NEW.assign(g="d"))


def test_the_robust_table_is_pickled_without_its_model():
    robust = lk.cluster_robust(lk.fit("y ~ x", DATA), "ward")
    assert b"patient" not in pickle.dumps(robust)
