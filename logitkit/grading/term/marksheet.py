"""Read an exam's marks from the instructor's own sheet. A mark is taken or refused, never lost."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

import logitkit as lk
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading.intake.roster import IDS, Sheet, bare
from logitkit.grading.record.standing import EXCUSED
from logitkit.grading.record.students import Person, is_canvas_test_student
from logitkit.grading.term.papers import ABSENT
from logitkit.practice.samples import normalise_id

_ID_TITLES = {bare(title) for titles in IDS.values() for title in titles} | {"email", "login"}
_MARK_TITLES = ("total", "mark", "marks", "score", "points", "grade", "result")
_WORDS = dict.fromkeys(["absent", "abs", "missing", "noshow"], ABSENT) | dict.fromkeys(
    ["ex", "excused", "exempt"], EXCUSED
)
_NO_MARK = r"(?i)[-–—.]*|n/?a|no mark"
_NOT_A_STUDENT = r"(class)?(total|sum|average|mean|median|min(imum)?|max(imum)?|sd|pointspossible)"
_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"


def read(
    path: Path,
    people: list[Person],
    exam: str,
    out_of: float,
    id_column: str | None = None,
    column: str | None = None,
) -> tuple[dict[str, float | str], str]:
    """Give the marks by student, and say where they were found."""
    sheet, owners = Sheet(lk.read(path, text=True), ""), _Owners(people)
    try:
        if sheet.table.empty:
            raise LogitkitError("It has a row of titles, and nothing under it.")
        who = _chosen(sheet, id_column) if id_column else _id_column(sheet, owners)
        if owners(who):
            raise LogitkitError('It has no titles. Add a first row, such as "student" and "mark".')
        what = _chosen(sheet, column) if column else _mark_column(sheet, who, exam)
        marks = _marks(sheet.table, who, what, owners, out_of)
    except LogitkitError as problem:
        raise LogitkitError(f"No marks were taken from {path.name}. {problem}") from None
    return marks, f'{path.name}: ids from "{who}", marks from "{what}".'


class _Owners:
    """Finds a student by their id or email, or by their number as a spreadsheet leaves it."""

    def __init__(self, people: list[Person]) -> None:
        self.ids = {normalise_id(person.id): person.id for person in people}
        others = [(self._loose(text), p.id) for p in people for text in (p.id, p.email) if text]
        claims = Counter(key for key, _ in set(others))
        self.others = {key: student for key, student in others if claims[key] == 1}

    def __call__(self, text: str) -> str | None:
        key = normalise_id(text)
        found = self.ids.get(key) or self.others.get(self._loose(key))
        return found or self.ids.get(key.partition("@")[0])

    @staticmethod
    def _loose(text: str) -> str:
        return re.sub(r"^[#']?0*(\d+)([.,]0+)?$", r"\1", normalise_id(text))


def _chosen(sheet: Sheet, title: str) -> str:
    if found := title if title in sheet.table else sheet.column(title):
        return found
    raise LogitkitError(f'It has no column "{title}". {suggestion(title, sheet.table.columns)}')


def _id_column(sheet: Sheet, owners: _Owners) -> str:
    """Take the column that names most students. Row numbers and marks can look like ids too."""
    named = {title: [*map(owners, sheet.table[title])] for title in sheet.table}
    counts = {title: n for title in named if (n := len(set(named[title]) - {None}))}
    counts = {title: n for title, n in counts.items() if bare(title) in _ID_TITLES} or counts
    best = [title for title in counts if counts[title] == max(counts.values())]
    if not best:
        raise LogitkitError(
            f"None of its columns, {listing(sheet.table.columns)}, holds this course's ids, such "
            f"as {listing(list(owners.ids.values())[:2])}. It needs a row of titles, then a row a "
            "student with their id and their mark."
        )
    if any(named[title] != named[best[0]] for title in best):
        raise LogitkitError(f"Each of {listing(best)} could hold the ids. Pass --id-column.")
    return best[0]


def _mark_column(sheet: Sheet, who: str, exam: str) -> str:
    titles = [title for title in sheet.table if title != who]
    # "Midterm (out of 50)" and "Total /50" are known by what comes before the points.
    stems = {title: bare(re.split(r"(?i)[(\[/]|out of", title)[0]) for title in titles}
    numbers = [t for t in titles if sheet.table[t].str.fullmatch(rf"\s*({_NUMBER})\s*").any()]
    for found in (
        [title for title in titles if stems[title] == bare(exam)],
        [title for title in titles if stems[title] in _MARK_TITLES],
        titles if len(titles) == 1 else [t for t in numbers if bare(t) not in _ID_TITLES],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            titles = found
            break
    raise LogitkitError(
        f"Cannot tell which column has the marks: {listing(titles, most=15) or 'it has only ids'}. "
        "Pass --marks-column."
    )


def _marks(
    table: pd.DataFrame, who: str, what: str, owners: _Owners, out_of: float
) -> dict[str, float | str]:
    marks: dict[str, float | str] = {}
    strangers = []
    for _, row in table.iterrows():
        typed, text = row[who].strip(), row[what].strip()
        student = owners(typed)
        if re.fullmatch(_NO_MARK, text) or is_canvas_test_student(typed):
            continue
        if student:
            mark = _mark(typed, text, out_of)
            if marks.setdefault(student, mark) != mark:
                raise LogitkitError(f'"{typed}" has two rows, with different marks. Keep one.')
        elif not re.fullmatch(_NOT_A_STUDENT, bare(typed or next(filter(str.strip, row)))):
            strangers.append(typed or f"a row with no id and the mark {text}")
    if strangers:
        raise LogitkitError(
            f"It has marks for {listing(strangers, most=15)}, whom the course does not have. "
            f"{suggestion(strangers[0], owners.ids.values())} Correct or delete those rows. To add "
            "a student, run `logitkit grade` with --roster."
        )
    if not marks:
        raise LogitkitError(f'Its column "{what}" is empty. Pass --marks-column with another.')
    return marks


def _mark(student: str, text: str, out_of: float) -> float | str:
    """Read 37.5, 37,5, 37.5/50, 75%, or a word."""
    if bare(text) in _WORDS:
        return _WORDS[bare(text)]
    if found := re.fullmatch(rf"\+?({_NUMBER})\s*(?:(%)|/\s*({_NUMBER}))?", text):
        value, whole = (float(n.replace(",", ".")) if n else out_of for n in found.group(1, 3))
        may_be_thousands = out_of >= 1000 and re.fullmatch(r"\d+[.,]\d{3}", found[1])
        if whole == out_of and not may_be_thousands:
            return round(value * out_of / 100, 6) if found[2] else value
    raise LogitkitError(
        f'"{student}" has "{text}". Write a plain number of points out of {out_of:g}, "absent" '
        'or "excused", or leave the cell empty.'
    )
