"""One assignment from release to feedback, and what each person can then see."""

import csv
import json
import re

import psutil
import pytest

from tests.hub.person import sign_in
from tests.hub.server import PAGE, ROOT

pytestmark = pytest.mark.hub

NAME = "01_odds"
NOTEBOOK = f"exercises/{NAME}/assignment_{NAME}.ipynb"


def documented(start):
    return re.search(rf"\| You \| `({start} [^`]+)`", PAGE)[1]


def hand_in(student, answers):
    assert student.press("fetch", NAME)["success"]
    notebook = student.api("GET", f"api/contents/{NOTEBOOK}")["content"]
    assert not re.search("BEGIN (SOLUTION|HIDDEN)|Rubric", json.dumps(notebook))
    student.api("POST", f"api/contents/exercises/{NAME}", json={"type": "notebook"})  # a stray one
    answers = answers | {"student-id": f'student_id = "{student.name}"'}
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    student.api("PUT", f"api/contents/{NOTEBOOK}", json={"type": "notebook", "content": notebook})
    assert student.press("submit", NAME)["success"]


def mark(teacher, student, comment):
    """Give a written answer 1 point, and code that was stopped none, as Formgrader's page does."""
    work = teacher.api("GET", f"formgrader/api/submitted_notebooks/{NAME}/assignment_{NAME}")
    which = {"submission_id": next(w["id"] for w in work if w["student"] == student.name)}
    for grade in teacher.api("GET", "formgrader/api/grades", params=which):
        if grade["needs_manual_grade"]:
            score = {"manual_score": int(grade["auto_score"] is None)}
            teacher.api("PUT", f"formgrader/api/grade/{grade['id']}", json=score)
    comments = teacher.api("GET", "formgrader/api/comments", params=which)
    reply = next(row["id"] for row in comments if row["name"] == "reply")
    teacher.api("PUT", f"formgrader/api/comment/{reply}", json={"manual_comment": comment})


@pytest.fixture(scope="module", autouse=True)
def whole_round(teacher, one, two):
    """One gets all 20 automatic points. Two tries to copy the solutions while being graded."""
    source = json.loads((ROOT / f"solutions/{NAME}/assignment_{NAME}.ipynb").read_bytes())
    right = {
        cell["id"]: "".join(line for line in cell["source"] if "###" not in line)
        for cell in source["cells"]
        if cell["id"].endswith("-answer")
    }
    peek = f"open('{teacher.home}/logistic/source/{NAME}/assignment_{NAME}.ipynb').read()"
    teacher.do(documented("nbgrader release_assignment"))
    hand_in(one, right | {"reply": "Placeholder answer of one."})
    first = {"denial-probability-answer": right["denial-probability-answer"]}
    hand_in(two, first | {"weak-odds-answer": peek, "reply": "Placeholder answer of two."})
    teacher.do(documented("nbgrader collect"))
    teacher.do(documented("logitkit grade"))
    mark(teacher, one, "Placeholder comment for one.")
    mark(teacher, two, "Placeholder comment for two.")
    teacher.do(documented("logitkit export"))
    teacher.do(documented("nbgrader release_feedback"))
    for student in (one, two):
        assert student.press("fetch_feedback", NAME)["success"]


def test_grades_add_the_marks_from_formgrader(teacher, one, two):
    sheet = (teacher.home / f"logistic/grades/{NAME}.csv").read_text(encoding="utf-8-sig")
    rows = csv.DictReader(sheet.splitlines())
    grades = {row["student"]: (float(row["score"]), row["status"]) for row in rows}
    assert grades == {one.name: (20 + 1, "graded"), two.name: (1 + 1, "graded")}


def test_each_student_gets_their_own_feedback_alone(one, two):
    for student, own, other in [(one, "one", "two"), (two, "two", "one")]:
        [path] = student.home.glob(f"exercises/{NAME}/feedback/*/*")
        page = student.request("GET", f"files/{path.relative_to(student.home)}").text
        assert f"comment for {own}" in page and f"answer of {own}" in page
        assert f"comment for {other}" not in page and f"answer of {other}" not in page
        assert not re.search("BEGIN (SOLUTION|HIDDEN)|Rubric", page)


