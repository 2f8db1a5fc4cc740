"""The calls that the grader makes inside a session, between the notebook's own cells.

Each answers by displaying one JSON text. In a student's session, the student's code could
replace any of this. It would gain only the freedom to choose its own answers.
"""

import ast
import json
import random
import sys
from dataclasses import asdict
from typing import Any

import numpy as np
from IPython import get_ipython
from IPython.utils.text import SList

from logitkit import practice
from logitkit.grading.running.outputs import REPLY
from logitkit.practice.marking import Marker, impose

SKIPPED_IMPORT = "This import failed in grading, and was skipped:"

_events: list[dict[str, Any]] = []
_ours: dict[str, Any] = {}
_markers: list[Marker] = []


class ImportsMayFail(ast.NodeTransformer):
    """A library that only the student has must cost no more than the lines that use it."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        body: list[ast.stmt] = []
        for statement in node.body:
            if isinstance(statement, ast.Import):
                parts: list[ast.stmt] = [ast.Import([name]) for name in statement.names]
            elif isinstance(statement, ast.ImportFrom) and statement.module != "__future__":
                parts = [statement]
            else:
                body.append(statement)
                continue
            for line in map(ast.unparse, parts):
                say = f"print({SKIPPED_IMPORT!r}, {line!r}, file=__import__('sys').stderr)"
                body += ast.parse(f"try: {line}\nexcept ImportError: {say}").body
        node.body = body
        return node


def begin(student: str) -> None:
    """Prepare a student's session."""
    impose(student, lambda event: _events.append(json.loads(event)))
    # The same work then gives the same answers and figures again, though it set no seed.
    random.seed(student)
    np.random.seed(random.getrandbits(32))
    np.random.bit_generator.randbits = random.Random(student).getrandbits  # type: ignore
    shell = get_ipython()
    shell.user_ns["student_id"] = ""  # so that an error in the id cell does not stop the set-up
    shell.ast_transformers.append(ImportsMayFail())
    # `%pip install` at the top of a cell must neither run nor cost the answer below it.
    shell.system = lambda *args, **kwargs: _skip_command()
    shell.getoutput = lambda *args, **kwargs: _skip_command() or SList()
    magics = shell.magics_manager.magics["line"]
    for installer in ("pip", "conda", "mamba", "micromamba", "uv"):
        magics[installer] = lambda line: _skip_command()
    # Its usual use is to ask for SVG figures, which could hold script and so would be dropped.
    magics["config"] = lambda line: None
    shell.events.register("post_execute", _remember)
    _reply(True)


def _remember() -> None:
    """Note the names that the checks need, in case the student goes on to reuse them."""
    for name, value in get_ipython().user_ns.items():
        if value is practice or type(value) is practice.Assignment:
            _ours[name] = value


def check(source: str) -> None:
    """Run the visible part of our own test cell, and report what it alone records."""
    names, start = get_ipython().user_ns, len(_events)
    theirs = {name: names[name] for name in _ours if name in names}
    names.update(_ours)
    try:
        exec(source, names)
    finally:
        names.update(theirs)
        _reply(_events[start:][-1:])


def typed_id() -> None:
    _reply([event for event in _events if "typed_id" in event][-1:])


def open_marker(set_up: str, student: str) -> None:
    """Prepare a marking session, in which no student's code ever runs."""
    _markers[:] = [Marker(set_up, student)]
    _reply(True)


def mark(test_cell: str, records: str) -> None:
    _reply(asdict(_markers[-1].mark(test_cell, json.loads(records))))


def _reply(value: object) -> None:
    get_ipython().display_pub.publish({REPLY: json.dumps(value)})


def _skip_command() -> Any:
    print("Shell commands and installs do not run while your work is graded.", file=sys.stderr)
