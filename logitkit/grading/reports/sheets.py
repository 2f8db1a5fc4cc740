"""Grades as a plain table, written so that nothing typed into an earlier copy is lost."""

import re
from itertools import count
from pathlib import Path

import pandas as pd

from logitkit.grading import files
from logitkit.grading.master import Master
from logitkit.grading.record.database import Database
from logitkit.grading.record.standing import Standing
from logitkit.grading.reports.pages import number

COLUMNS = ["student", "score", "max_score", "status", "name", "late", "penalty", "notes"]


def grades(master: Master, standings: list[Standing]) -> pd.DataFrame:
    """A row a student, with the points for each question at the end."""
    keys = list(master.graded)
    rows = [
        [
            *(s.student, number(s.score), number(master.max_score), s.status, s.name),
            *("yes" if s.late else "no", number(s.penalty), " ".join(s.attention)),
            *(number(s.questions[key].score) if s.fresh else "" for key in keys),
        ]
        for s in standings
    ]
    return pd.DataFrame(rows, columns=COLUMNS + [f"points:{key}" for key in keys])


def as_csv(table: pd.DataFrame) -> str:
    """Write out a table of text, such that a spreadsheet takes no cell for a formula."""

    def as_text(cell: str) -> str:
        risky = re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"[-+]?[\d.,]*%?", cell)
        return f"'{cell}" if risky else cell

    return table.map(as_text).rename(columns=as_text).to_csv(index=False)


def replace(db: Database, path: Path, table: pd.DataFrame | None) -> list[str]:
    """Write a generated sheet or, with no table, remove it. One that was edited is set aside."""
    fact, notices = f"wrote {path.name}", []
    new = None if table is None else as_csv(table).encode("utf-8", errors="replace")
    if path.is_file() and (old := path.read_bytes()) != new:
        ours = db.get(fact)
        if files.files_digest({"": old}) != ours:
            names = (path.with_stem(f"{path.stem}-yours-{n}") for n in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            notices.append(
                f"{path.name} {'had' if ours else 'may have'} been edited, so it is kept as "
                f"{kept.name}. Marks typed there do not count: give them with `logitkit mark`."
            )
    if new is None:
        path.unlink(missing_ok=True)
    else:
        files.write(path, new)
        db.put(fact, files.files_digest({"": new}))
    return notices
