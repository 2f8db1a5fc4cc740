"""Every written question has a rubric, and a model answer that is true of each sample."""

import re

import numpy as np
import pytest
import statsmodels.formula.api as smf

from logitkit.practice import rubric
from logitkit.practice.marking import Marker
from tests.assignments.notebooks import NAMES, manual, read, set_up

#: What each answer's fixed words claim, in the names of its working.
CLAIMS = {
    "01_odds": "black_weak > white_weak and (risk.loc['weak'] > risk.loc['strong']).all() "
    "and min(strong, weak) > 1.2",
    "02_model": "(1 - start) / rise < 9.5 and "
    "all(abs(start + rise * x - lk.logistic(intercept + slope * x)) < 0.04 for x in (0.5, 2, 3))",
    "03_interpretation": "gap > 0 and country > max(young, old) and "
    "abs(curved.coef['age'] / curved.coef['I(age ** 2)'] / 2) < 3",
    "05_conditions": "min(by_square, by_log) > 3.84 and widening > 2 and spotless > 1",
    "06_prediction": "0 < caught < denied and precision < 0.7",
    "08_model_selection": "fair < seeming / 2 and 0.5 < auc < 0.7",
    "09_case_study": "mild < 0.2 and break_even < 1",
}


@pytest.mark.parametrize("name", NAMES)
def test_each_written_question_has_named_items_and_a_worked_answer(name):
    notebook = read(name)
    marker = Marker(set_up(notebook), "ab0123")
    for cell in manual(notebook):
        found = rubric.read(cell)
        assert not found.problem and not any(item.id.isdigit() for item in found.items), cell.id
        answer = found.model_answer(marker)
        assert not answer.fault, cell.id
        assert len(answer.figures) == (cell.cell_type == "code"), cell.id
        assert not re.search(r"\{\{|\bnan\b|np\.|dtype|\d\.\d{6}", answer.text), cell.id


@pytest.mark.parametrize("name", CLAIMS)
def test_the_words_are_true_of_many_samples(name):
    notebook = read(name)
    written = next(rubric.read(c) for c in manual(notebook) if c.cell_type == "markdown")
    for student in range(12):
        names = Marker(set_up(notebook), f"t{student}").names()
        exec(written.code, names)
        assert eval(CLAIMS[name], names), student


def test_the_numbers_are_the_students_own_and_agree_with_statsmodels():
    notebook = read("02_model")
    for student in ("ab0123", "cd4567"):
        marker = Marker(set_up(notebook), student)
        fit = smf.logit("switch ~ arsenic", marker.names()["homes"]).fit(disp=False)
        text = rubric.read(manual(notebook)[1]).model_answer(marker).text
        assert f"about {np.exp(fit.params['arsenic']):.2f} times the odds" in text
