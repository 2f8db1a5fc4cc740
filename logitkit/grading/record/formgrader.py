"""The notebook that Formgrader shows: the student's as it ran, with notes for the marker."""

import json

from logitkit.grading import files, inert
from logitkit.grading.course import Course
from logitkit.grading.master import Cell, Master, grade_id
from logitkit.grading.record.standing import Question, Standing

#: The metadata key of cells that are for whoever marks.
FOR_MARKER = "logitkit_for_marker"


def write(course: Course, master: Master, standing: Standing, cells: list[Cell]) -> None:
    folder = course.folder("autograded", master.name, standing.student)
    if not (cells and standing.questions):
        return files.remove_folder(folder)
    notes = [standing.outcome.problem, *standing.outcome.flags]
    listed = "".join(f"\n- {_plain(line)}" for line in notes if line)
    shown = [_note("grader-notes", f"**From the grader**\n{listed}")] if listed else []
    for cell in cells:
        shown.append(cell)
        key = grade_id(cell)
        if key in standing.questions and (remark := _remark(standing.questions[key])):
            shown.append(_note(f"grader-query-{len(shown)}", remark))
        if key in master.rubrics:
            guide = f"**Marking guide (students do not see this)**\n\n{master.rubrics[key].guide}"
            shown.append(_note(f"grader-guide-{len(shown)}", guide))
    path = folder / master.path.name
    files.write(path, json.dumps(master.release | {"cells": shown}))
    for name, other in files.contents(folder).items():
        if other != path and name not in files.STAMPS:
            other.unlink()  # nbgrader copies in the student's files, which Formgrader would serve
    files.copy_stamps(course.folder("submitted", master.name, standing.student), folder)


def _remark(question: Question) -> str:
    if not question.query:
        return ""
    text = f"**Type a score here.** {_plain(question.query)}"
    if earlier := question.earlier:
        points = question.earlier_points()
        text += (
            f" The earlier mark was {points:g} of {earlier.most:g}." if points is not None else ""
        )
        text += "".join(f"\n\nEarlier comment: {_plain(c)}" for c in earlier.comments.values())
    return text


def _plain(text: str) -> str:
    return inert.markdown(" ".join(text.split()))


def _note(name: str, text: str) -> Cell:
    quoted = "\n".join(f"> {line}" for line in text.splitlines())
    return {"cell_type": "markdown", "id": name, "metadata": {FOR_MARKER: True}, "source": quoted}
