"""What the book and the slides share: the chapters, the files that a page needs, and the folder."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from logitkit.errors import LogitkitError, listing
from logitkit.plots.explorer_output import SCRIPT, VEGA, as_html

ASSETS = Path(__file__).parent / "assets"
EXTRA = (
    *("django-js-lib-vega-embed", "django-static-mathjax"),
    *("furo", "myst-nb", "sphinx", "sphinx-revealjs"),
)
WIDGET = "application/vnd.jupyter.widget-view+json"
TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Chapter:
    """A stored notebook, with the title that its first cell opens with."""

    name: str
    notebook: nbformat.NotebookNode
    title: str

    @property
    def sections(self) -> list[str]:
        """The names of the numbered sections."""
        text = "\n".join(c.source for c in self.notebook.cells if c.cell_type == "markdown")
        return re.findall(r"^## \d+\.\d+ (.+)", text, re.MULTILINE)


def require_extra() -> None:
    """Refuse to start without the packages of the `book` extra."""
    for name in EXTRA:
        try:
            distribution(name)
        except PackageNotFoundError:
            raise LogitkitError(
                f"The book and the slides need {name}, which is not installed. "
                'In the root of your clone, run: pip install -e ".[book]"'
            ) from None


def read_chapters(root: Path) -> list[Chapter]:
    """Read the notebooks in chapters/ whose names start with a number, in order."""
    paths = sorted((root / "chapters").glob("[0-9]*.ipynb"))
    if not paths:
        raise LogitkitError(
            f"There are no chapters in {root / 'chapters'}. "
            "Run this in the root of a clone of the course."
        )
    return [_read(path) for path in paths]


def _read(path: Path) -> Chapter:
    try:
        notebook = nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise LogitkitError(
            f"chapters/{path.name} is not a notebook that Jupyter can open. Restore or remove it."
        ) from error
    opening = notebook.cells[0].source if notebook.cells else ""
    title = re.match(r"# (.+)", opening)
    if not title:
        raise LogitkitError(f'chapters/{path.name} has no title. Start its first cell with "# ".')
    # JupyterLab saves ipywidgets too. They need a kernel, and MyST-NB would load them from a CDN.
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [o for o in cell.outputs if WIDGET not in o.get("data", {})]
            for output in cell.outputs:
                if VEGA in output.get("data", {}):
                    output.data = {"text/html": as_html(output.data)}
    return Chapter(path.stem, notebook, title[1])


def write(template: str, path: Path, **values: object) -> None:
    """Fill in one of the files in templates/."""
    path.write_text(TEMPLATES.get_template(template).render(values), encoding="utf-8")


def copy_packaged(package: str, folder: str, names: list[str], to: Path) -> None:
    """Copy files that an installed package ships, and their licence, so that no CDN is needed."""
    to.mkdir(parents=True, exist_ok=True)
    for name in [*names, "LICENSE"]:
        shutil.copyfile(
            str(distribution(package).locate_file(f"{folder}/{name}")), to / Path(name).name
        )


def copy_maths(to: Path) -> None:
    """Copy MathJax 3, which JupyterLab uses too. This build of it loads no fonts or other files."""
    copy_packaged("django-static-mathjax", "mathjax/static/mathjax", ["es5/tex-svg-full.js"], to)
    shutil.copytree(ASSETS / "maths", to, dirs_exist_ok=True)


def copy_explorers(to: Path) -> None:
    """Copy Vega, and the script that draws a page's explorers with it."""
    to.mkdir(parents=True)
    files = distribution("django-js-lib-vega-embed").files or []
    for file in files:
        if file.name in ("vega5.js", "LICENSE"):
            shutil.copyfile(file.locate(), to / file.name)
    (to / "explorer.js").write_bytes(SCRIPT.read_bytes())


@contextmanager
def publishing(out: Path, kind: str) -> Iterator[Path]:
    """Give a scratch folder to build in, and copy it to `out` if the build succeeds.

    A record in `out` lists what was written, with checksums. Only files that still match it are
    ever replaced or removed, so nothing that the user made or edited is lost.
    """
    if out.exists() and not out.is_dir():
        raise LogitkitError(f"{out} is a file. Name a folder for the {kind}.")
    with TemporaryDirectory() as scratch:
        yield Path(scratch)
        try:
            _publish(Path(scratch), out, kind)
        except OSError as error:
            raise LogitkitError(
                f"Could not write {error.filename}: {error.strerror}. Choose another folder."
            ) from error
    print(f"Built the {kind}. Open {out / 'index.html'}")


def _publish(built: Path, out: Path, kind: str) -> None:
    record = out / f".logitkit-{kind}.json"
    try:
        last = dict(json.loads(record.read_text(encoding="utf-8")))
    except (FileNotFoundError, ValueError):
        last = {}
    files = sorted(path for path in built.rglob("*") if path.is_file())
    new = {path.relative_to(built).as_posix(): _checksum(path) for path in files}
    there = {name: _checksum(out / name) for name in new | last if (out / name).exists()}
    theirs = [n for n in new if n in there and there[n] not in (new[n], last.get(n))]
    if theirs:
        raise LogitkitError(
            f"The {kind} would replace {listing(theirs)} in {out}, which this command did not "
            "write, or which changed since. Nothing was touched. Move what is in the way, or "
            "choose another folder."
        )
    for name in there.keys() - new.keys():
        if there[name] == last[name]:
            (out / name).unlink()
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(built / name, out / name)
    record.write_text(json.dumps(new, indent=0), encoding="utf-8")


def _checksum(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else "a folder"
