"""The install cell of the Colab page, and an assignment with every answer right."""

import re

from nbgrader.utils import is_solution

from tests.assignments.notebooks import ROOT, grade_id, read

PAGE = (ROOT / "docs/colab.md").read_text(encoding="utf-8")
(INSTALL,) = re.findall(r"```python\n(.*?)\n```", PAGE, re.DOTALL)


def worked(name, release, student):
    """Fill a release with the student's id and the solution's answers."""
    solution = {grade_id(cell): cell.source for cell in read(name).cells}
    for cell in release.cells:
        if is_solution(cell):
            answer = re.sub(r"(?m)^.*(BEGIN|END) SOLUTION.*$", "", solution[grade_id(cell)])
            cell.source = answer if cell.cell_type == "code" else "In my own words."
        elif cell.source.startswith('student_id = ""'):
            cell.source = f'student_id = "{student}"'
    return release
