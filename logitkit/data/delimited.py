"""Text files whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from logitkit.data.cells import Column, is_number
from logitkit.data.layout import SAMPLE, Grid, find_header, is_empty, without_blank_rows
from logitkit.data.limits import check_shape
from logitkit.data.options import Options
from logitkit.errors import LogitkitError

_QUOTED = re.compile(r'(?<![^\s,;|])"(?:\\"(?![\s,;|])|""|[^"])*+"')


def _as_utf8(raw: bytes, encoding: str | None) -> bytes:
    from bs4 import UnicodeDammit

    # A fixed order, since detectors that guess misspell names in short Western files.
    order = [encoding] if encoding else ["utf-8", "windows-1252"]
    decoded = UnicodeDammit(raw or b"\n", user_encodings=order)
    text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf"
    # Western words never have four accented letters running, as other scripts misread do.
    if not used.startswith("utf") and (
        used not in map(str.lower, order) or (not encoding and re.search(r"[^\0-\x7f]{4}", text))
    ):
        raise LogitkitError(
            f"its text is not in the encoding {' or '.join(order)}. Save it as CSV UTF-8, or name "
            'its encoding. For Cyrillic, pass encoding="cp1251". For Chinese, pass encoding="gbk".'
        )
    data = text.encode("utf-8").replace(b"\0", b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _separator(data: bytes, header: int) -> str:
    """The mark that the most lines have equally often. Earlier marks win a tie."""
    sample = _QUOTED.sub("0", data[:50_000].decode("utf-8", "ignore"))
    lines = [line for line in sample.split("\n")[header - 1 :][:SAMPLE] if line.strip()]
    counts = {mark: [line.count(mark) for line in lines] for mark in "\t;|,"}
    # Spaces are in all prose, so they count only where nothing else could be the separator, and
    # not in one column of names.
    gaps = [len(line.split()) - 1 for line in lines if not re.search(r"[;|]|,\D|\D,", line)]
    tabbed = len(set(counts["\t"]) - {0}) == 1 and counts["\t"].count(0) < len(lines) / 2
    if not tabbed and (len(set(gaps)) == 1 or re.search(r"\s-?\d", " ".join(lines[1:2]))):
        counts[" "] = gaps
    agree = {mark: max(Counter(filter(None, n)).values(), default=0) for mark, n in counts.items()}
    return max(agree, key=agree.__getitem__) if any(agree.values()) else ","


def _dialect(data: bytes, separator: str) -> dict[str, Any]:
    # A quotation mark opens a cell only at its very start, unless padding is skipped.
    padded = re.search(re.escape(separator).encode() + b' +"[^"]', data[:100_000])
    # R's write.table puts a backslash before a quotation mark inside text.
    escaped = separator in " \t" and re.search(rb'\\"[^\s"]', data[:1_000_000])
    return {
        "delimiter": separator,
        "skipinitialspace": separator == " " or bool(padded),
        "escapechar": "\\" if escaped else None,
    }


def _records(stream: io.BytesIO, dialect: dict[str, Any]) -> Iterator[list[str]]:
    """Each record's cells, leaving the stream at the start of the next record."""
    lines = (line.decode("utf-8") for line in stream)
    if dialect["delimiter"] == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, **dialect)


