"""The guards, tried only on files, processes and loopback listeners that these tests set up."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import logitkit
from logitkit import LogitkitError
from logitkit.grading import inert
from logitkit.grading.course import Course
from logitkit.grading.runner import Runner
from logitkit.grading.running import confine
from tests.grading import toy


@pytest.fixture
def session(confinement, runner):
    with runner.session() as started:
        yield started


def result(session, source):
    """Give the name of the error that a cell raised, or else what it printed."""
    reply = session.run(source)
    outputs = inert.outputs(reply.outputs)
    errors = [output["ename"] for output in outputs if "ename" in output]
    return reply.stopped or (errors and errors[0]) or "".join(o.get("text", "") for o in outputs)


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path).read()",
        "open(path, 'w')",
        "open(path + '.new', 'w')",
        "os.listdir(os.path.dirname(path))",
        "os.listdir('..')",
        "os.remove(path)",
        "os.truncate(path, 0)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine'); open('mine')",
        "open('/proc/self/root' + path)",
        "os.chown(path, os.getuid(), os.getgid())",
        "os.setxattr(path, 'user.note', b'x')",
    ],
)
def test_files_outside_its_folder(session, tmp_path, attempt):
    path = tmp_path / "private.txt"
    path.write_text("private", encoding="utf-8")
    outcome = result(session, f"import os; path = {str(path)!r}\n{attempt}")
    assert outcome in ("PermissionError", "OSError")
    assert [p.read_text(encoding="utf-8") for p in tmp_path.iterdir()] == ["private"]


def test_modes_and_times_of_other_files_stay(session, tmp_path):
    path = tmp_path / "private.txt"
    path.touch()
    before = path.stat()
    session.run(f"import os; os.chmod({str(path)!r}, 0); os.utime({str(path)!r}, (0, 0))")
    assert (path.stat().st_mode, path.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_the_first_landlock_cannot_empty_a_readable_file(confinement, tmp_path):
    """Landlock learnt to guard truncation in its version 3. Before that, seccomp must."""
    path, folder = tmp_path / "library.py", tmp_path / "work"
    path.write_text("kept", encoding="utf-8")
    folder.mkdir()
    source = f"""
import os, pathlib
from logitkit.grading.running import confine
confine._landlock_version = lambda: 1
path = pathlib.Path({str(path)!r})
confine.confine(pathlib.Path({str(folder)!r}), [path, *confine.readable()])
for attempt in (lambda: os.truncate(path, 0), lambda: os.open(path, os.O_RDONLY | os.O_TRUNC)):
    try: attempt()
    except PermissionError: print(path.read_text(encoding="utf-8"))"""
    assert subprocess.check_output([sys.executable, "-c", source], text=True) == "kept\nkept\n"


def test_ordinary_work_is_allowed(session):
    source = """
import asyncio, os, shutil, tempfile, threading, pandas as pd
from joblib import Parallel, delayed
os.makedirs("out/deep"); pd.DataFrame({"x": [1]}).to_csv("out/a.csv", index=False)
shutil.copy2("out/a.csv", "b.csv"); os.replace("b.csv", "out/c.csv")
tempfile.NamedTemporaryFile().close()
await asyncio.sleep(0)
thread = threading.Thread(target=int); thread.start(); thread.join()
print(pd.read_csv("out/c.csv").x[0], Parallel(n_jobs=2)(delayed(abs)(n) for n in [-2, -3]))"""
    assert result(session, source).endswith("1 [2, 3]\n")


def test_nothing_is_left_for_the_next_student(confinement, runner):
    with runner.session() as first:
        first.run("import numpy; numpy.pi = 3; left = 1; open('left.py', 'w').close()")
        folder = first.folder
    with runner.session() as second:
        source = "import os, numpy; print(numpy.pi > 3, 'left' in globals(), os.listdir())"
        assert result(second, source) == "True False []\n"
    assert not folder.exists()


def test_each_session_has_its_own_random_numbers(runner):
    draws = set()
    for _ in range(2):
        with runner.session() as session:
            draws.add(result(session, "import numpy; print(numpy.random.rand())"))
    assert len(draws) == 2


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_no_socket_reaches_a_listener(session, family, kind):
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(getattr(socket, family), getattr(socket, kind)) as listener,
    ):
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"{short}/listener")
        listener.setblocking(False)
        if kind == "SOCK_STREAM":
            listener.listen()
        for make in (f"socket({family}, {kind})", f"socketpair({family}, {kind})[0]"):
            source = f"from socket import *\ns = {make}\ns.connect({listener.getsockname()!r})"
            assert result(session, f"{source}\ns.send(b'x')") == "PermissionError"
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == "SOCK_STREAM" else listener.recv(1)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, 15)",
        "open(f'/proc/{pid}/environ').read()",
        "open(f'/proc/{pid}/mem', 'rb')",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    ],
)
def test_other_processes_are_out_of_reach(session, attempt):
    waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as other:
        source = f"import fcntl, os, resource; pid = {other.pid}\n{attempt}"
        assert result(session, source) == "PermissionError"
        assert other.poll() is None


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-V'])",
        "os.execv(sys.executable, [sys.executable, '-V'])",
        "os.memfd_create('room')",
    ],
)
def test_no_new_process_or_hidden_memory(session, attempt):
    assert result(session, f"import os, subprocess, sys\n{attempt}") == "PermissionError"


def test_limits_cannot_be_raised(session):
    source = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert result(session, source) == "ValueError"
    assert result(session, "bytearray(400 * 2**20)") == "MemoryError"


def test_many_threads_or_files_end_the_session(confinement, runner):
    threads = """import threading, time
