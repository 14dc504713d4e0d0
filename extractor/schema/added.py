"""Fields that are added to a schema, and asked for one at a time so that the rest stands."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from extractor.errors import ExtractorError
from extractor.schema.from_yaml import schema_from_definition
from extractor.schema.tree import Schema

TYPES = ("name", "phrase", "figure", "number", "text", "flag", "choice")
Definition = dict[str, Any]  # of one field, as a schema file would have it


def field_name(header: str) -> str:
    """base_model for "Base model"."""
    name = "_".join(re.findall(r"[^\W_]+", header.lower()))
    if not name:
        raise ExtractorError(f"A column's name needs a letter or a digit, which '{header}' lacks.")
    is_usable = name[0].isalpha() and not hasattr(BaseModel, name)
    return name if is_usable else f"column_{name}"


@dataclass(frozen=True)
class Wording:
    """What a user says of a column. What is None stays as it was."""

    description: str | None
    type: str | None
    options: str | Sequence[str] | None
    many: bool | None

    def over(self, earlier: Definition) -> Definition:
        definition = {key: earlier[key] for key in ("description", "many") if key in earlier}
        if self.description and self.description.strip():
            definition["description"] = self.description.strip()
        if self.many is not None:
            definition["many"] = self.many
        if self.type or self.options is not None:
            return definition | self._shape()
        return {"type": "phrase"} | earlier | definition

    def _shape(self) -> Definition:
        if self.type not in (None, *TYPES):
            raise ExtractorError(f"--type is one of: {', '.join(TYPES)}.")
        if self.options is not None or self.type == "choice":
            return {"type": "choice", "options": self._choices()}
        if self.type == "figure":  # in an object, where code puts its value and unit beside it
            figure = {"type": "figure", "description": "The number with its unit"}
            return {"type": "fields", "fields": {"figure": figure}}
        return {"type": self.type}

    def _choices(self) -> list[str]:
        given = self.options.split(",") if isinstance(self.options, str) else self.options or ()
        choices = list(dict.fromkeys(option.strip() for option in given if option.strip()))
        if len(choices) < 2 or self.type not in (None, "choice"):
            raise ExtractorError("A choice takes --options such as yes,no,unsure, and no --type.")
        return choices


def schema_for(name: str, definition: Definition) -> Schema:
    return schema_from_definition({"fields": {name: definition}})


def with_added(main: Schema, added: Mapping[str, Definition]) -> Schema:
    if not added:
        return main
    return schema_from_definition({"fields": main.definition()["fields"] | dict(added)})
