"""From a PDF's pages to the tables of its main text."""

import re
from collections.abc import Iterable

from extractor.errors import ExtractorError
from extractor.grid import Grid, PaperTables
from extractor.sources.pdf.glyphs import NO_TEXT, Page
from extractor.sources.pdf.tables.captions import CAPTION
from extractor.sources.pdf.tables.grids import grids_in
from extractor.sources.pdf.tables.regions import Layout
from extractor.sources.pdf.tables.running_text import RunningText

_REFERENCES = re.compile(
    r"^(?:[\dIVX]{1,4}\.? )?(?:References|R ?EFERENCES|Bibliography|Literature Cited)\W*$",
    re.MULTILINE,
)
_APPENDIX = re.compile(
    r"^(?:[A-Z]\.? )?(?:Appendi(?:x|ces)|A ?PPENDI(?:X|CES)|Supplementary Materials?) *$",
    re.MULTILINE,
)
_LETTERED_SECTION = re.compile(
    r"^(?:Appendix |APPENDIX )?A[.:]? (?:[A-Z][\w-]+ ?){1,4}$", re.MULTILINE
)
_CONCLUSION = re.compile(r"^[\dIVX. ]*(?:\w+,? and )?(?:Conclu|C ?ONCLU)[\w ]*$", re.MULTILINE)
FEWEST_WORDS = 30
FIRST_PAGE_THAT_MAY_END_IT = 3  # a list of contents names the references too


def read_tables(pages: Iterable[Page]) -> PaperTables:
    grids: list[Grid] = []
    main_text = ""
    for number, page in enumerate(pages, start=1):
        text = page.text()
        is_early = number < FIRST_PAGE_THAT_MAY_END_IT
        references = None if is_early else _REFERENCES.search(text)
        appendix = None if is_early else _appendix_in(text, main_text)
        in_the_appendix = CAPTION.findall(text, appendix.start()) if appendix else []
        if CAPTION.search(text):
            grids += [
                grid for grid in _grids_on(page, number) if grid.number not in in_the_appendix
            ]
        text = text[: appendix.start()] if appendix else text
        main_text += (text[: references.start()] if references else text) + "\n"
        if references or appendix:
            break
    if len(main_text.split()) < FEWEST_WORDS:
        raise ExtractorError(NO_TEXT)
    return RunningText(main_text).around(grids)


def _appendix_in(text: str, before: str) -> re.Match[str] | None:
    """Before the conclusion, a section with a letter is a part of a numbered one."""
    if conclusion := _CONCLUSION.search(before + text):
        start = max(0, conclusion.end() - len(before))
        return _APPENDIX.search(text, start) or _LETTERED_SECTION.search(text, start)
    return _APPENDIX.search(text)


def _grids_on(page: Page, number: int) -> list[Grid]:
    grids = []
    for caption, regions in Layout(page).tables().items():
        unread = Grid(caption.number, number, caption.text, turn=page.turn)
        grids += [grid for region in regions for grid in grids_in(region, unread)] or [unread]
    return grids
