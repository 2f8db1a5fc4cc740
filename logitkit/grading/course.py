"""A course folder: nbgrader's layout and configuration, and logitkit's settings in it."""

import os
import re
import sqlite3
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError
from traitlets import Bool, Float, Integer, TraitError, default
from traitlets.config import Config, Configurable
from traitlets.config.loader import PyFileConfigLoader

from logitkit.errors import LogitkitError, suggestion
from logitkit.grading import files

CONFIG = "nbgrader_config.py"


class Grading(Configurable):
    """The `c.Grading` settings. `config_template.txt` explains each."""

    seconds = Float(30, min=0.1).tag(config=True)
    total_seconds = Float(180, min=0.1).tag(config=True)
    megabytes = Integer(2048, min=64).tag(config=True)
    workers = Integer(min=1).tag(config=True)
    unconfined = Bool(False).tag(config=True)
    fork = Bool(sys.platform == "linux").tag(config=True)
    behind = Float(60, min=0, max=100).tag(config=True)

    @default("workers")
    def _workers_default(self) -> int:
        # One more than the cores keeps them busy while the gradebook is written.
        affordable = psutil.virtual_memory().total // (self.megabytes * 2**20)
        return max(1, min((os.cpu_count() or 1) + 1, affordable, 16))


@contextmanager
def storage_failures() -> Iterator[None]:
    """Name the cause when a disk or the gradebook fails. The record is whole at every moment."""
    try:
        yield
    except (OSError, sqlite3.DatabaseError, DatabaseError) as failure:
        text = str(getattr(failure, "orig", failure))
        where = getattr(failure, "filename2", None) or getattr(failure, "filename", None)
        remedies = {
            "locked": "Another program has the gradebook locked. Close it",
            "space|full|quota": "The disk is full. Free some space",
            "(?i)read-?only|permission|unable to open": (
                f"{where or 'The gradebook'} is read-only, or open in another program. Mend that"
            ),
            "not a database|malformed": "The gradebook is damaged. Restore a copy of it",
            "": f"{where or 'The course'} could not be read or written. Check the disk",
        }
        cause = getattr(failure, "strerror", None) or text
        remedy = next(remedy for sign, remedy in remedies.items() if re.search(sign, cause))
        raise LogitkitError(f"{remedy}, and run this again: nothing is lost. ({cause})") from None


class Course:
    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        self.directory, self.config = directory, config
        self.root = Path(directory.root)
        try:
            self.settings = Grading(config=config)
        except TraitError as problem:
            raise LogitkitError(f"{problem} Correct it in {self.root / CONFIG}.") from None

    @classmethod
    def open(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / CONFIG).is_file():
            raise LogitkitError(
                f"{root} is not a course: it has no {CONFIG}. Pass --course with the folder that "
                "`logitkit init` made."
            )
        try:
            config = PyFileConfigLoader(CONFIG, path=str(root)).load_config()
        except Exception as problem:
            raise LogitkitError(f"{root / CONFIG} has an error: {problem!r}. Correct it.") from None
        config.CourseDirectory.root = str(root)
        return cls(CourseDirectory(config=config), config)

    @classmethod
    def create(cls, root: Path, clone: Path) -> "Course":
        """Make an empty course, or open the one that is there."""
        root = root.resolve()
        if not (root / CONFIG).is_file():
            if root.exists() and (root.is_file() or any(root.iterdir())):
                raise LogitkitError(f"{root} is in use and is not a course. Name a new folder.")
            root.mkdir(parents=True, exist_ok=True)
            root.chmod(0o700)  # on a shared machine, students have accounts too
            template = Path(__file__).with_name("config_template.txt").read_text(encoding="utf-8")
            course_id = re.sub(r"[^\w-]+", "_", root.name)
            files.write(root / CONFIG, template.replace("COURSE_ID", course_id))
            if root.is_relative_to(clone.resolve()):  # work must not be committed by chance
                files.write(root / ".gitignore", "*\n")
        return cls.open(root)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wait until no other command is writing to the course. It may be nested."""
        lock = FileLock(self.root / ".lock", is_singleton=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            print("Waiting for another command to finish with this course.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def assignments(self) -> list[str]:
        found = self.folder("source", "").glob("[!.]*/*.ipynb")
        return sorted({path.parent.name for path in found})

    def require(self, assignment: str) -> None:
        if assignment not in (known := self.assignments()):
            raise LogitkitError(
                f'The course has no assignment "{assignment}". {suggestion(assignment, known)}'
            )

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """Find a folder of nbgrader's, such as "submitted", or one of ours laid out like them."""
        step = getattr(self.directory, f"{step}_directory", step)
        return Path(self.directory.format_path(step, student, assignment))

    def submitted(self, assignment: str) -> list[str]:
        """List the students' folders in `submitted` that hold this assignment."""
        folders = (self.root / self.directory.submitted_directory).glob("*")
        return sorted(
            f.name for f in folders if self.folder("submitted", assignment, f.name).is_dir()
        )

    def gradebook(self) -> Gradebook:
        # To make one, nbgrader runs the `alembic` command, and the environment may not be active.
        path = os.environ.get("PATH", os.defpath)
        if (scripts := sysconfig.get_path("scripts")) not in path.split(os.pathsep):
            os.environ["PATH"] = os.pathsep.join([scripts, path])
        return Gradebook(self.directory.db_url, self.directory.course_id or "default_course")
