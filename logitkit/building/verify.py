"""`logitkit verify`: find what is wrong with any assignment before a class does."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from logitkit import paths
from logitkit.building import fairness
from logitkit.building.fairness import Finding
from logitkit.errors import LogitkitError, listing, suggestion
from logitkit.grading import files
from logitkit.grading.checking import opened
from logitkit.grading.master import NAMING, SET_UP, Master, grade_id, read, role
from logitkit.grading.runner import Runner
from logitkit.grading.submission import assess
from logitkit.practice.marking import Marker
from logitkit.practice.verdict import chapter_of

STUDENTS = ("ab0123", "Zoë", "70015")  # for the checks that are too slow for a whole class
_SECRET = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN|MARK)|work\.mark\b|\bKey\b[.(]")
_RUBRIC = re.compile(r"(?mi)^[#* ]*(Rubric|Working)[*: ]*$")


@dataclass(frozen=True)
class Report:
    name: str
    summary: str
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return all(finding.advice for finding in self.findings)

    def __str__(self) -> str:
        lines = [f"{self.name}: {'sound' if self.passed else 'NOT READY'}. {self.summary}"]
        ordered = sorted(self.findings, key=lambda finding: finding.advice)
        return "\n".join([*lines, *(f"  {finding}" for finding in ordered)])


def find(root: Path, assignment: str | None) -> list[Path]:
    """Give the folders to verify: a name in solutions/ or a course's source/, a path, or all."""
    known = paths.sources(root) or {p.parent.name: p.parent for p in root.glob("source/*/*.ipynb")}
    if assignment in known:
        return [known[assignment]]
    if assignment and (path := root / assignment).exists():
        return [path if path.is_dir() else path.parent]
    if not known:
        raise LogitkitError(
            f"There are no assignments in {root}. Run this in a clone's root or a course folder, "
            "or name the folder that holds a source notebook."
        )
    if assignment:
        raise LogitkitError(
            f'There is no assignment "{assignment}". {suggestion(assignment, [*known])}'
        )
    return sorted(known.values())


def verify(source: Path, runner: Runner, students: int = 200) -> Report:
    """Run every check on the source notebook in this folder. It changes no file."""
    try:
        with opened(source) as master:
            findings = [*shape(master), *fresh(master)]
            if all(finding.advice for finding in findings):
                findings += graded(master, runner)
            if all(finding.advice for finding in findings):
                findings += [*written(master), *solutions_alone(master)]
                findings += fairness.findings(master, students)
            beside = [path.name for path in paths.visible(master.folder, ".")]
    except LogitkitError as refusal:
        return Report(source.name, "", [Finding("", str(refusal))])
    summary = (
        f"Questions: {len(master.graded) - len(master.rubrics)} automatic, {len(master.rubrics)} "
        f"written. Points: {master.max_score:g}. Students get {', '.join(beside)}."
    )
    return Report(master.name, summary, list(dict.fromkeys(findings)))


def shape(master: Master) -> Iterator[Finding]:
    """The release holds no secret, and has the cells that grading relies on."""
    code = [cell["source"] for cell in master.cells if cell["cell_type"] == "code"]
    set_up = master.source[SET_UP]["source"]
    if not any(re.search(r"(?m)^student_id *= *(\"\"|'')", source) for source in code):
        yield Finding("", 'It needs a cell above the set-up that says student_id = "".')
    if (named := NAMING.findall(set_up)) != [master.name]:
        found = f", not {listing(named)}" if named else ""
        yield Finding(SET_UP, f'It must call practice.Assignment("{master.name}", ...){found}.')
    if "work.ready()" not in set_up:
        yield Finding(SET_UP, "It must end with work.ready().")
    if not master.graded:
        yield Finding("", "No cell carries points. Set their types in nbgrader's side panel.")
    for cell in master.cells:
        where = grade_id(cell) or cell["id"]
        if _SECRET.search(cell["source"]):
            yield Finding(where, "Students would see a key. Put it between BEGIN and END lines.")
        elif _RUBRIC.search(cell["source"]) and role(cell) in ("answer", "written", "task"):
            yield Finding(where, "Students would see the rubric. Put it above the END line.")
        if role(cell) == "test" and "@work.mark" not in master.source[where]["source"]:
            yield Finding(where, "A test cell needs a `work.check` and a hidden `@work.mark`.")


