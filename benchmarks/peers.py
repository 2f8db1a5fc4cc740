"""Time logitkit's public calls beside their peers, and confirm that the answers agree.

Run `OMP_NUM_THREADS=1 python benchmarks/peers.py`.
The row for R needs Rscript, and is left out without it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
import timing
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from timing import duration, synthetic

import logitkit as lk

race = partial(timing.race, clock=timing.cpu_time)
EVANS = "chd ~ smk + cat + sbp + age + chl + ecg + hpt"
GSS = "aidrive_comfort ~ age + tech_easy + income"
REPS = 1000


def report(work, peer, goal, times, answers, tolerance=1e-5):
    ours, theirs = (np.asarray(answer, dtype=float) for answer in answers)
    gap = np.max(np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1))
    if not gap < tolerance:
        sys.exit(f"{work}: the answers differ by {gap:.1e}")
    cells = [work, peer, *map(duration, times), f"{times[1] / times[0]:.1f}x", goal, f"{gap:.0e}"]
    print("|", " | ".join(cells), "|", flush=True)


def formula_for(data):
    return "y ~ " + " + ".join(data.columns[:-1])


def resampling(label, formula, data, term, goal):
    model = lk.fit(formula, data)
    X, y, j = np.ascontiguousarray(model.X), model.events, model.design.columns.index(term)
    full = model.coef.to_numpy()
    null = np.insert(sm.Logit(y, np.delete(X, j, axis=1)).fit(disp=False).params, j, 0)

    def refit(y, X, start):
        return sm.Logit(y, X, check_rank=False).fit(start_params=start, disp=False).params

    def bootstrap_loop():
        rng = np.random.default_rng(1)
        samples = (rng.integers(len(y), size=len(y)) for _ in range(REPS))
        return np.array([refit(y[rows], X[rows], full) for rows in samples])

    def permutation_loop():
        rng, shuffled, draws = np.random.default_rng(1), X.copy(), []
        for _ in range(REPS):
            shuffled[:, j] = X[rng.permutation(len(y)), j]
            draws.append(refit(y, shuffled, null)[j])
        return draws

    peer = "warm-started `sm.Logit` loop"
    timed = race(lambda: lk.bootstrap(model, reps=REPS, seed=1).draws, bootstrap_loop, rounds=3)
    report(f"1,000 bootstrap refits, {label}", peer, goal, *timed)
    timed = race(
        lambda: lk.permute(model, term, reps=REPS, seed=1).draws, permutation_loop, rounds=3
    )
    report(f"1,000 permutation refits, {label}", peer, goal, *timed)


def large_fit():
    data = synthetic(1_000_000, 20)
    formula = formula_for(data)
    X, y = np.ascontiguousarray(data.iloc[:, :-1]), data["y"].to_numpy()
    size = X.std(axis=0)
    scaled = (X - X.mean(axis=0)) / size  # on the raw columns, L-BFGS does not converge
    exact, rough = (LogisticRegression(C=np.inf, solver=s) for s in ("newton-cholesky", "lbfgs"))
    peers = {
        "`smf.logit`": lambda: smf.logit(formula, data).fit(disp=False).params[1:],
        "scikit-learn, `newton-cholesky`": lambda: exact.fit(X, y).coef_[0],
        "scikit-learn, `lbfgs` on scaled columns": lambda: rough.fit(scaled, y).coef_[0] / size,
    }
    times, answers = race(lambda: lk.fit(formula, data).coef[1:], *peers.values(), rounds=3)
    for k, peer in enumerate(peers, start=1):
        pairs = [times[0], times[k]], [answers[0], answers[k]]
        report(
            "One fit, 1,000,000 rows by 20 columns", peer, "2x", *pairs, 1e-3 if k == 3 else 1e-5
        )


def small_fit(label, formula, data):
    def ours():
        table = lk.tidy(lk.fit(formula, data))
        return str(table) and np.sort(table["std_error"])

    def theirs():
        result = smf.logit(formula, data).fit(disp=False)
        return str(result.summary()) and np.sort(result.bse)

    report(f"One fit and its table, {label}", "`smf.logit`, `summary`", "2x", *race(ours, theirs))


def profiles(data):
    script = f"""
        suppressMessages(library(MASS))
        fit <- glm({EVANS}, binomial, read.csv(commandArgs(TRUE)))
        once <- function() {{
            system.time(for (k in 1:5) limits <<- suppressMessages(confint(fit)))[1] / 5
        }}
        cat(min(replicate(15, once())), t(limits))
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.R").write_text(script, encoding="utf-8")
        data.to_csv(Path(folder, "rows.csv"))
        output = subprocess.check_output(["Rscript", "run.R", "rows.csv"], cwd=folder, text=True)
    seconds, *limits = map(float, output.split())
    model = lk.fit(EVANS, data)
    (ours,), (table,) = race(lambda: lk.tidy(model, method="profile"))
    answers = table[["conf_low", "conf_high"]].to_numpy().ravel(), limits
    report(
        "All profile intervals, Evans replica",
        "R's `confint`",
        "5x",
        [ours, seconds],
        answers,
        1e-3,
    )


