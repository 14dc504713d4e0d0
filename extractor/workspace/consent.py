"""What this user has named or allowed on this machine. A workspace's own settings are no consent.

It is kept in the user's configuration folder, with a file for each server and each workspace.
"""

import os
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import platformdirs

from extractor.files.stored import load, write_json
from extractor.paper import digest


@dataclass(frozen=True)
class AllowedServer:
    url: str
    key_variable: str = ""  # if the user named one for it
    takes_the_usual_key: bool = False  # EXTRACTOR_API_KEY, in workspaces that mainly use it


@dataclass
class _AllowedWorkspace:
    folder: str = ""
    id: str = ""  # so that another workspace in the same place inherits nothing
    paths: set[str] = field(default_factory=set)
    exported: set[str] = field(default_factory=set)  # the files that it wrote for this user
    lookup: bool = False


def config_folder() -> str:
    return os.environ.get("EXTRACTOR_CONFIG") or platformdirs.user_config_dir("extractor", False)


def _file_for(kind: str, name: str) -> Path:
    return Path(config_folder(), kind, f"{digest(name)}.json")


class Consent:
    """Each `may_` method is asked just before the deed, and notes a refusal."""

    def __init__(self, workspace: Path, workspace_id: str) -> None:
        self.folder = workspace.resolve()
        # The home folder holds much more than one project.
        is_in_a_project = not Path.home().resolve().is_relative_to(self.folder.parent)
        self.project = self.folder.parent if is_in_a_project else self.folder
        self._file = _file_for("workspaces", str(self.folder))
        self._own = load(self._file, _AllowedWorkspace)
        self.knows_the_place = bool(self._own.folder)
        self._as_stored = deepcopy(self._own)
        if self._own.id != workspace_id:
            self._own = _AllowedWorkspace(str(self.folder), workspace_id)
        self.exported = self._own.exported
        self._new_servers: dict[str, AllowedServer] = {}
        self.has_refused = False
        self.refused_attachments: list[str] = []
        self.refused_links: list[str] = []  # they lie in the project, and lead out of it

    def allow_paths(self, *paths: str | None) -> None:
        self._own.paths.update(path for path in paths if path and os.path.isabs(path))

    def allow_lookup(self) -> None:
        self._own.lookup = True

    def allow_server(self, url: str, is_main: bool, key_variable: str | None = None) -> None:
        known = self.server(url)
        wanted = known or AllowedServer(url)
        if is_main:
            wanted = replace(wanted, takes_the_usual_key=True)
        if key_variable is not None:
            wanted = replace(wanted, key_variable=key_variable)
        if wanted != known:
            self._new_servers[url] = wanted

    def server(self, url: str) -> AllowedServer | None:
        file = _file_for("servers", url)
        return self._new_servers.get(url) or (load(file, AllowedServer) if file.exists() else None)

    def has_path(self, path: str) -> bool:
        given = Path(os.path.normpath(path))
        return self._is_named(path) or given.resolve().is_relative_to(self.project)

    def _is_named(self, path: str) -> bool:
        given = Path(os.path.normpath(path))
        return not self._own.paths.isdisjoint(map(str, [given, *given.parents]))

    @property
    def has_lookup(self) -> bool:
        return self._own.lookup

    def has_server(self, url: str, is_main: bool) -> bool:
        """A column's server becomes the main one, with its key, only by the user's word."""
        known = self.server(url)
        return bool(known and (known.takes_the_usual_key or known.key_variable or not is_main))

    def may_send_to(self, url: str, is_main: bool) -> bool:
        return self._noting(self.has_server(url, is_main))

    def may_look_up(self) -> bool:
        return self._noting(self.has_lookup)

    def may_use(self, path: str) -> bool:
        is_allowed = self.has_path(path)
        if not is_allowed and Path(path).is_relative_to(self.project):
            self.refused_links.append(path)
        return self._noting(is_allowed)

    def has_attachment(self, path: str, sources: list[str]) -> bool:
        """To name a bibliography is to name its files. One that only came along names nothing."""
        return self.has_path(path) or any(map(self._is_named, sources))

    def may_use_attachment(self, path: str, sources: list[str]) -> bool:
        is_allowed = self.has_attachment(path, sources)
        if not is_allowed:
            self.refused_attachments.append(path)
        return self._noting(is_allowed)

    def _noting(self, is_allowed: bool) -> bool:
        self.has_refused |= not is_allowed
        return is_allowed

    def save(self) -> None:
        files = {_file_for("servers", url): asdict(s) for url, s in self._new_servers.items()}
        if self._own != self._as_stored:
            sets = {"paths": sorted(self._own.paths), "exported": sorted(self.exported)}
            files[self._file] = asdict(self._own) | sets
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_json(file, content)
        self._as_stored = deepcopy(self._own)
