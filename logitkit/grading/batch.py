"""Grade many attempts side by side."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from tqdm import tqdm

from logitkit.grading.record.attempts import Attempt
from logitkit.grading.record.ledger import Ledger
from logitkit.grading.runner import Runner
from logitkit.grading.submission import assess


def grade_all(ledger: Ledger, runner: Runner, due: dict[str, Attempt]) -> None:
    """Threads tend the sessions; this one alone stores. Few are under way, so memory is flat."""
    workers = ledger.course.settings.workers
    waiting = iter(due.items())
    under_way: dict[Future, str] = {}
    pool = ThreadPoolExecutor(workers)

    def start(student: str, attempt: Attempt) -> Future:
        same_data = ledger.result(attempt)[0].get("data") == ledger.inputs(student)["data"]
        before = ledger.cells(attempt) if same_data else []
        theirs = ledger.attempts.files(attempt)
        return pool.submit(
            assess, ledger.master, runner, student, theirs, attempt.file_order, before
        )

    try:
        with tqdm(total=len(due), unit=" notebooks", leave=False, disable=None) as bar:
            while True:
                for student, attempt in islice(waiting, 2 * workers - len(under_way)):
                    under_way[start(student, attempt)] = student
                if not under_way:
                    return
                for job in wait(under_way, return_when=FIRST_COMPLETED).done:
                    student = under_way.pop(job)
                    ledger.store(due[student], ledger.inputs(student), *job.result())
                    ledger.settle(student)
                    bar.update()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
