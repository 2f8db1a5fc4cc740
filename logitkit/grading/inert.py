"""Make what a student wrote, or what their code sent, safe to show in any page.

Formgrader shows a notebook with no cleaning of its own, so the stored notebook must be inert.
"""

import re
from typing import Any

import nh3

from logitkit.grading.running.outputs import Output, Outputs

PICTURES = ("image/png", "image/jpeg")
TEXT_TAGS = {
    *("p", "br", "hr", "div", "span", "pre", "code", "b", "i", "em", "strong", "sub", "sup"),
    *("ul", "ol", "li", "blockquote", "small", "h1", "h2", "h3", "h4", "h5", "h6", "del"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
SPANS = {"th": {"colspan", "rowspan"}, "td": {"colspan", "rowspan"}}
MOST_PICTURE = 5_000_000

# An invisible character breaks up a tag, a remote picture, a link to anything but the web, or a
# disguised character. Unlike an escape, it also reads the same inside code and maths.
_JOINER = "\u2060"
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|!(?=\[)|\](?=:|\((?!https?://))|&(?=#|bsol)")
_TEX_LINK = re.compile(r"\\(?=href|url|require|style|class|cssId|def|let|(re)?newcommand|mmlToken)")


def encodable(text: str) -> str:
    """Replace the half characters that JSON can hold and UTF-8 cannot."""
    return text.encode("utf-8", errors="replace").decode("utf-8")


def markdown(text: str) -> str:
    """Keep formatting and maths, and turn HTML into visible text."""
    return _TEX_LINK.sub(rf"\g<0>{_JOINER}", _MARKUP.sub(rf"\g<0>{_JOINER}", text))


def outputs(sent: object) -> list[Output]:
    """Rebuild a cell's outputs from the parts that are plain text, pictures or bare tables."""
    kept = Outputs()
    for output in sent if isinstance(sent, list) else []:
        match output:
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
                kept.write(name, encodable(text))
            case {"ename": str(name), "evalue": str(value), "traceback": list(lines)}:
                lines = [encodable(line) for line in lines if isinstance(line, str)]
                kept.fail(encodable(name), encodable(value), lines)
            case {"output_type": "display_data", "data": dict(data)}:
                kept.display(_display(data))
    return kept.finish()


def _display(data: dict[str, Any]) -> dict[str, str]:
    plain, html = data.get("text/markdown") or data.get("text/plain"), data.get("text/html")
    shown = {"text/plain": encodable(plain[:20_000]) if isinstance(plain, str) else "[Not shown]"}
    if pictures := {kind: p for kind in PICTURES if (p := picture(data.get(kind)))}:
        return shown | pictures
    if isinstance(html, str) and len(html) < 200_000:
        html = encodable(html)
        if "<script" in html.lower():
            return {"text/plain": html[:20_000]}
        clean = nh3.clean(html, tags=TEXT_TAGS, attributes=SPANS)
        return shown | {"text/html": _TEX_LINK.sub(rf"\g<0>{_JOINER}", clean)}
    return shown


def picture(data: object) -> str:
    """Give a picture's base64 text, or "" if it is anything else."""
    if isinstance(data, str) and len(data) < MOST_PICTURE:
        data = data.replace("\n", "")
        return data if re.fullmatch(r"[A-Za-z0-9+/]+=*", data) else ""
    return ""
