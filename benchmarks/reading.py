"""Time `lk.read` beside pandas on the same synthetic files.

Run `python benchmarks/reading.py`. A table has an id, five measurements, an age, an outcome, a
region and an answer that some rows lack.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import duration, race, synthetic

import logitkit as lk


def survey(rows):
    rng = np.random.default_rng(1)
    data = synthetic(rows, 5).round(3)
    data.insert(0, "id", np.arange(1, rows + 1))
    data["age"] = rng.integers(18, 90, rows)
    data["region"] = pd.Categorical(rng.choice(["north", "south", "east", "west"], rows))
    data["answer"] = rng.choice(np.array(["yes", "no", "maybe, later", None]), rows)
    return data


def files(data, folder):
    """Each kind of file, saved, with the pandas call that reads it."""
    data.to_csv(path := folder / "plain.csv", index=False)
    yield "CSV", path, pd.read_csv
    german = {"sep": ";", "decimal": ","}
    data.to_csv(path := folder / "german.csv", index=False, lineterminator="\r\n", **german)
    yield "CSV, semicolons and decimal commas", path, partial(pd.read_csv, **german)
    data.assign(id="R_" + data["id"].astype(str)).to_csv(path := folder / "ids.csv", index=False)
    yield "CSV, a different text in every row", path, pd.read_csv
    data.to_stata(path := folder / "survey.dta", write_index=False, version=118)
    yield "Stata", path, pd.read_stata


def main():
    print("| File | Rows | `lk.read` | pandas | Share of pandas' speed |\n|---|---|---|---|---|")
    for rows in (1_000, 30_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            for kind, path, peer in files(survey(rows), Path(folder)):
                (ours, theirs), (a, b) = race(partial(lk.read, path), partial(peer, path), rounds=3)
                pd.testing.assert_frame_equal(
                    a.iloc[:, :-1], b.iloc[:, :-1], check_dtype=False, check_categorical=False
                )
                print(
                    f"| {kind} | {rows:,} | {duration(ours)} | {duration(theirs)} | "
                    f"{theirs / ours:.2f} |"
                )


if __name__ == "__main__":
    main()
