"""The one exception that callers need to catch."""


class ExtractorError(Exception):
    """Something the user can mend. The message names the cause and what to do."""
