"""Run every chapter: once against its stored outputs, and once on the real rows if it has any."""

import json
import re
from symtable import symtable

import pytest
from nbformat.v4 import new_code_cell

from logitkit.plots.explorer_output import VEGA
from tests.chapters.decimals import quotes, unsupported
from tests.chapters.reading import CHAPTERS, cells, each, exercises, outputs_of, printed, read
from tests.chapters.running import run

REPLICA = re.compile(r'^(.+lk\.load\()"(\w+)_replica"(.*)\n# (\1"\2".*)$', re.MULTILINE)
WITH_REPLICAS = [path for path in CHAPTERS if "_replica" in path.read_text(encoding="utf-8")]


def careless(exercise, notebook):
    """The worked answer, in a cell that also spoils every name that the chapter has made so far."""
    above = "\n".join(
        c.source for c in notebook.cells[: exercise.position] if c.cell_type == "code"
    )
    names = ", ".join(symtable(above, "chapter", "exec").get_identifiers())
    spoil = f"careless.spoil(globals(), {exercise.name!r}, lambda: [{names}])"
    return "\n".join([exercise.answer, "import careless", spoil, exercise.check])


def run_with_answers(notebook, folder, **options):
    """Run each exercise blank, then with its worked answer, then with its known mistakes."""
    found = exercises(notebook)
    for exercise in reversed(found):
        at = exercise.position
        mistakes = exercise.check.replace("practice.", "import known_mistakes\nknown_mistakes.", 1)
        notebook.cells[at + 1 : at + 1] = [
            new_code_cell(careless(exercise, notebook), id=f"answer-{at}"),
            new_code_cell(mistakes, id=f"key-{at}"),
        ]
    result = run(notebook, folder, **options)
    if not result.passed:
        pytest.fail(result.report, pytrace=False)

    outputs = [output for each_cell in result.outputs.values() for output in each_cell]
    assert [output["text"] for output in outputs if output.get("name") == "stderr"] == []
    for exercise in found:
        said = printed(result.outputs[f"answer-{exercise.position}"])
        assert re.search(r"^Right\.", said, re.MULTILINE), f"{exercise.check}: {said}"
    return result.outputs


def without_numbers(spec):
    return re.sub(r"-?[\d.]+(e[-+]\d+)?", "", json.dumps(spec, sort_keys=True))


@each(CHAPTERS)
def test_stored_outputs_and_worked_answers_are_right(path, tmp_path):
    outputs = run_with_answers(read(path), tmp_path)

    notebook = read(path)
    stored = printed(outputs_of(notebook.cells))
    for exercise in exercises(notebook):
        worked = printed(outputs[f"answer-{exercise.position}"])
        assert unsupported(exercise.folded, f"{stored}\n{worked}") == [], exercise.check
        key = json.loads(printed(outputs[f"key-{exercise.position}"]))
        assert [n for n in key if not quotes(exercise.folded, n)] == [], exercise.check
    for cell in notebook.cells:
        if (
            "plots.explore_" in cell.source
        ):  # nbval skips these: their last digits are the machine's
            (old,), (new,) = cell.outputs, outputs[cell.id]
            assert new["data"]["text/plain"] == old.data["text/plain"]
            assert without_numbers(new["data"][VEGA]) == without_numbers(old.data[VEGA])


@each(WITH_REPLICAS)
def test_a_chapter_on_a_replica_runs_on_the_real_rows(path, real_data, tmp_path):
    notebook = read(path)
    for cell in cells(notebook, "code"):
        cell.source = REPLICA.sub(r"\4", cell.source)
        assert '_replica")' not in cell.source, "put the line for the real rows under this one"
    run_with_answers(notebook, tmp_path, compare=False, LOGITKIT_DATA_DIR=str(real_data))


def test_changing_one_stored_digit_fails(tmp_path):
    notebook = read(next(path for path in CHAPTERS if path.stem == "01_odds"))
    code = cells(notebook, "code")
    last = next(i for i, cell in enumerate(code) if printed(cell.outputs) == "0.545\n")
    code[last].outputs[0].text = "0.546\n"
    notebook.cells = code[: last + 1]

    result = run(notebook, tmp_path)
    assert not result.passed
    assert f"Cell {last}: Cell outputs differ" in result.report
    assert f"1 failed, {last} passed" in result.report
