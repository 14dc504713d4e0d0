"""The labels in text for people: "Authors:", "Methods:", and those of a database's export."""

import re
from collections import Counter

from extractor.sources.headers import match_names

_LABELLED = re.compile(r"(?:- |#+ )?\**([^\W\d][\w /&(),-]{0,39}?)\**(?:[:：]|  - )\** *(.*)")
_BARE_LABEL = re.compile(r"(?:#+ )?\**([^\W\d][\w /&(),-]{0,39})\**")
_TAG = re.compile(r"([A-Z][A-Z0-9]|%\w) +\S")
_RECORD_NUMBER = re.compile(r"^<\d+> *$", re.MULTILINE)
_CITATION = re.compile(r"\b(?:vol|pp)\. ?\d.*\b(?:19|20)\d\d\b|\bdoi: ?10\.\d", re.IGNORECASE)
_PASSED_OVER = re.compile(
    r"key ?words?|关键[词字]|mots[ -]clés|palabras clave|schlüsselwörter|index terms|subjects?"
    r"|categories|tags|comments?|code|pdf|https?"
)
_AUTHOR_FIRST = re.compile(
    r"(?:\[?\d+[.:\]] +)?(?:[A-Z][\w'-]+(?:, [A-Z]\w*| [A-Z]{1,3})[ .,]|[A-Z]\. ?[A-Z])"
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_PLACE_IN_PRINT = re.compile(r"\d ?\(\d+\)|[:,.] ?\d+[-–]\d+|\bpp\.|\bdoi\b|arXiv|\bProc")
LONGEST_REFERENCE = 600
SEVERAL = 3


def _singular(words: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", words)}


_OPENING_WORDS = _singular(
    "background introduction context importance motivation rationale objective purpose aim"
)
_SECTION_WORDS = _OPENING_WORDS | _singular(
    "and of main primary secondary key study trial data clinical research practical goal "
    "question method methodology material approach design setting participant patient subject "
    "population sample intervention exposure measurement measure outcome source selection search "
    "criteria collection extraction synthesis analysis result finding discussion limitation "
    "relevance originality value authors registration funding availability implementation level "
    "evidence case presentation hypothesis conclusion interpretation significance implication"
)


def label_of(line: str) -> tuple[str, str]:
    """A line's label in lower case, and what follows it. Both are empty if it has none."""
    match = _LABELLED.fullmatch(line)
    return (match[1].strip().lower(), match[2]) if match else ("", "")


def heading_of(line: str) -> str:
    """The same for a line that is nothing but a few words."""
    match = _BARE_LABEL.fullmatch(line)
    return match[1].strip().lower() if match else ""


def part_named(label: str) -> str | None:
    return next(iter(match_names([label], None)), None)


def is_a_detail(label: str) -> bool:
    names_a_detail = part_named(label) not in (None, "abstract", "title")
    return names_a_detail or bool(_PASSED_OVER.fullmatch(label))


def is_a_section(label: str) -> bool:
    """Of a structured abstract."""
    words = _singular(label)
    return bool(words) and words <= _SECTION_WORDS


def opens_an_abstract(label: str) -> bool:
    return bool(_singular(label) & _OPENING_WORDS)


def is_an_export(head: str) -> bool:
    """Whether its records have fields that the reader of prose would take for papers."""
    lines = [line for line in map(str.strip, head.split("\n")) if line]
    if _RECORD_NUMBER.search(head):
        return True
    labels = Counter(label_of(line)[0] for line in lines)
    labels.update(heading_of(line) for line in lines if line.startswith("#"))
    headings = Counter(map(heading_of, lines))
    tags = Counter(match[1] for match in map(_TAG.match, lines) if match)
    abstracts = sum(n for label, n in labels.items() if part_named(label) == "abstract")
    citations = sum(bool(_CITATION.search(line[:1000]) and not label_of(line)[0]) for line in lines)

    in_most_records = max(2, abstracts / 2)
    if abstracts and (_unknown(labels, in_most_records) or 2 * citations > abstracts):
        return True
    if abstracts == 1 and len(_unknown(labels, 1)) >= SEVERAL:
        return True
    # Among many abstracts, any word may start a few lines.
    often = max(in_most_records, len(lines) / 100)
    repeated_tags = [tag for tag, count in tags.items() if count >= often]
    has_bare_labels = len(_unknown(headings, often)) >= SEVERAL
    has_tags = len(repeated_tags) >= SEVERAL and 3 * tags.total() > len(lines)
    return len(_unknown(labels, often)) > 1 or has_bare_labels or has_tags


def is_a_bibliography(head: str) -> bool:
    entries = [" ".join(entry.split()) for entry in re.split(r"\n\s*\n", head.strip())]
    entries = entries if len(entries) > 2 else [line for line in head.split("\n") if line.strip()]
    return 2 * sum(map(_is_a_reference, entries)) > len(entries)


def _is_a_reference(entry: str) -> bool:
    starts_with_an_author = len(entry) < LONGEST_REFERENCE and _AUTHOR_FIRST.match(entry)
    return bool(starts_with_an_author and _YEAR.search(entry) and _PLACE_IN_PRINT.search(entry))


def _unknown(counts: Counter[str], least: float) -> list[str]:
    repeated = (label for label, count in counts.items() if label and count >= least)
    return [x for x in repeated if not (part_named(x) or is_a_detail(x) or is_a_section(x))]
