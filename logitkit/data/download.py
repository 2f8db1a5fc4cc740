"""The two data sets that the course may not redistribute, fetched on the user's own machine."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from logitkit.errors import LogitkitError

#: Seconds of silence from the server after which a download is given up.
TIMEOUT = 5.0


class Download(NamedTuple):
    """Where a file is, what its bytes must hash to, and how it becomes the course's table."""

    url: str
    sha256: str
    parse: Callable[[str], pd.DataFrame]


def _gss24(path: str) -> pd.DataFrame:
    kept = ["aidrive_comfort", "age", "sex", "tech_easy", "tech_harm", "income_fct", "polviews_fct"]
    data = pd.read_csv(path, usecols=kept, encoding="utf-8")[kept]
    data["sex"] = data["sex"].str.capitalize()
    return data.rename(columns={"income_fct": "income", "polviews_fct": "polviews"})


def _evans(path: str) -> pd.DataFrame:
    import rdata

    data = rdata.read_rda(path)["Evans"].reset_index(drop=True).astype("int64")
    # The file misspells chd.
    return data.rename(columns={"CDH": "chd"}).rename(columns=lambda name: str(name).lower())


DOWNLOADS = {
    "gss24": Download(
        "https://raw.githubusercontent.com/intro-regression/intro-regression.github.io/"
        "f645df164c460855f1b536467ee808871c5f2f55/data/gss24-ai.csv",
        "8f243173987699af203d85b059816f9f0cf1f59a0ce87e388fc62a3b8f2878bf",
        _gss24,
    ),
    "evans": Download(
        "https://raw.githubusercontent.com/cran/lbreg/"
        "2681416b2b4e9b95d0617079ffca239cfdd1d5b5/data/Evans.rda",
        "d0c5450a7be123c5c3e09242a5a4c21b2bf53e7756a2f2c96a0e7b641bf62fc8",
        _evans,
    ),
}


def download(name: str) -> pd.DataFrame:
    """Read a real data set from the cache, fetching it first if it is absent or damaged."""
    import pooch

    source = DOWNLOADS[name]
    folder = Path(os.environ.get("LOGITKIT_DATA_DIR") or pooch.os_cache("logitkit")).expanduser()
    file_name = source.url.rsplit("/", 1)[1]
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT)
    try:
        path = pooch.retrieve(source.url, source.sha256, file_name, folder, downloader=downloader)
    except (OSError, ValueError) as error:
        if getattr(error, "response", None) is not None:
            cause = f"the server refused the download ({error})"
        elif hasattr(error, "request"):
            cause = "the download failed, so you may be offline"
        elif isinstance(error, OSError):
            cause = f"{folder} cannot be written to (LOGITKIT_DATA_DIR chooses another folder)"
        else:
            cause = "the download has the wrong checksum, so it is not the expected file"
        raise LogitkitError(
            f'Could not get the real "{name}" data: {cause}. Use its synthetic replica, '
            f'lk.load("{name}_replica"), or save {source.url} in {folder} and try again.'
        ) from None
    return source.parse(path)
