"""From bytes to text."""

from pathlib import Path

from extractor.errors import ExtractorError

# With more candidates, English with a few accents or dashes is taken for Korean or Russian.
# Only with "ascii" among them is valid UTF-8 taken at once, without ranking it against the others.
_USUAL = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]


class NotTextError(ExtractorError):
    pass


def encoding_of(content: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(
        content,
        cp_isolation=_USUAL,
        steps=16,
        chunk_size=2048,
        preemptive_behaviour=False,  # an XML declaration outlives saving in another encoding
        language_threshold=1.0,  # the text is English in all of them, so language tells nothing
    ).best()
    if match is None:
        raise NotTextError(
            "it is not text in a common encoding; save it as CSV, XLSX, BibTeX, RIS, JSON or plain "
            "text in UTF-8, or name its encoding with --encoding"
        )
    return match.encoding


def decode(content: bytes, encoding: str) -> str:
    """With no byte order marks, of which joined files have several, and one kind of line end."""
    text = content.decode(encoding).replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """A file that a person edits: a prompt, a schema, aliases, labels."""
    try:
        content = path.read_bytes()
        return decode(content, encoding_of(content))
    except NotTextError:
        raise ExtractorError(f"{path} is not text: save it as UTF-8.") from None
    except OSError as error:
        raise ExtractorError(f"{path}: {error.strerror}") from error
