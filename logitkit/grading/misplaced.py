"""Tell work that is missing from work that is only out of place, which a person must see."""

import re
from dataclasses import replace

from logitkit.grading.execution import ELSEWHERE, first_error
from logitkit.grading.inside import SKIPPED_IMPORT
from logitkit.grading.master import Cell, role
from logitkit.grading.repair import Rebuilt
from logitkit.grading.views import is_own
from logitkit.practice.verdict import Verdict

MAY_WORK_ELSEWHERE = "Its code failed here, and may work on the student's own computer."
DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".txt", ".md", ".html", ".heic"}
LEAST_WORDS = 5  # of a comment or a quotation in code, for it to be taken for prose


def unanswered(
    verdict: Verdict, view: list[Cell], work: Rebuilt
) -> tuple[Verdict, str, list[Cell]]:
    """Say why a test found no answer. Also give a doubt for the marker, and the cells it names."""
    name = verdict.question
    setting = re.compile(rf"\b{re.escape(name)}\b[\s\w,]{{0,60}}=(?!=)|\bdef {re.escape(name)}\b")
    typed = [cell for cell in work.cells if cell["id"] in work.filled]
    holders = [cell for cell in typed if setting.search(cell["source"])]
    tried = [cell for cell in view if cell in typed and _does_more(cell)]
    errors = map(first_error, holders + [cell for cell in view if not is_own(cell)])
    if error := next((e for e in errors if e and e["ename"] != "NotImplementedError"), None):
        cause = f"`{error['ename']}: {error['evalue'][:200]}`"
        message = f"Your code stopped before it gave `{name}`, with {cause}."
        doubt = may_work_elsewhere(work)
        return (
            replace(verdict, status="wrong", message=message, mistake="code_failed"),
            doubt,
            holders,
        )
    if not (tried or holders):
        return verdict, "", []
    if any(cell["cell_type"] != "code" for cell in holders):
        cause = f"`{name}` is set in a text cell, which does not run."
    elif holders:
        cause = f"The line that sets `{name}` never ran, or left it with no value."
    else:
        cause = f"There is work here, but nothing in the notebook is called `{name}`."
    return replace(verdict, status="wrong", message=cause, mistake="not_found"), cause, holders


def may_work_elsewhere(work: Rebuilt) -> str:
    """Give a doubt if the notebook wanted a library, a file or the network, and had none."""
    outputs = (output for cell in work.cells for output in cell.get("outputs", []))
    lacked = (o.get("ename") in ELSEWHERE or SKIPPED_IMPORT in o.get("text", "") for o in outputs)
    return MAY_WORK_ELSEWHERE if any(lacked) else ""


def strays(slot: Cell, work: Rebuilt) -> list[Cell]:
    """Find what could be the answer that is missing from a written question's cell."""
    typed = [cell for cell in work.cells if cell["id"] in work.filled]
    if slot["cell_type"] == "code":
        return [c for c in typed if _has_picture(c) or (is_own(c) and c["cell_type"] == "code")]
    return [cell for cell in typed if role(cell) != "locked" and _has_prose(cell)]


def _does_more(cell: Cell) -> bool:
    """Tell whether an answer cell holds anything but the release's placeholder."""
    return bool(
        re.sub(r"# YOUR CODE HERE|raise NotImplementedError\(\)", "", cell["source"]).split()
    )


def _has_picture(cell: Cell) -> bool:
    kinds = (kind for output in cell.get("outputs", []) for kind in output.get("data", {}))
    return "](data:image/" in cell["source"] or any(kind.startswith("image/") for kind in kinds)


def _has_prose(cell: Cell) -> bool:
    if cell["cell_type"] != "code":
        return True
    words = rf"(?<![\w.])(?:[^\W\d_]+[,.;:]? +){{{LEAST_WORDS - 1}}}[^\W\d_]"
    return bool(re.search(words, cell["source"]))
