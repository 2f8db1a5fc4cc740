"""Spreadsheets, and files from R, Stata and SPSS."""

import datetime
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

import logitkit as lk

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parent / "files"
VISITS = pd.DataFrame(  # as typed in files/make.R
    {
        "referred": [0, 1, np.nan, 1],
        "pain": pd.Categorical(
            ["Severe", "Mild", "None", None], ["None", "Mild", "Severe"], ordered=True
        ),
        "id": ["007", "010", "011", "120"],
        "note": ['café, "strong" one', "two words", np.nan, "ok"],
        "member": pd.array([True, None, False, True]),
        "dose": [1.5, np.nan, 2, 3.25],
    },
    index=list("abcd"),
)


@pytest.mark.parametrize(
    "name", ["write_table.txt", "write_table_tabs.txt", "write_csv.csv", "write_csv2.csv"]
)
def test_text_from_r(name):
    assert_frame_equal(lk.read(FILES / name), VISITS.assign(pain=list(VISITS["pain"])))


def test_r_data_keeps_levels_in_order():
    assert_frame_equal(lk.read(FILES / "visits.rda"), VISITS)
    assert_frame_equal(lk.read(FILES / "workspace.RData", table="visits"), VISITS)


def test_options_apply_to_r_data():
    assert list(lk.read(FILES / "visits.rda", text=True)["dose"]) == ["1.5", "", "2", "3.25"]
    assert list(lk.read(FILES / "visits.rda", missing=[2])["dose"].dropna()) == [1.5, 3.25]


def test_a_tibble_with_dates_and_a_scaled_column():
    data = lk.read(FILES / "tibble.rds")
    assert list(data["day"]) == list(pd.date_range("2024-01-31", periods=3))
    assert list(data["z"]) == [-1, 0, 1]


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("workspace.RData", None, '2 data frames: "visits", "extras".*table='),
        ("workspace.RData", "visit", 'Did you mean "visits"'),
        ("with_model.RData", None, "saveRDS"),
    ],
)
def test_an_r_workspace_says_what_to_do(name, table, message):
    with pytest.raises(lk.LogitkitError, match=message):
        lk.read(FILES / name, table=table)


@pytest.mark.parametrize("version", [114, 118, "spss"])
def test_labels_become_levels_only_where_every_value_has_one(tmp_path, version):
    path = tmp_path / "survey"
    data = pd.DataFrame(
        {
            "pain": [2, 1, 1],
            "age": np.int8([30, 89, 50]),
            "id": ["007", "", "9"],
            "x": [0.5, None, 2],
        }
    )
    labels = {"pain": {1: "None", 2: "Mild", 3: "Severe"}, "age": {89: "89 or older"}}
    if version == "spss":
        pyreadstat.write_sav(data, path, variable_value_labels=labels)
    else:
        data.to_stata(path, write_index=False, version=version, value_labels=labels)
    expected = data.assign(
        pain=pd.Categorical(["Mild", "None", "None"], ["None", "Mild"]),
        age=[30, 89, 50],
        id=["007", np.nan, "9"],
    )
    assert_frame_equal(lk.read(path), expected)


@pytest.fixture
def book(tmp_path):
    """An untidy sheet, with a function that saves and reads its workbook."""
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    day = datetime.date(2024, 1, 31)
    for row in [
        [None, "Clinic visits"],
        [],
        [None, "site ", "y", "dose", "pain", "id", "code", "day", "member", "ward"],
        [None, "North", 1, 1.234, "None", 7, "012", day, True, 1],
        [None, None, 0, "2.5", " Mild", 120, 34, day, False, "2b"],
        [],
        [None, "South", 1, "#N/A", "NA", 8, 56, None, True, 1],
    ]:
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    for cell in sheet["F"]:
        cell.number_format = "000"

    def read(**options):
        workbook.save(tmp_path / "visits.xlsx")
        return lk.read(tmp_path / "visits.xlsx", **options)

    return workbook, read


def test_an_untidy_sheet(book):
    _, read = book
    expected = {
        "site": ["North", "North", "South"],
        "y": [1, 0, 1],
        "dose": [1.234, 2.5, np.nan],
        "pain": ["None", "Mild", np.nan],
        "id": ["007", "120", "008"],
        "code": ["012", "34", "56"],
        "member": [True, False, True],
        "ward": ["1", "2b", "1"],
    }
    data = read()
    assert list(data.pop("day").dropna()) == [pd.Timestamp("2024-01-31")] * 2
    assert_frame_equal(data, pd.DataFrame(expected))