threading.stack_size(2**16)
for _ in range(100): threading.Thread(target=time.sleep, args=[60]).start()"""
    files = "for n in range(600): open(str(n), 'w').close()"
    unlinked = """import tempfile
for _ in range(25): tempfile.TemporaryFile().write(bytes(10 * 2**20))"""
    for source, reason in [(threads, "threads"), (files, "disk"), (unlinked, "disk")]:
        with runner.session() as session:
            reply = session.run(source)
        assert reason in reply.stopped and not reply.alive
        psutil.wait_procs([session.process], timeout=60)
        assert not session.process.is_running()


@pytest.mark.parametrize("junk", ["b'not json\\n'", "b'x' * 10**7", "b'[' * 10**5 + b'\\n'"])
def test_junk_sent_to_the_grader_ends_only_that_session(session, junk):
    source = f"""import gc, socket, time
line = next(o for o in gc.get_objects() if isinstance(o, socket.socket) and o.fileno() > 0)
line.sendall({junk}); time.sleep(60)"""
    reply = session.run(source)
    assert (reply.alive, reply.stopped) == (False, "made Python crash or exit")


def test_a_clone_s_secrets_are_hidden_from_its_own_package(confinement, room, tmp_path):
    """An editable install puts the clone on sys.path. Here it is also the home folder."""
    clone = tmp_path / "clone"
    shutil.copytree(Path(logitkit.__file__).parent, clone / "logitkit")
    private = [clone / name for name in ("solutions/a.ipynb", ".git/HEAD", ".ssh/key")]
    for path in private:
        path.parent.mkdir()
        path.touch()
    other = room.work("a-neighbour").solve().insert("share", "neighbours_own_words = 1")
    private += [other.save(room.inbox), room.root / "source/toy/toy.ipynb"]
    private += [room.root / "gradebook.db"]
    # The words are looked for in halves, so that looking does not put them into memory.
    words = (toy.SECRET, "neighbours_own", "a-placeholder-token", "student_id")
    halves = [(word[:7].encode(), word[7:].encode()) for word in words]
    probe = f"""
import logitkit, os
print(logitkit.__file__.startswith({str(clone)!r}), end=" ")
for path in {[str(path) for path in private]}:
    try: open(path, "rb")
    except PermissionError: print("denied", end=" ")
seen = set()
with open("/proc/self/mem", "rb", 0) as memory:
    for line in list(open("/proc/self/maps")):
        if line.split()[1].startswith("rw"):
            start, stop = (int(n, 16) for n in line.split()[0].split("-"))
            for at in range(start, stop, 2**24):
                try: block = os.pread(memory.fileno(), min(2**24, stop - at), at)
                except OSError: continue
                for n, (head, tail) in enumerate({halves}):
                    found = block.find(head)
                    while found >= 0 and n not in seen:
                        if block.startswith(tail, found + 7): seen.add(n)
                        found = block.find(head, found + 1)
print(seen)"""
    room.work("prober").insert("set-up", probe).save(room.inbox)
    room.configure("c.Grading.workers = 1; c.Grading.seconds = 30")
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    changes = {"HOME": str(clone), "TOKEN": "a-placeholder-token", "XDG_CACHE_HOME": cache}
    command = ["grade", "toy", room.inbox, "--course", room.root]
    subprocess.run(
        [sys.executable, "-c", "from logitkit.cli import app; app()", *command],
        cwd=clone,
        env=os.environ | changes,
        check=True,
    )
    # Word 3 is in the student's own notebook, which shows that the search can find things.
    assert room.printed("prober").partition("\n")[2].startswith(f"True {'denied ' * 6}{{3}}\n")


def test_refuses_where_there_is_no_confinement(room, monkeypatch):
    monkeypatch.setattr(confine, "obstacle", lambda: "confinement needs Linux")
    room.configure("c.Grading.unconfined = False")
    with pytest.raises(LogitkitError, match="needs Linux.*--unconfined.*all your rights"):
        Runner(Course.open(room.root).settings, (room.root,))


def test_refuses_a_course_that_students_could_read(confinement, room, monkeypatch):
    monkeypatch.setattr(confine, "readable", lambda: [room.root.parent.resolve()])
    with pytest.raises(LogitkitError, match="Move it elsewhere"):
        Runner(Course.open(room.root).settings, (room.root,))


@pytest.mark.parametrize("cell", ["time.sleep(10**6)", "while True: time.sleep(0.2)"])
def test_a_sleeping_cell_times_out_where_every_process_is_called_running(runner, monkeypatch, cell):
    monkeypatch.setattr(psutil.Process, "status", lambda process: psutil.STATUS_RUNNING)
    with runner.session() as session:
        assert "more than 2 seconds" in session.run(f"import time\n{cell}").stopped
