"""What `logitkit mark` does."""

import asyncio
import re
from contextlib import closing, suppress
from pathlib import Path

from logitkit.errors import LogitkitError, suggestion
from logitkit.grading import commands
from logitkit.grading.course import Course, storage_failures
from logitkit.grading.desk import packet
from logitkit.grading.desk.desk import Desk
from logitkit.grading.desk.server import serve
from logitkit.grading.record.ledger import Ledger


@storage_failures()
def mark(
    assignment: str,
    root: Path,
    *,
    markers: str | None = None,
    pack: str | None = None,
    merge: Path | None = None,
    port: int | None = None,
    launch: bool = True,
) -> str:
    """Serve the page, write a packet or merge one's marks. Then bring the grades up to date."""
    import matplotlib

    matplotlib.use("agg")  # model figures are drawn in a thread
    course, merge = Course.open(root), merge and merge.resolve()
    with Ledger(course, assignment) as ledger:
        said = commands.follow_upgrade(ledger)
        names = (
            _names(markers) if markers else ledger.db.get("markers", assignment, default=["You"])
        )
        ledger.db.put("markers", names, assignment)
    with closing(Desk(course, assignment, names)) as desk:
        if not any(standing.questions for standing in desk.standings.values()):
            raise LogitkitError(f"Nothing has been graded for {assignment}. Run `logitkit grade`.")
        if pack and pack not in names:
            raise LogitkitError(f'"{pack}" is not one of the --markers. {suggestion(pack, names)}')
        if pack:
            path = packet.pack(desk, pack)
            return f"Send {pack} the file {path}. Take their marks back with --merge."
        if merge:
            said.append(packet.merge(desk, merge))
        else:
            with suppress(KeyboardInterrupt):
                asyncio.run(serve(desk, port, launch))
    return "\n\n".join([*said, commands.export(assignment, course.root)])


def _names(markers: str) -> list[str]:
    names = [name.strip() for name in markers.split(",")]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"\w[\w .-]{0,40}", n) for n in names):
        raise LogitkitError("--markers takes different names with commas between, such as me,ta.")
    return names