def test_a_sheet_as_text(book):
    _, read = book
    first = ["North", "1", "1.234", "None", "007", "012", "2024-01-31", "True", "1"]
    assert list(read(text=True).iloc[0]) == first


def test_only_sheets_with_something_to_see_need_choosing_between(book):
    workbook, read = book
    workbook.create_sheet("Empty")
    other = workbook.create_sheet("Other")
    other["A1"], other["A2"], other.sheet_state = "x", 5, "hidden"
    assert len(read()) == 3
    other.sheet_state = "visible"
    with pytest.raises(lk.LogitkitError, match='2 sheets: "Sheet", "Other"'):
        read()
    assert read(table="Other").to_dict("list") == {"x": [5]}


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory(book):
    workbook, read = book
    workbook.active["XFD1048576"] = "stray"
    with pytest.raises(lk.LogitkitError, match="1,048,576 rows and 16,384 columns"):
        read()


def test_a_zip_and_a_broken_workbook_are_named(tmp_path):
    path = tmp_path / "download.xlsx"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("survey.csv", "y,x\n1,2\n")
    with pytest.raises(lk.LogitkitError, match='zip of "survey.csv"'):
        lk.read(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(lk.LogitkitError, match="cut short"):
        lk.read(path)


def test_a_workbook_whose_zip_headers_disagree_on_the_time(book, tmp_path):
    _, read = book
    expected, path = read(), tmp_path / "visits.xlsx"
    content = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            content[member.header_offset + 10] ^= 1  # the local header's seconds
    path.write_bytes(content)
    assert_frame_equal(lk.read(path), expected)


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
@pytest.mark.parametrize("missing", [[9, 99], ["Refused"]])
def test_a_labelled_value_is_missing_by_its_code_or_its_label(tmp_path, write, missing):
    labels = {"home": {1: "Owns", 2: "Rents", 9: "Refused"}, "age": {99: "Refused"}}
    data = pd.DataFrame({"home": [2, 9, 1], "age": [99, 18, 59]})
    write(data, tmp_path / "survey", variable_value_labels=labels)
    expected = {"home": pd.Categorical(["Rents", None, "Owns"]), "age": [None, 18, 59]}
    assert_frame_equal(lk.read(tmp_path / "survey", missing=missing), pd.DataFrame(expected))


def test_a_factor_s_missing_level_is_no_longer_a_level():
    pain = lk.read(FILES / "visits.rda", missing=["None"])["pain"]
    assert (list(pain.cat.categories), pain.isna().sum()) == (["Mild", "Severe"], 2)


def test_spss_dates_however_far_off(tmp_path):
    days = np.array(["2024-01-31", "NaT", "20240-01-31"], dtype="M8[s]")
    seconds = (days - np.datetime64("1582-10-14")) / np.timedelta64(1, "s")
    data = pd.DataFrame({"seen": seconds, "waited": [90.0, 0, 3600]})
    formats = {"seen": "ADATE10", "waited": "TIME8"}
    pyreadstat.write_sav(data, tmp_path / "visits.sav", variable_format=formats)
    found = lk.read(tmp_path / "visits.sav")
    np.testing.assert_array_equal(found["seen"].to_numpy(), days)
    assert list(found["waited"].dt.total_seconds()) == [90, 0, 3600]


def test_an_spss_portable_file(tmp_path):
    data = pd.DataFrame({"Y": [1, 0], "DOSE": [2.5, np.nan], "WARD": ["east", "west"]})
    pyreadstat.write_por(data, tmp_path / "survey.por")
    assert_frame_equal(lk.read(tmp_path / "survey.por"), data)


def test_an_old_stata_file_is_in_the_windows_encoding(tmp_path):
    path = tmp_path / "old.dta"
    pd.DataFrame({"x": ["Can#t pay é"]}).to_stata(path, write_index=False, version=114)
    path.write_bytes(path.read_bytes().replace(b"Can#t", "Can’t".encode("cp1252")))
    assert list(lk.read(path)["x"]) == ["Can’t pay é"]


def test_a_sas_file_is_named(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"y": [1.0]}), tmp_path / "survey.xpt")
    with pytest.raises(lk.LogitkitError, match="a SAS file"):
        lk.read(tmp_path / "survey.xpt")
