"""The PDF that a reference manager has attached to an entry."""

import os
import re
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

# JabRef, Mendeley and Zotero write "description:path:type", with semicolons between files.
_DESCRIBED = re.compile(r"(?:[^:]*:)?(.+\.pdf)(?::[^:]*)?", re.IGNORECASE)


def attached_pdf(field: str, source: str) -> str:
    """The first that exists. `source` is the file that names it, which a path may start from."""
    for item in re.split(r"(?<!\\)[;\n]", field):
        text = re.sub(r"\\([:;_&\\])|\$\\backslash\$", lambda m: m[1] or "", item.strip())
        text = re.sub(r"\{([_&])\}", r"\1", text)
        if text.startswith("file:/"):
            paths = [url2pathname(urlsplit(text).path)]
        else:
            described = _DESCRIBED.fullmatch(text)
            # Mendeley leaves out the first slash.
            paths = [
                text,
                unquote(text),
                *([described[1], f"/{described[1]}"] if described else []),
            ]
        for path in (os.path.join(os.path.dirname(source), path) for path in paths):
            is_on_this_machine = not path.startswith(("//", "\\\\")) or source[:2] == path[:2]
            if path.lower().endswith(".pdf") and is_on_this_machine and os.path.isfile(path):
                return os.path.realpath(path)
    return ""
