"""The log of events. It only grows, and any two copies of it can be merged."""

import getpass
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import cast

from extractor.edits.events import Edit, Event, Place, Undo


class Log:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events: list[Event] = []
        self.undos: list[Undo] = []
        self.undone: set[str] = set()
        self.position: dict[str, int] = {}  # by id
        self._by_paper: dict[str, list[Edit]] = {}
        self.add(events)

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.id in self.position:
                continue
            self.position[event.id] = len(self.events)
            self.events.append(event)
            if isinstance(event, Undo):
                self.undos.append(event)
            elif isinstance(event, Edit):
                self._by_paper.setdefault(event.place.paper, []).append(event)
        self.undone = set()
        for undo in reversed(self.undos):  # backwards, so that an undo can be undone
            if undo.id not in self.undone:
                self.undone.update(undo.undoes)

    def as_a_save(self, events: Iterable[Event], source: str) -> list[Event]:
        """Those that are new here, under the next number. They are not added yet."""
        number = self.last_save() + 1
        new = {event.id: event for event in events if event.id not in self.position}
        return [replace(event, save=number, source=source) for event in new.values()]

    def edit(self, name: str) -> Edit:
        return cast(Edit, self.events[self.position[name]])

    def last_save(self) -> int:
        return self.events[-1].save if self.events else 0

    def in_save(self, number: int) -> list[Event]:
        return [event for event in self.events if event.save == number]

    @property
    def papers(self) -> list[str]:
        return list(self._by_paper)

    def edits_to(self, paper: str) -> list[Edit]:
        """All but those that are undone."""
        return [edit for edit in self._by_paper.get(paper, []) if edit.id not in self.undone]

    def undone_at(self, place: Place) -> list[str]:
        edits = self._by_paper.get(place.paper, [])
        return [edit.id for edit in edits if edit.place == place and edit.id in self.undone]

    def standing_at(self, place: Place) -> list[Edit]:
        edits = [edit for edit in self.edits_to(place.paper) if edit.place == place]
        return self.standing(edits, place.paper)

    def standing(self, edits: list[Edit], paper: str) -> list[Edit]:
        """Of the edits to one cell, those that no other replaced. The first is the one that shows.

        That is the paper's own before a joined one's, and then the line that began here first.
        """
        ids, replaced = {e.id for e in edits}, {name for edit in edits for name in edit.over}

        def seniority(edit: Edit) -> tuple[bool, list[int]]:
            line = ids.intersection((edit.id, *edit.over))
            return edit.place.paper != paper, sorted(self.position[name] for name in line)

        left = [edit for edit in edits if edit.id not in replaced]
        # A reset only disagrees with those who built on the value that it took away.
        values = [set(edit.over) for edit in left if edit.kind != "reset"]
        moot = [e for e in left if e.kind == "reset" and any(v.isdisjoint(e.over) for v in values)]
        return sorted((edit for edit in left if edit not in moot), key=seniority)


def undo_of(events: Iterable[Event]) -> Undo:
    undoes = tuple(event.id for event in events)
    return Undo(id=secrets.token_hex(6), by=this_user(), at=now(), undoes=undoes)


def this_user() -> str:
    with suppress(OSError, KeyError, ImportError):  # an account need not have a name
        return getpass.getuser()
    return ""


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
