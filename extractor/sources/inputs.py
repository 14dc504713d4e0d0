"""From what the user named to the papers in it."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from extractor.errors import ExtractorError
from extractor.options import Listener, Options
from extractor.paper import Paper, arxiv_id, doi, is_a_pdf
from extractor.sources.common import (
    ARXIV,
    DOI,
    OPENALEX,
    ROWS,
    STDIN,
    Input,
    Items,
    Notice,
    clean,
    make_paper,
)
from extractor.sources.formats import read_file
from extractor.sources.headers import NotAPaperListError

IDS_A_REQUEST = 200
_STARTS_AS_A_DOI = re.compile(r"doi:|(?:https?://)?(?:dx\.)?doi\.org/|10\.", re.IGNORECASE)


def source_name(typed: str | Path) -> str:
    text = str(typed)
    if text in (STDIN, ROWS):
        return text
    if not os.path.exists(text):
        for service in (ARXIV, OPENALEX):
            if text.lower().startswith(service):
                return service + text[len(service) :].strip()
        if bare := arxiv_id(text):
            return ARXIV + bare
        if _STARTS_AS_A_DOI.match(text) and doi(text):
            return DOI + doi(text)
    return os.path.realpath(os.path.expanduser(text))


def parse_inputs(typed: list[str], options: Options) -> list[Input]:
    sources = list(dict.fromkeys(map(source_name, typed)))
    if options.since and not any(Input(source).is_remote for source in sources):
        raise ExtractorError("--since needs a query, such as arxiv:cat:cs.CL.")
    # Ids go in one request, as arXiv allows only one every three seconds.
    ids = [s.removeprefix(ARXIV) for s in sources if s.startswith(ARXIV) and arxiv_id(s)]
    sources = [source for source in sources if not arxiv_id(source)]
    for start in range(0, len(ids), IDS_A_REQUEST):
        sources.append(ARXIV + ",".join(ids[start : start + IDS_A_REQUEST]))

    day, encoding = parse_date(options.since, "--since"), _parse_encoding(options.encoding)
    return [
        Input(source, since=day)
        if Input(source).is_remote
        else Input(source, options.column, encoding=encoding)
        for source in sources
    ]


def _parse_encoding(name: str | None) -> str | None:
    if not name:
        return None
    try:
        "".encode(name)  # unlike a look-up, this also refuses codecs such as base64
    except LookupError:
        raise ExtractorError(
            f"There is no encoding '{name}'. Try utf-8, cp1252, cp1251, gbk and shift_jis."
        ) from None
    return name


def parse_date(text: str | None, flag: str) -> str | None:
    try:
        return date.fromisoformat(text).isoformat() if text else None
    except ValueError:
        raise ExtractorError(f"{flag} takes a date such as 2026-01-31, not '{text}'.") from None


class Part(NamedTuple):
    """A file, a query or standard input. Nothing is read until `items` is."""

    source: str
    items: Items
    given: Input  # that it is, or lies in


def parts_of(given: Input, is_one_of_many: bool = False) -> Iterator[Part]:
    """Their items are papers, and notices of what was not read. Raises where nothing could be."""
    source = given.source
    if is_one_of_many and is_a_pdf(source) and os.path.isfile(source):  # as from papers/*.pdf
        yield Part(source, _read_one_of_many(Path(source), given), given)
    elif not os.path.isdir(source):
        yield Part(source, _labelled(_read_one(given), source), given)
    elif is_workspace(Path(source)):
        raise ExtractorError(f"{shown(source)} is a workspace, not an input: name it with -w.")
    else:
        for path in _files_in(Path(source)):
            yield Part(str(path), _read_one_of_many(path, given), given)


def with_pdfs_read_ahead(parts: list[Part], listener: Listener) -> Iterator[Part]:
    """In the same order. PDFs are slow, so they are read on all cores."""
    pdfs = [part for part in parts if is_a_pdf(part.source)]
    if len(pdfs) < 2:
        yield from parts
        return
    from extractor.sources.pdf.worker import side_by_side

    read = enumerate(side_by_side(list, (part.items for part in pdfs)), start=1)
    for part in parts:
        if is_a_pdf(part.source):
            done, items = next(read)
            listener.progress(done, len(pdfs), None)
            yield part._replace(items=iter(items))
        else:
            yield part


def _read_one(given: Input) -> Items:
    source = given.source
    if given.is_remote:
        from extractor.sources.remote import arxiv, openalex

        read = arxiv.read_arxiv if source.startswith(ARXIV) else openalex.read_openalex
        yield from read(source.partition(":")[2], given.since, given.read_on)
    elif source.startswith(DOI):
        yield make_paper(source, {"doi": source})
    elif source == STDIN:
        yield from read_file(sys.stdin.buffer.read(), "", given, in_folder=False)
    else:
        yield from _read_path(Path(source), given, in_folder=False)


def _read_one_of_many(path: Path, given: Input) -> Items:
    try:
        yield from _labelled(_read_path(path, given, in_folder=True), str(path))
    except NotAPaperListError as error:
        yield Notice(f"skipped {error}", is_problem=False)
    except ExtractorError as error:
        yield Notice(str(error))


def shown(source: str) -> str:
    """A source as short as it can be typed from here."""
    if source == STDIN:
        return "standard input"
    return clean(source.removeprefix(os.getcwd() + os.sep))


def _labelled(items: Items, source: str) -> Items:
    """Name the source on every paper and message. An error midway keeps what came before it."""
    count = lost_pdfs = 0
    try:
        for item in items:
            count += 1
            if isinstance(item, Paper):
                names_a_pdf = ".pdf" in item.pdf.lower() and not item.pdf.startswith("http")
                item.source, item.pdf = source, _pdf_of(item, source)
                lost_pdfs += names_a_pdf and not item.pdf
                yield item
            else:
                yield replace(item, message=f"{shown(source)}: {item.message}")
    except (ExtractorError, OSError) as error:
        message = f"{shown(source)}: {getattr(error, 'strerror', None) or error}"
        if not count:
            kind = type(error) if isinstance(error, NotAPaperListError) else ExtractorError
            raise kind(message) from error
        yield Notice(f"{message}; the rest was not read")
    else:
        if not count:
            yield Notice(f"{shown(source)}: it contains no papers", is_problem=False)
        if lost_pdfs:
            message = f"entries whose attached PDF was not found: {lost_pdfs:,}"
            yield Notice(f"{shown(source)}: {message}", is_problem=False)


def _pdf_of(paper: Paper, source: str) -> str:
    if paper.pdf_digest:
        return source if os.path.isfile(source) else ""
    if not paper.pdf.strip(";"):
        return ""
    from extractor.sources.attachments import attached_pdf

    return attached_pdf(paper.pdf, source)


def _read_path(path: Path, given: Input, in_folder: bool) -> Items:
    if not path.exists():
        raise ExtractorError("no such file or folder")
    if in_folder and not path.is_file():
        raise NotAPaperListError("not a regular file")
    yield from read_file(path.read_bytes(), path.name, given, in_folder)


def is_workspace(folder: Path) -> bool:
    for path in (folder / "library.jsonl", folder / "cache.jsonl"):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(10) == b'{"format":':
                    return True
    return (folder / "library.jsonl").exists() and (folder / "aliases.txt").exists()  # an empty one


def _files_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files, Office's lock files, or any workspace."""
    if is_workspace(folder):
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _files_in(path)
