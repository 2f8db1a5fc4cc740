"""Answers as people type them, each with what the notebook's check says of it.

As a program, this prints them for every exercise of the course in the folder that it is given.
"""

import json
import sys
from dataclasses import replace
from functools import wraps
from itertools import permutations
from pathlib import Path

import numpy as np


def judged(turn, *given):
    """List [typed numbers, status, mistake, message]: right, mistaken, rounded, near and wild."""
    form, key, rng = turn.form, turn.key(*given), np.random.default_rng(0)
    turn = replace(turn, key=wraps(turn.key)(lambda: key))
    known = [value for value, _ in key.known_mistakes(form).values()]
    targets = np.array([np.ravel(x) for x in [*key.right_answers(form), *known]])
    size = targets.shape[1]
    answers = [*permutations(targets[0]), *(np.full(size, x) for x in (0, 1, -1, 2.5, 1e12))]
    for target in targets:
        tolerance = np.maximum(form.within, form.relative * np.abs(target))
        answers += [target, target + tolerance, target - tolerance]
        answers += [target.round(digits) for digits in range(8)]
        for _ in range(15):
            # Each number may come from a different mistake.
            other = targets[rng.integers(len(targets))]
            mixed = np.where(rng.random(size) < 0.8, target, other)
            moved = mixed + tolerance * rng.normal(size=size) * 10.0 ** rng.integers(-3, 3)
            answers.append(moved.round(rng.integers(1, 9)))
    rows = [[float(x) for x in answer] for answer in answers]
    verdicts = map(turn.judge, rows)
    return [[row, v.status, v.mistake, v.message] for row, v in zip(rows, verdicts, strict=True)]


if __name__ == "__main__":
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()

    from logitkit.building import rehearsal, site, verdict_table
    from logitkit.practice import Number

    verdict_table.table = lambda turn, *given: (
        isinstance(turn.form, Number) and judged(turn, *given)
    )
    found = {
        f"{chapter.name}/{name}": answers
        for chapter in site.read_chapters(Path(sys.argv[1]))
        for _, name, answers, _ in rehearsal._run(chapter, shell)
        if answers
    }
    print(json.dumps(found))
