"""The explorers' pictures, written in Vega: data and marks that a browser draws by itself.

JupyterLab has Vega built in, and runs it offline. Names from the user's data go in as values, never
into an expression.
"""

from typing import Any

import pandas as pd

from logitkit.plots.style import EVENT, FITTED, HIGHLIGHT, NON_EVENT, OBSERVED, REFERENCE

Spec = dict[str, Any]
_HEIGHT = 250
_INK = "#222222"  # named everywhere, or JupyterLab's dark theme would write in white
_GUIDE = {"labelFontSize": 13, "labelColor": _INK, "titleColor": _INK, "titleFontWeight": "normal"}
_LINES = {"gridColor": "#EBEBEB", "domainColor": REFERENCE, "tickColor": REFERENCE}
_CONFIG = {
    "axis": _GUIDE | _LINES | {"titleFontSize": 14, "titleLimit": 260, "aria": False},
    "legend": _GUIDE | {"titleFontSize": 13},
    "title": {"fontSize": 15, "fontWeight": "normal", "color": _INK}
    | {"anchor": "start", "frame": "group"},
    "text": {"fontSize": 14, "fill": _INK},
}


def picture(about: str, sliders: dict[str, Spec], data: list[Spec], *panels: Spec) -> Spec:
    """Put panels side by side, over a slider for each number that they depend on."""
    signals: list[Spec] = []
    for name, slider in sliders.items():
        # Vega's own "range" is too narrow to aim with. HTML reads "Range" as the same thing,
        # and Vega then passes on every attribute, but leaves the value as text.
        look = "width: min(30em, 60vw); vertical-align: middle; accent-color: " + HIGHLIGHT
        bind = {"input": "Range", "name": name.title(), "style": look}
        bind |= {key: slider[key] for key in ("min", "max", "step")}
        signals.append({"name": f"{name}_slider", "value": slider["value"], "bind": bind})
        signals.append({"name": name, "update": f"toNumber({name}_slider)"})
    return {
        "$schema": "https://vega.github.io/schema/vega/v5.json",
        "description": about,
        "background": "white",
        "padding": 8,
        "config": _CONFIG,
        "layout": {"padding": 24},
        "signals": signals,
        "data": data,
        "marks": list(panels),
    }


def table(name: str, rows: pd.DataFrame, *transform: Spec) -> Spec:
    """Numbers as CSV, which a notebook stores in a fraction of the room that JSON takes."""
    return {
        "name": name,
        "values": rows.to_csv(index=False, lineterminator="\n"),
        "format": {"type": "csv", "parse": dict.fromkeys(rows.columns, "number")},
        "transform": list(transform),
    }


def _formula(name: str, expression: str) -> Spec:
    return {"type": "formula", "as": name, "expr": expression}


def _mark(kind: str, data: str | None = None, **looks: Any) -> Spec:
    """A mark for each row of `data`. A look that is not a rule is a constant."""
    rules = {key: v if isinstance(v, dict) else {"value": v} for key, v in looks.items()}
    mark = {"type": kind, "aria": kind == "text", "encode": {"update": rules}}
    return mark | ({"from": {"data": data}} if data else {})


def _at(x: str, y: str) -> Spec:
    return {"x": {"scale": "x", "signal": x}, "y": {"scale": "y", "signal": y}}


def _panel(title: Any, width: int, marks: list[Spec], **axes: tuple[str, list[float]]) -> Spec:
    """A group of marks. Each of the axes `x` and `y` has a label and its two ends."""
    ranges, sides = {"x": [0, width], "y": [_HEIGHT, 0]}, {"x": "bottom", "y": "left"}
    return {
        "type": "group",
        "title": {"text": title},
        "encode": {"enter": {"width": {"value": width}, "height": {"value": _HEIGHT}}},
        "signals": [{"name": "width", "value": width}, {"name": "height", "value": _HEIGHT}],
        "scales": [
            {"name": name, "domain": ends, "range": ranges[name], "zero": False}
            for name, (_, ends) in axes.items()
        ],
        "axes": [
            {"scale": name, "orient": sides[name], "title": label, "grid": True, "tickCount": 5}
            for name, (label, _) in axes.items()
        ],
        "marks": marks,
    }


