"""An assignment that comes back from Colab is graded in full."""

import json
import shutil

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_output
from typer.testing import CliRunner

from logitkit.cli import app
from tests.assignments.notebooks import ROOT, autograded, read
from tests.colab.worked import INSTALL, worked

NAME = "01_odds"


def downloaded(notebook, minor, keep_metadata):
    """Save as Colab does. It keeps cells' ids only in a notebook that is in format 4.5."""
    notebook.cells.insert(0, new_code_cell(INSTALL))
    for number, cell in enumerate(notebook.cells, 1):
        cell.metadata = {**(cell.metadata if keep_metadata else {}), "id": cell.id}
        if minor < 5:
            cell.metadata["id"] = f"Zq{number:03}_x-Kb7w"
            del cell["id"]
        if cell.cell_type == "code":
            cell.metadata["colab"] = {"base_uri": "https://localhost:8080/", "height": 35}
            cell.metadata["outputId"] = f"00000000-0000-4000-8000-{number:012}"
            cell.metadata["executionInfo"] = {"status": "ok", "elapsed": 12, "user_tz": -60}
            shown = {"application/vnd.google.colaboratory.intrinsic+json": {"type": "string"}}
            cell.outputs = [new_output("display_data", shown | {"text/plain": "'shown'"})]
            cell.execution_count = number
        cell.source = cell.source.splitlines(keepends=True)
    metadata = {
        "colab": {"provenance": []},
        "kernelspec": {"name": "python3", "display_name": "Python 3"},
        "language_info": {"name": "python"},
    }
    saved = {"nbformat": 4, "nbformat_minor": minor, "metadata": metadata, "cells": notebook.cells}
    return json.dumps(saved, indent=2)


def logitkit(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_a_download_earns_every_automatic_point(tmp_path, monkeypatch):
    course, handed_in = tmp_path / "course", tmp_path / "handed in"
    shutil.copytree(ROOT / "solutions" / NAME, tmp_path / "clone/solutions" / NAME)
    monkeypatch.chdir(tmp_path / "clone")
    logitkit("init", course)
    (release,) = (course / "release" / NAME).glob("*.ipynb")
    forms = {"cb0001": (5, True), "cb0002": (0, False)}
    for student, form in forms.items():
        saved = downloaded(worked(NAME, nbformat.read(release, 4), student), *form)
        (handed_in / student).mkdir(parents=True)
        (handed_in / student / f"Copy_of_{release.name}").write_text(saved, encoding="utf-8")

    logitkit("grade", NAME, handed_in, "--course", course)

    grades = pd.read_csv(course / "grades" / f"{NAME}.csv", index_col="student")
    points = sum(cell.metadata.nbgrader.points for cell in autograded(read(NAME)))
    assert grades["score"].to_dict() == dict.fromkeys(forms, points)
    assert set(grades["status"]) == {"needs marking"}
