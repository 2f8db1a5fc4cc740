"""The sheet to upload: only the cells that are ours to change, in the LMS's own layout.

An LMS takes every cell of an upload as an order, an empty one too. So other columns are left out,
and so is the row of anyone whose grade is not final, or was entered there by someone else.
"""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading.intake.roster import IDS, Sheet, bare, read_sheet
from logitkit.grading.record.database import Database
from logitkit.grading.reports.pages import number
from logitkit.practice.samples import normalise_id

# What follows an assignment's own name in the title of its column.
_ENDINGS = {
    "Canvas": r" \(\d+\)$",
    "Blackboard": r" ?\[.*\] ?\|\d+$",
    "Brightspace": r"(?i) Points Grade( ?<.*>)?$",
    "Moodle": r"$",
}
_IDENTITY = [
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID"),
    *("Root Account", "Section", "Username", "Student ID", "OrgDefinedId", "End-of-Line Indicator"),
    *("Identifier", "Full name"),
]
_NO_GRADE = {"", "needsgrading", "inprogress"}
_EXCUSED = {"ex", "exempt", "excused"}


@dataclass(frozen=True)
class Grade:
    student: str
    share: float  # of the points
    lms_id: str = ""


@dataclass(frozen=True)
class Request:
    """What the instructor asked for."""

    sheet: Path
    column: str | None = None
    overwrite: bool = False


def fill(
    db: Database, name: str, also_called: list[str], grades: list[Grade], request: Request
) -> tuple[pd.DataFrame, list[str]]:
    """Give the sheet that uploads these grades for `name`, and say what it does."""
    sheet = read_sheet(request.sheet)
    if not sheet.lms:
        raise LogitkitError(
            f"{request.sheet} is not a sheet of grades from Canvas, Moodle, Blackboard or "
            f"Brightspace: its columns are {listing(sheet.table.columns)}. Export one from the "
            "LMS, and pass it unchanged."
        )
    usual = [db.get("column", name, default=name), name, *also_called]
    title = _grade_column(sheet, [request.column] if request.column else usual)
    most, rows = _points_possible(sheet, title), _rows(sheet, grades)
    table, sent = sheet.table.copy(), db.get("sent", name, default={})
    filled, excused, others = [], [], []
    for grade in (grade for grade in grades if grade.student in rows):
        row, score = rows[grade.student], round(grade.share * most, 2)
        there, ours = table.loc[row, title], sent.setdefault(grade.student, [])
        if bare(there) in _EXCUSED:
            excused.append(grade.student)
        elif bare(there) in _NO_GRADE or _value(there) in [score, *ours] or request.overwrite:
            table.loc[row, title] = number(score)
            ours += [score] * (score not in ours)
            filled.append(row)
        else:
            others.append(f"{grade.student} has {there}, and ours is {number(score)}")
    db.put("sent", sent, name)
    db.put("column", title, name)
    notes = [f'Grades filled into its column "{title}", out of {most:g}: {len(filled)}.']
    for who, what in [
        (
            [g.student for g in grades if g.student not in rows],
            "The sheet has no row of their own for {}.",
        ),
        (excused, f"Left excused in {sheet.lms}: {{}}."),
        (others, f"Left as entered in {sheet.lms}: {{}}. Pass --overwrite to replace those."),
    ]:
        notes += [what.format(listing(who, most=15))] if who else []
    if sheet.lms == "Moodle":
        notes.append("Upload it before the feedback, or Moodle will skip its rows as out of date.")
    kept = table.index.isin(filled) | _is_points_row(sheet)
    return table.loc[kept, _columns(sheet, title)], notes


def _value(text: str) -> float | None:
    try:
        return round(float(text.replace(",", ".")), 2)
    except ValueError:
        return None


def _is_points_row(sheet: Sheet) -> pd.Series:
    return sheet.table.map(bare).eq("pointspossible").any(axis=1)


