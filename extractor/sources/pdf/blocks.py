"""Following a block of text from its first line to where its type, spacing or words end it."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

from extractor.sources.hyphens import continues_a_link
from extractor.sources.pdf.lines import Line, line_below

# Shares of the usual distance between the block's lines.
PARAGRAPH_GAP, WIDEST_PARAGRAPH_GAP, WIDEST_GAP = 1.25, 2.15, 3.0
USUAL_LINE_SPACING, WIDEST_LINE_SPACING = 1.6, 2.6  # in sizes of the type; the second is double

_NUMBERED = r"(?:(?:\d|I)\W{0,3})"
INTRODUCTION = re.compile(
    rf"{_NUMBERED}?(?:introduction|background)(?: and \w+(?: \w+)?)?\W?$|{_NUMBERED}introduction",
    re.IGNORECASE,
)
NUMBERED_HEADING = re.compile(r"(?:1|I)\W{1,3}[A-Z][A-Za-z ]{3,30}$")
FOLLOWS_AN_ABSTRACT = re.compile(
    r"(?:(?:author|additional) )?key[ -]?words?(?: and phrases)?(?:\W*$|\s*[:.—–-]| (?-i:[A-Z]))"
    r"|index terms|ccs concepts|categories and subject|acm (?:reference|classification)|pacs\b"
    r"|(?:\d{4} )?(?:(?-i:MSC|AMS|JEL)\b|mathematics subject)|(?:table of )?contents$|doi:"
    r"|subject (?:headings|terms)|funding(?:$|:| (?-i:[A-Z]))|citation:|received:? \d"
    r"|©|ⓒ|c ?[©○\u20dd]|copyright\b(?: ©|:| \d| \(c\))|\(c\) \d{4}|author summary$",
    re.IGNORECASE,
)
_PART = re.compile(
    r"(?:(?P<opening>background|introduction|context|importance|motivation|rationale)"
    r"|objectives?|aims?|purpose|(?:materials and )?method(?:s|ology)?|design|setting|patients"
    r"|participants|(?:main |principal )?(?:results|findings|outcomes?)|interventions?|discussion"
    r"|(?P<closing>conclusions?|interpretation)|significance|availability|trial registration)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.?!。][)\"”’]*$|https?://\S+$")
_LIST_ITEM = re.compile(r"[•◦▪∙–-] ?\w|\(?(?:\d|[a-z]|[ivx]+)\) ")
SHORTEST_PROSE, LONGEST_HEADING = 30, 45  # characters


@dataclass
class Block:
    lines: list[Line]
    after: Line | None = None  # what ended it

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def main_line(self) -> Line:
        """The longest of those in the usual size."""
        prose = [line for line in self.lines if len(line.text) > SHORTEST_PROSE] or self.lines
        size = mode(line.size for line in prose)
        return max((line for line in prose if line.size == size), key=lambda line: len(line.text))

    @property
    def is_closed(self) -> bool:
        """By keywords, the introduction or the like."""
        after = self.after.text if self.after else ""
        return bool(FOLLOWS_AN_ABSTRACT.match(after) or INTRODUCTION.match(after))

    @property
    def breaks_off(self) -> bool:
        """In the middle of a sentence, as at the end of a column or a page."""
        return not self.is_closed and not _SENTENCE_END.search(self.lines[-1].text)

    def parts(self) -> list[re.Match[str]]:
        """The labels of a structured abstract."""
        matches = (_PART.match(line.text) for line in self.lines if line.text[0].isupper())
        return [match for match in matches if match and _is_a_label(match)]


def _is_a_label(match: re.Match[str]) -> bool:
    rest = match.string[match.end() :]
    return len(match.string) < LONGEST_HEADING or bool(
        re.match(r"[\w /&]{0,25}[:.]| [A-Z\d]", rest)
    )


def block_from(first: Line, page: list[Line], paragraphs: bool) -> Block:
    """With `paragraphs`, it goes on over gaps for as long as the type stays the same."""
    block = Block([first])
    while (line := line_below(block.lines[-1], page)) and _belongs(line, block, paragraphs):
        block.lines.append(line)
    block.after = line
    block.lines = _with_their_pieces(block.lines, page)
    return block


def _belongs(line: Line, block: Block, paragraphs: bool) -> bool:
    last, main = block.lines[-1], block.main_line
    gap = last.baseline - line.baseline
    is_mid_sentence = not _SENTENCE_END.search(last.text) and line.text[0].islower()
    if FOLLOWS_AN_ABSTRACT.match(line.text) or INTRODUCTION.match(line.text):
        return is_mid_sentence and line.has_the_size_of(main) and gap < 1.5 * line.size
    if continues_a_link(line.text, last.text):  # which may be in smaller type
        return gap < USUAL_LINE_SPACING * main.size
    if _is_the_next_part(line, block):
        return gap < 2 * WIDEST_LINE_SPACING * main.size
    follows_a_lone_label = len(last.text) < LONGEST_HEADING and Block([last]).parts()
    if follows_a_lone_label and not _SENTENCE_END.search(last.text):
        return gap < WIDEST_LINE_SPACING * last.size
    gaps = [a.baseline - b.baseline for a, b in pairwise(block.lines) if a.width > main.width / 2]
    goes_on = not _SENTENCE_END.search(last.text) or _LIST_ITEM.match(line.text)
    is_a_heading = NUMBERED_HEADING.match(line.text) and line.font != main.font
    if (
        paragraphs and goes_on and not is_a_heading and line.size < 1.04 * main.size
    ):  # into a list or a formula
        spacing = min(gaps, default=WIDEST_LINE_SPACING * main.size / WIDEST_GAP)
        is_a_footnote = line.size < 0.95 * main.size and len(line.text.split()) > 5
        return gap < (PARAGRAPH_GAP if is_a_footnote else WIDEST_GAP) * spacing
    if not line.has_the_size_of(main):
        return False
    if not gaps:
        runs_on = last.right > line.right - line.size and not _SENTENCE_END.search(last.text)
        widest = WIDEST_LINE_SPACING if paragraphs or runs_on else USUAL_LINE_SPACING
        return gap < widest * line.size
    spacing = min(gaps[0], median(gaps))
    has_ended = bool(_SENTENCE_END.search(last.text)) and last.right < main.right - main.size
    if gap < PARAGRAPH_GAP * spacing and not has_ended:
        return True
    if not paragraphs and gap >= PARAGRAPH_GAP * spacing:
        return False
    return gap < WIDEST_PARAGRAPH_GAP * spacing and _opens_another_paragraph(line, main)


def _is_the_next_part(line: Line, block: Block) -> bool:
    """After the conclusions, "Methods" is a section of the paper."""
    parts, label = block.parts(), Block([line]).parts()
    if not (parts and label) or label[0]["opening"]:
        return False
    is_over = any(part["closing"] for part in parts)
    is_an_appendix = label[0][0].lower() in ("significance", "availability", "trial registration")
    return is_an_appendix or not is_over


def _opens_another_paragraph(line: Line, main: Line) -> bool:
    is_as_wide = line.left > main.left - main.size and line.right < main.right + 3 * main.size
    reads_as_prose = line.width > 0.75 * main.width or _SENTENCE_END.search(line.text)
    is_numbered = re.match(r"(?:\d|[IVX]+)\.? ", line.text) and line.width < 0.75 * main.width
    return line.font == main.font and is_as_wide and bool(reads_as_prose) and not is_numbered


def _with_their_pieces(lines: list[Line], page: list[Line]) -> list[Line]:
    """A wide gap, as after a label or around a formula, cuts a line in two."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    inside = [line for line in page if line.left >= left and line.right <= right + 1]
    whole = []
    for line in lines:
        level = (o for o in inside if abs(o.baseline - line.baseline) < line.size / 2)
        whole += sorted({line, *level}, key=lambda piece: piece.left)
    return list(dict.fromkeys(whole))
