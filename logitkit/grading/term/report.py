"""A term as a sheet, and as one page: who is falling behind, and which ideas keep failing."""

import math
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import pandas as pd

from logitkit.grading.record.standing import GRADED
from logitkit.grading.reports import findings
from logitkit.grading.reports.pages import TEMPLATES, number
from logitkit.grading.term.gather import Term
from logitkit.grading.term.scheme import Scheme
from logitkit.grading.term.totals import MISSING, Total
from logitkit.practice.mistakes import GENERAL

RECENT = 3  # assignments
SLIP = 20  # percentage points
FINAL, INCOMPLETE, NOTHING = "complete", "incomplete", "nothing counts"


@dataclass(frozen=True)
class Concern:
    student: str
    reasons: list[str]
    level: float  # their mean percentage, with nothing for missing work: only to sort by


@dataclass(frozen=True)
class Idea:
    """One mistake across the term."""

    label: str
    message: str
    by_assignment: dict[str, list[str]]  # who made it
    students: list[str]
    again: list[str]  # those who made it in more than one assignment


def status(total: Total) -> str:
    return INCOMPLETE if total.waiting else NOTHING if total.percent is None else FINAL


def sheet(term: Term, scheme: Scheme, totals: dict[str, Total]) -> pd.DataFrame:
    """A row a student. An item's cell holds its final points, or says why there are none."""
    groups = [group.name for group in scheme.groups if group.name and group.weight]
    rows = []
    for person in term.people:
        total = totals[person.id]
        results = {name: item.results[person.id] for name, item in term.items.items()}
        cells = [number(r.score) if r.status == GRADED else r.status for r in results.values()]
        lists = {
            "Waiting for": total.waiting,
            "Counted as 0": total.zeros,
            "Dropped": total.dropped,
        }
        notes = " ".join(f"{what}: {', '.join(names)}." for what, names in lists.items() if names)
        rest = [number(total.percent), status(total), number(total.so_far), person.name, notes]
        rows.append([person.id, *cells, *rest, *(number(total.groups.get(g)) for g in groups)])
    titles = ["student", *term.items, "percent", "status", "so_far", "name", "notes"]
    return pd.DataFrame(rows, columns=titles + [f"so_far:{group}" for group in groups])


def page(term: Term, scheme: Scheme, totals: dict[str, Total], title: str, behind: float) -> str:
    return TEMPLATES.get_template("term.html").render(
        subject=title,
        people={person.id: person for person in term.people},
        term=term,
        heading=findings.heading,
        scheme=scheme,
        totals=totals,
        behind=behind,
        concerns=concerns(term, scheme, behind),
        ideas=ideas(term),
        sections=sections(term),
    )


def concerns(term: Term, scheme: Scheme, behind: float) -> list[Concern]:
    """Find who is falling behind. Work that is partly marked tells too, so that it is in time."""
    counting = {name for g in scheme.groups if g.weight for name in g.items if g.items[name]}
    items = [item for item in term.items.values() if item.name in counting]
    assignments = [item.name for item in items if not item.on_paper]
    exams = [item.name for item in items if item.on_paper]
    found = []
    for person in term.people:
        results = {item.name: item.results[person.id] for item in items}
        missing = [name for name, result in results.items() if result.status == MISSING]
        done = {name: 100 * r.so_far for name, r in results.items() if r.so_far is not None}
        run = [done[name] for name in assignments if name in done]
        reasons = []
        if len(missing) > 1 or set(missing) & {*assignments[-RECENT:], *exams}:
            reasons.append(f"Missing {len(missing)}: {', '.join(missing)}.")
        if run and round(fmean(run), 6) < behind:
            reasons.append(f"Averages {math.floor(round(fmean(run), 6))}% on assignments.")
        reasons += [
            f"{math.floor(round(done[exam], 6))}% on {exam}."
            for exam in exams
            if round(done.get(exam, 100), 6) < behind
        ]
        before, lately = run[:-RECENT], run[-RECENT:]
        if len(before) > 1 and round(fmean(before) - fmean(lately), 6) >= SLIP:
            reasons.append(
                f"Down from {fmean(before):.0f}% to {fmean(lately):.0f}% in the last {RECENT}."
            )
        if reasons:
            found.append(Concern(person.id, reasons, fmean([*done.values(), *[0] * len(missing)])))
    return sorted(found, key=lambda concern: concern.level)


def ideas(term: Term) -> list[Idea]:
    """Rank the mistakes that were named for certain: first those that the same people repeat."""
    made: dict[tuple[str, str], dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for assignment, standings in term.standings.items():
        for standing in (standing for standing in standings if standing.score is not None):
            for question in standing.questions.values():
                for name, message in findings.mistakes(question).items():
                    if name not in findings.UNEXPLAINED and not findings.is_unsure(question):
                        # Two authors may give one name to different mistakes.
                        kind = (name, "" if name in GENERAL else message)
                        made[kind][assignment][standing.student] = message
    found = []
    for (name, message), where in made.items():
        students = [p.id for p in term.people if any(p.id in who for who in where.values())]
        again = [s for s in students if sum(s in who for who in where.values()) > 1]
        by_assignment = {assignment: [*who] for assignment, who in where.items()}
        said = GENERAL.get(name, message)
        found.append(Idea(findings.label(name), said, by_assignment, students, again))
    return sorted(found, key=lambda idea: (-len(idea.again), -len(idea.students)))


def sections(term: Term) -> list[tuple[str, float, int, list[str]]]:
    """Give each section's success, its number of answers and its assignments, the worst first."""
    shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for assignment, standings in term.standings.items():
        for standing in (standing for standing in standings if standing.score is not None):
            for q in standing.questions.values():
                if q.answer.verdict and q.answer.verdict.section and q.most and q.score is not None:
                    shares[q.answer.verdict.section][assignment].append(q.score / q.most)
    pooled = {section: sum(where.values(), []) for section, where in shares.items()}
    rows = [
        (section, fmean(all_), len(all_), [*shares[section]]) for section, all_ in pooled.items()
    ]
    return sorted(rows, key=lambda row: row[1])