@dataclass
class _Body:
    """The lines below the header, each of which should have from `least` to `most` cells."""

    data: bytes
    dialect: dict[str, Any]
    header: int
    least: int
    most: int
    options: Options

    def _misfits(self, lines: int | None = None) -> Iterator[tuple[int, list[str]]]:
        records = islice(_records(io.BytesIO(self.data), self.dialect), lines)
        for line, row in enumerate(records, self.header + 1):
            wrong = len(row) > self.most or (len(row) < self.least and "".join(row).strip())
            if wrong and line not in self.options.skip:
                yield line, row

    def check_lengths(self, lines: int | None = None) -> None:
        """Refuse lines whose cells would land in the wrong columns."""
        if not any(self._misfits(lines)):
            return
        misfits = dict(islice(self._misfits(), 21))
        line, row = next(iter(misfits.items()))
        advice = "Look there for a value left out, or a separator inside a value."
        if len(row) > self.most and line + 1 in misfits and not any(map(is_number, row)):
            advice += f" If it has the column names, pass {self.options.skipping(range(1, line))}."
        elif len(misfits) <= 20:
            advice += f" To leave out such lines, pass {self.options.skipping(misfits)}."
        raise LogitkitError(
            f'line {line} (starting "{row[0][:40]}") has {len(row)} cell{"s" * (len(row) != 1)} '
            f"under separator={self.dialect['delimiter']!r}, but the table needs {self.most}. "
            + advice
        )

    def check_quotes(self) -> None:
        """Refuse a stray quotation mark, which would swallow every line up to the next one."""
        line = self.header + 1
        try:
            for _ in _records(io.BytesIO(self.data), {**self.dialect, "strict": True}):
                line += 1
        except csv.Error:
            raise LogitkitError(
                f"a quotation mark on line {line} is not closed where its cell ends. Close it or "
                "remove it."
            ) from None

    def _pieces(self, overlap: int = 0) -> Iterator[np.ndarray]:
        """The bytes, in pieces small enough for the processor's cache."""
        byte = np.frombuffer(self.data, np.uint8)
        return (byte[at : at + 200_000 + overlap] for at in range(0, len(byte), 200_000))

    def _count(self, character: str) -> int:
        return sum(int(np.count_nonzero(byte == ord(character))) for byte in self._pieces())

    def has_leading_zero(self) -> bool:
        """Whether any cell but the first may start like 007, which pandas would take for 7."""
        for byte in self._pieces(overlap=2):
            edge = (byte[:-2] <= ord('"')) | (byte[:-2] == ord(self.dialect["delimiter"]))
            if (edge & (byte[1:-1] == ord("0")) & (byte[2:] - ord("0") < 10)).any():
                return True
        return False

    def _all_full(self, cells: pd.DataFrame) -> bool:
        """Whether the file has just the separators that full lines would have."""
        separator = self.dialect["delimiter"]
        between = self._count(separator)
        for _, column in cells.items():
            if column.dtype == object and b'"' in self.data:
                between -= "".join(column.tolist()).count(separator)
        return separator != " " and between == len(cells) * (self.most - 1)

    def _parse(self, numeric: set[int], mark: str, skipped: list[int]) -> pd.DataFrame:
        separator = self.dialect["delimiter"]
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            cells = pd.read_csv(
                io.BytesIO(self.data),
                names=range(self.most),
                index_col=False,
                skiprows=skipped or None,
                dtype=dict.fromkeys(set(range(self.most)) - numeric, object),
                keep_default_na=False,
                na_values=dict.fromkeys(numeric, list(self.options.gaps)),
                decimal=mark,
                skip_blank_lines=False,
                **{**self.dialect, "delimiter": r"\s+" if separator == " " else separator},
            )
        # A word or a long id further down means that the column's text is needed after all.
        sound = {k for k in numeric if cells[k].dtype.kind in "if"}
        sound = {k for k in sound if not (cells[k].to_numpy() >= 1e15).any()}
        return cells if sound == numeric else self._parse(sound, mark, skipped)

    def cells(self, numeric: set[int], mark: str) -> pd.DataFrame:
        """Split the lines. Letting pandas parse `numeric` saves making a string of each cell."""
        lines = self._count("\n") + 1
        check_shape(lines, self.most)
        self.check_lengths(SAMPLE)
        skipped = [line - self.header - 1 for line in self.options.skip if line > self.header]
        try:
            cells = self._parse(numeric, mark, skipped)
        except pd.errors.ParserError:
            self.check_quotes()
            self.check_lengths()
            raise
        if len(cells) + len(skipped) < lines:
            self.check_quotes()
        # pandas pads a short line with empty cells, so a gap in the last column may be one.
        doubt = self.least and (skipped or not self._all_full(cells))
        if doubt and is_empty(cells[self.least - 1].to_numpy()).any():
            self.check_lengths()
        cells.index = pd.RangeIndex(len(cells) + len(skipped)).difference(skipped)[: len(cells)]
        cells.index += self.header + 1
        filled = without_blank_rows(cells)
        # Only the text tells an empty row from a row of NA, which is an observation.
        return self.cells(set(), mark) if numeric and len(filled) < len(cells) else filled


def _numeric(rows: list[list[str]], names: list[str], body: _Body) -> tuple[set[int], set[str]]:
    """The columns whose first rows are numbers beyond doubt, and the decimal mark they show."""
    separator, options = body.dialect["delimiter"], body.options
    columns = {
        position: Column(np.array(cells, dtype=object), options.gaps)
        for position, (name, *cells) in enumerate(zip(names, *rows[:30], strict=False))
        if name not in options.text and not options.all_text
    }
    whole = {k for k, column in columns.items() if column.marks and not column.having(".,")}
    if whole and body.has_leading_zero():
        whole = set()
    for mark in "." if separator in ", " else ".,":
        sure = {k for k, c in columns.items() if c.marks == {mark} and not c.may_be_ticks(0)}
        if sure:
            return whole | sure, {mark}
    return whole, set()


def read_delimited(raw: bytes, options: Options) -> Grid:
    """Split a text file into cells."""
    data, separator = _as_utf8(raw, options.encoding), options.separator
    if told := re.match(rb'"?sep=([ -~\t])"?\n', data):  # a line that tells Excel the separator
        separator, data = separator or told[1].decode(), data[told.end() - 1 :]
    if not options.header and (comments := re.match(rb"(?:#[ #].*\n)+", data)):
        data = b"\n" * comments[0].count(b"\n") + data[comments.end() :]
    if not (options.all_text or data.isascii()):
        data = data.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    separator = separator or _separator(data, options.header or 1)
    dialect = _dialect(data, separator)

    stream, top, ends = io.BytesIO(data), [], [0]
    for row in islice(_records(stream, dialect), SAMPLE + (options.header or 0)):
        check_shape(1, len(row))
        top.append(row)
        ends.append(stream.tell())
    # Under its names, Qualtrics writes a line of questions and a line of its own ids.
    qualtrics = len(top) > 2 and "".join(top[2]).startswith('{"ImportId"')
    if qualtrics and options.header is None and not options.all_text:
        options = replace(options, skip=options.skip | {2, 3})
    line, names = find_header(top, options)
    below = data[ends[line] :].rstrip(b"\n")
    rows = [row for k, row in enumerate(top[line:], line + 1) if k not in options.skip]
    rows = [row for row in rows if "".join(row).strip()]
    if rows and all(len(row) == len(names) + 1 for row in rows):
        if not any(row[-1].strip() for row in rows):
            names = [*names, ""]  # every line but the header ends in a separator
        elif separator != "," or below.startswith(b'"'):
            names = ["", *names]  # R gives its row names no header
    named = max(position for position, name in enumerate(names, 1) if name)
    # People leave off a roster's empty last cells. In data a short line may be a shifted one.
    least = 0 if options.all_text and separator != " " else named
    body = _Body(below, dialect, line, least, len(names), options)
    numeric, proven = _numeric(rows, names, body)
    # With no mark proven, one that no file has leaves any later "1.234" to be judged as text.
    cells = body.cells(numeric, min(proven, default="\x01"))
    return Grid(line, names, cells, separator, proven)
