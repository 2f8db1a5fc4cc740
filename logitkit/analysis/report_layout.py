"""A finished report: its numbers, and the text that every format and the forest plot print."""

from dataclasses import dataclass
from os import PathLike
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from logitkit.analysis import report_files
from logitkit.analysis.report_files import Line, Sheet
from logitkit.display import Result, as_text, table

ALL_OUTCOMES = "(all)"  # the section that tests each term in all of a multinomial fit's comparisons


@dataclass(frozen=True, repr=False, eq=False)
class Report(Result):
    """A table for a paper, as `report` returns it.

    Attributes
    ----------
    table
        The unrounded numbers, by `fit`, `term` and `level`. A term's own row has the level "",
        and holds its test. A level's `p_value` compares it with the reference.
    note
        The event, the rows used and dropped, and the method.
    """

    counts: pd.DataFrame
    estimates: dict[str, pd.DataFrame]
    sections: dict[Any, str]
    note: str
    event: str
    method: str
    errors: str
    level: float
    digits: int
    scale: str = "odds ratio"

    @property
    def table(self) -> pd.DataFrame:
        fits = {k: pd.concat([self.counts, v], axis=1) for k, v in self.estimates.items()}
        rows = pd.concat(fits, names=["fit"]).drop(columns="kind")
        rows = rows if self.counts.index[0][0] else rows.droplevel("outcome")
        # Numbered in order of appearance the index counts as sorted, and `loc` gives no warning.
        parts = [pd.factorize(rows.index.get_level_values(name)) for name in rows.index.names]
        rows.index = pd.MultiIndex(
            [p[1] for p in parts], [p[0] for p in parts], names=rows.index.names
        )
        facts = {name: getattr(self, name) for name in "event scale method errors level".split()}
        return table(rows, None, self.note, **facts)

    def sheet(self) -> Sheet:
        """The table as text. Each line's `source` is its position in `counts` and `estimates`."""
        has_events = self.counts["events"].notna().any()
        heads = ["", "N", *["Events (%)"] * int(has_events)]
        fits = [frame.to_dict("records") for frame in self.estimates.values()]
        lines, section = [], ""
        for k, row in enumerate(self.counts.reset_index().to_dict("records")):
            if row["outcome"] != section:
                lines.append(Line("section", [self.sections[section := row["outcome"]]]))
            n = "" if np.isnan(row["n"]) else f"{row['n']:,.0f}"
            events = f"{row['events']:,.0f} ({100 * row['share']:.1f})" if n else ""
            cells = [row["label"], n, events][: len(heads)]
            for fit in fits:
                cells += [
                    _ratio(fit[k], self.digits),
                    "" if row["level"] else _p(fit[k]["p_value"]),
                ]
            lines.append(Line("level" if row["level"] else "term", cells, k))
        heads += [f"OR ({100 * self.level:g}% CI)", "p"] * len(fits)
        note = f"OR, odds ratio; CI, confidence interval. {self.note}"
        return Sheet(list(self.estimates), heads, lines, note)

    def to_html(self) -> str:
        """The table and its note, for a page of your own."""
        return report_files.html(self.sheet())

    def to_latex(self) -> str:
        """The table and its note, for a document that loads booktabs, graphicx and longtable."""
        return report_files.latex(self.sheet())

    def save(self, path: str | PathLike) -> None:
        """Write the table and its note as Word (.docx), LaTeX (.tex) or a web page (.html)."""
        report_files.save(self.sheet(), path)

    def _repr_html_(self) -> str:
        return as_text(self.to_html())

    def __repr__(self) -> str:
        sheet = self.sheet()
        spans = [""] * sheet.counts + [text for name in sheet.fits for text in (name, "")]
        grid = [spans, sheet.heads]
        for kind, (label, *rest), _ in sheet.lines:
            grid.append(["  " * (kind == "level") + label, *rest])
        widths = [max(len(row[j]) for row in grid if j == 0 or row[1:]) for j in range(len(spans))]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in grid
        ]
        return "\n".join([*lines, fill(sheet.note, max(len(lines[1]), 70))])


def _ratio(row: dict, digits: int) -> str:
    if row["kind"] != "ratio":
        return {"reference": "Reference", "none": "—", "": ""}[row["kind"]]
    figures = _, low, high = row["estimate"], row["conf_low"], row["conf_high"]
    # No "1.00 (1.00 to 1.00)", and no limit of "0.00".
    while digits < 14 and 0 < high - low < 2 * 10.0**-digits:
        digits += 1
    texts = [f"{x:.{digits}f}" if 5 * 10.0**-digits < x < 1e5 else f"{x:#.2g}" for x in figures]
    return "{} ({} to {})".format(*texts)


def _p(value: float) -> str:
    return "" if np.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"
