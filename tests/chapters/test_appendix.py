"""The appendix's Python calls run and agree, and its glossary holds every chapter's terms."""

import contextlib
import re
import shutil
import subprocess

import matplotlib.pyplot as plt
import numpy as np
import pytest

from tests.chapters.reading import FENCED, LESSONS, ROOT, cells, each, read, sections

APPENDIX = ROOT / "chapters" / "appendix.md"
TEXT = APPENDIX.read_text(encoding="utf-8")
TRANSLATIONS = TEXT[TEXT.index("## From R to Python") :]
SAME_NUMBERS = TRANSLATIONS[: TRANSLATIONS.index("### Summaries, plots and resampling")]
IN_BASE_R = re.compile(
    r"[qp]logis|y ~|coef|nobs|logLik|deviance|m\$|vcov|sqrt|exp|confint|predict|fitted|[AB]IC|cooks"
    r"|levels"
)
R_SET_UP = """
d <- read.csv("d.csv"); new <- data.frame(arsenic = c(1, 2), distance = 50)
m <- glm(y ~ arsenic + distance, binomial, d)
show <- function(x) {
  if (inherits(x, "formula")) x <- fitted(glm(x, binomial, d))
  cat(if (is.matrix(x)) t(x) else x, "\\n")
}
"""


def rows(markdown):
    """The cells of each row of each table, without the headings."""
    bodies = re.findall(r"^\|[-|]+\|\n((?:\|.*\n?)+)", markdown, re.MULTILINE)
    return [line[2:-2].split(" | ") for body in bodies for line in body.splitlines()]


def calls(cell):
    return re.findall(r"`([^`]+)`", cell)


CALLS = [call for _, *python in rows(TRANSLATIONS) for call in calls(" ".join(python))]
PAIRS = [
    (ours, theirs)
    for _, with_logitkit, without in rows(SAME_NUMBERS)
    for ours in calls(with_logitkit)
    for theirs in calls(without)
]


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    """Evaluate a call as a reader would, after the page's own set-up."""
    folder, names = tmp_path_factory.mktemp("appendix"), {}
    with contextlib.chdir(folder):
        exec(FENCED.search(TRANSLATIONS)[2], names)

    def run(call):
        with contextlib.chdir(folder), contextlib.ExitStack() as afterwards:
            afterwards.callback(plt.close, "all")
            return eval(call, names)

    return run


def numbers(result):
    """A result as a flat array. Fitted models are compared by their probabilities."""
    if hasattr(result, "fitted"):
        result = result.fitted
    elif hasattr(result, "predict"):
        result = result.predict()
    return np.asarray(result, dtype=float).ravel()


def test_the_tables_were_found():
    assert len(CALLS) > 100 and len(PAIRS) > 30


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("call", CALLS)
def test_each_python_call_runs(call, evaluate):
    assert evaluate(call) is not None


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_the_two_python_columns_give_the_same_numbers(ours, theirs, evaluate):
    np.testing.assert_allclose(
        numbers(evaluate(ours)), numbers(evaluate(theirs)), rtol=1e-5, strict=True
    )


@each(LESSONS)
def test_the_glossary_lists_the_chapters_terms(path):
    (terms,) = [c.source for c in cells(read(path), "markdown") if c.source.startswith("## Terms")]
    glossary = rows(TEXT[: TEXT.index("## Other names")])
    listed = {term for term, _, chapters in glossary if path.name in chapters}
    assert listed == {term for term, _ in rows(terms)}


def test_the_glossary_sends_each_term_to_a_section_that_uses_it():
    text = {
        section[0].id: " ".join(c.source for c in section).lower()
        for path in LESSONS
        for section in sections(read(path))
    }
    for term, _, links in rows(TEXT[: TEXT.index("## Other names")]):
        ids = re.findall(r"#cell-id=([\w-]+)", links)
        assert len(ids) == links.count("](") > 0, term
        assert all(re.split("[ ,]", term)[0].lower() in text[id_] for id_ in ids), term


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_calls_in_base_r_run_and_give_the_numbers_beside_them(evaluate, tmp_path):
    compared = {
        call: calls(ours)[-1]
        for r, ours, *_ in rows(TRANSLATIONS)
        for call in calls(r)
        if IN_BASE_R.match(call)
    }
    evaluate("d").to_csv(tmp_path / "d.csv", index=False)
    script = R_SET_UP + "".join(f"show({call})\n" for call in compared)
    (tmp_path / "calls.R").write_text(script, encoding="utf-8")
    done = subprocess.run(["Rscript", "calls.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(compared) > 20
    for (call, ours), line in zip(compared.items(), done.stdout.splitlines(), strict=True):
        if "levels" in call:
            assert line.split() == list(evaluate(ours))
        else:
            theirs = np.array(line.split(), dtype=float)
            np.testing.assert_allclose(numbers(evaluate(ours)), theirs, rtol=1e-3, err_msg=call)


def test_links_resolve():
    links = re.findall(r"\]\(([^)]*)\)", re.sub(r"`[^`]*`", "", FENCED.sub("", TEXT)))
    assert links
    assert [link for link in links if not (APPENDIX.parent / link.split("#")[0]).is_file()] == []
