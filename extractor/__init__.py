"""Turn research abstracts into a table you can trust. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from extractor.errors import ExtractorError
from extractor.options import Listener, Options

__version__ = "0.3.0"

if TYPE_CHECKING:
    from extractor.api import (
        add_column,
        allow,
        changes,
        duplicates,
        evaluate,
        export,
        extract,
        extract_async,
        forget,
        join,
        load_records,
        merge,
        read,
        refresh,
        remove_column,
        review,
        run,
        show,
        split,
        status,
        table,
        undo,
    )
    from extractor.paper import Paper
    from extractor.pipeline.run import Result
    from extractor.records.record import Record
    from extractor.schema.builtin import Figure, Name, PaperFields, Phrase
    from extractor.tables.select import Filter

__all__ = [
    "ExtractorError",
    "Figure",
    "Filter",
    "Listener",
    "Name",
    "Options",
    "Paper",
    "PaperFields",
    "Phrase",
    "Record",
    "Result",
    "add_column",
    "allow",
    "changes",
    "duplicates",
    "evaluate",
    "export",
    "extract",
    "extract_async",
    "forget",
    "join",
    "load_records",
    "merge",
    "read",
    "refresh",
    "remove_column",
    "review",
    "run",
    "show",
    "split",
    "status",
    "table",
    "undo",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `extractor --help` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'extractor' has no attribute '{name}'")
    is_for_schemas = name in ("Figure", "Name", "PaperFields", "Phrase")
    return getattr(import_module(".schema.builtin" if is_for_schemas else ".api", __name__), name)
