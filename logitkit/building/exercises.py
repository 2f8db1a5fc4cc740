"""Generating the students' notebooks in exercises/ from the sources in solutions/."""

from pathlib import Path

from logitkit import paths
from logitkit.errors import LogitkitError, suggestion
from logitkit.grading.release import generate


def build_exercises(root: Path, only: str | None = None) -> None:
    """Write each assignment's release, as `nbgrader generate_assignment` makes it.

    Parameters
    ----------
    root
        The folder that holds solutions/.
    only
        The name of one assignment, to leave the others as they are.
    """
    for name in _names(root, only):
        generate(root / "solutions" / name, root / "exercises" / name)
        held = f", which stays private until you run `logitkit release {name}`"
        print(f"Built exercises/{name}{'' if name in paths.released(root) else held}")


def release(root: Path, name: str) -> None:
    """Build one assignment, and add it to the list of those that students get."""
    (name,) = _names(root, name)
    generate(root / "solutions" / name, root / "exercises" / name)
    if name not in paths.released(root):
        listed = root / paths.RELEASED
        lines = listed.read_text(encoding="utf-8-sig").splitlines() if listed.exists() else []
        listed.write_text("\n".join([*lines, name, ""]), encoding="utf-8")
    files = [file.name for file in paths.visible(root, f"exercises/{name}")]
    print(
        f"Released {name}: {', '.join(files)}. The next wheel that you build will hold it. To "
        f"hold it back again, delete its line in {paths.RELEASED.as_posix()}."
    )


def _names(root: Path, only: str | None) -> list[str]:
    names = list(paths.sources(root))
    if not names:
        raise LogitkitError(
            f"There are no assignments in {root / 'solutions'}. Run this in the root of a clone "
            "of the course: an installed copy holds no solutions."
        )
    if only is not None and only not in names:
        raise LogitkitError(f'There is no assignment "{only}". {suggestion(only, names)}')
    return [only] if only else names
