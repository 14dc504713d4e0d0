"""RIS, MEDLINE, Web of Science and EndNote: a tag starts a value, and other lines continue it.

They differ so little that one loop reads all four, and can say on which line a record is.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import IO

from extractor.paper import Paper, doi
from extractor.sources.common import Items, Notice, make_paper
from extractor.sources.streams import lines


@dataclass(frozen=True)
class TaggedFormat:
    first_line: re.Pattern[str]  # of a record
    line: re.Pattern[str]
    tags: dict[str, str]  # for each part of a paper, best first
    author_a_line: bool = False


FORMATS = [
    TaggedFormat(  # RIS
        re.compile(r"^ *TY[ \xa0]{1,2}[-–]\s", re.MULTILINE),
        re.compile(r" *([A-Z][A-Z0-9]) {1,2}[-–](?: |$)(.*)"),
        {
            "id": "ID",
            "title": "TI T1",
            "abstract": "AB N2",
            "authors": "AU A1",
            "year": "PY Y1 DA",
            "venue": "T2 JF JO JA",
            "doi": "DO",
            "url": "UR",
        },
    ),
    TaggedFormat(  # MEDLINE
        re.compile(r"^PMID-\s", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: |$)(.*)"),
        {
            "id": "PMID",
            "title": "TI BTI",
            "abstract": "AB OAB",
            "authors": "FAU AU",
            "year": "DP",
            "venue": "JT TA",
            "doi": "AID LID",
        },
    ),
    TaggedFormat(  # Web of Science
        re.compile(r"^PT[ \xa0][A-Z] *$", re.MULTILINE),
        re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"),
        {"title": "TI", "abstract": "AB", "authors": "AF AU", "year": "PY", "venue": "SO"}
        | {"doi": "DI"},
        author_a_line=True,
    ),
    TaggedFormat(  # EndNote
        re.compile(r"^%0 [A-Z]", re.MULTILINE),
        re.compile(r"%(\S) (.*)"),
        {"title": "T", "abstract": "X", "authors": "A", "year": "D", "venue": "J B"}
        | {"doi": "R", "url": "U"},
    ),
]


def read_tagged(stream: IO[str], form: TaggedFormat) -> Items:
    record: dict[str, list[str]] = defaultdict(list)
    start, tag = 0, ""
    for number, line in enumerate(lines(stream), start=1):
        match = form.line.match(line.rstrip())
        if record and (form.first_line.match(line) or (match and match[1] == "ER")):
            yield _paper(start, record, form)
            record = defaultdict(list)
        if match and match[1] not in ("ER", "FN", "VR", "EF"):
            start, tag = start if record else number, match[1].strip()
            record[tag].append(match[2])
        elif record and not match:
            record[tag][-1] += "\n" + line.strip()
    if record:
        yield _paper(start, record, form)


def _paper(line: int, record: dict[str, list[str]], form: TaggedFormat) -> Paper | Notice:
    found = {
        part: next((record[tag] for tag in tags.split() if tag in record), [""])
        for part, tags in form.tags.items()
    }
    dois = (doi(value.replace("[doi]", "").strip()) for value in found["doi"])
    authors = "\n".join(found["authors"]).split("\n") if form.author_a_line else found["authors"]
    return make_paper(
        f"line {line}",
        {part: values[0] for part, values in found.items()}
        | {"abstract": " ".join(found["abstract"]), "authors": authors}
        | {"doi": next(filter(None, dois), "")},
    )
