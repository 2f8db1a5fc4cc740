"""Decide whose each file is, and refuse a download in which that cannot be known."""

import re
import unicodedata
from collections import Counter
from pathlib import Path, PurePosixPath

from logitkit.errors import LogitkitError, listing
from logitkit.grading.intake.names import FOLDER, Name
from logitkit.grading.intake.roster import NO_GROUPS, NOT_ANONYMOUS, Roster
from logitkit.grading.record.students import Person, Students, usable
from logitkit.practice.samples import normalise_id

NUMBERED = ("Canvas", "Moodle", "Brightspace")  # their file names hold their own numbers
SUBFOLDERS = "Put each student's files in a subfolder named with their id, and grade that folder."


def assign(
    source: Path,
    layout: str,
    paths: list[str],
    parsed: dict[str, Name],
    roster: Roster,
    course: Students,
) -> dict[Name, str]:
    """Give each file that has an owner their id. With a roster, a new name is no new student."""
    if any(PurePosixPath(path).name == "submission_metadata.yml" for path in paths):
        raise LogitkitError(f"{source} is from Gradescope, whose export is not read. {SUBFOLDERS}")
    by_id = {normalise_id(person.id): person for person in [*course.everyone(), *roster.people]}
    numbers = {n: by_id.get(normalise_id(student)) for n, student in course.numbers().items()}
    numbers |= {normalise_id(person.lms_id): person for person in roster.people if person.lms_id}
    known = {number: person for number, person in numbers.items() if person}
    if layout == "Brightspace":
        known = _by_name(list(parsed.values()), roster.people or [*by_id.values()], known) | known
    if layout in NUMBERED:
        _refuse_unknowable(source, layout, list(parsed.values()), roster, known)
    else:
        known |= by_id
    owners = {}
    closed = roster.people or layout in NUMBERED or (layout == FOLDER and course.has_roster())
    for path in paths:
        name = parsed.get(path) or Name(path, PurePosixPath(path).stem, path)
        key = normalise_id(name.owner)
        if path in parsed and not closed and usable(name.owner):
            known.setdefault(key, Person(name.owner.strip()))
        if key in known and (path in parsed or layout not in NUMBERED):
            owners[name] = known[key].id
    if not owners:
        loose = layout == FOLDER and not parsed and len(paths) > 1
        raise LogitkitError(
            f"No file in {source} matches a student (it has {listing(paths) or 'none'}). "
            + f"Google Classroom's downloads, like these, do not say whose they are. {SUBFOLDERS} "
            * loose
            + "Name a zip from Canvas, Moodle, Blackboard or Brightspace with its roster, or a "
            "folder with one subfolder a student, named with their id. A student who is new to a "
            "class that has a roster needs --roster again."
        )
    return owners


def _refuse_unknowable(
    source: Path, layout: str, names: list[Name], roster: Roster, known: dict[str, Person]
) -> None:
    matched = {name.owner: name for name in names if normalise_id(name.owner) in known}
    if not matched and all(name.anonymous for name in names):
        raise LogitkitError(f"{source} is an anonymous download. {NOT_ANONYMOUS}")
    # Only its worksheet tells a draft, late work or a group's from any other.
    if not roster.people and (layout == "Moodle" or not matched):
        raise LogitkitError(
            f"{source} is from {layout}, whose file names hold its own numbers and not the ids "
            f"that chose the students' data. Pass --roster with the sheet of grades that {layout} "
            "exports, or with a CSV file that has the columns student and lms_id."
        )
    strangers = [n.who for n in matched.values() if _is_other(n.who, known[normalise_id(n.owner)])]
    strangers += {n.who for n in names if n.owner not in matched and _is_group(layout, n, known)}
    if len(strangers) > max(len(matched), len(strangers)) / 2:
        raise LogitkitError(
            f"The files in {source} are named after {listing(strangers)}, who are not the roster's "
            f"students: it is a group assignment, or another class's roster. {NO_GROUPS}"
        )


def _words(text: str) -> list[str]:
    """Split a name into words, without accents or letter case."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain.casefold())


def _is_other(who: str, person: Person) -> bool:
    """Tell whether the name on a file is plainly not this person's."""
    joined, theirs = "".join(_words(who)), [w for w in _words(person.name) if len(w) > 1]
    is_named = len(joined) > 2 and theirs and joined != "participant"
    return bool(is_named) and not any(word in joined for word in [*theirs, normalise_id(person.id)])


def _is_group(layout: str, name: Name, known: dict[str, Person]) -> bool:
    """In Canvas's `team_2_103_9002_`, the student's number comes after the group's own."""
    if layout == "Canvas":
        return str(name.order) in known
    return bool(re.search(r"(?i)\b(group|team)\b", name.who))


def _by_name(
    names: list[Name], people: list[Person], known: dict[str, Person]
) -> dict[str, Person]:
    """Brightspace's sheet lacks the number in its file names. Trust only a name that is unique."""
    alike: dict[frozenset[str], list[Person]] = {}
    for person in people:
        for words in (_words(person.name), _words(f"{person.name} {person.id}")):
            alike.setdefault(frozenset(words), []).append(person)
    candidates = {name.owner: set(alike.get(frozenset(_words(name.who)), [])) for name in names}
    found = {n: whom.pop() for n, whom in candidates.items() if len(whom) == 1 and n not in known}
    claims = Counter(person.id for person in found.values())
    claims.update(known[n].id for n in candidates if n in known)
    return {number: person for number, person in found.items() if claims[person.id] == 1}
