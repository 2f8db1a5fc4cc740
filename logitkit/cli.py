"""The `logitkit` command. Each command imports what it needs, so that `--help` is quick."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from logitkit.errors import LogitkitError

app = typer.Typer(
    help="A course on logistic regression.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
build = typer.Typer(
    help="Regenerate what follows from the notebooks. Run it in a clone's root.",
    no_args_is_help=True,
)
app.add_typer(build, name="build")

Assignment = Annotated[str, typer.Argument(help="Its folder's name, such as 01_odds.")]
Course = Annotated[Path, typer.Option(help="The folder that `logitkit init` made.")]
Student = Annotated[str, typer.Argument(help="The student's id.")]
Unconfined = Annotated[
    bool, typer.Option("--unconfined", help="Run students' code with all your rights.")
]
Out = Annotated[Path, typer.Argument(help="The folder to write.")]


@contextmanager
def plain_refusals() -> Iterator[None]:
    """Print a refusal as its message alone: a traceback would only bury it."""
    try:
        yield
    except LogitkitError as refusal:
        typer.echo(str(refusal), err=True)
        raise typer.Exit(1) from None


def echo_any(text: str) -> None:
    """Print text with signs such as ≥, which Windows cannot write to a file or a pipe."""
    typer.echo(text.encode(sys.stdout.encoding or "utf-8", errors="replace"))


@app.command()
@plain_refusals()
def start(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="Where your copy of the course lives.")
    ] = Path("logitkit-course"),
    launch: Annotated[bool, typer.Option(help="Open JupyterLab at the first chapter.")] = True,
) -> None:
    """Copy the chapters and exercises to a folder, never over your changes, and open them."""
    from logitkit.start import start

    start(folder, launch)


@app.command()
@plain_refusals()
def check(
    notebook: Annotated[Path, typer.Argument(help="Your saved copy of an assignment.")],
    student: Annotated[
        str | None, typer.Option("--id", help="Use this id's sample, whatever the notebook says.")
    ] = None,
) -> None:
    """Run your own assignment, and show its verdicts and model answers. It needs a clone."""
    from logitkit.grading.checking import check

    echo_any(check(notebook, student))


@app.command()
@plain_refusals()
def init(course: Annotated[Path, typer.Argument(help="The course folder to make.")]) -> None:
    """Make an nbgrader course with the assignments and a gradebook. Run it in a clone's root."""
    from logitkit.grading import commands

    typer.echo(commands.init(Path.cwd(), course))


