"""Every remedy that a refusal spells out is typed as given, and must give the right fit."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from IPython.core.interactiveshell import InteractiveShell
from numpy.testing import assert_allclose
from traitlets.config import Config

import logitkit as lk
from tests.synthetic import assert_same_fit, logit, people

DATA = people()
x, z, g, flag, y = (DATA[name] for name in DATA)
HOURS, HOLES = z.round(), DATA.index % 10 == 3
NAMED = DATA.assign(**{"Hours studied": z, "Attendance (%)": x, "did it": y, "a-b": x, "2020": x})


def refusal(call, *arguments, **options):
    with pytest.raises(lk.LogitkitError) as caught:
        call(*arguments, **options)
    return str(caught.value)


def run(code, **names):
    """Run lines as a notebook would, and return the value of the last."""
    *first, last = code.split("\n")
    names |= {"lk": lk, "pd": pd}
    exec("\n".join(first), names)
    return eval(last, names)


@pytest.mark.parametrize(
    ("formula", "columns"),
    [
        ("y ~ 'Hours studied'", [z]),
        ('y ~ x + "Hours studied"', [x, z]),
        ("y ~ log('Hours studied')", [np.log(z)]),
        ("y ~ x*Hours studied", [x, z, x * z]),
        ("y ~ Attendance (%)", [x]),
        ("did it ~ Attendance (%) + Hours studied", [x, z]),
        ("'did it' ~ `Attendance (%)` + 'Hours studied'", [x, z]),
        ("y ~ a-b", [x]),
        ("y ~ 2020", [x]),
    ],
)
def test_the_formula_with_backticks(formula, columns):
    mended = refusal(lk.fit, formula, NAMED).partition("word: ")[2]
    assert_same_fit(lk.fit(mended, NAMED), logit(y, *columns))


@pytest.mark.parametrize(
    ("right", "pattern", "columns"),
    [
        ("Hours_studied", r"mean (.*)\?", [z]),
        ("`Hours studied`^2", r"Write (.*)\.", [z**2]),
        ("log(`Hours studied`)**2", r"Write (.*)\.", [np.log(z) ** 2]),
        ("`a-b` * `a-b`", r"write (.*)\.", [x**2]),
        ("log('z')", r"Write (.*)\.", [np.log(z)]),
        ("ln(z)", r"is (log)\.", None),
        (
            "flag:I(`Hours studied` > 5)",
            r"Write (.*)\.",
            [flag, z > 5, flag & (z > 5)],
        ),
    ],
)
def test_the_term_that_is_offered(right, pattern, columns):
    offered = re.search(pattern, refusal(lk.fit, f"y ~ {right}", NAMED))[1]
    offered, columns = (offered, columns) if columns else (f"{offered}(z)", [np.log(z)])
    assert_same_fit(lk.fit(f"y ~ {offered}", NAMED), logit(y, *columns))


@pytest.mark.parametrize("spline", ["rcs(x, 4)", "s(x)"])
def test_the_spline_that_is_offered_is_a_natural_one(spline):
    offered = re.search(r"write (.*)\.", refusal(lk.fit, f"y ~ {spline}", DATA))[1]
    model = lk.fit(f"y ~ {offered}", DATA)
    far = lk.predict(model, pd.DataFrame({"x": [5, 6, 7]}))["log_odds"]
    assert len(model.coef) == 4
    assert np.diff(far, 2) == pytest.approx(0, abs=1e-9)


WHOLE = HOURS.astype(int).astype(str)


@pytest.mark.parametrize(
    ("values", "columns", "rows"),
    [
        (WHOLE, [HOURS], ...),
        (WHOLE + " hrs", [HOURS], ...),
        (WHOLE + np.where(HOURS == 1, " hr", " hrs"), [HOURS], ...),
        (WHOLE.mask(HOLES, WHOLE + " hrs"), [HOURS], ...),
        (HOURS.astype(object).mask(HOLES, WHOLE + "h"), [HOURS], ...),
        ((x.round(1).astype(str) + "%"), [x.round(1)], ...),
        ("$" + WHOLE, [HOURS], ...),
        (WHOLE.mask(HOLES, "refused"), [HOURS], ~HOLES),
        (g.mask(HOLES, g.str.upper()), [g == "b", g == "c"], ...),
        (g.mask(HOLES, "nan"), [g == "b", g == "c"], ~HOLES),
    ],
)
def test_the_line_that_mends_a_column(values, columns, rows):
    data, formula = DATA.assign(**{"the value": values}), "y ~ `the value`"
    message = refusal(lk.fit, formula, data)
    as_groups = re.search(r"write (factor\(.*?\))", message)[1]
    assert len(lk.fit(f"y ~ {as_groups}", data.loc[data.index.repeat(20)], firth=True).coef) > 3
    exec(message.split("\n")[1], {"data": data, "pd": pd})
    assert_same_fit(lk.fit(formula, data), logit(y[rows], *(c[rows] for c in columns)))


@pytest.mark.parametrize("text", ["1,200", "5 min"])
def test_numbers_that_one_line_would_get_wrong_are_to_be_rewritten_first(text):
    data = DATA.assign(v=WHOLE.mask(HOLES, text).mask(DATA.index == 0, "2 hrs"))
    message = refusal(lk.fit, "y ~ v", data)
    assert "plain numbers first" in message and "extract" not in message


def test_a_few_levels_with_a_unit_are_groups():
    model = lk.fit("y ~ term", DATA.assign(term=np.where(flag, "60 months", "36 months")))
    assert_same_fit(model, logit(y, flag))


def test_an_outcome_of_three_values_keeps_its_rows():
    data = DATA.rename(columns={"g": "my vote"})
    message = refusal(lk.fit, "`my vote` ~ x", data)
    left = re.search(r'as in (.* == ".")', message)[1]
    assert_same_fit(lk.fit(f"{left} ~ x", data), logit(g == left[-2], x))
    assert "OrderedModel" in message and "MNLogit" in message


def test_either_event_that_is_offered():
    data = DATA.assign(y=np.where(y, "ill", "well"))
    offers = re.findall(r'event=".*?"', refusal(lk.fit, "y ~ x", data))
    for offer, outcome in zip(offers, (y, 1 - y), strict=True):
        assert_same_fit(run(f"lk.fit('y ~ x', data, {offer})", data=data), logit(outcome, x))


def test_fractional_weights_are_not_to_be_rounded():
    assert re.search("rounding.*too narrow.*lk.Survey", refusal(lk.fit, "y ~ x", DATA, weights=z))


def test_the_rows_that_a_model_was_fitted_to():
    data = DATA.assign(x=x.mask(HOLES), y=np.where(y, "ill", "well"))
    model = lk.fit("y ~ x", data, event="ill")
    given = re.search(r"pass (.*)\.$", refusal(lk.roc, model.data["y"], lk.predict(model)))[1]
    pairs = x[~HOLES & (y == 1)].to_numpy()[:, None] > x[~HOLES & (y == 0)].to_numpy()
    assert run(f"lk.roc({given})", model=model).auc == pytest.approx(pairs.mean())


def test_firth_for_separation_and_then_its_own_tests():
    data = DATA.assign(y=y.mask(flag, 0))
    option = re.search(r"pass `(.*)`", refusal(lk.fit, "y ~ flag", data))[1]
    model = run(f"lk.fit('y ~ flag', data, {option})", data=data)
    needing = (lk.lrt, lk.anova, lk.entropy_table, lambda m: lk.compare([m]))
    for call in (*needing, lambda m: lk.permute(m, "flag"), lambda m: m.to_statsmodels()):
        remedy = re.search(r"use (.*)\.$", refusal(call, model))[1]
        assert run(remedy, model=model).attrs["method"] == "profile"


def matched(sets, size):
    """Synthetic matched sets, each with one case."""
    rng = np.random.default_rng(1)
    case = np.tile(np.arange(size) == 0, sets)
    columns = {"set": np.arange(sets).repeat(size), "x": rng.normal(size=len(case)) + 0.7 * case}
    status = np.where(case, "case", "control")
    return pd.DataFrame(columns | {"status": status, "g": rng.choice(["a", "b"], len(case))})


@pytest.mark.parametrize(("sets", "size"), [(83, 3), (40, 2), (12, 4), (30, 8)])
@pytest.mark.parametrize("firth", [False, True])
def test_matched_sets_are_sent_to_the_conditional_fit(sets, size, firth):
    data = matched(sets, size)
    message = refusal(lk.fit, "status ~ x + factor(set) + g", data, event="case", firth=firth)
    X = np.column_stack([data["x"], data["g"] == "b"])
    # At the conditional maximum, each case's predictors equal their expectation within its set.
    weights = np.exp(X @ run(message.partition("\n")[2], data=data)).reshape(sets, size, 1)
    X = X.reshape(sets, size, 2)
    assert_allclose((X[:, 0] - (X * weights).sum(1) / weights.sum(1)).mean(0), 0, atol=1e-3)


def test_tiny_groups_are_refused_however_they_are_written():
    data = matched(83, 3).assign(y=lambda rows: (rows["status"] == "case") * 1)
    dummies = pd.get_dummies(data[["y", "x", "set"]], columns=["set"], drop_first=True, dtype=int)
    for call in (
        lambda: lk.fit("y ~ .", dummies),
        lambda: lk.fit("y ~ x + set", data.assign(set="s" + data["set"].astype(str))),
        lambda: lk.fit("y ~ 0 + C(set) + x", data),
        lambda: lk.tidy(sm.Logit.from_formula("y ~ x + C(set)", data).fit(disp=False)),
        lambda: lk.fit("status ~ x + factor(set)", matched(600, 2), event="case"),
    ):
        assert "ConditionalLogit" in refusal(call)


def test_groups_that_are_few_or_large_are_fitted():
    for sets, size in ((9, 3), (30, 12)):
        data = matched(sets, size)
        assert len(lk.fit("status ~ x + factor(set)", data, event="case").coef) == sets + 1


def test_a_notebook_shows_the_line_and_the_message_alone(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shown, settings = [], Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell(config=settings, user_ns={"lk": lk, "data": DATA})
    shell._showtraceback = lambda kind, error, lines: shown.extend(lines)
    shell.run_cell("a = 1\nlk.fit('y ~ flog', data)")
    message = 'LogitkitError: The data has no column `flog`. Did you mean "flag"?'
    assert shown == ["Line 2: lk.fit('y ~ flog', data)", message]
