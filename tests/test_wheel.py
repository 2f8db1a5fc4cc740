"""The wheel holds the course and no answers, and works far from the clone."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_no_solution_or_hidden_test(unpacked):
    notebooks = list(unpacked.rglob("*.ipynb"))
    released = [*ROOT.glob("chapters/*.ipynb"), *ROOT.glob("exercises/*/*.ipynb")]
    assert sorted(path.name for path in notebooks) == sorted(path.name for path in released)
    for path in notebooks:
        text = path.read_text(encoding="utf-8")
        for marker in ("BEGIN SOLUTION", "HIDDEN TESTS", "MARK SCHEME", "@work.mark"):
            assert marker not in text, path.name


def test_start_and_load_work_from_the_wheel_alone(unpacked, tmp_path):
    code = (
        "import logitkit as lk; from logitkit.cli import app;"
        "print(lk.__file__, len(lk.load('chile')));"
        "app(['start', 'mes cours d\\xe9t\\xe9', '--no-launch'])"
    )
    env = {**os.environ, "PYTHONPATH": str(unpacked), "JUPYTER_DATA_DIR": str(tmp_path / "jupyter")}
    output = subprocess.check_output(
        [sys.executable, "-X", "utf8", "-c", code], cwd=tmp_path, env=env
    )
    assert f"{unpacked / 'logitkit' / '__init__.py'} 2700" in output.decode()
    assert (tmp_path / "mes cours dété/chapters/01_odds.ipynb").is_file()
    assert (tmp_path / "mes cours dété/exercises/01_odds/assignment_01_odds.ipynb").is_file()
