"""Make a notebook ready to run: the student's cells as saved and in their order, with our checks.

Only three things are not as saved. Our text and our checks are the release's, with whatever the
student typed in them kept as cells of their own; what they deleted is put back; and a leftover
`raise NotImplementedError()` no longer stops the code below it.
"""

import ast
import re
from dataclasses import dataclass, field

from logitkit.grading import inert, pictures
from logitkit.grading.master import Cell, Master, asked, grade_id, role
from logitkit.grading.matching import THEIRS, Found, changed, likeness, match

OWN = "own-cell-"  # starts the id of a cell that was not in the release
_LEFTOVER = re.compile(
    r"^([ \t]*)raise NotImplementedError\(\)[ \t]*(?:#.*)?\n(?=(?:[ \t]*(?:#.*)?\n){0,99}\1[^\s#])",
    re.MULTILINE,
)


@dataclass
class Rebuilt:
    """Two are equal when they hold the same work."""

    cells: list[Cell] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list, compare=False)
    filled: set[str] = field(default_factory=set, compare=False)  # ids of cells typed in
    edited: bool = field(default=False, compare=False)  # code that we supplied
    answered: int = field(default=0, compare=False)
    resemblance: float = field(default=0.0, compare=False)


def rebuild(
    master: Master, found: list[Found], beside: dict[str, str] | None = None, restore: bool = False
) -> Rebuilt:
    """`beside` holds the picture files handed in. `restore` undoes edits to code that we gave."""
    release, unused = master.cells, dict(beside or {})
    places, copies = match(release, found)
    owners = {j: i for i, j in places.items()}
    result = Rebuilt()
    fixed = [i for i, cell in enumerate(release) if role(cell) not in THEIRS]
    alike = [i for i in fixed if i in places and likeness(release[i], found[places[i]]) > 0.5]
    result.resemblance = len(alike) / len(fixed)

    def own(theirs: Found) -> list[Cell]:
        code: Cell = {"outputs": [], "execution_count": None} if theirs.kind == "code" else {}
        cell = {"cell_type": theirs.kind, "metadata": {}, **code}
        return [_with(cell, theirs, unused)] if theirs.source.strip() else []

    for j, theirs in enumerate(found):
        cell = release[owners[j]] if j in owners else release[copies[j]] if j in copies else None
        if cell is None or (j in copies and (changed(cell, theirs) or _is_our_code(cell))):
            result.cells += own(theirs)
        elif j in copies:
            result.repairs.append(f"A spare copy of {_label(cell)} was dropped.")
        elif not (changed(cell, theirs) and theirs.source.strip()):
            result.cells.append(dict(cell))
        elif role(cell) in THEIRS or (_is_our_code(cell) and not restore):
            result.cells.append(_with(cell, theirs, unused))
            result.edited |= _is_our_code(cell)
            result.filled.add(cell["id"])
            if theirs.kind != cell["cell_type"]:
                result.repairs.append(f"{_label(cell, 'The')} was made {cell['cell_type']} again.")
        else:
            before, after = _typed_into(cell, theirs)
            result.cells += [*own(before), dict(cell), *own(after)]
            if _is_our_code(cell):
                result.repairs.append(f"{_label(cell, 'The')} was edited, and was restored.")
    for i, cell in enumerate(release):
        if i not in places:
            _put_back(cell, release[i - 1] if i else None, result)
    if any(grade_id(release[i]) != found[j].grade_id for i, j in places.items()):
        result.repairs.append("Cells that had lost their labels were matched by id or content.")
    for slot in release:
        if role(slot) == "written" and slot["cell_type"] != "code":
            _gather(slot, result)
    for name in list(unused):
        result.cells += own(Found("markdown", f"Handed in as `{name}`: ![](<{name}>)"))

    slots = {cell["id"] for cell in release if role(cell) in ("answer", "written")}
    result.answered = len(result.filled & slots) + any("id" not in cell for cell in result.cells)
    for number, cell in enumerate(result.cells):
        if "id" not in cell:
            result.filled.add(cell.setdefault("id", f"{OWN}{number}"))
    return result


def _is_our_code(cell: Cell) -> bool:
    return role(cell) == "locked" and cell["cell_type"] == "code"


def _typed_into(cell: Cell, theirs: Found) -> tuple[Found, Found]:
    """Find what a student added to a cell that we replace: before what was ours, and after it."""
    lines, ours = theirs.source.splitlines(), cell["source"].splitlines()
    added = [line for line in lines if line not in ours]
    if role(cell) != "test" or theirs.kind != "code":
        if cell["cell_type"] == "code":  # the rest of an edit that is being undone cannot stay
            added = [line for line in added if re.match(r"import |from \S+ import [^(]+$", line)]
        after = Found(cell["cell_type"], "\n".join(added), pictures=theirs.pictures)
        return Found("code", ""), after
    # Blanking IPython's own lines keeps the line numbers.
    plain = "\n".join("" if line.startswith(("%", "!")) else line for line in lines)
    try:
        statements = ast.parse(plain).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    check = re.compile(rf"""\w+\.check\(\s*["']{asked(cell)}["']""")
    at = next((s for s in statements if check.match("\n".join(lines[s.lineno - 1 :]))), None)
    start, stop = (at.lineno - 1, at.end_lineno) if at else (len(lines), len(lines))
    return Found("code", "\n".join(lines[:start])), Found("code", "\n".join(lines[stop:]))


def _put_back(cell: Cell, previous: Cell | None, result: Rebuilt) -> None:
    """Restore a deleted cell after the one that it followed. A check waits for their own cells."""
    ids = [other.get("id") for other in result.cells]
    at = ids.index(previous["id"]) + 1 if previous else 0
    while role(cell) == "test" and at < len(ids) and ids[at] is None:
        at += 1
    result.cells.insert(at, dict(cell))
    result.repairs.append(f"{_label(cell, 'The')} was missing, and was restored.")


def _gather(slot: Cell, result: Rebuilt) -> None:
    """Move text from the student's own cells beside an empty written answer into it."""
    if slot["id"] in result.filled:
        return
    at = start = stop = [cell.get("id") for cell in result.cells].index(slot["id"])
    while start and "id" not in result.cells[start - 1]:
        start -= 1
    while stop + 1 < len(result.cells) and "id" not in result.cells[stop + 1]:
        stop += 1
    near = result.cells[start : stop + 1]
    if moved := [cell for cell in near if "id" not in cell and _prose(cell)]:
        result.cells[at]["source"] = "\n\n".join(map(_prose, moved))
        result.cells[start : stop + 1] = [cell for cell in near if cell not in moved]
        result.filled.add(slot["id"])
        result.repairs.append(f'The answer to "{grade_id(slot)}" was moved into its slot.')


def _prose(cell: Cell) -> str:
    """Give a cell's text. Comments count as text, but other code must stay where it will run."""
    if cell["cell_type"] != "code":
        return cell["source"]
    return "" if re.search(r"(?m)^ *[^#\s]", cell["source"]) else inert.markdown(cell["source"])


def _label(cell: Cell, the: str = "the") -> str:
    name = grade_id(cell) or " ".join(cell["source"].lstrip("# ").split()[:5]) + "..."
    return f'{the} cell "{name}"'


def _with(cell: Cell, theirs: Found, unused: dict[str, str]) -> Cell:
    if cell["cell_type"] == "code":
        return cell | {"source": _LEFTOVER.sub("", theirs.source)}
    unused |= dict(theirs.pictures)
    source = pictures.embed(theirs.source, unused)
    for name, _ in theirs.pictures:  # pasted, and then deleted from the text
        unused.pop(name, None)
    return cell | {"source": source}
