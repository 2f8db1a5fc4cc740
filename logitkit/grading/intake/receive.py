"""Add what a zip or folder holds to the record, or refuse it whole."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from dateutil import parser
from dateutil.tz import gettz

from logitkit.errors import LogitkitError, listing
from logitkit.grading import files
from logitkit.grading.intake import archive, names, owners
from logitkit.grading.intake.archive import Entry
from logitkit.grading.intake.names import FOLDER, Name
from logitkit.grading.intake.roster import Roster, State
from logitkit.grading.record import attempts
from logitkit.grading.record.attempts import Attempt, Files
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.students import Person
from logitkit.practice.samples import normalise_id

MOST_STUDENTS = 10_000
MOST_FILES, MOST_BYTES = 1000, 200 * 2**20  # for one student
_TYPED_ID = re.compile(rb"""student_id = \\?["']([^"'\\\n]{1,100})""")

Bundle = list[tuple[Name, Entry]]  # one attempt's files


def receive(ledger: Ledger, source: Path, roster: Roster) -> list[str]:
    """Take in a zip or folder. Give what the instructor should hear of it this once."""
    if ledger.course.root.is_relative_to(source.resolve()):
        raise LogitkitError(f"{source} holds the course itself. Name only what was handed in.")
    with ExitStack() as stack:
        found, left_out = archive.entries(source, stack)
        found = _unwrapped(found, source, ledger.name)
        layout, parsed = names.parse(list(found), lambda path: _peek(found[path]))
        if layout == "Brightspace":
            found.pop("index.html", None)  # its own list of the files
        owned = owners.assign(source, layout, list(found), parsed, roster, ledger.students)
        bundles: dict[tuple[str, str], Bundle] = defaultdict(list)
        for name, student in owned.items():
            bundles[student, name.time].append((name, found[name.path]))
        if len(set(owned.values())) > MOST_STUDENTS:
            raise LogitkitError(f"{source} holds more than {MOST_STUDENTS:,} students. Split it.")

        def arrivals() -> Iterator[tuple[str, Attempt, Files]]:
            for (student, _), bundle in bundles.items():
                yield student, *_attempt(ledger, source, layout, bundle, roster)

        _refuse_wrong_download(ledger, source, roster, arrivals())
        learnt = {Person(s, n.owner) for n, s in owned.items() if layout == "Brightspace"}
        enrol(ledger, [*roster.people, *learnt])
        given = defaultdict(set)
        for student, attempt, work in arrivals():
            student = ledger.students.add(student)
            given[student].add(ledger.attempts.add(student, attempt, work).id)
    taken = {name.path for name in owned}
    reason = "it matches no student" + ", or several of one name" * (layout == "Brightspace")
    now = dict.fromkeys(found, reason) | left_out
    everything = ledger.db.get("left out", ledger.name, default={}) | now
    ledger.db.put(
        "left out", {p: why for p, why in everything.items() if p not in taken}, ledger.name
    )
    notices = []
    counting = {student: ledger.attempts.counted(student) for student in given}
    if older := [s for s, attempt in counting.items() if attempt and attempt.id not in given[s]]:
        notices.append(f"For {listing(older)}, another attempt counts. See `logitkit attempts`.")
    if layout == "Moodle" and not roster.states:
        notices.append(
            "Moodle's drafts and late work can be told only from its worksheet in English."
        )
    return notices


def enrol(ledger: Ledger, people: list[Person]) -> None:
    ledger.students.enrol(people)
    ledger.attempts.follow_roster({ledger.students.add(person.id) for person in people})


def _refuse_wrong_download(
    ledger: Ledger, source: Path, roster: Roster, arrivals: Iterator[tuple[str, Attempt, Files]]
) -> None:
    """Look inside everything before anything is recorded."""
    called: Counter[str] = Counter()
    for student, attempt, work in arrivals:
        notebooks = {name: file for name, file in work.items() if b'"cells"' in file[0]}
        called[attempts.other_assignment(ledger.master, notebooks)] += bool(notebooks)
        typed = (_TYPED_ID.findall(content)[-1:] for content, _ in notebooks.values())
        ids = {normalise_id(found[0].decode(errors="replace")) for found in typed if found}
        is_new = not (attempt.system or roster.people or ledger.students.get(student))
        if is_new and len(ids) > 1 and normalise_id(student) not in ids:
            raise LogitkitError(
                f'In {source}, "{student}" holds the notebooks of {listing(sorted(ids))}, as a '
                f"download from Google Classroom would. {owners.SUBFOLDERS}"
            )
    ours = called.pop("", 0)
    if called.total() > ours:
        raise LogitkitError(
            f"{source} holds the assignment {called.most_common(1)[0][0]}, and not {ledger.name}. "
            "Nothing was taken from it. Name that assignment, or another download."
        )


def _unwrapped(found: dict[str, Entry], source: Path, assignment: str) -> dict[str, Entry]:
    """Drop the one folder that zipping a folder of work puts around everything."""
    tops = {path.partition("/")[0] for path in found}
    inner = {path.partition("/")[2]: entry for path, entry in found.items()}
    if len(tops) != 1 or "" in inner:
        return found
    layout, parsed = names.parse(list(inner), lambda path: b"")
    whose = {name.owner for path, name in parsed.items() if path.endswith(".ipynb")}
    is_a_class = len(whose) > 1 and assignment not in whose
    named_alike = source.is_file() and tops == {source.stem} and whose
    return inner if is_a_class or named_alike or layout not in (FOLDER, "Canvas") else found


def _peek(entry: Entry) -> bytes:
    try:
        with entry.open() as file:
            return file.read(500)
    except archive.DAMAGE:
        return b""


def _attempt(
    ledger: Ledger, source: Path, layout: str, bundle: Bundle, roster: Roster
) -> tuple[Attempt, Files]:
    """Read one attempt's files, and all that the LMS says of it."""
    last = max((name for name, _ in bundle), key=lambda name: name.order)
    attempt = Attempt(source.name, layout, normalise_id(last.owner) if layout else "")
    work = _read(bundle, ledger.name, attempt)
    if layout == "Canvas":  # it says that work is late but not by how much: call it one second
        late = float(last.late)
        return replace(attempt, stamp=str(last.order or ""), order=last.order, late=late), work
    if layout == "Moodle":
        state = roster.states.get(last.owner, State())
        return replace(attempt, draft=state.draft, late=state.late, order=state.order), work
    if last.time:
        zone = gettz(ledger.course.config.NbGraderAPI.get("timezone", "UTC"))
        try:
            time = _time(last.time).replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
        except (ValueError, OverflowError):
            attempt.problems.append(f'"{last.time}" is no time in English, so lateness is unknown.')
            return replace(attempt, stamp=last.time), work
        return replace(attempt, time=time.isoformat(" ", "microseconds"), stamp=last.time), work
    return attempts.stamped(attempt, work), work


def _time(text: str) -> datetime:
    """Read Blackboard's 2027-01-03-10-05-00, or Brightspace's Jan 3, 2027 1005 AM."""
    if "-" in text:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return parser.parse(re.sub(r"(\d{1,2})(\d\d)(\s?[AP]M)?$", r"\1:\2\3", text))


def _read(bundle: Bundle, assignment: str, attempt: Attempt) -> Files:
    """Give each file a path of its own, open any zip that the student made, and note trouble."""
    if not attempt.system and any(name.file.startswith(f"{assignment}/") for name, _ in bundle):
        # In a copy of nbgrader's own folder, the rest belongs to other assignments.
        stamped = {n.file.partition("/")[0] for n, _ in bundle if n.file.endswith("/timestamp.txt")}
        bundle = [
            (n, e) for n, e in bundle if n.file.partition("/")[0] not in stamped - {assignment}
        ]
    chosen: dict[str, Entry] = {}
    work = {}
    with ExitStack() as stack:
        for name, entry in sorted(bundle, key=lambda pair: -pair[0].order):
            path = name.file.removeprefix(f"{assignment}/")
            # Through an LMS, a timestamp.txt is the student's own, and says nothing of time.
            while (
                path in chosen or path in (".", "..") or (path in files.STAMPS and attempt.system)
            ):
                path = f"other-{path}"
            inside: dict[str, Entry] = {}
            if path.lower().endswith(".zip") and _within_limits(chosen | {path: entry}):
                try:
                    with entry.open() as file:
                        inside, refused = archive.members(io.BytesIO(file.read()), stack)
                    attempt.problems.extend(
                        f"In {path}, {n}: {why}." for n, why in list(refused.items())[:5]
                    )
                except archive.DAMAGE:
                    attempt.problems.append(f"{path} is not a whole zip file.")
            added = {path: entry} | {f"{path}-opened/{inner}": e for inner, e in inside.items()}
            chosen |= added
            attempt.names.update(dict.fromkeys(added, name.path) if attempt.system else {})
            attempt.file_order.update(dict.fromkeys(added, name.order) if name.order else {})
        if not _within_limits(chosen):
            attempt.problems.append(
                f"More than {MOST_FILES:,} files or {MOST_BYTES // 2**20} MB were handed in, so "
                "none was copied."
            )
            return {}
        folders = {parent.as_posix() for path in chosen for parent in Path(path).parents}
        for path, entry in chosen.items():
            try:
                if path in folders or max(len(part.encode()) for part in path.split("/")) > 250:
                    raise ValueError("no file can have that name")
                with entry.open() as file:
                    work[path] = file.read(), entry.modified
            except archive.DAMAGE as problem:
                attempt.problems.append(f"{path[:200]} could not be copied: {problem}.")
    return work


def _within_limits(chosen: dict[str, Entry]) -> bool:
    return len(chosen) <= MOST_FILES and sum(e.size for e in chosen.values()) <= MOST_BYTES