@app.command()
@plain_refusals()
def update(
    assignment: Assignment,
    course: Course = Path("."),
    force: Annotated[
        bool,
        typer.Option("--force", help="Even if it changes samples, or undoes edits in source/."),
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Give a course your changes in solutions/, and grade again. Run it in a clone's root."""
    from logitkit.grading import commands

    typer.echo(commands.update(assignment, Path.cwd(), course, force=force, unconfined=unconfined))


@app.command()
@plain_refusals()
def grade(
    assignment: Assignment,
    handed_in: Annotated[
        Path | None,
        typer.Argument(
            help="A zip from Canvas, Moodle, Blackboard or Brightspace, or a folder with one "
            "subfolder a student. Leave it out to grade what the course already holds."
        ),
    ] = None,
    course: Course = Path("."),
    roster: Annotated[
        Path | None,
        typer.Option(help="The LMS's sheet of grades, or a table with columns student and lms_id."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(help="The roster's column with the ids that students type.")
    ] = None,
    student: Annotated[str | None, typer.Option(help="Grade this one student again.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again.")] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade a class, and write its grades, feedback and report. Manual marks are kept."""
    from logitkit.grading import commands

    summary = commands.grade(
        assignment,
        handed_in,
        course,
        roster=roster,
        id_column=id_column,
        student=student,
        force=force,
        unconfined=unconfined,
    )
    typer.echo(summary)


@app.command()
@plain_refusals()
def mark(
    assignment: Assignment,
    course: Course = Path("."),
    markers: Annotated[
        str | None, typer.Option(help="Names, such as me,ta. Each gets a link and a share.")
    ] = None,
    pack: Annotated[
        str | None, typer.Option(help="Write this marker's share as one file, to send to them.")
    ] = None,
    merge: Annotated[Path | None, typer.Option(help="The marks that they sent back.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Where to listen.")] = None,
    launch: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Mark written answers in a browser, one question at a time across the class."""
    from logitkit.grading.desk.command import mark

    summary = mark(
        assignment, course, markers=markers, pack=pack, merge=merge, port=port, launch=launch
    )
    typer.echo(summary)


@app.command()
@plain_refusals()
def export(
    assignment: Assignment,
    course: Course = Path("."),
    sheet: Annotated[
        Path | None, typer.Option(help="The LMS's exported sheet of grades, to fill in a copy.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The sheet's column to fill.")] = None,
    unmarked: Annotated[
        bool, typer.Option("--unmarked", help="Also fill in scores that still lack manual marks.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace grades entered by hand in the LMS.")
    ] = False,
) -> None:
    """Refresh grades, feedback and the report after marking, and fill in the LMS's sheet."""
    from logitkit.grading import commands

    summary = commands.export(
        assignment, course, sheet=sheet, column=column, unmarked=unmarked, overwrite=overwrite
    )
    typer.echo(summary)


@app.command()
@plain_refusals()
def term(
    course: Course = Path("."),
    missing_is_zero: Annotated[
        bool, typer.Option("--missing-is-zero", help="Count work that is missing as 0.")
    ] = False,
    sheet: Annotated[
        Path | None, typer.Option(help="The LMS's exported sheet of grades, to fill in a copy.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="That sheet's column to fill.")] = None,
    exam: Annotated[str | None, typer.Option(help="A paper exam's name, such as midterm.")] = None,
    marks: Annotated[
        Path | None, typer.Option(help="A sheet with each student's id and mark on that exam.")
    ] = None,
    out_of: Annotated[float | None, typer.Option(help="That exam's points.")] = None,
    marks_column: Annotated[str | None, typer.Option(help="The column with the marks.")] = None,
    id_column: Annotated[str | None, typer.Option(help="The column with the ids.")] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take that exam out of the term.")
    ] = False,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite", help="Replace totals entered in the LMS, or corrections to an exam."
        ),
    ] = False,
) -> None:
    """Total the term, with exams on paper, and show who is falling behind."""
    from logitkit.grading.term import command

    summary = command.term(
        course,
        command.Exam(exam, marks, out_of, marks_column, id_column, remove),
        sheet=sheet,
        column=column,
        overwrite=overwrite,
        missing_is_zero=missing_is_zero,
    )
    typer.echo(summary)


@app.command()
@plain_refusals()
def extend(
    assignment: Assignment,
    student: Student,
    course: Course = Path("."),
    days: Annotated[
        float | None, typer.Option(help="Without it, any lateness is forgiven. 0 takes it back.")
    ] = None,
) -> None:
    """Give a student longer for an assignment."""
    from logitkit.grading import rulings

    typer.echo(rulings.extend(assignment, student, course, days))


@app.command()
@plain_refusals()
def excuse(
    assignment: Assignment,
    student: Student,
    course: Course = Path("."),
    undo: Annotated[bool, typer.Option("--undo", help="Make it count again.")] = False,
) -> None:
    """Leave an assignment out of a student's total."""
    from logitkit.grading import rulings

    typer.echo(rulings.excuse(assignment, student, course, undo))


@app.command()
@plain_refusals()
def attempts(
    assignment: Assignment,
    student: Student,
    course: Course = Path("."),
    count: Annotated[
        int | None, typer.Option(help="The number of the one to count, or 0 for the latest.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """List all that a student has handed in for an assignment, or choose which counts."""
    from logitkit.grading import rulings

    typer.echo(rulings.attempts(assignment, student, course, count, unconfined))


@app.command()
@plain_refusals()
def verify(
    assignment: Annotated[
        str | None, typer.Argument(help="Its name, or its folder. Leave it out for all of them.")
    ] = None,
    students: Annotated[int, typer.Option(min=1, help="How many ids to try the keys on.")] = 200,
) -> None:
    """Test an assignment that you wrote or changed: its solutions, keys, rubrics and release."""
    from logitkit.building.verify import find, verify
    from logitkit.grading.checking import own_runner

    sources, passed = find(Path.cwd(), assignment), True
    with own_runner() as runner:
        for source in sources:
            report = verify(source, runner, students)
            echo_any(str(report))
            passed &= report.passed
    raise typer.Exit(0 if passed else 1)


@app.command()
@plain_refusals()
def release(assignment: Assignment) -> None:
    """Let students have an assignment, through the wheel, `start` and the book."""
    from logitkit.building.exercises import release

    release(Path.cwd(), assignment)


@build.command()
@plain_refusals()
def exercises() -> None:
    """Generate exercises/ from solutions/. Only what is released goes on to students."""
    from logitkit.building.exercises import build_exercises

    build_exercises(Path.cwd())


@build.command()
@plain_refusals()
def book(out: Out) -> None:
    """Build the chapters into a static site."""
    from logitkit.building.book import build_book

    build_book(Path.cwd(), out)


@build.command()
@plain_refusals()
def slides(out: Out) -> None:
    """Build a lecture deck for each chapter."""
    from logitkit.building.slides import build_slides

    build_slides(Path.cwd(), out)
