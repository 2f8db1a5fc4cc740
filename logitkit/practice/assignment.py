"""The `work` object of an assignment notebook."""

import builtins
import json
import os
import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from logitkit.practice import diagnosis
from logitkit.practice.form import Form
from logitkit.practice.key import Key
from logitkit.practice.quantities import Number
from logitkit.practice.question import Question
from logitkit.practice.samples import draw, normalise_id, shuffled
from logitkit.practice.verdict import CheckFailed, Verdict, unquoted

NO_ID = (
    "You have not entered your student id, so this is not your own sample and its numbers will "
    "be marked wrong. Type your id in the first code cell, then run the notebook from the top."
)
STALE_ID = (
    'Your id is now "{now}", but the data is still the sample for {then}. Run the set-up cell '
    "again, and every cell after it."
)


@dataclass(frozen=True)
class Grader:
    """What a grader asks of the assignments in its process: see `logitkit.practice.marking`."""

    student_id: str
    send: Callable[[str], object] | None = None
    trusted: bool = False


class Assignment:
    """One student's copy of an assignment: their sample, their answers and the verdicts.

    Parameters
    ----------
    name
        The assignment's folder name.
    student_id
        The id that the student typed. In grading, the id that the work was handed in under
        takes its place.

    Examples
    --------
    >>> work = Assignment("01_odds", "AB0123")
    >>> len(work.sample(pd.DataFrame({"x": range(100)}), 30))
    30
    """

    grader: ClassVar[Grader | None] = None

    def __init__(self, name: str, student_id: object) -> None:
        self.name, self.typed_id = name, normalise_id(student_id)
        self._grader = Assignment.grader or _nbgrader(name)
        self.student_id = normalise_id(self._grader.student_id) if self._grader else self.typed_id
        self.questions: dict[str, Question] = {}
        self.records: dict[str, Any] = {}
        self.keys: dict[str, Callable[[], Key]] = {}
        self.verdicts: dict[str, Verdict] = {}
        self._set_up: dict[str, Any] = {}
        self._sound: dict[str, Any] = {}
        self._current = ""
        self._tutor: Any = None  # for a learner with the solutions: see `practice.alone`
        self._trusted = bool(self._grader and self._grader.trusted)
        self._send(typed_id=self.typed_id[:200])

    def sample(
        self, data: pd.DataFrame, n: int, until: Callable[[pd.DataFrame], bool] | None = None
    ) -> pd.DataFrame:
        """Draw this student's n rows, in shuffled order and numbered from 0.

        The draw is repeated until `until(rows)` is true, which is how an author makes sure that
        the questions have clear answers for ids that nobody has tried.
        """
        return draw(data, n, until, self.name, self.student_id)

    def pick(self, what: str, options: Sequence) -> Any:
        """Choose one of the options for this student. Picks for different `what` are unrelated."""
        return options[shuffled(len(options), self.name, self.student_id, "pick", what)[0]]

    def ready(self) -> None:
        """End the set-up cell: keep its names as they are now, for the hidden tests to use."""
        self._set_up = _copied(sys._getframe(1).f_globals)
        self._say(f'Ready, with the sample for "{self.student_id}".' if self.student_id else NO_ID)
        if not self._grader:
            from logitkit.practice import alone

            self._tutor = alone.find_tutor(self, self._set_up)

    def model_answers(self) -> None:
        """Show the written questions' model answers for this sample, if the solutions are here."""
        if not self._grader:
            from logitkit.practice import alone

            alone.show_model_answers(self, self._tutor)

    def check(self, name: str, form: Form, section: str) -> None:
        """Record the variable or function called `name`, and say whether it could be right."""
        self._current = name
        self.verdicts.pop(name, None)
        self._check_id(sys._getframe(1).f_globals)
        try:
            question = self.questions[name] = Question(name, form.prepared(self._call), section)
            if self._trusted:
                return
            value = sys._getframe(1).f_globals.get(name)
            self.records[name] = question.record(value)
            self._send(question=name, record=self.records[name])
            if self._grader:
                return  # the hidden part comes next, and can name the mistake more exactly
            if self._tutor and self._tutor.show_verdict(name):
                return
            objection = question.objection(value, self.records[name])
            advice = "" if objection else question.advice(value)
        except Exception as error:
            raise CheckFailed(Verdict.fault(name, error)) from error
        if not self.student_id:
            self._say(NO_ID)
        if objection:
            raise CheckFailed(objection)
        accepted = f"`{name}` has the right form. Whether it is right is decided in grading."
        self._say(" ".join(filter(None, [accepted, form.tolerance(), advice])))

    def _check_id(self, names: dict[str, Any]) -> None:
        """Refuse to check answers from a sample that was drawn before the id was corrected."""
        then, now = (normalise_id(found.get("student_id")) for found in (self._set_up, names))
        if not self._grader and then == self.typed_id != now and "student_id" in self._set_up:
            message = STALE_ID.format(now=now, then=f'"{then}"' if then else "no id")
            raise CheckFailed(Verdict(self._current, "unanswered", message))

    def mark(self, key: Callable[[], Key]) -> None:
        """Decorate the hidden function that returns the `Key` to the question just checked."""
        name = self._current
        self.keys[name] = lambda: self._call(key)
        question, record = self.questions[name], self.records.get(name)
        search = diagnosis.searcher(key, lambda: _copied(self._scope(key)))
        verdict, is_sound = question.assess(record, self.keys[name], self._sound, search)
        self.verdicts[name] = verdict
        self._sound.pop(name, None)
        if is_sound:
            answer = question.read(record)
            is_array = isinstance(question.form, Number) and isinstance(answer, list)
            self._sound[name] = np.array(answer) if is_array else answer
        if verdict.status != "right" and not self._trusted:
            raise CheckFailed(verdict)
        self._say(repr(verdict))

    def _call(self, function: Any) -> Any:
        """Call a function among the set-up cell's names, out of reach of the student's."""
        return _moved(function, self._scope(function))()

    def _scope(self, function: Any) -> dict[str, Any]:
        helpers = {
            name: value
            for name, value in self._set_up.items()
            if isinstance(value, FunctionType) and value.__globals__ is function.__globals__
        }
        # Each call gets its own copy of the data that it mentions, and so could change.
        mentioned = set().union(*(_names(f.__code__) for f in [function, *helpers.values()]))
        own = _copied({name: self._set_up[name] for name in mentioned & self._set_up.keys()})
        scope = self._set_up | own | {"__builtins__": builtins}
        scope.update({name: _moved(helper, scope) for name, helper in helpers.items()})
        return scope

    def _say(self, text: str) -> None:
        if not self._trusted:
            print(unquoted(text))

    def _send(self, **event: Any) -> None:
        if self._grader and self._grader.send:
            self._grader.send(json.dumps(event))


def _moved(f: FunctionType, scope: dict[str, Any]) -> FunctionType:
    """Copy a function, so that it looks up its names in this scope."""
    copy = FunctionType(f.__code__, scope, f.__name__, f.__defaults__, f.__closure__)
    copy.__kwdefaults__ = f.__kwdefaults__
    return copy


def _names(code: CodeType) -> set[str]:
    """Find the names that some code looks up, in its inner functions too."""
    inner = (_names(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def _copied(names: dict[str, Any]) -> dict[str, Any]:
    """Copy a namespace and the data in it, without IPython's history."""
    data = pd.DataFrame | pd.Series | np.ndarray | list | dict | set
    return {
        name: deepcopy(value) if isinstance(value, data) else value
        for name, value in names.items()
        if not name.startswith("_") and name not in ("In", "Out")
    }


def _nbgrader(assignment: str) -> Grader | None:
    """Find whose work `nbgrader autograde` is running: it runs in STUDENT/ASSIGNMENT."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde" and Path.cwd().name == assignment:
        return Grader(Path.cwd().parent.name)
    return None
