"""The pictures of a written answer: pasted, typed in as data, or handed in beside the notebook."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from logitkit.grading import inert

KINDS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
MOST_BESIDE = 20

_SHOWN = re.compile(
    r"""!\[[^\]\n]{0,200}\]\(\s{0,9}(?:<(?P<a>[^<>\n]{1,300})>|(?P<b>data:[^()\s]+)"""
    r"""|(?P<c>(?:[^()\n"]|\(\d{1,3}\)){1,300}))(?:\s{0,9}"[^"\n]{0,200}")?\s{0,9}\)"""
    r"""|<img\b[^<>]{0,300}?\bsrc=(?:"(?P<d>[^"<]+)"|'(?P<e>[^'<]+)')[^<>]{0,300}>"""
    r"""|^\[[^\]\n]{1,200}\]: <?(?P<f>data:[^\s>]+)>?""",
    re.IGNORECASE | re.MULTILINE,
)


def attached(value: Any) -> dict[str, str]:
    """Turn a cell's pasted pictures into data addresses, by name."""
    bundles = value.items() if isinstance(value, dict) else []
    found = {
        f"attachment:{name}": _sound(f"data:{kind};base64,{''.join(map(str, data))}")
        for name, bundle in bundles
        for kind, data in (bundle.items() if isinstance(bundle, dict) else [])
        if isinstance(data, list | str)
    }
    return {name: address for name, address in found.items() if address}


def beside(paths: Mapping[str, Path]) -> dict[str, str]:
    """Turn the picture files that were handed in into data addresses, by their own names."""
    found: dict[str, str] = {}
    for path in paths.values():
        kind = KINDS.get(path.suffix.lower())
        if kind and len(found) < MOST_BESIDE and path.stat().st_size < inert.MOST_PICTURE * 0.7:
            data = base64.b64encode(path.read_bytes()).decode()
            found[path.name] = f"data:image/{kind};base64,{data}"
    return found


def embed(text: str, unused: dict[str, str]) -> str:
    """Make Markdown inert, with its pictures inside it. Each is taken out of `unused` once."""
    pieces, done = [], 0
    for shown in _SHOWN.finditer(text):
        target = shown[str(shown.lastgroup)].strip()
        names = [target, unquote(target), re.split(r"[/\\]", unquote(target))[-1]]
        address = _sound(target) or unused.pop(next((n for n in names if n in unused), ""), "")
        if address:
            pieces += [
                inert.markdown(text[done : shown.start()]),
                f"![A pasted picture]({address})",
            ]
            done = shown.end()
    return "".join([*pieces, inert.markdown(text[done:])])


def _sound(address: str) -> str:
    kind, _, data = address.removeprefix("data:image/").partition(";base64,")
    kind = KINDS.get(f".{kind}", "")
    return f"data:image/{kind};base64,{data}" if kind and (data := inert.picture(data)) else ""
