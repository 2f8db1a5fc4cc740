"""File handling that a kill at any moment cannot leave half done."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

#: What nbgrader's exchange adds to a submission, and needs beside the feedback to return it.
STAMPS = ("timestamp.txt", "submission_secret.txt")

#: Blackboard's note on an attempt. It changes when the attempt is given a grade.
RECEIPT = "blackboard-receipt.txt"

#: What systems and tools leave in folders unasked.
CLUTTER = {
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
    *("__pycache__", ".git", ".ipynb_checkpoints"),
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the file's place only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Do the same for a folder."""
    draft = path.with_name(f".{path.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        remove_folder(path)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_folder(path: Path) -> None:
    """Take a folder away at one stroke: what was left of it could be taken for new work."""
    if path.exists():
        gone = path.with_name(f".{path.name}.gone")
        shutil.rmtree(gone, ignore_errors=True)
        shutil.rmtree(path.rename(gone), ignore_errors=True)


def write(path: Path, content: str | bytes) -> None:
    """Write a file, unless it already holds just that."""
    if isinstance(content, str):
        content = content.encode("utf-8", errors="replace")
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as draft:
            draft.write_bytes(content)


def copy_stamps(source: Path, target: Path) -> None:
    for name in STAMPS:
        if (source / name).is_file():
            write(target / name, (source / name).read_bytes())
        else:
            (target / name).unlink(missing_ok=True)


def contents(folder: Path) -> dict[str, Path]:
    """Name the ordinary files under a folder. Links could lead anywhere, so none is followed."""
    found = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    wanted = (path for path in found if not CLUTTER & {path.name, path.parent.name})
    paths = sorted(path for path in wanted if path.is_file() and not path.is_symlink())
    return {path.relative_to(folder).as_posix(): path for path in paths}


def digest(value: object) -> str:
    """Reduce anything that JSON can hold to a short string that changes when it does."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def files_digest(named: Mapping[str, bytes]) -> str:
    return digest({name: hashlib.sha256(content).hexdigest() for name, content in named.items()})


def folder_digest(folder: Path, skip: str | None = None) -> str:
    """Digest a folder's files, but for those with the suffix `skip`."""
    paths = contents(folder).items()
    return files_digest({name: path.read_bytes() for name, path in paths if path.suffix != skip})
