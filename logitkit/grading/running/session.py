"""One fresh Python process that runs cells, watched from outside."""

import math
import os
import site
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

import logitkit
from logitkit.grading.running.outputs import Output

POLL = 0.05  # seconds between looks at the process
IDLE = 0.01  # a process with less than this share of a processor is not at work
GRACE = 1.0  # seconds that an interrupted cell has to stop
MOST_THREADS, MOST_PROCESSES, MOST_FILES = 64, 16, 500
MOST_WRITTEN = 200 * 2**20


@dataclass(frozen=True)
class Limits:
    seconds: float  # for one cell
    megabytes: int


@dataclass(frozen=True)
class Reply:
    """What came of a cell. `outputs` is whatever the process sent: it is not to be trusted."""

    outputs: object
    stopped: str = ""  # why the cell did not finish
    alive: bool = True


def environment(home: Path) -> dict[str, str]:
    """Build the environment of a process that runs cells, with none of the user's secrets."""
    needed = ("LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT")
    threads = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
    root = str(Path(logitkit.__file__).parents[1])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return {
        **{name: os.environ[name] for name in needed if name in os.environ},
        **{f"{name}_NUM_THREADS": "1" for name in threads},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home)),
        **({} if root in site.getsitepackages() else {"PYTHONPATH": root}),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUTF8": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(cache / "logitkit" / "matplotlib"),  # listing the fonts is slow
        "PIP_TARGET": str(home),  # unconfined, pip would otherwise change the grader's Python
        "JOBLIB_MULTIPROCESSING": "0",  # n_jobs=-1 then runs in this process, and does not fail
        "NBGRADER_EXECUTION": "autograde",
    }


class Session(ABC):
    """A process, and the limits on it. Subclasses say how to talk to it."""

    def __init__(self, pid: int, folder: Path, limits: Limits) -> None:
        self.process, self.folder, self.limits = psutil.Process(pid), folder, limits
        self.seconds = 0.0
        self.sound = True  # until a cell has to be stopped, or ends the process
        self._cpu, self._clock = 0.0, time.monotonic()
        self._busy = self._cpu, self._clock  # when it was last seen to be at work
        self._family, self._counted = [self.process], -math.inf
        self._room = self.process.memory_info().rss + limits.megabytes * 2**20
        self._files = MOST_FILES + sum(1 for _ in folder.rglob("*"))

    @abstractmethod
    def send(self, source: str) -> None:
        """Start a cell."""

    @abstractmethod
    def receive(self) -> list[Output] | None:
        """Wait briefly for the cell's outputs. Raise EOFError or OSError if none will come."""

    @abstractmethod
    def interrupt(self) -> None:
        """Do what Jupyter's stop button does."""

    def close(self) -> None:
        family = [self.process]
        with suppress(psutil.Error):
            family += self.children()
        for member in family:
            with suppress(psutil.Error):
                member.kill()

    def children(self) -> list[psutil.Process]:
        return []

    def run(self, source: str) -> Reply:
        """Run one cell: interrupt it when its time is up, and end the process if that fails."""
        reply = self._watch(source)
        self.sound &= not reply.stopped
        return reply

    def _watch(self, source: str) -> Reply:
        stopped = ""
        try:
            self._charge(waiting=False)
            deadline = self.seconds + self.limits.seconds
            self.send(source)
            while True:
                outputs = self.receive()
                with self.process.oneshot():
                    self._charge(waiting=outputs is None)
                    excess = self._excess()  # also at the end, so that no quick cell slips by
                if excess:
                    return Reply([], excess, alive=False)
                if outputs is not None:
                    return Reply(outputs, stopped)
                if self.seconds > deadline:
                    if stopped:
                        return Reply([], stopped, alive=False)
                    stopped = f"ran for more than {self.limits.seconds:g} seconds"
                    deadline = self.seconds + GRACE
                    self.interrupt()
        except (EOFError, OSError, psutil.Error):
            return Reply([], stopped or "made Python crash or exit", alive=False)

    def _charge(self, waiting: bool) -> None:
        """Count time spent computing or asleep, but not time spent queuing for a busy processor."""
        clock = time.monotonic()
        if clock > self._counted + 1:  # looking for children means reading every process
            self._family, self._counted = [self.process, *self.children()], clock
        cpu = self._total(lambda member: sum(member.cpu_times()[:2]))
        if not waiting or cpu > self._busy[0] + IDLE * max(clock - self._busy[1], 1):
            self._busy = cpu, clock
        # macOS and Windows call every process running, so a second of idleness is sleep too.
        asleep = self.process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
        asleep |= clock > self._busy[1] + 1
        # After a long gap (we were busy, or the lid was shut), one look says little about it.
        passed = min(clock - self._clock, 4 * POLL) if waiting and asleep else 0.0
        self.seconds += max(cpu - self._cpu, passed)
        self._cpu, self._clock = cpu, clock

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for member in self._family:
            with suppress(psutil.NoSuchProcess):
                total += measure(member)
        return total

    def _excess(self) -> str:
        if len(self._family) > MOST_PROCESSES or self.process.num_threads() > MOST_THREADS:
            return "started too many processes or threads"
        if self._total(lambda member: member.memory_info().rss) > self._room:
            return f"used more than {self.limits.megabytes:,} MB of memory"
        written = 0
        if hasattr(self.process, "io_counters"):  # not on macOS
            counters = self.process.io_counters()
            written = max(counters.write_bytes, getattr(counters, "write_chars", 0))
        names = (name for _, *found in os.walk(self.folder) for group in found for name in group)
        if written > MOST_WRITTEN or any(islice(names, self._files, None)):
            return "wrote too much to disk"
        return ""
