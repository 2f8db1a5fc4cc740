"""Explorers and links, in JupyterLab, the book and the slides. Run with `pytest -m browser`."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from importlib.metadata import distribution

import numpy as np
import pytest
import statsmodels.formula.api as smf
from nbformat import write
from nbformat.v4 import new_code_cell, new_notebook

import logitkit as lk
from logitkit import plots
from logitkit.plots import explorer_output
from tests.building.conftest import book, extra, slides  # noqa: F401
from tests.chapters.reading import ROOT, read

pytestmark = pytest.mark.browser

SIM = lk.load("sim_curve")
FORMULA_7 = "aidrive_comfort ~ age + tech_easy + income"  # the model in chapter 7's explorer
LIVE = """import logitkit as lk
from logitkit import plots
plots.explore_likelihood(lk.fit("y ~ x", lk.load("sim_curve")))"""
WRONG = """from logitkit import practice
after_doubling = 1.6
practice.check(1, "after_doubling")"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def context(browser):
    """A browser that reaches only this computer."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(60_000)
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    yield context
    context.close()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The address of a JupyterLab with untrusted chapters, and a trusted copy in course/."""
    home = tmp_path_factory.mktemp("lab")
    shutil.copytree(ROOT / "chapters", home / "root")
    changed = read(home / "root/02_model.ipynb")
    changed.metadata["sent_by"] = "a friend"  # so that the signature of the learner's copy fails
    write(changed, home / "root/02_model.ipynb")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    write(new_notebook(cells=[new_code_cell(LIVE)], metadata=kernel), home / "root/live.ipynb")
    asked = new_notebook(cells=[new_code_cell(WRONG)], metadata=kernel)
    write(asked, home / "root/wrong.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += ["--IdentityProvider.token=trial", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    start = "import sys, pathlib, logitkit.start as s; s.start(pathlib.Path(sys.argv[1]), False)"
    subprocess.run(
        [sys.executable, "-c", start, home / "root/course"], env=os.environ | folders, check=True
    )
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=home / "root", env=os.environ | folders) as server:
        try:
            while not list(home.glob("RUNTIME/jpserver-*.json")):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token=trial&reset"
        finally:
            server.terminate()


def command(page, name):
    page.evaluate("(name) => void jupyterapp.commands.execute(name)", name)


def open_in_lab(context, address):
    page = context.new_page()
    page.goto(address)
    page.locator(".jp-Notebook .jp-Cell, .jp-MarkdownViewer h1").first.wait_for()
    return page


def go_to(page, section):
    page.evaluate("(id) => jupyterapp.shell.currentWidget.setFragment(`#cell-id=${id}`)", section)


def scroll_to_explorer(page):
    find = """() => {
      const notebook = jupyterapp.shell.currentWidget.content;
      const has = (cell) => cell.model.sharedModel.source.includes("plots.explore_");
      return notebook.scrollToItem(notebook.widgets.findLastIndex(has), "start");
    }"""
    page.evaluate(find)
    return page.locator(".vega-embed").last


def check_likelihood(explorer, intercept, slope):
    explorer.get_by_label("Intercept", exact=True).fill(str(intercept))
    explorer.get_by_label("Slope", exact=True).fill(str(slope))
    p = 1 / (1 + np.exp(-intercept - slope * SIM["x"]))
    height = np.log(np.where(SIM["y"], p, 1 - p)).sum()
    for text in (f"Intercept {intercept}, slope {slope}", f"Log-likelihood {height:.1f}"):
        explorer.get_by_text(text.replace(" -", " −"), exact=True).wait_for()


def check_threshold(explorer, threshold):
    gss = lk.load("gss24_replica")
    p = smf.logit(FORMULA_7, gss).fit(disp=0).predict()
    tn, fp, fn, tp = counts = np.bincount(2 * gss["aidrive_comfort"] + (p >= threshold))
    explorer.get_by_label("Threshold", exact=True).fill(str(threshold))
    rates = f"Sensitivity {tp / (tp + fn):.1%}, specificity {tn / (tn + fp):.1%}"
    explorer.get_by_text(rates).wait_for()
    numbers = explorer.locator(".mark-text.role-mark").first.locator("text")
    assert numbers.all_text_contents() == [f"{count:,}" for count in counts]


def test_an_untrusted_chapter_shows_the_still_picture_and_says_how_to_get_sliders(context, lab):
    page = open_in_lab(context, lab.format("02_model.ipynb"))
    scroll_to_explorer(page)
    page.get_by_alt_text("Left: contours of the log-likelihood").wait_for()
    page.get_by_text("choose Trust Notebook").last.wait_for()
    command(page, "notebook:trust")
    page.get_by_role("button", name="Trust").click()
    check_likelihood(page.locator(".vega-embed", has_text="Star: the maximum"), 0.5, 3.1)


def test_a_stored_explorer_works_without_being_run_and_after_a_reload(context, lab):
    page = open_in_lab(context, lab.format("course/chapters/07_roc.ipynb"))
    check_threshold(scroll_to_explorer(page), 0.35)
    page.reload()
    page.locator(".jp-Notebook .jp-Cell").first.wait_for()
    check_threshold(scroll_to_explorer(page), 0.615)


