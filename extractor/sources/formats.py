"""Telling a file's format by its content, and handing it to its reader."""

import re
import zlib
from pathlib import PurePath
from typing import IO

from extractor.errors import ExtractorError
from extractor.files.decoding import NotTextError, as_text
from extractor.sources import spreadsheets, tagged
from extractor.sources.common import Input, Items, NotAPaperListError, Notice
from extractor.sources.json_records import read_json
from extractor.sources.streams import unpacked
from extractor.sources.text import read_text
from extractor.sources.xml_records import read_xml

HEAD_CHARACTERS = 65_536
_JSON = re.compile(r'\[\s*(?:\{|\]\s*$)|\{\s*["}]')
_XML = re.compile(r"<(?:\?xml|!DOCTYPE|html|feed|rss|collection|volume)\b", re.IGNORECASE)
_BIBTEX = re.compile(r"^[ \t]*@\w+[ \t]*[{(]\s*[^\s,]*\s*[,=]", re.MULTILINE)
_SENTENCE_END = re.compile(r"\w[.。][\s\w]|\w[.。]$")
_NEEDS_SAVING_AGAIN = {
    r"\A%PDF": "a PDF, not text: save the abstracts as CSV, BibTeX, RIS or plain text",
    r"\A\{\\rtf": "rich text: save it as plain text",
    r"\A1\. (?s:.*)\nPMID: \d+": "PubMed's text for reading: save it in the format named PubMed",
}
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv")
_TEXT_ENDINGS = (".txt", ".text", ".md", ".markdown")
_NOT_ABSTRACTS = ("readme", "license", "licence", "changelog", "requirements", "todo")


def read_file(file: IO[bytes], name: str, given: Input, in_folder: bool) -> Items:
    try:
        file = unpacked(file)
    except (OSError, EOFError, zlib.error) as error:
        raise ExtractorError(f"a damaged gzip file ({error})") from error
    is_zip = file.read(4) == b"PK\x03\x04"
    file.seek(0)
    if is_zip:
        yield from spreadsheets.read_xlsx(file, given.column)
        return

    path = PurePath(name.lower().removesuffix(".gz"))
    try:
        with as_text(file, given.encoding) as stream:
            items = _choose_reader(stream, path, given.column, in_folder)
            encoding = getattr(stream, "encoding", "")
            if not given.encoding and not encoding.startswith("utf"):
                advice = "if letters look wrong, name the right one with --encoding"
                yield Notice(f"the encoding was guessed as {encoding}; {advice}", is_problem=False)
            yield from items
    except NotTextError as error:
        raise NotAPaperListError(str(error)) from None
    except UnicodeError as error:
        raise ExtractorError(f"not in the encoding that --encoding names ({error})") from None


def _choose_reader(stream: IO[str], path: PurePath, column: str | None, in_folder: bool) -> Items:
    start = stream.read(HEAD_CHARACTERS)
    head = start.lstrip("\ufeff \t\n")
    stream.seek(0)
    if not head and len(start) < HEAD_CHARACTERS:
        raise NotAPaperListError("the file is empty")
    if _JSON.match(head) or (path.suffix in _JSON_ENDINGS and "\n{" in head):
        return read_json(stream, column)
    if _XML.match(head):
        stream.read(len(start) - len(head))  # XML allows nothing before its declaration
        return read_xml(stream)
    for form in tagged.FORMATS:
        if form.first_line.search(head):
            return tagged.read_tagged(stream, form)
    for mark, advice in _NEEDS_SAVING_AGAIN.items():
        if re.search(mark, head):
            raise NotAPaperListError(advice)
    is_named_a_table = path.suffix in _TABLE_ENDINGS
    if delimiter := spreadsheets.find_delimiter(head, column, may_be_prose=not is_named_a_table):
        return spreadsheets.read_csv(stream, delimiter, column)
    if _BIBTEX.search(head) or path.suffix == ".bib":
        from extractor.sources.bibtex import read_bibtex

        return read_bibtex(stream)
    if is_named_a_table:
        first_line = head.partition("\n")[0]
        return spreadsheets.read_csv(stream, max(",;\t", key=first_line.count), column)
    if path.suffix in _JSON_ENDINGS:
        return read_json(stream, column)
    if in_folder and not _may_hold_abstracts(path, head):
        raise NotAPaperListError("not a list of papers")
    return read_text(stream)


def _may_hold_abstracts(path: PurePath, head: str) -> bool:
    is_named_as_text = path.suffix in _TEXT_ENDINGS and path.stem not in _NOT_ABSTRACTS
    return is_named_as_text and bool(_SENTENCE_END.search(head))
