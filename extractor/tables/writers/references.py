"""A paper as an entry for BibTeX or a reference manager, under the key that --cite uses."""

import re
from collections.abc import Iterator

from anyascii import anyascii

from extractor.authors import name_of
from extractor.markup import plain
from extractor.paper import ENTRY_TYPE
from extractor.records.record import Record
from extractor.tables.wording import title_of
from extractor.tables.writers.latex_text import escaped
from extractor.tables.writers.text import as_text

_PROCEEDINGS = re.compile(
    r"proc(?:eedings|\.)|conference|workshop|symposium|meeting", re.IGNORECASE
)
_UNSAFE_IN_A_LINK = re.compile(r"[\s{}\\]")
_SCRIPT = r"[_^](?:[A-Za-z\d]|\{[A-Za-z\d+/.-]+\})"
# Only what is sure to compile.
_SIMPLE_MATHS = re.compile(
    rf"\$[A-Za-z\d(+=/. -]*(?:{_SCRIPT}(?:[A-Za-z\d()+=/. -]++|(?=\$)))+\$|(?<=\w)\^\d\b"
)
_A_FORMULA = "FORMULAGOESHERE"
_FIELDS_OF = {
    **{"title": ["title"], "authors": ["author"], "doi": ["doi"], "url": ["url"]},
    "year": ["year", "date"],
    "venue": [ENTRY_TYPE, "journal", "journaltitle", "booktitle", "howpublished"],
}
# Styles print a link with these commands, and their own stand-ins fail on an underscore.
_LINKS_WITHOUT_A_PACKAGE = r"""@preamble{"\ifdefined\Url\else\def\url#1{\texttt{\detokenize{#1}}}\fi
  \providecommand{\doi}[1]{doi: \texttt{\detokenize{#1}}}"}

"""


def _one_line(text: object) -> str:
    return " ".join(as_text(str(text or "")).split())


def _bibtex_text(text: object) -> str:
    """BibTeX counts even an escaped brace."""
    code = escaped(_one_line(text))
    return code.replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")


def _bibtex_name(author: str) -> str:
    """pdflatex has Latin letters only, so a name in another script is romanised."""
    if "[U+" in escaped(author):
        author = anyascii(author)
    name = name_of(author)
    if name.given and " and " not in author.lower() and author.count(",") <= 2:
        return _bibtex_text(name)
    return f"{{{_bibtex_text(author.strip(', '))}}}"


def _bibtex_title(record: Record) -> str:
    """With its powers and indices, which plain text loses."""
    if not record["title"] or "title" in record["corrected"]:
        return _bibtex_text(title_of(record))
    formulas = (f"${found.strip('$')}$" for found in _SIMPLE_MATHS.findall(record["title"]))
    code = _bibtex_text(plain(_SIMPLE_MATHS.sub(_A_FORMULA, record["title"])))
    return re.sub(_A_FORMULA, lambda match: next(formulas, match[0]), code)


def _made_fields(record: Record) -> dict[str, str]:
    venue = _bibtex_text(record["venue"])
    kind, venue_field = "article", "journal"
    if _PROCEEDINGS.search(venue):
        kind, venue_field = "inproceedings", "booktitle"
    elif not venue:
        kind, venue_field = "misc", "howpublished"
        venue = record["arxiv"] and f"arXiv:{record['arxiv']}"
    link = "" if record["url"] == f"https://doi.org/{record['doi']}" else record["url"]
    opening = _bibtex_text(" ".join(title_of(record).split()[:3]))
    fields = {
        "author": " and ".join(map(_bibtex_name, record["authors"])),
        "title": f"{{{_bibtex_title(record)}}}",  # so that no style lowers the capitals of a name
        venue_field: venue,
        "year": _bibtex_text(record["year"]),
        "doi": _UNSAFE_IN_A_LINK.sub("", record["doi"]),
        "eprint": record["arxiv"],
        "archiveprefix": record["arxiv"] and "arXiv",
        "url": _UNSAFE_IN_A_LINK.sub("", link),
        "key": "" if record["authors"] else opening,  # stands in for an author
    }
    return {ENTRY_TYPE: kind} | {name: f"{{{value}}}" for name, value in fields.items() if value}


def _fields(record: Record) -> dict[str, str]:
    """The user's own entry goes out as it came in, but for what they corrected here."""
    made, own = _made_fields(record), record["bibtex"]
    if not own:
        return made
    corrected = {name for key in record["corrected"] for name in _FIELDS_OF.get(key, ())}
    kept = {name: value for name, value in own.items() if name not in corrected}
    return kept | {name: value for name, value in made.items() if name in corrected}


def bibtex_file(records: list[Record]) -> Iterator[str]:
    entries = list(map(_fields, records))
    if any(re.search("[_&#]", e.get("doi", "") + e.get("url", "")) for e in entries):
        yield _LINKS_WITHOUT_A_PACKAGE
    for record, fields in zip(records, entries, strict=True):
        lines = "".join(
            f"  {name} = {code},\n" for name, code in fields.items() if name != ENTRY_TYPE
        )
        yield f"@{fields[ENTRY_TYPE]}{{{record['citation_key']},\n{lines}}}\n\n"


def _ris_entry(record: Record) -> str:
    kind = "CPAPER" if _PROCEEDINGS.search(record["venue"]) else "JOUR"
    fields = [
        ("TY", kind if record["venue"] else "GEN"),
        ("ID", record["citation_key"]),
        ("TI", title_of(record)),
        *(("AU", name_of(author)) for author in record["authors"]),
        ("PY", record["year"]),
        ("T2", record["venue"]),
        ("DO", record["doi"]),
        ("UR", record["url"]),
        ("AB", record["abstract"]),
    ]
    lines = [f"{tag}  - {_one_line(value)}" for tag, value in fields if value]
    return "\r\n".join([*lines, "ER  - ", "", ""])


def ris_file(records: list[Record]) -> Iterator[str]:
    return map(_ris_entry, records)


WRITERS = {"bib": bibtex_file, "ris": ris_file}
