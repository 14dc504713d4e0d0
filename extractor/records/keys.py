"""The keys of columns and edits. They are stored, so a key never changes once it is released."""

from typing import Final

PAPERS, RESULTS = "papers", "results"  # the names of tables
TABLE_RESULTS: Final = "table_results"  # the one list of rows that is not among a record's fields

# A key is one of these details, or a prefix and a name, such as "fields.task".
DETAILS = ("title", "authors", "year", "venue", "doi", "url", "collection", "citation_key")
ABSTRACT, CITATION_KEY = "abstract", "citation_key"
FIELD, EXTRA = "fields.", "extra."  # extracted, and a column of the user's own
BENCHMARKS = FIELD + "benchmarks"  # of a paper, or of one of its figures
COMPLETE = "complete."  # before a list's name; its value is the doubt that was dismissed
CHECKED_TABLE = COMPLETE + "table."  # before its id; it has no results but those that were seen
COMMENT, CHOICES = "comment.", "choices."  # before a column's key

# These belong to a row in a list.
AMOUNT = "amount"  # the figure with its value, high, unit and bound
VALUE = FIELD + "value"  # the column in which it is typed
TYPE, REMOVED = "type", "removed"
CONFIRMED = "confirmed"  # its value is the digest of the abstract that it was checked against


def corrected_name(key: str) -> str:
    """How a record's `corrected` lists a key. A field keeps its prefix if a detail has its name."""
    name = key.removeprefix(FIELD)
    return key if name in (*DETAILS, ABSTRACT) else name
