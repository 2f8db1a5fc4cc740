"""`logitkit start` copies the course, keeps a student's work, and opens the first chapter."""

import json
import os
import re
import socket
import subprocess
import sys

import nbformat
import pytest
import requests
from nbformat.sign import NotebookNotary
from requests.adapters import HTTPAdapter, Retry

from logitkit import LogitkitError
from logitkit.paths import COURSE
from logitkit.start import start

ASSIGNMENT = "exercises/01_odds/assignment_01_odds.ipynb"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for setting in ("DATA", "CONFIG", "RUNTIME"):
        monkeypatch.setenv(f"JUPYTER_{setting}_DIR", str(tmp_path / setting.lower()))
    return tmp_path / "mon cours d'été"


def notebooks(root):
    found = [*root.glob("chapters/*.ipynb"), *root.glob("exercises/*/*.ipynb")]
    return {path.relative_to(root): path.read_bytes() for path in found}


def test_copies_chapters_and_exercises_and_nothing_else(folder):
    start(folder, launch=False)
    assert notebooks(folder) == notebooks(COURSE)
    assert sorted(path.name for path in folder.iterdir()) == ["chapters", "exercises"]
    assert not list(folder.rglob(".*"))


def test_a_second_start_keeps_changes_and_restores_what_is_missing(folder, capsys):
    start(folder, launch=False)
    (folder / ASSIGNMENT).write_text("my work", encoding="utf-8")
    (folder / "chapters/01_odds.ipynb").unlink()
    start(folder, launch=False)
    assert (folder / ASSIGNMENT).read_text(encoding="utf-8") == "my work"
    assert (folder / "chapters/01_odds.ipynb").is_file()
    assert f'Kept your own version of "{ASSIGNMENT}"' in capsys.readouterr().out


def test_an_assignment_under_its_folders_name_gets_no_blank_twin(folder, capsys):
    worked = folder / "exercises/01_odds/01_odds.ipynb"
    worked.parent.mkdir(parents=True)
    worked.write_text("my work", encoding="utf-8")
    start(folder, launch=False)
    assert list(worked.parent.iterdir()) == [worked]
    assert worked.read_text(encoding="utf-8") == "my work"
    assert 'Kept your own version of "exercises/01_odds/01_odds.ipynb"' in capsys.readouterr().out
    worked.rename(worked.with_name("first try.ipynb"))
    start(folder, launch=False)
    assert (folder / ASSIGNMENT).read_bytes() == (COURSE / ASSIGNMENT).read_bytes()


def test_only_the_notebooks_that_we_copied_are_trusted(folder):
    planted = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")])
    (folder / ASSIGNMENT).parent.mkdir(parents=True)
    nbformat.write(planted, folder / ASSIGNMENT)
    start(folder, launch=False)
    trusted = NotebookNotary().check_signature
    assert trusted(nbformat.read(folder / "chapters/01_odds.ipynb", as_version=4))
    assert not trusted(nbformat.read(folder / ASSIGNMENT, as_version=4))


def test_a_file_in_the_way_is_refused_and_kept(folder):
    folder.write_text("notes", encoding="utf-8")
    with pytest.raises(LogitkitError, match="Cannot write the course"):
        start(folder, launch=False)
    assert folder.read_text(encoding="utf-8") == "notes"


def test_jupyterlab_opens_at_the_first_chapter(folder, tmp_path):
    first = min(path.name for path in COURSE.glob("chapters/*.ipynb"))
    (tmp_path / "config").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    settings = {"ServerApp": {"ip": "127.0.0.1", "port": port, "open_browser": False}}
    settings["LabApp"] = {"open_browser": False}
    (tmp_path / "config/jupyter_server_config.json").write_text(json.dumps(settings), "utf-8")
    server = subprocess.Popen(
        [sys.executable, "-c", "from logitkit.cli import app; app()", "start", folder],
        env=os.environ | {"JUPYTER_TOKEN": "placeholder"},
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    try:
        lines = (re.search(r"(http://127\.0\.0\.1:\d+)(/[^?]*)", line) for line in server.stderr)
        address, page = next(filter(None, lines)).groups()
        assert page == f"/lab/tree/chapters/{first}"
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            # The server prints its address a moment before it listens.
            session.mount(address, HTTPAdapter(max_retries=Retry(8, backoff_factor=0.1)))
            url = f"{address}/api/contents/chapters/01_odds.ipynb?token=placeholder"
            cells = session.get(url, timeout=60).json()["content"]["cells"]
        assert all(cell["metadata"]["trusted"] for cell in cells if cell["cell_type"] == "code")
    finally:
        server.kill()
        server.communicate()
