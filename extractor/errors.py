"""The exceptions that cross from one part of the package to another."""

import re

LONGEST_MESSAGE = 300
# No package index has this project, and the package called "extractor" there is someone else's.
HOW_TO_UPGRADE = "run `git pull` and `pip install .` in your checkout of abstract-extractor"


class ExtractorError(Exception):
    """Something the user can mend. The message names the cause and what to do."""


class StoppedError(Exception):
    """The listener asked the run to end."""


def fit_to_show(text: str, key: str) -> str:
    """Servers and proxies echo the key in their errors, whole or with its middle starred."""
    text = text.replace(key, "[key]") if len(key) > 3 else text
    return " ".join(re.sub(r"\bsk-[\w*-]{6,}", "[key]", text).split())[:LONGEST_MESSAGE]
