"""Every option that a refusal offers, typed as given, gives the table that it promises."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import logitkit as lk

pytestmark = pytest.mark.filterwarnings("error")

NAMES = ["patient", "ward", "age", "readmitted"]
ROWS = [[f"P{k}", ["east", "west"][k % 3 == 0], 30 + 7 * k % 50, k % 2] for k in range(60)]
TITLE = [["Ward audit"], []]
DETAILS = [["Ward audit"], ["Prepared by", "records", "Status", "draft"], ["Source", "books"]]
UNITS = [["", "", "years", "0 or 1"]]
QUESTIONS = [["Who?", "Where?", "How old?", "Did they come back?"]]
AVERAGE = [["Average", "", 54.5, 0.5]]
NOTES = [["Notes"], ["", "two charts were lost"], ["", "", "at entry"], ["", "", "", "in a month"]]
OPTION = r'\w+=(?:\[.*?\]|".*?"|\w+)'


def remedies(path, **options):
    """The options offered in the refusal of a file, in the order in which they are offered."""
    with pytest.raises(lk.LogitkitError) as refusal:
        lk.read(path, **options)
    offered = re.findall(rf"pass ({OPTION}(?:, {OPTION})*)", str(refusal.value))
    return [options | eval(f"dict({text})") for text in offered]


@pytest.fixture(params=["xlsx", "csv"])
def saved(request, tmp_path):
    """Save rows as a spreadsheet program would, in either format."""

    def save(rows):
        path, width = tmp_path / f"audit.{request.param}", max(map(len, rows))
        if request.param == "csv":
            lines = [",".join(map(str, row + [""] * (width - len(row)))) for row in rows]
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([None if cell == "" else cell for cell in row])
            book.save(path)
        return path

    return save


@pytest.mark.parametrize("size", [10, 60])
@pytest.mark.parametrize(
    ("above", "under", "below", "choice"),
    [
        (TITLE, [], AVERAGE, 0),
        ([], UNITS, [], 0),
        (TITLE, UNITS, AVERAGE + [[]] + NOTES, 0),
        (DETAILS, [], NOTES, 0),
        ([], QUESTIONS, AVERAGE, 1),
        ([], [], [["Source: ward books"]], 0),
    ],
)
def test_what_is_round_a_table_can_be_left_out(saved, size, above, under, below, choice):
    path = saved([*above, NAMES, *under, *ROWS[:size], *below])
    offered = remedies(path)
    assert_frame_equal(lk.read(path, **offered[choice]), pd.DataFrame(ROWS[:size], columns=NAMES))
    for options in offered:
        assert len(lk.read(path, **options)) >= size


def test_a_last_patient_with_only_an_id_is_no_footnote(saved):
    assert list(lk.read(saved([NAMES, *ROWS, ["P60"]]))["patient"])[-2:] == ["P59", "P60"]


def test_keeping_an_odd_row_names_the_true_header(saved):
    path = saved([*TITLE, NAMES, *ROWS, *AVERAGE])
    assert remedies(path) == [{"skip": [64]}, {"header": 3}]
    assert_frame_equal(
        lk.read(path, header=3), pd.DataFrame(ROWS + AVERAGE, columns=NAMES).replace("", np.nan)
    )


def test_a_remedy_keeps_the_lines_skipped_already(saved):
    path = saved([NAMES, *UNITS, *ROWS, *AVERAGE])
    assert remedies(path, skip=[2]) == [{"skip": [2, 63]}, {"header": 1, "skip": [2]}]


@pytest.mark.parametrize("above", [[], TITLE])
@pytest.mark.parametrize("words", [False, True])
def test_a_file_with_no_names(saved, above, words):
    rows = [[*row[:2], "ab"[row[2] % 2], "xy"[row[3]]] if words else row for row in ROWS]
    path = saved(above + rows)
    without, with_names = remedies(path)
    expected = pd.DataFrame(rows, columns=[f"column_{k}" for k in (1, 2, 3, 4)])
    assert_frame_equal(lk.read(path, **without), expected)
    assert list(lk.read(path, **with_names)) == list(map(str, rows[0]))


TICKS = ["3", "2,3", "1", "1,2", "2", "1,3"]


@pytest.mark.parametrize("separator", ",;\t")
def test_ticked_boxes_are_not_taken_for_decimals(tmp_path, separator):
    data = pd.DataFrame({"age": range(20, 26), "owns": TICKS, "wants": TICKS[::-1]})
    data.to_csv(path := tmp_path / "survey.csv", sep=separator, index=False)
    numbers, lists = remedies(path)
    assert list(lk.read(path, **numbers)["owns"]) == [3, 2.3, 1, 1.2, 2, 1.3]
    assert_frame_equal(lk.read(path, **lists), data)


def test_ticked_boxes_beside_decimal_commas(tmp_path):
    data = pd.DataFrame({"weight": np.arange(6) + 70.25, "owns": TICKS})
    data.to_csv(path := tmp_path / "survey.csv", sep=";", decimal=",", index=False)
    assert_frame_equal(lk.read(path, **remedies(path)[1]), data)


@pytest.mark.parametrize(
    ("content", "given", "values"),
    [
        ("y;x\n1;1.234\n0;950\n", {}, [[1.234, 950], [1234, 950]]),
        ("y;x\n" + "1;950\n" * 150 + "0;1.000\n", {}, [[950] * 150 + [x] for x in (1, 1000)]),
        ("y,x\n1,EU\n0,NA\n1,AS\n", {}, [["EU", np.nan, "AS"], ["EU", "NA", "AS"]]),
        (
            "y,x\n1,EU\n0,NA\n1,AS\n0,-9\n",
            {"missing": [-9]},
            [["EU", np.nan, "AS", np.nan], ["EU", "NA", "AS", np.nan]],
        ),
        ("y,x\n1,2\n0,3\nSource: a survey\nChecked, twice, today\n", {}, [[2, 3]]),
        ("y,x\n" + "1,2\n" * 150 + "End\n", {}, [[2] * 150]),
        ("By,me\ny,x,z\n1,2,3\n0,3,4\n", {}, [[2, 3]]),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_each_reading_of_a_doubtful_text_file(tmp_path, content, given, values):
    (path := tmp_path / "doubt.csv").write_text(content, encoding="utf-8")
    for options, expected in zip(remedies(path, **given), values, strict=True):
        assert lk.read(path, **options)["x"].equals(pd.Series(expected))


@pytest.mark.parametrize(
    ("choice", "word", "encoding"), [(0, "Москва", "cp1251"), (1, "北京市", "gbk")]
)
def test_another_script(tmp_path, choice, word, encoding):
    (path := tmp_path / "cities.csv").write_text(f"y,x\n1,{word}\n", encoding=encoding)
    assert list(lk.read(path, **remedies(path)[choice])["x"]) == [word]


def test_several_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "years.xlsx") as book:
        for year in (2024, 2025):
            pd.DataFrame({"year": [year]}).to_excel(book, sheet_name=f"In {year}", index=False)
    assert list(lk.read(path, **remedies(path)[0])["year"]) == [2024]


def test_pandas_way_of_counting_lines(saved):
    path = saved([NAMES, *ROWS])
    first, none = remedies(path, header=0)
    assert (list(lk.read(path, **first)), len(lk.read(path, **none))) == (NAMES, 61)
