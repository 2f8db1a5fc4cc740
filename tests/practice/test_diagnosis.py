"""A miss is explained from the key's own working, no more firmly than the evidence allows."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logitkit.practice.diagnosis import search
from logitkit.practice.diagnosis.working import Working
from logitkit.practice.marking import Marker

HEDGE = "This is what you would get if you"
SET_UP = """
import numpy as np
import logitkit as lk
from logitkit import practice
work = practice.Assignment("02_model", student_id)
drawn = work.sample(lk.load("wells"), 500)
train, test, level = drawn[:300], drawn[300:], 2.5
work.ready()
"""
WORKING = """
b = lk.fit("switch ~ arsenic + distance", train).coef
log_odds = b["Intercept"] + b["arsenic"] * level
x = 1 / (1 + np.exp(-log_odds))
"""


def cell(working, expected="x", form="Number()", name="x", listed=""):
    return (
        f'work.check("{name}", practice.{form}, section="2.3")\n@work.mark\ndef _():'
        + working.replace("\n", "\n    ")
        + f"\n    return practice.Key({expected}, {listed})"
    )


@pytest.fixture(scope="module")
def marker():
    return Marker(SET_UP, "ab0123")


def slipped(marker, *edits, working=WORKING):
    """Give what a student gets who runs the working, as plain Python, with these edits."""
    names = marker.names()
    for old, new in edits:
        assert old in working
        working = working.replace(old, new)
    exec(working, names)
    return np.asarray(names["x"], dtype=float).tolist()


def mark(marker, value, test_cell=None):
    return marker.mark(test_cell or cell(WORKING), {"x": {"value": value}})


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([("train", "test")], "used `test` in place of `train`"),
        ([(" + distance", "")], "left `distance` out of the model"),
        ([("distance", "distance + education")], "added `education` to the model"),
        ([('b["arsenic"]', 'b["distance"]')], 'used `"distance"` in place of `"arsenic"`'),
        ([(".coef", ".std_error")], "used `std_error` in place of `coef`"),
        ([("level", "1")], "used `1` in place of `level`"),
        ([("(1 +", "(2 +")], "used `2` in place of `1` in `1 + np.exp(-log_odds)`"),
        ([("-log_odds", "log_odds")], "used `log_odds` in place of `-log_odds`"),
        (
            [('b["Intercept"] + b["arsenic"]', '(b["Intercept"] + b["arsenic"])')],
            'used `(b["Intercept"] + b["arsenic"]) * level` in place of',
        ),
        ([("train", "test"), ("level", "1")], "used `1` in place of `level` and used `test`"),
    ],
)
def test_a_slip_that_no_key_lists_is_named(marker, edits, words):
    verdict = mark(marker, slipped(marker, *edits))
    assert verdict.status == "wrong" and re.fullmatch(r"\w+", verdict.mistake)
    assert verdict.message.startswith(f"In effect, you {words}")


def test_a_slip_in_a_function_is_named(marker):
    form = "Function(practice.Number(), [(0.1, 2.0), (0.35, 0.7), (0.8, 3.0)])"
    test_cell = cell("", "lambda p, ratio: ratio * p / (1 - p)", form)
    theirs = [0.1 * 2 / 1.1, 0.35 * 0.7 / 1.35, 0.8 * 3 / 1.8]
    assert (
        mark(marker, theirs, test_cell).message
        == "In effect, you used `1 + p` in place of `1 - p`."
    )


def test_any_round_constant_is_solved_for_and_only_offered(marker):
    message = mark(marker, slipped(marker, ("level", "7.25"))).message
    assert message.startswith(f"{HEDGE} used `7.25` in place of `level`")


def test_a_rounded_match_is_only_offered(marker):
    message = mark(marker, round(slipped(marker, ("-log_odds", "log_odds")), 4)).message
    assert message.startswith(f"{HEDGE} used `log_odds` in place of `-log_odds`")


def test_a_listed_mistake_is_stated_only_on_a_tight_match_with_no_rival(marker):
    one = 'one=(0.812345678, "One.")'
    listed = cell("", "0.512345678", listed=one)
    assert mark(marker, 0.812345678, listed).message == "One."
    loose = mark(marker, 0.812945678, listed)
    assert loose.mistake == "one" and loose.message.startswith(HEDGE)
    assert loose.hedged and loose.causes == {"one": "One."}
    both = mark(marker, 0.812345678, cell("", "0.5123", listed=f'{one}, two=(0.812345678, "Two.")'))
    assert both.message.startswith(HEDGE) and "One." in both.message and "Two." in both.message


def test_small_counts_can_match_by_chance(marker):
    assert mark(
        marker, 13, cell("", "12", "Count()", listed='one=(13, "One.")')
    ).message.startswith(HEDGE)


def test_numbers_that_come_from_no_slip_are_never_given_a_cause_as_fact(marker):
    right, random = slipped(marker), np.random.default_rng(13)
    errors = random.choice([-1, 1], 12) * random.uniform(0.002, 0.2, 12)
    answers = [
        round(right + error, digits)
        for error, digits in zip(errors, [3, 4, 6, 15] * 3, strict=True)
    ]
    verdicts = [mark(marker, answer) for answer in answers]
    assert all(v.mistake is None or v.message.startswith(HEDGE) for v in verdicts)
    assert sum(v.mistake is not None for v in verdicts) <= 1


def test_a_constant_that_is_part_of_the_answer_is_not_given_away(marker):
    working = '\nb, df = lk.fit("switch ~ arsenic", train).coef, 41\nx = [b["arsenic"] * df, df]'
    theirs = slipped(marker, ("41", "42"), working=working)
    message = mark(marker, theirs, cell(working, form="Number(length=2)")).message
    assert "`42`" in message and "41" not in message


def test_a_slip_that_only_the_search_finds_earns_nothing_later(marker):
    x = slipped(marker, ("train", "test"))
    records = {"x": {"value": x}, "y": {"value": 2 * x}}
    later = cell(WORKING, "2 * x", name="y", listed="follows=lambda x: 2 * x")
    assert [marker.mark(c, records).status for c in (cell(WORKING), later)] == ["wrong", "wrong"]


def test_the_work_is_bounded_and_a_right_answer_needs_none(marker, monkeypatch):
    made = []

    def keep(self, *arguments, make=Working.__init__):
        make(self, *arguments)
        made.append(self)

    monkeypatch.setattr(Working, "__init__", keep)
    long = WORKING + "".join(f"x = x + {k} * np.sqrt(x + {k}) / 1000\n" for k in range(2, 40))
    assert mark(marker, slipped(marker, working=long), cell(long)).status == "right" and not made
    first, again = (mark(marker, 0.123456789, cell(long)) for _ in range(2))
    assert first == again and made[0].spent == made[1].spent
    assert search._BUDGET["quick"] < made[0].spent < 1.5 * sum(search._BUDGET.values())


@pytest.mark.parametrize(
    "working", ["\nx = 0.25\nfor _ in range(2):\n    x += level", "\nx = 5.25 if level else 0"]
)
def test_a_working_that_cannot_be_followed_is_marked_all_the_same(marker, working):
    verdicts = [mark(marker, answer, cell(working)) for answer in (5.25, 0.75)]
    assert [(v.status, v.mistake) for v in verdicts] == [("right", None), ("wrong", None)]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_no_number_breaks_the_diagnosis(marker, answer):
    test_cell = cell("", "[level / 7, 0]", "Number(length=2)", listed=f'one=({answer}, "One.")')
    for code in (test_cell, cell("", "[level / 7, 0]", "Number(length=2)")):
        assert mark(marker, answer, code).status in ("wrong", "right")
