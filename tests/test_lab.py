"""JupyterLab in Chromium, as a learner and a student see it. Run with `pytest -m browser`."""

import json
import os
import shutil
import socket
import sys
from contextlib import contextmanager

import nbformat
import psutil
import pytest
import requests
from requests.adapters import HTTPAdapter, Retry

from logitkit.paths import COURSE
from logitkit.start import start

pytestmark = pytest.mark.browser

NOTEBOOK = "exercises/01_odds/assignment_01_odds.ipynb"


@contextmanager
def lab(tmp_path, command, **env):
    """Run a server on loopback, with settings of its own, and give a page that is signed in."""
    from playwright.sync_api import sync_playwright

    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    closed = {"open_browser": False}
    settings = {"ServerApp": {"ip": "127.0.0.1", "port": port} | closed, "LabApp": closed}
    settings["LabApp"] = closed | {"news_url": None, "expose_app_in_browser": True}
    settings["LabApp"]["check_for_updates_class"] = "jupyterlab.NeverCheckForUpdate"
    (tmp_path / "config").mkdir()
    (tmp_path / "config/jupyter_server_config.json").write_text(json.dumps(settings), "utf-8")
    env |= {f"JUPYTER_{name.upper()}_DIR": str(tmp_path / name) for name in ("config", "runtime")}
    env = os.environ | env | {"JUPYTER_TOKEN": "placeholder"}
    env.pop("MPLBACKEND", None)
    server = psutil.Popen([sys.executable, *command], cwd=tmp_path, env=env)
    try:
        address = f"http://127.0.0.1:{port}"
        with requests.Session() as session:
            session.trust_env = False
            session.mount(address, HTTPAdapter(max_retries=Retry(11, backoff_factor=0.1)))
            session.get(f"{address}/api", timeout=60)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=address, viewport={"width": 1280, "height": 1000})
            page.set_default_timeout(120_000)
            page.goto("/api/status?token=placeholder")
            yield page
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()
        server.wait()


def run_all(page):
    page.get_by_text("| Idle").wait_for()
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")


def test_a_learner_gets_verdicts_after_a_reload_and_a_restart(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    start(tmp_path / "copy", launch=False)
    notebook = nbformat.read(tmp_path / "copy" / NOTEBOOK, as_version=4)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["student-id"].source = 'student_id = "ab0123"'
    cells["denial-probability-answer"].source = 'denial_probability = (loans.deny == "no").mean()'
    kept = ["student-id", "set-up", "denial-probability-answer", "denial-probability"]
    cells["set-up"].metadata["jupyter"] = {"source_hidden": True}  # so that all fits the window
    notebook.cells = [*map(cells.get, kept), nbformat.v4.new_code_cell("work.model_answers()")]
    nbformat.write(notebook, tmp_path / "copy" / NOTEBOOK)

    with lab(tmp_path, ["-c", "from logitkit.cli import app; app()", "start", "copy"]) as page:
        page.goto(f"/lab/tree/{NOTEBOOK}")
        run_all(page)
        verdict = page.locator(".jp-OutputArea b", has_text="ight.")
        assert verdict.inner_text() == "Not right."
        assert page.get_by_text("The question has changed").count() == 0
        assert page.get_by_text("Validate").count() == page.get_by_text("Nbgrader").count() == 0

        page.get_by_text("Question 13: model answer").wait_for()
        page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => null)")
        page.reload()
        assert verdict.inner_text() == "Not right."
        assert not page.get_by_text("Of the Black applicants").is_visible()
        page.get_by_text("Question 13: model answer").click()
        page.get_by_text("Question 12: model answer").click()
        page.get_by_text("Of the Black applicants 32% were denied").wait_for()
        assert page.locator("details img").evaluate("image => image.naturalWidth") > 300
        page.screenshot(path=tmp_path / "learner.png")

        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.locator(".cm-content", has_text="loans.deny").fill(
            'denial_probability = (loans.deny == "yes").mean()'
        )
        run_all(page)
        page.locator(".jp-OutputArea").get_by_text("Right.", exact=True).wait_for()


def test_the_class_servers_settings_leave_submit_and_no_validate(tmp_path):
    shutil.copytree(COURSE / "docs/class-server", tmp_path / "class")
    shutil.copytree(
        COURSE / "exercises/01_odds", tmp_path / "class/exchange/logistic/outbound/01_odds"
    )
    (tmp_path / "class/exchange/logistic/inbound").mkdir()
    env = {"HOME": str(tmp_path), "JUPYTER_CONFIG_PATH": str(tmp_path / "class")}
    with lab(tmp_path, ["-m", "jupyterlab", "--allow-root"], **env) as page:
        page.goto("/lab")
        page.get_by_text("Nbgrader", exact=True).click()
        page.get_by_text("Assignment List").click()
        page.get_by_role("button", name="Fetch", exact=True).click()
        page.get_by_role("button", name="Submit").wait_for()
        page.locator("#fetched_assignments_list").get_by_text("01_odds", exact=True).click()
        link = page.get_by_text("assignment_01_odds", exact=True)
        link.wait_for()
        page.screenshot(path=tmp_path / "class.png")
        assert page.get_by_text("Validate").count() == 1
        assert not page.get_by_text("Validate").is_visible()
        link.click()
        page.get_by_role("heading", name="Who is refused a mortgage?").wait_for()
        assert page.locator(".validate-button").count() == 0
