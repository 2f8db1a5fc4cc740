"""A decimal in the prose or the alt text agrees with an output, unless it is marked as given."""

import re

import pytest

from tests.chapters.decimals import GIVEN, quotes, unsupported
from tests.chapters.reading import (
    CHAPTERS,
    cells,
    each,
    exercises,
    is_figure,
    outputs_of,
    printed,
    read,
    sections,
    text_of,
)


@each(CHAPTERS)
def test_quoted_decimals_agree_with_the_outputs(path):
    notebook = read(path)
    everything = printed(outputs_of(notebook.cells))
    folded = [exercise.folded for exercise in exercises(notebook)]  # checked when they are run
    wrong = []
    for section in sections(notebook):
        outputs = outputs_of(section)
        passages = [
            c.source for c in section if c.cell_type == "markdown" and c.source not in folded
        ]
        # An explorer's alt text is computed, not typed.
        typed = outputs_of(cell for cell in section if "plots.show(" in cell.source)
        passages += [text_of(output) for output in typed if is_figure(output)]
        nearby = printed(outputs) if re.match(r"## \d", section[0].source) else None
        wrong += [
            f"{figures} in: {text[:60]!r}"
            for text in passages
            if (figures := unsupported(text, everything, nearby))
        ]
    assert not wrong, "\n".join(wrong)


@each(CHAPTERS)
def test_whatever_is_marked_as_given_is_quoted(path):
    for cell in cells(read(path), "markdown"):
        for figure in " ".join(GIVEN.findall(cell.source)).split():
            assert figure.strip("-−,%") in GIVEN.sub("", cell.source)


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("The share is 0.545, or 0.55, or 54.5%, and the deviance is 1,984.3.", []),
        ("The share is 0.546, not 54.5.", ["0.546", "54.5"]),
        ("It falls by 0.63: the slope is −0.631, and $1 - 0.545$ is the rest.", []),
        ("The share is -0.545.", ["-0.545"]),
        (r"$p = 9.5 \times 10^{-7}$, or 9.5e-07, but not 9.5e-06", ["9.5e-06"]),
        ("## 7.7 Title\nSee sections 1.3 and 1.4, Your turn 2.2 and [this](v1.25.html).", []),
        ("Test at 0.05, not 0.01. <!-- given: 0.05 -->", ["0.01"]),
        ("```python\nx = 7.7\n```\ngives `7.8`", ["7.8"]),
    ],
)
def test_the_rule_itself(prose, expected):
    assert unsupported(prose, "0.54504 -0.631244 9.48e-07 1984.34") == expected


def test_an_answer_must_give_its_number_in_words_and_not_only_in_code():
    assert quotes("He has 2.04 times the odds.", 2.0391) and quotes("It wins 3 folds.", 3)
    assert not quotes("About twice, or 2.1.\n```python\nratio = 2.04\n```", 2.0391)
    assert not quotes("It wins 13 folds, or 0.3 of them.", 3)


def test_a_short_figure_must_come_from_its_own_section():
    assert unsupported("0.99, 0.98 and 2.01", "0.990 0.983 2.013", nearby="0.983") == ["0.99"]
