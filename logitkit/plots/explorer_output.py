"""Put an explorer into a notebook, or into a web page, over a still picture of its start."""

import json
import sys
from html import escape
from importlib.resources import files
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from logitkit.plots.output import bundle

VEGA = "application/vnd.vega.v5+json"
SCRIPT = files("logitkit.plots") / "explorer.js"  # draws what `as_html` writes, once Vega is loaded
_STILL = (
    "*This is a still picture. For its sliders, run the notebook as far as this cell, or choose "
    "Trust Notebook in JupyterLab's View > Activate Command Palette.*"
)
_ONLINE = (
    '<script src="https://cdn.jsdelivr.net/npm/vega@5.33.0/build/vega.min.js" '
    'integrity="sha384-Kpi0LDGE2Pg6N3+B3LiVIugYJ3rGL3AAqlnkRLfFxZtmejptl+TJ3iKY54HF5U3l" '
    'crossorigin="anonymous"></script>'
)


def show_explorer(spec: dict[str, Any], still: Figure, description: str) -> None:
    """Display the live picture and the still one as one output. A viewer shows the best it can."""
    picture, metadata = bundle(still, description)
    data: dict[str, Any] = {**picture, VEGA: spec}
    metadata[VEGA] = {"embed_options": {"actions": False, "renderer": "svg"}}
    # JupyterLab prefers HTML to Vega, and Vega to Markdown unless the notebook is untrusted.
    data["text/markdown"] = f"{data.pop('text/html')}\n\n{_STILL}"
    if "google.colab" in sys.modules:  # which has no Vega, but is online and runs scripts
        data["text/html"] = f"{as_html(data)}{_ONLINE}<script>{SCRIPT.read_text('utf-8')}</script>"
    display(data, metadata=metadata, raw=True)


def as_html(data: dict[str, Any]) -> str:
    """Give an explorer's output as HTML: the still picture, until `SCRIPT` replaces it."""
    spec = escape(json.dumps(data[VEGA], separators=(",", ":")))
    still = f'alt="{escape(data["text/plain"])}" src="data:image/png;base64,{data["image/png"]}"'
    return f'<div class="explorer" data-spec="{spec}"><img {still} style="max-width: 100%"></div>'
