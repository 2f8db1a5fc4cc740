"""A "Your turn" check gives its verdict at once, and never stops the notebook."""

import sys
from types import SimpleNamespace

import pytest

from logitkit import practice


@practice.turn(practice.Odds(), section="1.3")
def my_odds(p):
    return practice.Key(p / (1 - p))


@practice.turn(practice.Function(practice.Odds(), lambda p: [p], example=(0.5, 1)), section="1.3")
def to_odds(p):
    return practice.Key(lambda p: p / (1 - p))


@pytest.fixture(autouse=True)
def chapter(monkeypatch):
    keys = SimpleNamespace(my_odds=my_odds, to_odds=to_odds)
    monkeypatch.setitem(sys.modules, "logitkit.practice.turns.chapter_99", keys)


@pytest.mark.parametrize(
    ("cell", "check", "words"),
    [
        ("my_odds = 3", "'my_odds', 0.75", "Right."),
        ("my_odds = 4", "'my_odds', 0.8", "Right."),
        ("my_odds = 0.75", "'my_odds', 0.75", "Not right. That is the probability."),
        ("my_odds = 5", "'my_odds', 0.75", "marked to within 0.001"),
        ("my_odds = ...", "'my_odds', 0.75", "No answer yet."),
        ("", "'my_odds', 0.75", "No answer yet."),
        ("my_odds = 3", "'my_odds', 'spoilt'", "Our fault."),
        ("", "'no_such_exercise'", "Our fault."),
        ("to_odds = lambda p: p / (1 - p)", "'to_odds', 0.75", "Right."),
        ("to_odds = lambda p: 7", "'to_odds', 0.75", "should return 1, but it returned 7"),
    ],
)
def test_verdict(cell, check, words):
    names = {"practice": practice}
    exec(cell, names)
    assert words in repr(eval(f"practice.check(99, {check})", names))


@pytest.mark.parametrize(
    ("folder", "link"),
    [
        ("chapters", "01_odds.ipynb#cell-id=section-1-3"),
        ("exercises/01_odds", "../../chapters/01_odds.ipynb#cell-id=section-1-3"),
        ("elsewhere", None),
    ],
)
def test_a_pointer_is_a_link_wherever_it_would_land(tmp_path, monkeypatch, folder, link):
    for name in {"chapters", folder}:
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "chapters/01_odds.ipynb").touch()
    monkeypatch.chdir(tmp_path / folder)
    after_doubling = 1.6  # noqa: F841
    place = "section 1.3 of 01_odds.ipynb"
    wanted = f'See <a href="{link}">{place}</a>.' if link else f"See {place}."
    assert wanted in practice.check(1, "after_doubling")._repr_html_()
