"""Students' text stays text, in our pages and in Formgrader's; and the pages say what is so."""

import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html

from logitkit.grading import inert, pictures
from logitkit.grading.reports import pages

SCRIPT = "<script>alert(1)</script>"
PIECES = [
    *(SCRIPT, "<img src=x onerror=alert(1)>", "<svg/onload=alert(1)>", "<!--", "&lt;script&gt;"),
    *("[a](javascript:alert(1))", "![a](http://example.org/a.png)", "![a](attachment:none)"),
    *("[a]: javascript:alert(1)\n\n", "[a]", "(javascript:alert(1))", "<javascript:alert(1)>"),
    *("$", "$$", "`", "```", "```mermaid\n", "\n", "\n\n", "# ", "\\", "\\text{", "}", "<", "b>"),
    *(
        "\\href{javascript:alert(1)}{a}",
        "\\begin{align}",
        "\\end{align}",
        '"',
        "![](data:image/png;base64,AAAA)",
        "|a|\n|-|\n|",
    ),
]


def assert_inert(html):
    for tag in BeautifulSoup(html, "html.parser").find_all():
        assert tag.name not in ("script", "svg", "iframe", "object", "embed", "link", "form")
        assert not any(name.startswith("on") for name in tag.attrs)
        assert not tag.get("href", "").startswith("javascript")
        assert tag.get("src", "data:image/png").startswith("data:image/png")


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_markdown_becomes_active(text):
    stored = pictures.embed(text, {})
    assert "\\href" not in stored
    assert_inert(markdown2html(stored))  # as Formgrader renders it
    assert_inert(pages.markdown(text))


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["stream", "stdout", "display_data", SCRIPT]),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(
            st.sampled_from(["output_type", "name", "text", "data", "text/html"]), inner
        )
    ),
)


@given(JSON)
def test_any_json_gives_valid_outputs(sent):
    assert all(o["output_type"] in ("stream", "display_data") for o in inert.outputs(sent))


def test_maths_is_drawn_without_scripts_and_prices_are_not_maths():
    html = pages.markdown(inert.markdown("$a<b$ and $$\\frac{p}{1-p}$$ cost $20 or $50"))
    assert html.count("<math") == 2 and "<mfrac>" in html and "&lt;" in html
    assert "cost $20 or $50" in html


def test_a_pasted_picture_is_kept():
    pasted = pictures.attached({"a.png": {"image/png": "AAAA"}, "b": {"image/png": '"><b>'}})
    html = pages.markdown(pictures.embed("![](attachment:a.png) ![](attachment:b)", pasted))
    assert re.findall('src="([^"]*)"', html) == ["data:image/png;base64,AAAA"]


@pytest.fixture(scope="module")
def graded(new_room):
    room = new_room()
    outputs = f"""from IPython.display import *
display(HTML({SCRIPT!r}), HTML('<img src=x onerror=alert(1)>'), Javascript('alert(1)'))
display(SVG('<svg onload="alert(1)"/>'), Markdown({SCRIPT!r}))
display({{'image/png': '">' + {SCRIPT!r}}}, raw=True)
print({SCRIPT!r}, '\\ud800')
raise ValueError({SCRIPT!r})"""
    work = room.work("ann").solve().set("essay", SCRIPT).set("odds-answer", outputs)
    work.set("student-id", f"student_id = {SCRIPT!r}").insert("share", SCRIPT, "raw")
    work.save(room.inbox, "<img src=x onerror=alert(1)>.ipynb")
    for student in ("bob", "cy"):
        room.work(student).solve().set("odds-answer", "odds = rows.y.mean()").save(room.inbox)
    room.work("di").solve().save(room.inbox)
    room.grade()
    return room


def test_script_stays_text_in_feedback(graded):
    assert_inert(graded.feedback("ann"))
    written = BeautifulSoup(graded.feedback("ann"), "html.parser").select_one(".written")
    assert written.text.replace("\u2060", "").strip() == SCRIPT


def test_script_stays_text_in_the_notebook_that_formgrader_shows(graded):
    exporter = HTMLExporter(template_name="basic")
    assert_inert(exporter.from_filename(str(graded.graded_notebook("ann")))[0])


def test_feedback_needs_no_network(graded):
    page = graded.feedback("di")
    assert "<msup>" in page and "$" not in page and "http" not in page.partition("</head>")[2]


def test_script_stays_text_in_the_report(graded):
    html = (graded.root / "grades/toy.html").read_text(encoding="utf-8")
    assert_inert(html)
    report = BeautifulSoup(html, "html.parser")
    hardest = " ".join(report.select("#reteach tr")[1].text.split())
    assert "Question 2" in hardest and "25% of 4" in hardest
    assert "Probability for odds: 2." in hardest and "Code failed: 1." in hardest
    assert report.select_one(".bars")["aria-label"].endswith("0, 0, 0, 0, 0, 0, 0, 3, 0, 1")