def curve_data(
    pooled: pd.DataFrame, totals: list[float], outcomes: pd.DataFrame, low: float, high: float
) -> list[Spec]:
    """The curve that the sliders give, and its log-likelihood, as `OnePredictor` works it out."""
    softplus = "(max(datum.z, 0) + log(1 + exp(-abs(datum.z))))"  # exp(z) itself could overflow
    of_events = "intercept * {!r} + slope * {!r} + {!r}".format(*totals)
    score = table(
        "score",
        pooled,
        _formula("z", "intercept + slope * datum.x"),
        _formula("part", f"datum.trials * {softplus}"),
        {"type": "aggregate", "fields": ["part"], "ops": ["sum"], "as": ["total"]},
        _formula("log_likelihood", f"{of_events} - datum.total"),
    )
    line = [
        {"type": "sequence", "start": 0, "stop": 201, "as": "step"},
        _formula("x", f"{low!r} + {high - low!r} * datum.step / 200"),
        _formula("p", "1 / (1 + exp(-(intercept + slope * datum.x)))"),
    ]
    return [score, table("outcomes", outcomes), {"name": "curve", "transform": line}]


def curve(name: str, event: str, ends: list[float], alpha: float | None, width: int) -> Spec:
    """The curve among the outcomes: ticks of opacity `alpha`, or without it dots for groups."""
    place = _at("datum.x", "datum.share")
    if alpha is None:
        size = {"signal": "20 + 100 * datum.size"}
        outcomes = _mark("symbol", "outcomes", **place, fill=OBSERVED, size=size)
    else:
        colour = {"signal": f"datum.share ? '{EVENT}' : '{NON_EVENT}'"}
        outcomes = _mark(
            "symbol", "outcomes", **place, shape="M0,-1V1", size=150, stroke=colour, opacity=alpha
        )
    line = _mark("line", "curve", **_at("datum.x", "datum.p"), stroke=HIGHLIGHT, strokeWidth=3)
    said = [
        "'Intercept ' + format(intercept, '~r') + ', slope ' + format(slope, '~r')",
        "'Log-likelihood ' + format(data('score')[0].log_likelihood, ',.1f')",
    ]
    panel = _panel(
        f"Event: {event}", width, [outcomes, line], x=(name, ends), y=("Probability", [-0.05, 1.05])
    )
    panel["title"] |= {"subtitle": {"signal": f"[{', '.join(said)}]"}}
    panel["title"] |= {"subtitleFontSize": 16, "subtitleColor": "#A3207A", "subtitlePadding": 6}
    return panel


def surface(name: str, corners: list[list[float]], summit: list[float], levels: list[str]) -> Spec:
    """The contours in the table "contours", the summit as a star, and the sliders' point."""
    look = {"interpolate": "linear-closed", "fill": {"scale": "shade", "field": "level"}}
    contours = {
        "type": "group",
        "clip": True,
        "from": {"facet": {"name": "ring", "data": "contours", "groupby": "level"}},
        "encode": {"enter": {"width": {"signal": "width"}, "height": {"signal": "height"}}},
        "marks": [
            _mark(
                "line", "ring", **_at("datum.x", "datum.y"), **look, stroke=FITTED, strokeWidth=0.6
            )
        ],
    }
    star = "M0,-1L.24,-.32L.95,-.31L.38,.12L.59,.81L0,.4L-.59,.81L-.38,.12L-.95,-.31L-.24,-.32Z"
    marks = [
        contours,
        _mark("symbol", **_at(*map(repr, summit)), shape=star, size=380, fill="white"),
        _mark("symbol", **_at("intercept", "slope"), size=170, fill=HIGHLIGHT, stroke="white"),
    ]
    title = "Star: the maximum. Dot: your choice."
    panel = _panel(
        title, 270, marks, x=("Intercept", corners[0]), y=(f"Slope of {name}", corners[1])
    )
    shades = {"scheme": ["#F0EEF7", "#6A5DAA"], "count": len(levels)}
    steps = list(range(len(levels)))
    panel["scales"] += [
        {"name": "shade", "type": "ordinal", "domain": steps, "range": shades},
        {"name": "level", "type": "ordinal", "domain": steps, "range": levels},
    ]
    labels = {"labels": {"update": {"text": {"scale": "level", "field": "value"}}}}
    legend = {"fill": "shade", "symbolType": "square", "symbolSize": 220, "offset": 8}
    panel["legends"] = [
        legend | {"title": ["Log-likelihood", "above"], "values": steps[::-1], "encode": labels}
    ]
    return panel


