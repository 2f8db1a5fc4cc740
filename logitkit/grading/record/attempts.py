"""What students hand in. An attempt is only ever added, and one rule says which of them counts."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from logitkit.grading import files
from logitkit.grading.course import Course
from logitkit.grading.master import NAMING, Master
from logitkit.grading.record.database import Database
from logitkit.grading.record.students import Students

#: A student's files by name, each with the time that it was last changed.
Files = Mapping[str, tuple[bytes, float]]
_NOT_WORK = (*files.STAMPS, files.RECEIPT)
ANY = "*"  # the stamp of an attempt whose own was not kept


@dataclass(frozen=True)
class Attempt:
    source: str  # the zip or folder that it came in
    system: str = ""  # the LMS, if any
    lms_id: str = ""
    stamp: str = ""  # what tells it from another attempt with the same files, if anything does
    time: str = ""  # when it was handed in, in UTC
    order: float = 0  # with no time: its place in the order in which that LMS received work
    late: float | None = None  # the seconds that the LMS calls it late, if it says
    draft: bool = False
    names: dict[str, str] = field(default_factory=dict)  # each file's path in the LMS's download
    file_order: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # The record fills in the rest.
    digest: str = ""
    folder: str = ""
    received: str = ""
    foreign: bool = False  # it is another assignment
    id: int = 0

    def is_before(self, other: "Attempt") -> bool:
        """Tell whether it is known to have been handed in first, whichever reached us first."""
        if self.time and other.time:
            return self.time < other.time
        return self.system == other.system and 0 < self.order < other.order

    def repeats(self, old: "Attempt", theirs: list["Attempt"]) -> bool:
        """Tell whether this is that attempt given again, and not its files handed in anew."""
        went_back = any(old.is_before(a) for a in theirs) and all(
            a.order < self.order for a in theirs if a.system == self.system
        )
        same_stamp = self.stamp in ("", old.stamp, old.time) or old.stamp == ANY
        return self.digest == old.digest and same_stamp and not (self.order and went_back)


def counted(attempts: list[Attempt], chosen: int | None = None) -> Attempt | None:
    """The rule: the last to reach us counts, unless it is known to be older than another.

    A draft never counts, and another assignment's notebook only where there is nothing else.
    The instructor's choice overrules all that.
    """
    if ruled := [attempt for attempt in attempts if attempt.id == chosen]:
        return ruled[0]
    handed_in = [attempt for attempt in attempts if not attempt.draft]
    rivals = [attempt for attempt in handed_in if not attempt.foreign] or handed_in
    return next((a for a in reversed(rivals) if not any(map(a.is_before, rivals))), None)


def timed(attempts: list[Attempt], attempt: Attempt) -> Attempt:
    """Find whose lateness an attempt has: a correction with no time takes that of the original."""
    if attempt.time or attempt.late is not None:
        return attempt
    dated = [other for other in attempts if other.time or other.late is not None]
    return counted([other for other in dated if other.id < attempt.id]) or attempt


def other_assignment(master: Master, work: Files) -> str:
    """Name the assignment that these files hold, if it is plainly not this one."""
    texts = (content.decode("latin-1") for content, _ in work.values() if b'"cells"' in content)
    named = [name for text in texts for name in NAMING.findall(text)]
    return named[0] if named and not master.names & set(named) else ""


def stamped(attempt: Attempt, work: Files) -> Attempt:
    """Take the time from a `timestamp.txt` that nbgrader's exchange or the instructor wrote."""
    if "timestamp.txt" not in work:
        return attempt
    try:
        time = parse_utc(work["timestamp.txt"][0].decode("utf-8-sig").strip())
    except (ValueError, OverflowError):
        problem = "timestamp.txt does not hold a time, so lateness is unknown."
        return replace(attempt, problems=[*attempt.problems, problem])
    return replace(attempt, time=(text := time.isoformat(" ", "microseconds")), stamp=text)


def read_folder(folder: Path) -> Files:
    found = files.contents(folder).items()
    return {name: (path.read_bytes(), path.stat().st_mtime) for name, path in found}


def digest(work: Files) -> str:
    return files.files_digest({name: work[name][0] for name in work if name not in _NOT_WORK})


