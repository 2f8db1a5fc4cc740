"""The forest plot of a report, and the smooth calibration curve."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
import statsmodels.formula.api as smf
from matplotlib.text import Text
from pytest import approx

import logitkit as lk
from logitkit import plots

ODD = r"$\x$ 5%"


def marks(ax, name):
    (line,) = [line for line in ax.lines if line.get_label() == name]
    return line.get_xdata()[~np.isnan(line.get_xdata())]


def rows(ax):
    return [label.get_text().strip() for label in ax.get_yticklabels()]


@pytest.mark.filterwarnings("error")
def test_a_report_is_drawn_with_its_references_and_values_and_nothing_overlaps():
    data = lk.load("wells").assign(y=lambda d: (d["switch"] == "yes") * 1)
    formula = "y ~ association + distance + arsenic + I(arsenic**2)"
    report = lk.report(lk.fit(formula, data), labels={"distance": ODD}, per={"distance": 100})
    ax, peer = plots.odds_ratios(report), smf.logit(formula, data).fit(disp=0).params
    assert rows(ax) == ["association", "no", "yes", f"{ODD}, per 100", "arsenic"]
    assert marks(ax, "Adjusted") == approx(np.exp([peer.iloc[1], 100 * peer["distance"]]))
    printed = [text.get_text() for text in ax.texts]
    assert printed[:3] == ["Crude", "Reference", "0.86 (0.75 to 1.00)"] and printed.count("—") == 2
    assert ax.get_title() == "Event: y = 1" and "95% Wald intervals" in ax.get_xlabel()
    ax.figure.draw_without_rendering()
    assert not any(t.get_parse_math() for t in ax.figure.findobj(Text) if "$" in t.get_text())
    parts = [*ax.texts, *ax.get_yticklabels(), ax.title, ax.get_legend(), ax.patch]
    boxes = [part.get_window_extent() for part in parts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(box.x0 >= 0 and box.x1 <= ax.figure.bbox.x1 for box in boxes)


def test_models_are_set_side_by_side_on_the_axes_given():
    data, ax = lk.load("wells"), plt.subplots()[1]
    models = {
        "_a": lk.fit("switch ~ arsenic", data),
        "b": lk.fit("switch ~ arsenic + distance", data),
    }
    assert plots.odds_ratios(models, ax=ax) is ax
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(models)
    for name, model in models.items():
        assert marks(ax, name) == approx(np.exp(model.coef.to_numpy()[1:]))


def test_cluster_robust_errors_reach_the_plot():
    robust = lk.cluster_robust(lk.fit("use ~ age + urban", lk.load("contraception")), "district")
    for given in (robust, lk.report(robust, crude=False)):
        ax = plots.odds_ratios(given)
        limits = [bar[:, 0] for bar in ax.collections[0].get_segments() if len(bar)]
        assert np.array(limits) == approx(np.exp(robust[["conf_low", "conf_high"]].to_numpy()[1:]))
        assert "robust to 60 clusters" in " ".join(ax.get_xlabel().split())


def test_a_multinomial_fit_is_drawn_by_outcome_without_its_intercepts():
    data = lk.load("contraception").assign(code=lambda d: d["livch"].cat.codes)
    result = smf.mnlogit("code ~ age", data).fit(disp=0)
    ax = plots.odds_ratios(result)
    assert rows(ax) == [text for k in "123" for text in (f"{k} against 0", "age")]
    assert marks(ax, "Crude") == approx(np.exp(result.params.loc["age"].to_numpy()))
    assert rows(plots.odds_ratios(lk.tidy(result, exponentiate=True))) == [
        "1: age",
        "2: age",
        "3: age",
    ]


def test_a_calibration_curve_is_drawn_with_its_slope():
    model = lk.fit("switch ~ arsenic + distance", lk.load("wells"))
    curve = lk.calibration_curve(model.data["switch"], lk.logistic(2 * model.log_odds))
    ax = plots.calibration(curve, label="Too sure")
    (line,) = [line for line in ax.lines if line.get_label().startswith("Too sure")]
    assert line.get_label().endswith("slope 0.50")
    assert line.get_xydata() == approx(curve.table[["predicted", "observed"]].to_numpy())
