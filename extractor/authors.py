"""Authors' names. When a paper is read, each becomes "Roe, Ann" or stays "Ann Roe"."""

import re
from typing import NamedTuple

_INITIALS = r"(?:[^\W\d_a-z]\.? ?-?){1,3}"
_INITIALS_LAST = re.compile(
    rf"(?P<surname>[^,.a-z]{{0,9}}[a-z][^,.]{{0,40}}?) (?P<given>{_INITIALS})"
)
_GOES_WITH_THE_LAST = re.compile(rf"{_INITIALS}|[JS]r\.?")
_PARTICLE = re.compile(r" (?=(?:van|von|de[lnr]?|d[aiu]|dos|l[ae]|te[nr]) )")
_AND_OTHERS = re.compile(r"[,;]? (?:et al\.?|and others)$")
_SUFFIX = re.compile(r" (?:[JS]r\.?|II|III|IV)$")
_ORGANISATION = re.compile(
    r"\b(?:Team|Group|Consortium|Collaborat\w+|Committee|Society|Association|Organi[sz]ation"
    r"|University|Institutes?|Cent(?:er|re)s?|Council|Agency|Department|Foundation|Network"
    r"|Research|Labs?|Inc|Ltd|AI)\b"
)


class Name(NamedTuple):
    """An organisation, or a person with one name, has no `given`."""

    surname: str
    given: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


def name_of(author: str) -> Name:
    if _ORGANISATION.search(author):
        return Name(author)
    if "," in author:
        surname, _, given = author.partition(",")
        suffix = "".join(_SUFFIX.findall(given))
        return Name(surname.strip() + suffix, given.removesuffix(suffix).strip(", "))
    particle = _PARTICLE.search(author)
    cut = particle.start() if particle else _SUFFIX.sub("", author).rfind(" ")
    return Name(author[cut + 1 :], author[: max(cut, 0)])


def as_read(author: str) -> str:
    """Medical databases write "Roe A.B.", which would pass for a person called A.B."""
    return str(_with_initials_last(author) or author)


def _with_initials_last(author: str) -> Name | None:
    match = _INITIALS_LAST.fullmatch(author)
    is_something_else = _ORGANISATION.search(author) or _SUFFIX.search(author)
    if not match or is_something_else or any(map(str.islower, match["given"])):
        return None
    return Name(match["surname"], match["given"])


def split_authors(text: str) -> list[str]:
    """A comma may as well stand inside a name, and "and" inside that of an organisation."""
    text = _AND_OTHERS.sub("", text)
    if ";" in text:
        return text.split(";")
    names = text.split(" and ")
    if len(names) > 1 and 2 * sum(name.count(",") == 1 for name in names) > len(names):
        return names  # as in BibTeX
    names = []
    for piece in re.split(r",? (?:and|&) |, ?", text):
        if names and _GOES_WITH_THE_LAST.fullmatch(piece):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    people = [name for name in names if " " in name and not _ORGANISATION.search(name)]
    are_people = 2 * len(people) > len(names)
    is_one_inverted = len(names) == 2 and (text[0].islower() or _with_initials_last(names[1]))
    if not are_people or (is_one_inverted and not _with_initials_last(names[0])):
        return [text]
    return names
