"""A student's feedback: points, named mistakes, the rubric and comments, then their notebook."""

import json
from dataclasses import dataclass

from logitkit.grading import inert
from logitkit.grading.master import Cell, Master, grade_id, role
from logitkit.grading.record.standing import Question, Standing
from logitkit.grading.reports.pages import TEMPLATES, number
from logitkit.practice.rubric import Item


@dataclass(frozen=True)
class Line:
    """What a student is told of one question."""

    title: str
    score: str
    state: str  # "right", "part", "wrong" or "open"
    message: str
    items: list[tuple[bool, Item]]  # each with whether it was met
    comments: list[str]


def page(master: Master, standing: Standing, cells: list[Cell]) -> str:
    return TEMPLATES.get_template("feedback.html").render(_facts(master, standing, cells))


def notebook(master: Master, standing: Standing, cells: list[Cell]) -> str:
    """The same as a notebook, since Canvas returns a file under the name that the student's had."""
    facts = _facts(master, standing, cells)
    parts = TEMPLATES.get_template("feedback.md").make_module(facts)

    def text(source: object) -> Cell:
        return {"cell_type": "markdown", "metadata": {}, "source": str(source).strip()}

    shown = [text(parts.summary())]  # type: ignore[attr-defined]
    for cell, key, kind in facts["cells"]:
        shown += [cell | {"metadata": {}}] * (kind != "test")
        shown += [text(parts.verdict(facts["lines"][key]))] if key in facts["lines"] else []  # type: ignore[attr-defined]
    shown = [cell | {"id": f"feedback-{n}"} for n, cell in enumerate(shown)]
    return json.dumps(master.release | {"nbformat_minor": 5, "cells": shown})


def _facts(master: Master, standing: Standing, cells: list[Cell]) -> dict:
    questions = standing.questions if standing.fresh else {}
    lines = {key: _line(master.titles[key], question) for key, question in questions.items()}
    ran = standing.fresh and not standing.outcome.problem
    return {
        "title": master.title,
        "standing": standing,
        "max_score": master.max_score,
        "notes": list(standing.note.comments.values()),
        # Of work that could not be graded, only what a person has said is worth showing.
        "lines": {k: v for k, v in lines.items() if ran or questions[k].mark},
        "cells": [(cell, grade_id(cell), role(cell)) for cell in cells] if ran else [],
        "inert": inert.markdown,
    }


def _line(title: str, question: Question) -> Line:
    score, verdict, ticked = question.score, question.answer.verdict, question.mark.ticked
    said = []
    if question.is_test and question.by_hand not in (None, question.automatic):
        said.append("Marked by hand.")
    blank = verdict and verdict.status == "unanswered"
    if verdict and not (said and (blank or (score or 0) >= question.most)):
        said.append(f"No answer. {verdict.pointer}" if blank else repr(verdict))
    elif not verdict and question.answer.share == 0 and not question.mark:
        said.append("No answer.")
    if not question.most:
        said.append("This question does not count.")
    elif not question.is_final:
        said.append("Not marked yet." if score is None else "A person has yet to look at this.")
    state = "right" if (score or 0) >= question.most else "part" if score else "wrong"
    return Line(
        title,
        f"{number(score) or '–'}\xa0/\xa0{number(question.most)}",
        state if question.is_final else "open",
        " ".join(said),
        [(item.id in ticked, item) for item in question.items] if ticked is not None else [],
        question.comments,
    )
