"""Mistakes are named, a right answer is never blamed, and our own faults are owned."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logitkit import LogitkitError, practice
from logitkit.practice import Key
from logitkit.practice.mistakes import GENERAL
from logitkit.practice.question import Question


def judge(form, answer, key):
    return Question("x", form, "1.3").judge({"value": answer}, lambda: key)


@pytest.mark.parametrize(
    ("form", "expected", "answer", "mistake"),
    [
        (practice.Probability(), 0.2, 20, "percent_for_proportion"),
        (practice.Probability(), 0.12345, 12.3, "percent_for_proportion"),
        (practice.Probability(), 0.12345, 12, "percent_for_proportion"),
        (practice.Probability(), 0.2, 0.8, "reversed_event"),
        (practice.Probability(), 0.2, 0.25, "odds_for_probability"),
        (practice.Probability(), 0.2, -1.386, "log_odds_for_probability"),
        (practice.Probability(), 0.234, 0.2, "rounded_too_far"),
        (practice.Probability(), 0.2, 7, "out_of_range"),
        (practice.Probability(), 0.2, 0.6, None),
        (practice.Odds(), 3, 0.75, "probability_for_odds"),
        (practice.Odds(), 3, 0.333, "reversed_event"),
        (practice.Odds(), 3, 1.099, "log_odds_for_odds"),
        (practice.LogOdds(), math.log(3), 3, "not_logged"),
        (practice.LogOdds(), math.log(100), 2, "log_base_10"),
        (practice.Coefficient(), 0.7, -0.7, "reversed_groups"),
        (practice.OddsRatio(), 4, 1.39, "not_exponentiated"),
        (practice.OddsRatio(), 4, 0.25, "reversed_groups"),
        (practice.OddsRatio(), 1.25, 25, "percent_change_for_ratio"),
        (practice.OddsRatio(labels=["low", "high"]), [2, 5], [0.2, 0.5], "reversed_groups"),
        (practice.OddsRatio(labels=["low", "high"]), [2, 5], [5, 2], "wrong_order"),
        (practice.Number(length=2), [17.468, 0.81234], [17.5, 0.812], "rounded_too_far"),
        (practice.Difference(), 0.17, 17, "percent_for_proportion"),
        (
            practice.Count(labels="ab", columns="cd"),
            [[1, 2], [3, 4]],
            [[1, 3], [2, 4]],
            "transposed_table",
        ),
    ],
)
def test_general_mistakes_follow_from_the_kind_of_quantity(form, expected, answer, mistake):
    verdict = judge(form, answer, Key(expected))
    assert (verdict.status, verdict.mistake) == ("wrong", mistake)
    assert repr(verdict).endswith("See section 1.3 of 01_odds.ipynb.")


def test_a_general_mistake_that_needs_the_data_is_given_by_name():
    verdict = judge(practice.Probability(), 0.7, Key(0.4, sensitivity_for_precision=0.7))
    assert verdict.message == GENERAL["sensitivity_for_precision"]


def test_a_questions_own_mistake_comes_before_a_general_one():
    key = Key(0.2, other_group=(0.8, "That is the other group."))
    assert judge(practice.Probability(), 0.8, key).mistake == "other_group"


def test_a_mistyped_mistake_is_refused():
    with pytest.raises(LogitkitError, match='Did you mean "reversed_groups"'):
        Key(2, reversed_group=0.5)


@given(st.floats(0.001, 0.999))
def test_the_right_answer_is_right_even_where_a_mistake_gives_it_too(p):
    assert judge(practice.Probability(), p, Key(p, same=(p, "No."))).status == "right"


def test_every_option_in_a_near_tie_is_right():
    key = Key.best({"a": 101.0, "b": 100.0, "c": 100.3}, within=0.5, lowest=True)
    statuses = [judge(practice.Choice(*"abc"), option, key).status for option in "abc"]
    assert statuses == ["wrong", "right", "right"]


@pytest.mark.parametrize("make_key", [lambda: 1 / 0, lambda: Key(math.nan), lambda: 0.4321])
def test_a_fault_in_the_key_is_ours(make_key):
    verdict = Question("x", practice.Number(), "1.3").judge({"value": 1}, make_key)
    assert verdict.status == "fault" and verdict.detail
    assert verdict.detail not in repr(verdict) + verdict._repr_html_()


def test_a_students_text_stays_text_in_the_notebook():
    verdict = practice.Verdict("x", "wrong", "raised <script>alert(1)</script> in `f`")
    assert "<script>" not in verdict._repr_html_() and "<code>f</code>" in verdict._repr_html_()


def test_each_misjudged_statement_is_explained():
    form = practice.Choice("a", "b", "c", "d", several=True)
    key = Key(["a", "b"], no_a=(["b"], "On a."), c=(["a", "b", "c"], "On c."))
    verdict = judge(form, ["b", "c"], key)
    assert (verdict.status, verdict.message, verdict.mistake) == ("wrong", "On a. On c.", "no_a")
    # Explaining only some would suggest that the other statements were judged rightly.
    partly = judge(form, ["b", "c", "d"], key)
    assert partly.mistake is None and "On a." not in partly.message
    assert verdict.causes == partly.causes == {"no_a": "On a.", "c": "On c."}


def test_a_partly_right_row_is_told_where_to_look_but_not_what_it_should_find():
    form, key = practice.Number(labels=["low", "high"]), Key([1.25, 3.75])
    verdict = judge(form, [1.25, 9], key)
    assert (verdict.status, verdict.mistake) == ("wrong", None)
    assert verdict.message == 'Look again at what you gave for "high". The rest is right.'
    assert "is right" not in judge(form, [7, 9], key).message


def test_a_partly_right_function_is_told_which_call_fails():
    form, key = practice.Function(practice.Number(), [2, -3]), Key(abs)
    assert judge(form, [2, -3], key).message.endswith("not when called with (-3).")
    assert "some inputs" not in judge(form, [7, 9], key).message


def test_a_key_may_have_its_own_words_for_an_unexplained_answer():
    verdict = judge(practice.Number(), 7, Key(1, otherwise="Check your seed."))
    assert (verdict.status, verdict.mistake) == ("wrong", None)
    assert verdict.message.endswith("so this is only a guess. Check your seed.")


def test_a_slow_mistake_is_worked_out_only_after_a_miss():
    calls = []
    key = Key(1, slow=(lambda: calls.append(1) or 7, "That is the slow one."))
    assert judge(practice.Number(), 1, key).status == "right" and not calls
    assert judge(practice.Number(), 7, key).mistake == "slow"


@pytest.mark.parametrize(
    ("section", "pointer"),
    [
        ("0.2", "See section 0.2 of 00_start_here.ipynb."),
        ("9.11", "See section 9.11 of 09_case_study.ipynb."),
        ("47.1", "See section 47.1."),
        ("A.2", "See section A.2."),
    ],
)
def test_the_pointer_names_the_chapter_if_there_is_one(section, pointer):
    assert practice.Verdict("x", "wrong", section=section).pointer == pointer


def test_a_new_chapter_is_found_by_its_number(tmp_path, monkeypatch):
    (tmp_path / "chapters").mkdir()
    for name in ("01_odds", "10_ordinal"):
        (tmp_path / "chapters" / f"{name}.ipynb").touch()
    monkeypatch.setattr("logitkit.practice.verdict.COURSE", tmp_path)
    assert practice.Verdict("x", "wrong", section="10.1").pointer.endswith("10_ordinal.ipynb.")
