"""What a check concludes, and how that looks in a notebook."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Literal

from logitkit.paths import COURSE

Status = Literal["right", "wrong", "unanswered", "fault"]

_LOOKS = {
    "right": ("Right.", "#009e73"),
    "wrong": ("Not right.", "#d55e00"),
    "unanswered": ("No answer yet.", "#888888"),
    "fault": ("Our fault.", "#cc79a7"),
}


def chapter_of(section: str) -> Path | None:
    """Find the chapter that holds a section such as "1.3", by the number that starts its name."""
    start = f"{section.split('.')[0]:0>2}_"
    chapters = sorted((COURSE / "chapters").glob("*.ipynb"))
    return next((path for path in chapters if path.name.startswith(start)), None)


def address_of(section: str) -> str | None:
    """Give a JupyterLab link to a section, if this is a chapter's folder or an assignment's."""
    if chapter := chapter_of(section):
        for path in (chapter.name, f"../../chapters/{chapter.name}"):
            if Path(path).is_file():
                return f"{path}#cell-id=section-{section.replace('.', '-')}"
    return None


def unquoted(message: str) -> str:
    """Drop the backticks that mark code, for a place that shows plain text."""
    return message.replace("`", "")


@dataclass(frozen=True, repr=False)
class Verdict:
    """The outcome of one question.

    Attributes
    ----------
    question
        The name of the variable or function that was asked for.
    status
        "right", "wrong", "unanswered", or "fault" when the check itself failed.
    message
        Plain text for the student. It never holds the expected value.
    mistake
        A stable name, such as "probability_for_odds", if the mistake was recognised.
    section
        The chapter section that helps, such as "1.3".
    detail
        For a fault, what went wrong. It may quote the key, so it is for the instructor alone.
    causes
        Each mistake by name, with its own message and no hedge. There are several when several
        statements were misjudged.
    hedged
        Whether the mistake is only offered, because the match is loose or another mistake fits too.
    """

    question: str
    status: Status
    message: str = ""
    mistake: str | None = None
    section: str = ""
    detail: str = ""
    causes: dict[str, str] = field(default_factory=dict, hash=False)
    hedged: bool = False

    @classmethod
    def fault(cls, question: str, error: BaseException) -> "Verdict":
        """Own up to an error in a check."""
        message = (
            "The check itself failed, which says nothing about your answer. Run the cells above "
            "it again, and tell whoever teaches the course if it still fails."
        )
        return cls(question, "fault", message, detail=f"{type(error).__name__}: {error}")

    @property
    def pointer(self) -> str:
        """Where to read up, for an answer that is wrong or missing."""
        if not self.section or self.status in ("right", "fault"):
            return ""
        chapter = chapter_of(self.section)
        return f"See section {self.section}{f' of {chapter.name}' if chapter else ''}."

    def __repr__(self) -> str:
        return " ".join(filter(None, [_LOOKS[self.status][0], self.message, self.pointer]))

    def _repr_html_(self) -> str:
        heading, colour = _LOOKS[self.status]
        pieces = escape(f"{self.message} {self.pointer}".strip()).split("`")
        text = "".join(f"<code>{p}</code>" if i % 2 else p for i, p in enumerate(pieces))
        if self.pointer and (address := address_of(self.section)):
            place = escape(self.pointer.removeprefix("See ").removesuffix("."))
            text = text.replace(place, f'<a href="{escape(address)}">{place}</a>')
        return (
            '<div class="tex2jax_ignore mathjax_ignore" '
            f'style="border-left: 4px solid {colour}; padding: 0.3em 0.8em">'
            f"<b>{heading}</b> {text}</div>"
        )


class CheckFailed(AssertionError):
    """Raised in a test cell, because an error is how nbgrader knows to withhold the points."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(unquoted(repr(verdict)))
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would quote the hidden test.
        return [str(self)]


class Unreadable(Exception):
    """An answer has the wrong form. The text is for the student; `mistake` is its stable name."""

    def __init__(self, message: str, mistake: str = "wrong_form") -> None:
        super().__init__(message)
        self.mistake = mistake
