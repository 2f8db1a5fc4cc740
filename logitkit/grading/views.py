"""What a marker sees of one question: the cells that answer it, and a digest of them."""

import re
from collections import defaultdict
from collections.abc import Iterable

from logitkit.grading import files
from logitkit.grading.execution import first_error
from logitkit.grading.master import Cell, Master, role
from logitkit.grading.repair import OWN

# What differs between two runs of the same code: addresses, and statsmodels' date and time.
_PASSING = re.compile(r"0x[0-9a-f]{6,}|\d\d:\d\d:\d\d|\w{3}, \d\d \w{3} 20\d\d")


def is_own(cell: Cell) -> bool:
    return cell["id"].startswith(OWN)


def by_question(master: Master, cells: list[Cell]) -> dict[str, list[Cell]]:
    """Give each question its answer cells, and the student's own cells on either side of them."""
    found: dict[str, list[Cell]] = defaultdict(list)
    previous, waiting = None, []
    for cell in [*cells, None]:
        if cell and is_own(cell):
            waiting.append(cell)
            continue
        key = master.question_of.get(cell["id"]) if cell else None
        for side in filter(None, {previous, key}):
            found[side] += waiting
        if key and cell and role(cell) in ("answer", "written"):
            found[key].append(cell)
        previous, waiting = key, []
    return {key: found[key] for key in master.graded}


def of_test(student: str, cells: Iterable[Cell], answer: str, status: str) -> str:
    """Digest an autograded question: its code, its `plain` answer and the verdict."""
    return files.digest([student, [cell["source"].split() for cell in cells], answer, status])


def plain(answer: dict | None) -> str:
    """Digest a recorded answer. Its last digits can differ between runs of the same code."""
    kept = {
        name: {k: v for k, v in record.items() if k in ("value", "problem", "mistake")}
        for name, record in (answer or {}).items()
        if isinstance(record, dict)
    }
    return files.digest(re.sub(r"(\.\d{6})\d+", r"\1", repr(kept or None)))


def brief(answer: dict | None) -> str:
    """Write out the start of a recorded answer, with no more digits than `plain` tells apart."""
    records = [r for r in (answer or {}).values() if isinstance(r, dict) and "value" in r]
    return re.sub(r"(\.\d{6})\d+", r"\1", ", ".join(repr(r["value"]) for r in records))[:80]


def of_written(student: str, cells: Iterable[Cell]) -> str:
    """Digest a written answer: its text or code, and all that it shows but warnings."""
    seen: list = []
    for cell in cells:
        seen.append(cell["source"].split())
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            text = data.get("text/plain") or output.get("ename") or output.get("text", "")
            if output.get("name") != "stderr":
                picture = data.get("image/png") or data.get("image/jpeg")
                seen.append(picture or _PASSING.sub("", text + data.get("text/html", "")).split())
    return files.digest([student, seen])


def keep_outputs(master: Master, before: list[Cell], cells: list[Cell]) -> None:
    """Leave written answers with what they showed before, as far as the same code has run.

    A new version of a library draws the same figure with other pixels, and nobody should have
    to mark it again for that.
    """

    def code(notebook: list[Cell]) -> list[Cell]:
        return [c for c in notebook if c["cell_type"] == "code" and role(c) != "test"]

    views = by_question(master, cells)
    written = {cell["id"] for key in master.rubrics for cell in views[key]}
    for old, new in zip(code(before), code(cells), strict=False):
        if old["source"] != new["source"] or (first_error(old) and not first_error(new)):
            return
        if new["id"] in written:
            new["outputs"] = old["outputs"]
