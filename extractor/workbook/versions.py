"""Someone who goes on working in their own file, and sends or saves it again.

Every version is compared with the same snapshot, so a later one does not show that its author knew
the earlier. Taking two people's files for one would lose edits, so that needs evidence.
"""

import re
from dataclasses import replace

from extractor.edits.editor import Signature
from extractor.edits.events import Edit, Event, Place, Undo, ids_of
from extractor.edits.log import Log

# What spreadsheet programs and computers are called until someone changes it.
_NOBODYS_NAME = re.compile(
    r"|author|owner|guest|admin\w*|pc|dell|hp|lenovo|asus|acer|.*(?:microsoft|windows|office).*"
    r"|.*(?:\buser|benutzer|utilisateur|usu[aá]rio|utente|用户|ユーザー|사용자|пользователь).*",
    re.IGNORECASE,
)

Version = dict[Place, list[Edit]]  # all that a file has said of each cell


def is_a_persons_name(author: str) -> bool:
    return not _NOBODYS_NAME.fullmatch(author)


def as_a_version(
    edits: list[Edit], signature: Signature, log: Log, is_one_person: bool
) -> list[Event]:
    """What is news in a file. `is_one_person` says that any earlier version was theirs."""
    if any(event.copy.endswith(signature.version) for event in log.events):
        return []  # this very file was read before
    now = {edit.place: edit for edit in edits}
    line, earlier = signature.version, Version()
    for name, version in _versions(log, signature).items():
        if is_one_person or _goes_on_from(version, now):
            line, earlier = name, version
    copy = f"{signature.copy} {line} {signature.version}"

    events: list[Event] = []
    for edit in edits:
        before = earlier.get(edit.place, [])
        if not (before and before[-1].agrees_with(edit)):
            over = tuple(sorted({*edit.over, *ids_of(before)}))
            events.append(replace(edit, over=over, copy=copy))
    # A row that they added stays once someone else has worked on it.
    theirs = {edit.id for cell in earlier.values() for edit in cell}
    others = (e for paper in {p.paper for p in earlier} for e in log.edits_to(paper))
    adopted = {e.place.row for e in others if e.id not in theirs and e.anchor and e.anchor.is_added}
    gone = [cell for p, cell in earlier.items() if p not in now and p.row not in adopted]
    if undoes := tuple(edit.id for cell in gone for edit in cell):
        by, at = signature.by, signature.at
        events.append(Undo(id=signature.version, by=by, at=at, undoes=undoes, copy=copy))
    return events


def _versions(log: Log, signature: Signature) -> dict[str, Version]:
    """The earlier files that had the same snapshot, author and name, by the first of each line."""
    lines: dict[str, list[Event]] = {}
    for event in log.events:
        if event.copy.startswith(f"{signature.copy} "):
            lines.setdefault(event.copy.split()[1], []).append(event)
    versions: dict[str, Version] = {}
    for name, events in lines.items():
        if all(event.at <= signature.at for event in events):
            undone = {name for e in events if isinstance(e, Undo) for name in e.undoes}
            versions[name] = {}
            for edit in (e for e in events if isinstance(e, Edit) and e.id not in undone):
                versions[name].setdefault(edit.place, []).append(edit)
    return versions


def _goes_on_from(earlier: Version, now: dict[Place, Edit]) -> bool:
    """With no name to go by, it must repeat most of the earlier one's edits."""
    shared = earlier.keys() & now.keys()
    return 2 * sum(earlier[place][-1].agrees_with(now[place]) for place in shared) > len(earlier)
