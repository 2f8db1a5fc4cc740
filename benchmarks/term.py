"""Time `logitkit term` on a synthetic term.

    python benchmarks/term.py                 # 200 students, 13 assignments and two exams
    python benchmarks/term.py --keep COURSE   # and leave the course there, to look at its pages

The assignments are the course's own. Their results are drawn at random and put straight into the
record, since `logitkit term` runs no notebook. nbgrader has no totals with weights to compare.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from logitkit import paths
from logitkit.grading import commands, files
from logitkit.grading.course import CONFIG, Course
from logitkit.grading.master import Cell, role
from logitkit.grading.record.attempts import Attempt
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.marks import Mark
from logitkit.grading.record.students import Person
from logitkit.grading.submission import Answer, Outcome
from logitkit.grading.term import papers
from logitkit.practice.mistakes import GENERAL
from logitkit.practice.verdict import Verdict

ROOT = Path(__file__).resolve().parents[1]
TERM = [sys.executable, "-c", "from logitkit.cli import app; app()", "term", "--course"]
SETTINGS = """
c.Term.groups = {
    "Homework": {"items": ["[0-9]*"], "weight": 60, "drop_lowest": 2},
    "Exams": {"items": ["midterm", "final"], "weight": 40},
}
"""


def answer(cell: Cell, seen: str, skill: float, rng: random.Random) -> Answer:
    if role(cell) != "test":
        return Answer(seen)
    own = random.Random(cell["source"])  # a question has its own difficulty and its own mistakes
    section = "".join(re.findall(r'section="([\d.]+)"', cell["source"])[:1])
    if rng.random() < skill ** own.uniform(0.3, 2):
        return Answer(seen, share=1.0, verdict=Verdict("x", "right", section=section))
    mistake = rng.choice(own.sample(sorted(GENERAL), 3))
    return Answer(seen, [], 0.0, Verdict("x", "wrong", GENERAL[mistake], mistake, section))


def hand_in(ledger: Ledger, student: str, skill: float, rng: random.Random) -> None:
    """Record an attempt with its result, and a mark on each written answer."""
    master = ledger.master
    attempt = ledger.attempts.add(student, Attempt("synthetic"), {"work.ipynb": (b"{}", 0)})
    answers = {
        key: answer(cell, files.digest([master.name, key, student]), skill, rng)
        for key, cell in master.graded.items()
    }
    ledger.store(attempt, ledger.inputs(student), Outcome(answers), master.cells)
    standing = ledger.standing(student)
    for key, rubric in master.rubrics.items():
        met = [item.id for item in rubric.items if rng.random() < skill]
        ledger.give(
            standing,
            key,
            Mark(
                answers[key].seen,
                rubric.points,
                ticked=met,
                offered=[item.id for item in rubric.items],
            ),
        )


def make_term(scratch: Path, root: Path, size: int, assignments: int) -> None:
    for number, origin in enumerate(islice(cycle(paths.sources(ROOT).values()), assignments), 1):
        shutil.copytree(origin, scratch / "solutions" / f"{number:02}{origin.name[2:]}")
    commands.init(scratch, root)
    with (root / CONFIG).open("a", encoding="utf-8") as file:
        file.write(SETTINGS)
    course, rng = Course.open(root), random.Random(1)
    people = [
        Person(f"s{n:04}", "", "Student", f"Number {n}", f"s{n:04}@example.org")
        for n in range(size)
    ]
    skills = {person.id: rng.betavariate(9, 2) for person in people}
    for name in course.assignments():
        with Ledger(course, name) as ledger, ledger.db.transaction():
            ledger.students.enrol(people)
            for n, (student, skill) in enumerate(skills.items()):
                skills[student] *= 0.9 if n % 40 == 0 else 1  # a few fade
                if rng.random() > 0.25 * (1 - skill) ** 2:
                    hand_in(ledger, student, skill, rng)
    for exam in ("midterm", "final"):
        marks = {s: round(50 * skill * rng.uniform(0.85, 1)) for s, skill in skills.items()}
        papers.record(course, exam, marks, 50)


def seconds(root: Path) -> float:
    started = time.perf_counter()
    subprocess.run([*TERM, str(root)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--size", type=int, default=200, help="students in the class")
    parser.add_argument("--assignments", type=int, default=13)
    parser.add_argument("--keep", type=Path, help="a new folder for the course")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = options.keep or Path(folder, "course")
        make_term(Path(folder), root, options.size, options.assignments)
        print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}", flush=True)
        print(f"With every student's feedback to write too: {seconds(root):.1f} s", flush=True)
        print(f"The term alone, best of 3: {min(seconds(root) for _ in range(3)):.1f} s")


if __name__ == "__main__":
    main()
