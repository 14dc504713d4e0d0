"""Telling a file's format by its content, and handing it to its reader."""

import re
import zlib
from pathlib import PurePath
from typing import IO

from extractor.errors import ExtractorError
from extractor.files.decoding import as_text, unpacked
from extractor.sources import spreadsheets, tagged
from extractor.sources.common import Items, NotAPaperListError
from extractor.sources.json_records import read_json
from extractor.sources.text import read_text
from extractor.sources.xml_records import read_xml

_JSON = re.compile(r'\[\s*(?:\{|\]\s*$)|\{\s*["}]')
_XML = re.compile(r"<(?:\?xml|!DOCTYPE|html|feed|rss|collection|volume)\b", re.IGNORECASE)
_BIBTEX = re.compile(r"^[ \t]*@\w+[ \t]*[{(]\s*[^\s,]*\s*[,=]", re.MULTILINE)
_NEEDS_SAVING_AGAIN = {
    r"\A\{\\rtf": "rich text: save it as plain text",
    r"\A1\. (?s:.*)\nPMID: \d+": "PubMed's text for reading: save it in the format named PubMed",
}
_TEXT_ENDINGS = (".txt", ".text", ".md", ".markdown")
_NOT_ABSTRACTS = ("readme", "license", "licence", "changelog", "requirements", "todo")


def read_file(file: IO[bytes], name: str, column: str | None, in_folder: bool) -> Items:
    try:
        file = unpacked(file)
    except (OSError, EOFError, zlib.error) as error:
        raise ExtractorError(f"a damaged gzip file ({error})") from error
    is_zip = file.read(4) == b"PK\x03\x04"
    file.seek(0)
    if is_zip:
        yield from spreadsheets.read_xlsx(file, column)
    else:
        with as_text(file) as stream:
            path = PurePath(name.lower().removesuffix(".gz"))
            yield from _choose_reader(stream, path, column, in_folder)


def _choose_reader(stream: IO[str], path: PurePath, column: str | None, in_folder: bool) -> Items:
    start = stream.read(65536)
    head = start.lstrip("\ufeff \t\n")
    stream.seek(0)
    if not head and len(start) < 65536:
        raise NotAPaperListError("the file is empty")
    if _JSON.match(head) or (path.suffix in (".json", ".jsonl", ".ndjson") and "\n{" in head):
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
    if delimiter := spreadsheets.find_delimiter(head, column, path.suffix not in (".csv", ".tsv")):
        return spreadsheets.read_csv(stream, delimiter, column)
    if _BIBTEX.search(head) or path.suffix == ".bib":
        from extractor.sources.bibtex import read_bibtex

        return read_bibtex(stream)
    if path.suffix in (".csv", ".tsv"):
        return spreadsheets.read_csv(stream, max(",;\t", key=head.partition("\n")[0].count), column)
    if path.suffix in (".json", ".jsonl", ".ndjson"):
        return read_json(stream, column)
    if in_folder and (
        path.suffix not in _TEXT_ENDINGS
        or path.stem in _NOT_ABSTRACTS
        or not re.search(r"\w[.。][\s\w]|\w[.。]$", head)
    ):
        raise NotAPaperListError("not a list of papers")
    return read_text(stream)
