"""What a workspace's settings ask for: allowing it all, and asking the user to."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from extractor.sources.inputs import shown
from extractor.workspace.consent import config_folder

if TYPE_CHECKING:
    from extractor.workspace.folder import Contents, Workspace


def allow_all(workspace: "Workspace", contents: "Contents") -> None:
    settings, consent = contents.settings, contents.consent
    consent.allow_paths(str(workspace.path.resolve()), *settings.files_read())
    consent.allow_paths(*(export.file for export in settings.exports))
    if settings.lookup:
        consent.allow_lookup()
    servers = settings.servers(contents.ledger)
    for url in servers:
        consent.allow_server(url, is_main=url == servers[0])


def wishes(contents: "Contents") -> Iterator[str]:
    """All that `allow_all` would add, in words."""
    settings, consent = contents.settings, contents.consent
    servers = settings.servers(contents.ledger)
    has_pdfs = any(entry.paper.pdf for entry in contents.library.shown())
    for url in servers:
        if not consent.has_server(url, is_main=url == servers[0]):
            with_the_key = ", with your API key," if url == servers[0] else ""
            what = "abstracts and PDFs' tables" if has_pdfs else "abstracts"
            yield f"send {what}{with_the_key} to {url}"
    if settings.lookup and not consent.has_lookup:
        yield "send the titles and ids of papers with no abstract to arXiv and OpenAlex"
    uses = dict.fromkeys(settings.files_read(), "read")
    uses |= {export.file: "write" for export in settings.exports}
    yield from (f"{use} {shown(path)}" for path, use in uses.items() if not consent.has_path(path))
    yield from (f"read {shown(path)}" for path in dict.fromkeys(consent.refused_attachments))
    for link in dict.fromkeys(consent.refused_links):
        yield f"follow the link {shown(link)} to {os.path.realpath(link)}"


def request(workspace: "Workspace", contents: "Contents") -> str:
    """For when something was refused. It lists all, so that allowing once is enough."""
    return "\n".join(
        [
            "This workspace needs your permission to:",
            *(f"  {wish}" for wish in wishes(contents)),
            f"Your permissions are kept in {config_folder()}.",
            f"None of that was done. To allow it, run: {workspace.command('allow')}",
        ]
    )
