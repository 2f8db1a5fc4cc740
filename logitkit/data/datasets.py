"""The course's data sets by name, with the levels of each category in teaching order."""

from collections.abc import Mapping, Sequence
from functools import cache

import pandas as pd

from logitkit.data.download import DOWNLOADS, download
from logitkit.errors import LogitkitError, suggestion
from logitkit.paths import COURSE

__all__ = ["load"]

_NO_YES = ["no", "yes"]
_OPINION = ["Neutral", "Can't choose", "Agree", "Disagree"]
_GSS = {
    "sex": ["Male", "Female"],
    "tech_easy": _OPINION,
    "tech_harm": _OPINION,
    "income": ["Less than $20k", "$20-50k", "$50-110k", "$110k or more", "Not reported"],
    "polviews": ["Moderate", "Liberal", "Conservative", "Not reported"],
}

#: Each set's categorical columns. The first level is the baseline; None means sorted order.
LEVELS: Mapping[str, Mapping[str, Sequence[str] | None]] = {
    "chile": {
        "region": None,
        "sex": ["M", "F"],
        "education": ["P", "S", "PS"],
        "vote": ["N", "Y", "U", "A"],
    },
    "contraception": {"use": _NO_YES, "livch": None, "urban": _NO_YES, "district": None},
    "endometrial": {},
    "evans": {},
    "evans_replica": {},
    "gss24": _GSS,
    "gss24_replica": _GSS,
    "hmda": {
        "chist": None,
        "mhist": None,
        **dict.fromkeys(
            ["deny", "phist", "selfemp", "insurance", "condomin", "afam", "single", "hschool"],
            _NO_YES,
        ),
    },
    "lending_club": {
        "term": None,
        "grade": None,
        "sub_grade": None,
        "verification_status": None,
        "emp_length": ["under 1", *"123456789", "10 or more", "unknown"],
        "addr_state": None,
    },
    "menarche": {},
    "nhanes": {
        "race": ["Hispanic", "white", "black", "other"],
        "age": ["0-19", "20-39", "40-59", "60+"],
        "sex": ["male", "female"],
    },
    "sim_curve": {"split": ["train", "test"]},
    "sim_fraud": {},
    "sim_income": {},
    "wells": {"switch": _NO_YES, "association": _NO_YES},
}


def load(name: str) -> pd.DataFrame:
    """Load one of the course's data sets.

    Parameters
    ----------
    name : str
        Real data: "chile", "contraception", "endometrial", "hmda", "lending_club", "menarche",
        "nhanes", "wells". Real data, downloaded on first use: "evans", "gss24". Synthetic replicas
        of those two, which need no network: "evans_replica", "gss24_replica". Simulated from a
        known model: "sim_curve", "sim_fraud", "sim_income".

    Returns
    -------
    pandas.DataFrame
        A fresh copy. Each category has its baseline level first.

    Notes
    -----
    Downloads are kept in the folder that the environment variable LOGITKIT_DATA_DIR names, or else
    in your user cache. The course's `data/README.md` gives each set's source, licence and units.

    Examples
    --------
    >>> chile = load("chile")
    >>> chile.shape
    (2700, 8)
    >>> list(chile["education"].cat.categories)
    ['P', 'S', 'PS']
    """
    if not isinstance(name, str) or name not in LEVELS:
        raise LogitkitError(
            f'The course has no data set called "{name}". {suggestion(name, LEVELS)} '
            "For a file of your own, use lk.read(path)."
        )
    return _typed(download(name), name) if name in DOWNLOADS else _shipped(name).copy()


@cache
def _shipped(name: str) -> pd.DataFrame:
    return _typed(pd.read_csv(COURSE / "data" / f"{name}.csv", encoding="utf-8"), name)


def _typed(data: pd.DataFrame, name: str) -> pd.DataFrame:
    for column, levels in LEVELS[name].items():
        data[column] = pd.Categorical(data[column], categories=levels)
    return data
