"""Time every public function on 1,000 and on 1,000,000 synthetic rows.

Run `OMP_NUM_THREADS=1 python benchmarks/functions.py`.
The model has five numbers and a factor of four levels.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import timing
from timing import duration, synthetic

import logitkit as lk

race = partial(timing.race, clock=timing.cpu_time)
FORMULA = "y ~ x0 + x1 + x2 + x3 + x4 + group"


def calls(rows, folder):
    data, rng = synthetic(rows, 5), np.random.default_rng(1)
    data["group"] = rng.choice(["north", "south", "east", "west"], rows)
    data["cluster"] = rng.integers(100, size=rows)
    data.round(3).to_csv(folder / "rows.csv", index=False)
    model, smaller = lk.fit(FORMULA, data), lk.fit("y ~ x0 + x1", data)
    separated = data.assign(y=data["y"].mask(data["group"] == "west", 0))
    y, p, profile = data["y"], model.fitted, lk.typical(model)

    def refusal():
        try:
            lk.fit(FORMULA, separated)
        except lk.LogitkitError as error:
            return error
        raise SystemExit("The separation went unnoticed.")

    one_model = "tidy glance predict lrt anova odds_ratio divide_by_4 typical marginal_effects"
    one_model += " binned_residuals hosmer_lemeshow vif influence entropy_table"
    two_columns = "confusion thresholds roc precision_recall calibration brier log_loss"
    two_columns += " decision_curve"
    return {
        "read": lambda: lk.read(folder / "rows.csv"),
        "odds, logit, logistic, probability": lambda: lk.probability(
            lk.odds(lk.logistic(lk.logit(p)))
        ),
        "two_way": lambda: lk.two_way(data, "group", "y"),
        "compare_groups": lambda: lk.compare_groups(data, "group", "y", "east", "west"),
        "fit": lambda: lk.fit(FORMULA, data),
        "fit, Firth": lambda: lk.fit(FORMULA, separated, firth=True),
        "fit, refusing separation": refusal,
        **{name: lambda name=name: getattr(lk, name)(model) for name in one_model.split()},
        "tidy, profile": lambda: lk.tidy(model, method="profile"),
        "profile": lambda: lk.profile(model, "x0"),
        "predict, new rows": lambda: lk.predict(model, data),
        "lrt, nested": lambda: lk.lrt(smaller, model),
        "compare": lambda: lk.compare([smaller, model]),
        "contrast": lambda: lk.contrast(model, profile.assign(x0=1.0), profile),
        "shift": lambda: lk.shift(model, 0.3),
        "explain": lambda: lk.explain(model, "x0"),
        "cluster_robust": lambda: lk.cluster_robust(model, "cluster"),
        "empirical_logits": lambda: lk.empirical_logits(data, "x0", "y"),
        "bootstrap, 100 resamples": lambda: lk.bootstrap(model, reps=100, seed=1),
        "permute, 100 shuffles": lambda: lk.permute(model, "x0", reps=100, seed=1),
        "split": lambda: lk.split(data, "y", seed=1),
        "cross_validate": lambda: lk.cross_validate(model, seed=1),
        **{name: lambda name=name: getattr(lk, name)(y, p) for name in two_columns.split()},
        "best_threshold": lambda: lk.best_threshold(y, p, "youden"),
    }


def main():
    times = {}
    for rows, rounds in ((1_000, 5), (1_000_000, 2)):
        with tempfile.TemporaryDirectory() as folder:
            for name, call in calls(rows, Path(folder)).items():
                (seconds,), _ = race(call, rounds=rounds, seconds=0)
                times.setdefault(name, []).append(seconds)
    print("| Function | 1,000 rows | 1,000,000 rows |\n|---|--:|--:|")
    for name, pair in sorted(times.items(), key=lambda item: -item[1][1]):
        print(f"| {name} | {' | '.join(map(duration, pair))} |")


if __name__ == "__main__":
    main()
