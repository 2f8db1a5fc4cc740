"""Time `lk.validate` beside R's rms, then reporting and validation on small and large tables.

Run `python benchmarks/reporting.py`. Times are CPU time on one thread. The first table needs
Rscript with rms, and is left out without Rscript.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["TQDM_DISABLE"] = "1"

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from timing import cpu_time, duration, race, synthetic

import logitkit as lk

SCRIPT = """
    suppressMessages(library(rms))
    rows <- read.csv("rows.csv")
    fit <- lrm(y ~ ., rows, x = TRUE, y = TRUE)
    set.seed(1)
    once <- function() sum(system.time(found <<- validate(fit, B = 1000))[1:2])
    cat(min(replicate(2, once())), found["Dxy", "index.corrected"] / 2 + 0.5)
"""


def against_rms():
    data = synthetic(753, 7)
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(Path(folder, "rows.csv"), index=False)
        Path(folder, "run.R").write_text(SCRIPT, encoding="utf-8")
        theirs, auc = map(float, subprocess.check_output(["Rscript", "run.R"], cwd=folder).split())
    model = lk.fit("y ~ .", data)
    (ours,), (found,) = race(lambda: lk.validate(model, reps=1000, seed=1), clock=cpu_time)
    if (gap := abs(found.loc["auc", "corrected"] - auc)) > 0.005:  # their resamples differ
        raise SystemExit(f"The corrected AUCs differ by {gap:.4f}.")
    print(
        f"validate, 1,000 resamples of 753 rows: {duration(ours)} against {duration(theirs)} for "
        f"rms::validate, {theirs / ours:.1f}x. The corrected AUCs differ by {gap:.4f}.\n"
    )


def calls(rows, folder):
    data = synthetic(rows, 5)
    data["group"] = np.random.default_rng(1).choice(["north", "south", "east", "west"], rows)
    model, rival = lk.fit("y ~ .", data), lk.fit("y ~ x0 + x1", data).fitted
    y, p, report = data["y"], model.fitted, lk.report(model)
    return {
        "validate, 100 resamples": lambda: lk.validate(model, reps=100, seed=1),
        "report": lambda: lk.report(model),
        "report, profile": lambda: lk.report(model, method="profile"),
        "calibration_curve": lambda: lk.calibration_curve(y, p),
        "compare_auc": lambda: lk.compare_auc(y, p, rival),
        "saving a report for Word": lambda: report.save(Path(folder, "table.docx")),
    }


def main():
    if shutil.which("Rscript"):
        against_rms()
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows, rounds in ((1_000, 5), (1_000_000, 1)):
            for name, call in calls(rows, folder).items():
                (seconds,), _ = race(call, rounds=rounds, seconds=0, clock=cpu_time)
                times.setdefault(name, []).append(seconds)
    print("| Function | 1,000 rows | 1,000,000 rows |\n|---|--:|--:|")
    for name, pair in times.items():
        print(f"| {name} | {' | '.join(map(duration, pair))} |")


if __name__ == "__main__":
    main()
