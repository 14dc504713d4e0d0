"""Which key goes to which server. A key belongs to one."""

import os
from urllib.parse import urlsplit

from extractor.errors import ExtractorError
from extractor.llm.endpoint import OPENAI_URL
from extractor.workspace.consent import Consent


def api_key(url: str, consent: Consent, main_url: str) -> str:
    """`main_url` is the one server of the workspace that EXTRACTOR_API_KEY can be meant for."""
    allowed = consent.server(url)
    if not allowed:
        return ""
    if allowed.key_variable:
        key = os.environ.get(allowed.key_variable, "")
    else:
        is_main = allowed.takes_the_usual_key and url == main_url
        key = (is_main and os.environ.get("EXTRACTOR_API_KEY")) or _openai_key(url)
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise ExtractorError("The API key contains a character that is not allowed. Copy it again.")
    return key.strip()


def _openai_key(url: str) -> str:
    meant_for = (OPENAI_URL, os.environ.get("OPENAI_BASE_URL", ""))
    is_meant = urlsplit(url)[:2] in [urlsplit(other)[:2] for other in meant_for]
    return os.environ.get("OPENAI_API_KEY", "") if is_meant else ""
