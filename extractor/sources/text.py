"""Plain text and Markdown: abstracts between blank lines or one a line, with titles or not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from extractor.sources import labels
from extractor.sources.common import Items, Notice, make_paper
from extractor.sources.headers import match_names
from extractor.sources.structured import Line, with_sections_joined

LONGEST_LABEL = 200
_ENDS_SENTENCE = re.compile(r"(?:[.!。！]|https?://\S+)[\"'”’)\]}*$]*$")
_NOT_CONTENT = re.compile(
    r"(?:[-=*_] ?){3,}|```\w*|<!--.*-->|[#*\s]*(?:abstract|摘要)[*:：\s]*", re.I
)
_MARKED_LABEL = re.compile(r"(?:#{1,6} +|\**title\**:\** *)(?P<text>.+)", re.IGNORECASE)
_LINK = re.compile(r"<?(https?://[^\s>]+)>?")
_SENTENCE = re.compile(r"[\w%)\]$][.。!?](?:\s|$)|。")
_NAME = re.compile(
    r"(?:[^\W\d_a-z][^\s:,;]* (?:(?:van|von|der?|da|di) )*){1,3}[^\W\d_a-z][^\s:,;]*"
)
LIST_MARK = re.compile(r"^(?:[-*•>]|\d{1,4}[.)]|\[\d{1,4}\]) +")
_PREFIX = re.compile(rf"^\**(?:abstract|摘要)\**[:：.]\** *|{LIST_MARK.pattern}", re.IGNORECASE)
LONGEST_DETAIL = 400
LEAST_SHARE_OF_WORDS = 0.6  # among the characters of prose; formulas bring it down to 0.7


@dataclass
class _Section:
    """A heading or title, and the paragraphs under it."""

    label: str = ""
    line: int = 0
    level: int = 0  # the number of #
    is_attached: bool = False  # on the line right above its text, as only titles are
    details: dict[str, str] = field(default_factory=dict)
    paragraphs: list[list[Line]] = field(default_factory=list)


def is_prose(head: str) -> bool:
    in_words = sum(map(len, re.findall(r"[^\W\d_]+ ?", head)))
    is_one_line = "\n" not in head.strip()
    has_sentences = is_one_line or _SENTENCE.search(head) or "abstract" in head.lower()
    return bool(has_sentences) and in_words >= LEAST_SHARE_OF_WORDS * len(" ".join(head.split()))


def is_decoration(line: str) -> bool:
    return bool(_NOT_CONTENT.fullmatch(line))


def read_text(content: str) -> Items:
    sections = _with_bylines_attached(list(_sections(content)))
    if _has_one_abstract_a_line(sections):
        for section in sections:
            section.paragraphs = [part for lines in section.paragraphs for part in _by_line(lines)]
    labelled = [section for section in sections if section.label and section.paragraphs]
    singles = [section for section in labelled if len(section.paragraphs) == 1]
    is_titled = 2 * len(singles) > len(labelled) and (
        sum(bool(section.label) for section in sections) > 1
        or singles[0].is_attached
        or len(singles[0].label.split()) > 3
    )
    title_level = singles[-1].level if is_titled else None

    collection = ""
    for index, section in enumerate(sections):
        paragraphs = [(p[0][0], "\n".join(text for _, text in p)) for p in section.paragraphs]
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
                for part, place in match_names(list(section.details), None).items():
                    values[part] = list(section.details.values())[place]
                values |= {"title": title, "authors": values.get("authors", "").replace(",", ";")}
            yield make_paper(f"line {line}", values)
            title = ""


def _with_indented_paragraphs_joined(lines: list[str]) -> list[Line]:
    """Under a title, an abstract starts flush left, and its later paragraphs may be indented."""
    joined: list[Line] = []
    last, is_under_a_title, starts_flush = 0, False, False
    for number, line in enumerate(lines, start=1):
        text, is_indented = line.strip(), line.startswith(("  ", "\t", "\u3000"))
        follows_a_sentence = starts_flush and _ENDS_SENTENCE.search(joined[last][1][-200:])
        if text and is_indented and follows_a_sentence and not LIST_MARK.match(text):
            joined[last:] = [(joined[last][0], f"{joined[last][1]} {text}")]
            continue
        if text:
            is_a_title = (not joined or not joined[-1][1]) and _is_label(text, "", 0)
            starts_flush = not is_a_title and (
                not is_indented if is_under_a_title else starts_flush
            )
            last, is_under_a_title = len(joined), is_a_title
        joined.append((number, text))
    return joined


def _sections(content: str) -> Iterator[_Section]:
    section = _Section()
    numbered = _with_indented_paragraphs_joined(content.split("\n"))
    for is_text, group in groupby(with_sections_joined(numbered), key=lambda line: bool(line[1])):
        block = [line for line in group if is_text and not is_decoration(line[1])]
        width = max((len(text) for _, text in block), default=0)
        paragraph: list[Line] = []
        for index, (number, text) in enumerate(block):
            following = block[index + 1][1] if index + 1 < len(block) else ""
            marked = _MARKED_LABEL.fullmatch(text)
            may_start = not paragraph or (
                len(paragraph[-1][1]) > LONGEST_LABEL and len(following) > LONGEST_LABEL
            )
            detail = None if paragraph else _detail(text)
            is_under_title = index > 0 and section.label and not section.paragraphs
            if detail and section.paragraphs and "http" in text:
                section.paragraphs[-1].append((number, text))  # the abstract's link to its code
            elif detail:
                section.details.setdefault(*detail)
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


def _detail(text: str) -> tuple[str, str] | None:
    if link := _LINK.fullmatch(text):
        return "url", link[1]
    label, value = labels.label_of(text)
    is_one = 0 < len(value) <= LONGEST_DETAIL and labels.is_a_detail(label)
    return (label, value) if is_one else None


def _with_bylines_attached(sections: list[_Section]) -> list[_Section]:
    """Authors in a paragraph of their own look like a title under an empty one."""
    pairs = [
        (title, byline)
        for title, byline in pairwise(sections)
        if title.label and not title.paragraphs and byline.paragraphs and _is_names(byline)
    ]
    is_the_layout = 2 * len(pairs) > sum(bool(section.paragraphs) for section in sections)
    if not is_the_layout or (len(pairs) == 1 and "," not in pairs[0][1].label):
        return sections
    for title, byline in pairs:
        title.details |= byline.details | {"authors": byline.label}
        title.paragraphs, title.is_attached = byline.paragraphs, True
    bylines = {byline.line for _, byline in pairs}
    return [section for section in sections if section.line not in bylines]


def _is_names(section: _Section) -> bool:
    names = re.split(r",? (?:and|&) |[,;] ", section.label)
    return not section.level and all(map(_NAME.fullmatch, names))


def _is_label(text: str, following: str, width: int) -> bool:
    if (
        len(text) > LONGEST_LABEL
        or _ENDS_SENTENCE.search(text)
        or re.search(r"\w{4}\. \w|。|，.*，", text)
    ):
        return False
    if not following:
        return len(text.split()) <= 25
    if labels.part_named(labels.label_of(following)[0]) == "abstract":
        return True
    # A wrapped line is full: it would have taken the next word if there had been room.
    has_room = len(text) + len(following.split()[0]) + 1 < 0.9 * width
    stands_out = is_in_title_case(text) and not is_in_title_case(following)
    return (has_room or stands_out) and not following[0].islower() and not text.endswith(",")


def is_in_title_case(line: str) -> bool:
    words = [word for word in line.split() if len(word) > 4]  # "with" and "from" may be small
    return len(words) >= 3 and all(word.lower() != word for word in words)


def _is_byline(text: str, following: str, width: int) -> bool:
    names = [word for word in text.split() if word not in ("and", "&", "et", "al.")]
    is_short = _is_label(text.rstrip("."), following, width)
    return is_short and "," in text and not any(name[0].islower() for name in names)


def _by_line(paragraph: list[Line]) -> list[list[Line]]:
    """A paragraph a line, but keywords and links are no abstracts of their own."""
    parts: list[list[Line]] = []
    for line in paragraph:
        if parts and _detail(line[1]):
            parts[-1].append(line)
        else:
            parts.append([line])
    return parts


def _has_one_abstract_a_line(sections: list[_Section]) -> bool:
    """True where no blank lines separate abstracts, and lines end where sentences do."""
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
