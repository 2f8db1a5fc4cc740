"""`logitkit start`: give a learner their own copy of the course, and open it."""

import filecmp
import os
import shutil
import sys
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary

from logitkit.errors import LogitkitError, listing
from logitkit.paths import CLONE, COURSE, clone, handed_out


def start(folder: Path, launch: bool) -> None:
    """Copy the chapters and exercises that `folder` lacks, then open JupyterLab there.

    Parameters
    ----------
    folder
        Where the learner works. A file that is already there is never touched.
    launch
        Whether to open JupyterLab at the first chapter. If so, this returns when that stops.
    """
    folder = folder.expanduser().resolve()
    files = {_own_name(folder, file): COURSE / file for file in handed_out(COURSE)}
    missing = [file for file in files if not os.path.lexists(folder / file)]
    try:
        for file in missing:
            _copy(files[file], folder / file)
        changed = [file.as_posix() for file in files if _differs(files[file], folder / file)]
    except OSError as error:
        raise LogitkitError(
            f"Cannot write the course to {folder} ({error.strerror}). Name a folder that you "
            "can write to: logitkit start DIR"
        ) from error
    _trust([folder / file for file in missing if file.suffix == ".ipynb"])

    print(f"Your copy of the course is in {folder}. Files added: {len(missing)}.")
    if changed:
        print(
            f"Kept your own version of {listing(changed, most=3)}. For a fresh copy of a file, "
            "rename yours and run this again."
        )
    if launch:
        _open(folder, next(file for file in files if file.suffix == ".ipynb"))


def _own_name(folder: Path, file: Path) -> Path:
    """A learner whose assignment is `01_odds.ipynb` needs no `assignment_01_odds.ipynb` too."""
    shorter = file.with_name(file.name.removeprefix("assignment_"))
    return shorter if (folder / shorter).is_file() else file


def _copy(source: Path, target: Path) -> None:
    # Half a file, left by an interruption, would be taken for the student's work and kept.
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.partial")
    shutil.copyfile(source, partial)
    partial.replace(target)


def _differs(ours: Path, theirs: Path) -> bool:
    return not (theirs.is_file() and filecmp.cmp(ours, theirs, shallow=False))


def _trust(notebooks: list[Path]) -> None:
    """Sign our own notebooks, or Jupyter would strip the styling from their stored outputs."""
    notary = NotebookNotary()
    for path in notebooks:
        notary.sign(nbformat.read(path, as_version=4))
    notary.store.close()


def _open(folder: Path, notebook: Path) -> None:
    # A "python3" kernel installed elsewhere on the machine would not have logitkit.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    # So that JupyterLab's terminal finds this environment, though it was never activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    # nbgrader's Validate sees no hidden test, and its other pages need a course or a class server.
    settings = [str(Path(__file__).with_name("jupyter")), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    if root := clone(Path.cwd()):
        os.environ[CLONE] = str(root)
    from jupyterlab.labapp import LabApp

    print("Opening JupyterLab. Leave this window open; press Ctrl+C twice to stop.", flush=True)
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url=/lab/tree/{notebook.as_posix()}",
            "--allow-root",  # in a container there is often no other user
        ]
    )
