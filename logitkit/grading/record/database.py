"""Our tables, in nbgrader's own database, so that one transaction covers both."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from logitkit.errors import LogitkitError
from logitkit.grading.course import Course

FORMAT = 2
PATIENCE = 15  # seconds to wait for another program's write

TABLES = [
    # Single facts: a ruling, who has an LMS's number. "" stands for no one assignment or student.
    "TABLE IF NOT EXISTS logitkit_fact (assignment TEXT, student TEXT, name TEXT, value TEXT,"
    " PRIMARY KEY (assignment, student, name))",
    # Attempts and marks are only ever added. `result` is a cache of what grading made of one.
    "TABLE IF NOT EXISTS logitkit_attempt (id INTEGER PRIMARY KEY, assignment TEXT, student TEXT,"
    " about TEXT, result TEXT)",
    "TABLE IF NOT EXISTS logitkit_mark (id INTEGER PRIMARY KEY, attempt INTEGER, question TEXT,"
    " mark TEXT)",
    # The cells that a digest stands for, to show what an earlier mark was given to.
    "TABLE IF NOT EXISTS logitkit_view (seen TEXT PRIMARY KEY, cells TEXT)",
    # What each of nbgrader's grade and comment rows stands for, and what we last put in it.
    "TABLE IF NOT EXISTS logitkit_row (id TEXT PRIMARY KEY, attempt INTEGER, question TEXT,"
    " cell TEXT, seen TEXT, most REAL, score REAL, extra REAL, comment TEXT)",
    "INDEX IF NOT EXISTS logitkit_attempt_owner ON logitkit_attempt (assignment, student)",
    "INDEX IF NOT EXISTS logitkit_mark_attempt ON logitkit_mark (attempt)",
    "INDEX IF NOT EXISTS logitkit_row_attempt ON logitkit_row (attempt)",
]


class Database:
    """One connection, for one thread at a time. Close it."""

    def __init__(self, course: Course) -> None:
        url = course.directory.db_url
        if not url.startswith("sqlite:///"):
            raise LogitkitError("logitkit needs an SQLite gradebook. Remove the setting db_url.")
        self.path = Path(url.removeprefix("sqlite:///"))
        if not (self.path.is_file() and self.path.stat().st_size):
            with course.writing():
                course.gradebook().close()
        self.connection = sqlite3.connect(
            self.path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
        )
        self.connection.row_factory = sqlite3.Row
        try:
            with self.transaction():
                for statement in TABLES:
                    self(f"CREATE {statement}")
                if self.get("format", default=FORMAT) > FORMAT:
                    raise LogitkitError(f"A later logitkit has written {self.path}. Upgrade.")
                self.put("format", FORMAT)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def __call__(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self.connection.execute(sql, values).fetchall()

    def insert(self, table: str, **values: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.connection.execute(sql, [*values.values()]).lastrowid or 0

    def update(self, table: str, row: object, **values: object) -> None:
        """Set the values in the row with this id. Nothing is written if it has them already."""
        change = ", ".join(f"{name} = :{name}" for name in values)
        differ = " OR ".join(f"{name} IS NOT :{name}" for name in values)
        sql = f"UPDATE {table} SET {change} WHERE id = :row AND ({differ})"
        self.connection.execute(sql, values | {"row": row})

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep every other writer out, Formgrader too, from the first read to the last write."""
        if self.connection.in_transaction:
            yield
            return
        self("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def get(self, name: str, assignment: str = "", student: str = "", default: Any = None) -> Any:
        sql = "SELECT value FROM logitkit_fact WHERE assignment = ? AND student = ? AND name = ?"
        rows = self(sql, assignment, student, name)
        return json.loads(rows[0]["value"]) if rows else default

    def put(self, name: str, value: Any, assignment: str = "", student: str = "") -> None:
        if self.get(name, assignment, student) != value:
            sql = "REPLACE INTO logitkit_fact VALUES (?, ?, ?, ?)"
            self(sql, assignment, student, name, json.dumps(value))
