"""Time the step to the next answer on the marking page, and in Formgrader, in Chromium.

    python benchmarks/next_answer.py [--keep FOLDER]

The class of 200 is synthetic. Each time runs from the key or click to the first frame that shows
the next student's answer with a place to mark it; on our page, with the rubric and their model
answer too. The marker takes half a second over each answer, which is not counted.
"""

import argparse
import os
import random
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from logitkit.grading import commands

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "grading"))
from classroom import Work  # noqa: E402
from marking_page import Server  # noqa: E402

NAME, SIZE, THINKING = "01_odds", 200, 500
SENTENCES = [
    "Black applicants were refused about three times as often as white applicants.",
    "The crude odds ratio in my sample is {0:.1f}.",
    "Among those with strong credit it is {1:.1f}, and among those with weak credit {2:.1f}.",
    "So credit history accounts for only a part of the gap.",
    "That proves that the lenders discriminate.",
    "Debts and deposits may differ too, so this cannot show a cause.",
]
STEP = """() => new Promise((done) => {
  const before = place.textContent, started = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  const look = () => place.textContent !== before && !document.querySelector("main .quiet")
    ? setTimeout(() => done(performance.now() - started)) : requestAnimationFrame(look);
  requestAnimationFrame(look);
})"""


def make_course(folder: Path) -> Path:
    course, rng = folder / "course", random.Random(1)
    shutil.copytree(ROOT / "solutions" / NAME, folder / "solutions" / NAME)
    commands.init(folder, course)
    for number in range(SIZE):
        essay = " ".join(sentence for sentence in SENTENCES if rng.random() < 0.75)
        work = Work(course, NAME, f"student-{number:03}").solve()
        work.set("reply", essay.format(*(rng.uniform(2, 5) for _ in range(3)))).save(folder / "in")
    commands.grade(NAME, folder / "in", course)
    return course


def ours(page, course: Path) -> dict[str, list[float]]:
    shutil.rmtree(course / "attempts" / NAME / "model-answers", ignore_errors=True)
    server, times = Server(course, NAME), {}
    try:
        page.goto(server.links["You"])
        for what in ("a figure", "a paragraph"):
            page.wait_for_function(
                "() => answer.firstChild && !document.querySelector('main .quiet')"
            )
            times[what] = []
            for _ in range(40):
                page.keyboard.press("1")
                page.wait_for_timeout(THINKING)
                times[what].append(page.evaluate(STEP))
            page.keyboard.press("]")
    finally:
        server.finish()
    return times


def formgrader(page, course: Path) -> list[float]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--allow-root"]
    command = [sys.executable, "-m", "jupyter_server", "--no-browser", *options]
    server = subprocess.Popen(command, cwd=course, stderr=subprocess.DEVNULL)
    with commands.Course.open(course).gradebook() as book:
        first = book.find_assignment(NAME).notebooks[0].submissions[0].id
    try:
        while socket.socket().connect_ex(("127.0.0.1", port)):
            time.sleep(0.2)
        # Its maths comes from the internet. Leaving that out can only make it quicker.
        page.route(lambda url: "127.0.0.1" not in url, lambda route: route.abort())
        page.set_extra_http_headers({"Authorization": f"token {token}"})
        page.goto(f"http://127.0.0.1:{port}/formgrader/submissions/{first}/")
        times = []
        for _ in range(10):
            page.wait_for_timeout(THINKING)
            started = time.perf_counter()
            with page.expect_navigation(wait_until="commit"):
                page.click("li.next a")
            page.wait_for_selector("input.score[placeholder]", state="attached")
            times.append(1000 * (time.perf_counter() - started))
        return times
    finally:
        server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="make the class here, or use the one that is")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = kept or Path(scratch)
        course = folder / "course" if (folder / "course").exists() else make_course(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        steps, peer = ours(page, course), median(formgrader(page, course))
    print(f"{os.cpu_count()} cores\n\n| Next answer | Median | Slowest | Formgrader | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for what, times in steps.items():
        middle = median(times)
        print(
            f"| {what} | {middle:.0f} ms | {max(times):.0f} ms | "
            f"{peer:.0f} ms | {peer / middle:.0f}x |"
        )


if __name__ == "__main__":
    main()
