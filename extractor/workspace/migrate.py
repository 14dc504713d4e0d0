"""What earlier releases stored, as this one stores it. No other file knows an old format."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from extractor.llm.job import Job, cache_key
from extractor.paper import digest
from extractor.schema.added import with_added
from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.prompt import system_prompt
from extractor.workspace.settings import Settings
from extractor.workspace.wishes import allow_all

if TYPE_CHECKING:
    from extractor.workspace.folder import Contents, Workspace


def settings_line(line: dict[str, Any]) -> dict[str, Any]:
    for holder in (line, *line.get("columns", [])):
        if holder.get("model") in ("local:general", "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"):
            holder["model"] = "local"
    return {"id": digest(str(line.get("home")))} | line


def adopt(workspace: "Workspace", contents: "Contents", was_moved: bool) -> None:
    """Consent was not recorded, so a user's own workspace in its own place is taken to have it."""
    is_the_users = workspace.path.stat().st_uid == Path.home().stat().st_uid
    if is_the_users and not was_moved and not contents.consent.knows_the_place:
        allow_all(workspace, contents)
    for column in contents.settings.columns:
        if not column.is_from_the_file and _was_only_tried(column.digest, contents):
            contents.settings = contents.settings.with_column(replace(column, is_a_trial=True))


def _was_only_tried(job: str, contents: "Contents") -> bool:
    """Whether it was never asked about a paper that the main job has answered."""
    awaited = contents.ledger.awaited()

    def was_asked(job: str, text: str) -> bool:
        return bool(contents.cache.latest(cache_key(job, text))) or cache_key(job, text) in awaited

    texts = [digest(entry.paper.abstract) for entry in contents.library.shown()]
    return any(was_asked(contents.settings.digest, t) and not was_asked(job, t) for t in texts)


def with_former_jobs(settings: Settings, jobs: list[Job], contents: "Contents") -> Settings:
    """Format 1 asked for a schema file's added fields in one job with the main ones."""
    added = {c.name: c.definition for c in settings.columns if c.is_from_the_file}
    if not added or not settings.base_url:  # an embedded model's answers are free
        return settings
    wholes = [with_added(settings.main_schema(), added), contents.settings.main_schema()]
    wholes += [schema_from_definition(batch.schema) for batch in contents.ledger.submissions]
    former = {name: set(digests) for name, digests in settings.former_jobs.items()}
    for whole in wholes:
        in_one = replace(jobs[0], schema=whole, prompt=system_prompt(whole, settings.prompt))
        for job in jobs:
            is_same_model = job.endpoint.identity() == in_one.endpoint.identity()
            if is_same_model and set(job.schema.fields) < set(whole.fields):
                former.setdefault(job.digest, set()).add(in_one.digest)
    return replace(settings, former_jobs={name: sorted(jobs) for name, jobs in former.items()})
