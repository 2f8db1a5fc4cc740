"""The same page as one file, for a marker with no way to reach this computer."""

import json
from pathlib import Path

from tqdm import tqdm

from logitkit.errors import LogitkitError
from logitkit.grading import files
from logitkit.grading.desk import queue
from logitkit.grading.desk.desk import Desk
from logitkit.grading.desk.server import STATIC

POLICY = "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:"


def pack(desk: Desk, marker: str) -> Path:
    """Write a marker's share of the written and queried answers, without names."""
    state, replies = desk.state(marker), {}
    state["students"] = {handle: s for handle, s in state["students"].items() if s["mine"]}
    for handle, student in tqdm(state["students"].items(), leave=False, disable=None):
        standing, rubrics = desk.standings[handle], desk.ledger.master.rubrics
        entries = {k: e for k, e in student["entries"].items() if k in rubrics or e["waiting"]}
        student["entries"] = entries
        replies[f"notebook {handle}"] = queue.notebook(desk.ledger, standing)
        for key, entry in entries.items():
            for view in filter(None, [entry, entry["earlier"]]):
                replies[f"answer {handle} {view['seen']}"] = queue.answer(
                    desk.ledger, standing, view["seen"]
                )
            replies[f"model {handle} {key}"] = desk.model(handle, key) if key in rubrics else ""
    data = json.dumps({"state": state, "replies": replies}).replace("<", "\\u003c")
    nonce = files.digest(data)

    def text(name: str) -> str:
        return (STATIC / name).read_text(encoding="utf-8")

    page = text("index.html").replace(
        '<link rel="stylesheet" href="mark.css">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY.format(nonce)}">'
        f'<style nonce="{nonce}">{text("mark.css")}</style>',
    )
    for name in ("store.js", "view.js", "keys.js"):
        page = page.replace(
            f'<script src="{name}"></script>', f'<script nonce="{nonce}">{text(name)}</script>'
        )
    page = page.replace('id="packet">null<', f'id="packet">{data}<')
    files.write(path := desk.course.root / "grades" / f"{desk.ledger.name}-for-{marker}.html", page)
    return path


def merge(desk: Desk, path: Path) -> str:
    """Take in the file of marks that a packet's page saved. Doing it again changes nothing."""
    try:
        sent = json.loads(path.read_bytes())
        theirs, marker, changes = sent["id"], str(sent["marker"]), list(sent["changes"])
        tickets = {change["ticket"]: change for change in changes}
    except (OSError, ValueError, KeyError, TypeError):
        raise LogitkitError(f"{path} is not a file of marks, as a packet's page saves.") from None
    if theirs != desk.id:
        raise LogitkitError(f"{path} holds marks for another assignment or course.")
    lines: dict[str, None] = {}
    for ticket, reason in desk.apply(marker, changes).items():
        change = tickets[ticket]
        who = desk.standings.get(change.get("student"))
        lines[
            f"Not taken: {who.student if who else 'a comment'}, {change.get('question')}. {reason}"
        ] = None
    given = {(c.get("student"), c.get("question")) for c in changes if c.get("kind") == "mark"}
    return "\n".join([f"{marker}'s file has marks for {len(given)} answers.", *lines])
