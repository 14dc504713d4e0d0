"""Plain text and Markdown: abstracts between blank lines or one a line, with titles or not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import IO

from extractor.sources.common import Items, Notice, make_paper, match_names
from extractor.sources.streams import lines

LONGEST_LABEL = 200
_ENDS_SENTENCE = re.compile(r"(?:[.!。！]|https?://\S+)[\"'”’)\]}*$]*$")
_NOT_CONTENT = re.compile(r"(?:[-=*_] ?){3,}|<!--.*-->|[#*\s]*(?:abstract|摘要)[*:：\s]*", re.I)
_MARKED_LABEL = re.compile(r"(?:#{1,6} +|\**title\**:\** *)(?P<text>.+)", re.IGNORECASE)
_DETAIL = re.compile(
    r"(?:- )?\**(?P<key>authors?|year|date|venue|journal|doi|url|link|arxiv|keywords|index terms"
    r"|subjects?|code)\**:\** *(?P<value>.{1,400})|<?(?P<link>https?://[^\s>]+)>?",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"^(?:\**(?:abstract|摘要)\**[:：.]\** *|(?:[-*•>]|\d{1,4}[.)]) +)", re.I)

Line = tuple[int, str]


@dataclass
class _Section:
    """A heading or title, and the paragraphs under it."""

    label: str = ""
    line: int = 0
    level: int = 0  # the number of #
    is_attached: bool = False  # on the line right above its text, as only titles are
    details: dict[str, str] = field(default_factory=dict)
    paragraphs: list[list[Line]] = field(default_factory=list)


def read_text(stream: IO[str]) -> Items:
    sections = list(_sections(stream))
    if _has_one_abstract_a_line(sections):
        for section in sections:
            section.paragraphs = [[line] for lines in section.paragraphs for line in lines]
    labelled = [section for section in sections if section.label and section.paragraphs]
    singles = [section for section in labelled if len(section.paragraphs) == 1]
    is_titled = 2 * len(singles) > len(labelled) and (
        sum(bool(section.label) for section in sections) > 1 or singles[0].is_attached
    )
    title_level = singles[-1].level if is_titled else None

    collection = ""
    for index, section in enumerate(sections):
        paragraphs = [(p[0][0], " ".join(text for _, text in p)) for p in section.paragraphs]
        title = ""
        if section.label and section.level == title_level and (paragraphs or index):
            title = section.label
            # Under a short heading, such as a topic, each paragraph is a paper.
            if not paragraphs or (section.level and len(title.split()) > 3):
                paragraphs = [(section.line, " ".join(text for _, text in paragraphs))]
        elif section.label:
            collection = section.label
            if not paragraphs and (index or len(sections) == 1):
                message = f"line {section.line}: '{section.label}' is a heading with no abstract"
                yield Notice(message, is_problem=False)
        for line, text in paragraphs:
            values = {"abstract": _PREFIX.sub("", text), "collection": collection}
            if title:
                keys = list(section.details)
                for part, place in match_names(keys, None).items():
                    values[part] = section.details[keys[place]]
                values |= {"title": title, "authors": values.get("authors", "").replace(",", ";")}
            yield make_paper(f"line {line}", values)
            title = ""


def _sections(stream: IO[str]) -> Iterator[_Section]:
    section = _Section()
    numbered = enumerate((line.strip() for line in lines(stream)), start=1)
    for is_text, group in groupby(numbered, key=lambda line: bool(line[1])):
        block = [line for line in group if is_text and not _NOT_CONTENT.fullmatch(line[1])]
        width = max((len(text) for _, text in block), default=0)
        paragraph: list[Line] = []
        for index, (number, text) in enumerate(block):
            following = block[index + 1][1] if index + 1 < len(block) else ""
            marked = _MARKED_LABEL.fullmatch(text)
            may_start = not paragraph or (
                len(paragraph[-1][1]) > LONGEST_LABEL and len(following) > LONGEST_LABEL
            )
            detail = None if paragraph else _DETAIL.fullmatch(text)
            is_under_title = index > 0 and section.label and not section.paragraphs
            if detail and section.paragraphs and (detail["link"] or "http" in text):
                section.paragraphs[-1].append((number, text))  # the abstract's link to its code
            elif detail:
                key = (detail["key"] or "url").lower()
                section.details.setdefault(key, detail["value"] or detail["link"])
            elif is_under_title and not marked and following and _is_byline(text, following, width):
                section.details.setdefault("authors", text)
            elif marked or (may_start and _is_label(text, following, width)):
                if section.label or section.paragraphs:
                    yield section
                label = _PREFIX.sub("", (marked["text"] if marked else text).strip("*_ "))
                level = len(text) - len(text.lstrip("#"))
                section, paragraph = _Section(label, number, level, bool(following)), []
            else:
                if not paragraph:
                    section.paragraphs.append(paragraph)
                paragraph.append((number, text))
    if section.label or section.paragraphs:
        yield section


def _is_label(text: str, following: str, width: int) -> bool:
    if (
        len(text) > LONGEST_LABEL
        or _ENDS_SENTENCE.search(text)
        or re.search(r"\w{4}\. \w|。", text)
    ):
        return False
    if not following:
        return len(text.split()) <= 25
    # A wrapped line is full: it would have taken the next word if there had been room.
    has_room = len(text) + len(following.split()[0]) + 1 < 0.9 * width
    return has_room and not following[0].islower() and not text.endswith(",")


def _is_byline(text: str, following: str, width: int) -> bool:
    names = [word for word in text.split() if word not in ("and", "&", "et", "al.")]
    is_short = _is_label(text.rstrip("."), following, width)
    return is_short and "," in text and not any(name[0].islower() for name in names)


def _has_one_abstract_a_line(sections: list[_Section]) -> bool:
    """So where blank lines part no abstracts, and lines end where sentences do."""
    if any(len(section.paragraphs) > 1 for section in sections):
        paragraphs = [p for section in sections for p in section.paragraphs]
        if not all(len(p) > 1 and min(len(text) for _, text in p) > 400 for p in paragraphs):
            return False
    complete = [
        len(text) > 2 * LONGEST_LABEL or bool(_ENDS_SENTENCE.search(text[-200:]))
        for section in sections
        for paragraph in section.paragraphs
        for (_, text), _ in pairwise(paragraph)
    ]
    return bool(complete) and sum(complete) >= 0.8 * len(complete)
