"""Figures: `from logitkit import plots`. Each plot takes `ax` and returns it."""

from logitkit.plots.classification import (
    confusion,
    decision_curve,
    payoff,
    precision_recall,
    roc,
    sorted_probabilities,
)
from logitkit.plots.conditions import binned_residuals, empirical_logits, influence
from logitkit.plots.effects import fitted_curve
from logitkit.plots.explorers import explore_curve, explore_likelihood, explore_threshold
from logitkit.plots.forest import marginal_effects, odds_ratios
from logitkit.plots.likelihood import likelihood_surface, profile
from logitkit.plots.output import show
from logitkit.plots.reliability import calibration
from logitkit.plots.resampling import bootstrap, permutation
from logitkit.plots.selection import cross_validation, entropy
from logitkit.plots.style import (
    EVENT,
    FITTED,
    GROUPS,
    HIGHLIGHT,
    NON_EVENT,
    OBSERVED,
    OUTCOMES,
    REFERENCE,
    TRUTH,
    use_style,
)

__all__ = [
    "EVENT",
    "FITTED",
    "GROUPS",
    "HIGHLIGHT",
    "NON_EVENT",
    "OBSERVED",
    "OUTCOMES",
    "REFERENCE",
    "TRUTH",
    "binned_residuals",
    "bootstrap",
    "calibration",
    "confusion",
    "cross_validation",
    "decision_curve",
    "empirical_logits",
    "entropy",
    "explore_curve",
    "explore_likelihood",
    "explore_threshold",
    "fitted_curve",
    "influence",
    "likelihood_surface",
    "marginal_effects",
    "odds_ratios",
    "payoff",
    "permutation",
    "precision_recall",
    "profile",
    "roc",
    "show",
    "sorted_probabilities",
    "use_style",
]
