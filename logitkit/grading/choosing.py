"""Find the worked notebook among a student's files, by what it holds and not by its name."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from logitkit.errors import listing
from logitkit.grading.master import NAMING, Master
from logitkit.grading.matching import Found
from logitkit.grading.repair import Rebuilt, rebuild

MOST_BYTES, MOST_CELLS, MOST_SOURCE = 100 * 2**20, 2000, 2_000_000
MOST_NOTEBOOKS = 50


class Ungradable(Exception):
    """Nothing can be marked, for the reason given. That is never a zero."""


@dataclass(frozen=True)
class Choice:
    name: str  # of the file
    cells: list[Found]
    notebook: Rebuilt
    notes: list[str]
    flags: list[str]  # for the instructor's eyes


def choose(
    master: Master, paths: Mapping[str, Path], order: Mapping[str, int], beside: dict[str, str]
) -> Choice:
    """Take the most complete notebook and, of several such, the latest."""
    candidates = {name: path for name, path in paths.items() if _may_be_a_notebook(path)}
    if len(candidates) > MOST_NOTEBOOKS:
        raise Ungradable(f"More than {MOST_NOTEBOOKS} notebooks were handed in.")
    found, usable, reasons, damaged = {}, {}, [], []
    for name, path in candidates.items():
        try:
            found[name] = _cells(path)
        except Ungradable as reason:
            if ".ipynb" in name.lower():
                damaged.append(f"{name} {reason}.")
            continue
        rebuilt = rebuild(master, found[name])
        named = NAMING.findall("\n".join(cell.source for cell in found[name]))
        if master.names & set(named) or (not named and rebuilt.resemblance >= 0.25):
            usable[name] = rebuilt
        else:
            other = f"is the assignment {named[0]}" if named else "is not this assignment"
            reasons.append(f"{name} {other}.")
    if not usable:
        nothing = f"No notebook was handed in, only {listing(paths)}." if paths else ""
        raise Ungradable(" ".join(damaged + reasons) or nothing or "No file was handed in.")

    def rank(name: str) -> tuple:
        return usable[name].answered, order.get(name, 0), paths[name].stat().st_mtime

    best = max(usable, key=rank)
    rebuilt, notes, flags = usable[best], [], []
    if damaged and not rebuilt.answered:  # the work is in the damaged file, beside the blank
        raise Ungradable(" ".join(damaged))
    if best != master.path.name:
        notes.append(f"The work was found in {best}.")
    rivals = [name for name, other in usable.items() if other.answered and other != rebuilt]
    if rivals:
        flags.append(f"{best} was graded, but {listing(rivals)} has other answers.")
    if not rebuilt.answered:
        flags.append("The notebook has no answers in it.")
    if beside:
        rebuilt = rebuild(master, found[best], beside)
    return Choice(best, found[best], rebuilt, notes, flags + damaged)


def _may_be_a_notebook(path: Path) -> bool:
    with path.open("rb") as file:
        return ".ipynb" in path.name.lower() or b'"cells"' in file.read(2000)


def _cells(path: Path) -> list[Found]:
    """Take from a file only what repair needs. Outputs, however large, are left behind."""
    size = path.stat().st_size
    if not 0 < size <= MOST_BYTES:
        raise Ungradable(f"is over {MOST_BYTES // 2**20} MB" if size else "is empty")
    content = path.read_bytes()
    try:
        cells = [Found.from_json(cell) for cell in json.loads(content)["cells"]]
    except (ValueError, RecursionError):
        kinds = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"<!DO": "a web page"}
        kind = kinds.get(content[:4])
        raise Ungradable(
            f"is {kind}, not a notebook" if kind else "is cut short or damaged"
        ) from None
    except (KeyError, TypeError, AttributeError):
        raise Ungradable("is not a Jupyter notebook of format 4") from None
    if len(cells) > MOST_CELLS or sum(len(cell.source) for cell in cells) > MOST_SOURCE:
        raise Ungradable(f"has over {MOST_CELLS:,} cells or {MOST_SOURCE:,} characters of source")
    return cells
