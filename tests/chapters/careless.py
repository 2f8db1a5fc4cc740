"""Do the worst that an answer could to a chapter's names. This is imported inside its kernel."""

from types import ModuleType

import numpy as np
import pandas as pd

EVERYDAY = "a b data df len list m max min model n p round sum t test x X y z".split()


def spoil(names, answer, mentioned):
    """Rebind every name but the answer's, and first change in place what `mentioned` names."""
    for value in map(names.get, mentioned.__code__.co_names):
        if isinstance(value, pd.DataFrame | pd.Series):
            value.drop(value.index[::2], inplace=True)
        elif isinstance(value, dict | list):
            value.clear()
        elif isinstance(value, np.random.Generator):
            value.random()
        elif isinstance(value, np.ndarray) and value.flags.writeable:
            value[...] = 0
    for name in [*mentioned.__code__.co_names, *EVERYDAY]:
        if name != answer and not isinstance(names.get(name), ModuleType):
            names[name] = "spoilt"
