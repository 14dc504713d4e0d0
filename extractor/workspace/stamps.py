""".read.json: the files that a refresh need not read again. It only saves work."""

import os
from dataclasses import dataclass, field

from extractor.sources.common import Input


@dataclass
class Stamped:
    stamp: str
    papers: list[str]  # an id for each record in the file


@dataclass
class Stamps:
    basis: str = ""  # they hold only for the library that took the files in, and the same readers
    files: dict[str, Stamped] = field(default_factory=dict)  # by source


def stamp_of(source: str, given: Input) -> str | None:
    """Changes with the file, and with how it is read. None for what is no ordinary file."""
    if not os.path.isfile(source):
        return None
    file = os.stat(source)
    return str([file.st_size, file.st_mtime_ns, file.st_ctime_ns, given.column, given.encoding])
