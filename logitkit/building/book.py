"""Building the stored chapters into a static site, with Sphinx and MyST-NB. Nothing is run."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import nbformat

import logitkit
from logitkit import plots
from logitkit.building import site
from logitkit.display import Result
from logitkit.errors import LogitkitError
from logitkit.model.fitted import Model
from logitkit.paths import handed_out

ASSIGNMENT = re.compile(r"(?<!\[)`(exercises/[\w-]+/[\w-]+\.ipynb)`")
# JupyterLab finds a section by the id of the cell that opens it. Here that id becomes a label.
SECTION_LINK = re.compile(r"\]\([\w.-]*#cell-id=(section-\d+-\d+)\)")
IN_NOTEBOOK = "Run this cell in the notebook to have your own answer checked."


def build_book(root: Path, out: Path) -> None:
    """Write the book: chapters, appendix, reference and search. Any warning stops the build.

    Parameters
    ----------
    root
        The folder that holds chapters/.
    out
        The folder to write. Files of your own in it are left alone.
    """
    site.require_extra()
    chapters = site.read_chapters(root)
    with site.publishing(out, "book") as built, TemporaryDirectory() as scratch:
        source = Path(scratch, "source").resolve()
        shutil.copytree(site.ASSETS / "book", source)
        site.copy_maths(source / "static/maths")
        site.copy_explorers(source / "static/explorers")
        _write_chapters(root, chapters, source)
        _write_reference(source / "reference")
        pages = sorted(path.stem for path in source.glob("chapters/*.md"))
        site.write("front.md", source / "index.md", chapters=chapters, pages=pages)
        _run_sphinx(source, Path(scratch, "html"))
        shutil.copytree(Path(scratch, "html"), built, dirs_exist_ok=True)


def _write_chapters(root: Path, chapters: list[site.Chapter], source: Path) -> None:
    # Notebooks are left out, so that the book holds only those that are written below.
    left_out = shutil.ignore_patterns(".*", "*.ipynb")
    shutil.copytree(root / "chapters", source / "chapters", ignore=left_out)
    for page in (source / "chapters").glob("*.md"):
        page.write_text(_with_labels(page.read_text(encoding="utf-8")), encoding="utf-8")

    def download(mention: re.Match) -> str:
        name = mention[1]
        if Path(name) not in handed_out(root):
            return mention[0]
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / name, source / name)
        return f"{{download}}`{name} </{name}>`"

    for chapter in chapters:
        for cell in chapter.notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _with_labels(ASSIGNMENT.sub(download, cell.source))
                if cell.get("id", "").startswith("section-"):
                    cell.source = f"({cell.id})=\n{cell.source}"
            elif cell.cell_type == "code":
                _for_reading(cell)
        nbformat.write(chapter.notebook, source / f"chapters/{chapter.name}.ipynb")


def _with_labels(markdown: str) -> str:
    return SECTION_LINK.sub(r"](#\1)", markdown)


def _for_reading(cell: nbformat.NotebookNode) -> None:
    """Reword the outputs that make sense only beside a running kernel."""
    for position, output in enumerate(cell.outputs):
        if output.get("data", {}).get("text/plain", "").startswith("No answer yet."):
            html = f'<p class="in-notebook">{IN_NOTEBOOK}</p>'
            cell.outputs[position] = nbformat.v4.new_output("display_data", {"text/html": html})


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
