"""Make course.zip, a synthetic course in format 1, with the release that wrote that format.

    PYTHONPATH=RELEASE python tests/grading/format_1/make.py

RELEASE is a checkout of commit 9307635. test_migration.py says what the course holds.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from logitkit.grading import commands
from logitkit.grading.course import Course

HERE = Path(__file__).resolve().parent
ROSTER = "student,lms_id\nann,1\nbob,2\ncy,3\ndi,4\neve,5\nfay,6\n"


def main(scratch):
    sys.path.append(str(HERE.parent))
    import toy
    from classroom import Work, hand_in, zipped

    root = scratch / "course"
    toy.write(scratch, figure=True)
    commands.init(scratch, root)

    def grade(members, roster=ROSTER):
        (scratch / "a.zip").write_bytes(zipped(members))
        (scratch / "a.csv").write_text(roster)
        commands.grade("toy", scratch / "a.zip", root, roster=scratch / "a.csv")

    def mark(student, key, score=None, comment=None, extra=None):
        with Course.open(root).gradebook() as book:
            if score is not None:
                row = book.find_grade(key, "toy", "toy", student)
                row.manual_score, row.extra_credit, row.needs_manual_grade = score, extra, False
            if comment:
                book.find_comment(key, "toy", "toy", student).manual_comment = comment
            book.db.commit()

    def work(student):
        return Work(root, "toy", student).solve()

    grade(
        {
            "ann_1_11_toy.ipynb": work("ann").bytes(),
            "bob_LATE_2_12_toy.ipynb": work("bob").set("odds-answer", "odds = 9").bytes(),
            "cy_3_13_toy.ipynb": work("cy").bytes(),
            "di_4_14_toy.ipynb": b"{",
            "eve_5_15_toy.ipynb": work("eve").bytes(),
            "stranger_99_16_toy.ipynb": b"",
        }
    )
    for student in ("ann", "bob", "cy", "di", "eve"):
        mark(student, "figure", 1.5, f"On {student}'s figure.")
        mark(student, "essay", 2, f"On {student}'s essay.", 0.25 if student == "ann" else None)
    mark("bob", "odds", 1)
    mark("bob", "odds-answer", comment="Half marks.")
    for key in ("share", "odds", "logit"):
        mark("di", key, 1)
    grade({"eve_5_15_toy.ipynb": work("eve").bytes()}, ROSTER.replace("eve", "EVE"))
    hand_in(scratch / "mail", "cy", "toy.ipynb", work("cy").set("essay", "Rewritten.").bytes())
    commands.grade("toy", scratch / "mail", root)
    for name in ("feedback", "grades/toy-feedback.zip"):  # large, and never read again
        shutil.rmtree(root / name) if (root / name).is_dir() else (root / name).unlink()
    print((root / "grades/toy.csv").read_text())
    shutil.make_archive(str(HERE / "course"), "zip", root)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
