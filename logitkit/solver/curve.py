"""The logistic curve, in NumPy alone: importing SciPy would add a third to a first fit's wait."""

import numpy as np


def expit(log_odds: np.ndarray) -> np.ndarray:
    """The probability that goes with each log odds."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))
