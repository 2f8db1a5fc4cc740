"""Imports run one way, and a student's side needs nothing that only Unix has."""

import ast
import inspect
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import logitkit as lk

ROOT = Path(__file__).parents[1]
SHARED = {"arguments", "errors", "display", "paths", "progress"}
MAY_IMPORT = {
    "data": set(),
    "formula": set(),
    "solver": set(),
    "model": {"formula", "solver"},
    "scoring": {"formula"},
    "analysis": {"formula", "model", "scoring"},
    "plots": {"formula", "model", "scoring", "analysis"},
    "practice": {"data", "model", "scoring", "analysis", "plots"},
    "building": {"plots", "model", "practice", "grading"},
    "grading": {"practice", "data"},
}
UNIX_ONLY = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_run_one_way(part):
    names = [name for path in (ROOT / "logitkit" / part).rglob("*.py") for name in imports(path)]
    ours = {name.split(".")[1] for name in names if name.startswith("logitkit.")}
    assert ours - SHARED - {part} <= MAY_IMPORT[part]


def test_nothing_outside_the_model_reaches_the_solver_through_it_or_reads_a_note():
    for part in ("scoring", "analysis", "plots"):
        for path in (ROOT / "logitkit" / part).rglob("*.py"):
            reach = r"\._maximum|\.submodel\(|estimates\.(basis|beta|root)|attrs.get\(.note"
            assert not re.search(reach, path.read_text(encoding="utf-8")), path


def test_no_module_of_the_helper_imports_itself_in_a_circle():
    parts = ("formula", "solver", "model", "scoring", "analysis", "plots")
    paths = [path for part in parts for path in (ROOT / "logitkit" / part).glob("[!_]*.py")]
    needs = {
        f"logitkit.{path.parent.name}.{path.stem}": {n.rpartition(".")[0] for n in imports(path)}
        for path in paths
    }
    TopologicalSorter(needs).prepare()  # raises CycleError


def test_every_public_function_documents_its_parameters_and_what_it_returns():
    from logitkit import plots

    public = [getattr(module, name) for module in (lk, plots) for name in module.__all__]
    for function in filter(inspect.isfunction, public):
        signature, text = inspect.signature(function), inspect.getdoc(function)
        listed = re.findall(r"\w+", text.partition("Parameters\n---")[2].partition("Returns\n")[0])
        if signature.return_annotation is not None:  # `show` and the explorers only display
            assert set(signature.parameters) <= set(listed) and "Returns\n---" in text, function


def test_only_grading_uses_modules_that_windows_lacks():
    paths = [path for path in (ROOT / "logitkit").rglob("*.py") if "grading" not in path.parts]
    assert {name.split(".")[0] for path in paths for name in imports(path)} & UNIX_ONLY == set()


def test_every_public_name_is_used_in_the_course():
    from logitkit import plots

    pages = [*ROOT.glob("chapters/*.*"), *ROOT.glob("solutions/*/*.ipynb"), *ROOT.glob("docs/*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages if page.is_file())
    public = {f"lk.{name}" for name in lk.__all__} | {f"plots.{name}" for name in plots.__all__}
    assert public - set(re.findall(r"\b(?:lk|plots)\.\w+", text)) == set()


@pytest.mark.parametrize(
    "page", ["README.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]
)
def test_links_in_the_docs_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", (ROOT / page).read_text(encoding="utf-8"))
    assert [t for t in targets if not (ROOT / page).parent.joinpath(t).exists()] == []
