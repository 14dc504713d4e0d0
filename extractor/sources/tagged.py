"""RIS, MEDLINE and the like: a tag starts a value, and other lines continue it.

They differ so little that one loop reads them all, and can say on which line a record is.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from extractor.paper import Paper, doi
from extractor.sources.common import Items, Notice, make_paper


@dataclass(frozen=True)
class TaggedFormat:
    mark: re.Pattern[str]  # that only this format has
    line: re.Pattern[str]  # the tag, what separates it from the value, and the value
    first_tag: str
    tags: dict[str, str]  # for each part of a paper, best first
    author_a_line: bool = False


_TAG_AND_A_SPACE = re.compile(r"([A-Z][A-Z0-9])()(?: |$)(.*)")

FORMATS = [
    TaggedFormat(  # RIS
        re.compile(r"^ *(?:TY {1,2}[-–]\s|ER {1,2}[-–] *$)", re.MULTILINE),
        re.compile(r" *([A-Z][A-Z0-9])( {1,2}[-–])(?: |$)(.*)"),
        "TY",
        {"id": "ID", "title": "TI T1", "abstract": "AB N2", "authors": "AU A1", "year": "PY Y1 DA"}
        | {"venue": "T2 JF JO JA", "doi": "DO DI M3 L3", "url": "UR", "pages": "SP"}
        | {"attachments": "L1 L4"},
    ),
    TaggedFormat(  # MEDLINE
        re.compile(r"^PMID-\s", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9 ]{3})(-)(?: |$)(.*)"),
        "PMID",
        {"id": "PMID", "title": "TI BTI", "abstract": "AB OAB", "authors": "FAU AU", "year": "DP"}
        | {"venue": "JT TA", "doi": "AID LID", "pages": "PG", "pmid": "PMID"},
    ),
    TaggedFormat(  # Web of Science
        re.compile(r"^PT [A-Z] *$", re.MULTILINE),
        _TAG_AND_A_SPACE,
        "PT",
        {"title": "TI", "abstract": "AB", "authors": "AF AU", "year": "PY", "venue": "SO"}
        | {"doi": "DI", "pages": "BP"},
        author_a_line=True,
    ),
    TaggedFormat(  # EndNote
        re.compile(r"^%0 [A-Z]", re.MULTILINE),
        re.compile(r"%(\S)( )(.*)"),
        "0",
        {"title": "T", "abstract": "X", "authors": "A", "year": "D", "venue": "J B"}
        | {"doi": "R", "url": "U", "pages": "P", "attachments": ">"},
    ),
    TaggedFormat(  # RefWorks
        re.compile(r"^RT [A-Z][\w ,/]{3,40}\n[A-Z][A-Z0-9] ", re.MULTILINE),
        _TAG_AND_A_SPACE,
        "RT",
        {"title": "T1", "abstract": "AB", "authors": "A1", "year": "YR FD", "venue": "JF JO T2"}
        | {"doi": "DO", "url": "UL LK", "pages": "SP"},
    ),
    TaggedFormat(  # Cochrane Library
        re.compile(r"^Record #\d+ of \d+ *\n+[A-Z]{2,3}: ", re.MULTILINE),
        re.compile(r"(Record(?= #)|[A-Z]{2,3}(?=:))(:?) ?(.*)"),
        "Record",
        {"id": "ID", "title": "TI", "abstract": "AB", "authors": "AU", "year": "YR", "venue": "SO"}
        | {"doi": "DOI", "url": "US", "pages": "PG"},
    ),
]


@dataclass
class _Record:
    line: int = 0
    values: dict[str, list[str]] = field(default_factory=dict)  # by tag

    def all_of(self, tags: str) -> list[str]:
        return [value for tag in tags.split() for value in self.values.get(tag, [])]

    def best_of(self, tags: str) -> list[str]:
        filled = (values for tag in tags.split() if "".join(values := self.all_of(tag)).strip())
        return next(filled, [""])


def read_tagged(text: str, form: TaggedFormat) -> Items:
    for record in _records(text, form):
        # What has neither is a file's header, or a line that a database adds after each record.
        if form.first_tag in record.values or _has_text(record, form):
            yield _paper(record, form)


def _records(text: str, form: TaggedFormat) -> Iterator[_Record]:
    record, tag, spacing = _Record(), "", ""
    abstract_tags = form.tags["abstract"].split()
    known_tags = {form.first_tag, *" ".join(form.tags.values()).split()}
    for number, line in enumerate(text.split("\n"), start=1):
        match = form.line.match(line.rstrip())
        if match and match[1] == "ER" and not match[3]:
            yield record
            record, tag = _Record(), ""
            continue
        # A wrapped line of an abstract may start like a tag: "ER - positive cells".
        if match and tag in abstract_tags and match[1].strip() not in known_tags:
            match = None if match[1] == "ER" or match[2] != spacing else match
        if not match:
            if tag:
                record.values[tag][-1] += "\n" + line.strip()
            continue
        tag, spacing = match[1].strip(), match[2]
        if tag == form.first_tag and (tag in record.values or not _has_begun(record, form)):
            yield record
            record = _Record()
        record.line = record.line or number
        record.values.setdefault(tag, []).append(match[3])
    yield record


def _has_text(record: _Record, form: TaggedFormat) -> bool:
    return bool(record.all_of(form.tags["title"]) or record.all_of(form.tags["abstract"]))


def _has_begun(record: _Record, form: TaggedFormat) -> bool:
    """Some programs sort the tags, so that the one which should be first is not."""
    return _has_text(record, form) or bool(record.all_of(form.tags["authors"]))


def _paper(record: _Record, form: TaggedFormat) -> Paper | Notice:
    found = {part: record.best_of(tags) for part, tags in form.tags.items()}
    dois = map(doi, record.all_of(form.tags["doi"]))
    authors = "\n".join(found["authors"]).split("\n") if form.author_a_line else found["authors"]
    return make_paper(
        f"line {record.line}",
        {part: values[0] for part, values in found.items()}
        | {"abstract": " ".join(found["abstract"]), "authors": authors}
        | {"doi": next(filter(None, dois), "")}
        | {"attachments": "\n".join(record.all_of(form.tags.get("attachments", "")))},
    )
