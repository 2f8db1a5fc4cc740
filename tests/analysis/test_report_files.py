"""Every format holds the whole table and its note, and the user's labels stay text."""

import shutil
import subprocess

import docx
import numpy as np
import pytest
from bs4 import BeautifulSoup

import logitkit as lk

LABELS = {"distance": "Distância & <b>50%</b> of $x_1$", "arsenic": r"As ≥ 1 μg #{\relax} ~^"}
LEVELS = {"association": {"no": "[0, 5) -- <none>", "yes": "*Señora's_club"}}


@pytest.fixture(scope="module")
def report():
    model = lk.fit("switch ~ distance + arsenic + association", lk.load("wells"))
    labels = LABELS | {"switch": "100% <moved>"}
    return lk.report(model, labels=labels, levels=LEVELS, per={"distance": (100, "100 m")})


def check(rows, note):
    """The crude odds ratio of the 2 x 2 table is (708 / 569) / (1029 / 714), or 0.863."""
    assert [row[0] for row in rows[2:]] == [
        f"{LABELS['distance']}, per 100 m",
        LABELS["arsenic"],
        "association",
        *LEVELS["association"].values(),
    ]
    assert rows[-2][1:4] == ["1,743", "1,029 (59.0)", "Reference"]
    assert rows[-1][1:4] == ["1,277", "708 (55.4)", "0.86 (0.75 to 1.00)"]
    assert "Event: 100% <moved> = yes (1,737 of 3,020)" in note and "Dropped: none" in note


def test_the_page_and_the_notebook(report, tmp_path):
    report.save(tmp_path / "table.HTML")
    for text in ((tmp_path / "table.HTML").read_text("utf-8"), report._repr_html_()):
        page = BeautifulSoup(text, "html.parser")
        check([[cell.text for cell in row(["th", "td"])] for row in page("tr")], page.caption.text)
    assert "mathjax_ignore" in report._repr_html_()


def test_word(report, tmp_path):
    report.save(str(tmp_path / "table.docx"))
    document = docx.Document(tmp_path / "table.docx")
    rows = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    check(rows, document.paragraphs[-1].text)


def test_latex_has_no_bare_special_character(report):
    text = report.to_latex()
    assert (
        r"Distância \& \textless{}b\textgreater{}50\%\textless{}/b\textgreater{} of \$x\_1\$"
        in text
    )
    assert r"As $\geq$ 1 $\mu$g \#\{\textbackslash{}relax\}" in text
    assert r"\quad {[}0, 5) -{}- " in text and r"Event: 100\% \textless{}moved" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_alone_and_inside_a_document(report, tmp_path):
    report.save(tmp_path / "table.tex")
    data = lk.load("contraception").query("district not in [3, 11, 49]")
    lk.report(lk.fit("use ~ district + age", data)).save(tmp_path / "long.tex")
    thesis = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    (tmp_path / "thesis.tex").write_text(
        thesis + r"\input{table}\input{long}\typeout{REACHED}\end{document}"
    )
    for name in ("table", "thesis"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
        assert (tmp_path / f"{name}.pdf").is_file()
    assert b"REACHED" in log


@pytest.mark.parametrize(
    ("name", "cause"), [("table.pdf", "must end in"), ("no/table.tex", "folder")]
)
def test_a_file_that_cannot_be_written_is_refused(report, tmp_path, name, cause):
    with pytest.raises(lk.LogitkitError, match=cause):
        report.save(tmp_path / name)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3, 1e6])
def test_rounding_never_hides_an_interval(unit):
    data = lk.load("wells").assign(distance=lambda d: d["distance"] * unit)
    found = lk.report(lk.fit("switch ~ distance", data))
    printed = found.sheet().lines[0].cells[3].replace("(", "").replace(")", "").split()
    estimate, low, high = (float(printed[k]) for k in (0, 1, 3))
    assert 0 < low < estimate < high < 1
    assert np.log(estimate) == pytest.approx(-0.0062188 / unit, rel=0.2)
