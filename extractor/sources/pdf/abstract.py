"""Telling a paper's abstract. When in doubt there is none, as other text would pass for one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from extractor.sources.pdf.blocks import (
    FOLLOWS_AN_ABSTRACT,
    INTRODUCTION,
    NUMBERED_HEADING,
    Block,
    block_from,
)
from extractor.sources.pdf.lines import Line, line_below
from extractor.sources.pdf.tables.captions import ANY_CAPTION

FEWEST_WORDS, FEWEST_WORDS_WITH_NO_HEADING, MOST_WORDS = 12, 30, 900
MOST_WORDS_OF_A_NOTE = 20  # such as a dedication
MOST_PAGES, MOST_PAGES_WITH_NO_HEADING = 12, 3  # a thesis has many before its abstract
FEWEST_LINES_OF_BODY = 6
FARTHEST_FROM_ITS_HEADING = 5  # in sizes of the heading's type

_HEADING = re.compile(
    rf"(?i:{' ?'.join('abstract')}|(?P<summary>{' ?'.join('summary')}))"
    r"(?:\s*[.:—–|-][\s—–-]*|$| (?=[A-Z]))"
)
_NOT_AN_ABSTRACT = re.compile(
    r"creative commons|licen[cs]ed? under|\blicensee|copyright (?:\W*\d|holder|protect)|©"
    r"|is permitted|permits unrestricted|all rights reserved|open[- ]access|permission to"
    r"|terms (?:and|&) conditions|terms of use"
    r"|\w@[\w-]+\.[a-z]|to cite this|peer[- ]review|has been accepted"
    r"|(?:supported|funded) (?:in part )?by|department of|corresponding author"
    r"|^(?:fig(?:ure)?|table)\W{1,2}\d",
    re.IGNORECASE,
)
_AFTER_ITS_END = re.compile(
    r"(?<=[.?!])\s+(?:(?:Crown )?Copyright )?(?:©|Ó|ⓒ|c?\s?\u20dd|\([Cc]\) \d{4}"
    r"|Key ?[Ww]ords?:).*",
    re.DOTALL,
)
_KEYWORDS = re.compile(r"key[ -]?words|index terms|pacs", re.IGNORECASE)
_SMALL_WORDS = {"the", "of", "and", "to", "a", "in", "we", "is", "that", "for", "with", "this"}

PageAt = Callable[[int], list[Line]]  # empty past the last that is read


class Found(NamedTuple):
    text: str
    page: int
    lines: list[Line]
    has_a_heading: bool


class NoAbstractError(Exception):
    pass


def find_abstract(page_at: PageAt, title: list[Line], needs_a_heading: bool) -> Found:
    has_the_body_begun = False
    for number in range(MOST_PAGES):
        is_late = number >= MOST_PAGES_WITH_NO_HEADING
        if is_late and has_the_body_begun:
            break
        page = [line for line in page_at(number) if line not in title]
        block = headed = _under_a_heading(page, is_summary_allowed=not has_the_body_begun)
        if not (block or has_the_body_begun or needs_a_heading or is_late):
            block = _set_apart(page)
        if block:
            text = _text_of(_to_its_end(block, page, page_at, number))
            return Found(text, number, block.lines, bool(headed))
        if any(INTRODUCTION.match(line.text) for line in page):
            break
        has_the_body_begun |= sum(_is_prose(line.text) for line in page) > 5 * FEWEST_LINES_OF_BODY
    raise NoAbstractError("no text on the first pages is labelled or laid out as one")


def _under_a_heading(page: list[Line], is_summary_allowed: bool) -> Block | None:
    headings = [(line, match) for line in page if (match := _HEADING.match(line.text))]
    headings.sort(key=lambda pair: (bool(pair[1]["summary"]), -pair[0].baseline))
    for line, match in headings:
        is_in_the_body = any(
            INTRODUCTION.match(other.text) and _comes_before(other, line) for other in page
        )
        if match["summary"] and (is_in_the_body or not is_summary_allowed):
            continue
        if _continues_a_sentence(line, page):
            continue
        rest = line.text[match.end() :]
        if first := replace(line, text=rest) if rest else _first_line_after(line, page):
            block = block_from(first, [other for other in page if other != line], paragraphs=True)
            if len(block.text.split()) >= FEWEST_WORDS or block.breaks_off:
                return block
    return None


def _comes_before(one: Line, other: Line) -> bool:
    return one.baseline > other.baseline if one.overlaps(other) else one.left < other.left


def _continues_a_sentence(line: Line, page: list[Line]) -> bool:
    is_a_lower_case_word = line.text.startswith(("abstract", "summary"))
    above = (other for other in page if 0 < other.baseline - line.baseline < 1.5 * line.size)
    return is_a_lower_case_word and any(other.overlaps(line) for other in above)


def _first_line_after(heading: Line, page: list[Line]) -> Line | None:
    """Under it; or beside it, if the heading is in the margin."""
    below = line_below(heading, page)
    if below and heading.baseline - below.baseline < FARTHEST_FROM_ITS_HEADING * heading.size:
        is_empty = FOLLOWS_AN_ABSTRACT.match(below.text) or NUMBERED_HEADING.match(below.text)
        return None if is_empty else below
    level = (line for line in page if abs(line.baseline - heading.baseline) < heading.size)
    beside = (line for line in level if line.left > heading.right)
    return min(beside, key=lambda line: line.left, default=None)


def _set_apart(page: list[Line]) -> Block | None:
    """The first paragraph of prose, if what follows shows that it is not the paper's start."""
    block = next(filter(_may_be_an_abstract, _blocks(page)), None)
    if not block or len(block.text.split()) < FEWEST_WORDS_WITH_NO_HEADING:
        return None
    first, main = block.lines[0], block.main_line
    if first.text.split()[0].islower() or _is_past_the_front_matter(first, page):
        return None
    if block.is_closed:
        return block
    lower = [o for o in page if o.baseline < block.lines[-1].baseline and _is_prose(o.text)]
    lower = sorted(lower, key=lambda line: -line.baseline)[
        : 2 * FEWEST_LINES_OF_BODY
    ]  # no footnotes
    unlike = [line for line in lower if not _is_set_alike(line, main)]
    has_another_body = len(unlike) >= max(FEWEST_LINES_OF_BODY, 0.9 * len(lower))
    is_body_size = unlike and Block(unlike).main_line.size > 0.8 * main.size
    return block if has_another_body and is_body_size and not block.breaks_off else None


