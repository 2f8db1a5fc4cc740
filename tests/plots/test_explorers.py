"""What an explorer saves. tests/chapters/test_in_browser.py moves its sliders."""

import json
import sys
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import logitkit as lk
from logitkit import plots
from logitkit.plots import explorer_output
from logitkit.plots.explorer_output import VEGA


@pytest.fixture
def shown(monkeypatch):
    sent = []
    monkeypatch.setattr(explorer_output, "display", lambda data, **_: sent.append(data))
    return sent


def table(output, name):
    (found,) = [data for data in output[VEGA]["data"] if data["name"] == name]
    return pd.read_csv(StringIO(found["values"]))


def test_the_counts_are_right_at_every_stop_of_the_slider_and_at_its_start(shown):
    rng = np.random.default_rng(1)
    p = rng.integers(0, 201, 500) / 200  # every one is tied with a stop
    y = rng.random(500) < p
    plots.explore_threshold(y, p, 0.4321)
    counts = table(shown[0], "chosen").set_index("threshold")
    assert set(counts.index) == {float(f"{n * 5}e-3") for n in range(201)} | {0.4321}
    for threshold, row in counts.iterrows():
        assert list(row) == list(np.bincount(2 * y + (p >= threshold), minlength=4))


@pytest.mark.parametrize("formula", ["chd ~ age", "chd ~ smk", "chd ~ I(chl * 1e6)"])
def test_each_contour_is_at_the_height_that_its_label_gives(shown, formula):
    model = lk.fit(formula, lk.load("evans_replica"))
    plots.explore_likelihood(model)
    (labels,) = [s["range"] for s in shown[0][VEGA]["marks"][0]["scales"] if s["name"] == "level"]
    heights = np.array([float(label.replace("−", "-").replace(",", "")) for label in labels])
    rings = table(shown[0], "contours")
    z = rings[["x", "y"]].to_numpy() @ model.X.T
    exact = z @ np.asarray(model.events) - np.logaddexp(0, z).sum(axis=1)
    peak = model.log_likelihood
    assert len(heights) > 3
    np.testing.assert_allclose(peak - exact, peak - heights[rings["level"]], rtol=0.01, atol=0.06)


def test_an_output_holds_a_still_picture_and_a_description_and_stays_small(shown):
    rng = np.random.default_rng(2)
    rows = pd.DataFrame({"x": rng.normal(size=50_000)})
    rows["y"] = rng.random(len(rows)) < lk.logistic(rows["x"])
    plots.explore_curve(lk.fit("y ~ x", rows))
    plots.explore_threshold(rows["y"], lk.logistic(rows["x"]))
    for output in shown:
        assert set(output) == {VEGA, "text/markdown", "image/png", "text/plain"}
        assert len(output["text/plain"].split()) > 20 and output[VEGA]["description"]
        assert len(json.dumps(output, allow_nan=False)) < 250_000


def test_colab_gets_a_page_in_which_the_users_text_stays_text(shown, monkeypatch):
    monkeypatch.setitem(sys.modules, "google.colab", object())
    event = "\"></script><b>'"
    plots.explore_threshold(["no", event, "no", event], [0.2, 0.4, 0.6, 0.9], event=event)
    page = BeautifulSoup(shown[0]["text/html"], "html.parser")
    assert [tag.name for tag in page.find_all()] == ["div", "img", "script", "script"]
    assert json.loads(page.div["data-spec"]) == shown[0][VEGA]


def test_bad_input_is_refused_before_anything_is_shown(shown):
    with pytest.raises(lk.LogitkitError, match="two coefficients"):
        plots.explore_likelihood(lk.fit("y ~ x + split", lk.load("sim_curve")))
    with pytest.raises(lk.LogitkitError, match="threshold"):
        plots.explore_threshold([0, 1], [0.2, 0.6], 50)
    assert shown == []
