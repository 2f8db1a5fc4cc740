"""The chapters' "Your turn" checks. Each chapter keeps its keys in a module here."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from logitkit.practice.form import Form
from logitkit.practice.key import Key
from logitkit.practice.question import Question
from logitkit.practice.turns import names
from logitkit.practice.verdict import Verdict

names.watch()


@dataclass(frozen=True)
class Turn:
    """One exercise: its form, its section, and the function that makes its key."""

    form: Form
    section: str
    key: Callable[..., Key]

    def judge(self, value: Any, *given: Any) -> Verdict:
        """Mark an answer, computing the key from the data or model that is given."""
        form = self.form.prepared(lambda inputs: inputs(*given))
        question = Question(self.key.__name__, form, self.section)
        verdict = question.judge(question.record(value), lambda: self.key(*given))
        if verdict.status == "right":
            return replace(verdict, message=question.advice(value))
        if verdict.status == "wrong" and verdict.mistake is None:
            verdict = question.objection(value, question.record(value)) or verdict
            return replace(verdict, message=f"{verdict.message} {form.tolerance()}".strip())
        return verdict


def turn(form: Form, section: str) -> Callable[[Callable[..., Key]], Turn]:
    """Decorate a function that returns a `Key` and has the name that the reader must define."""
    return lambda key: Turn(form, section, key)


def check(chapter: int, name: str, *given: Any) -> Verdict:
    """Check your answer to a "Your turn" exercise. It never stops the notebook.

    Names that the notebook had before this cell get their values back when the cell ends.

    Parameters
    ----------
    chapter
        The chapter's number.
    name
        The name of the variable or function that holds your answer.
    *given
        The data or model that the exercise is about.
    """
    caller = sys._getframe(1)
    value = caller.f_locals.get(name, caller.f_globals.get(name))
    try:
        exercise = getattr(import_module(f"{__name__}.chapter_{chapter:02d}"), name)
        return exercise.judge(value, *given)
    except Exception as error:
        return Verdict.fault(name, error)