def _blocks(page: list[Line]) -> Iterator[Block]:
    taken: set[Line] = set()
    for line in sorted(page, key=lambda line: -line.baseline):
        if line not in taken and len(line.text.split()) > 4:
            block = block_from(line, page, paragraphs=False)
            taken.update(block.lines)
            yield block


def _is_past_the_front_matter(first: Line, page: list[Line]) -> bool:
    above = [line for line in page if _comes_before(line, first)]
    near = [line for line in above if line.baseline - first.baseline < 3 * first.size]
    if any(INTRODUCTION.match(line.text) for line in above):
        return True
    if any(NUMBERED_HEADING.match(line.text) and line.size >= first.size for line in near):
        return True
    return any(_KEYWORDS.match(line.text) and line.overlaps(first) for line in [first, *above])


def _may_be_an_abstract(block: Block) -> bool:
    text = _AFTER_ITS_END.sub("", block.text)
    is_long = len(text.split()) > MOST_WORDS_OF_A_NOTE
    return is_long and _is_prose(text, fewest_small_words=3) and not _NOT_AN_ABSTRACT.search(text)


def _is_prose(text: str, fewest_small_words: int = 1) -> bool:
    words = text.split()
    lower_case = sum(word.islower() for word in words)
    small_words = sum(word in _SMALL_WORDS for word in words)
    return len(words) > 4 and 2 * lower_case > len(words) and small_words >= fewest_small_words


def _is_set_alike(line: Line, main: Line) -> bool:
    is_wider_or_in_columns = line.width > 1.05 * main.width or line.width < 0.6 * main.width
    return line.has_the_size_of(main) and line.font == main.font and not is_wider_or_in_columns


def _to_its_end(block: Block, page: list[Line], page_at: PageAt, number: int) -> Block:
    """Over the end of a column, or of a page."""
    main, top = block.main_line, block.lines[0].baseline + 4 * block.main_line.size
    next_column = [line for line in page if line.left > main.right - 1 and line.baseline < top]
    if not block.breaks_off:
        is_last = not block.after or (block.after.size < main.size and not block.is_closed)
        return _with_its_rest(block, next_column or page_at(number + 1)) if is_last else block
    rest = _first_block_like(main, next_column) or _first_block_like(main, page_at(number + 1))
    if not rest or rest.breaks_off:
        raise NoAbstractError("its end could not be found")
    return Block(block.lines + rest.lines)


def _with_its_rest(block: Block, page: list[Line]) -> Block:
    """A column may end just where a sentence does. Then the next shows where the abstract ends."""
    rest = _first_block_like(block.main_line, page)
    if not rest or _is_past_the_front_matter(rest.lines[0], page):
        return block
    is_unfinished = block.parts() and not any(part["closing"] for part in block.parts())
    goes_on = rest.is_closed or (is_unfinished and rest.parts())
    is_at_the_top = sum(line.baseline > rest.lines[0].baseline + 1 for line in page) < 3
    return Block(block.lines + rest.lines) if goes_on and is_at_the_top else block


def _first_block_like(main: Line, lines: list[Line]) -> Block | None:
    captions = [block_from(o, lines, paragraphs=False) for o in lines if ANY_CAPTION.match(o.text)]
    lines = [line for line in lines if not any(line in caption.lines for caption in captions)]
    for line in sorted(lines, key=lambda line: (-round(line.baseline), line.left)):
        if line.has_the_size_of(main) and line.font == main.font:
            block = block_from(line, lines, paragraphs=False)
            is_a_running_head = len(block.lines) == 1 and not line.text.endswith(".")
            if not is_a_running_head:
                return block_from(line, lines, paragraphs=True)
    return None


def _text_of(block: Block) -> str:
    text = _AFTER_ITS_END.sub("", block.text)
    if len(text.split()) > MOST_WORDS:
        raise NoAbstractError("its end could not be found")
    if sum(map(str.isalpha, text)) < len(text) / 2 or text.count("\ufffd") > 5:
        raise NoAbstractError("its fonts cannot be converted to text")
    return text