def counts_data(counts: pd.DataFrame) -> list[Spec]:
    """The row of `counts` at the slider's threshold, and that row as the matrix's four cells."""
    cells = [
        {"type": "fold", "fields": ["tn", "fp", "fn", "tp"], "as": ["cell", "count"]},
        _formula("row", "datum.cell == 'fn' || datum.cell == 'tp' ? 1 : 0"),
        _formula("column", "datum.cell == 'fp' || datum.cell == 'tp' ? 1 : 0"),
        _formula("share", "datum.count / (datum.row ? datum.fn + datum.tp : datum.tn + datum.fp)"),
    ]
    return [
        table("chosen", counts, {"type": "filter", "expr": "datum.threshold == threshold"}),
        {"name": "cells", "source": "chosen", "transform": cells},
    ]


def matrix(event: str) -> Spec:
    """The confusion matrix, shaded by each cell's share of its row."""
    names = "['true negatives', 'false positives', 'false negatives', 'true positives']"
    texts = [
        ("format(datum.count, ',')", -10, 24),
        (f"{names}[2 * datum.row + datum.column]", 12, 14),
        ("format(datum.share, '.1%') + ' of row'", 30, 14),
    ]
    centre = _at("datum.column", "datum.row")
    box = _mark(
        "rect",
        "cells",
        xc=centre["x"],
        yc=centre["y"],
        width=147,
        height=_HEIGHT / 2 - 3,
        fill={"signal": f"datum.row ? '{EVENT}' : '{NON_EVENT}'"},
        fillOpacity={"signal": "0.06 + 0.6 * datum.share"},
    )
    words = [
        _mark(
            "text", "cells", **centre, text={"signal": text}, dy=dy, fontSize=size, align="center"
        )
        for text, dy, size in texts
    ]
    panel = _panel(
        f"Event: {event}", 300, [box, *words], x=("", [-0.5, 1.5]), y=("Observed", [1.5, -0.5])
    )
    for axis in panel["axes"]:
        axis |= {"values": [0, 1], "format": "d", "grid": False, "domain": False, "ticks": False}
    panel["axes"][0]["title"] = {"signal": "'Predicted (1 when p ≥ ' + threshold + ')'"}
    return panel


def roc(auc: float) -> Spec:
    """The ROC curve in the table "roc", with a dot at the slider's threshold."""
    row = "data('chosen')[0]"
    sensitivity = f"{row}.tp / ({row}.tp + {row}.fn)"
    specificity = f"{row}.tn / ({row}.tn + {row}.fp)"
    far = {f"{name}2": end for name, end in _at("1", "1").items()}
    marks = [
        _mark("rule", **_at("0", "0"), **far, stroke=REFERENCE, strokeDash=[5, 4]),
        _mark("line", "roc", **_at("datum.x", "datum.y"), stroke=FITTED, strokeWidth=2.5),
        _mark("symbol", **_at(f"1 - {specificity}", sensitivity), size=170, fill=HIGHLIGHT),
        _mark("text", **_at("0.97", "0.04"), text=f"AUC {auc:.3f}", align="right"),
    ]
    title = (
        f"'Sensitivity ' + format({sensitivity}, '.1%') + "
        f"', specificity ' + format({specificity}, '.1%')"
    )
    x, y = ("False positive rate (1 − specificity)", [-0.02, 1.02]), ("Sensitivity", [-0.02, 1.02])
    return _panel({"signal": title}, _HEIGHT + 30, marks, x=x, y=y)
