"""The two calls that a grader makes: one in the student's process, one in a trusted process."""

import linecache
from collections.abc import Callable, Mapping
from types import CodeType
from typing import Any

from logitkit.errors import LogitkitError
from logitkit.practice.assignment import Assignment, Grader, _copied
from logitkit.practice.verdict import Verdict


def impose(student_id: str, send: Callable[[str], object]) -> None:
    """Use this id in this process whatever the notebook says, and report what is recorded.

    Call it before the student's first cell. `send` then gets one line of JSON for each event:
    `{"typed_id": ...}` from the set-up cell, and `{"question": ..., "record": ...}` from each
    visible check, which from now on neither prints nor raises over a wrong answer.
    """
    Assignment.grader = Grader(student_id, send)


class Marker:
    """Marks one student's records. It runs only the instructor's code, and prints nothing.

    Parameters
    ----------
    set_up
        The source of the set-up cell. An error in it is raised, since nothing can be marked.
    student_id
        The id that the work was handed in under.
    """

    def __init__(self, set_up: str, student_id: str) -> None:
        self._names: dict[str, Any] = {"student_id": student_id}
        before, Assignment.grader = Assignment.grader, Grader(student_id, trusted=True)
        try:
            exec(set_up, self._names)
        finally:
            Assignment.grader = before
        self.work: Assignment = self._names["work"]

    def names(self) -> dict[str, Any]:
        """Give the set-up cell's names, with their own copy of the data, for a model answer."""
        return _copied(self.work._set_up)

    def mark(self, test_cell: str, records: Mapping[str, Any]) -> Verdict:
        """Run one whole test cell, visible part and hidden, on the records by question name.

        Mark the cells in the notebook's order. Any JSON value is safe as a record, and an
        error in the cell comes back as a verdict of "fault".
        """
        self.work.records = dict(records)
        before = dict(self.work.verdicts)
        try:
            exec(_compiled(test_cell), self._names)
            new = [v for name, v in self.work.verdicts.items() if v is not before.get(name)]
            if len(new) != 1:
                raise LogitkitError("A test cell needs one `work.check` and one `@work.mark`.")
        except Exception as error:
            return Verdict.fault("", error.__cause__ or error)
        return new[0]


def _compiled(cell: str) -> CodeType:
    """Compile a cell so that its source can be found again, as IPython does: diagnosis reads it."""
    name = f"<test cell {hash(cell)}>"
    linecache.cache[name] = (len(cell), None, cell.splitlines(keepends=True), name)
    return compile(cell, name, "exec")
