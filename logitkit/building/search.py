"""The book's search index: each section's sentences, and the names under which it is looked up."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag

PREFIXES = {"logitkit.plots": "plots.", "logitkit": "lk."}
NAMING_TABLES = "#glossary tbody tr, #other-names tbody tr"
# A full stop ends a sentence unless it is inside a formula.
SENTENCE = re.compile(r"(?:\\\(.*?\\\)|.)+?(?:[.?!](?= [A-Z\\])|$)")


def write_index(book: Path) -> None:
    """Index a built book. The index is a script, because a page on disk may not fetch."""
    entries: list[dict[str, Any]] = []
    names, meanings = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for path in sorted(book.glob("*/*.html")) + [book / "install.html"]:
        page = path.relative_to(book).as_posix()
        article = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser").article
        if article is None:
            continue
        for unread in article.select(".headerlink, details, form, div.math, .cell_output"):
            unread.decompose()
        for row in article.select(NAMING_TABLES):
            term, meaning, links = row.extract().select("td")
            for link in links.select("a"):
                address = urljoin(page, str(link["href"]))
                names[address] += _text(term).split(", ")
                meanings[address].append(f"{_text(term)}: {_text(meaning)}.")
        entries += _functions(article, page) if "reference/" in page else _sections(article, page)
    for entry in entries:
        entry["names"] += names[entry["address"]]
        entry["meanings"] = meanings[entry["address"]]
    index = json.dumps(entries, ensure_ascii=False, separators=(",", ":"))
    (book / "_static/search-index.js").write_text(f"const INDEX = {index};\n", encoding="utf-8")


def _sections(article: Tag, page: str) -> Iterator[dict[str, Any]]:
    chapter = _text(article.select("h1")[0])
    # The appendix is for looking things up, so its smaller headings are places to go too.
    headings = article.select("h2, h3" if "appendix" in page else "h2")
    for heading in [*reversed(headings), *article.select("h1")]:
        assert heading.parent
        section, title = heading.parent.extract(), _text(heading)
        if title != "Terms":  # the glossary has them all, with their sections
            yield {
                "address": page if heading.name == "h1" else f"{page}#{section['id']}",
                "title": title,
                "within": "" if heading.name == "h1" else chapter,
                "teaches": title[0].isdigit() and heading.name != "h1",
                "names": [],
                "stressed": [_text(tag) for tag in section.select("strong, h3")],
                "sentences": _sentences(section),
                "code": _calls(section),
            }


def _functions(article: Tag, page: str) -> Iterator[dict[str, Any]]:
    for signature in article.select("dl.py > dt[id]"):
        path, body = str(signature["id"]), signature.find_next_sibling("dd")
        owner, _, name = path.rpartition(".")
        is_member = signature.find_parent("dd") is not None
        prefix = f"{owner.rpartition('.')[2]}." if is_member else PREFIXES.get(owner, "")
        assert body
        yield {
            "address": f"{page}#{path}",
            "title": prefix + name,
            "within": "Reference",
            "function": name,
            "names": [],
            "sentences": _sentences(body),
        }


def _sentences(part: Tag) -> list[str]:
    found = []
    for block in part.select("p, tr"):
        if block.name == "tr":
            found.append(" · ".join(filter(None, map(_text, block.select("td")))))
        elif not block.find_parent("tr"):
            found += [sentence.strip() for sentence in SENTENCE.findall(_text(block))]
    return list(filter(None, found))


def _calls(part: Tag) -> list[str]:
    code = "\n".join(block.text for block in part.select("pre"))
    return list(dict.fromkeys(re.findall(r"\w+(?:\.\w+)*(?=\()", code)))


def _text(tag: Tag) -> str:
    return " ".join(tag.text.split())
