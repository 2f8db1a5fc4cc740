"""The instructor's view of a class: who needs attention, and what to teach again."""

from collections import Counter
from dataclasses import asdict
from statistics import fmean, median
from typing import Any

from logitkit.grading.master import points, role
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import COULD_NOT_GRADE, NOT_HANDED_IN, Standing
from logitkit.grading.reports.pages import TEMPLATES, number
from logitkit.practice.mistakes import OF_FORM

MOST_LINES = 15
WRONG_IDS = (
    "Most notebooks do not have the id that they were graded under, so these scores may be wrong. "
    "Check that the roster (see --id-column) or the folders give the ids that students typed."
)


def summary(ledger: Ledger, standings: list[Standing], left_out: list[str]) -> str:
    """A few lines for the terminal."""
    counts = Counter(standing.status for standing in standings)
    lines = [" ".join(f"{what.capitalize()}: {n}." for what, n in counts.items())]
    if scores := [s.score for s in standings if s.score is not None]:
        lines.append(
            f"Median score so far: {number(median(scores))} of {ledger.master.max_score:g}."
        )
    if sum(bool(s.outcome.id_note) for s in standings) > max(len(scores) / 2, 2):
        lines += ["", WRONG_IDS]
    groups = {
        "Needs your attention": [
            f"{s.student}: {'COULD NOT GRADE. ' * (s.status == COULD_NOT_GRADE)}"
            + " ".join(s.attention)
            for s in _needing_attention(standings)
        ],
        "Files left out": left_out,
    }
    for title, items in groups.items():
        if items:
            lines += ["", f"{title} ({len(items)}):", *(f"  {item}" for item in items[:MOST_LINES])]
            lines += ["  ... and the rest are in the report."] * (len(items) > MOST_LINES)
    for title, who in [
        ("Late", [s.student for s in standings if s.late]),
        ("Not handed in", [s.student for s in standings if s.status == NOT_HANDED_IN]),
    ]:
        if who:
            more = ", ..." * (len(who) > MOST_LINES)
            lines += ["", f"{title} ({len(who)}): {', '.join(who[:MOST_LINES])}{more}"]
    # File names and error messages are students' text, and must not steer the terminal.
    return "\n".join("".join(c if c.isprintable() else " " for c in line[:300]) for line in lines)


def page(ledger: Ledger, standings: list[Standing], left_out: list[str]) -> str:
    scores = [s.score for s in standings if s.score is not None]
    bands = Counter(min(int(10 * score / (ledger.master.max_score or 1)), 9) for score in scores)
    questions = [
        _question(ledger, key, title, standings) for key, title in ledger.master.titles.items()
    ]
    return TEMPLATES.get_template("overview.html").render(
        title=ledger.master.name,
        counts=Counter(standing.status for standing in standings),
        scores=scores,
        median=median(scores) if scores else None,
        max_score=ledger.master.max_score,
        bands=[bands[band] for band in range(10)],
        questions=sorted(questions, key=lambda q: 2 if q["rate"] is None else q["rate"]),
        attention=_needing_attention(standings),
        standings=standings,
        left_out=left_out,
    )


def _needing_attention(standings: list[Standing]) -> list[Standing]:
    flagged = [standing for standing in standings if standing.attention]
    return sorted(flagged, key=lambda standing: standing.status != COULD_NOT_GRADE)


def _question(ledger: Ledger, key: str, title: str, standings: list[Standing]) -> dict[str, Any]:
    cell = ledger.master.graded[key]
    theirs = {s.student: s.questions[key] for s in standings if s.fresh}
    marked = {student: q.score for student, q in theirs.items() if q.score is not None}
    verdicts = [asdict(q.answer.verdict) for q in theirs.values() if q.answer.verdict]
    named = {"wrong": "not_recognised", "unanswered": "no_answer"}
    wrong = [
        v | {"mistake": v["mistake"] or named[v["status"]]}
        for v in verdicts
        if v["status"] in named
    ]
    # These messages quote one student's work, so none of them speaks for the others.
    personal = {*OF_FORM, *named.values(), "code_failed"}
    messages = {v["mistake"]: v["message"] for v in wrong if v["mistake"] not in personal}
    share = [mark / points(cell) for mark in marked.values()] if points(cell) else []
    return {
        "title": title,
        "key": key,
        "guide": ledger.master.rubrics[key].guide if role(cell) != "test" else None,
        "section": next((v["section"] for v in verdicts if v["section"]), ""),
        "n": len(marked),
        "rate": fmean(share) if share else None,
        "mistakes": [
            (name.replace("_", " ").capitalize(), n, messages.get(name, ""))
            for name, n in Counter(v["mistake"] for v in wrong).most_common(4)
        ],
    }