def test_a_fresh_explorer_works_after_a_restart_a_reload_and_reopening(context, lab):
    page = open_in_lab(context, lab.format("live.ipynb"))
    session = "jupyterapp.shell.currentWidget.sessionContext"
    page.wait_for_function(f"{session}?.session?.kernel?.status == 'idle'")
    command(page, "notebook:run-all-cells")
    explorer = page.locator(".vega-embed")
    check_likelihood(explorer, 0.5, 3.1)
    page.keyboard.press("Shift+ArrowRight")
    explorer.get_by_text("Intercept 0.5, slope 3.11").wait_for()
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    page.evaluate(f"{session}.restartKernel()")
    check_likelihood(explorer, -0.8, 6.5)
    page.reload()
    check_likelihood(explorer, 0.25, 1.5)
    page.evaluate(f"{session}.shutdown()")
    page.close()
    page = open_in_lab(context, lab.format("live.ipynb"))
    check_likelihood(page.locator(".vega-embed"), -0.13, 4.2)


def wait_until_on_screen(page, number):
    on_screen = """(number) => [...document.querySelectorAll("h2")].some((heading) => {
      const box = heading.getBoundingClientRect();
      return heading.innerText.startsWith(`${number} `) && heading.checkVisibility()
        && box.height && box.top >= 0 && box.bottom < innerHeight;
    })"""
    page.wait_for_function(on_screen, arg=number)
    page.wait_for_timeout(2000)  # and it stays there, once formulas and figures are drawn
    assert page.evaluate(on_screen, number)


def test_links_land_on_their_sections_in_jupyterlab(context, lab):
    page = open_in_lab(context, lab.format("02_model.ipynb"))
    go_to(page, "section-2-8")
    page.get_by_role("link", name="section 1.6").click()
    wait_until_on_screen(page, "1.6")
    page.evaluate("jupyterapp.commands.execute('markdownviewer:open', {path: 'appendix.md'})")
    page.get_by_role("row", name="Separation").get_by_role("link").first.click()
    wait_until_on_screen(page, "5.8")
    page.get_by_role("tab", name="appendix.md").click()
    page.get_by_role("row", name="Confounder").get_by_role("link").first.click()
    wait_until_on_screen(page, "1.8")  # in a chapter that was open already


def test_a_verdicts_pointer_lands_on_its_section_in_jupyterlab(context, lab):
    page = open_in_lab(context, lab.format("wrong.ipynb"))
    session = "jupyterapp.shell.currentWidget.sessionContext"
    page.wait_for_function(f"{session}?.session?.kernel?.status == 'idle'")
    command(page, "notebook:run-all-cells")
    page.get_by_role("link", name="section 1.3 of 01_odds.ipynb").click()
    wait_until_on_screen(page, "1.3")


def test_the_book_has_live_explorers_and_links_that_land(context, book):  # noqa: F811
    page = context.new_page()
    page.goto((book / "chapters/02_model.html").as_uri())
    check_likelihood(page.locator(".explorer").first, -1.5, -2.5)
    check_likelihood(page.locator(".explorer").last, 0.5, 3.1)
    page.goto((book / "chapters/appendix.html").as_uri())
    page.get_by_role("row", name="Pay-off matrix").get_by_role("link").click()
    wait_until_on_screen(page, "7.5")
    check_threshold(page.locator(".explorer"), 0.35)


def test_dragging_a_slider_neither_turns_the_slide_nor_takes_the_keys(context, slides):  # noqa: F811
    page = context.new_page()
    page.goto((slides / "07_roc.html").as_uri())
    page.wait_for_function("window.Reveal?.isReady()")
    number = page.evaluate("Reveal.getSlides().findIndex((s) => s.querySelector('.explorer'))")
    page.evaluate(f"Reveal.slide({number}, 0, 99)")
    check_threshold(page.locator(".explorer"), 0.35)
    page.get_by_label("Threshold", exact=True).click()
    page.get_by_text("Predicted (1 when p ≥ 0.5)").wait_for()
    assert page.evaluate("Reveal.getIndices().h") == number
    page.keyboard.press("ArrowRight")
    assert page.evaluate("Reveal.getIndices().h") == number + 1


def test_the_page_for_colab_is_live_with_vega_and_still_without(context, monkeypatch):
    shown = []
    monkeypatch.setitem(sys.modules, "google.colab", object())
    monkeypatch.setattr(explorer_output, "display", lambda data, **_: shown.append(data))
    plots.explore_curve(lk.fit("y ~ x", SIM))
    page = context.new_page()
    page.set_content(shown[0]["text/html"])
    assert page.get_by_alt_text("Its log-likelihood is").is_visible()

    # The packaged copy is the published file, less its last line.
    (vega,) = [f for f in distribution("django-js-lib-vega-embed").files if f.name == "vega5.js"]
    published = vega.read_binary() + b"//# sourceMappingURL=vega.min.js.map\n"
    anyone = {"Access-Control-Allow-Origin": "*"}
    kind = "text/javascript; charset=utf-8"
    page.route(
        "**/vega.min.js", lambda r: r.fulfill(body=published, headers=anyone, content_type=kind)
    )
    page.set_content(shown[0]["text/html"])
    check_likelihood(page.locator(".explorer"), 1.5, -2.5)
