"""The class server's check of who sent what. tests/hub tries it with real accounts."""

import runpy
from pathlib import Path

import pytest
from nbgrader.exchange.default import ExchangeCollect
from traitlets.config import Config

from logitkit.grading.course import Course
from logitkit.paths import COURSE

pwd = pytest.importorskip("pwd")


def test_the_sender_is_checked_without_nbgrader_s_own_steps(room, monkeypatch, tmp_path):
    for name in ("_path_to_record", "_sort_by_timestamp", "init_src", "copy_files"):
        monkeypatch.delattr(ExchangeCollect, name)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    path = str(COURSE / "docs/class-server/nbgrader_config.py")
    collect = runpy.run_path(path, {"get_config": Config})["CheckedCollect"]
    sent = tmp_path / "exchange/course/inbound/somebody-else+toy+2001-01-01 00:00:00.0 UTC+x"
    sent.mkdir(parents=True)
    (sent / "submission_secret.txt").write_text("0" * 128)
    (sent / "toy.ipynb").symlink_to(room.root / "source/toy/toy.ipynb")
    course = Course.open(room.root).directory
    course.assignment_id = "toy"
    collect(coursedir=course, root=str(tmp_path / "exchange")).start()
    [folder] = room.root.glob("submitted/*/toy")
    assert folder.parent.name == pwd.getpwuid(sent.stat().st_uid).pw_name
    assert not (folder / "toy.ipynb").exists()
    assert not (folder / "timestamp.txt").read_text().startswith("2001")
