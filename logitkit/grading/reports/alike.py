"""Answers that several students share, where chance and a common slip do not explain it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from math import comb

from logitkit.grading.master import Master
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import Question, Standing
from logitkit.grading.reports import findings

FEWEST_WORDS = 12  # many people write the same short sentence
FEWEST_DIGITS = 3  # many people guess 0.5
MOST_BY_CHANCE = 0.2  # the groups like it that chance may be expected to make on one question


@dataclass(frozen=True)
class Shared:
    title: str  # the question's
    what: str
    text: str
    students: list[str]
    right_for: list[str]  # those on whose sample this wrong answer is the right one


def written(ledger: Ledger, standings: list[Standing]) -> list[Shared]:
    """Find the same words in the same order. Code is left out: right code looks alike."""
    master, found = ledger.master, []
    given = " ".join(_words("\n".join(cell["source"] for cell in master.cells)))
    for key in (key for key in master.rubrics if master.graded[key]["cell_type"] == "markdown"):
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for standing in standings:
            cells = ledger.view(standing.questions[key].answer.seen)
            text = "\n\n".join(c["source"] for c in cells if c["cell_type"] == "markdown")
            text = re.sub(r"base64,[A-Za-z0-9+/=]+", "", text)
            if len(words := _words(text)) >= FEWEST_WORDS:
                groups[" ".join(words)][standing.student] = text
        for words_used, texts in groups.items():
            if len(texts) > 1 and words_used not in given:
                numbers = {tuple(re.findall(r"\d+", text)) for text in texts.values()}
                what = "the same words" + ", with other numbers" * (len(numbers) > 1)
                found.append(Shared(master.titles[key], what, [*texts.values()][0], [*texts], []))
    return found


def wrong(master: Master, standings: list[Standing]) -> list[Shared]:
    """Find precise wrong answers that no known mistake gives, and that someone else has too.

    Each student has their own sample, so even the same slip should give each another number.
    How often two samples give one number is seen from how often two right answers are equal.
    On a question that is the same for everyone they always are, and nothing is odd.
    """
    found = []
    for key in master.graded:
        right: dict[str, list[str]] = defaultdict(list)
        odd: dict[str, list[str]] = defaultdict(list)
        theirs = {standing.student: standing.questions[key] for standing in standings}
        for student, question in theirs.items():
            if question.is_test and question.answer.share == 1:
                right[question.answer.value].append(student)
            elif _is_odd(question):
                odd[question.answer.value].append(student)
        n_right, n_odd = (sum(map(len, groups.values())) for groups in (right, odd))
        ties = sum(comb(len(same), 2) for same in right.values()) / max(comb(n_right, 2), 1)
        for value, students in odd.items():
            size, owners = len(students), right.get(value, [])
            # These are the expected numbers of such groups, if every tie were chance.
            among_wrong = comb(n_odd, min(size, 20)) * ties ** (min(size, 20) - 1)
            owners = owners if n_odd * n_right * ties < MOST_BY_CHANCE else []
            if owners or (size > 1 and among_wrong < MOST_BY_CHANCE):
                what = "the same wrong answer" if size > 1 else "a wrong answer"
                text = theirs[students[0]].answer.text
                found.append(Shared(master.titles[key], what, text, students, owners))
    return sorted(found, key=lambda shared: len(shared.students))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def _is_odd(question: Question) -> bool:
    named = findings.mistakes(question).keys() - {findings.NOT_RECOGNISED, "out_of_range"}
    if question.answer.share != 0 or (named and not findings.is_unsure(question)):
        return False
    numbers = re.findall(r"\d[\d.]*", question.answer.text)
    return any(len(n.replace(".", "").strip("0")) >= FEWEST_DIGITS for n in numbers)
