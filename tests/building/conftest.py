"""The real book and slides, built once, a small course to build in other ways, and browsers."""

from pathlib import Path

import nbformat
import pytest

from logitkit import LogitkitError
from logitkit.building import site
from logitkit.building.book import build_book
from logitkit.building.slides import build_slides
from tests.building import browsers

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def extra():
    try:
        site.require_extra()
    except LogitkitError:
        pytest.skip("needs the book extra")


@pytest.fixture(scope="session")
def book(extra, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "le livre d'été"
    build_book(ROOT, out)
    return out


@pytest.fixture(scope="session")
def slides(extra, tmp_path_factory):
    out = tmp_path_factory.mktemp("built") / "les diapos d'été"
    build_slides(ROOT, out)
    return out


@pytest.fixture
def course(extra, tmp_path):
    """Give a function that writes a chapter of these cells, and returns the course's root."""

    def write(*cells, name="01_trial"):
        (tmp_path / "chapters").mkdir(exist_ok=True)
        opening = nbformat.v4.new_markdown_cell("# 1. A trial")
        notebook = nbformat.v4.new_notebook(cells=[opening, *cells])
        nbformat.write(notebook, tmp_path / f"chapters/{name}.ipynb")
        return tmp_path

    return write


@pytest.fixture(scope="module")  # Playwright cannot start twice at once, and other folders use it
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = browsers.program("chromium", "chromium-browser")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with browsers.firefox(tmp_path_factory.mktemp("firefox")) as started:
        yield started


@pytest.fixture
def chromium_tab(chromium):
    """The test fails if its page errs, or asks for anything that is not there."""
    with chromium.new_context(offline=True) as context:
        tab = browsers.Chromium(context)
        yield tab
    assert tab.problems == []


@pytest.fixture
def firefox_tab(firefox):
    tab = browsers.Firefox(*firefox)
    yield tab
    tab.session.send("browser.removeUserContext", userContext=tab.user)
    assert tab.problems == []


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """Run a test in each browser."""
    return request.getfixturevalue(f"{request.param}_tab")
