"""One question: record an answer as plain data, then judge the record."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from logitkit.practice import diagnosis
from logitkit.practice.form import Form, is_blank
from logitkit.practice.functions import Function
from logitkit.practice.key import Key
from logitkit.practice.mistakes import OF_FORM
from logitkit.practice.verdict import Status, Unreadable, Verdict

_FOLLOWS = "It follows from your earlier answer, mistake and all."


@dataclass(frozen=True)
class Question:
    """The name that the student must define, its form, and the section that teaches it."""

    name: str
    form: Form
    section: str

    def record(self, value: Any) -> dict[str, Any]:
        """Reduce an answer to data that JSON can hold: its value, its problem, or nothing."""
        if is_blank(value):
            return {}
        try:
            with warnings.catch_warnings(action="ignore"):
                return {"value": self.form.take(value)}
        except NotImplementedError:
            return {}
        except Unreadable as problem:
            return {"problem": str(problem), "mistake": problem.mistake}

    def read(self, record: Any) -> Any:
        """Give a record's plain value, or the verdict on a record that has none.

        A record may come from a student's process, so nothing about it is taken on trust.
        """
        if not isinstance(record, dict) or not record.keys() & {"value", "problem"}:
            return self._verdict("unanswered", f"Write `{self.name}` in its cell, and run it.")
        if "problem" in record:
            mistake = record["mistake"] if record.get("mistake") in OF_FORM else "wrong_form"
            return self._verdict("wrong", str(record["problem"])[:600], mistake)
        try:
            return self.form.plain(record["value"])
        except Unreadable as problem:
            return self._verdict("wrong", str(problem), problem.mistake)

    def objection(self, value: Any, record: Any) -> Verdict | None:
        """Say what is wrong with an answer, as far as can be told without the key."""
        answer = self.read(record)
        if isinstance(answer, Verdict):
            return answer
        try:
            if isinstance(self.form, Function):
                with warnings.catch_warnings(action="ignore"):
                    self.form.try_example(value)
        except Unreadable as problem:
            return self._verdict("wrong", str(problem), problem.mistake)
        reason = self.form.impossible(answer)
        return self._verdict("wrong", reason, "out_of_range") if reason else None

    def advice(self, value: Any) -> str:
        """Remark on a readable answer in a way that costs no points."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.form.advice(value)
        except Unreadable:  # a function that worked once and not again
            return ""

    def judge(
        self, record: Any, make_key: Callable[[], Key], earlier: Mapping[str, Any] | None = None
    ) -> Verdict:
        """Mark a record: its form first, then against the right answer, then the known mistakes.

        `earlier` holds the answers that may be carried forward into this one.
        """
        return self.assess(record, make_key, earlier or {})[0]

    def assess(
        self,
        record: Any,
        make_key: Callable[[], Key],
        earlier: Mapping[str, Any],
        search: diagnosis.Searcher | None = None,
    ) -> tuple[Verdict, bool]:
        """Judge a record, and say whether later questions may build on its answer.

        They may if it is right, or wrong in a way that the key lists. Carrying any wrong answer
        forward would give points for a neighbour's numbers. `search` is for a personal sample.
        """
        try:
            answer = self.read(record)
            if isinstance(answer, Verdict):
                return answer, False
            with warnings.catch_warnings(action="ignore"):
                form, key = self.form, make_key()
                right = key.right_answers(form)
                if any(form.agree(answer, accepted) for accepted in right):
                    return self._verdict("right", ""), True
                if key.follows and self._follows(answer, key.follows, earlier):
                    return self._verdict("right", _FOLLOWS), True
                cause = diagnosis.explain(form, answer, right[0], key, search)
                verdict = self._verdict("wrong", cause.message, cause.name)
                return replace(verdict, causes=cause.each, hedged=cause.hedged), cause.is_listed
        except Exception as error:
            return Verdict.fault(self.name, error), False

    def _follows(self, answer: Any, follows: Callable, earlier: Mapping[str, Any]) -> bool:
        names = inspect.signature(follows).parameters
        if not names.keys() <= earlier.keys():
            return False
        try:
            carried = self.form.take(follows(*(earlier[name] for name in names)))
        except (Unreadable, ArithmeticError):  # the earlier mistake leads to no number
            return False
        return self.form.agree(answer, carried)

    def _verdict(self, status: Status, message: str, mistake: str | None = None) -> Verdict:
        return Verdict(self.name, status, message, mistake, self.section)
