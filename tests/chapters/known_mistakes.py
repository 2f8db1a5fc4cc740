"""Try an exercise's known mistakes on its check. This is imported inside a chapter's kernel."""

import json
from dataclasses import replace
from functools import wraps
from importlib import import_module

import numpy as np


def check(chapter, name, *given):
    """Take the arguments of `practice.check`, and see that each mistake draws its own message.

    Print the numbers that make up the right answer, if it is made of numbers.
    """
    turn = getattr(import_module(f"logitkit.practice.turns.chapter_{chapter:02d}"), name)
    key = turn.key(*given)
    turn = replace(turn, key=wraps(turn.key)(lambda *_: key))  # some keys take a while to compute
    form = turn.form.prepared(lambda inputs: inputs(*given))
    assert key.known_mistakes(form), f"{name} has no known mistake"
    for mistake, (wrong, _) in key.mistakes.items():
        verdict = turn.judge(wrong, *given)
        assert verdict.mistake == mistake, f"{name}: {mistake} draws {verdict}"
    numeric = not callable(key.expected) and not isinstance(key.expected, str)
    print(json.dumps(np.ravel(key.expected).tolist() if numeric else []))
