"""The right answer to a question, and the wrong answers that we know how to explain."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from logitkit.errors import LogitkitError, suggestion
from logitkit.practice.form import Form
from logitkit.practice.functions import Function
from logitkit.practice.mistakes import GENERAL
from logitkit.practice.verdict import Unreadable


class Key:
    """The expected answer and the known mistakes. For a `Function`, each is a function.

    Parameters
    ----------
    expected
        The right answer.
    also
        Other right answers, as from another valid method or a near-tie.
    follows
        A function whose parameters are named after earlier questions. A student who made a
        recognised mistake in one of those is also right with what this returns from their answers.
    ignore
        Names of general mistakes that make no sense for this question.
    otherwise
        What to say of a wrong answer that nothing else explains, such as "Check your seed."
    **mistakes
        `name=(wrong answer, message)`, or `name=wrong answer` for a name in `mistakes.GENERAL`.
        Those that follow from the kind of quantity alone need no mention. A wrong answer that is
        slow to work out may be given as `lambda: ...`, which is called only after a miss.

    Examples
    --------
    >>> from logitkit.practice import OddsRatio
    >>> key = Key(6.0, risk_ratio_for_odds_ratio=2.0)
    >>> list(key.known_mistakes(OddsRatio()))[:3]
    ['risk_ratio_for_odds_ratio', 'not_exponentiated', 'reversed_groups']
    """

    def __init__(
        self,
        expected: Any,
        *,
        also: Iterable = (),
        follows: Callable | None = None,
        ignore: Iterable[str] = (),
        otherwise: str = "",
        **mistakes: Any,
    ) -> None:
        self.expected, self.also, self.follows = expected, list(also), follows
        self.ignore, self.otherwise = set(ignore), otherwise
        self.mistakes = {name: _worded(name, mistake) for name, mistake in mistakes.items()}

    @classmethod
    def best(
        cls, scores: Mapping, *, within: float, lowest: bool = False, **mistakes: Any
    ) -> "Key":
        """Expect the option with the highest score, and accept any other `within` of it.

        Examples
        --------
        >>> key = Key.best({"a": 0.70, "b": 0.7004, "c": 0.6}, within=0.001)
        >>> key.expected, key.also
        ('b', ['a'])
        """
        scores = dict(scores)
        first, *others = sorted(scores, key=scores.__getitem__, reverse=not lowest)
        tied = [option for option in others if abs(scores[option] - scores[first]) <= within]
        return cls(first, also=tied, **mistakes)

    def right_answers(self, form: Form) -> list:
        """List the accepted answers as plain values, the expected one first."""
        return [form.take(answer) for answer in [self.expected, *self.also]]

    def known_mistakes(self, form: Form) -> dict[str, tuple[Any, str]]:
        """Give each mistake's plain value and message, the question's own first."""
        known = {}
        for name, (wrong, message) in self.mistakes.items():
            try:
                if callable(wrong) and not isinstance(form, Function):
                    wrong = wrong()
                    self.mistakes[name] = (wrong, message)
                known[name] = (form.take(wrong), message)
            except Unreadable as problem:
                # On some samples a mistake leads to no number, and the student is told just that.
                if problem.mistake != "not_a_number":
                    raise
        for name, wrong in form.slips(form.take(self.expected)).items():
            if name not in self.ignore:
                known.setdefault(name, (wrong, GENERAL[name]))
        return known


def _worded(name: str, mistake: Any) -> tuple[Any, str]:
    if isinstance(mistake, tuple) and len(mistake) == 2 and isinstance(mistake[1], str):
        return mistake
    if name not in GENERAL:
        raise LogitkitError(
            f'"{name}" is not a general mistake, so write {name}=(wrong answer, "message"). '
            + suggestion(name, GENERAL)
        )
    return mistake, GENERAL[name]
