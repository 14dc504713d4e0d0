"""The edits of a paper that was joined to another go with it."""

from dataclasses import replace

from extractor.records.corrections import Corrections


def carry_over(corrections: Corrections, former_id: str, paper: str) -> None:
    """Where `paper` has an edit of its own, that makes a conflict. Doing it twice adds nothing."""
    save = corrections.next_save()
    for place in corrections.places_of(former_id):
        for correction in corrections.at(place):
            if not correction.is_withdrawn:
                moved = replace(
                    correction, paper=paper, save=save, source=_source(former_id), copy=""
                )
                corrections.add(moved.following([]))


def carried_saves(corrections: Corrections, former_ids: list[str]) -> list[int]:
    """Latest first."""
    sources = set(map(_source, former_ids))
    return sorted({c.save for c in corrections.log if c.source in sources}, reverse=True)


def _source(former_id: str) -> str:
    return f"join of {former_id}"
