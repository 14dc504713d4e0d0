"""Taking corrections back, and settling conflicts. Both add to the log; nothing leaves it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from extractor.records.corrections import REMOVED, Conflict, Correction, Corrections, Place, ids_of


def withdrawals(corrections: Corrections, places: Iterable[Place]) -> Iterator[Correction]:
    for place in places:
        standing = corrections.at(place)
        live = [correction for correction in standing if not correction.is_withdrawn]
        if live:
            yield live[0].withdrawn().following(standing)


def reversal(corrections: Corrections, save: int) -> Iterator[Correction]:
    """Puts back what stood before a save, in the cells that nobody has changed since."""
    brought = {c.place for c in corrections.log if c.save == save}
    earlier = Corrections(c for c in corrections.log if c.save < save)
    for place in sorted(brought):
        standing = corrections.at(place)
        if not any(correction.save == save for correction in standing):
            continue
        seen = [correction for correction in standing if correction.save <= save]
        yield from restored(earlier.at(place), seen)


def restored(earlier: list[Correction], later: list[Correction]) -> list[Correction]:
    """What makes a cell as it was when it held the `earlier` ones."""
    return [correction.following(later) for correction in earlier or [later[0].withdrawn()]]


def settlement(conflict: Conflict) -> Correction:
    """In favour of what is shown."""
    kept, other = conflict
    if kept.place == other.place:
        return kept.following([kept, other])
    if other.key == REMOVED:
        return other.withdrawn().following([other])
    return replace(kept, saw=(*kept.saw, other.id)).following([kept])


def concession(conflict: Conflict, corrections: Corrections) -> Correction:
    """In favour of the other."""
    kept, other = conflict
    if kept.place == other.place:
        return other.following([kept, other])
    if kept.key == REMOVED:
        return kept.withdrawn().following([kept])
    return replace(other, saw=ids_of(corrections.on_row(other.paper, other.row))).following([other])
