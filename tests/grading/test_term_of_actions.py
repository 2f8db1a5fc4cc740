"""Any interleaving of an instructor's actions, against a small model of the rules.

The model knows nothing of the grader: a notebook is a pair (is the odds right, which essay), and
a score is added up from the toy's points.
"""

import shutil
from copy import deepcopy

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from logitkit import LogitkitError
from logitkit.grading import batch, rulings
from logitkit.grading.record import ledger as ledger_module
from logitkit.grading.record import marks

NUMBERS = {"ann": 101, "bob": 102}
DAMAGED = ("damaged", "")
STUDENTS = st.sampled_from(["ann", "ann", "bob"])
WORK = st.sampled_from(
    [(r, e) for r in ("right", "wrong") for e in ("First.", "Second.")] + [DAMAGED]
)
KEYS = {True: "rows.y.sum() / (~rows.y).sum()", False: "17.0"}


class Rules:
    def __init__(self):
        self.attempts = {student: [] for student in NUMBERS}  # (work, Canvas's number, late)
        self.chosen, self.marks, self.given = {}, {}, []
        self.essay_points, self.key_is_sound = 3, True

    def arrive(self, student, work, number=None, late=None):
        theirs = self.attempts[student]
        if not any(w == work and number in (None, n) for w, n, _ in theirs):
            theirs.append((work, number, late))

    def counted(self, student):
        theirs = self.attempts[student]
        newest = max(number or 0 for _, number, _ in theirs)
        latest = max(i for i, (_, number, _) in enumerate(theirs) if number in (None, newest))
        return self.chosen.get(student, latest)

    def view(self, student, question):
        odds, essay = work = self.attempts[student][self.counted(student)][0]
        most = {"essay": self.essay_points, "odds": 2}[question]
        seen = essay if question == "essay" else (odds, odds == "right" and self.key_is_sound)
        return student, question, DAMAGED if work == DAMAGED else seen, most

    def expected(self, student):
        theirs = self.attempts[student]
        if not theirs:
            return "", "not handed in", "no"
        at = self.counted(student)
        dated = [a for a in theirs[: at + 1] if a[1]]
        late = theirs[at][2] if theirs[at][1] else dated and max(dated, key=lambda a: a[1])[2]
        if theirs[at][0] == DAMAGED:
            return "", "could not grade", "yes" if late else "no"
        essay, odds = self.view(student, "essay"), self.view(student, "odds")
        overridden = any(view[:2] == odds[:2] for view in self.marks)
        score = 1 + 4 + self.marks.get(odds, 2 * odds[2][1]) + self.marks.get(essay, 0)
        final = (essay in self.marks or not essay[3]) and (odds in self.marks or not overridden)
        return f"{score:g}", "graded" if final else "needs marking", "yes" if late else "no"


