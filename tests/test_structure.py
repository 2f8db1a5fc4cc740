"""Imports run one way, and a student's side needs nothing that only Unix has."""

import ast
import re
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
