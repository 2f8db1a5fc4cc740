"""The model answer, worked out for one student's sample. Only the instructor's code runs."""

from base64 import b64encode
from contextlib import chdir, redirect_stdout
from io import StringIO
from itertools import takewhile
from pathlib import Path

from markupsafe import Markup

from logitkit.grading import files
from logitkit.grading.master import SET_UP, Master, grade_id, role
from logitkit.grading.record.ledger import version
from logitkit.grading.reports.pages import markdown
from logitkit.practice.marking import Marker
from logitkit.practice.rubric import ModelAnswer


def worked(master: Master, key: str, student: str, cache: Path) -> str:
    """Give it as HTML. Call it from one thread: it changes the working folder for a moment."""
    rubric, set_up = master.rubrics[key], master.source[SET_UP]["source"]
    name = files.digest([set_up, rubric.prose, rubric.code, master.data, student, version()])
    path = cache / f"{name}.html"
    if path.is_file():
        return path.read_text(encoding="utf-8")
    with chdir(master.path.parent):
        try:
            model = rubric.model_answer(Marker(set_up, student))
            if model.fault.startswith("NameError"):  # it builds on the solutions above it
                above = takewhile(lambda cell: grade_id(cell) != key, master.source.values())
                solved = [set_up, *(c["source"] for c in above if role(c) == "answer")]
                with redirect_stdout(StringIO()):
                    marker = Marker("\n".join([*solved, "work.ready()"]), student)
                model = rubric.model_answer(marker)
        except Exception as error:
            model = ModelAnswer(rubric.guide, fault=f"{type(error).__name__}: {error}")
    image = Markup('<img src="data:image/png;base64,{}" alt="{}">')
    parts = [image.format(b64encode(figure.png).decode(), figure.alt) for figure in model.figures]
    parts += [markdown(model.text)]
    parts += [Markup('<pre class="code">{}</pre>').format(model.code)] * bool(model.code)
    if model.fault:
        trouble = Markup('<p class="problem">Not worked out for this sample: {}</p>')
        return "".join([trouble.format(model.fault), *parts])
    files.write(path, html := "".join(parts))
    return html
