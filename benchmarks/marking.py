"""Time the marking of one student, set-up included: all right, and with three wrong answers.

    python benchmarks/marking.py [SOLUTIONS]

The wrong answers are drawn from the model-written development set. Five in six are untidy, so
most need a search.
"""

import contextlib
import io
import random
import sys
import time
from pathlib import Path
from statistics import fmean

from feedback import HERE, answered, load, parts

from logitkit.practice.marking import Marker


def seconds(set_up, tests, student, records):
    start = time.process_time()
    marker = Marker(set_up, student)
    for cell in tests.values():
        marker.mark(cell, records)
    return time.process_time() - start


def main():
    solutions = Path(sys.argv[1]) if sys.argv[1:] else HERE.parent / "solutions"
    routes, chooser, times = load("routes"), random.Random(0), []
    for assignment, answers in load("development").items():
        set_up, given, tests = parts(solutions / assignment)
        for student in ["t0", "t1", "t2"]:
            marker, names, right = Marker(set_up, student), {"student_id": student}, {}
            with contextlib.redirect_stdout(io.StringIO()):
                exec(given, names)
            for name, cell in tests.items():
                marker.mark(cell, {})
                form = marker.work.questions[name].form
                right[name] = {"value": marker.work.keys[name]().right_answers(form)[0]}
            wrong = dict(right)
            for name in chooser.sample(sorted(answers), 3):
                _, _, *edits = chooser.choice(answers[name])
                value = answered(name, edits, routes[assignment], tests[name], names)
                wrong[name] = marker.work.questions[name].record(value)
            times.append([seconds(set_up, tests, student, records) for records in (right, wrong)])
    right, wrong = (1000 * fmean(column) for column in zip(*times, strict=True))
    print(f"All right: {right:.0f} ms. Three wrong: {wrong:.0f} ms.")


if __name__ == "__main__":
    main()
