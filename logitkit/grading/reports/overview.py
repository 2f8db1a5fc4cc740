"""The instructor's view of a class: whom to write to, and what to teach again."""

import math
from collections import Counter
from statistics import median

from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.standing import COULD_NOT_GRADE, NOT_HANDED_IN, Standing
from logitkit.grading.reports import alike, findings
from logitkit.grading.reports.pages import TEMPLATES, number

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
    master, behind = ledger.master, ledger.course.settings.behind
    counted = [standing for standing in standings if standing.share is not None]
    questions = [findings.of_question(master, key, standings) for key in master.graded]
    by_status = {
        status: [s for s in standings if s.status == status]
        for status in (COULD_NOT_GRADE, NOT_HANDED_IN)
    }
    low = [s for s in counted if round(100 * (s.share or 0), 6) < behind]
    return TEMPLATES.get_template("overview.html").render(
        master=master,
        heading=findings.heading,
        people={person.id: person for person in ledger.students.everyone()},
        counts=Counter(standing.status for standing in standings),
        percents=[100 * (standing.share or 0) for standing in counted],
        behind=behind,
        ungraded=by_status[COULD_NOT_GRADE],
        absent=by_status[NOT_HANDED_IN],
        extended=[s.student for s in by_status[NOT_HANDED_IN] if ledger.extension(s.student)],
        low=[(s, findings.troubles(s)) for s in sorted(low, key=lambda s: s.share or 0)],
        questions=sorted(questions, key=lambda q: math.inf if q.rate is None else q.rate),
        alike=alike.written(ledger, counted) + alike.wrong(master, counted),
        attention=[s for s in standings if s.attention and s.status != COULD_NOT_GRADE],
        standings=standings,
        left_out=left_out,
    )


def _needing_attention(standings: list[Standing]) -> list[Standing]:
    flagged = [standing for standing in standings if standing.attention]
    return sorted(flagged, key=lambda standing: standing.status != COULD_NOT_GRADE)
