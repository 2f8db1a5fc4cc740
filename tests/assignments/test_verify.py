"""`logitkit verify` passes every assignment in solutions/, and finds what is planted in one."""

import pytest
from typer.testing import CliRunner

from logitkit import paths
from logitkit.building import fairness, verify
from logitkit.building.exercises import build_exercises
from logitkit.cli import app
from logitkit.grading.checking import opened, own_runner
from tests.assignments import own
from tests.assignments.notebooks import NAMES, ROOT


@pytest.fixture(scope="module")
def runner():
    with own_runner() as shared:
        yield shared


@pytest.mark.parametrize("name", paths.sources(ROOT))
def test_the_assignment_is_sound_for_200_students(name, runner):
    report = verify.verify(ROOT / "solutions" / name, runner)
    assert report.passed, str(report)
    assert name not in NAMES or not report.findings, str(report)  # ours take the advice too


def test_the_command_passes_three_questions_on_own_data(tmp_path, monkeypatch):
    own.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["verify", "midterm", "--students", "30"])
    assert result.exit_code == 0, result.output
    assert (
        "2 automatic, 1 written. Points: 5. Students get exam.ipynb, patients.csv" in result.output
    )
    assert not (tmp_path / "exercises").exists()
    assert 'Did you mean "midterm"' in CliRunner().invoke(app, ["verify", "midtrem"]).output


def test_the_command_fails_a_solution_that_its_key_refuses(tmp_path, monkeypatch):
    own.write(tmp_path, "odds = lk.odds(", "odds = (")
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, ["verify", "solutions/midterm"])
    assert result.exit_code == 1
    assert "Problem (odds): Your solution gets: Not right." in result.output


def test_a_release_that_lags_behind_its_text_or_its_data_is_noticed(tmp_path):
    def stale():
        with opened(tmp_path / "solutions/midterm") as master:
            return "out of date" in "".join(map(str, verify.fresh(master)))

    own.write(tmp_path)
    build_exercises(tmp_path)
    assert not stale()
    own.write(tmp_path, "Find the odds", "Give the odds")
    assert stale()
    (own.write(tmp_path) / "patients.csv").write_text("ill\n1\n", encoding="utf-8")
    assert stale()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"midterm"', '"01_odds"', 'Problem (set-up): It must call practice.Assignment("midterm"'),
        ('student_id = ""', 'student_id = "me"', "Problem: It needs a cell above the set-up"),
        ("Find the risk.", "Hint: practice.Key(0.3)", "Problem (ask-risk): Students would see"),
        ("2 points (", "3 points (", "Problem (words): The rubric adds up to 3 points"),
        ("- 2 points (share):", "Kindly:", "Advice (words): The rubric's line"),
        ("share = ", "portion = ", "Problem (words): The model answer fails"),
        ('odds = lk.odds(patients["ill"].mean())', "odds = lk.odds(risk)", "Advice (odds): With"),
        ('section="1.3"', 'section="1.33"', "has no section 1.33"),
        ("Probability()", "Probability(within=0.5)", "earns the points for"),
        ("Odds()", "Odds(within=0.2)", "Advice (odds): A number copied from a neighbour passes"),
        ("work.ready()", "1 / (student_id != 's0007')\nwork.ready()", 'fails for the id "s0007"'),
    ],
)
def test_a_planted_fault_is_found(tmp_path, old, new, said):
    with opened(own.write(tmp_path, old, new)) as master:
        found = [*verify.shape(master), *verify.written(master), *verify.solutions_alone(master)]
        found += fairness.findings(master, 20)
    assert said in "\n".join(map(str, found))
