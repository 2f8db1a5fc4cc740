"""From a formula and a table to a fitted model."""

from logitkit.model.adapt import as_model, is_model, named_models
from logitkit.model.fitted import Model
from logitkit.model.fitting import fit, relearn

__all__ = ["Model", "as_model", "fit", "is_model", "named_models", "relearn"]
