"""nbgrader for everyone on the class server. docs/class-server.md explains it."""

import os
import pwd
import re
import stat
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect

from logitkit.grading.files import replacing_folder

c = get_config()  # noqa: F821

COURSE = Path.home() / "logistic"  # only the instructor has one
EXERCISES = Path.home() / "exercises"
EXERCISES.mkdir(exist_ok=True)

c.CourseDirectory.course_id = COURSE.name
c.Exchange.root = str(Path(__file__).resolve().with_name("exchange"))
c.Exchange.assignment_dir = str(EXERCISES)
c.ExchangeSubmit.strict = True  # feedback cannot find its way back to a renamed notebook
c.KernelManager.transport_encryption = "required"  # for the Validate button's kernel


class CheckedCollect(ExchangeCollect):
    """Ask the file system who handed work in, and when. nbgrader takes the sender's word."""

    # These two are the steps that nbgrader publishes for an exchange to fill in. Neither calls
    # nbgrader's own, so no change there can let in work that was not checked.

    def init_src(self):
        inbound = Path(self.root, self.coursedir.course_id, "inbound")
        if not os.access(inbound, os.R_OK | os.X_OK):
            self.fail(f"Cannot read {inbound}. Has the assignment been released?")
        self.sent = {}
        for path in inbound.iterdir():
            if f"+{self.coursedir.assignment_id}+" not in path.name:
                continue
            try:
                sender, time, _ = self.read(path)
            except (OSError, KeyError, ValueError) as problem:
                self.log.warning("Left out %r: %s", str(path), problem)
                continue
            if not path.name.startswith(f"{sender}+"):
                self.log.warning("%r came from %s, and counts as theirs.", str(path), sender)
            if fnmatchcase(sender, self.coursedir.student_id or "*"):
                self.sent[sender] = max(self.sent.get(sender, (time, path)), (time, path))

    def copy_files(self):
        course = self.coursedir
        for sender, (_, path) in self.sent.items():
            try:
                owner, time, files = self.read(path, warn=True)
            except (OSError, KeyError, ValueError) as problem:
                self.log.warning("Left out %r: %s", str(path), problem)
                continue
            dest = Path(
                course.format_path(course.submitted_directory, sender, course.assignment_id)
            )
            if owner == sender and time > (course.get_existing_timestamp(dest) or datetime.min):
                self.log.info("Collecting submission: %s %s", sender, course.assignment_id)
                files["timestamp.txt"] = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
                with replacing_folder(dest) as draft:
                    for name, content in files.items():
                        (draft / name).write_bytes(content)

    def read(self, folder, warn=False):
        """Give a submission's owner, the time of its last change, and the owner's files in it."""
        about = os.lstat(folder)
        files, changed, room = {}, about.st_ctime, 1000 * self.coursedir.max_dir_size
        for entry in list(os.scandir(folder)):
            # A link would be read with the instructor's rights, and could lead to the solutions.
            if not entry.is_file(follow_symlinks=False):
                if warn:
                    self.log.warning("Left out %r: it is not an ordinary file.", entry.path)
                continue
            with open(os.open(entry, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                opened = os.fstat(file.fileno())  # of what was opened: a name can be swapped
                if opened.st_uid != about.st_uid or not stat.S_ISREG(opened.st_mode):
                    raise ValueError(f"{entry.name!r} is not the sender's own file.")
                if (room := room - opened.st_size) < 0:
                    raise ValueError("it is larger than CourseDirectory.max_dir_size.")
                files[entry.name] = file.read(opened.st_size)
                changed = max(changed, os.fstat(file.fileno()).st_ctime)
        # Without a sound secret, release_feedback would stop part-way through the class.
        if not re.fullmatch(rb"[0-9a-f]{128}", files.get("submission_secret.txt", b"")):
            raise ValueError("it is incomplete.")
        time = datetime.fromtimestamp(changed, UTC).replace(tzinfo=None)
        return pwd.getpwuid(about.st_uid).pw_name, time, files


if COURSE.joinpath("nbgrader_config.py").is_file():
    from nbgrader.server_extensions.formgrader.handlers import FormgraderHandler

    load_subconfig("nbgrader_config.py", str(COURSE))  # noqa: F821
    c.ExchangeFactory.collect = CheckedCollect

    # A link to /formgrader?path=FOLDER would run the nbgrader_config.py in anyone's FOLDER.
    FormgraderHandler.get = lambda page: page.redirect(
        f"{page.base_url}/formgrader/manage_assignments"
    )
