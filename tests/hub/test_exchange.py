"""What nbgrader's exchange would get wrong without the class server's settings."""

from datetime import UTC, datetime

import pytest
from nbgrader.utils import parse_utc

pytestmark = pytest.mark.hub

NAME = "02_model"


@pytest.fixture(scope="module", autouse=True)
def fetched(teacher, one, two):
    teacher.do(f"nbgrader release_assignment {NAME}")
    for student in (one, two):
        assert student.press("fetch", NAME)["success"]


@pytest.fixture
def submit(server):
    """Hand in with a note that tells the work apart, and give its folder in the exchange."""

    def submit(student, note, options=""):
        inbound = server.folder / "exchange/logistic/inbound"
        before = set(inbound.iterdir())
        student.do(f"echo {note} > exercises/{NAME}/note && nbgrader submit {NAME} {options}")
        [folder] = set(inbound.iterdir()) - before
        return folder

    return submit


def collected(teacher, student, file="note"):
    path = teacher.home / "logistic/submitted" / student.name / NAME / file
    return path.read_text(encoding="utf-8").strip() if path.exists() else None


def test_work_under_anothers_name_counts_as_the_senders(submit, teacher, one, two):
    submit(one, "honest")
    submit(two, "misnamed", f"--student {one.name}")
    assert f"came from {two.name}" in teacher.do(f"nbgrader collect {NAME}")
    assert (collected(teacher, one), collected(teacher, two)) == ("honest", "misnamed")


def test_work_is_timed_by_its_last_change_whatever_it_claims(submit, teacher, two):
    folder = submit(two, "early", "--Exchange.timestamp_format='2001-01-01 00:00:00.0 UTC'")
    handed_in = datetime.now(UTC).replace(tzinfo=None)
    two.do(f"echo late > '{folder}/note' && touch -d 2001-01-01 '{folder}/note'")
    teacher.do(f"nbgrader collect {NAME}")
    assert collected(teacher, two) == "late"
    assert parse_utc(collected(teacher, two, "timestamp.txt")) > handed_in


def test_a_link_to_the_solutions_is_not_followed(submit, teacher, two):
    folder = submit(two, "linked")
    two.do(
        f"ln -s {teacher.home}/logistic/source/{NAME}/assignment_{NAME}.ipynb '{folder}/link.ipynb'"
    )
    assert "not an ordinary file" in teacher.do(f"nbgrader collect {NAME}")
    assert (collected(teacher, two), collected(teacher, two, "link.ipynb")) == ("linked", None)


@pytest.mark.parametrize(
    "damage",
    ["rm submission_secret.txt", "chmod 0 note", "truncate -s 1G note", f"mkdir ../x+{NAME}+y"],
)
def test_one_damaged_submission_does_not_stop_the_rest(submit, teacher, one, two, damage):
    folder = submit(two, "damaged")
    two.do(f"cd '{folder}' && {damage}")
    submit(one, note := damage.split()[0])
    assert "Left out" in teacher.do(f"nbgrader collect {NAME}")
    assert collected(teacher, one) == note
    two.do(f"rm -rf '{folder}' {folder.parent}/x+{NAME}+y")


def test_a_renamed_notebook_is_refused_by_name(one):
    one.do(f"cd exercises/{NAME} && mv assignment_{NAME}.ipynb mine.ipynb")
    reply = one.press("submit", NAME)
    one.do(f"cd exercises/{NAME} && mv mine.ipynb assignment_{NAME}.ipynb")
    assert not reply["success"] and f"assignment_{NAME}.ipynb: MISSING" in reply["value"]
