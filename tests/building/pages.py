"""Make cells, and read built pages."""

from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup

# Text that looks like TeX outside code, and formulas that MathJax left or could not read.
RAW_TEX = r"""() => {
  const copy = document.body.cloneNode(true);
  const errors = copy.querySelectorAll("[data-mjx-error], mjx-container [fill=red]");
  const left = [...copy.querySelectorAll(".math:not(:has(svg))")];
  const drawn = [...copy.querySelectorAll("mjx-assistive-mml")].map((e) => e.textContent);
  copy.querySelectorAll("pre, code, script, style, .cell_output, .dataframe, .math")
    .forEach((e) => e.remove());
  return [...errors, ...left].map((e) => e.closest(".math").textContent)
    .concat((copy.textContent + drawn).match(/\\[a-zA-Z(\[%].{0,30}|\$.{0,30}/g) ?? []);
}"""


def text(source, kind="skip"):
    return nbformat.v4.new_markdown_cell(source, metadata={"slideshow": {"slide_type": kind}})


def code(*outputs, kind="slide"):
    """A code cell with these outputs: a string is printed, and a dict is displayed."""
    stored = [
        nbformat.v4.new_output("stream", text=output)
        if isinstance(output, str)
        else nbformat.v4.new_output("display_data", output)
        for output in outputs
    ]
    tag = {"slideshow": {"slide_type": kind}}
    return nbformat.v4.new_code_cell("never_run()", outputs=stored, metadata=tag)


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def bad_addresses(folder):
    """Every link to a file or anchor that is not there, and all that a page loads from afar."""
    bad = []
    for path in folder.rglob("*.html"):
        for tag in parsed(path).find_all(["a", "link", "script", "img"]):
            address = tag.get("href") or tag.get("src") or ""
            url = urlsplit(address[:500])
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            if url.scheme or url.netloc:
                fine = url.scheme == "data" or tag.name == "a"
            else:
                fine = target.is_file() and (not url.fragment or url.fragment in _ids(target))
            if not fine:
                bad.append((path.name, address))
    return bad


@cache
def _ids(path):
    return {tag["id"] for tag in parsed(path).find_all(id=True)}


def serious_findings(page):
    from axe_playwright_python.sync_playwright import Axe

    options = {"resultTypes": ["violations"], "preload": False}  # a page on disk may not fetch
    return [
        (found["id"], node["html"][:150], node["failureSummary"])
        for found in Axe().run(page, options=options).response["violations"]
        if found["impact"] in ("serious", "critical")
        for node in found["nodes"][:3]
    ]
