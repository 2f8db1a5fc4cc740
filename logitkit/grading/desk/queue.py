"""What the marking page shows: the questions, each student's entries, and their answers."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from logitkit.grading import files
from logitkit.grading.master import Cell, grade_id, points, role
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.record.marks import NOTE, Mark
from logitkit.grading.record.standing import Question, Standing
from logitkit.grading.reports.pages import TEMPLATES, markdown
from logitkit.practice.rubric import Item

Json = dict[str, Any]
HIDDEN = "••••"


def questions(ledger: Ledger) -> list[Json]:
    """Describe each question, the written ones first."""
    master, found = ledger.master, []
    for key in sorted(master.graded, key=lambda key: key not in master.rubrics):
        rubric = master.rubrics.get(key)
        theirs = [c for c in master.cells if master.question_of[c["id"]] == key]
        before = theirs[: [grade_id(cell) for cell in theirs].index(key) + 1]
        prompts = [
            c["source"]
            for c in before
            if role(c) in ("locked", "task") and c["cell_type"] != "code"
        ]
        prompt = re.split(r"(?m)^#+ +Question.*$", "\n\n".join(prompts))[-1]
        found.append(
            {
                "key": key,
                "title": master.titles[key],
                "most": points(master.graded[key]),
                "kind": "written" if rubric else "test",
                "prompt": markdown(prompt),
                "items": _items(rubric.items if rubric else ()),
                "guide": markdown(rubric.listed) if rubric and not rubric.items else "",
                "library": _items(ledger.library(key)),
            }
        )
    prompt = "This work could not be graded. A note that you write here reaches the student."
    note = {"key": NOTE, "title": "Could not grade", "most": 0, "kind": "note", "prompt": prompt}
    return [*found, note | {"items": [], "guide": "", "library": []}]


def entries(standing: Standing) -> Json:
    """Describe a student's place in each question's queue."""
    found: Json = {}
    for key, question in standing.questions.items():
        earlier = question.earlier if question.query else None
        verdict = question.answer.verdict
        found[key] = {
            "seen": question.answer.seen,
            "most": question.most,
            "automatic": question.automatic,
            "verdict": f"{verdict!r} {verdict.detail}".strip() if verdict else "",
            "query": question.query,
            "waiting": not (question.is_final or standing.outcome.problem or standing.excused),
            "mark": _mark(question.mark),
            "earlier": earlier and _earlier(question, earlier),
        }
    if standing.attempt and standing.outcome.problem:
        found[NOTE] = {
            **{"seen": standing.attempt.digest, "most": 0, "automatic": None, "verdict": ""},
            **{"query": "", "earlier": None, "mark": _mark(standing.note)},
            "waiting": not standing.note and standing.score is None and not standing.excused,
        }
    return found


def ticket(mark: Mark) -> str:
    """Name the state of a mark, so that a change can say which one it follows."""
    return mark.ticket or (f"#{mark.id}" if mark.id else "")


def answer(ledger: Ledger, standing: Standing, seen: str) -> str:
    """Show one view of an answer, with what it draws above its code."""
    cells = ledger.view(seen)
    problem = standing.outcome.problem if not cells else ""
    names = list(ledger.attempts.files(standing.attempt)) if problem and standing.attempt else []
    return _render(standing, cells, figures_first=True, problem=problem, files=names)


def notebook(ledger: Ledger, standing: Standing) -> str:
    cells = ledger.cells(standing.attempt) if standing.attempt else []
    shown = [cell | {"question": ledger.master.question_of.get(cell["id"])} for cell in cells]
    problem = " ".join([standing.outcome.problem, *standing.outcome.flags]).strip()
    return _render(standing, shown, figures_first=False, problem=problem, files=[])


def handle(secret: str, student: str) -> str:
    """Stand in for an id, so that neither the page nor its order says who is who."""
    return files.digest([secret, student])[:12]


def _render(standing: Standing, cells: list[Cell], **facts: Any) -> str:
    html = TEMPLATES.get_template("cells.html").render(cells=cells, **facts)
    quote = r"""(?:&#34;|&#39;|&quot;|["'])"""
    quoted = rf"(?i)(?<!=)({quote}) *{re.escape(standing.student)} *({quote})"
    return re.sub(quoted, rf"\1{HIDDEN}\2", html)


def _items(items: Iterable[Item]) -> list[Json]:
    return [asdict(item) | {"html": markdown(item.text, html=False)} for item in items]


def _mark(mark: Mark) -> Json:
    comment = "\n\n".join(mark.comments.values())
    said = {
        "comment": comment,
        "html": markdown(comment, html=False) if comment else "",
        "ticket": ticket(mark),
    }
    return {
        name: getattr(mark, name)
        for name in ("score", "ticked", "offered", "remarks", "extra", "by")
    } | said


def _earlier(question: Question, mark: Mark) -> Json:
    return _mark(mark) | {"seen": mark.seen, "most": mark.most, "points": question.earlier_points()}
