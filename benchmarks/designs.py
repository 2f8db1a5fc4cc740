"""Time a survey fit beside R's svyglm, then designs, offsets, splines and saving at two sizes.

Run from the project's root: OMP_NUM_THREADS=1 python benchmarks/designs.py
The first table needs Rscript and the survey package.
"""

import subprocess
from functools import partial
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from timing import duration, synthetic

import logitkit as lk

R = """
suppressPackageStartupMessages(library(survey))
data <- read.csv("data/nhanes.csv", stringsAsFactors = TRUE)
design <- svydesign(~psu, strata = ~stratum, weights = ~weight, nest = TRUE, data = data)
fit <- function() svyglm(high_chol ~ race + age + sex, design, family = quasibinomial())
times <- replicate(3, sum(system.time(for (i in 1:5) fit())[1:2]) / 5)
cat(min(times), tail(SE(fit()), 1))
"""
DESIGN = lk.Survey("weight", "stratum", "psu")


def cpu(call, rounds):
    best = np.inf
    for _ in range(rounds):
        start = process_time()
        call()
        best = min(best, process_time() - start)
    return best


def against_r():
    fit = partial(lk.fit, "high_chol ~ race + age + sex", lk.load("nhanes"), survey=DESIGN)
    output = subprocess.run(["Rscript", "-e", R], capture_output=True, check=True).stdout
    (theirs, error), ours = map(float, output.split()), cpu(fit, 15)
    assert np.isclose(fit().std_error.iloc[-1], error, rtol=1e-4)
    print(f"NHANES: logitkit {duration(ours)}, svyglm {duration(theirs)}, {theirs / ours:.1f}x")


def calls(rows, path):
    i, formula = np.arange(rows), "y ~ x0 + x1 + x2 + x3 + x4"
    data = synthetic(rows, 5).assign(weight=1 + i % 7 / 3, stratum=i % 20, psu=i // 20 % 5)
    fit = partial(lk.fit, formula, data)
    plain, survey = fit(), fit(survey=DESIGN)
    saved = lk.read_model(lk.save_model(survey, path))
    return {
        "A plain fit, for comparison": fit,
        "A survey fit": partial(fit, survey=DESIGN),
        "A survey fit, weights alone": partial(fit, survey=lk.Survey("weight")),
        "A fit with `offset`": partial(lk.fit, f"{formula} + offset(weight)", data),
        "A fit with `ns(x0, 4)`": partial(lk.fit, formula.replace("x0", "ns(x0, 4)"), data),
        "`drop1`, likelihood ratio": partial(lk.drop1, plain),
        "`drop1`, survey": partial(lk.drop1, survey),
        "`marginal_effects`, survey": partial(lk.marginal_effects, survey),
        "`save_model`, `read_model`": lambda: lk.read_model(lk.save_model(survey, path)),
        "`predict`, saved model": partial(lk.predict, saved, data),
    }


if __name__ == "__main__":
    against_r()
    with TemporaryDirectory() as folder:
        small, large = (calls(rows, f"{folder}/model.json") for rows in (1000, 1_000_000))
        print("\n| Call | 1,000 rows | 1,000,000 rows |\n|---|--:|--:|")
        for name, call in small.items():
            print(f"| {name} | {duration(cpu(call, 5))} | {duration(cpu(large[name], 2))} |")
