"""List the files of a zip or a folder, within limits, without trusting their names."""

import os
import time
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import IO

from logitkit.errors import LogitkitError
from logitkit.grading.files import CLUTTER

MOST_FILES, MOST_BYTES = 100_000, 20 * 2**30

#: What reading a member can raise: a bad checksum, a password, an unknown compression...
DAMAGE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Entry:
    size: int
    modified: float
    open: Callable[[], IO]


#: Each file's entry by its relative path, and why each of the others cannot be taken.
Listing = tuple[dict[str, Entry], dict[str, str]]


def entries(path: Path, stack: ExitStack) -> Listing:
    if not path.exists():
        raise LogitkitError(f"There is no {path}. Name the LMS's zip, or a folder of work.")
    try:
        found, left_out = _walk(path) if path.is_dir() else members(path, stack)
    except zipfile.BadZipFile:
        raise LogitkitError(
            f"{path} is not a whole zip file. Download it again, or name a folder with one "
            "subfolder a student."
        ) from None
    if len(found) > MOST_FILES or sum(entry.size for entry in found.values()) > MOST_BYTES:
        raise LogitkitError(
            f"{path} holds more than {MOST_FILES:,} files or {MOST_BYTES // 2**30} GB. Check that "
            "it is the right one, or grade it in parts."
        )
    return found, left_out


def members(source: Path | IO[bytes], stack: ExitStack) -> Listing:
    try:  # macOS and many servers write UTF-8 names without saying so
        archive = stack.enter_context(zipfile.ZipFile(source, metadata_encoding="utf-8"))
    except UnicodeDecodeError:
        archive = stack.enter_context(zipfile.ZipFile(source))
    found, left_out = {}, {}
    for member in archive.infolist()[: 2 * MOST_FILES]:
        path = PureWindowsPath(member.filename)  # knows both kinds of slash, and drives
        if member.filename.endswith(("/", "\\")) or CLUTTER & set(path.parts):
            continue
        if path.anchor or ".." in path.parts or not path.parts:
            left_out[member.filename] = "its path leads outside its folder"
        elif len(path.parts) > 30 or len(member.filename) > 1000:
            left_out[member.filename[:100]] = "its path is too long"
        else:
            # zipfile stops at the stated size, so a zip that understates it gains nothing.
            modified = time.mktime((*member.date_time, 0, 0, -1))
            if path.as_posix() in found:
                left_out[f"The first {member.filename}"] = "the zip has it twice"
            found[path.as_posix()] = Entry(
                member.file_size, modified, partial(archive.open, member)
            )
    return found, left_out


def _walk(folder: Path) -> Listing:
    found, left_out = {}, {}
    everything = (Path(at, name) for at, dirs, names in os.walk(folder) for name in dirs + names)
    for path in islice(everything, 3 * MOST_FILES):
        name = path.relative_to(folder)
        if CLUTTER & set(name.parts):
            continue
        if path.is_symlink():
            left_out[name.as_posix()] = "it is a link, and links are not followed"
        elif path.is_file():
            status = path.stat()
            found[name.as_posix()] = Entry(
                status.st_size, status.st_mtime, partial(open, path, "rb")
            )
    return found, left_out