class Attempts:
    """One assignment's attempts. Their files are in `attempts/`, and are never changed.

    nbgrader's `submitted/` holds a copy of each one that counts. Whatever else turns up there,
    from `nbgrader collect` or by hand, is a new attempt.
    """

    def __init__(self, course: Course, db: Database, master: Master, students: Students) -> None:
        self.course, self.db, self.master, self.students = course, db, master, students
        self.root = course.root / "attempts" / master.name

    def of(self, student: str) -> list[Attempt]:
        """List a student's attempts in the order in which they reached us."""
        sql = "SELECT id, about FROM logitkit_attempt WHERE assignment = ? AND student = ?"
        rows = self.db(f"{sql} ORDER BY id", self.master.name, student)
        return [Attempt(**json.loads(row["about"]) | {"id": row["id"]}) for row in rows]

    def counted(self, student: str) -> Attempt | None:
        return counted(self.of(student), self.db.get("chosen", self.master.name, student))

    def files(self, attempt: Attempt) -> dict[str, Path]:
        found = files.contents(self.root / attempt.folder).items()
        return {name: path for name, path in found if name not in _NOT_WORK}

    def add(self, student: str, new: Attempt, work: Files) -> Attempt:
        """Record an attempt, or find it again. Then only the LMS's word on its lateness is news."""
        new = replace(new, digest=digest(work), foreign=bool(other_assignment(self.master, work)))
        theirs = self.of(student)
        for old in reversed(theirs):
            if new.repeats(old, theirs):
                if new.system:
                    told = {n: getattr(new, n) for n in ("late", "time", "names", "lms_id")}
                    old = replace(old, system=new.system, draft=old.draft and new.draft, **told)
                    self.db.update("logitkit_attempt", old.id, about=_json(old))
                return old
        folder = f"{student}-{files.digest([new.digest, new.stamp, new.order])[:8]}"
        with files.replacing_folder(self.root / folder) as draft:
            _write(work, draft)
        new = replace(new, folder=folder, received=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")
        row = {"assignment": self.master.name, "student": student, "about": _json(new)}
        return replace(new, id=self.db.insert("logitkit_attempt", **row))

    def follow_roster(self, people: set[str]) -> None:
        """Give work that came under an LMS's number to whichever of these people now has it."""
        numbers = self.students.numbers()
        name, moves = self.master.name, {}
        sql = "SELECT id, student, about FROM logitkit_attempt WHERE assignment = ?"
        with self.db.transaction():
            for number, student, about in self.db(sql, name):
                owner = numbers.get(json.loads(about)["lms_id"])
                if owner in people and owner != student:
                    self.db.update("logitkit_attempt", number, student=owner)
                    moves[student] = owner
            for ruling in ("chosen", "excused", "extension"):  # they were about that work
                moved = {new: self.db.get(ruling, name, old) for old, new in moves.items()}
                kept = {new: value for new, value in moved.items() if value is not None}
                for student, value in (dict.fromkeys(moves) | kept).items():
                    self.db.put(ruling, value, name, student)

    def adopt(self, only: str | None = None) -> None:
        """Record what is new in `submitted/`, or in one student's folder there."""
        for spelt in [only] if only else self.course.submitted(self.master.name):
            student = self.students.add(spelt)
            if not (folder := self.course.folder("submitted", self.master.name, spelt)).is_dir():
                continue
            work = read_folder(folder)
            found = stamped(Attempt("submitted/"), work)
            if [digest(work), found.stamp] != self.db.get("copied", self.master.name, student):
                self.add(student, found, work)
                self.db.put("copied", None, self.master.name, student)
            ours = self.course.folder("submitted", self.master.name, student)
            if not (ours.exists() and ours.samefile(folder)):  # another spelling of their id
                files.remove_folder(folder)

    def copy_out(self, student: str) -> None:
        """Put the attempt that counts into `submitted/`."""
        folder = self.course.folder("submitted", self.master.name, student)
        attempt = self.counted(student)
        wanted = [attempt.digest, attempt.time] if attempt else None
        if not attempt:
            files.remove_folder(folder)
        elif not folder.is_dir() or wanted != self.db.get("copied", self.master.name, student):
            with files.replacing_folder(folder) as draft:
                _write(read_folder(self.root / attempt.folder), draft)
                if attempt.time and not (draft / "timestamp.txt").exists():
                    files.write(draft / "timestamp.txt", f"{attempt.time} UTC")
        self.db.put("copied", wanted, self.master.name, student)


def _json(attempt: Attempt) -> str:
    return json.dumps(asdict(attempt) | {"id": 0})


def _write(work: Files, folder: Path) -> None:
    for name, (content, modified) in work.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        os.utime(folder / name, (modified, modified))
