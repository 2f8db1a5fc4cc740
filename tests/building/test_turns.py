"""The book's checks come from the real ones, run on just the cells that they need."""

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell

from logitkit import LogitkitError, practice
from logitkit.building import site
from logitkit.building.rehearsal import rehearse
from logitkit.building.slicing import needed
from logitkit.building.verdict_table import table
from logitkit.practice import Key
from logitkit.practice.turns import Turn
from tests.building.answers import judged
from tests.building.pages import text


def look_up(made, answer):
    def among(x, numbers):
        if numbers == "whole":
            return abs(x - round(x)) <= 1e-6
        return any(low <= x <= high for low, high in numbers)

    case = "".join("01"[all(map(among, answer, fact))] for fact in made["facts"])
    return made["said"][made["cases"][case]]


@pytest.mark.parametrize(
    ("form", "key"),
    [
        (practice.Probability(), Key(0.125, also=[0.13], a=(0.4, "A."), b=(0.4004, "B."))),
        (practice.RiskRatio(), Key(1.875, new_risk=(0.5625, "A short decimal."))),
        (practice.PValue(), Key(3e-5, doubled=(6e-5, "Doubled."))),
        (practice.Count(), Key(4, all_of_them=(20, "All."))),
        (practice.OddsRatio(labels=["low", "high"]), Key([1.1137, 1.8512], a=([1.2, 1.8], "A."))),
    ],
)
def test_the_table_says_what_the_check_says(form, key):
    turn = Turn(form, "1.3", lambda: key)
    made, answers = table(turn), judged(turn)
    assert len({mistake for _, _, mistake, _ in answers}) >= 3
    for answer, status, mistake, message in answers:
        *found, html = look_up(made, answer)
        assert found == [status, mistake], answer
        assert message.replace("`", "") in BeautifulSoup(html, "html.parser").text, answer


def test_every_set_of_options_has_a_verdict():
    form = practice.Choice("a", "b", "c", several=True)
    made = table(Turn(form, "1.3", lambda: Key(["a", "c"], no_c=(["a"], "C holds too."))))
    said = {case: made["said"][number][:2] for case, number in made["cases"].items()}
    assert len(said) == 7 and said.pop("101") == ("right", None)
    assert said["100"] == ("wrong", "no_c") and {status for status, _ in said.values()} == {"wrong"}


@pytest.mark.parametrize(
    "cells",
    [
        ["x = [1]", "x.append(2)", "x[0] += 5"],
        ["x = 1", "for n in range(3):\n    x += n"],
        ["x = {}", "def fill(d):\n    d['a'] = 1", "fill(x)"],
        ["def f():\n    return late", "late = 1", "late = 2", "x = f()"],
        [
            "import numpy as np",
            "rng = np.random.default_rng(1)",
            "y = rng.random()",
            "x = rng.random()",
        ],
    ],
)
def test_a_cut_notebook_gives_what_the_whole_one_does(cells):
    sources = dict(enumerate([*cells, "unused = 0", "result = x"]))
    whole, cut = {}, {}
    exec("\n".join(sources.values()), whole)
    exec("\n".join(needed(sources, [len(sources) - 1]).values()), cut)
    assert cut["result"] == whole["result"] and "unused" not in cut


def test_a_wrong_worked_answer_stops_the_build_and_names_its_cell(course):
    root = course(
        new_code_cell("from logitkit import practice"),
        new_code_cell('after_doubling = ...\npractice.check(1, "after_doubling")'),
        text("<details>\n\n```python\nafter_doubling = 1.6\n```\n\n</details>"),
    )
    with pytest.raises(LogitkitError, match="01_trial.ipynb, cell 4: .*doubled the probability"):
        rehearse(root, site.read_chapters(root))
