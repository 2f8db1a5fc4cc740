"""Apply what a marker did. A change may arrive late, twice, or after somebody else's."""

import json
import re
from dataclasses import astuple, replace
from math import isclose, isfinite
from typing import Any

from logitkit.errors import LogitkitError
from logitkit.grading import files, sources
from logitkit.grading.desk.queue import Json, ticket
from logitkit.grading.master import grade_id
from logitkit.grading.record import marks
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.marks import NOTE, Mark
from logitkit.practice import rubric
from logitkit.practice.rubric import Item

MOST_TEXT = 20_000


def mark(ledger: Ledger, student: str, change: Json, by: str) -> None:
    """Record a mark on the view that the marker had, which need not be today's."""
    key, seen, most = change["question"], str(change["seen"]), _number(change["most"])
    with ledger.db.transaction():
        standing = ledger.standing(student)
        history = marks.history(ledger.db, ledger.name, student)[key]
        if any(old.ticket == change["ticket"] for old in history):
            return
        if not standing.attempt or key not in (NOTE, *ledger.master.graded):
            raise LogitkitError("That work is no longer in the course.")
        current = marks.in_force(history, seen, most)[0]
        if ticket(current) != change["after"]:
            raise LogitkitError(f"{current.by or 'Somebody'} has marked it meanwhile.")
        score, ticked = change["score"], change["ticked"]
        # Formgrader has a comment box under each answer cell. Ours is the question's last.
        boxes = [
            cell for table, _, cell, of in ledger.book.slots if (table, of) == ("comment", key)
        ]
        new = Mark(
            seen,
            most,
            score=None if score is None else _number(score),
            ticked=None if ticked is None else list(map(str, ticked)),
            remarks=list(map(str, change["remarks"])),
            comments={max(boxes, key=_place(ledger), default=key): _text(change["comment"])},
            offered=list(map(str, change["offered"])),
            extra=None if change["extra"] is None else _number(change["extra"]),
            by=by,
            ticket=str(change["ticket"]),
        )
        if new.score is not None and not 0 <= new.score <= most:
            raise LogitkitError(f"A score must be between 0 and {most:g}.")
        if key in standing.questions:
            new = replace(new, worth=standing.questions[key].points(new))
        ledger.give(standing, key, new)
        ledger.show(ledger.standing(student))


def remark(ledger: Ledger, change: Json) -> None:
    """Add a reusable comment, or reword one for everybody who has it."""
    key = change["question"]
    new = Item(str(change["id"]), _number(change["points"]), _text(change["text"]))
    with ledger.db.transaction():
        library = {item.id: item for item in ledger.library(key)}
        old = library.get(new.id)
        if old and not change["was"]:  # its making, sent again
            return
        if old and old != new and [old.points, old.text] != change["was"]:
            raise LogitkitError("Somebody has changed that comment meanwhile.")
        library[new.id] = new
        ledger.db.put(f"library {key}", [list(astuple(i)) for i in library.values()], ledger.name)


def rubric_items(ledger: Ledger, change: Json) -> None:
    """Rewrite a question's rubric in the course's source notebook, which is its only home."""
    key, path = change["question"], ledger.master.path
    old = ledger.master.rubrics[key]
    new = [
        Item(item.id, _number(points), " ".join(_text(text).split()))
        for item, (points, text) in zip(old.items, change["items"], strict=True)
    ]
    if tuple(new) == old.items:
        return
    if [[item.points, item.text] for item in old.items] != change["was"]:
        raise LogitkitError("Somebody has changed that rubric meanwhile.")
    if min(i.points for i in new) < 0 or not isclose(
        sum(i.points for i in new), old.points, abs_tol=0.011
    ):
        raise LogitkitError(f"The items must add up to the question's {old.points:g} points.")
    notebook = json.loads(path.read_bytes())
    [cell] = [cell for cell in notebook["cells"] if grade_id(cell) == key]
    cell["source"] = _with_items(cell, new).splitlines(keepends=True)
    if [(i.id, i.text) for i in rubric.read(cell).items] != [(i.id, i.text) for i in new]:
        raise LogitkitError(f"That wording cannot be stored from here. Edit it in {path}.")
    files.write(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")
    ledger.db.put("released", sources.digest(path.parent), ledger.name)  # no release has a rubric


def _with_items(cell: Json, items: list[Item]) -> str:
    start = "# " if cell["cell_type"] == "code" else "- "
    lines = "".join(f"{start}{rubric.in_words(i.points)} ({i.id}): {i.text}\n" for i in items)
    listed = r"(?ims)(^[#* \t]*Rubric[*: \t]*\n\n?).*?(?=^\n?[#* \t]*(Working[*: \t]*$|END )|\Z)"
    return re.sub(listed, lambda found: found[1] + lines, "".join(cell["source"]), count=1)


def _place(ledger: Ledger) -> Any:
    return [grade_id(cell) for cell in ledger.master.cells].index


def _number(value: Any) -> float:
    if not isfinite(number := float(value)):
        raise LogitkitError("That is not a number.")
    return number


def _text(value: Any) -> str:
    if len(text := str(value)) > MOST_TEXT:
        raise LogitkitError(f"A comment may have {MOST_TEXT:,} characters at most.")
    return text.encode("utf-8", errors="replace").decode("utf-8")
