# The public names. __init__.py imports each of them when it is first used.

from .analysis.bins import binned_residuals, empirical_logits, hosmer_lemeshow
from .analysis.bootstrap import bootstrap
from .analysis.conditions import influence, vif
from .analysis.contrasts import contrast, typical
from .analysis.effects import divide_by_4, odds_ratio, shift
from .analysis.inference import anova, cluster_robust, drop1, lrt, profile
from .analysis.marginal import marginal_effects
from .analysis.optimism import validate
from .analysis.permutation import permute
from .analysis.recalibration import calibration_curve
from .analysis.report import report
from .analysis.selection import compare, entropy_table
from .analysis.sentences import explain
from .analysis.summary import glance, predict, tidy
from .analysis.validation import cross_validate, split
from .data.datasets import load
from .data.reader import read
from .errors import LogitkitError
from .model.fitting import fit
from .model.saved import read_model, save_model
from .model.survey import Survey
from .scoring.calibration import brier, calibration, decision_curve, log_loss
from .scoring.classification import confusion
from .scoring.curves import precision_recall, roc
from .scoring.cutpoints import best_threshold, thresholds
from .scoring.odds import compare_groups, logistic, logit, odds, probability, two_way
from .scoring.rivals import compare_auc

__all__ = [
    "LogitkitError",
    "Survey",
    "anova",
    "best_threshold",
    "binned_residuals",
    "bootstrap",
    "brier",
    "calibration",
    "calibration_curve",
    "cluster_robust",
    "compare",
    "compare_auc",
    "compare_groups",
    "confusion",
    "contrast",
    "cross_validate",
    "decision_curve",
    "divide_by_4",
    "drop1",
    "empirical_logits",
    "entropy_table",
    "explain",
    "fit",
    "glance",
    "hosmer_lemeshow",
    "influence",
    "load",
    "log_loss",
    "logistic",
    "logit",
    "lrt",
    "marginal_effects",
    "odds",
    "odds_ratio",
    "permute",
    "precision_recall",
    "predict",
    "probability",
    "profile",
    "read",
    "read_model",
    "report",
    "roc",
    "save_model",
    "shift",
    "split",
    "thresholds",
    "tidy",
    "two_way",
    "typical",
    "validate",
    "vif",
]
