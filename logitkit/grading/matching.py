"""Tell which of a student's cells is which released cell: by label, id, content, then place."""

import re
from dataclasses import dataclass
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from logitkit.grading import inert, pictures
from logitkit.grading.master import Cell, grade_id, role

THEIRS = ("answer", "written", "free")


@dataclass(frozen=True)
class Found:
    """A cell as it was handed in."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    pictures: tuple[tuple[str, str], ...] = ()
    untouched: bool = False  # since its release, which may be an earlier one than today's

    @classmethod
    def from_json(cls, cell: Any) -> "Found":
        label = (cell.get("metadata") or {}).get("nbgrader")
        label = label if isinstance(label, dict) else {}
        kind = "code" if cell.get("cell_type") == "code" else "markdown"
        source = inert.encodable("".join(cell.get("source") or "")).replace("\r\n", "\n")
        try:
            node = from_dict({"cell_type": kind, "source": source, "metadata": {"nbgrader": label}})
            untouched = compute_checksum(node) == label["checksum"]
        except (KeyError, TypeError, ValueError):
            untouched = False
        pasted = tuple(pictures.attached(cell.get("attachments")).items())
        name = str(label.get("grade_id", ""))
        return cls(kind, source, str(cell.get("id", "")), name, pasted, untouched)


def changed(cell: Cell, found: Found) -> bool:
    """Tell whether the student has typed in their copy of a released cell."""
    return not found.untouched and cell["source"].split() != found.source.split()


def likeness(cell: Cell, found: Found) -> float:
    """The share of their words that two cells have in common."""
    ours, theirs = set(cell["source"].split()), set(found.source.split())
    return len(ours & theirs) / max(len(ours | theirs), 1)


def match(release: list[Cell], found: list[Found]) -> tuple[dict[int, int], dict[int, int]]:
    """Pair released with found cells, by position in each list. Also find which are copies."""
    places: dict[int, int] = {}
    copies: dict[int, int] = {}

    def pair(i: int, candidates: list[int]) -> None:
        free = [j for j in candidates if j not in copies and j not in places.values()]
        if free and i not in places:
            # Of several, the original is the one with the released id, or else the first.
            wanted = role(release[i]) in THEIRS
            places[i] = min(
                free,
                key=lambda j: (
                    found[j].id != release[i]["id"],
                    changed(release[i], found[j]) != wanted,
                ),
            )
            copies.update({j: i for j in free if j != places[i]})

    for i, cell in enumerate(release):
        pair(i, [j for j, f in enumerate(found) if f.grade_id and f.grade_id == grade_id(cell)])
    for i, cell in enumerate(release):
        pair(i, [j for j, f in enumerate(found) if f.id == cell["id"]])
    taken = set(places.values()) | set(copies)
    for least in (1.0, 0.6):  # answer cells all start alike, so only their place can match them
        for i, cell in enumerate(release):
            if i not in places and role(cell) not in ("answer", "written"):
                loose = [j for j in range(len(found)) if j not in taken]
                pair(i, [j for j in loose if _same_cell(cell, found[j], least)][:1])
                taken |= set(places.values())
    for i, cell in enumerate(release):
        if i not in places and role(cell) in THEIRS:
            start = max((places[k] for k in range(i) if k in places), default=-1)
            stop = min((j for j in places.values() if j > start), default=len(found))
            between = range(start + 1, stop) if i - 1 in places or i == 0 else range(0)
            pair(
                i, [j for j in between if found[j].kind == cell["cell_type"] and j not in taken][:1]
            )
            taken |= set(places.values())
    return places, copies


def _same_cell(cell: Cell, found: Found, least: float) -> bool:
    if found.kind != cell["cell_type"]:
        return False
    if least == 1:
        return cell["source"].split() == found.source.split()
    calls = r"""\.check\(\s*["']\w+["']|^student_id\s*=|\.Assignment\("""
    call = re.search(calls, cell["source"], re.MULTILINE)
    return call[0] in found.source if call else likeness(cell, found) >= least
