"""Write a report's text as HTML, LaTeX or Word. In each, the user's labels stay text."""

import re
import unicodedata
from html import escape
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from logitkit.errors import LogitkitError


class Line(NamedTuple):
    kind: str  # "term", "level", or a "section", which has only a heading
    cells: list[str]
    source: int = -1


class Sheet(NamedTuple):
    """The last `heads` are a pair for each of the `fits`."""

    fits: list[str]
    heads: list[str]
    lines: list[Line]
    note: str

    @property
    def counts(self) -> int:
        """How many columns come before the first fit's."""
        return len(self.heads) - 2 * len(self.fits)


def save(sheet: Sheet, where: str | PathLike) -> None:
    path = Path(where).expanduser()
    writer = {".docx": _word, ".tex": _latex_file, ".html": _page}.get(path.suffix.lower())
    if writer is None:
        raise LogitkitError(f'"{path.name}" must end in .docx (Word), .tex (LaTeX) or .html.')
    content = writer(sheet)
    try:
        path.write_bytes(content)
    except OSError as error:
        raise LogitkitError(
            f'"{path}" can\'t be written: {error.strerror}. Check that its folder exists, and '
            "close the file if another program has it open."
        ) from None


def html(sheet: Sheet) -> str:
    def cell(tag: str, text: str, style: str = "", more: str = "") -> str:
        style = f"padding:.25em .6em;text-align:right;white-space:nowrap;{style}"
        return f'<{tag}{more} style="{style}">{escape(text)}</{tag}>'

    rule, left = "border-bottom:1px solid;", "text-align:left;white-space:normal;"
    spans = [cell("th", name, "text-align:center", ' colspan="2"') for name in sheet.fits]
    head = [[cell("td", "", more=f' colspan="{sheet.counts}"'), *spans]]
    head += [[cell("th" if text else "td", text, rule) for text in sheet.heads]]
    looks = {"term": "font-weight:bold", "level": "font-weight:normal;padding-left:1.8em"}
    body = [
        [cell("th", label, left + looks[kind], ' scope="row"'), *(cell("td", c) for c in rest)]
        if rest
        else [cell("th", label, f"{left}font-style:italic", f' colspan="{len(sheet.heads)}"')]
        for kind, (label, *rest), _ in sheet.lines
    ]
    top, rows = ("\n".join(f"<tr>{''.join(row)}</tr>" for row in part) for part in (head, body))
    # A caption wraps to the width of its table.
    return (
        '<table style="border-collapse:collapse;border-top:2px solid;border-bottom:2px solid;'
        'margin-left:0">\n<caption style="caption-side:bottom;text-align:left;font-size:85%;'
        f'padding-top:.5em">{escape(sheet.note)}</caption>\n'
        f"<thead>\n{top}\n</thead>\n<tbody>\n{rows}\n</tbody>\n</table>\n"
    )


def _page(sheet: Sheet) -> bytes:
    head = '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Odds ratios</title>\n'
    return f'{head}<body style="font-family:sans-serif">\n{html(sheet)}</body>\n</html>\n'.encode()


_TEX = {sign: f"\\{sign}" for sign in "%&_#${}"} | {sign: f"{{{sign}}}" for sign in "[]*`"}
_TEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
_TEX |= {"≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$", "≈": r"$\approx$", "−": "$-$"}
_TEX |= {"∞": r"$\infty$", "′": "$'$"}
_TEX |= {digit: rf"\textsubscript{{{k}}}" for k, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_TEX |= {
    letter: "$\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_TEX |= {"Δ": r"$\Delta$", "Σ": r"$\Sigma$", "Ω": r"$\Omega$"}
_LINES_ON_A_PAGE = 36


def _tex(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub(r"([-,])(?=\1)", r"\1{}", text.translate(str.maketrans(_TEX)))  # no ligatures


def latex(sheet: Sheet) -> str:
    width, starts = len(sheet.heads), range(sheet.counts + 1, len(sheet.heads), 2)
    spans = [""] * sheet.counts + [rf"\multicolumn{{2}}{{c}}{{{_tex(f)}}}" for f in sheet.fits]
    head = [r"\toprule", " & ".join(spans) + r" \\"]
    head += [" ".join(rf"\cmidrule(lr){{{j}-{j + 1}}}" for j in starts)]
    head += [" & ".join(map(_tex, sheet.heads)) + r" \\", r"\midrule"]
    looks = {"term": r"\textbf{%s}", "level": r"\quad %s"}
    looks["section"] = rf"\addlinespace\multicolumn{{{width}}}{{l}}{{\emph{{%s}}}}"
    body = [
        " & ".join([looks[kind] % _tex(label), *map(_tex, rest)]) + r" \\"
        for kind, (label, *rest), _ in sheet.lines
    ]
    columns = "l" + "r" * (width - 1)
    note = rf"\noindent\parbox{{\linewidth}}{{\footnotesize {_tex(sheet.note)}}}"
    if len(body) > _LINES_ON_A_PAGE:
        start = ["% The columns of a long table line up on the second run of LaTeX."]
        start += [r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}"]
        start += [rf"\begin{{longtable}}{{{columns}}}", *head, r"\endhead"]
        end = [r"\bottomrule", r"\end{longtable}", note, r"\endgroup"]
    else:
        start = [r"\begin{table}[htbp]", r"\centering\small", r"% \caption{Your title}"]
        start += [rf"\sbox0{{\begin{{tabular}}{{{columns}}}", *head]
        end = [r"\bottomrule", r"\end{tabular}}"]
        end += [r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi"]
        end += [r"\par\smallskip", note, r"\end{table}"]
    return "\n".join([*start, *body, *end, ""])


# After \begin{document}, LaTeX's \@nodocument is \relax. So the file can tell where it is.
_ALONE_OR_INPUT = r"""% Compile this file alone,
% or \input it in a document that has \usepackage{booktabs,graphicx,longtable}.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\reportends{}\else
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}
\usepackage{booktabs,graphicx,longtable}
\pagestyle{empty}\def\reportends{\end{document}}
\begin{document}
\fi
"""


def _latex_file(sheet: Sheet) -> bytes:
    return f"{_ALONE_OR_INPUT}{latex(sheet)}\\reportends\n".encode()


def _word(sheet: Sheet) -> bytes:
    try:
        from logitkit.analysis.report_word import word
    except ModuleNotFoundError:
        raise LogitkitError(
            "Saving for Word needs one more package. Run this first: %pip install python-docx"
        ) from None
    return word(*sheet)
