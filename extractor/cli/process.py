"""The process around a command: its streams and signals, and how an error ends it."""

import atexit
import errno
import gc
import io
import os
import signal
import sys

from extractor.cli.app import app
from extractor.errors import ExtractorError


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows would get the ANSI code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    gc.set_threshold(1_000_000)  # most of what we make lives to the end; scanning it is wasted time
    atexit.register(gc.freeze)  # and so is taking it apart at the end
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="extractor")
    except ExtractorError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        is_full = error.errno == errno.ENOSPC
        advice = " Free some space and run again; answers so far are saved." if is_full else ""
        _fail(f"{place}{error.strerror or error}.{advice}")


def _fail(message: str) -> None:
    from extractor.cli.terminal import console, printable

    console(stderr=True).print(printable(f"Error: {message}"), style="red", soft_wrap=True)
    sys.exit(2)
