"""A paper as an entry for BibTeX or a reference manager, under the key that --cite uses."""

import re

from extractor.records.record import Record
from extractor.tables.wording import title_of
from extractor.tables.writers.latex_text import escaped
from extractor.tables.writers.text import as_text

_PROCEEDINGS = re.compile(
    r"proc(?:eedings|\.)|conference|workshop|symposium|meeting", re.IGNORECASE
)
_UNSAFE_IN_A_LINK = re.compile(r"[\s{}\\]")


def _one_line(text: object) -> str:
    return " ".join(as_text(str(text or "")).split())


def _bibtex_text(text: object) -> str:
    """BibTeX counts even an escaped brace."""
    code = escaped(_one_line(text))
    return code.replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")


def _bibtex_name(author: str) -> str:
    is_one_whole = " and " in author.lower() or author.count(",") > 2
    return f"{{{_bibtex_text(author)}}}" if is_one_whole else _bibtex_text(author.strip(", "))


def bibtex_entry(record: Record) -> str:
    venue = _bibtex_text(record["venue"])
    kind, venue_field = "article", "journal"
    if _PROCEEDINGS.search(venue):
        kind, venue_field = "inproceedings", "booktitle"
    elif not venue:
        kind, venue_field = "misc", "howpublished"
        venue = record["arxiv"] and f"arXiv:{record['arxiv']}"
    title = _bibtex_text(title_of(record))
    fields = {
        "author": " and ".join(map(_bibtex_name, record["authors"])),
        "title": f"{{{title}}}",  # so that no style lowers the capitals of a name
        venue_field: venue,
        "year": _bibtex_text(record["year"]),
        "doi": _UNSAFE_IN_A_LINK.sub("", record["doi"]),
        "eprint": record["arxiv"],
        "archiveprefix": record["arxiv"] and "arXiv",
        "url": _UNSAFE_IN_A_LINK.sub("", record["url"]),
        "key": "" if record["authors"] else " ".join(title.split()[:3]),  # stands in for an author
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{record['citation_key']},\n{lines}}}\n\n"


def ris_entry(record: Record) -> str:
    kind = "CPAPER" if _PROCEEDINGS.search(record["venue"]) else "JOUR"
    fields = [
        ("TY", kind if record["venue"] else "GEN"),
        ("ID", record["citation_key"]),
        ("TI", title_of(record)),
        *(("AU", author) for author in record["authors"]),
        ("PY", record["year"]),
        ("T2", record["venue"]),
        ("DO", record["doi"]),
        ("UR", record["url"]),
        ("AB", record["abstract"]),
    ]
    lines = [f"{tag}  - {_one_line(value)}" for tag, value in fields if value]
    return "\r\n".join([*lines, "ER  - ", "", ""])


WRITERS = {"bib": bibtex_entry, "ris": ris_entry}
