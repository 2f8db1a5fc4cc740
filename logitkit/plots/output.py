"""Put a figure into a notebook together with a description for those who cannot see it."""

from base64 import b64encode
from html import escape
from io import BytesIO

import matplotlib.pyplot as plt
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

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
    packed = BytesIO()
    # Unless it is told to, Matplotlib 3.10 cuts off a label that is longer than its axis.
    labels = [axis.label for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    whole = [*figure.get_default_bbox_extra_artists(), *labels]
    figure.savefig(
        packed,
        format="png",
        dpi=_DPI,
        facecolor="white",
        bbox_inches="tight",
        bbox_extra_artists=whole,
    )
    png, alt = b64encode(packed.getvalue()).decode("ascii"), " ".join(alt.split())
    width = round(Image.open(packed).width * _SHOWN_DPI / _DPI)
    # JupyterLab drops the alt text of a plain image, so it gets the same picture as HTML too.
    html = f'<img alt="{escape(alt)}" src="data:image/png;base64,{png}" width="{width}">'
    data = {"text/html": html, "image/png": png, "text/plain": alt}
    return data, {"image/png": {"alt": alt, "width": width}}