def fresh(master: Master) -> Iterator[Finding]:
    """A clone's exercises/ is what the wheel hands out, so it must follow the source."""
    source = master.path.parent
    built = source.parent.with_name("exercises") / master.name
    if source.parent.name == "solutions" and built.is_dir():
        notebook = built / master.path.name
        old = [cell["source"] for cell in read(notebook)["cells"]] if notebook.exists() else []
        same = old == [cell["source"] for cell in master.cells]
        if not same or files.folder_digest(built, skip=".ipynb") != master.data:
            text = f"exercises/{master.name} is out of date. Run `logitkit build exercises`."
            yield Finding("", text, advice=True)


def graded(master: Master, runner: Runner) -> Iterator[Finding]:
    """The grader itself gives the solution every automatic point, and the blank release none."""
    solved = read(master.path)
    for cell in solved["cells"]:
        if role(cell) == "test":  # a student's copy has only the visible part
            cell["source"] = master.graded[grade_id(cell)]["source"]
    with TemporaryDirectory() as scratch:
        for notebook, expected in [(solved, "right"), (master.release, "unanswered")]:
            path = Path(scratch, master.path.name)
            path.write_text(json.dumps(notebook), encoding="utf-8")
            outcome, _ = assess(master, runner, STUDENTS[0], {path.name: path})
            if outcome.problem:
                yield Finding("", outcome.problem)
                return
            for key, answer in outcome.answers.items():
                if (verdict := answer.verdict) is None:
                    continue
                if expected == "right" and verdict.status != "right":
                    yield Finding(key, f"Your solution gets: {verdict.detail or repr(verdict)}")
                elif expected != "right" and verdict.status == "right":
                    yield Finding(key, "The blank release earns these points.")


def written(master: Master) -> Iterator[Finding]:
    """Each rubric adds up, and each model answer can be worked out."""
    for student in STUDENTS:
        marker = Marker(master.source[SET_UP]["source"], student)
        for key, rubric in master.rubrics.items():
            if rubric.problem:
                unusable = "" if rubric.items else " Markers will get no items to tick."
                yield Finding(key, rubric.problem + unusable, advice=not rubric.items)
            slow = not rubric.prose and student != STUDENTS[0]  # one figure is enough
            if not slow and (fault := rubric.model_answer(marker).fault):
                text = f"The model answer fails, given the set-up cell's names alone: {fault}"
                yield Finding(key, text, advice=not rubric.prose)


def solutions_alone(master: Master) -> Iterator[Finding]:
    """Each solution is right for other ids too, and with every other question unanswered."""
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    for student in STUDENTS:
        given: dict[str, Any] = {"student_id": student, "display": print}
        answers: list[str] = []
        for key, cell in master.source.items():
            if role(cell) == "answer" and cell["cell_type"] == "code":
                answers.append(cell["source"])
            elif role(cell) == "locked" and cell["cell_type"] == "code":
                _run([cell["source"]], given)
            elif role(cell) == "test":
                before = dict(given)
                if problem := _run([*answers, cell["source"]], given):
                    text = f"With the other questions unanswered, your solution gets: {problem}"
                    yield Finding(key, text, advice=True)
                given.clear()
                given.update(before)
                answers = []
        plt.close("all")
    for question in getattr(given.get("work"), "questions", {}).values():
        chapter = chapter_of(question.section)
        if chapter and f'"## {question.section} ' not in chapter.read_text(encoding="utf-8"):
            yield Finding(question.name, f"{chapter.name} has no section {question.section}.")


def _run(sources: list[str], names: dict[str, Any]) -> str:
    """Run cells quietly, without IPython's magics, and give the first error."""
    try:
        with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
            for source in sources:
                exec(re.sub(r"(?m)^[%!].*", "", source), names)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""
