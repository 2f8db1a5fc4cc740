"""An assignment as a student sees it, and as a grader does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logitkit.practice import Assignment, CheckFailed
from logitkit.practice.marking import Marker, impose

SET_UP = """
import pandas as pd
from logitkit import practice
work = practice.Assignment("01_odds", student_id)
rows = work.sample(pd.DataFrame({"p": [i / 2000 for i in range(200, 600)]}), 5)
def share():
    return rows["p"].mean()
work.ready()
"""
VISIBLE = 'work.check("p", practice.Probability(), section="1.1")\n'
FIRST = f"""{VISIBLE}
@work.mark
def _():
    return practice.Key(share())
"""
SECOND = """
work.check("odds", practice.Odds(), section="1.3")
@work.mark
def _():
    return practice.Key(share() / (1 - share()), follows=lambda p: p / (1 - p))
"""


def run(*cells, student_id="ab0123"):
    names = {"student_id": student_id}
    for cell in (SET_UP, *cells):
        exec(cell, names)
    return names


@pytest.fixture
def events(monkeypatch):
    monkeypatch.setattr(Assignment, "grader", None)  # restored when the test ends
    sent = []
    impose("ab0123", lambda line: sent.append(json.loads(line)))
    return sent


def test_the_visible_check_says_the_same_of_a_right_and_a_wrong_answer(capsys):
    run("p = share()", VISIBLE)
    right = capsys.readouterr().out
    run("p = 0.9", VISIBLE)
    assert capsys.readouterr().out == right and "within 0.001" in right


@pytest.mark.parametrize(
    ("answer", "words"), [("", "No answer yet. Write p in"), ("p = 20", "between 0 and 1")]
)
def test_the_visible_check_objects_in_one_line(answer, words):
    with pytest.raises(CheckFailed, match=words) as raised:
        run(answer, VISIBLE)
    assert raised.value._render_traceback_() == [str(raised.value)]


def test_the_visible_check_tries_a_function_on_the_example():
    check = 'work.check("f", practice.Function(practice.Odds(), [0.3], example=(0.5, 1)), "1.3")'
    with pytest.raises(CheckFailed, match=r"\(0.5\), your function should return 1, but it .* 0.5"):
        run("f = lambda p: p", check)


def test_the_notebook_asks_for_an_id_until_it_has_one(capsys):
    run("p = 0.2", VISIBLE, student_id="")
    assert capsys.readouterr().out.count("not entered your student id") == 2


@pytest.mark.parametrize(("first", "words"), [("ab0132", '"ab0132"'), ("", "no id")])
def test_correcting_the_id_without_drawing_again_stops_the_checks(first, words, capsys):
    corrected = ["student_id = 'AB0123'", "p = share()", VISIBLE]
    with pytest.raises(
        CheckFailed, match=f'now "ab0123", but .* sample for {words}. Run the set-up'
    ):
        run(*corrected, student_id=first)
    run(corrected[0], SET_UP, *corrected[1:], student_id=first)
    assert "p has the right form" in capsys.readouterr().out


def test_spelling_the_same_id_differently_changes_nothing():
    assert (
        run("student_id = ' AB0123'", "p = share()", FIRST)["work"].verdicts["p"].status == "right"
    )


def test_a_check_shows_no_backticks(capsys):
    run("p = share()", VISIBLE)
    with pytest.raises(CheckFailed) as raised:
        run(VISIBLE)
    assert "`" not in capsys.readouterr().out + "".join(raised.value._render_traceback_())


def test_the_key_uses_the_set_up_as_it_was():
    names = run("p = share()", 'rows["p"] = 0.9', "share = None", FIRST)
    assert names["work"].verdicts["p"].status == "right"


def test_warnings_from_a_students_function_do_not_reach_stderr(capsys, recwarn):
    run(
        "import sys, warnings",
        "def f(p): warnings.warn('x'); print('x', file=sys.stderr); return p",
        'work.check("f", practice.Function(practice.Odds(), [0.3], example=(1, 1)), "1.3")',
    )
    assert not capsys.readouterr().err and not recwarn


def test_a_grader_imposes_the_id_and_marks_the_records_elsewhere(events):
    run("p = share()", VISIBLE, "p = 0.9", student_id=" Neighbour ")
    typed, answered = events
    assert typed == {"typed_id": "neighbour"}
    records = {answered["question"]: answered["record"]}
    assert Marker(SET_UP, "AB0123").mark(FIRST, records).status == "right"
    assert Marker(SET_UP, "neighbour").mark(FIRST, records).status == "wrong"
    assert Marker(SET_UP, "ab0123").mark(SECOND, records).status == "unanswered"


def test_a_recognised_mistake_costs_once_but_copied_numbers_cost_twice():
    def statuses(p):
        marker, records = Marker(SET_UP, "a"), {"p": {"value": p}, "odds": {"value": p / (1 - p)}}
        return [marker.mark(cell, records).status for cell in (FIRST, SECOND)]

    assert statuses(1 - run(student_id="a")["share"]()) == ["wrong", "right"]
    assert statuses(run(student_id="b")["share"]()) == ["wrong", "wrong"]


anything = st.recursive(
    st.none() | st.booleans() | st.floats(min_value=1) | st.just(float("nan")) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["problem", "mistake"]), inner),
    max_leaves=5,
)


@given(anything | st.fixed_dictionaries({"value": anything}))
def test_a_forged_record_earns_nothing_and_breaks_nothing(record):
    assert Marker(SET_UP, "a").mark(FIRST, {"p": record}).status in ("wrong", "unanswered")


@pytest.mark.parametrize("cell", [VISIBLE, "1 / 0", FIRST.replace("share()", "missing")])
def test_a_broken_test_cell_is_a_fault(cell):
    assert Marker(SET_UP, "a").mark(cell, {"p": {"value": 0.2}}).status == "fault"


@pytest.mark.parametrize("spoil", ["spoil()", "[rows.pop(name) for name in ['p']]"])
def test_a_key_that_changes_the_data_changes_only_its_own_copy(spoil):
    helper = "def spoil():\n    rows.pop('p')\n" if spoil == "spoil()" else ""
    only_spoil_names_rows = helper + SET_UP.replace('rows["p"].mean()', "0.5")
    marker = Marker(only_spoil_names_rows, "ab0123")
    cell = f"""{VISIBLE}
@work.mark
def _():
    {spoil}
    return practice.Key(0.5)
"""
    # A second `pop` from the same table would fail.
    assert [marker.mark(cell, {"p": {"value": 0.5}}).status for _ in range(2)] == ["right"] * 2
