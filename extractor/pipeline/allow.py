"""Allowing what the settings of a moved, copied or received workspace ask for."""

from extractor.options import Listener
from extractor.workspace import migrate
from extractor.workspace.folder import Workspace
from extractor.workspace.wishes import allow_all, wishes


def allow(workspace: Workspace, listener: Listener) -> list[str]:
    workspace.require()
    with workspace.locked():
        contents = migrate.folder(workspace)
        workspace.may_follow_its_links(contents.consent)
        allowed = list(wishes(contents))
        allow_all(workspace, contents)
        contents.consent.save()
    lines = [f"This workspace may now {wish}." for wish in allowed]
    listener.say("\n".join(lines) or "This workspace asks for nothing that you have not allowed.")
    return allowed
