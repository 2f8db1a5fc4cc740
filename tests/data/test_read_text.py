"""Text files as people really save them."""

import csv
import gzip
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import logitkit as lk
from logitkit.data import limits

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "y,dose,pain,id\n1,2.5,None,007\n0,-0.25,Légère,010\n1,1234.5,None,120\n0,NA,Severe,121\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "y": [1, 0, 1, 0],
        "dose": [2.5, -0.25, 1234.5, np.nan],
        "pain": ["None", "Légère", "None", "Severe"],
        "id": ["007", "010", "120", "121"],
    }
)
SAME = {
    "clean": CLEAN,
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234", "1.234"),
    "thousands spaces": SEMICOLONS.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "exponent": CLEAN.replace("2.5", "2.5E+00"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "  " + CLEAN.replace(",", "    ").replace("\n", " \n "),
    "aligned by eye": CLEAN.replace(",", "\t\t", 4).replace(",", " \t"),
    "padding": CLEAN.replace(",", " , "),
    "no-break padding": CLEAN.replace(",", "\u00a0,"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "title": "Clinic visits, 2024\n\n" + SEMICOLONS,
    "export details": "Report,,,\nExported,2024-01-31,,\n,,,\n" + CLEAN,
    "group names": "Outcome,Predictors,,\n" + CLEAN,
    "comments": "# made by hand, today\n# second line\n" + CLEAN.replace(",", " "),
    "padded quotes": CLEAN.replace("None", ' "None"'),
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n0", "\n  \n,,,\n0") + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "trailing separator": CLEAN.replace("\n", ",\n").replace("id,", "id"),
    "no last line end": CLEAN.strip(),
    "packed": gzip.compress(CLEAN.encode()),
    **{f"missing {m}": CLEAN.replace("NA", m) for m in ["", "n/a", ".", "?", "-", "#DIV/0!"]},
}


@pytest.fixture
def read(tmp_path):
    def saved(content, **options):
        path = tmp_path / "my données.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return lk.read(path, **options)

    return saved


@pytest.mark.parametrize("kind", SAME)
def test_each_way_of_saving_gives_the_clean_table(read, kind):
    assert_frame_equal(read(SAME[kind]), EXPECTED)


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("y;x\n1;1.234\n0;950\n", {"decimal": "."}, [1.234, 950]),
        ("y;x\n1;1.234\n0;950\n", {"decimal": ","}, [1234, 950]),
        ("y;x\n1,5;1.234\n0;950\n", {}, [1234, 950]),
        ('y,x\n1.5,"1,234"\n0,950\n', {}, [1234, 950]),
        ("""y;x;z\n0;0,5;a\n0;0,0;a\n0;0,0;"a';'z"\n""", {}, [0.5, 0, 0]),
        ("y,x\n1,1.234\n0,950\n", {}, [1.234, 950]),
        ('y,x\n1,"2,5"\n0,3\n', {}, [2.5, 3]),
        ('y,x\n1.5,"1,3"\n0,2\n', {}, ["1,3", "2"]),
        ("y,x\n1,12345678901234567\n0,2\n", {}, ["12345678901234567", "2"]),
        ("y,x\n1,about 3\n0,2.5\n1,4\n", {"header": 1}, ["about 3", "2.5", "4"]),
        ("y,x\n1,2.5\n0,<5\n1,4\n0,3\n", {}, ["2.5", "<5", "4", "3"]),
        ("y,x\n1,2.5\nNA,NA\n,\n0,3\n", {}, [2.5, np.nan, 3]),
        ("y,x\nAsh,0140\nElm,1012\nOak,0322\n", {}, ["0140", "1012", "0322"]),
        ("y,x\n1,TRUE\n0,false\n", {}, [True, False]),
        ("y,x\n1,+\n0,-\n", {}, ["+", "-"]),
        ("y,x\n1,EU\n0,NA\n1,AS\n", {"keep": ["NA"]}, ["EU", "NA", "AS"]),
        ("y,x\n1,EU\n0,NA\n1,AS\n", {"missing": "NA"}, ["EU", np.nan, "AS"]),
        ("y,x\n1,2.5\n0,-99.0\n1,Refused\n", {"missing": [-99, "Refused"]}, [2.5, np.nan, np.nan]),
        ("y,x\n1,Average\n0,Good\n1,Poor\n1,Average\n", {}, ["Average", "Good", "Poor", "Average"]),
        ('y,x\n1,"two\nlines"\n0,Can\'t\n', {}, ["two\nlines", "Can't"]),
        ("y,x\n1,Москва\n".encode("cp1251"), {"encoding": "cp1251"}, ["Москва"]),
        ("y,x\n1,João’s £5\n".encode("cp1252"), {}, ["João’s £5"]),
        ("y,x\n1,≥5 ½\n", {}, ["≥5 ½"]),
        (
            "x\nFirst Placeholder\nSecond Placeholder\n",
            {},
            ["First Placeholder", "Second Placeholder"],
        ),
        ("x\n1,5\n2,5\n", {"separator": ";"}, [1.5, 2.5]),
        ("By,me\n\ny,x\n1,2\n0,3\n", {"header": 3}, [2, 3]),
    ],
)
def test_a_column_gets_the_right_values(read, content, options, values):
    assert read(content, **options)["x"].equals(pd.Series(values))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Title\n\ny;x;z\n1;950;a\n0;1.234;b\n",
            r'"1.234" on line 5, in `x`.*1.234 or 1234.*decimal=',
        ),
        ('y,x\n1,"1,234"\n0,950\n', r'"1,234" on line 2, in `x`.*1234 or 1.234.*decimal='),
        ("y,x\n1,EU\n0,NA\n1,AS\n", r'"NA" on line 3.*keep='),
        ("1,2.5,a\n0,3.5,b\n1,4.5,a\n", "starts with data"),
        ("y,x\n,kg\n1,2\n0,3\n1,4\n", 'line 2 \\("kg"\\).*units'),
        ("Exported,today\nBy,me\n\ny,x\n1,2\n0,3\n1,5\n", "header=4"),
        ("g,n\na,2\nb,3\nTotal,5\n", 'line 4 \\("Total"'),
        ("y,x\n1,2\n0,3\n1,4\nSource: a survey,\n", "line 5.*note"),
        ("y,x\n1,2,5\n0,3,5\n", "line 2.*3 cells.*needs 2"),
        ("y,x,z\n1,2,3\n0,3\n", "line 3.*2 cells.*needs 3"),
        ("y,x\n" + "1,2\n" * 300 + "0,3,5\n", "line 302.*3 cells"),
        ("y,x,z\n" + "1,2,3\n" * 300 + "0,3\n", "line 302.*2 cells"),
        ("y x z\n" + "1 2 3.5\n" * 300 + "0 3\n", "line 302.*2 cells"),
        ('y,x\n1,a\n0,"b\n1,c\n', "quotation mark on line 3"),
        ('y,x\n1,"5 inch\n0,"7 inch\n1,c\n', "quotation mark on line 2"),
        ("y,x,x \n1,2,3\n", 'more than one column is called "x"'),
        ("y,x\n1,Москва\n".encode("cp1251"), "encoding="),
        ("", "empty"),
        ("y,x\n", "no rows"),
        ("\n<!DOCTYPE html>\n<html>", "web page"),
        ('[{"y": 1}]', "JSON"),
        (b"PAR1\x15\x04\x15", "binary"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_doubtful_file_gets_a_message_that_names_the_cause(read, content, message):
    with pytest.raises(lk.LogitkitError, match=f"my données.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(("last", "value"), [("1,234.5", 1234.5), (" NA ", np.nan), ("ten", "ten")])
def test_an_odd_value_far_down_a_long_file_is_not_missed(read, last, value):
    x = read("y;x\n" + "1;0.25\n" * 300_000 + f"\n0;{last}\n")["x"]
    first = "0.25" if last == "ten" else 0.25
    assert len(x) == 300_001
    assert x.iloc[[0, -1]].reset_index(drop=True).equals(pd.Series([first, value]))


@pytest.mark.parametrize("last", ["007", "12345678901234567"])
@pytest.mark.parametrize("line", ["{},1\n", "1,{}\n", '1,"{}"\n', "1 {}\n"])
def test_an_id_far_down_a_long_file_stays_as_typed(read, line, last):
    header = "x,y\n" if line[0] == "{" else line.replace("1", "y").format("x")
    x = read(header + line.format(120) * 20_000 + line.format(last))["x"]
    assert list(x.iloc[[0, -1]]) == ["120", last]


def test_a_qualtrics_export_is_named_by_its_first_line(read):
    ids = ",".join(f'"{{""ImportId"":""QID{k}""}}"' for k in range(4))
    export = CLEAN.replace("\n", f'\nBetter?,"How much,\nin mg?",Any pain?,Your id\n{ids}\n', 1)
    assert_frame_equal(read(export), EXPECTED)


def test_a_column_can_be_named_as_text(read):
    assert_frame_equal(
        read(CLEAN, text=["dose"]), EXPECTED.assign(dose=["2.5", "-0.25", "1234.5", np.nan])
    )


def test_row_labels_do_not_become_a_predictor(read):
    assert_frame_equal(read(EXPECTED.to_csv()), EXPECTED)


@pytest.mark.parametrize(
    ("separator", "encoding", "quoting"),
    [
        (",", "utf-8-sig", csv.QUOTE_MINIMAL),
        ("\t", "utf-16", csv.QUOTE_ALL),
        (";", "cp1252", csv.QUOTE_MINIMAL),
    ],
)
@pytest.mark.parametrize(
    "sheet",
    [
        [
            ["Student", "ID", "Quiz (12)"],
            ["    Points Possible", "", "10.00"],
            ['Test, "Jo"', "0042", "NA"],
        ],
        [
            ["Identifier", "Full name", "Grade", "Feedback"],
            ["Participant 17", "Zoë Test", "7,50", "a; b\nc"],
        ],
        [["Last Name", "Username", "Quiz [Total Pts: 10 Score] |123"], ["Test", "007", "1e3"]],
        [
            ["OrgDefinedId", "Quiz Points Grade <Numeric MaxPoints:10>", "End-of-Line Indicator"],
            ["#0042", " 1.50", "#"],
        ],
    ],
    ids=["Canvas", "Moodle", "Blackboard", "Brightspace"],
)
def test_text_mode_gives_an_lms_sheet_s_exact_cells(read, sheet, separator, encoding, quoting):
    csv.writer(saved := io.StringIO(), delimiter=separator, quoting=quoting).writerows(sheet)
    data = read(saved.getvalue().encode(encoding), text=True)
    assert [list(data), *data.to_numpy().tolist()] == sheet


def test_text_mode_keeps_a_gradebook_as_typed(read):
    sheet = (
        "Student,ID,Quiz (12),Grade\n    Points Possible,,10.00,\n"
        '"Placeholder, One",0042,1.50,\n\nNA,7\n'
    )
    assert read(sheet, text=True).to_dict("list") == {
        "Student": ["    Points Possible", "Placeholder, One", "NA"],
        "ID": ["", "0042", "7"],
        "Quiz (12)": ["10.00", "1.50", ""],
        "Grade": ["", "", ""],
    }
    assert read("id,name\n", text=True).to_dict("list") == {"id": [], "name": []}


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", "y,x\n" + "1,2\n" * 30),
        ("MAX_BYTES", gzip.compress(b"y,x\n" + b"1,2\n" * 300)),
        ("MAX_COLUMNS", "x," * 101),
        ("MAX_CELLS", "y,x\n" + "1,2\n" * 51),
    ],
    ids=["bytes", "unpacked bytes", "columns", "cells"],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(lk.LogitkitError, match="limit"):
        read(content)


@pytest.mark.parametrize(
    "option",
    [
        {"header": 0},
        {"header": 9},
        {"decimal": ";"},
        {"separator": "tab"},
        {"encoding": "x"},
        {"skip": 2},
        {"skip": [0]},
        {"text": ["dosis"]},
    ],
)
def test_a_bad_option_is_named(read, option):
    with pytest.raises(lk.LogitkitError, match=f"{next(iter(option))}="):
        read(CLEAN, **option)


def test_a_wrong_path_says_what_is_there(tmp_path):
    (tmp_path / "survey.csv").touch()
    for path, message in [
        (tmp_path / "survey", 'Did you mean "survey.csv"'),
        (tmp_path / "nowhere" / "survey.csv", "folder's name"),
        (tmp_path, "is a folder"),
        ("http://127.0.0.1/survey.csv", "Download the file"),
        (EXPECTED, "not a DataFrame"),
    ]:
        with pytest.raises(lk.LogitkitError, match=message):
            lk.read(path)


@given(
    rows=st.lists(
        st.tuples(
            st.integers(-(10**9), 10**9),
            st.floats(-1e9, 1e9),
            st.from_regex(r"""[a-z][a-z ,;'"é]{0,8}z""", fullmatch=True),
        ),
        min_size=3,
        max_size=30,
    ),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " ."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
)
def test_what_pandas_writes_is_read_back(rows, marks, encoding, quoting):
    data = pd.DataFrame([(0, 0.5, "first"), *rows], columns=["count", "size", "label"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.txt")
        data.to_csv(
            path, index=False, sep=marks[0], decimal=marks[1], encoding=encoding, quoting=quoting
        )
        assert_frame_equal(lk.read(path), data, rtol=1e-12)
