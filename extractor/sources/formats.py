"""The formats, in the order in which they are tried. What fits none is refused."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from extractor.errors import ExtractorError
from extractor.files.decoding import NotTextError, decode, encoding_of
from extractor.files.limits import check_unpacked_size, check_workbook_size
from extractor.sources import delimited, labels, tagged, title_lists, workbooks
from extractor.sources.common import Input, Items, Notice
from extractor.sources.headers import NotAPaperListError
from extractor.sources.json_records import read_json
from extractor.sources.text import is_prose, read_text
from extractor.sources.xml_records import is_xml, read_xml

HEAD_CHARACTERS = 65_536
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_TABLE_ENDINGS = (".csv", ".tsv")
_TEXT_ENDINGS = (".txt", ".text", ".md", ".markdown")
_NOT_ABSTRACTS = ("readme", "license", "licence", "changelog", "requirements", "todo")
_USUAL = "CSV, XLSX, BibTeX, RIS, JSON or plain text"


@dataclass(frozen=True)
class Text:
    content: str
    head: str  # its start, from the first character that shows
    path: PurePath  # in lower case
    column: str | None
    in_folder: bool

    @cached_property
    def delimiter(self) -> str | None:
        may_be_prose = self.path.suffix not in _TABLE_ENDINGS
        return delimited.find_delimiter(self.head, self.column, may_be_prose)


class Format(NamedTuple):
    name: str
    fits: Callable[[Text], object]
    read: Callable[[Text], Items] | str  # or the advice with which it is refused


def _holds(pattern: str) -> Callable[[Text], object]:
    return partial(_search, re.compile(pattern, re.MULTILINE))


def _search(pattern: re.Pattern[str], text: Text) -> object:
    return pattern.search(text.head)


def _named(*endings: str) -> Callable[[Text], bool]:
    return lambda text: text.path.suffix in endings


def _is_json_lines_with_a_broken_start(text: Text) -> bool:
    return text.path.suffix in _JSON_ENDINGS and "\n{" in text.head


def _is_another_file_in_a_folder(text: Text) -> bool:
    is_named_as_text = text.path.suffix in _TEXT_ENDINGS and text.path.stem not in _NOT_ABSTRACTS
    return text.in_folder and not is_named_as_text


def _json(text: Text) -> Items:
    return read_json(text.content, text.column)


def _csv(text: Text) -> Items:
    commonest = max(",;\t", key=text.head.partition("\n")[0].count)
    return delimited.read_csv(text.content, text.delimiter or commonest, text.column)


def _markdown_table(text: Text) -> Items:
    return delimited.read_markdown_table(text.content, text.column)


def _bibtex(text: Text) -> Items:
    from extractor.sources.bibtex import read_bibtex

    return read_bibtex(text.content)


def _tagged(form: tagged.TaggedFormat) -> Format:
    return Format(
        form.name, partial(_search, form.mark), lambda text: tagged.read_tagged(text.content, form)
    )


TEXT_FORMATS = [
    # Recognised by how they start.
    Format("rich text", _holds(r"\A\{\\rtf"), "save it as plain text"),
    Format("JSON", _holds(r'\A(?:\[\s*(?:\{|"[^\n]*"\s*[,\]]|\]\s*\Z)|\{\s*["}])'), _json),
    Format("JSON Lines", _is_json_lines_with_a_broken_start, _json),
    Format("XML", lambda text: is_xml(text.head), lambda text: read_xml(text.content)),
    # Recognised by their lines.
    *map(_tagged, tagged.FORMATS),
    Format(
        "PubMed's text for reading",
        _holds(r"\A(?:\d+[.:] |(?s:.*?)^Author information:)(?s:.*?)^PMID: \d+"),
        "save it in the format named PubMed",
    ),
    Format("Markdown table", lambda text: delimited.is_markdown_table(text.head), _markdown_table),
    Format("CSV", lambda text: text.delimiter, _csv),
    Format("BibTeX", _holds(r"^[ \t]*@\w+[ \t]*[{(]\s*[^\s,]*\s*[,=]"), _bibtex),
    # Recognised by their names, so that their readers can say what is wrong with them.
    Format("BibTeX", _named(".bib"), _bibtex),
    Format("CSV", _named(*_TABLE_ENDINGS), _csv),
    Format("JSON", _named(*_JSON_ENDINGS), _json),
    # Text for people.
    Format("not a list of papers", _is_another_file_in_a_folder, ""),
    Format("a LaTeX document", _holds(r"^\\documentclass"), "give its .bib file instead"),
    Format(
        "text with labelled fields, such as a database's export",
        lambda text: labels.is_an_export(text.head),
        "export it as RIS or CSV",
    ),
    Format(
        "a list of references, with no abstracts",
        lambda text: labels.is_a_bibliography(text.head),
        "export it as BibTeX, RIS or CSV",
    ),
    Format(
        "a table with no abstract column",
        lambda text: delimited.has_tabs_throughout(text.head),
        "give it a header row, or name the column with --column",
    ),
    Format(
        "titles or DOIs",
        lambda text: title_lists.is_a_list(text.head),
        lambda text: title_lists.read_list(text.content),
    ),
    Format("abstracts", lambda text: is_prose(text.head), lambda text: read_text(text.content)),
]

_GZIP, _ZIP, _OFFICE_97 = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORD = "a Word document: save it as plain text, or its table as XLSX"
_PARQUET = "a Parquet file: save it as CSV or JSON Lines, or pass a DataFrame to extractor.run"


def read_file(content: bytes, name: str, given: Input, in_folder: bool) -> Items:
    if content.startswith(_GZIP):
        content = _unpacked(content)
    is_named_pdf = name.lower().endswith(".pdf")  # also if it is the web page that asked to log in
    if content[:1024].lstrip().startswith(b"%PDF-") or is_named_pdf:
        from extractor.sources.pdf.read import read_pdf

        return read_pdf(content, name)
    if content.startswith(b"PAR1"):
        raise NotAPaperListError(_PARQUET)
    if content.startswith(_ZIP):
        return _read_zip(content, given.column)
    if content.startswith(_OFFICE_97):
        return _read_office_97(content, given.column)
    return _read_text(content, PurePath(name.lower().removesuffix(".gz")), given, in_folder)


def _unpacked(packed: bytes) -> bytes:
    file, content = gzip.GzipFile(fileobj=io.BytesIO(packed)), io.BytesIO()
    try:
        while content.write(file.read(io.DEFAULT_BUFFER_SIZE)):
            check_unpacked_size(content.tell(), len(packed))
    except (OSError, EOFError, zlib.error) as error:
        raise ExtractorError(f"a damaged gzip file ({error})") from error
    return content.getvalue()


def _read_zip(content: bytes, column: str | None) -> Items:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = archive.namelist()
        kind = archive.open("mimetype").read(100) if "mimetype" in names else b""
        is_xlsx = any(name.startswith("xl/") for name in names)
        is_ods = kind.endswith(b"opendocument.spreadsheet")
        if is_xlsx or is_ods:
            check_workbook_size(archive)
    except (zipfile.BadZipFile, zlib.error, SyntaxError, ValueError) as error:
        raise workbooks.damaged(error) from error
    if is_xlsx:
        return workbooks.read_workbook(workbooks.xlsx_sheets(content), column)
    if is_ods:
        return workbooks.read_workbook(workbooks.xls_or_ods_sheets(content), column)
    if any(name.startswith("word/") for name in names):
        raise NotAPaperListError(_WORD)
    raise NotAPaperListError(f"an archive or document: unpack it, or save it as {_USUAL}")


def _read_office_97(content: bytes, column: str | None) -> Items:
    if "WordDocument".encode("utf-16-le") in content:
        raise NotAPaperListError(_WORD)
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise NotAPaperListError("protected by a password: save a copy without one")
    return workbooks.read_workbook(workbooks.xls_or_ods_sheets(content), column)


def _read_text(content: bytes, path: PurePath, given: Input, in_folder: bool) -> Items:
    try:
        encoding = given.encoding or encoding_of(content)
        # Not in `decode`, as the hard spaces of a prompt are part of the cache key.
        text = decode(content, encoding).replace("\xa0", " ")
    except NotTextError as error:
        raise NotAPaperListError(str(error)) from None
    except UnicodeError as error:
        raise ExtractorError(f"not in the encoding that --encoding names ({error})") from None
    head = text.lstrip(" \t\n")[:HEAD_CHARACTERS]
    if not head:
        raise NotAPaperListError("the file is empty")
    items = _reader_for(Text(text, head, path, given.column, in_folder))
    if given.encoding or encoding.startswith(("utf", "ascii")):
        return items
    advice = "if letters look wrong, name the right one with --encoding"
    guess = Notice(f"the encoding was guessed as {encoding}; {advice}", is_problem=False)
    return chain([guess], items)


def _reader_for(text: Text) -> Items:
    for name, fits, read in TEXT_FORMATS:
        if not fits(text):
            continue
        if isinstance(read, str):
            raise NotAPaperListError(f"{name}: {read}" if read else name)
        return read(text)
    raise NotAPaperListError(f"neither abstracts nor a known format: save the papers as {_USUAL}")
