"""Building the stored chapters into a static site, with Sphinx and MyST-NB."""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from base64 import b64encode
from dataclasses import fields
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from urllib.parse import quote

import nbformat

import logitkit
from logitkit import plots
from logitkit.building import search, site
from logitkit.building.rehearsal import CHECK, PYTHON, Rehearsed, rehearse
from logitkit.building.slides import build_slides, slides_of
from logitkit.display import Result
from logitkit.errors import LogitkitError
from logitkit.model.fitted import Model
from logitkit.paths import handed_out

ASSIGNMENT = re.compile(r"(?<!\[)`(exercises/[\w-]+/[\w-]+\.ipynb)`")
# JupyterLab finds a section by the id of the cell that opens it. Here that id becomes a label.
SECTION_LINK = re.compile(r"\]\([\w.-]*#cell-id=(section-\d+-\d+)\)")
POINTER = re.compile(r"(?:<a [^>]*>)?section (\d+)\.(\d+) of ([\w-]+)\.ipynb(?:</a>)?")


def build_book(root: Path, out: Path) -> None:
    """Write the book: chapters, appendix, reference and search, with the slides in slides/.

    Any warning stops the build.

    Parameters
    ----------
    root
        The folder that holds chapters/.
    out
        The folder to write. Files of your own in it are left alone.
    """
    site.require_extra()
    chapters = site.read_chapters(root)
    turns = rehearse(root, chapters)
    decks = [chapter.name for chapter in chapters if slides_of(chapter)]
    with site.publishing(out, "book") as built, TemporaryDirectory() as scratch:
        source = Path(scratch, "source").resolve()
        shutil.copytree(site.ASSETS / "book", source)
        site.copy_maths(source / "static/maths")
        site.copy_explorers(source / "static/explorers")
        _write_chapters(root, chapters, turns, source)
        _write_reference(source / "reference")
        site.write("install.md", source / "install.md")
        site.write(
            "front.md",
            source / "index.md",
            chapters=chapters,
            first=next((c for c in chapters if not c.name.startswith("00")), chapters[0]),
            decks=decks,
            pages=sorted(path.stem for path in source.glob("chapters/*.md")),
            progress={name: _progress(name, found) for name, found in turns.items()},
        )
        _run_sphinx(source, Path(scratch, "html"))
        shutil.copytree(Path(scratch, "html"), built, dirs_exist_ok=True)
        search.write_index(built)
    if decks:
        build_slides(root, out / "slides")


def _write_chapters(
    root: Path, chapters: list[site.Chapter], turns: dict[str, list[Rehearsed]], source: Path
) -> None:
    # Notebooks are left out, so that the book holds only those that are written below.
    left_out = shutil.ignore_patterns(".*", "*.ipynb")
    shutil.copytree(root / "chapters", source / "chapters", ignore=left_out)
    for page in (source / "chapters").glob("*.md"):
        page.write_text(_with_labels(page.read_text(encoding="utf-8")), encoding="utf-8")

    def download(mention: re.Match) -> str:
        path = Path(mention[1])
        if path not in handed_out(root):
            return mention[0]
        # The link holds the file, since a browser shows a file that is on disk and won't save it.
        content = b64encode((root / path).read_bytes()).decode("ascii")
        address = f"data:application/octet-stream;base64,{content}"
        return f'<a download="{path.name}" href="{address}">{mention[0]}</a>'

    for chapter in chapters:
        cells = chapter.notebook.cells
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = _with_labels(ASSIGNMENT.sub(download, cell.source))
                if cell.get("id", "").startswith("section-"):
                    cell.source = f"({cell.id})=\n{cell.source}"
            for output in cell.get("outputs", []):
                if "text/html" in output.get("data", {}):
                    output.data["text/html"] = _with_pointer(output.data["text/html"])
        for turn in turns[chapter.name]:
            _ask_in_page(chapter, turn)
        cells[0].source += f"\n\n{_progress(chapter.name, turns[chapter.name], can_forget=True)}"
        nbformat.write(chapter.notebook, source / f"chapters/{chapter.name}.ipynb")


def _with_labels(markdown: str) -> str:
    return SECTION_LINK.sub(r"](#\1)", markdown)


def _with_pointer(verdict: str) -> str:
    return POINTER.sub(r'<a href="\3.html#section-\1-\2">section \1.\2</a>', verdict)


def _ask_in_page(chapter: site.Chapter, turn: Rehearsed) -> None:
    """Put a form in place of an exercise's cell, and show what its worked answer prints."""
    cell, folded = chapter.notebook.cells[turn.position : turn.position + 2]
    table = turn.table and turn.table | {
        "said": [(*verdict, _with_pointer(html)) for *verdict, html in turn.table["said"]]
    }
    form = site.TEMPLATES.get_template("turn.html").render(
        id=_id(chapter.name, turn), table=table, as_json=json.dumps(table, separators=(",", ":"))
    )
    if not table:  # the cell shows the function's name and arguments
        form = f"```python\n{CHECK.sub('', cell.source).strip()}\n```\n\n{form}"
    cell.update(cell_type="markdown", source=form)
    del cell["outputs"], cell["execution_count"]
    if turn.printed.strip():
        end = max(code.end() for code in PYTHON.finditer(folded.source))
        printed = f'\n\n<pre class="printed">{escape(turn.printed.rstrip())}</pre>\n'
        folded.source = folded.source[:end] + printed + folded.source[end:]


def _id(chapter: str, turn: Rehearsed) -> str:
    return f"{quote(chapter)}/{turn.name}"


def _progress(chapter: str, turns: list[Rehearsed], can_forget: bool = False) -> str:
    ids = [_id(chapter, turn) for turn in turns]
    template = site.TEMPLATES.get_template("progress.html")
    return template.render(ids=ids, can_forget=can_forget) if ids else ""


def _write_reference(folder: Path) -> None:
    """Write a page for `lk`, one for `plots`, and one for the classes that `lk` returns."""
    folder.mkdir()
    site.write("lk.rst", folder / "lk.rst", names=_callables(logitkit))
    colours = [name for name in plots.__all__ if name.isupper()]
    site.write("plots.rst", folder / "plots.rst", names=_callables(plots), colours=colours)
    returned_by: dict[type, list[str]] = {Model: []}  # the model comes first
    for name in _callables(logitkit):
        result = inspect.get_annotations(getattr(logitkit, name)).get("return")
        if inspect.isclass(result) and issubclass(result, Result):
            returned_by.setdefault(result, []).append(name)
    site.write("results.rst", folder / "results.rst", classes=returned_by.items(), fields=fields)


def _callables(module: ModuleType) -> list[str]:
    return sorted(name for name in module.__all__ if inspect.isfunction(getattr(module, name)))


def _run_sphinx(source: Path, html: Path) -> None:
    strict = ["--quiet", "--no-color", "--fail-on-warning", "--doctree-dir", f"{html}-doctrees"]
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "sphinx", *strict, str(source), str(html)],
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        said = done.stderr.replace(f"{source}{os.sep}", "").strip()
        said = re.sub(r"\.ipynb:(\d+)\d{4}:", r".ipynb, cell \1:", said)  # MyST-NB's line numbers
        raise LogitkitError(f"{said}\n\nThe book was not written. Mend the above and build again.")
