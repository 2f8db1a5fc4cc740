"""Reach a verdict on each recorded answer, in a process that no student's code has touched."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

from logitkit.grading import inert
from logitkit.grading.choosing import Ungradable
from logitkit.grading.execution import Recorded, first_error
from logitkit.grading.master import SET_UP, Master, role
from logitkit.grading.runner import Runner, call
from logitkit.grading.running.session import Reply
from logitkit.practice.verdict import Verdict


def mark(
    runner: Runner,
    master: Master,
    student: str,
    answers: Mapping[str, Recorded],
    later: Mapping[str, list[Recorded]],
) -> tuple[dict[str, Verdict], set[str]]:
    """Give a verdict for each test cell, and those wrong at their check but right `later`."""
    verdicts, mended = {}, set()
    session = None
    with ExitStack() as stack:

        def judge(key: str, answer: Recorded) -> Verdict:
            nonlocal session
            if session is None:
                session = stack.enter_context(runner.marking_session(master))
                set_up = master.source[SET_UP]["source"]
                ready, reply = call(session, "open_marker", set_up, student)
                if not ready:
                    raise Ungradable(f"Our set-up cell failed for this id: {_reason(reply)}")
            fields, reply = call(session, "mark", master.source[key]["source"], json.dumps(answer))
            if not reply.alive:
                stack.close()
                session = None
            verdict = Verdict(**fields) if fields else Verdict(key, "fault", detail=_reason(reply))
            return replace(verdict, message=inert.encodable(verdict.message))

        for key, cell in master.graded.items():
            if role(cell) == "test":
                verdicts[key] = judge(key, answers.get(key, {}))
        for key, values in later.items():  # last, so that no other question builds on them
            if verdicts[key].status == "wrong" and any(
                judge(key, v).status == "right" for v in values
            ):
                mended.add(key)
    return verdicts, mended


def _reason(reply: Reply) -> str:
    error = first_error({"outputs": inert.outputs(reply.outputs)})
    if reply.stopped or not error:
        return f"it {reply.stopped or 'gave no verdict'}"
    return f"{error['ename']}: {error['evalue']}"
