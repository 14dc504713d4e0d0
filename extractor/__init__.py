"""Turn research abstracts into a table you can trust. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from extractor.api import extract, extract_async, load_records, read, refresh, run, table
    from extractor.errors import ExtractorError
    from extractor.options import Listener, Options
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
    "extract",
    "extract_async",
    "load_records",
    "read",
    "refresh",
    "run",
    "table",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `extractor --help` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module 'extractor' has no attribute '{name}'")
    modules = (
        import_module(f"extractor.{module}") for module in ("options", "schema.builtin", "api")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))
