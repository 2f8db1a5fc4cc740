"""Our keys are out of a student's reach, and ask only for what has been taught."""

import pandas as pd
import pytest

from tests.assignments.notebooks import NAMES, autograded, keys_for, read, set_up

each_assignment = pytest.mark.parametrize("name", NAMES)


@each_assignment
def test_keys_are_unmoved_by_what_a_student_does_to_the_data(name):
    notebook, names = read(name), {"student_id": "ab0123"}
    exec(set_up(notebook), names)
    for value in names.values():
        if isinstance(value, pd.DataFrame):
            value.iloc[:] = value.iloc[[0] * len(value)].set_axis(value.index)
    work = names["work"]
    for cell, (question, key) in zip(
        autograded(notebook), keys_for(notebook, "ab0123"), strict=True
    ):
        names[question.name] = key.expected
        visible, hidden = cell.source.split("### BEGIN HIDDEN TESTS")
        exec(visible, names)
        before = dict(names)
        names.update(dict.fromkeys(["np", "pd", "lk", "sum", "min", "max", "len"]))
        exec(hidden, names)
        names.clear()
        names.update(before)
        assert work.verdicts[question.name].status == "right"


@each_assignment
def test_each_question_points_to_a_section_that_has_been_taught(name):
    for question, _ in keys_for(read(name), "ab0123"):
        assert int(question.section.split(".")[0]) <= int(name[:2])
