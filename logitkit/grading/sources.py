"""A course's own copy of each assignment, from which its release and its gradebook follow."""

import shutil
from collections import defaultdict
from contextlib import chdir
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from logitkit.errors import LogitkitError, listing
from logitkit.grading import files
from logitkit.grading.course import Course
from logitkit.grading.master import SET_UP, Cell, Master, grade_id, read_source
from logitkit.grading.record.database import Database
from logitkit.practice.marking import Marker

_NOTEBOOKS = (
    "SELECT n.id, n.name FROM notebook n JOIN assignment a ON a.id = n.assignment_id"
    " WHERE a.name = ?"
)


def digest(folder: Path) -> str:
    """Digest what an assignment says, and not how its notebook is named or was last run."""
    text = [(cell["source"], cell["metadata"].get("nbgrader")) for cell in read_source(folder)[1]]
    return files.digest([text, files.folder_digest(folder, skip=".ipynb")])


def load(course: Course, db: Database, name: str) -> Master:
    """Read an assignment, first bringing its release and the gradebook up to date with it."""
    source, release = course.folder("source", name), course.folder("release", name)
    if not _is_released(db, source, release):
        from logitkit.grading.release import generate

        with course.writing():
            _refuse_other_cells(db, name, *read_source(source))
            generate(source, release, course)
            db.put("released", digest(source), name)
    return Master.read(source, release)


def copy_in(course: Course, db: Database, origin: Path) -> Path | None:
    """Make a clone's assignment the course's. Give the folder where the one before is kept."""
    name, kept = origin.name, None
    source = course.folder("source", name)
    path, cells = read_source(origin)
    notebook = read_source(source)[0].name if source.exists() else path.name
    with TemporaryDirectory() as scratch:
        from logitkit.grading.release import generate

        if source.exists():
            _refuse_other_cells(db, name, path.with_name(notebook), cells)
            generate(origin, Path(scratch, name))  # or a broken notebook would replace a sound one
            places = (course.root / "replaced" / f"{name}-{n}" for n in count(1))
            kept = shutil.copytree(source, next(place for place in places if not place.exists()))
    with files.replacing_folder(source) as draft:
        leftovers = shutil.ignore_patterns(*course.directory.ignore)
        shutil.copytree(origin, draft, ignore=leftovers, dirs_exist_ok=True)
        (draft / path.name).rename(draft / notebook)  # students and the gradebook know that name
    db.put("copied from", digest(origin), name)
    return kept


def changes_samples(before: Path, after: Path) -> bool:
    """Tell whether an id would get other data from the second version of an assignment."""
    old, new = _personal(before), _personal(after)
    return any(new.get(name) != values for name, values in old.items())


def _personal(folder: Path) -> dict[str, list[str]]:
    """Run the set-up for a few ids, and digest each column or value that depends on the id."""
    set_up = next(cell for cell in read_source(folder)[1] if grade_id(cell) == SET_UP)
    found: dict[str, list[str]] = defaultdict(list)
    for student in ("one", "two", "three", "four", "five"):
        try:
            with chdir(folder):
                names = Marker(set_up["source"], student).names()
        except Exception:  # it gives nobody a sample
            return {}
        for name, value in names.items():
            if isinstance(value, pd.DataFrame):
                for column in value:
                    found[f"{name}.{column}"].append(files.digest(value[column].to_json()))
            elif isinstance(value, str | int | float):
                found[name].append(repr(value))
    return {name: values for name, values in found.items() if len(set(values)) > 1}


def _is_released(db: Database, source: Path, release: Path) -> bool:
    path = read_source(source)[0]
    known = bool(db(f"{_NOTEBOOKS} AND n.name = ?", source.name, path.stem))
    return (
        known
        and (release / path.name).is_file()
        and db.get("released", source.name) == digest(source)
    )


def _refuse_other_cells(db: Database, name: str, path: Path, cells: list[Cell]) -> None:
    """Once work is graded, nbgrader's gradebook can follow no change but to what a cell holds."""
    kinds = ("grade", "solution", "locked", "task")
    flags = {grade_id(c): c["metadata"]["nbgrader"] for c in cells if grade_id(c)}
    now = {key for key in flags if any(map(flags[key].get, kinds))}
    for notebook, called in db(_NOTEBOOKS, name):
        if not db("SELECT 1 FROM submitted_notebook WHERE notebook_id = ? LIMIT 1", notebook):
            continue
        if called != path.stem:
            raise LogitkitError(f"Work has been graded, so {path} must be called {called}.ipynb.")
        before = {
            key for (key,) in db("SELECT name FROM source_cell WHERE notebook_id = ?", notebook)
        }
        if changed := now ^ before:
            raise LogitkitError(
                f"{name} has gained or lost the cells {listing(sorted(changed))} since work was "
                "graded, which nbgrader's gradebook cannot follow. Undo that. You can change what "
                "a cell holds, and set its points to 0 to drop a question."
            )
