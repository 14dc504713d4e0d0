"""The formats, in the order in which they are tried. What fits none is refused."""

import gzip
import io
import re
import zipfile
import zlib
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

from extractor.errors import ExtractorError
from extractor.files.decoding import NotTextError, decode, encoding_of
from extractor.files.limits import check_unpacked_size, check_workbook_size
from extractor.paper import Paper, content_digest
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
_JSON_START = re.compile(r'\[\s*(?:\{|"[^\n]*"\s*[,\]]|\]\s*\Z)|\{\s*["}]')
_PUBMED_TEXT = re.compile(r"(?:\d+[.:] |.*?^Author information:).*?^PMID: \d+", re.M | re.S)
_BIBTEX_ENTRY = re.compile(
    r"^[ \t]*@\w+[ \t]*[{(]\s*+(?:[^\s,]*\s*[,=]|[^,=\n]*,\s*\w+\s*=)", re.MULTILINE
)

_GZIP, _ZIP, _OFFICE_97 = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORD = "it is a Word document; save it as plain text, or its table as XLSX"
_PARQUET = "it is a Parquet file; save it as CSV or JSON Lines, or give extractor.run a DataFrame"


def read_file(content: bytes, name: str, given: Input, in_folder: bool) -> Items:
    if content.startswith(_GZIP):
        content = _unpacked(content)
    is_named_pdf = name.lower().endswith(".pdf")  # also if it is the web page that asked to log in
    if content[:1024].lstrip().startswith(b"%PDF-") or is_named_pdf:
        return _read_pdf(content, name)
    if content.startswith(b"PAR1"):
        raise NotAPaperListError(_PARQUET)
    if content.startswith(_ZIP):
        return _read_zip(content, given.column)
    if content.startswith(_OFFICE_97):
        return _read_office_97(content, given.column)
    return _read_text(content, PurePath(name.lower().removesuffix(".gz")), given, in_folder)


def _read_pdf(content: bytes, name: str) -> Items:
    from extractor.sources.pdf.worker import in_a_worker

    item = in_a_worker("front_matter", content, PurePath(name).stem)
    yield replace(item, pdf_digest=content_digest(content)) if isinstance(item, Paper) else item


def _unpacked(packed: bytes) -> bytes:
    file, content = gzip.GzipFile(fileobj=io.BytesIO(packed)), io.BytesIO()
    try:
        while content.write(file.read(io.DEFAULT_BUFFER_SIZE)):
            check_unpacked_size(content.tell(), len(packed))
    except (OSError, EOFError, zlib.error) as error:
        raise ExtractorError(f"it is a damaged gzip file ({error})") from error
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
    raise NotAPaperListError(f"it is an archive or document; unpack it, or save it as {_USUAL}")


def _read_office_97(content: bytes, column: str | None) -> Items:
    if "WordDocument".encode("utf-16-le") in content:
        raise NotAPaperListError(_WORD)
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise NotAPaperListError("it is protected by a password; save a copy without one")
    return workbooks.read_workbook(workbooks.xls_or_ods_sheets(content), column)


def _read_text(content: bytes, path: PurePath, given: Input, in_folder: bool) -> Items:
    try:
        encoding = given.encoding or encoding_of(content)
        # Not in `decode`, as the hard spaces of a prompt are part of the cache key.
        text = decode(content, encoding).replace("\xa0", " ")
    except NotTextError as error:
        raise NotAPaperListError(str(error)) from None
    except UnicodeError as error:
        raise ExtractorError(f"it is not in the encoding given by --encoding ({error})") from None
    items = _read_by_format(text, path, given.column, in_folder)
    if given.encoding or encoding.startswith(("utf", "ascii")):
        return items
    advice = "if letters look wrong, name the right one with --encoding"
    guess = Notice(f"the encoding was guessed as {encoding}; {advice}", is_problem=False)
    return chain([guess], items)


def _read_by_format(text: str, path: PurePath, column: str | None, in_folder: bool) -> Items:
    """`path` is in lower case."""
    head = text.lstrip(" \t\n")[:HEAD_CHARACTERS]
    if not head:
        raise NotAPaperListError("the file is empty")

    # Recognised by how they start.
    if head.startswith(r"{\rtf"):
        raise NotAPaperListError("it is rich text; save it as plain text")
    is_json_lines = path.suffix in _JSON_ENDINGS and "\n{" in head  # whose first may be broken
    if _JSON_START.match(head) or is_json_lines:
        return read_json(text, column)
    if is_xml(head):
        return read_xml(text)

    # Recognised by their lines. A file's name comes last, so its reader can say what is wrong.
    for form in tagged.FORMATS:
        if form.mark.search(head):
            return tagged.read_tagged(text, form)
    if _PUBMED_TEXT.match(head):
        raise NotAPaperListError("it is PubMed's display text; save it in the PubMed format")
    if delimited.is_markdown_table(head):
        return delimited.read_markdown_table(text, column)
    is_named_table = path.suffix in _TABLE_ENDINGS
    if delimiter := delimited.find_delimiter(head, column, may_be_prose=not is_named_table):
        return delimited.read_csv(text, delimiter, column)
    if _BIBTEX_ENTRY.search(head) or path.suffix == ".bib":
        from extractor.sources.bibtex import read_bibtex

        return read_bibtex(text)
    if is_named_table:
        commonest = max(",;\t", key=head.partition("\n")[0].count)
        return delimited.read_csv(text, commonest, column)
    if path.suffix in _JSON_ENDINGS:
        return read_json(text, column)

    # Text for people.
    if in_folder and (path.suffix not in _TEXT_ENDINGS or path.stem in _NOT_ABSTRACTS):
        raise NotAPaperListError("it is not a list of papers")
    _refuse_other_documents(head)
    if title_lists.is_a_list(head):
        return title_lists.read_list(text)
    if is_prose(head):
        return read_text(text)
    raise NotAPaperListError(f"it has neither abstracts nor a known format; save it as {_USUAL}")


def _refuse_other_documents(head: str) -> None:
    if re.search(r"^\\documentclass", head, re.MULTILINE):
        raise NotAPaperListError("it is a LaTeX document; give its .bib file instead")
    if labels.is_an_export(head):
        raise NotAPaperListError(
            "it has labelled fields, like a database's text export; export it as RIS or CSV"
        )
    if labels.is_a_bibliography(head):
        raise NotAPaperListError(
            "it is a list of references with no abstracts; export it as BibTeX, RIS or CSV"
        )
    if delimited.has_tabs_throughout(head):
        raise NotAPaperListError(
            "it is a table with no abstract column; add a header row, or use --column"
        )
