"""Whatever is done to a notebook's structure, the student's text survives in the right order."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logitkit.grading.course import Course
from logitkit.grading.master import grade_id, role
from logitkit.grading.matching import Found
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.repair import rebuild
from tests.grading.classroom import Work


@pytest.fixture(scope="module")
def toy(template):
    with Ledger(Course.open(template), "toy") as ledger:
        return ledger.master


def rebuilt(toy, work):
    return rebuild(toy, [Found.from_json(cell) for cell in work.cells])


def slot(result, key):
    return next(cell["source"] for cell in result.cells if grade_id(cell) == key)


CHANGES = st.tuples(st.sampled_from(["delete", "duplicate", "insert"]), st.integers(0, 99))


@settings(max_examples=100)
@given(changes=st.lists(CHANGES, max_size=6), strip=st.sampled_from([None, False, True]))
def test_our_cells_are_restored_and_theirs_kept(toy, template, changes, strip):
    work = Work(template, "toy", "ann").solve()
    for number, (change, at) in enumerate(changes):
        key = work.cells[at % len(work.cells)]["id"]
        work.insert(key, f"own_{number} = 1") if change == "insert" else getattr(work, change)(key)
    theirs = [c["source"] for c in work.cells if role(c) in ("answer", "free")]
    result = rebuilt(toy, work if strip is None else work.strip(ids=strip))
    ours = [(grade_id(c), c["source"]) for c in result.cells if role(c) == "test"]
    assert ours == [(grade_id(c), c["source"]) for c in toy.cells if role(c) == "test"]
    assert [c["source"] for c in result.cells if c["source"] in theirs] == theirs
    assert len({cell["id"] for cell in result.cells}) == len(result.cells)


def test_untouched_structure_needs_no_repair(toy, template):
    result = rebuilt(toy, Work(template, "toy", "ann").solve())
    assert (result.repairs, result.edited, result.answered) == ([], False, 4)


def test_answer_typed_under_the_question_goes_into_its_slot(toy, template):
    work = Work(template, "toy", "ann").extend("essay-prompt", "\nMy answer.")
    assert slot(rebuilt(toy, work), "essay").strip() == "My answer."


def test_answer_in_a_copy_of_the_slot_is_used(toy, template):
    work = Work(template, "toy", "ann").duplicate("essay", source="My answer.")
    assert slot(rebuilt(toy, work), "essay") == "My answer."


def test_answer_in_the_wrong_kind_of_cell_is_used(toy, template):
    work = Work(template, "toy", "ann").delete("essay").insert("essay-prompt", "# My answer.")
    assert slot(rebuilt(toy, work), "essay") == "# My answer."


def test_an_empty_slot_is_blank(toy, template):
    assert rebuilt(toy, Work(template, "toy", "ann").solve().set("essay", " ")).answered == 3


def test_a_reworded_question_is_not_taken_for_the_student_s_text(room):
    work = room.work("ann")
    room.edit_source("Say what odds are.", "Define odds.")
    with room.ledger() as ledger:
        result = rebuilt(ledger.master, work)
    assert result.answered == 0 and slot(result, "essay-prompt").endswith("Define odds.")
