"""Read whose file it is from the names that Canvas, Moodle, Blackboard and Brightspace give."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from logitkit.grading.files import RECEIPT

FOLDER = ""  # the layout with one subfolder a student, which is no LMS's

# Each takes the first match in a name, since the student chooses all that follows it.
PATTERNS = {
    "Moodle": r"(?P<who>[^/]*?)_(?P<owner>\d+)_assignsubmission_[a-z]+(_?/|_)(?P<file>.+)",
    "Blackboard": (r"(?P<owner>[^/]+?)_attempt_(?P<time>20\d\d(-\d\d){5})(_(?P<file>.+)|\.txt)"),
    "Brightspace": (
        r"(?P<owner>\d+)-\d+ ?- (?P<who>[^/]+?) ?- "
        r"(?P<time>[^/-]{0,20}20\d\d[^/-]{0,12}?\d{3,4}(\s?[AP]M)?)(/| - )(?P<file>.+)"
    ),
    "Canvas": (
        r"((?P<late>LATE_)?(?P<anonymous>anon_)|(?P<who>[^/]*?)_(?P<also_late>(?i:LATE_))?(?=\d+_))"
        r"(?P<owner>[A-Za-z0-9]+)_((?P<order>\d{1,18})_|(?=(text|link)\.html$))(?P<file>[^/]+)"
    ),
    FOLDER: r"(?P<owner>[^/]+)/(?P<file>.+)",
}


@dataclass(frozen=True)
class Name:
    path: str
    owner: str  # the LMS's id for the student, or the folder's name
    file: str
    who: str = ""  # the name of the student or group
    time: str = ""  # of the attempt, as Blackboard or Brightspace writes it
    order: int = 0  # Canvas numbers files as they arrive
    late: bool = False
    anonymous: bool = False


def parse(paths: list[str], peek: Callable[[str], bytes]) -> tuple[str, dict[str, Name]]:
    """Find the layout that most files follow, and read the names that follow it."""
    found = {
        layout: {path: match.groupdict() for path in paths if (match := re.fullmatch(rule, path))}
        for layout, rule in PATTERNS.items()
    }
    nested = found["Moodle"].keys() | found["Brightspace"].keys()
    found[FOLDER] = {path: parts for path, parts in found[FOLDER].items() if path not in nested}
    layout = max(found, key=lambda name: len(found[name]))
    if not found[layout]:
        return FOLDER, {}
    owners = _usernames(found[layout], peek) if layout == "Blackboard" else {}
    return layout, {
        path: Name(
            path,
            owner=owners.get(parts["owner"], parts["owner"]),
            file=parts["file"] or RECEIPT,
            who=parts.get("who") or "",
            time=parts.get("time") or "",
            order=int(parts.get("order") or 0),
            late=bool(parts.get("late") or parts.get("also_late")),
            anonymous=bool(parts.get("anonymous")),
        )
        for path, parts in found[layout].items()
    }


def _usernames(found: dict[str, dict[str, str]], peek: Callable[[str], bytes]) -> dict[str, str]:
    """Split "<title>_<username>", where both may hold underscores. A receipt settles it."""
    joined = {parts["owner"] for parts in found.values()}
    title = os.path.commonprefix(list(joined)).rpartition("_")[0]
    names = {both: both.removeprefix(f"{title}_") for both in joined}
    for path, parts in found.items():
        if parts["file"] is None:  # its first line is "Name: First Last (username)"
            stated = re.match(r".*\((\S+)\)", peek(path).decode("utf-8", errors="replace"))
            if stated and parts["owner"].endswith(f"_{stated[1]}"):
                names[parts["owner"]] = stated[1]
    return names
