"""A term's arithmetic and its settings. Each expected total is worked out in the test."""

import re
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logitkit.errors import LogitkitError
from logitkit.grading.record.students import Person
from logitkit.grading.term import report, scheme, totals
from logitkit.grading.term.gather import Term
from logitkit.grading.term.totals import Item, Result

POINTS = {"hw1": 10, "hw2": 20, "hw3": 10, "exam": 60}
GROUPS = {
    "Homework": {"items": "HW*", "weight": 40, "drop_lowest": 1},
    "Exams": {"items": ["exam"], "weight": 60},
}


def items(points, scores):
    def result(score, most):
        return Result(score) if isinstance(score, str) else Result("graded", score, score / most)

    pairs = zip(points.items(), scores, strict=True)
    return {n: Item(n, most, {"ann": result(s, most)}, n == "exam") for (n, most), s in pairs}


def total(*scores, **given):
    return totals.total("ann", items(POINTS, scores), scheme.make(given, POINTS, []))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, 5 + 18 + 8 + 30),  # of 100 points
        ({"weights": {"*": 1}}, (50 + 90 + 80 + 50) / 4),
        ({"weights": {"exam": 5, "*": 1, "hw*": 2}}, (2 * (50 + 90 + 80) + 5 * 50) / 11),
        ({"weights": {"exam": 0}}, 100 * 31 / 40),
        ({"drop_lowest": 1}, 100 * 31 / 40),  # of the two at 50%, the exam does more harm
        ({"drop_lowest": 9}, 90),  # the last is never dropped
        ({"groups": GROUPS}, 40 * 26 / 30 + 60 * 30 / 60),
        ({"groups": GROUPS, "weights": {"hw*": 1}}, 0.4 * (90 + 80) / 2 + 0.6 * 50),
    ],
)
def test_totals(given, expected):
    assert total(5, 18, 8, 30, **given).percent == pytest.approx(expected)


@pytest.mark.parametrize(
    "status",
    ["missing", "needs marking", "could not grade", "not graded yet", "no mark", totals.EXTENDED],
)
def test_only_missing_work_becomes_a_zero_and_only_on_request(status):
    held = total(status, 18, 8, 30)
    assert held.percent is None and held.waiting == ["hw1"]
    assert held.so_far == pytest.approx(100 * 56 / 90)
    assert total(status, 18, 8, 30, groups=GROUPS).percent is None  # a drop does not hide it
    asked = total(status, 18, 8, 30, missing_is_zero=True)
    assert asked.percent == (pytest.approx(56) if status == "missing" else None)


@pytest.mark.parametrize("status", ["excused", "not due yet"])
def test_work_that_does_not_count_uses_up_no_drop(status):
    found = total(status, 18, 8, 30, groups=GROUPS, missing_is_zero=True)
    assert found.percent == pytest.approx(0.4 * 90 + 0.6 * 50) and found.dropped == ["hw3"]
    assert total(5, 18, 8, status, groups=GROUPS).percent == pytest.approx(100 * 26 / 30)
    assert total(*[status] * 4).percent is None


def test_a_group_with_no_weight_holds_nothing_back():
    groups = GROUPS | {"Homework": {"items": "hw*", "weight": 0}}
    assert total("missing", 18, 8, 30, groups=groups).percent == pytest.approx(50)


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 10), st.integers(1, 100)), min_size=1, max_size=7),
    st.integers(0, 7),
)
def test_the_drop_is_the_best_of_all_choices(pairs, drop):
    shares = {str(n): score / 10 for n, (score, _) in enumerate(pairs)}
    group = scheme.Group("", 1, drop, {str(n): weight for n, (_, weight) in enumerate(pairs)})
    choices = combinations(pairs, max(len(pairs) - drop, 1))
    most = max(sum(s * w for s, w in kept) / sum(10 * w for _, w in kept) for kept in choices)
    assert totals.best(shares, group)[0] == pytest.approx(most)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"drop_lowst": 1}, 'Did you mean "drop_lowest"?'),
        ({"drop_lowest": 1.5}, "whole number"),
        ({"drop_lowest": -1}, "0 or more"),
        ({"missing_is_zero": "False"}, "without quotes"),
        ({"weights": [1, 2]}, "must be a dictionary"),
        ({"weights": {"*": "20%"}}, 'It is "20%"'),
        ({"weights": {"*": float("nan")}}, "must be a number"),
        ({"weights": {"exam": 2}}, 'none for "hw1", "hw2", "hw3"'),
        ({"groups": GROUPS, "drop_lowest": 1}, "inside a group"),
        ({"groups": {"Exams": GROUPS["Exams"]}}, '"hw1" is in no group'),
        ({"groups": GROUPS | {"All": {"items": "*", "weight": 1}}}, '"Homework", "All"'),
        ({"groups": {"All": {"items": "*"}}}, '"weight" of the group "All"'),
        ({"groups": {"All": {"weight": 1}}}, 'needs "items"'),
        ({"groups": {"All": {"items": "*", "weight": 0}}}, "Every group"),
        ({"groups": {"All": {"items": "*", "wieght": 1}}}, 'Did you mean "weight"?'),
    ],
)
def test_a_mistaken_setting_is_named(given, message):
    with pytest.raises(LogitkitError, match=re.escape(message)):
        scheme.make(given, POINTS, [])


def test_a_name_that_matches_nothing_is_pointed_out():
    [notice] = scheme.make({"weights": {"*": 1, "exma": 3, "hw4": 2}}, POINTS, ["hw4"]).notices
    assert '"exma"' in notice and "hw4" not in notice


@pytest.mark.parametrize(
    ("scores", "reasons"),
    [
        ([6, 6, 6, 6, 6, 6], []),
        (["missing", 9, 9, 9, 9, 9], []),  # once, and long ago
        ([9, 9, 9, 9, "missing", 9], ["Missing 1: hw5."]),
        (["missing", "missing", 9, 9, 9, 9], ["Missing 2: hw1, hw2."]),
        ([9, 9, "excused", "not due yet", "needs marking", "no mark"], []),
        ([5, 6, 5, 6, 5, 9], ["Averages 54% on assignments."]),
        ([9, 9, 9, 9, 9, 4], ["40% on exam."]),
        ([10, 9, 8, 7, 6, 9], ["Down from 95% to 70% in the last 3."]),
    ],
)
def test_who_is_falling_behind(scores, reasons):
    points = dict.fromkeys(["hw1", "hw2", "hw3", "hw4", "hw5", "exam"], 10)
    term = Term([Person("ann")], items(points, scores))
    found = report.concerns(term, scheme.make({}, points, []), 60)
    assert [reason for concern in found for reason in concern.reasons] == reasons
