"""One class through three weeks of mishaps, in several orders, to totals worked out by hand."""

import csv
import random
import shutil

import pytest

from logitkit import LogitkitError
from logitkit.grading import commands, rulings
from logitkit.grading.term.command import term
from tests.grading.classroom import Work

ROSTER = "student,lms_id\nann,1\nbob,2\ncy,3\n"
WEEKS = ("toy", "week2", "week3")
WRONG = "logit = abs"


def steps(room):
    """Give each week's events. Those of one week keep their order, and weeks interleave."""

    def work(week, student):
        return Work(room.root, week, student).solve()

    def grade(week, members, roster=ROSTER):
        handed_in = room.file("a.zip", members)
        room.run(commands.grade, week, handed_in, room.root, roster=room.file("a.csv", roster))

    def mark(week, student, key, score):
        with room.book() as book:
            book.find_grade(key, "toy", week, student).manual_score = score
            book.db.commit()

    def edit(week, old, new):
        path = room.root / "source" / week / "toy.ipynb"
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
        room.run(commands.grade, week, None, room.root)

    def wrong_zip():
        with pytest.raises(LogitkitError, match="holds the assignment week3"):
            grade("week2", third)

    raised = "raise NotImplementedError()\nshare = rows.y.mean()"
    first = {
        "ann_1_11_a.ipynb": work("toy", "ann").set("logit-answer", WRONG).bytes(),
        "bob_LATE_2_12_a.ipynb": work("toy", "bob").bytes(),
        "cy_3_13_a.ipynb": b"{",
    }
    second = {
        "ann_1_21_a.ipynb": work("week2", "ann").set("share-answer", raised).bytes(),
        "bob_2_22_a.ipynb": work("week2", "bob").set("logit-answer", WRONG).bytes(),
    }
    third = {f"{s}_{n}_3{n}_a.ipynb": work("week3", s).bytes() for n, s in [(1, "ann"), (2, "bob")]}
    third["cy_LATE_3_33_a.ipynb"] = work("week3", "cy").bytes()
    return [
        [  # ann 7 + 2; bob 7 + 3, once his lateness is forgiven; cy 7 + 1
            lambda: grade("toy", first),
            lambda: [mark("toy", "ann", "essay", 2), mark("toy", "bob", "essay", 3)],
            lambda: [mark("toy", "cy", key, 0) for key in ("share", "odds", "logit", "essay")],
            lambda: grade("toy", {f"{s}/a.ipynb": work("toy", s).bytes() for s in ("ann", "cy")}),
            lambda: grade("toy", first, ROSTER.upper()),
            lambda: [mark("toy", "cy", k, n) for k, n in [("share", 1), ("odds", 2), ("logit", 4)]],
            lambda: mark("toy", "cy", "essay", 1),
            lambda: room.run(rulings.extend, "toy", "BOB", room.root),
        ],
        [  # the essay is dropped, so out of 7: ann 7; bob 3, and 1 by hand; cy is excused
            wrong_zip,
            lambda: grade("week2", second),
            lambda: [mark("week2", "ann", "essay", 3), mark("week2", "bob", "logit", 1)],
            lambda: edit("week2", '"points": 3', '"points": 0'),
            lambda: room.run(rulings.excuse, "week2", "cy", room.root),
        ],
        [  # ann 7 + 3; bob 7 + 0.5 for his second essay; cy is late, so 0
            lambda: grade("week3", third),
            lambda: [mark("week3", student, "essay", 3) for student in ("ann", "bob", "cy")],
            lambda: grade(
                "week3", {"bob_2_39_a.ipynb": work("week3", "bob").set("essay", "?").bytes()}
            ),
            lambda: grade("week3", third),
            lambda: mark("week3", "bob", "essay", 0.5),
        ],
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_totals_are_those_worked_out_by_hand(room, seed):
    room.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    for week in WEEKS[1:]:
        path = shutil.copytree(room.root / "source/toy", room.root / "source" / week) / "toy.ipynb"
        path.write_text(path.read_text().replace('(\\"toy', f'(\\"{week}'))
        commands.Ledger(commands.Course.open(room.root), week).db.close()
    weeks, rng = steps(room), random.Random(seed)
    while weeks := [week for week in weeks if week]:
        rng.choice(weeks).pop(0)()
    room.run(term, room.root)
    with (room.root / "grades/term.csv").open(encoding="utf-8", newline="") as file:
        percent = {row["student"]: float(row["percent"]) for row in csv.DictReader(file)}
    by_hand = {"ann": (9 + 7 + 10) / 27, "bob": (10 + 4 + 7.5) / 27, "cy": (8 + 0) / 20}
    assert percent == pytest.approx({s: 100 * share for s, share in by_hand.items()}, abs=0.006)
