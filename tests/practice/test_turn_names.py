"""A "Your turn" cell only borrows the chapter's names. tests/chapters tries it on every turn."""

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from logitkit.practice.turns import names

SET_UP = """
import pandas as pd
from logitkit import practice
y, p = pd.Series([1, 1, 0, 1]), pd.Series([0.9, 0.8, 0.75, 0.1])
rows = pd.DataFrame({"y": y})
"""
CHECK = "\npractice.check(6, 'share_of_vouchers', y, p)"  # its answer is 2 / 3


@pytest.fixture
def run(tmp_path):
    """Run a cell, and give all that it shows."""
    config = Config(HistoryManager={"enabled": False})
    shell = InteractiveShell.instance(config=config, ipython_dir=str(tmp_path))

    def cell(source):
        with capture_output() as captured:
            shell.run_cell(source)
        shown = [output.data["text/plain"] for output in captured.outputs]
        return "\n".join([captured.stdout.replace("Out[0]: ", ""), *shown]).strip()

    cell(SET_UP)
    if not shell.ast_transformers:  # the package was imported before there was a shell
        names.watch()
    yield cell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_the_check_and_later_cells_see_the_chapters_values_and_the_learner_is_told(run):
    for _ in range(2):
        said = run("y = y[p >= 0.7]; p = 0; share_of_vouchers = y.mean()" + CHECK)
        assert said.startswith("Right.") and "Later cells may need p, y, so" in said
    assert run("print(len(y), p.max(), round(share_of_vouchers, 3))") == "4 0.9 0.667"


def test_an_answer_that_changes_nothing_gets_no_note(run):
    assert run("share_of_vouchers = rows['y'][p >= 0.7].mean()" + CHECK) == "Right."


@pytest.mark.parametrize(
    "change", ["rows['y'] *= 2", "rows['z'] = 1", "del rows", "rows = 1; 1 / 0", "sum = 0"]
)
def test_other_changes_are_undone_too(run, change):
    assert "in this cell only" in run(change + CHECK)
    assert run("print(sum(rows.sum()))") == "3"


def test_the_learners_own_names_last_until_the_chapter_takes_one_over(run):
    for value in (1, 2):
        assert "this cell only" not in run(f"mine = {value}" + CHECK)
        assert run("print(mine)") == str(value)
    run("mine = 2")
    run("mine = 3" + CHECK)
    assert run("print(mine)") == "2"


def test_a_function_is_judged_with_the_names_that_its_cell_gave_it(run):
    answer = "y = 0\ndef false_positive_rate(o, q, t): return (q[o == y] >= t).mean()"
    assert run(answer + "\npractice.check(6, 'false_positive_rate')").startswith("Right.")


def test_any_other_cell_is_left_alone(run):
    assert run("y = 5") == "" and run("print(y)") == "5"


def test_turn_1_5_names_the_slip_in_its_own_worked_answer(run):
    assert "multiplies the risk by" in run("risk_ratio = 0.9\npractice.check(1, 'risk_ratio')")
