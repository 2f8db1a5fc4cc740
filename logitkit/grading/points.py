"""Write the points into a release's text, so that they cannot disagree with those awarded."""

import re
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade, is_solution, is_task

from logitkit.practice.rubric import in_words

_HEADING = re.compile(r"(?m)^(#+ Question \d.*?)(?: \((?:[\d.]+ points?,? ?)?([^()]*)\))?[ \t]*$")
_TOTAL = "<!-- total points -->"
_TYPED_TOTAL = re.compile(r"There are [\d.]+ points: [\d.]+ marked automatically, and [\d.]+ ")


class StatePoints(NbGraderPreprocessor):
    """Add its points to each "Question N" heading, and put the total for `<!-- total points -->`.

    Points that are already stated there are corrected. It must run before the checksums are made.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        automatic = by_hand = 0.0
        below: list[float] = []
        for cell in reversed(nb.cells):
            if is_grade(cell) or is_task(cell):
                points = float(cell.metadata.nbgrader.get("points", 0))
                below.append(points)
                if is_solution(cell) or is_task(cell):
                    by_hand += points
                else:
                    automatic += points
            if below and cell.cell_type == "markdown" and (heading := _HEADING.search(cell.source)):
                about = ", ".join(filter(None, [in_words(sum(below)), heading[2]]))
                cell.source = cell.source.replace(heading[0], f"{heading[1]} ({about})", 1)
                below = []
        total = f"There are {automatic + by_hand:g} points: {automatic:g} marked automatically"
        total += f", and {by_hand:g} "
        for cell in nb.cells:
            if cell.cell_type == "markdown":
                stated = _TYPED_TOTAL.sub(total, cell.source)
                cell.source = stated.replace(_TOTAL, f"{total}by a person.")
        return nb, resources
