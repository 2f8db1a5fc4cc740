"""Where a student stands: derived from the record each time, and never stored."""

from dataclasses import dataclass, field
from functools import cached_property

from logitkit.grading.record.attempts import Attempt
from logitkit.grading.record.marks import Mark
from logitkit.grading.submission import Answer, Outcome
from logitkit.practice.rubric import Item

GRADED, NEEDS_MARKING, COULD_NOT_GRADE = "graded", "needs marking", "could not grade"
NOT_HANDED_IN, NOT_GRADED_YET, EXCUSED = "not handed in", "not graded yet", "excused"


@dataclass(frozen=True)
class Question:
    """One question of one student: the grader's view of it, and what markers have said."""

    most: float
    answer: Answer
    mark: Mark  # on just this view; false if there is none
    earlier: Mark | None = None  # the last one on another view
    items: tuple[Item, ...] = ()
    is_test: bool = False
    library: tuple[Item, ...] = ()  # the reusable comments, which may add or take points

    @property
    def automatic(self) -> float | None:
        if not self.most:  # a question that was dropped
            return 0.0
        return None if self.answer.share is None else self.answer.share * self.most

    @cached_property
    def by_hand(self) -> float | None:
        return self.points(self.mark)

    def points(self, mark: Mark) -> float | None:
        return mark.points(self.items, sum(r.points for r in self.library if r.id in mark.remarks))

    def earlier_points(self) -> float | None:
        """Give what the earlier mark came to, out of the points that the question had then."""
        mark = self.earlier
        return None if not mark else self.points(mark) if mark.worth is None else mark.worth

    def said(self, mark: Mark) -> list[str]:
        """Give a mark's reusable comments, as they are worded now."""
        used = [remark for remark in self.library if remark.id in mark.remarks]
        counts = mark.score is None and mark.ticked is not None
        return [r.text + f" ({r.points:+g})" * bool(r.points and counts) for r in used]

    @cached_property
    def score(self) -> float | None:
        base = self.automatic if self.by_hand is None else self.by_hand
        return None if base is None else base + (self.mark.extra or 0)

    @property
    def comments(self) -> list[str]:
        return [*self.said(self.mark), *self.mark.comments.values()]

    @property
    def query(self) -> str:
        """Why a person must look at it, beyond its being written and unmarked."""
        if self.by_hand is None and (self.mark.score is not None or self.mark.ticked is not None):
            return "Its mark does not fit its points, or the rubric has gained or lost an item."
        if self.mark or not (self.most or (self.earlier and self.earlier.extra)):
            return ""
        if self.earlier and self.earlier.seen == self.answer.seen:
            return f"It was marked out of {self.earlier.most:g}, and is now worth {self.most:g}."
        if self.earlier:
            return "It has changed since you marked it."
        return self.answer.doubt

    @cached_property
    def is_final(self) -> bool:
        return self.score is not None and not self.query


@dataclass
class Standing:
    student: str
    name: str
    attempts: list[Attempt]
    attempt: Attempt | None = None  # the one that counts
    outcome: Outcome = field(default_factory=Outcome)
    fresh: bool = False  # whether that outcome is of this attempt, source and version
    questions: dict[str, Question] = field(default_factory=dict)
    note: Mark = field(default_factory=lambda: Mark("", 0))
    excused: bool = False
    late: bool = False
    penalty: float = 0.0

    @property
    def status(self) -> str:
        if self.excused:
            return EXCUSED
        if not self.fresh:
            return NOT_GRADED_YET if self.attempt else NOT_HANDED_IN
        if any(q.is_test and q.score is None for q in self.questions.values()):
            return COULD_NOT_GRADE
        return GRADED if all(q.is_final for q in self.questions.values()) else NEEDS_MARKING

    @property
    def earned(self) -> float:
        return sum(question.score or 0.0 for question in self.questions.values())

    @property
    def score(self) -> float | None:
        """The final score, or the points so far. Nothing else is ever made a number."""
        counts = self.status in (GRADED, NEEDS_MARKING)
        return round(self.earned - self.penalty, 6) if counts else None

    @property
    def marked(self) -> float:
        return sum(q.most for q in self.questions.values() if q.score is not None)

    @property
    def share(self) -> float | None:
        """That score, as a share of the points that have been marked."""
        return self.score / self.marked if self.marked and self.score is not None else None

    @property
    def attention(self) -> list[str]:
        """What the instructor should know, the most pressing first."""
        if self.excused:
            return []
        if self.status == NOT_GRADED_YET:
            return ["Not graded since it or the assignment changed: run `logitkit grade`."]
        lines = [self.outcome.problem] if self.status == COULD_NOT_GRADE else []
        for key, question in self.questions.items():
            verdict = question.answer.verdict
            if verdict and question.score is None:
                lines.append(f'Our check "{key}" failed: {verdict.detail[:200]}')
            if question.query:
                lines.append(f'"{key}": {question.query}')
        problems = self.attempt.problems if self.attempt else []
        return [
            line for line in [*lines, self._passed_over(), *problems, *self.outcome.flags] if line
        ]

    def _passed_over(self) -> str:
        """Speak up where the attempt that counts may not be the one that the instructor wants."""
        see = "See `logitkit attempts`."
        if not self.attempt:
            return f"Moodle holds only a draft, which does not count. {see}" * bool(self.attempts)
        number = self.attempts.index(self.attempt) + 1
        for later in self.attempts[number:]:
            if not later.is_before(self.attempt):
                what = (
                    "a draft" if later.draft else "another assignment" if later.foreign else "there"
                )
                return f"Attempt {number} counts, though a later one is {what}. {see}"
        by_hand = [a for a in self.attempts[: number - 1] if not (a.system or a.time)]
        if self.attempt.system and any(a.digest != self.attempt.digest for a in by_hand):
            return f"{self.attempt.system}'s file has replaced one that you gave by hand. {see}"
        return ""
