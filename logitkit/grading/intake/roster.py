"""Who is who: a roster, or the sheet of grades that an LMS exports."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from dateutil import parser

import logitkit as lk
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading.record.students import Person, is_canvas_test_student, usable
from logitkit.practice.samples import normalise_id

PLAIN_IDS = ("student", "student_id")

#: The columns that may hold the ids that students type, the likeliest first.
IDS = {
    "Canvas": ["SIS Login ID", "SIS User ID"],
    "Moodle": ["Username", "ID number", "Email address"],
    "Blackboard": ["Username"],
    "Brightspace": ["Username", "OrgDefinedId"],
    "": [*PLAIN_IDS, "id"],
}
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}


@dataclass(frozen=True)
class Sheet:
    """A table with a row a student, all of it text."""

    table: pd.DataFrame
    lms: str  # a key of IDS: "" for a plain roster

    def column(self, *titles: str) -> str | None:
        """Find the first of these titles, whatever its letter case, spaces and punctuation."""
        found = {bare(title): title for title in self.table.columns}
        return next((found[bare(title)] for title in titles if bare(title) in found), None)

    def values(self, *titles: str) -> list[str]:
        title = self.column(*titles)
        values = [value.strip() for value in self.table[title]] if title else [""] * len(self.table)
        return [v.removeprefix("#") for v in values] if self.lms == "Brightspace" else values

    def ids(self, title: str) -> list[str]:
        """Read a column as ids. In an email address, that is the part before the @."""
        values = self.values(title)
        return [v.partition("@")[0] for v in values] if title == "Email address" else values

    @property
    def lms_ids(self) -> list[str]:
        """The id that the LMS puts in each student's file names, or "" where the sheet lacks it."""
        if self.lms == "Moodle":  # "Participant 17", in the site's language
            title = self.column("Identifier") or self.table.columns[0]
            return [re.sub(r"\D", "", value) for value in self.table[title]]
        ids = self.values({"Canvas": "ID", "Blackboard": "Username"}.get(self.lms, "lms_id"))
        return [re.sub(r"^(\d+)\.0$", r"\1", value) for value in ids]  # as pandas saves them


@dataclass(frozen=True)
class State:
    """What Moodle's worksheet says of a submission, and its zip does not."""

    draft: bool = False
    late: float | None = None
    order: float = 0


@dataclass(frozen=True)
class Roster:
    people: list[Person] = field(default_factory=list)
    lms: str = ""
    states: dict[str, State] = field(default_factory=dict)  # by the LMS's id


def read_sheet(path: Path) -> Sheet:
    table = lk.read(path, text=True)
    if table.empty:
        raise LogitkitError(f"{path} has titles but no students. Export it again.")
    sheet = Sheet(table, "")
    if sheet.column("End-of-Line Indicator", "OrgDefinedId"):
        return Sheet(table, "Brightspace")
    if sheet.column("lms_id"):
        return sheet
    named = sheet.column("Student", "LastName")
    if named and sheet.column("ID") and sheet.column("Section", "SIS Login ID"):
        return Sheet(table, "Canvas")
    # Moodle translates its titles, but its first column is always one word and a number.
    words = table.iloc[:, 0].str.extract(r"^(\D{2,})\d+$")[0]
    alike = words.notna().all() and words.nunique() == 1
    if sheet.column("Identifier") or (alike and not sheet.column(*PLAIN_IDS, "Username")):
        return Sheet(table, "Moodle")
    return Sheet(table, "Blackboard") if sheet.column("Username") else sheet


def read_roster(path: Path, id_column: str | None = None) -> Roster:
    """Read the class. `id_column` holds the ids that students type into their notebooks."""
    sheet = read_sheet(path)
    if sheet.lms == "Moodle" and sheet.column("Group"):
        raise LogitkitError(f"{path} is the worksheet of a group assignment. {NO_GROUPS}")
    usual = IDS[sheet.lms]
    title = next((t for t in ([id_column] if id_column else usual) if any(sheet.values(t))), None)
    if title is None and sheet.column("Identifier") and not sheet.column("Full name"):
        raise LogitkitError(f"{path} is anonymous: it names nobody. {NOT_ANONYMOUS}")
    if title is None:
        raise LogitkitError(
            f"{path} has no column {listing([id_column or usual[0]])} with ids in it. Pass "
            "--id-column with the column of the ids that students type into their notebooks. "
            f"{suggestion(id_column or usual[0], sheet.table.columns)}"
        )
    whole_name = {"Canvas": ["Student"], "Moodle": ["Full name", *sheet.table.columns[1:2]]}
    rows = zip(
        sheet.values(title) if id_column else sheet.ids(title),
        sheet.lms_ids,
        sheet.values("first_name"),
        sheet.values("last_name", "surname", *whole_name.get(sheet.lms, ["Full name", "name"])),
        sheet.values("email", "Email address"),
        strict=True,
    )
    people = [p for p in (Person(*row) for row in rows) if p.id and not _is_made_up(sheet, p)]
    for what, keys in [("id", [p.id for p in people]), ("LMS id", [p.lms_id for p in people])]:
        _refuse_repeats(path, what, keys)
    if unusable := [person.id for person in people if not usable(person.id)]:
        raise LogitkitError(
            f"{path} has ids that cannot name a folder: {listing(unusable)}. Change them, or "
            "pass --id-column with another column."
        )
    return Roster(people, sheet.lms, _states(sheet) if sheet.lms == "Moodle" else {})


NO_GROUPS = (
    "Each student here has their own data and their own grade, so work cannot be handed in by "
    "groups. Make the assignment individual, or name a folder with one subfolder a student."
)
NOT_ANONYMOUS = (
    "A student's id chooses their data, so grading needs it. Turn anonymous grading off and "
    "download again (`logitkit mark` hides names), or pass --roster with a table that has the "
    "columns student and lms_id."
)


def bare(title: str) -> str:
    """Keep only a title's letters and digits, in one case."""
    return re.sub(r"[\W_]+", "", title).casefold()


def _is_made_up(sheet: Sheet, person: Person) -> bool:
    called = bare(person.name) in ("studenttest", "teststudent")
    return sheet.lms == "Canvas" and (called or is_canvas_test_student(person.id))


def _states(sheet: Sheet) -> dict[str, State]:
    """Read "Submitted for grading - 2 days 3 hours late". Other languages give no states."""
    statuses, states = sheet.values("Status"), {}
    changed = sheet.values("Last modified (submission)")
    for number, status, time in zip(sheet.lms_ids, statuses, changed, strict=True):
        if re.match(r"(?i)submitted|draft|no submission|reopened", status):
            part = "".join(re.findall(r"(?i)[^-]*\blate\b", status))
            spans = re.findall(rf"(\d+) ({'|'.join(_SECONDS)})", part)
            late = sum(int(n) * _SECONDS[unit] for n, unit in spans) or bool(part)
            order = 0.0
            with suppress(ValueError, OverflowError):  # "-", where nothing was handed in
                order = parser.parse(time).timestamp()
            states[number] = State(status.lower().startswith("draft"), float(late), order)
    return states


def _refuse_repeats(path: Path, what: str, keys: list[str]) -> None:
    folded = pd.Series([normalise_id(key) for key in keys if key], dtype=object)
    if repeats := list(folded[folded.duplicated()].unique()):
        raise LogitkitError(
            f"{path} has more than one row with the {what} {listing(repeats)}. Keep one row a "
            "student."
        )
