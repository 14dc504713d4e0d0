"""A co-author who goes on working in their own file, and sends it again.

Every version is compared with the same snapshot, so the later one does not show that its author
knew the earlier. We take that as given where the snapshot, the author and the file's name agree.
"""

from pathlib import PurePath

from extractor.paper import digest
from extractor.records.corrections import Correction, Corrections, Place
from extractor.tables.workbook.saved import SavedWorkbook


def copy_id(saved: SavedWorkbook, file: PurePath, own_file: PurePath) -> str:
    """Empty for a file that anybody may have sent."""
    is_anonymous = not saved.author and file.name == own_file.name
    if is_anonymous or file == own_file or not saved.has_snapshot:
        return ""
    return digest(repr((saved.snapshot_digest, saved.author, file.name)))[:12]


def earlier_version(held: Corrections, copy: str, saved_at: str) -> dict[Place, Correction] | None:
    """What that copy last said of each cell. None if we have had a later version of it."""
    said = [correction for correction in held.log if copy and correction.copy == copy]
    if any(correction.at > saved_at for correction in said):
        return None
    return {correction.place: correction for correction in said}
