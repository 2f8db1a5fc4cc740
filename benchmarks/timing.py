"""Timing and synthetic data that the benchmarks share."""

import os
from time import perf_counter, process_time

import numpy as np
import pandas as pd
from scipy.special import expit


def cpu_time():
    """Of this process and its children. Unlike the clock, it hardly moves with other work."""
    return process_time() + os.times().children_user + os.times().children_system


def race(*contestants, rounds=5, seconds=1.0, clock=perf_counter):
    """Run the contestants in turn, again and again. Return each one's best time and its result."""
    best, results, started = [np.inf] * len(contestants), [None] * len(contestants), perf_counter()
    done = 0
    while done < rounds or perf_counter() - started < seconds:
        for k, contestant in enumerate(contestants):
            start = clock()
            results[k] = contestant()
            best[k] = min(best[k], clock() - start)
        done += 1
    return best, results


def synthetic(rows, columns, seed=0):
    """Correlated predictors x0, x1, ... on different scales, and an outcome y drawn from them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    y = rng.random(rows) < expit(-0.5 + X @ rng.normal(size=columns) / np.sqrt(columns))
    data = pd.DataFrame(X * rng.uniform(1, 20, columns) + 10).add_prefix("x")
    return data.assign(y=y.astype(int))


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
