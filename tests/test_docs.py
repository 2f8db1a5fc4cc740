"""The examples in the manual run."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).parents[1]


def run_example(page):
    first, *rest = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    with plt.rc_context():
        exec("".join([first, *rest]), {})


def test_the_survey_examples(capsys):
    run_example("docs/surveys.md")
    assert re.search(r"1\.24 +1\.02 +1\.5\b", capsys.readouterr().out)


def test_the_fitting_example(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    run_example("docs/fitting.md")
    assert "Rows used: 1,704" in capsys.readouterr().out


def test_the_plotting_example(monkeypatch):
    titles = []
    monkeypatch.setattr(plt, "show", lambda: titles.append(plt.gca().get_title("left")))
    run_example("docs/plots.md")
    assert titles == ["Event: switch = yes"]


def test_the_readme_example(capsys):
    run_example("README.md")
    assert "where distance is higher by 100" in capsys.readouterr().out


def test_the_reporting_example(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    run_example("docs/reporting.md")
    assert {path.name for path in tmp_path.iterdir()} == {"table.docx", "forest.pdf"}
    assert "Optimism from 200 bootstrap resamples" in capsys.readouterr().out
