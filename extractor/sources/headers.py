"""Which column, key or label holds each part of a paper."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from extractor.errors import ExtractorError


class NotAPaperListError(ExtractorError):
    """An error for a file that was named; only a notice for one met in a folder."""


# Whole names, best first, in the form that `header_key` gives.
NAMES = {
    "abstract": "abstract abstractnote abstracttext paperabstract abstracts ab 摘要 resumen résumé "
    "zusammenfassung",
    "id": "id paperid key citationkey arxivid pmid",
    "title": "title documenttitle articletitle papertitle displayname ti 标题 题名 篇名",
    "authors": "authors author authornames authorfullnames au creators creator contributors 作者 "
    "authorshipsauthordisplayname authfullname",
    "year": "year publicationyear py publicationdate published issued date 年 年份 "
    "publishedat produceddatey",
    "venue": "venue journal publicationtitle sourcetitle containertitle booktitle journalref so "
    "journaltitle periodical publicationname conference primarylocationsourcedisplayname",
    "doi": "doi di doiid",
    "arxiv": "arxiv arxivid eprint",
    "pmid": "pmid pubmedid",
    "url": "url link pdflink",
    "collection": "collection",
    "pages": "pages page pagestart startpage firstpage pagination pageinfo bp",
}
NO_COLUMN = "none"
OR_WITHOUT_ABSTRACTS = f"or give --column {NO_COLUMN} --lookup to have them fetched"
# These hold the abstract only where nothing is called one.
STAND_INS = "summary text description"
# In a table, and only where nothing else holds that part.
STAND_INS_IN_A_TABLE = {"title": ("name", "paper"), "venue": ("publication", "source")}
# Words that leave a name's meaning as it is: "Title Primary", but not "Title Screening".
_NEUTRAL = set(
    "article cover dc document en english full item list main name names note notes online "  # noqa: SIM905
    "original paper primary print prism pub publication published string study summary text".split()
)
_SAYS_MORE = ("date", "published", "conference")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def header_key(name: object) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).lower())


def match_names(headers: Sequence[object], column: str | None) -> dict[str, int]:
    """The place of each part among `headers`. `column` names the abstract's."""
    return dict(_matched(tuple(str(header or "") for header in headers), column))


def lists_papers(parts: Collection[str], column: str | None) -> bool:
    """Without an abstract only if the user says so, as its column may just have an odd name."""
    if column == NO_COLUMN:
        return any(part in parts for part in ("title", "doi", "pmid", "arxiv"))
    return "abstract" in parts


def is_a_stand_in(header: str) -> bool:
    return _find(NAMES["abstract"], [header_key(header)], [_words(header)]) is None


def is_surely_a_detail(header: object, part: str) -> bool:
    """Other columns go to the tables too, as they hold more than we take, or something else."""
    key = header_key(header)
    if part == "abstract":
        return True
    return key in NAMES[part].split() and part not in ("pages", "pmid") and key not in _SAYS_MORE


@lru_cache(maxsize=256)
def _matched(headers: tuple[str, ...], column: str | None) -> dict[str, int]:
    keys, words = list(map(header_key, headers)), list(map(_words, headers))
    if {"abstract", "status", "edited", "dropped"} <= set(keys):
        raise NotAPaperListError("it is a table that extractor wrote, not an input")
    found = {part: _find(names, keys, words) for part, names in NAMES.items()}
    found["id"] = _find(NAMES["id"], keys)  # ids must last, so nothing is guessed about them
    if column:
        found["abstract"] = _find(header_key(column), keys)
    elif found["abstract"] is None:
        prefixed = [re.sub("^dc", "", key) for key in keys]  # but not "Full Text" or "Text Notes"
        found["abstract"] = _find(STAND_INS, prefixed)
    return {part: index for part, index in found.items() if index is not None}


def _find(names: str, keys: list[str], words: Sequence[set[str]] = ()) -> int | None:
    """A whole name beats one with more words around it."""
    wanted = names.split()
    for name in wanted:
        if name in keys:
            return keys.index(name)
    fitting = {*wanted, *_NEUTRAL}
    for name in wanted:
        for index, header in enumerate(words):
            if name in header and header <= fitting and not _is_a_venue(header, name):
                return index
    return None


def _is_a_venue(words: set[str], name: str) -> bool:
    return name == "title" and "publication" in words


def _words(header: str) -> set[str]:
    spaced = _WORD_START.sub(" ", _ASIDE.sub(" ", unicodedata.normalize("NFKC", header)))
    return set(re.findall(r"[^\W_]+", spaced.lower()))
