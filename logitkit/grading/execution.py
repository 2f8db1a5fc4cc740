"""Run a rebuilt notebook, and take out the answer recorded at each test cell."""

import json
import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logitkit.grading import files, inert
from logitkit.grading.choosing import Ungradable
from logitkit.grading.master import SET_UP, Cell, Master, asked, grade_id, role
from logitkit.grading.runner import Runner, call
from logitkit.grading.running.outputs import CUT, error, stream
from logitkit.grading.running.session import Reply, Session

MOST_RESTARTS = 8
MOST_LATER = 4  # values that an answer takes after its check: the first few, and the last
MOST_OUTPUT = 5_000_000  # characters, for the whole notebook
STOPPED = "Stopped"

# Code that fails like this may well have worked on the student's own computer.
ELSEWHERE = {
    *("ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError", "OSError"),
    *("URLError", "ConnectionError", "MemoryError", "EOFError", "StdinNotImplementedError"),
}

Recorded = dict[str, Any]  # {name: record}, or {} where the check recorded nothing


@dataclass
class Run:
    """`answers` holds each test's first answer, and `later` those that differ from it."""

    typed_id: str | None = None
    answers: dict[str, Recorded] = field(default_factory=dict)
    later: dict[str, list[Recorded]] = field(default_factory=dict)
    after_check: list[str] = field(default_factory=list)  # tests that ran before their answers
    flags: list[str] = field(default_factory=list)


def execute(
    runner: Runner, master: Master, student: str, cells: list[Cell], theirs: Mapping[str, Path]
) -> Run:
    """Run the code cells in order, among the student's files, and put their outputs in them.

    A cell that ends the process is left out: a new process reruns those before it, and goes on.
    """
    run = Run()
    sound: list[Cell] = []
    passed: list[Cell] = []  # checks, any of which a later cell may yet answer
    spent, restarts, room = 0.0, 0, MOST_OUTPUT
    session = None
    with ExitStack() as stack:
        for number, cell in enumerate((c for c in cells if c["cell_type"] == "code"), 1):
            cell["execution_count"] = number
            if spent > runner.settings.total_seconds or restarts > MOST_RESTARTS:
                cell["outputs"] = [error(STOPPED, "Not run: earlier cells used up the limits.")]
                run.flags.append("The notebook used up its limits, and its last cells did not run.")
                continue
            if session is None:
                session = stack.enter_context(runner.session(theirs, files.contents(master.folder)))
                if not call(session, "begin", student)[0]:
                    raise Ungradable("The grader could not prepare a process for the notebook.")
                for earlier in sound:
                    session.run(earlier["source"])
            before = session.seconds
            if role(cell) == "test":
                run.answers[grade_id(cell)], reply = _check(session, cell)
                passed += [] if reply.stopped else [cell]
                alive = reply.alive
            else:
                reply = session.run(cell["source"])
                sound += [] if reply.stopped else [cell]
                alive = reply.alive and _look_again(session, cell, passed, run)
            spent += session.seconds - before
            cell["outputs"] = inert.outputs(reply.outputs)
            if (room := room - len(json.dumps(cell["outputs"]))) < 0:
                cell["outputs"] = [stream(CUT, "stderr"), *filter(None, [first_error(cell)])]
            _note_trouble(master, cell, reply, run)
            if not alive:
                stack.close()
                session, restarts = None, restarts + 1
    run.flags = list(dict.fromkeys(run.flags))
    return run


def first_error(cell: Cell) -> dict[str, Any] | None:
    return next((o for o in cell.get("outputs", []) if o["output_type"] == "error"), None)


def _check(session: Session, test: Cell) -> tuple[Recorded, Reply]:
    events, reply = call(session, "check", test["source"])
    match events:
        case [{"question": str(name), "record": record}] if not reply.stopped:
            return {name: record}, reply
    return {}, reply


def _look_again(session: Session, cell: Cell, passed: list[Cell], run: Run) -> bool:
    """Take out what a cell has just set: the id, or an answer whose check has gone by.

    Return whether the process is still alive.
    """
    if "Assignment(" in cell["source"]:
        match call(session, "typed_id")[0]:
            case [{"typed_id": str(typed)}]:
                run.typed_id = inert.encodable(typed[:200])
    words = set(re.findall(r"\w+", cell["source"]))
    for test in [test for test in passed if asked(test) in words]:
        key = grade_id(test)
        answer, reply = _check(session, test)
        if reply.stopped:
            passed.remove(test)
        if not reply.alive:
            return False
        if any(answer.values()) and not any(run.answers[key].values()):
            run.answers[key] = answer
            run.after_check.append(key)
        elif any(answer.values()) and answer not in [run.answers[key], *run.later.get(key, [])]:
            run.later[key] = [*run.later.get(key, [])[: MOST_LATER - 1], answer]
    return True


def _note_trouble(master: Master, cell: Cell, reply: Reply, run: Run) -> None:
    where = f'"{grade_id(cell)}"' if grade_id(cell) else "A cell of their own"
    if reply.stopped:
        printed = [output for output in cell["outputs"] if output["output_type"] != "error"]
        cell["outputs"] = [*printed, error(STOPPED, f"This cell {reply.stopped}.")]
        run.flags.append(f"{where} {reply.stopped}.")
    problem = first_error(cell)
    if problem and cell["source"] == master.source[SET_UP]["source"]:
        raise Ungradable(f"The set-up cell failed: {problem['ename']}: {problem['evalue'][:200]}")
    if problem and problem["ename"] in ELSEWHERE:
        run.flags.append(f"{where} failed with {problem['ename']}: {problem['evalue'][:100]}")