def test_formgraders_own_button_confines_students_code(teacher, two):
    graded = teacher.home / f"logistic/autograded/{two.name}/{NAME}/assignment_{NAME}.ipynb"
    assert b"PermissionError" in graded.read_bytes()
    graded.unlink()
    button = f"formgrader/api/submission/{NAME}/{two.name}/autograde"
    assert teacher.api("POST", button)["success"]
    assert b"PermissionError" in graded.read_bytes()


def test_a_student_can_read_nothing_private(server, teacher, one, two):
    exchange = server.folder / "exchange/logistic"
    for path in [
        teacher.home / f"logistic/source/{NAME}/assignment_{NAME}.ipynb",
        teacher.home / f"logitkit/solutions/{NAME}/assignment_{NAME}.ipynb",
        teacher.home / "logistic/gradebook.db",
        one.home / NOTEBOOK,
        exchange / "inbound",
        exchange / "feedback",
        server.folder / "private/passwords",
        server.folder / "private/jupyterhub_cookie_secret",
    ]:
        assert path.exists()
        assert two.run(f"test -r {path}")[0] == 1, path
    assert two.run(f"test -r {exchange}/outbound/{NAME}/assignment_{NAME}.ipynb")[0] == 0
    assert one.name not in two.do("nbgrader list --inbound")


def test_a_student_cannot_replace_the_course_or_its_settings(server, two):
    for path in ["exchange/logistic", f"exchange/logistic/outbound/{NAME}", "nbgrader_config.py"]:
        assert two.run(f"mv {server.folder / path} {server.folder / path}-moved")[0] == 1
        assert two.run(f"test -w {server.folder / path}")[0] == 1


def test_a_student_has_no_formgrader_and_no_way_into_another_server(teacher, one, two):
    assert two.request("GET", "formgrader/api/students").status_code == 404
    for address in [f"{teacher.url}/formgrader/api/students", f"{one.url}/files/{NOTEBOOK}"]:
        assert two.session.get(address).status_code == 403


def test_only_the_class_can_sign_in_and_only_with_their_own_passwords(server):
    one, two, outsider = (server.names[role] for role in ("one", "two", "outsider"))
    for name, password in [(one, server.passwords[two]), (outsider, server.passwords[outsider])]:
        assert sign_in(server, name, password)[1].status_code == 403


def test_kernels_are_encrypted_and_everything_listens_on_loopback(server, one):
    kernel = one.api("POST", "api/kernels")["id"]
    connection = one.home / f".local/share/jupyter/runtime/kernel-{kernel}.json"
    assert json.loads(connection.read_bytes())["curve_publickey"]
    ours = {server.process.pid, *(child.pid for child in server.process.children(recursive=True))}
    listening = [c for c in psutil.net_connections() if c.pid in ours and c.status == "LISTEN"]
    assert len(listening) >= 6  # the proxy's two, the hub, and three people's servers
    assert {c.laddr.ip for c in listening} == {"127.0.0.1"}


def test_sign_in_cookies_never_travel_without_https(one):
    cookies = [cookie for cookie in one.session.cookies if cookie.name.startswith("jupyterhub")]
    assert cookies and all(cookie.secure for cookie in cookies)


def test_a_link_cannot_make_formgrader_run_a_students_settings(server, teacher, two):
    folder = server.folder / "exchange/placeholder"
    ran = teacher.home / "ran"
    two.do(f"""mkdir {folder} && echo 'open("{ran}", "w")' > {folder}/nbgrader_config.py""")
    reply = teacher.session.get(f"{teacher.url}/formgrader", params={"path": str(folder)})
    assert not ran.exists()
    assert reply.ok and reply.url.endswith("/manage_assignments")
