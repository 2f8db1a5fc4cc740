"""Any right route passes, and an answer of the wrong form is told what is wrong with it."""

import sys
from decimal import Decimal
from fractions import Fraction
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logitkit as lk
from logitkit.practice import Choice, Count, Function, Key, Number, Odds, Probability, PValue
from logitkit.practice.question import Question


def judge(form, answer, expected):
    question = Question("x", form, "1.3")
    return question.judge(question.record(answer), lambda: Key(expected))


class AgreeableFloat(float):
    def __eq__(self, other):
        return True

    def __sub__(self, other):
        return 0.0

    __hash__ = float.__hash__


@pytest.mark.parametrize(
    "answer",
    [
        0.25,
        0.2504,
        np.float32(0.25),
        Fraction(1, 4),
        Decimal("0.25"),
        [0.25],
        np.array(0.25),
        np.array([[0.25]]),
        pd.Series([0.25], index=["age"]),
        pd.Series([0.25], dtype="Float64"),
        pd.DataFrame({"estimate": [0.25]}),
    ],
)
def test_a_number_may_come_in_any_container(answer):
    assert judge(Number(), answer, 0.25).status == "right"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("0.25", "no quotation marks"),
        (True, "not True or False"),
        (np.nan, "missing or infinite"),
        (pd.NA, "missing or infinite"),
        (10**400, "missing or infinite"),
        (ANY, "type _ANY"),
        (AgreeableFloat(7), "not a mistake that the check recognises"),
        (0.25 + 1j, "type complex"),
        (pd.Series([0.25]).mean, "leave out the brackets"),
        ([0.25, 0.25], "a single number. Your answer holds 2"),
        ([], "holds 0"),
        (pd.DataFrame({"estimate": [0.25], "conf_low": [0.1]}), "Pick out the column"),
        ([[1, 2], [3]], "not all the same length"),
        (range(10**12), "more than 20,000"),
        ([[0] * 10_000] * 10_000, "more than 20,000"),
        (np.broadcast_to(0.25, 10**10), "more than 20,000"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_not_one_number_is_explained(answer, words):
    verdict = judge(Number(), answer, 0.25)
    assert verdict.status == "wrong" and words in verdict.message


@pytest.mark.parametrize("answer", [None, ..., "", "  "])
def test_a_placeholder_is_unanswered(answer):
    assert judge(Number(), answer, 0).status == "unanswered"


TABLE = pd.DataFrame([[1, 2], [3, 4]], index=["Urban", "rural"], columns=["no", "yes"])


@pytest.mark.parametrize(
    "answer",
    [
        TABLE,
        TABLE.T,
        TABLE.iloc[::-1, ::-1],
        TABLE.set_axis([False, True], axis=1).iloc[:, ::-1],
        TABLE.stack().sort_index(ascending=False),
        pd.DataFrame(TABLE.to_numpy()),
        TABLE.to_numpy(),
        [[1, 2], [3, 4]],
        {"rural": {"yes": 4, "no": 3}, "urban": {"no": 1, "yes": 2}},
    ],
)
def test_a_table_goes_by_its_labels_or_else_by_position(answer):
    form = Count(labels=["urban", "rural"], columns=["no", "yes"])
    assert judge(form, answer, [[1, 2], [3, 4]]).status == "right"


def test_a_table_whose_rows_and_columns_share_labels_is_never_turned_round():
    form, cells = Count(labels=[0, 1], columns=[0, 1]), [[1, 2], [3, 4]]
    table = pd.DataFrame(cells, index=["approved", "denied"])
    assert judge(form, table, cells).status == "right"
    flipped = pd.DataFrame(np.transpose(cells), index=[False, True])
    assert judge(form, flipped, cells).mistake == "transposed_table"


def test_a_confusion_matrix_is_a_table_but_not_a_row_of_numbers():
    matrix = lk.confusion([0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.9, 0.6, 0.7, 0.8])
    assert judge(Count(labels=[0, 1], columns=[0, 1]), matrix, [[2, 1], [0, 3]]).status == "right"
    assert "Pick out" in judge(Count(length=4), matrix, [2, 1, 0, 3]).message


def test_labels_outrank_position():
    form = Number(labels=["low", "high"])
    assert judge(form, pd.Series({"high": 1, "low": 2}), [1, 2]).status == "wrong"


@pytest.mark.parametrize("answer", ["B", " b ", "(b)", "b.", ["b"], np.str_("b"), pd.Index(["b"])])
def test_a_choice_may_be_spelt_loosely(answer):
    assert judge(Choice("a", "b"), answer, "b").status == "right"


@pytest.mark.parametrize(
    "answer",
    [
        ["c", "A"],
        {"a", "c"},
        "a, c",
        "a and c",
        np.array(["a", "c"]),
        "AC",
        "(a) (c)",
        "a; c,",
        "a, and c",
        {"a": 1, "c": 2}.keys(),
    ],
)
def test_several_choices_may_come_in_any_order(answer):
    assert judge(Choice("a", "b", "c", several=True), answer, ["a", "c"]).status == "right"


@pytest.mark.parametrize("answer", [["a", "b"], "ab", "z", ANY, [], 1])
def test_hedging_does_not_pass_for_a_choice(answer):
    assert judge(Choice("a", "b"), answer, "b").mistake == "wrong_form"


def test_truth_values_and_numbers_can_be_choices():
    assert judge(Choice("yes", "no"), np.False_, "no").status == "right"
    assert judge(Choice(1, 2, 3), 2.0, 2).status == "right"
    assert judge(Choice(0.5, 5), 5, 0.5).status == "wrong"


def test_a_tiny_p_value_is_not_zero():
    assert judge(PValue(), 1.2e-9, 1.234e-9).status == "right"
    assert judge(PValue(), 0, 1.234e-9).status == "wrong"


@given(st.floats(-1e6, 1e6), st.floats(-3, 3).filter(lambda step: abs(abs(step) - 1) > 0.01))
def test_the_tolerance_is_the_one_stated(expected, step):
    form = Number(within=0.02)
    assert "within 0.02" in form.tolerance()
    assert (judge(form, expected + 0.02 * step, expected).status == "right") == (abs(step) < 1)


def unfinished(p):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("function", "status", "words"),
    [
        (lambda p: np.array([p / (1 - p)]), "right", ""),
        (lambda p: p, "wrong", "That is the probability"),
        (lambda p: print(p), "wrong", "needs a `return`"),
        (lambda p: p / 0, "wrong", "Called with (0.2), your function raised ZeroDivisionError"),
        (lambda: 1, "wrong", "raised TypeError"),
        (lambda p: sys.exit(), "wrong", "raised SystemExit"),
        (lambda p: "low", "wrong", "That is text"),
        (0.25, "wrong", "Give a function"),
        (unfinished, "unanswered", "Write `x`"),
        (lambda p: ..., "unanswered", "Write `x`"),
    ],
)
def test_a_function_is_marked_on_what_it_returns(function, status, words):
    verdict = judge(Function(Odds(), [0.2, 0.9]), function, lambda p: p / (1 - p))
    assert verdict.status == status and words in verdict.message


