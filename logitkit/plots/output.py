"""Put a figure into a notebook together with a description for those who cannot see it."""

from base64 import b64encode
from html import escape
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
from IPython import get_ipython
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image, ImageOps

from logitkit.errors import LogitkitError

_DPI, _SHOWN_DPI = 140, 100  # drawn finer than it is shown, to stay sharp on a dense screen


def show(alt: str) -> None:
    """Display the current figure with alt text, and close it. Use it in place of `plt.show`.

    Parameters
    ----------
    alt
        What the figure shows, in a sentence or two. A screen reader speaks it.

    Examples
    --------
    >>> _ = plt.plot([0, 1], [0, 1])
    >>> show("A straight line rises from (0, 0) to (1, 1).")  # doctest: +SKIP
    >>> plt.close()
    """
    if not isinstance(alt, str) or not alt.strip():
        raise LogitkitError('`show` needs a description of the figure: show("The curve rises...").')
    if not plt.get_fignums():
        raise LogitkitError("There is no figure to show. Draw it and call `show` in the same cell.")
    figure = plt.gcf()
    if get_ipython() is None:
        plt.show()
    else:
        data, metadata = bundle(figure, alt)
        display(data, metadata=metadata, raw=True)
    plt.close(figure)


def bundle(figure: Figure, alt: str) -> tuple[dict[str, str], dict[str, dict[str, object]]]:
    """Give the data and metadata of the notebook output that shows `figure`."""
    image, packed = _picture(figure), BytesIO()
    image.save(packed, format="png")
    png, alt = b64encode(packed.getvalue()).decode("ascii"), " ".join(alt.split())
    width = round(image.width * _SHOWN_DPI / _DPI)
    # JupyterLab drops the alt text of a plain image, so it gets the same picture as HTML too.
    html = f'<img alt="{escape(alt)}" src="data:image/png;base64,{png}" width="{width}">'
    data = {"text/html": html, "image/png": png, "text/plain": alt}
    return data, {"image/png": {"alt": alt, "width": width}}


def _picture(figure: Figure) -> Image.Image:
    """Draw all of the figure, with a narrow margin."""
    # Unless it is told to, Matplotlib 3.10 cuts off a label that is longer than its axis.
    labels = [axis.label for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    if figure.get_constrained_layout() and not (figure.legends or figure.texts or figure.subfigs):
        # That layout nearly always fits the page, and then one drawing does in place of two.
        # Figures are half the time that grading a class takes.
        theirs, dpi, canvas = figure.canvas, figure.dpi, FigureCanvasAgg(figure)
        figure.set(dpi=_DPI, facecolor="white")
        try:
            canvas.draw()
            parts = [*labels, *(part for ax in figure.axes for part in ax.get_children())]
            boxes = [p.get_window_extent() for p in parts if isinstance(p, Text) and p.get_text()]
            fits = all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
        finally:
            figure.set(dpi=dpi, canvas=theirs)
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        ink = ImageOps.invert(image).getbbox()
        if fits and ink and min(ink) > 0 and ink[2] < image.width and ink[3] < image.height:
            return ImageOps.expand(image.crop(ink), _DPI // 10, "white")
        figure.set_layout_engine("none")  # laying it out again would squeeze the axes further
    drawn, whole = BytesIO(), [*figure.get_default_bbox_extra_artists(), *labels]
    figure.savefig(
        drawn,
        dpi=_DPI,
        facecolor="white",
        bbox_inches="tight",
        bbox_extra_artists=whole,
        format="png",
    )
    return Image.open(drawn)