def _columns(sheet: Sheet, title: str) -> list[str]:
    """Keep the columns that say who a row is, and the one grade."""
    titles = list(sheet.table.columns)
    wanted = {title, *filter(None, map(sheet.column, _IDENTITY))}
    if sheet.lms == "Moodle":  # in any language, its "Last modified (grade)" has brackets
        wanted |= {titles[0], *(t for t in titles if re.search("[(（]", t))}
    return [t for t in titles if t in wanted]


def _rows(sheet: Sheet, grades: list[Grade]) -> dict[str, int]:
    """Find each student's row by the LMS's id for them or, failing that, by their own."""

    def index(values: list[str]) -> dict[str, int]:
        keys = pd.Series([normalise_id(value) for value in values], index=sheet.table.index)
        return {key: row for row, key in keys[~keys.duplicated(keep=False)].items() if key}

    by_lms = index(sheet.lms_ids)
    numbered = [grade.lms_id for grade in grades if grade.lms_id]
    if sheet.lms == "Moodle" and numbered and not by_lms.keys() & set(numbered):
        raise LogitkitError(
            "That is the worksheet of another assignment: none of its participant numbers is on "
            "this one's files. Download the worksheet from this assignment's page."
        )
    by_id: dict[str, int] = {}
    for title in reversed(IDS[sheet.lms]):
        by_id |= index(sheet.ids(title))
    found = {g.student: by_lms.get(g.lms_id, by_id.get(normalise_id(g.student))) for g in grades}
    claims = Counter(found.values())  # a row that two students could own gets neither's grade
    return {student: row for student, row in found.items() if row is not None and claims[row] == 1}


def _grade_column(sheet: Sheet, names: list[str]) -> str:
    """Find the column by its name alone: even the only one there may be another assignment's."""
    ending = _ENDINGS[sheet.lms]
    titles = [title for title in sheet.table.columns if re.search(ending, title)]
    for name in names + ["Grade"] * (sheet.lms == "Moodle" and len(names) > 1):
        matches = [t for t in titles if bare(name) in (bare(t), bare(re.sub(ending, "", t)))]
        if len(matches) == 1:
            return matches[0]
    if not titles:
        raise LogitkitError(
            f"The sheet has no assignment's column. Create the assignment in {sheet.lms}, and "
            "export the sheet again."
        )
    raise LogitkitError(
        f'The sheet has no one column for "{names[0]}". Pass --column with the one to fill, which '
        f"is then remembered. {suggestion(names[0], titles)}"
    )


def _points_possible(sheet: Sheet, title: str) -> float:
    """Read what the LMS marks out of. A guess here would put every grade on the wrong scale."""
    table = sheet.table
    if sheet.lms in ("Blackboard", "Brightspace"):
        where = "the brackets of that title"
        stated = re.findall(r"(?i)(?:\[[^\d\]]*|Max ?Points:)([\d.,]+)", title)[-1:]
    elif sheet.lms == "Canvas":
        where, stated = 'the row "Points Possible"', list(table.loc[_is_points_row(sheet), title])
    else:  # in any language, that column follows the grade
        where = 'the column "Maximum Grade"'
        named = sheet.column("Maximum Grade")
        after = list(table.columns).index(title) + 1
        stated = list(table[named] if named else table.iloc[:, after : after + 1].values.flat)
    texts = {text.strip().replace(",", ".") for text in stated} - {""}
    # With three digits after the mark, as in 1,000, it could be a thousand or one.
    clear = all(re.fullmatch(r"\d+(\.\d{0,2}|\.\d{4,})?", text) for text in texts)
    if clear and len(numbers := set(map(float, texts))) == 1:
        if numbers == {0}:
            raise LogitkitError(
                f'"{title}" is worth 0 points in {sheet.lms}, so every grade would be 0. Give it '
                "its points there, and export the sheet again."
            )
        return numbers.pop()
    raise LogitkitError(
        f'Cannot tell how many points "{title}" is worth: the sheet has '
        f"{listing(sorted(set(stated) - {''})) or 'nothing'} in {where}. Export it again and pass "
        "it unchanged, or write one plain number there, such as 1000."
    )
