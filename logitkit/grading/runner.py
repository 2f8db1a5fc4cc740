"""Decide how cells are run on this system, and hand out sessions in folders of their own."""

import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from logitkit.errors import LogitkitError
from logitkit.grading import files
from logitkit.grading.course import CONFIG, Grading
from logitkit.grading.master import Master
from logitkit.grading.running import confine
from logitkit.grading.running.outputs import REPLY
from logitkit.grading.running.session import Limits, Reply, Session
from logitkit.paths import COURSE

MARKING_SECONDS = 120  # for one hidden test, however short the students' limit is
MOST_MARKED = 25  # students for one marking process, whose memory grows a little with each


class Runner:
    """Use it in a `with` block. Sessions may be asked for from several threads."""

    def __init__(self, settings: Grading, private: tuple[Path, ...] = ()) -> None:
        """`private` lists the folders that students' code must not be able to read."""
        self.settings = settings
        if not settings.unconfined:
            _require_confinement(settings, private)
        self.home = Path(tempfile.mkdtemp(prefix="logitkit-")).resolve()
        self._idle: dict[str, list[tuple[ExitStack, Session, int]]] = defaultdict(list)
        self.starter: Any
        if settings.fork:
            from logitkit.grading.running.forks import Forks

            self.starter = Forks(self.home, confined=not settings.unconfined)
        else:
            from logitkit.grading.running.kernels import Kernels

            self.starter = Kernels()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *problem: object) -> None:
        for idle in list(self._idle.values()):
            for stack, *_ in idle:
                stack.close()
        self.starter.close()
        with suppress(RecursionError):
            shutil.rmtree(self.home, ignore_errors=True)

    @contextmanager
    def session(self, *sources: Mapping[str, Path], least_seconds: float = 0) -> Iterator[Session]:
        """Start a process in a new folder, with the data and modules among these files."""
        scratch = tempfile.TemporaryDirectory(dir=self.home, ignore_cleanup_errors=True)
        try:
            for source in sources:
                for name, path in source.items():
                    if path.suffix != ".ipynb":
                        copy = Path(scratch.name, name)
                        copy.parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(path, copy)
            limits = Limits(max(self.settings.seconds, least_seconds), self.settings.megabytes)
            session = self.starter.start(Path(scratch.name), limits)
            try:
                yield session
            finally:
                session.close()
        finally:
            with suppress(RecursionError):  # from folders nested a thousand deep
                scratch.cleanup()

    @contextmanager
    def marking_session(self, master: Master) -> Iterator[Session]:
        """Lend a process for hidden tests. It runs no student's code, so it can serve again."""
        idle = self._idle[master.digest]
        try:
            stack, session, uses = idle.pop()
        except IndexError:
            stack, uses = ExitStack(), 0
            fresh = self.session(files.contents(master.folder), least_seconds=MARKING_SECONDS)
            session = stack.enter_context(fresh)
        with stack:
            yield session
            if session.sound and uses + 1 < MOST_MARKED:
                idle.append((stack.pop_all(), session, uses + 1))


def call(session: Session, function: str, *arguments: str) -> tuple[Any, Reply]:
    """Call a function of `inside` in a session. Give its JSON answer, or None, and the reply."""
    module = "__import__('logitkit.grading.inside').grading.inside"
    reply = session.run(f"{module}.{function}(*{arguments!r})")
    for output in reply.outputs if isinstance(reply.outputs, list) else []:
        with suppress(KeyError, TypeError, ValueError, RecursionError):
            return json.loads(output["data"][REPLY]), reply
    return None, reply


def obstacle(settings: Grading) -> str:
    """Say why students' code cannot be confined, or return "" if it can."""
    return confine.obstacle() or ("" if settings.fork else "c.Grading.fork is False")


def _require_confinement(settings: Grading, private: tuple[Path, ...]) -> None:
    if reason := obstacle(settings):
        raise LogitkitError(
            f"Students' code cannot be confined here: {reason}. Grade on Linux 5.13 or later (a "
            "virtual machine will do), or accept the risk with --unconfined (for Formgrader, "
            f"`c.Grading.unconfined = True` in {CONFIG}). Unconfined, a notebook runs with all "
            "your rights: it can read the solutions and your files, change the gradebook and use "
            "the network. Limits on time, memory and output still apply."
        )
    for path in (COURSE / "solutions", Path(tempfile.gettempdir()), *private):
        for open_to_all in confine.readable():
            if path.exists() and path.resolve().is_relative_to(open_to_all):
                raise LogitkitError(
                    f"{path} is inside {open_to_all}, which students' code must be able to read. "
                    "Move it elsewhere."
                )