def cross_validation(label, formula, data):
    model = lk.fit(formula, data)
    folds = PredefinedSplit(lk.cross_validate(model, seed=1).folds)
    X, y = np.ascontiguousarray(model.X[:, 1:]), model.events
    # Of scikit-learn's solvers, this is the quickest that reaches the maximum on raw columns.
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky")
    timed = race(
        lambda: lk.cross_validate(lk.fit(formula, data), seed=1).scores["auc"],
        lambda: cross_val_score(peer, X, y, cv=folds, scoring="roc_auc"),
    )
    report(f"10-fold cross-validated AUC, {label}", "scikit-learn", "2x", *timed, 1e-3)


def curves(rows):
    data = synthetic(rows, 3)
    y, p = data["y"].to_numpy(), lk.fit(formula_for(data), data).fitted.to_numpy()
    timed = race(lambda: lk.roc(y, p).auc, lambda: metrics.roc_auc_score(y, p))
    report(f"AUC, {rows:,} rows", "scikit-learn", "2x", *timed)


def first_fit(data):
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(Path(folder, "rows.csv"))
        # Both sides get compiled bytecode, which the first round writes.
        env = {**os.environ, "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}

        def run(module, call):
            code = f"import pandas, {module}; d = pandas.read_csv('rows.csv'); print({call}['age'])"
            return float(subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=env))

        timed = race(
            lambda: run("logitkit as lk", f"lk.fit('{EVANS}', d).coef"),
            lambda: run(
                "statsmodels.formula.api as smf", f"smf.logit('{EVANS}', d).fit(disp=0).params"
            ),
            rounds=8,
        )
    report("Start Python, import and fit", "`statsmodels.formula.api`", "2x", *timed)


def main():
    evans, gss = lk.load("evans_replica"), lk.load("gss24_replica")
    medium, large = synthetic(15_000, 8), synthetic(100_000, 10)
    print("| Work | Peer | logitkit | Peer's time | Ratio | Goal | Answers differ by |")
    print("|---|---|--:|--:|--:|--:|--:|")
    resampling("609 rows", EVANS, evans, "age", "10x")
    resampling("1,521 rows", GSS, gss, "age", "10x")
    resampling("15,000 rows", formula_for(medium), medium, "x0", "10x")
    large_fit()
    small_fit("1,521 rows", GSS, gss)
    if shutil.which("Rscript"):
        profiles(evans)
    cross_validation("1,521 rows", GSS, gss)
    cross_validation("100,000 rows", formula_for(large), large)
    curves(1000)
    curves(1_000_000)
    first_fit(evans)


if __name__ == "__main__":
    main()
