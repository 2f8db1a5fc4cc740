"""The wheel holds the course and no answers, and works far from the clone."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from logitkit import paths, start
from logitkit.building.exercises import build_exercises, release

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
    released = [*ROOT.glob("chapters/*.ipynb")]
    released += [
        path for name in paths.released(ROOT) for path in ROOT.glob(f"exercises/{name}/*.ipynb")
    ]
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


def test_checking_with_the_wheel_alone_says_why_it_cannot(unpacked, tmp_path):
    code = "from logitkit import practice; practice.Assignment('01_odds', 'a').model_answers()"
    env = {**os.environ, "PYTHONPATH": str(unpacked), paths.CLONE: ""}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env)
    assert b"holds no solutions to 01_odds" in output


@pytest.fixture
def clone(tmp_path):
    """An instructor's clone, with a midterm, a checkpoint and a course folder."""
    root = tmp_path / "clone"
    for part in ("logitkit", "exercises"):
        shutil.copytree(ROOT / part, root / part, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, root)
    shutil.copytree(ROOT / "solutions/01_odds", root / "solutions/midterm")
    for file in ("solutions/midterm/own.csv", "chapters/.ipynb_checkpoints/a", "class/grades.csv"):
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text("x\n1\n", encoding="utf-8")
    return root


def given_out(root, out, monkeypatch):
    """List what is in a wheel, an sdist, a wheel made from the sdist, and a copy by `start`."""

    def wheel(source):
        (path,) = WheelBuilder(str(source)).build(directory=str(out), versions=["standard"])
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()

    (sdist,) = SdistBuilder(str(root)).build(directory=str(out))
    with tarfile.open(sdist) as archive:
        packed = archive.getnames()
        for member in archive.getmembers():
            (out / member.name).parent.mkdir(parents=True, exist_ok=True)
            (out / member.name).write_bytes(archive.extractfile(member).read())
    monkeypatch.setattr(start, "COURSE", root)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(out / "jupyter"))
    start.start(out / "copy", launch=False)
    copied = [path.relative_to(out).as_posix() for path in (out / "copy").rglob("*")]
    return [
        "\n".join(n) for n in (wheel(root), packed, wheel(next(out.glob("logitkit-*/"))), copied)
    ]


def test_an_assignment_stays_private_until_it_is_released(clone, tmp_path, monkeypatch, capsys):
    build_exercises(clone)
    assert "private until you run `logitkit release midterm`" in capsys.readouterr().out
    for names in given_out(clone, tmp_path / "before", monkeypatch):
        assert "exercises/01_odds/assignment_01_odds.ipynb" in names
        assert not [s for s in ("midterm", "solutions/", "checkpoints", "class/") if s in names]

    listed = clone / paths.RELEASED  # as Notepad saves it, with 09 held back
    lines = [line for line in listed.read_text("utf-8").splitlines() if line != "09_case_study"]
    listed.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    release(clone, "midterm")
    release(clone, "midterm")
    assert listed.read_text("utf-8").count("midterm") == 1
    for names in given_out(clone, tmp_path / "after", monkeypatch):
        assert "exercises/midterm/own.csv" in names and "exercises/08_model_selection" in names
        assert "solutions/" not in names and "09_case_study" not in names
