"""Generate what students get from an assignment's source, as nbgrader does."""

import logging
import shutil
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from logitkit.errors import LogitkitError
from logitkit.grading import files
from logitkit.grading.course import Course
from logitkit.grading.points import StatePoints


def generate(source: Path, release: Path, course: Course | None = None) -> None:
    """Replace the folder `release`. With a course, also tell its gradebook of the cells."""
    config = deepcopy(course.config) if course else Config()
    book = course.directory if course else CourseDirectory()
    for part, path in list(config.IncludeHeaderFooter.items()):
        config.IncludeHeaderFooter[part] = path and str(Path(book.root, path))
    config.GenerateAssignment.no_database = not course
    config.SaveCells.enabled = bool(course)
    steps = GenerateAssignment.class_traits()["preprocessors"].default()
    config.GenerateAssignment.preprocessors = [StatePoints, *steps]
    # nbgrader deletes a release that it fails to rebuild, so let it work on a copy.
    with TemporaryDirectory() as root:
        shutil.copytree(source, Path(root, "source", source.name))
        directory = CourseDirectory(
            root=root,
            assignment_id=source.name,
            db_url=book.db_url,
            course_id=book.course_id,
            ignore=book.ignore,
        )
        log = logging.getLogger(__name__)
        converter = GenerateAssignment(directory, config=config, log=log)
        log.setLevel(logging.ERROR)
        try:
            converter.start()
        except NbGraderException:
            raise LogitkitError(
                f"nbgrader could not release {source}, for the reason that it gives above. Mend "
                "the notebook and run this again."
            ) from None
        with files.replacing_folder(release) as draft:
            shutil.copytree(Path(root, "release", source.name), draft, dirs_exist_ok=True)
