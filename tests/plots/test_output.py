"""The style, and the stored form of a figure."""

from base64 import b64decode
from io import BytesIO
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import logitkit as lk
from logitkit import plots
from logitkit.plots import output


@pytest.fixture
def notebook(monkeypatch):
    """What would have been sent to the notebook, in order."""
    sent = []

    def display(obj, metadata=None, **_):
        sent.append(SimpleNamespace(data=obj, metadata=metadata))

    monkeypatch.setattr(output, "get_ipython", object)
    monkeypatch.setattr(output, "display", display)
    return sent


def test_show_stores_the_picture_in_its_true_colours_with_its_description(notebook):
    plots.use_style()
    pd.Series([1, 2], index=[r"$\x$", "$20-50k"]).plot.bar(color=plots.OUTCOMES)
    plots.show('Two bars,\n    one "<b>".')
    (shown,) = notebook
    assert shown.metadata["image/png"]["alt"] == shown.data["text/plain"] == 'Two bars, one "<b>".'
    assert shown.data["text/html"].startswith('<img alt="Two bars, one &quot;&lt;b&gt;&quot;." ')
    png = b64decode(shown.data["image/png"])
    colours = Image.open(BytesIO(png)).convert("RGB").getcolors(2**24)
    commonest = {to_hex(np.divide(rgb, 255)).upper() for _, rgb in sorted(colours)[-3:]}
    assert commonest == {"#FFFFFF", *plots.OUTCOMES}
    assert len(png) < 20_000
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    "add",
    [
        lambda ax: ax.set_title("a" + " " * 200 + "b"),
        lambda ax: ax.set_xlabel("a" + " " * 200 + "b"),
        lambda ax: ax.figure.text(2, 0.5, "beside the page"),
        lambda ax: ax.figure.legend(ax.plot([0, 1]), ["a line"], bbox_to_anchor=(2, 0.5)),
    ],
    ids=["title", "label", "text", "legend"],
)
def test_what_reaches_past_the_page_is_not_cut_off(notebook, add):
    plots.use_style()
    add(plt.subplots(figsize=(4, 3))[1])
    plots.show("Something wide.")
    assert notebook[0].metadata["image/png"]["width"] > 600  # the page is shown 400 wide


def test_a_picture_of_very_many_colours_keeps_them(notebook):
    plt.imshow(np.random.default_rng(1).random((400, 400, 3)))
    plots.show("Coloured noise.")
    picture = Image.open(BytesIO(b64decode(notebook[0].data["image/png"])))
    assert len(np.unique(np.reshape(picture.convert("RGB"), (-1, 3)), axis=0)) > 2**16


def test_show_needs_a_figure_and_a_description():
    with pytest.raises(lk.LogitkitError, match="no figure"):
        plots.show("Nothing.")
    with pytest.raises(lk.LogitkitError, match="description"):
        plots.show(plt.gca())


@pytest.mark.filterwarnings("error")
def test_log_axes_are_readable_with_mathematics_turned_off():
    plots.use_style()
    figure, ax = plt.subplots()
    ax.set(xscale="log", xlim=(0.1, 1000), yscale="log", ylim=(2, 5))
    figure.draw_without_rendering()
    assert {"0.1", "1", "1,000"} <= {label.get_text() for label in ax.get_xticklabels()}
    assert "3" in {label.get_text() for label in ax.get_yticklabels(minor=True)}