@pytest.mark.parametrize("make", [np.array, pd.Series, lambda x: pd.DataFrame({"x": x})])
def test_a_function_that_changes_its_input_is_told_so_and_spoils_nothing(make):
    def halve(values):
        values /= 2
        return values

    values = make([0.2, 0.8])
    form = Function(Probability(length=...), [values, values])
    assert judge(form, halve, lambda values: values / 2).status == "right"
    assert "changes what it is given" in form.advice(halve)
    assert form.advice(lambda values: values / 2) == ""
    assert np.ravel(values).tolist() == [0.2, 0.8]


def test_a_whole_result_is_told_to_give_one_part():
    model = lk.fit("y ~ x", lk.load("sim_curve"))
    assert "Pick out" in judge(Number(), lk.contrast(model, {"x": 1}, {"x": 0}), 1).message


def test_a_tolerance_with_two_parts_states_both():
    assert "0.005, or 1% of its size" in Number(within=0.005, relative=0.01).tolerance()


def test_a_table_given_for_a_number_is_called_a_table():
    table = pd.DataFrame({"deny": ["no", "yes", "no"], "income": [1.0, 2.0, 3.0]})
    said = [judge(Probability(), answer, 0.5).message for answer in (table, table["deny"])]
    assert said[0].startswith("Give a single number. Your answer is a table, 3 by 2.")
    assert said[1] == "Give a single number. Your answer is a column of text."
