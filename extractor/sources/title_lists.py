"""Titles, DOIs or links, one a line: papers without abstracts."""

import re

from extractor.paper import arxiv_id, doi
from extractor.sources.common import Items, make_paper
from extractor.sources.text import LIST_MARK, is_decoration, is_in_title_case

LONGEST_TITLE = 300
FEWEST_WORDS = 3  # in most of the titles
_TWO_SENTENCES = re.compile(r"[a-z]{3}\. [A-Z]|。|，.*，")
_LINK = re.compile(r"https?://\S+")
_MARKDOWN_LINK = re.compile(r"\[(.+)\]\((https?://\S+)\)")
_PMID = re.compile(r"(?i:pmid):? ?(\d{1,9})")
_NAME_OF_A_PAPER = re.compile(r"(?i:doi:? ?)?\S+")


def is_a_list(head: str) -> bool:
    entries = [_entry(line) for line in head.split("\n") if not line.startswith("#")]
    entries = list(filter(None, entries))
    titles = [entry for entry in entries if not _names_in(entry)]
    if not entries or any(len(entry) > LONGEST_TITLE for entry in entries):
        return False
    if 5 * len(titles) <= len(entries):
        return True
    if any(label.lower().startswith(("abstract:", "title:")) for label in titles):
        return False
    prose = sum(map(_reads_as_prose, titles))
    telling = sum(len(title.split()) >= FEWEST_WORDS or not title.isascii() for title in titles)
    return 5 * prose < len(titles) < 2 * telling and not _is_a_sentence(titles[-1])


def read_list(text: str) -> Items:
    collection = ""
    for number, line in enumerate(text.split("\n"), start=1):
        if line.startswith("#"):
            collection = line.strip("# ")
        elif entry := _entry(line):
            values = _names_in(entry) or {"title": entry}
            yield make_paper(f"line {number}", values | {"collection": collection})


def _entry(line: str) -> str:
    return "" if is_decoration(line.strip()) else LIST_MARK.sub("", line.strip())


def _names_in(entry: str) -> dict[str, str]:
    if linked := _MARKDOWN_LINK.fullmatch(entry):
        return {"title": linked[1], "url": linked[2]}
    if pmid := _PMID.fullmatch(entry):
        return {"id": pmid[1], "pmid": pmid[1]}
    if not _NAME_OF_A_PAPER.fullmatch(entry):
        return {}
    link = {"url": entry} if _LINK.fullmatch(entry) else {}
    if arxiv_id(entry) or doi(entry):
        return link | {"arxiv": entry, "doi": doi(entry)}
    return link | {"title": entry} if link else {}


def _reads_as_prose(line: str) -> bool:
    is_wrapped = line.split()[0].islower() and ":" not in line
    return is_wrapped or _is_a_sentence(line) or bool(_TWO_SENTENCES.search(line))


def _is_a_sentence(line: str) -> bool:
    """A title may end with a full stop too, but then Its Words Give It Away."""
    return line.endswith((".", "!", "。")) and not is_in_title_case(line)
