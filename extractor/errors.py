"""The exceptions that cross from one part of the package to another."""


class ExtractorError(Exception):
    """Something the user can mend. The message names the cause and what to do."""


class StoppedError(Exception):
    """The listener asked the run to end."""
