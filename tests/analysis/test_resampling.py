"""Resamples are checked against a plain statsmodels loop on the same random draws."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import logitkit as lk
from tests.synthetic import logit, people

DATA = people()
x, z, g, flag, y = (DATA[name].to_numpy() for name in DATA)
MODEL = lk.fit("y ~ x + g + z", DATA)


def test_bootstrap_draws_equal_a_loop():
    rng, X = np.random.default_rng(5), np.column_stack([x, g == "b", g == "c", z])
    samples = [rng.integers(300, size=300) for _ in range(150)]
    draws = np.array([logit(y[rows], X[rows]).params for rows in samples])
    result = lk.bootstrap(MODEL, reps=150, seed=5, level=0.9)
    assert_allclose(result.draws, draws, atol=1e-6)
    limits = result.intervals[["conf_low", "conf_high"]].T
    assert_allclose(limits, np.quantile(draws, [0.05, 0.95], axis=0), atol=1e-6)
    assert not result.failed


def test_bootstrap_of_counts_resamples_the_trials():
    data = pd.DataFrame({"x": [0, 1], "events": [300, 500], "n": [1000, 900]})
    result = lk.bootstrap(lk.fit("events ~ x", data, trials="n"), reps=4000, seed=1)
    woolf = np.sqrt(1 / 300 + 1 / 700 + 1 / 500 + 1 / 400)
    assert result.intervals.loc["x", "std_error"] == pytest.approx(woolf, rel=0.04)


def test_bootstrap_fails_on_exactly_the_resamples_that_separate():
    data = pd.DataFrame({"x": range(14), "y": [0, 0, 0, 0, 1, 0, 0, 1, 0, 1, 1, 1, 1, 1]})
    rng, overlap = np.random.default_rng(2), []
    for _ in range(300):
        rows = data.iloc[rng.integers(14, size=14)]
        yes, no = rows["x"][rows["y"] == 1], rows["x"][rows["y"] == 0]
        overlap.append(yes.min() < no.max() and no.min() < yes.max())
    result = lk.bootstrap(lk.fit("y ~ x", data), reps=300, seed=2)
    assert result.draws.index.tolist() == np.flatnonzero(overlap).tolist()
    assert "too narrow" in result.intervals.loc["x", "note"]
    assert len(lk.bootstrap(lk.fit("y ~ x", data, firth=True), reps=40, seed=2).draws) == 40


def test_bootstrap_memory_does_not_grow_with_the_resamples():
    model, peaks = lk.fit("y ~ x", people(5000)), []
    for reps in (200, 2000):
        tracemalloc.start()
        lk.bootstrap(model, reps=reps, seed=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize(
    ("term", "moving", "fixed"),
    [("z", [z], [x, g == "b", g == "c"]), ("g", [g == "b", g == "c"], [x, z])],
)
def test_permutations_equal_a_loop(term, moving, fixed):
    rng, moving = np.random.default_rng(3), np.column_stack(moving)
    fits = [logit(y, *fixed, moving[rng.permutation(300)]) for _ in range(99)]
    result, without = lk.permute(MODEL, term, reps=99, seed=3), logit(y, *fixed).llf
    expected = [fit.params[1 + len(fixed) :] for fit in fits]
    assert_allclose(np.reshape(result.draws.to_numpy(), (99, -1)), expected, atol=1e-6)
    assert_allclose(result.statistics, [2 * (fit.llf - without) for fit in fits], atol=1e-6)
    extreme = sum(fit.llf >= logit(y, *fixed, moving).llf for fit in fits)
    assert result.p_value == (extreme + 1) / 100


def test_permutations_of_many_rows_equal_a_loop():
    """Here the drop in deviance comes from Newton's derivatives, and not from the rows."""
    data, rng = people(8000), np.random.default_rng(3)
    fits = [logit(data["y"], data["x"], rng.permutation(data["z"])) for _ in range(12)]
    result = lk.permute(lk.fit("y ~ x + z", data), "z", reps=12, seed=3)
    without = logit(data["y"], data["x"]).llf
    assert_allclose(result.statistics, [2 * (fit.llf - without) for fit in fits], atol=1e-6)
    assert_allclose(result.draws, [fit.params[2] for fit in fits], atol=1e-7)


def test_permutation_p_value_is_the_exact_one_with_ties_and_separation():
    data = pd.DataFrame({"x": [0] * 5 + [1] * 5, "y": [0, 0, 0, 0, 1, 1, 1, 1, 1, 0]})
    hits = [data["y"].iloc[list(rows)].sum() for rows in combinations(range(10), 5)]
    exact = np.mean(np.abs(np.array(hits) - 2.5) >= 1.5)
    result = lk.permute(lk.fit("y ~ x", data), "x", reps=5000, seed=1)
    assert result.p_value == pytest.approx(exact, abs=0.02)
    assert result.failed == pytest.approx(5000 * 2 / len(hits), abs=20)
    grouped = lk.fit("y ~ x", pd.DataFrame({"x": [0, 1], "y": [1, 4]}), trials=5)
    assert lk.permute(grouped, "x", reps=5000, seed=1).p_value == pytest.approx(exact, abs=0.02)


def test_permutation_test_keeps_its_level_for_a_correlated_predictor():
    def p_value(seed):
        data = people(150, seed).assign(twin=lambda d: d["x"] + d["z"] / 10)
        data["y"] = np.random.default_rng(seed + 999).logistic(size=150) < data["x"]
        return lk.permute(lk.fit("y ~ x + twin", data), "twin", reps=39, seed=seed).p_value

    assert 0.03 < np.mean([p_value(seed) <= 0.1 for seed in range(150)]) < 0.18


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lk.permute(lk.fit("y ~ x * g", DATA), "x"), "without changing `x:g`"),
        (lambda: lk.permute(MODEL, "g[T.b]"), "one column of `g`"),
        (lambda: lk.permute(MODEL, "zz"), 'Did you mean "z"'),
        (lambda: lk.bootstrap(MODEL, reps=10**9), "`reps` must be"),
        (lambda: lk.bootstrap(MODEL, seed="one"), "`seed` must be"),
        (lambda: lk.bootstrap(MODEL, level=95), "`level` must"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(lk.LogitkitError, match=message):
        call()
