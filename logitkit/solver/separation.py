"""Decide whether the outcome is separated.

Separation means that some coefficients, not all zero, put no row on the wrong side of zero.
Scaling them up then raises the likelihood for ever. Finding them is a linear programme, which
runs only when Newton's method has failed to prove that the maximum is finite.
"""

import numpy as np


def perfectly_predicted(X: np.ndarray, signs: np.ndarray, intercept: bool) -> np.ndarray:
    """Mark rows that some separating direction predicts perfectly: none, if there is none."""
    from scipy.optimize import linprog

    rows = _balanced(X, intercept) * signs[:, None]
    # Few rows decide the answer. Start with a sample, and add those that an answer gets wrong.
    chosen = np.arange(0, len(rows), max(len(rows) // 500, 1))
    while True:
        direction = linprog(
            -rows.sum(axis=0),
            A_ub=-rows[chosen],
            b_ub=np.zeros(len(chosen)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10},
        ).x
        margin = rows @ direction if direction is not None else np.zeros(len(rows))
        wrong = np.setdiff1d(np.flatnonzero(margin < -1e-10), chosen)
        if not len(wrong):
            return margin > 1e-7
        chosen = np.append(chosen, wrong[np.argsort(margin[wrong])[:500]])


def _balanced(X: np.ndarray, intercept: bool) -> np.ndarray:
    """Rescale rows and columns, which changes no answer, so that no far-out row hides the rest."""
    rows = X.copy()
    if intercept:
        rows[:, 1:] -= np.median(X[:: max(len(X) // 10_000, 1), 1:], axis=0)
    rows /= [np.median(np.abs(values[values != 0])) if values.any() else 1 for values in rows.T]
    rows /= np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1)
    return np.linalg.qr(rows)[0] * np.sqrt(len(rows))
