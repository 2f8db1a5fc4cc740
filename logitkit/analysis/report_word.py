"""Write a report's text as a Word table. Only saving imports this, and with it python-docx."""

import re
from io import BytesIO
from typing import Any

import numpy as np
from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

_SHORT, _LONG, _MARGIN = 595, 792, 54  # in points: the width of A4, and the height of US Letter


def word(fits: list[str], heads: list[str], lines: list, note: str) -> bytes:
    """The parts are those of a `Sheet`."""
    starts = range(len(heads) - 2 * len(fits), len(heads), 2)
    spans = [""] * starts[0] + [text for name in fits for text in (name, "")]
    rows = [("head", spans), ("head", heads), *((line.kind, line.cells) for line in lines)]
    document = Document()
    sizes = _set_up(document, [texts for _, texts in rows[1:] if len(texts) > 1])
    grid = document.add_table(len(rows), len(heads))
    grid.autofit = False
    for column, size in zip(grid.columns, sizes, strict=True):
        column.width = size
    rules = {0: "top", 1: "bottom", len(rows) - 1: "bottom"}
    for k, (row, (kind, texts)) in enumerate(zip(grid.rows, rows, strict=True)):
        cells = row.cells
        for j, (cell, size) in enumerate(zip(cells, sizes, strict=True)):
            cell.width, paragraph = size, cell.paragraphs[0]
            paragraph.alignment = Align.LEFT if j == 0 else Align.RIGHT if k else Align.CENTER
            if (kind, j) == ("level", 0):
                paragraph.paragraph_format.left_indent = Pt(10)
            if j < len(texts) and texts[j]:
                run = paragraph.add_run(_printable(texts[j]))
                run.bold, run.italic = kind == "head" or (kind, j) == ("term", 0), kind == "section"
            if k in rules:  # python-docx has no call for a border or a repeated heading
                rule = f'<w:{rules[k]} w:val="single" w:sz="6"/>'
                cell._tc.tcPr.append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{rule}</w:tcBorders>"))
        if kind == "head":
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
        if kind == "section":
            cells[0].merge(cells[-1])
    top = grid.rows[0].cells
    for j in starts:
        top[j].merge(top[j + 1])
    under = document.add_paragraph()
    under.paragraph_format.space_before = Pt(6)
    under.add_run(_printable(note)).font.size = Pt(8)
    document.save(content := BytesIO())
    return content.getvalue()


def _set_up(document: Any, rows: list[list[str]]) -> list[Pt]:
    """Choose the page and the type, and give each column a width at which no number is split."""
    columns = list(zip(*rows, strict=True))
    longest_word = np.array(
        [max(map(len, " ".join(texts).split()), default=0) for texts in columns]
    )
    longest = np.array([min(max(map(len, texts)), 32) for texts in columns])
    for size, page_width in ((10, _SHORT), (9, _SHORT), (10, _LONG), (9, _LONG), (8, _LONG)):
        least = 0.68 * size * np.minimum(longest_word, 20) + 12  # enough even for a wide font
        wanted, room = np.maximum(0.54 * size * longest + 12, least), page_width - 2 * _MARGIN
        wanted[0] += 10
        if wanted.sum() <= room:
            break
    share = np.clip((room - least.sum()) / (wanted - least).sum(), 0, 1)

    about, page, style = document.core_properties, document.sections[0], document.styles["Normal"]
    about.author, about.comments, about.title = "", "", "Odds ratios"
    style.font.name, style.font.size = "Times New Roman", Pt(size)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1)
    style.paragraph_format.line_spacing = 1
    page.left_margin = page.right_margin = Pt(_MARGIN)
    if page_width == _LONG:
        page.orientation = WD_ORIENT.LANDSCAPE
        page.page_width, page.page_height = page.page_height, page.page_width
    return [Pt(width) for width in least + share * (wanted - least)]


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", " ", text)  # XML has no way to hold a control character