class Term(RuleBasedStateMachine):
    def __init__(self, room, patch):
        super().__init__()
        self.room, self.patch, self.rules = room, patch, Rules()
        self.downloads, self.open_pages, self.last = [], [], None

    def do(self, command):
        self.last = command
        command()

    def content(self, student, work):
        notebook = self.notebooks[student]
        notebook = deepcopy(notebook).set("essay", work[1])
        notebook = notebook.set("odds-answer", "odds = 9") if work[0] == "wrong" else notebook
        return b"{" if work == DAMAGED else notebook.bytes()

    @initialize(work=WORK)
    def start(self, work):
        self.notebooks = {student: self.room.work(student).solve() for student in NUMBERS}
        self.resubmit("ann", work, False, str.lower)

    @rule(
        student=STUDENTS,
        work=WORK,
        late=st.booleans(),
        spell=st.sampled_from([str.lower, str.upper]),
    )
    def resubmit(self, student, work, late, spell):
        self.downloads.append((student, work, 9000 + len(self.downloads), late))
        self.download(-1, spell)

    @rule(student=STUDENTS, work=WORK)
    def resubmit_unseen(self, student, work):
        """This download waits, and may be graded after a later one."""
        self.downloads.append((student, work, 9000 + len(self.downloads), False))

    @rule(which=st.integers(0, 99), spell=st.sampled_from([str.lower, str.upper]))
    def download(self, which, spell):
        student, work, number, late = self.downloads[which % len(self.downloads)]
        name = f"{student}_{'LATE_' * late}{NUMBERS[student]}_{number}_toy.ipynb"
        handed_in = self.room.file("a.zip", {name: self.content(student, work)})
        rows = "".join(f"{spell(student)},{number}\n" for student, number in NUMBERS.items())
        roster = self.room.file("roster.csv", f"student,lms_id\n{rows}")
        self.do(lambda: self.room.grade(handed_in, roster=roster))
        self.rules.arrive(student, work, number, late)

    @rule(student=STUDENTS, work=WORK)
    def email(self, student, work):
        handed_in = self.room.file(
            "b.zip", {f"{student.title()}/toy.ipynb": self.content(student, work)}
        )
        self.do(lambda: self.room.grade(handed_in))
        self.rules.arrive(student, work)

    @rule()
    def wrong_zip(self):
        other = self.content("ann", ("right", "First.")).replace(b'(\\"toy', b'(\\"next')
        try:
            self.room.grade(self.room.file("c.zip", {"ann_101_99999_toy.ipynb": other}))
        except LogitkitError:
            return
        raise AssertionError("another assignment's zip was taken")

    @rule(student=STUDENTS, question=st.sampled_from(["essay", "essay", "odds"]), now=st.booleans())
    def open_page(self, student, question, now):
        """Open a page of Formgrader. Its score is typed at once, or after whatever comes next."""
        if self.rules.attempts[student]:
            with self.room.book() as book:
                row = book.find_grade(question, "toy", "toy", student).id
            self.open_pages.append((row, self.rules.view(student, question)))
            if now:
                self.type_score(1.0)

    @precondition(lambda self: self.open_pages)
    @rule(share=st.sampled_from([0.0, 0.5, 1.0]))
    def type_score(self, share):
        row, view = self.open_pages.pop()
        with self.room.book() as book:
            grade = book.find_grade_by_id(row)
            if grade.manual_score != share * view[3]:  # or the page would send nothing
                grade.manual_score = self.rules.marks[view] = share * view[3]
                self.rules.given.append((*view[:2], share * view[3]))
            book.db.commit()
        self.do(self.room.export)

    @rule(points=st.sampled_from([0, 1.5, 3]), sound=st.booleans())
    def change_the_assignment(self, points, sound):
        self.room.edit_source(f'"points": {self.rules.essay_points},', f'"points": {points},')
        self.room.edit_source(KEYS[self.rules.key_is_sound], KEYS[sound])
        self.rules.essay_points, self.rules.key_is_sound = points, sound
        self.do(lambda: self.room.grade(None))

    @rule(student=STUDENTS, which=st.integers(0, 99))
    def choose(self, student, which):
        if theirs := self.rules.attempts[student]:
            number = which % (len(theirs) + 1)
            self.do(lambda: self.room.rule(rulings.attempts, student, number))
            self.rules.chosen.pop(student, None)
            self.rules.chosen |= {student: number - 1} if number else {}

    @rule(version=st.integers(0, 3))
    def upgrade(self, version):
        self.patch.setattr(ledger_module, "version", lambda: str(version))
        self.do(self.room.export)

    @rule()
    def repeating_a_command_changes_nothing(self):
        def everything():
            return {p: p.read_bytes() for p in self.room.root.rglob("*") if p.is_file()}

        before = everything()
        self.last()
        assert everything() == before

    @invariant()
    def scores_rest_only_on_what_was_seen_and_never_exceed_the_points(self):
        rows = self.room.rows
        assert list(rows) == list(NUMBERS)
        for student, row in rows.items():
            assert (row["score"], row["status"], row["late"]) == self.rules.expected(student)
            assert (
                float(row["score"] or 0) <= float(row["max_score"]) == 7 + self.rules.essay_points
            )

    @invariant()
    def nothing_is_lost_and_nbgrader_agrees(self):
        with self.room.ledger() as ledger, self.room.book() as book:
            for student, theirs in self.rules.attempts.items():
                kept = [
                    ledger.attempts.files(a)["toy.ipynb"].read_bytes()
                    for a in ledger.attempts.of(student)
                ]
                assert kept == [self.content(student, work) for work, *_ in theirs]
                history = marks.history(ledger.db, "toy", student)
                for question in ("essay", "odds"):
                    given = [s for *whose, s in self.rules.given if whose == [student, question]]
                    assert [mark.score for mark in history[question]] == given
                score, status, _ = self.rules.expected(student)
                if score:
                    found = book.find_submission("toy", student)
                    assert (found.score, found.needs_manual_grade) == (
                        float(score),
                        status != "graded",
                    )

    def teardown(self):
        shutil.rmtree(self.room.root)


def test_any_order_of_actions_gives_the_grades_of_the_rules(new_room, monkeypatch):
    remembered = {}

    def assess(master, runner, student, handed_in, *rest, real=batch.assess):
        """Running the same notebook twice would add only time."""
        key = master.digest, student, handed_in["toy.ipynb"].read_bytes()
        if key not in remembered:
            remembered[key] = real(master, runner, student, handed_in, *rest)
        return deepcopy(remembered[key])

    monkeypatch.setattr(batch, "assess", assess)
    run_state_machine_as_test(
        lambda: Term(new_room(), monkeypatch),
        settings=settings(max_examples=6, stateful_step_count=25),
    )
