"""A paper's title, DOI and arXiv id on its first page."""

import re

from extractor.paper import ARXIV_ID, doi
from extractor.sources import hyphens
from extractor.sources.pdf.lines import Line, line_below

FEWEST_WORDS = 3  # in most titles; a journal's name and "Research Article" have fewer
LONGEST_TITLE = 350
NEARLY_AS_LARGE = 0.9

_NO_TITLE = re.compile(
    r"(?:(?:original|research|review|regular|full|length|short|open) )*(?:articles?|paper|access)$"
    r"|(?:\w+ )?(?:journal|proceedings|transactions) o[fn] |abstract$|(?:\d\W* )?introduction$"
    r"|supp(?:lementary|orting) \w+$|\S*\d{4}\S*$",  # a paper's number
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"(?:[:-]|\b(?:of|in|for|and|the|on|with|to|from|by))$")
_ARXIV_STAMP = re.compile(rf"arXiv:{ARXIV_ID}(?<=v\d)\d?\s*(?:\[|\d\d?\s*[A-Z])")
# Those that templates come with, and those of data: Zenodo, figshare, Dryad, OSF and Mendeley.
_NOT_ITS_DOI = re.compile(
    r"xxx|nnn|/0{6}|/1122445\.|/1234567|/123_4|10\.(?:5281|6084|5061|17605|17632)/", re.IGNORECASE
)


def title_lines(page: list[Line], stated: str) -> list[Line]:
    """The largest text. The title that the file states is often wrong, so it only settles a tie."""
    blocks = [block for block in _blocks(page) if _may_be_a_title(_text_of(block))]
    largest = max((block[0].size for block in blocks), default=0)
    for block in blocks:
        if _letters(_text_of(block)) == _letters(stated) and block[0].size > 0.6 * largest:
            return block
    body_size = max(page, key=lambda line: len(line.text)).size if page else 0
    telling = [b for b in blocks if len(_text_of(b).split()) >= FEWEST_WORDS]
    # A logo has few words. It may be larger than a plain title, but then comes after it.
    plain = [block for block in telling[:1] if block is blocks[0] and block[0].size > body_size]
    candidates = [b for b in telling if b[0].size > 1.25 * body_size] or plain or blocks
    largest = max((block[0].size for block in candidates), default=0)
    large = [block for block in candidates if block[0].size >= NEARLY_AS_LARGE * largest]
    if largest <= 1.25 * body_size:  # as large as names and headings, but it comes first
        return next((block for block in large if block[0].size > 0.98 * largest), [])
    return max(large, key=lambda block: len(_text_of(block)))


def _blocks(page: list[Line]) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    taken: set[Line] = set()
    for first in sorted(page, key=lambda line: -line.baseline)[:60]:
        if first in taken:
            continue
        block = [first]
        while (line := line_below(block[-1], page)) and _goes_on(block[-1], line):
            block.append(line)
        taken.update(block)
        blocks.append(block)
    return blocks


def _goes_on(last: Line, line: Line) -> bool:
    is_near = last.baseline - line.baseline < 2.1 * line.size
    is_unfinished = _UNFINISHED.search(last.text)  # then a name in italics may follow
    return is_near and line.has_the_size_of(last) and bool(line.font == last.font or is_unfinished)


def _text_of(block: list[Line]) -> str:
    return " ".join(line.text for line in block)


def title_text(lines: list[Line], stated: str, elsewhere: str) -> str:
    """Capitals hide how a name is spelled, but the title that the file states may show it."""
    text = hyphens.joined("\n".join(line.text for line in lines), elsewhere).rstrip("*∗†‡⋆ ")
    return stated if text.isupper() and _letters(text) == _letters(stated) else text


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _may_be_a_title(text: str) -> bool:
    return len(_letters(text)) > 3 and len(text) < LONGEST_TITLE and not _NO_TITLE.match(text)


def stamped_arxiv_id(turned_text: str) -> str:
    """Only from the stamp in the margin: any other is that of a paper that this one cites."""
    match = _ARXIV_STAMP.search(turned_text)
    return match[1] if match else ""


def _is_in_a_sentence(line: Line) -> bool:
    """As that of a cited paper is."""
    words = line.text.split()
    is_a_notice = re.search(r"©|(?i:published|journal|available|article|doi: )", line.text)
    return sum(word.isalpha() and word.islower() for word in words) > 3 and not is_a_notice


def own_doi(lines: list[Line], stated: str) -> str:
    """Of several, the paper's own is in the file's properties, or in the header or footer."""
    found = {line: name for line in lines if (name := doi(line.text))}
    found = {line: name for line, name in found.items() if not _is_in_a_sentence(line)}
    found = {line: name for line, name in found.items() if not _NOT_ITS_DOI.search(name)}
    whole = {
        line: name
        for line, name in found.items()
        if not any(other != name and other.startswith(name) for other in found.values())
        and re.search(r"\d", name.partition("/")[2])
    }
    if doi(stated) and not _NOT_ITS_DOI.search(stated):
        return doi(stated)
    if len(set(whole.values())) > 1:
        heights = sorted(line.baseline for line in lines)
        whole = {o: name for o, name in whole.items() if not heights[2] < o.baseline < heights[-3]}
    names = set(whole.values())
    return names.pop() if len(names) == 1 else ""
