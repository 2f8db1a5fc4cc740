"""Run the chapters for what they do not store: checks' verdicts, and worked answers' output.

Only the statements that the exercises need are run, in a process and an empty folder of their own.
"""

import ast
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat import NotebookNode

from logitkit.building import site
from logitkit.building.slicing import needed
from logitkit.errors import LogitkitError

CHECK = re.compile(r"^practice\.check\((.*)\)", re.MULTILINE | re.DOTALL)
PYTHON = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Rehearsed:
    """One "Your turn": its cell, its `verdict_table.table`, and what its worked answer prints."""

    position: int
    name: str
    table: dict[str, Any] | None
    printed: str


def exercises(notebook: NotebookNode) -> list[int]:
    """Find the cells that end in a check, and have a folded answer after them."""
    return [
        position
        for position, (cell, after) in enumerate(pairwise(notebook.cells))
        if cell.cell_type == "code" and CHECK.search(cell.source) and "<details>" in after.source
    ]


def rehearse(root: Path, chapters: list[site.Chapter]) -> dict[str, list[Rehearsed]]:
    """Run each chapter's worked answers, and tabulate its checks. A cell that fails is named."""
    if not any(exercises(chapter.notebook) for chapter in chapters):
        return {chapter.name: [] for chapter in chapters}
    with TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", __name__, str(root.resolve()), "found.json"],
            cwd=folder,
            env=os.environ | {"MPLBACKEND": "Agg", "IPYTHONDIR": folder, "TQDM_DISABLE": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise LogitkitError(f"{done.stderr.strip()}\n\nThe book was not written.")
        found = json.loads(Path(folder, "found.json").read_text(encoding="utf-8"))
    return {name: [Rehearsed(*turn) for turn in turns] for name, turns in found.items()}


def _run(chapter: site.Chapter, shell: InteractiveShell) -> Iterator[tuple]:
    # Not before there is a shell: importing the checks makes them guard that shell's names.
    from logitkit.building.verdict_table import table

    def fail(position: int, why: object) -> None:
        sys.exit(f"chapters/{chapter.name}.ipynb, cell {position + 1}: {why}")

    cells = chapter.notebook.cells
    code = {at: cell.source for at, cell in enumerate(cells) if cell.cell_type == "code"}
    checks = {at: CHECK.findall(code[at])[0] for at in exercises(chapter.notebook)}
    for at, arguments in checks.items():
        # With its check, a worked answer only borrows the chapter's names, as a reader's does.
        worked = PYTHON.findall(cells[at + 1].source)
        code[at] = "\n".join([*worked, f"_verdict = practice.check({arguments})"])
    for at, source in code.items():
        code[at] = shell.transform_cell(source)
        try:
            ast.parse(code[at])
        except SyntaxError as slip:
            fail(at, f"SyntaxError: {slip.msg}")

    shell.reset(new_session=False)
    for at, source in needed(code, checks).items() if checks else ():
        with capture_output() as captured:
            result = shell.run_cell(source)
        error = result.error_before_exec or result.error_in_exec
        if error and "raises-exception" not in cells[at].metadata.get("tags", []):
            fail(at + (at in checks), f"{type(error).__name__}: {error}")
        if at in checks:
            if (verdict := shell.user_ns["_verdict"]).status != "right":
                fail(at + 1, f'The check says of this worked answer, "{verdict}"')
            number, name, *given = shell.ev(f"[{checks[at]}]")
            turn = getattr(import_module(f"logitkit.practice.turns.chapter_{number:02d}"), name)
            yield at, name, table(turn, *given), captured.stdout


if __name__ == "__main__":
    shell = InteractiveShell.instance()
    found = {c.name: list(_run(c, shell)) for c in site.read_chapters(Path(sys.argv[1]))}
    Path(sys.argv[2]).write_text(json.dumps(found), encoding="utf-8")
