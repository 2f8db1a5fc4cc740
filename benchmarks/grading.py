"""Time `logitkit grade` against `nbgrader autograde` with its default settings.

    python benchmarks/grading.py                # 200 submissions; lightest and heaviest assignment
    python benchmarks/grading.py --flat 2000    # time a submission and memory, at 200 and 2,000

The submissions are synthetic. Ours grades them all, damage included, and its time covers the
whole command: intake, feedback pages and reports too. The peer gets only undamaged ones, since
damage stops it or times it out.
"""

import argparse
import csv
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from logitkit.grading import commands
from logitkit.grading.course import Course
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.runner import Runner
from logitkit.grading.submission import assess

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "grading"))
from classroom import Work, hand_in  # noqa: E402

OURS = [sys.executable, "-c", "from logitkit.cli import app; app()"]
PEER = [sys.executable, "-m", "nbgrader"]

# One submission in five is damaged, in each of these ways in turn. One in 200 never ends.
DAMAGE = [
    lambda work, test: work.duplicate(test).bytes(),
    lambda work, test: work.delete(test).bytes(),
    lambda work, test: work.strip().bytes(),
    lambda work, test: work.extend("set-up", "import math").bytes(),
    lambda work, test: work.insert(test, "import os; os._exit(1)").bytes(),
    lambda work, test: work.insert(test, "%pip install seaborn").bytes(),
    lambda work, test: work.insert(test, "print('x' * 50_000_000)").bytes(),
    lambda work, test: work.bytes()[:5000],
]


def make_class(course: Path, name: str, size: int, folder: Path) -> list[str]:
    """Write the submissions. Return the students whose notebooks are undamaged."""
    rng, undamaged = random.Random(1), []
    for number in range(size):
        work = Work(course, name, f"student-{number:04}").solve()
        tests = work.ids("test")
        if number % 2:  # half the class gets one to three answers wrong
            for test in rng.sample(tests, rng.randint(1, 3)):
                asked = re.search(r'check\(\s*"(\w+)"', work.cells[work.at(test)]["source"])[1]
                work.extend(work.cells[work.at(test) - 1]["id"], f"{asked} = 0.123")
        if number % 200 == 104:
            work.insert(rng.choice(tests), "while True: pass").save(folder)
        elif number % 5 == 4:
            content = DAMAGE[number // 5 % len(DAMAGE)](work, rng.choice(tests))
            hand_in(folder, work.student, f"{name} (1).ipynb", content)
        else:
            work.save(folder)
            undamaged.append(work.student)
    return undamaged


def timed(command: list, folder: Path) -> tuple[float, float]:
    """Give the wall seconds, and the peak megabytes of the largest single process."""
    # Without compiled bytecode, imports are slow enough to flatter the ratio.
    env = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    peak, started = 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, *(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.5)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode(errors="replace"))
    return time.perf_counter() - started, peak / 2**20


def ours(template: Path, name: str, size: int, scratch: Path) -> tuple[float, float, dict]:
    """Give seconds a submission, peak megabytes, and the scores of undamaged work."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(template, folder / "course")
    undamaged = make_class(template, name, size, folder / "class")
    seconds, peak = timed([*OURS, "grade", name, "class", "--course", "course"], folder)
    with (folder / f"course/grades/{name}.csv").open(encoding="utf-8", newline="") as file:
        scores = {row["student"]: row["score"] for row in csv.DictReader(file)}
    shutil.rmtree(folder)
    return seconds / size, peak, {student: float(scores[student]) for student in undamaged}


def peer(template: Path, name: str, size: int, scratch: Path) -> tuple[float, dict]:
    """Give seconds a submission and the scores, for the class's first undamaged notebooks."""
    course = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(template / "source" / name, course / "source" / name)
    timed([*PEER, "generate_assignment", name], course)
    students = make_class(template, name, 2 * size, course / "class")[:size]
    for student in students:
        shutil.copytree(course / "class" / student, course / "submitted" / student / name)
    seconds, _ = timed([*PEER, "autograde", name], course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        return seconds / size, {s: book.find_submission(name, s).score for s in students}


def by_weight(template: Path, scratch: Path) -> list[str]:
    """Order the assignments by the time that grading their solution takes."""
    course = Course.open(shutil.copytree(template, scratch / "weighing"))
    seconds = {}
    with Runner(course.settings) as runner:
        for name in sorted(path.name for path in (template / "source").iterdir()):
            work = Work(template, name, "student").solve()
            path = work.save(scratch / "weighed")
            with Ledger(course, name) as ledger:
                for _ in range(2):  # the first also waits for the warm parent
                    started = time.perf_counter()
                    assess(ledger.master, runner, "student", {path.name: path})
                    seconds[name] = time.perf_counter() - started
    return sorted(seconds, key=seconds.__getitem__)


def compare(template: Path, names: list[str], size: int, sample: int, scratch: Path) -> None:
    print(f"| Assignment | Class of {size} | Ours, each | nbgrader, each | Ratio | Same scores |")
    print("|---|---|---|---|---|---|")
    for name in names:
        peer(template, name, 1, scratch)  # untimed: it compiles bytecode and fills caches
        ours(template, name, 1, scratch)
        each, _, scores = ours(template, name, size, scratch)
        theirs, expected = peer(template, name, sample, scratch)
        same = sum(scores.get(student) == score for student, score in expected.items())
        print(
            f"| {name} | {each * size:.0f} s | {each:.2f} s | {theirs:.2f} s | "
            f"{theirs / each:.1f}x | {same} of {sample} |",
            flush=True,
        )
        if same < sample:
            sys.exit(f"The scores differ. Ours: {scores}. nbgrader's: {expected}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--size", type=int, default=200, help="submissions in the class")
    parser.add_argument("--peer", type=int, default=20, help="submissions that nbgrader grades")
    parser.add_argument("--flat", type=int, help="compare this size with --size, with no peer")
    parser.add_argument("--assignment", action="append", help="in place of the usual two")
    options = parser.parse_args()
    if options.peer > options.size * 0.8:
        parser.error("--peer must be at most four fifths of --size")
    with tempfile.TemporaryDirectory() as folder:
        scratch, template = Path(folder), Path(folder, "template")
        commands.init(ROOT, template)
        names = options.assignment
        if not names:
            lightest, *_, heaviest = by_weight(template, scratch)
            names = [lightest, heaviest]
        print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
        if not options.flat:
            return compare(template, names, options.size, options.peer, scratch)
        print(f"| Class for {names[0]} | Time a submission | Largest process |\n|---|---|---|")
        ours(template, names[0], 1, scratch)
        for size in (options.size, options.flat):
            each, peak, _ = ours(template, names[0], size, scratch)
            print(f"| {size:,} | {each:.2f} s | {peak:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
