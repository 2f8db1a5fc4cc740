"""An assignment open for marking. It holds no lock, so grading and other markers go on."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from logitkit.errors import LogitkitError
from logitkit.grading.course import Course
from logitkit.grading.desk import changes, models, queue
from logitkit.grading.desk.queue import Json
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import Standing


class Desk:
    def __init__(self, course: Course, assignment: str, markers: list[str]) -> None:
        self.course, self.markers = course, markers
        self.ledger = ledger = Ledger(course, assignment)
        with ledger.db.transaction():
            self.secret = ledger.db.get("secret", assignment, default=secrets.token_hex(16))
            ledger.db.put("secret", self.secret, assignment)
        self.id = queue.handle(self.secret, "")
        self.standings: dict[str, Standing] = {}  # by handle
        self._entries: dict[str, tuple[int, Json]] = {}  # each with the revision that changed it
        self._revision, self._run = 0, secrets.token_hex(4)
        self._source, self._written = self._source_time(), -1
        self.refresh()

    def close(self) -> None:
        self.ledger.db.close()

    def refresh(self) -> None:
        """Catch up with whatever another program has written."""
        if (changed := self._source_time()) != self._source:
            fresh = Ledger(self.course, self.ledger.name)
            self.close()
            self.ledger, self._source, self._written = fresh, changed, -1
        if (written := self.ledger.db("PRAGMA data_version")[0][0]) != self._written:
            self._written = written
            self.ledger.students.read()
            self._update(self.ledger.everyone())

    def state(self, marker: str, since: str = "") -> Json:
        """Describe the queues: whole, or what has changed since an earlier state's `version`."""
        run, _, revision = since.partition(":")
        known = int(revision) if run == self._run else 0
        return {
            "id": self.id,
            "version": f"{self._run}:{self._revision}",
            "title": self.ledger.master.title,
            "marker": marker,
            "shared": len(self.markers) > 1,
            "questions": queue.questions(self.ledger),
            "students": {
                handle: {"mine": self.whose(handle) == marker, "entries": entries}
                for handle, (revision, entries) in self._entries.items()
                if revision > known
            },
        }

    def whose(self, handle: str) -> str:
        return self.markers[self._places[handle] % len(self.markers)]

    def _deal(self) -> None:
        """Give each student with work a place in turn, and for good: a packet may be out."""
        db, name = self.ledger.db, self.ledger.name
        with db.transaction():
            self._places: dict[str, int] = db.get("dealt", name, default={})
            for handle in sorted(self._entries):
                self._places.setdefault(handle, len(self._places))
            db.put("dealt", self._places, name)

    def apply(self, marker: str, sent: list[Json]) -> dict[str, str]:
        """Make a marker's changes in order. Give the reason for each that was refused."""
        refused = {}
        for change in sent:
            self.refresh()
            try:
                if change["kind"] == "mark":
                    student = self.standings[change["student"]].student
                    changes.mark(self.ledger, student, change, marker)
                    self._update([student])
                    continue
                edit = {"remark": changes.remark, "rubric": changes.rubric_items}[change["kind"]]
                edit(self.ledger, change)
                self.refresh()
                if change["was"]:  # it applies to everyone who has it
                    self._update(self.ledger.everyone(), show=True)
            except LogitkitError as refusal:
                refused[change["ticket"]] = str(refusal)
            except (KeyError, TypeError, ValueError):
                refused[change["ticket"]] = "It does not fit this assignment."
        return refused

    def model(self, handle: str, key: str) -> str:
        cache: Path = self.ledger.attempts.root / "model-answers"
        return models.worked(self.ledger.master, key, self.standings[handle].student, cache)

    def _update(self, students: Iterable[str], show: bool = False) -> None:
        self._revision += 1
        for student in students:
            with self.ledger.db.transaction():
                standing = self.ledger.standing(student)
                if show and standing.questions:
                    self.ledger.show(standing)
            handle, entries = queue.handle(self.secret, student), queue.entries(standing)
            self.standings[handle] = standing
            if entries != self._entries.get(handle, (0, {}))[1]:
                self._entries[handle] = self._revision, entries
        self._deal()

    def _source_time(self) -> int:
        path = self.ledger.master.path
        return path.stat().st_mtime_ns if path.exists() else 0
