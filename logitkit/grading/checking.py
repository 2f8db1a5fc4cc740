"""`logitkit check`: grade one's own notebook against a clone's solutions, with no course folder."""

import ast
import re
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from logitkit import paths
from logitkit.errors import LogitkitError, suggestion
from logitkit.grading.course import Grading
from logitkit.grading.master import NAMING, SET_UP, Cell, Master, points
from logitkit.grading.runner import Runner
from logitkit.grading.submission import Outcome, assess
from logitkit.practice import alone
from logitkit.practice.marking import Marker
from logitkit.practice.rubric import in_words
from logitkit.practice.samples import normalise_id


def check(notebook: Path, student: str | None = None) -> str:
    """Run a saved notebook as grading would, and report on it. The notebook is not changed.

    Parameters
    ----------
    notebook
        It runs with all your rights, as it would in Jupyter.
    student
        The id whose sample to use, if not the one that the notebook gives.
    """
    notebook = notebook.expanduser().resolve()
    cells = _read(notebook)
    source = _source(notebook, cells)
    student = normalise_id(_typed_id(cells) if student is None else student)
    with own_runner() as runner, opened(source) as master:
        outcome, _ = assess(master, runner, student, _with_its_files(notebook, cells))
        if outcome.problem:
            raise LogitkitError(f"It could not be checked. {outcome.problem}")
        sample = f'the sample for "{student}"' if student else "the sample for an empty id"
        changed = alone.reworded(cells, list(master.source.values()))
        parts = [
            _wrapped(f"{master.title}\nChecked as it was last saved, on {sample}."),
            *_model_answers(master, student),
            *_verdicts(master, outcome, changed),
        ]
    return "\n\n".join(parts)


def own_runner() -> Runner:
    """Run one's own code: it needs no confinement, which only Linux has."""
    return Runner(Grading(unconfined=True))


@contextmanager
def opened(source: Path) -> Iterator[Master]:
    """Generate a source's release afresh, and work in it, where its own data and modules are."""
    from logitkit.grading import release  # nbgrader's converters load while the runner warms up

    source = source.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, source.name).resolve()
        release.generate(source, folder)
        master = Master.read(source, folder)
        sys.path.append(str(folder))
        try:
            with chdir(folder):
                yield master
        finally:
            sys.path.remove(str(folder))


def _read(notebook: Path) -> list[Cell]:
    try:
        return alone.read_cells(notebook)
    except OSError as error:
        reason = "it is a folder" if notebook.is_dir() else error.strerror
        raise LogitkitError(
            f"Cannot read {notebook} ({reason}). Name your copy of an assignment, such as "
            "logitkit-course/exercises/01_odds/assignment_01_odds.ipynb."
        ) from None
    except (ValueError, LookupError, TypeError):
        raise LogitkitError(
            f"{notebook} is not a Jupyter notebook, or is damaged. Save it again from Jupyter."
        ) from None


def _source(notebook: Path, cells: list[Cell]) -> Path:
    """Find the solutions by the name in the set-up cell: the file may be called anything."""
    named = [n for c in cells if "work.ready()" in c["source"] for n in NAMING.findall(c["source"])]
    root = paths.clone(Path.cwd())
    sources = paths.sources(root) if root else {}
    if not named and notebook.parent.name not in sources:
        raise LogitkitError(
            f"{notebook.name} is not an assignment: it has no set-up cell. The assignments are in "
            'exercises/. A chapter\'s "Your turn" cells check themselves.'
        )
    name = named[0] if named else notebook.parent.name
    if not sources:
        raise LogitkitError(alone.NO_SOLUTIONS.format(name=name))
    if name not in sources:
        raise LogitkitError(f'{root} has no solutions to "{name}". {suggestion(name, [*sources])}')
    return sources[name]


def _typed_id(cells: list[Cell]) -> object:
    code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    typed = re.findall(r"(?m)^student_id *=(.*)", code.split("work.ready()")[0])
    with suppress(ValueError, SyntaxError, IndexError):
        return ast.literal_eval(typed[-1].strip())
    raise LogitkitError(
        'The notebook gives no id that can be read. Put a line like student_id = "ab0123" in its '
        "first code cell and save it, or add --id ab0123."
    )


def _with_its_files(notebook: Path, cells: list[Cell]) -> dict[str, Path]:
    """Take only the files that it mentions, since it may lie in a crowded Downloads folder."""
    text = "\n".join(cell["source"] for cell in cells)
    imported = re.findall(r"(?m)^\s*(?:from|import) +(\w+)", text)
    used = [
        path
        for path in notebook.parent.iterdir()
        if path.is_file() and path.suffix != ".ipynb"
        if path.name in text or (path.suffix == ".py" and path.stem in imported)
    ]
    return {path.name: path for path in [notebook, *used]}


def _model_answers(master: Master, student: str) -> Iterator[str]:
    if not master.rubrics:
        return
    marker, folder = Marker(master.source[SET_UP]["source"], student), None
    for key, rubric in master.rubrics.items():
        answer = rubric.model_answer(marker)
        yield f"{master.titles[key]} ({in_words(rubric.points)}): a model answer for your sample"
        for number, figure in enumerate(answer.figures, 1):
            folder = folder or Path(tempfile.mkdtemp(prefix="logitkit-figures-"))
            path = folder / f"{key}-{number}.png"
            path.write_bytes(figure.png)
            yield f"{_wrapped(figure.alt, 2)}\n  See it in {path}"
        if answer.text:
            yield _wrapped(answer.text, 2)
        if answer.fault or not (answer.text or answer.figures):
            yield textwrap.indent(f"{answer.code}\n{answer.fault}".strip(), "  ")
        if rubric.listed:
            yield _wrapped(f"Rubric\n{rubric.listed}", 2)


def _verdicts(master: Master, outcome: Outcome, changed: dict[str, str]) -> Iterator[str]:
    """These come last, so that they stay on the screen."""
    lines, earned, most = [], 0.0, 0.0
    for key, answer in outcome.answers.items():
        if not answer.verdict:
            continue
        worth = points(master.graded[key])
        got = worth * (answer.share or 0)
        earned, most = earned + got, most + worth
        said = [repr(answer.verdict), answer.doubt, answer.verdict.detail]
        said += [f"{alone.REWORDED} {changed[key]}"] if key in changed else []
        label = f"{master.titles[key]}, {answer.verdict.question} ({got:g} of {worth:g})"
        lines.append(_wrapped(f"{label}: {' '.join(filter(None, said))}", hanging=4))
    yield "\n".join(lines)
    notes = [
        n for n in outcome.repairs + outcome.flags if not n.startswith("The work was found in")
    ]
    if notes:
        yield _wrapped("\n".join(f"Note: {note}" for note in notes), hanging=4)
    total = f"You have {earned:g} of the {in_words(most)} that are marked automatically."
    if master.rubrics:
        total += f" Mark the other {master.max_score - most:g} yourself, by the rubrics above."
    yield _wrapped(total)


def _wrapped(text: str, indent: int = 0, hanging: int = 0) -> str:
    width = min(shutil.get_terminal_size().columns, 100) - 1
    return "\n".join(
        textwrap.fill(
            line,
            width,
            initial_indent=" " * indent,
            subsequent_indent=" " * (indent + hanging + 2 * line.startswith("- ")),
            break_on_hyphens=False,
        )
        for line in text.replace("`", "").splitlines()
    )
