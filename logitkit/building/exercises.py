"""Generating the students' notebooks in exercises/ from the sources in solutions/."""

import logging
import shutil
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from logitkit import paths
from logitkit.errors import LogitkitError, suggestion
from logitkit.grading.points import StatePoints


def build_exercises(root: Path, only: str | None = None) -> None:
    """Write each assignment's release, as `nbgrader generate_assignment` makes it.

    Parameters
    ----------
    root
        The folder that holds solutions/.
    only
        The name of one assignment, to leave the others as they are.
    """
    names = list(paths.sources(root))
    if not names:
        raise LogitkitError(
            f"There are no assignments in {root / 'solutions'}. Run this in the root of a clone "
            "of the course: an installed copy holds no solutions."
        )
    if only is not None and only not in names:
        raise LogitkitError(f'There is no assignment "{only}". {suggestion(only, names)}')
    for name in [only] if only else names:
        # nbgrader deletes a release that it fails to rebuild, so let it work on a copy.
        with TemporaryDirectory() as course:
            shutil.copytree(root / "solutions" / name, Path(course, "source", name))
            _generate(course, name)
            release = Path(course, "release", name)
            shutil.copytree(release, root / "exercises" / name, dirs_exist_ok=True)
        held = f", which stays private until you run `logitkit release {name}`"
        print(f"Built exercises/{name}{'' if name in paths.released(root) else held}")


def release(root: Path, name: str) -> None:
    """Build one assignment, and add it to the list of those that students get."""
    with redirect_stdout(None):
        build_exercises(root, only=name)
    if name not in paths.released(root):
        listed = root / paths.RELEASED
        lines = listed.read_text(encoding="utf-8-sig").splitlines() if listed.exists() else []
        listed.write_text("\n".join([*lines, name, ""]), encoding="utf-8")
    files = [file.name for file in paths.visible(root, f"exercises/{name}")]
    print(
        f"Released {name}: {', '.join(files)}. The next wheel that you build will hold it. To "
        f"hold it back again, delete its line in {paths.RELEASED.as_posix()}."
    )


def _generate(course: str, name: str) -> None:
    no_gradebook = {"GenerateAssignment": {"no_database": True}, "SaveCells": {"enabled": False}}
    converter = GenerateAssignment(
        coursedir=CourseDirectory(root=course, assignment_id=name), config=Config(no_gradebook)
    )
    converter.preprocessors = [StatePoints, *converter.preprocessors]
    converter.log = logging.getLogger(__name__)
    try:
        converter.start()
    except NbGraderException as error:
        raise LogitkitError(
            f"nbgrader could not release solutions/{name}, for the reason that it gives above. "
            "Mend the notebook and build again."
        ) from error
