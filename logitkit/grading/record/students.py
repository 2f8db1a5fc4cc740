"""The class. A student is one person, however their id is spelt."""

import re
from dataclasses import dataclass

from logitkit.errors import LogitkitError, suggestion
from logitkit.grading.record.database import Database
from logitkit.practice.samples import normalise_id

# Formgrader writes names into its pages as they are, and students choose their own.
_HARMLESS = str.maketrans('<>"', "‹›”")


@dataclass(frozen=True)
class Person:
    id: str
    lms_id: str = ""
    first_name: str = ""
    last_name: str = ""
    email: str = ""

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.first_name, self.last_name]))


def usable(student: str) -> bool:
    """Tell whether an id is safe as a folder's name and in Formgrader's pages."""
    return student.isprintable() and bool(re.fullmatch(r'(?!\.)[^/\\<>:"|?*]{1,100}', student))


def is_canvas_test_student(student: str) -> bool:
    """Canvas makes up a student for teachers to try things as, whose login is a hash."""
    return bool(re.fullmatch(r"[0-9a-f]{40}", student))


class Students:
    """nbgrader's table of students. The first spelling of an id is the one that stays."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.read()

    def read(self) -> None:
        self._people: dict[str, Person] = {}
        columns = "id, lms_user_id, first_name, last_name, email"
        for row in self.db(f"SELECT {columns} FROM student ORDER BY rowid"):
            self._people.setdefault(normalise_id(row["id"]), Person(*(v or "" for v in row)))

    def everyone(self) -> list[Person]:
        people = (person for _, person in sorted(self._people.items()))
        return [person for person in people if not is_canvas_test_student(person.id)]

    def get(self, student: str) -> Person | None:
        return self._people.get(normalise_id(student))

    def find(self, student: str) -> Person:
        if person := self.get(student):
            return person
        ids = [person.id for person in self.everyone()]
        raise LogitkitError(f'The course has no student "{student}". {suggestion(student, ids)}')

    def add(self, student: str) -> str:
        """Give the course's spelling of an id, adding the student if they are new."""
        if not self.get(student):
            self.db("INSERT OR IGNORE INTO student (id) VALUES (?)", student.strip())
            self._people[normalise_id(student)] = Person(student.strip())
        return self.find(student).id

    def numbers(self) -> dict[str, str]:
        """Map each number that an LMS has used in file names to its student."""
        noted = {normalise_id(p.lms_id): p.id for p in self._people.values() if p.lms_id}
        return noted | self.db.get("lms numbers", default={})

    def has_roster(self) -> bool:
        return bool(self.db.get("roster given") or self.numbers())

    def enrol(self, people: list[Person]) -> None:
        """Take in a roster. Where it disagrees with an earlier one, it is right."""
        with self.db.transaction():
            numbers = self.numbers()
            for person in people:
                student = self.add(person.id)
                names = ("first_name", "last_name", "email")
                details = {n: getattr(person, n).translate(_HARMLESS) for n in names}
                if person.lms_id:
                    numbers[normalise_id(person.lms_id)] = student
                    details["lms_user_id"] = person.lms_id
                if details := {name: value for name, value in details.items() if value}:
                    self.db.update("student", student, **details)
            self.db.put("lms numbers", numbers)
            self.db.put("roster given", bool(people) or self.has_roster())
        self.read()

    def drop_mistaken(self) -> None:
        """Forget second spellings, and the ids of a roster since corrected, if they own nothing."""
        numbers = self.numbers()
        owners = (
            "SELECT student FROM logitkit_attempt UNION SELECT student_id FROM submitted_assignment"
        )
        for student, number in self.db(
            f"SELECT id, lms_user_id FROM student WHERE id NOT IN ({owners})"
        ):
            replaced = number and student not in numbers.values()
            if replaced or (self.get(student) or Person(student)).id != student:
                self.db("DELETE FROM student WHERE id = ?", student)
        self.read()
