"""Every assignment has the shape that graders rely on, and a release that is fresh and clean."""

import re
import shutil

import pytest
from nbgrader.utils import is_locked, is_solution

from logitkit import LogitkitError, paths
from logitkit.building.exercises import build_exercises
from tests.assignments.notebooks import NAMES, ROOT, answer_cell, autograded, manual, read, set_up

each_assignment = pytest.mark.parametrize("name", NAMES)


def copy_source(name, root):
    shutil.copytree(ROOT / "solutions" / name, root / "solutions" / name)
    return next((root / "solutions" / name).glob("*.ipynb"))


def test_every_release_has_a_source():
    built = {path.parent.name for path in ROOT.glob("exercises/[!.]*/*.ipynb")}
    assert set(NAMES) <= built <= set(paths.sources(ROOT))


def test_the_course_has_nine_assignments_and_80_questions():
    assert {name[:2] for name in NAMES} >= {f"{number:02d}" for number in range(1, 10)}
    assert sum(len(autograded(read(name))) for name in NAMES) >= 80


@each_assignment
def test_release_is_not_stale(name, tmp_path):
    copy_source(name, tmp_path)
    build_exercises(tmp_path)
    fresh = read(name, "exercises", tmp_path)
    assert read(name, "exercises") == fresh, "run `logitkit build exercises`"


@each_assignment
def test_release_holds_no_solution_hidden_test_or_rubric(name):
    secret = r"(BEGIN|END) (SOLUTION|HIDDEN|MARK)|work\.mark|\bKey\b[.(]|Rubric|Working|\{\{"
    for cell in read(name, "exercises").cells:
        assert not re.search(secret, cell.source), cell.id
        assert not cell.get("outputs"), cell.id
        if is_solution(cell):
            assert re.search("YOUR (CODE|ANSWER) HERE", cell.source), cell.id


@each_assignment
def test_assignment_has_the_agreed_shape(name):
    notebook = read(name)
    first, second, *rest = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert first.id == "student-id" and first.source.startswith('student_id = ""')
    assert second.source == set_up(notebook) and is_locked(second)
    assert f'practice.Assignment("{name}", student_id)' in set_up(notebook)
    assert set_up(notebook).endswith("work.ready()")
    assert all(is_locked(cell) or is_solution(cell) for cell in rest)
    assert 8 <= len(autograded(notebook)) <= 12
    assert all(is_solution(answer_cell(notebook, cell)) for cell in autograded(notebook))
    assert any("practice.Function(" in cell.source for cell in autograded(notebook))
    assert 1 <= len(manual(notebook)) <= 2


@each_assignment
def test_the_points_stated_are_the_points_awarded(name):
    notebook, stated, total = read(name, "exercises"), None, 0
    for cell in notebook.cells:
        if heading := re.search(r"^#+ Question \d+.*\((\d+) point", cell.source, re.MULTILINE):
            stated = int(heading[1])
        if cell.metadata.get("nbgrader", {}).get("grade"):
            assert cell.metadata.nbgrader.points == stated, cell.id
            total += stated
    assert f"{total} points" in notebook.cells[0].source


def test_building_outside_a_clone_is_refused(tmp_path):
    with pytest.raises(LogitkitError, match="root of a clone"):
        build_exercises(tmp_path)


def test_a_source_that_cannot_be_released_leaves_the_old_release(tmp_path):
    source = copy_source("01_odds", tmp_path)
    build_exercises(tmp_path, only="01_odds")
    before = read("01_odds", "exercises", tmp_path)
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace("### END HIDDEN TESTS", "", 1), encoding="utf-8")
    with pytest.raises(LogitkitError, match="could not release .*01_odds"):
        build_exercises(tmp_path)
    assert read("01_odds", "exercises", tmp_path) == before
