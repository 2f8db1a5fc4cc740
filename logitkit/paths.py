"""Where the course's own files are, and which of them students get.

The wheel's build runs this file before anything is installed, so it imports nothing of ours.
"""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent

#: The folder that holds `chapters`, `exercises` and `data`: inside a wheel, or a clone's root.
COURSE = _PACKAGE / "_course" if (_PACKAGE / "_course").is_dir() else _PACKAGE.parent

#: The assignments that students get, one name a line. Any other stays in the clone.
RELEASED = Path("exercises", "released.txt")

#: The environment variable by which `logitkit start` tells kernels which clone it was run in.
CLONE = "LOGITKIT_CLONE"


def released(root: Path) -> list[str]:
    """Name the assignments that students get."""
    if not (root / RELEASED).is_file():
        return []
    lines = (root / RELEASED).read_text(encoding="utf-8-sig").splitlines()
    listed = {line.strip() for line in lines}
    return sorted(path.name for path in root.glob("exercises/*/") if path.name in listed)


def handed_out(root: Path) -> list[Path]:
    """List the chapters' and the released assignments' files, relative to `root`."""
    return visible(root, "chapters", *(f"exercises/{name}" for name in released(root)))


def visible(root: Path, *folders: str) -> list[Path]:
    """List the files in these folders, without Jupyter's checkpoints and the like."""
    found = (path for folder in folders for path in (root / folder).rglob("*") if path.is_file())
    files = sorted(path.relative_to(root) for path in found)
    return [f for f in files if not any(part.startswith((".", "__pycache__")) for part in f.parts)]


def sources(root: Path) -> dict[str, Path]:
    """Find each assignment's folder in a clone's solutions/, by name."""
    return {p.parent.name: p.parent for p in sorted(root.glob("solutions/[!.]*/*.ipynb"))}


def clone(*first: Path) -> Path | None:
    """Find a clone with solutions: one of these, where `start` was run, or the one installed."""
    started = [Path(os.environ[CLONE])] if os.environ.get(CLONE) else []
    return next((root for root in [*first, *started, COURSE] if sources(root)), None)
