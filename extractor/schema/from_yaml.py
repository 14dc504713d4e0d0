"""Schemas written in YAML."""

import difflib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from pydantic import BaseModel, Field, create_model

from extractor.errors import ExtractorError
from extractor.files.decoding import read_text
from extractor.files.shipped import shipped
from extractor.schema.builtin import Fields, Figure, Name, PaperFields, Phrase
from extractor.schema.tree import PAPER, Node, Schema

_TYPES = {"name": Name, "phrase": Phrase, "figure": Figure, "text": str, "flag": bool}
_TYPES |= {"number": float}
_DEEPEST = 4


class _Loader(yaml.BaseLoader):
    """Every scalar is text, so the options `yes` and `no` stay words. A repeated key is refused."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for key in keys:
            if keys.count(key) > 1:
                raise ExtractorError(f"'{key}' is given twice.")
        return super().construct_mapping(node, deep)


class SchemaFile(NamedTuple):
    main: Schema
    added: tuple[Node, ...] = ()  # each is asked for alone


def find_schema_file(name: str | Path) -> Path:
    ready = {path.stem: path for path in sorted(shipped("schemas").glob("*.yaml"))}
    if Path(name).is_file():
        return Path(name).resolve()
    if name in ready:
        return ready[str(name)]
    raise ExtractorError(f"No schema file '{name}' exists. Built in: paper, {', '.join(ready)}.")


def load_schema(path: Path) -> SchemaFile:
    text = read_text(path)
    try:
        return _split(yaml.load(text, _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ExtractorError(
            f"{path.name}, line {line}: not valid YAML ({error.problem})."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise ExtractorError(f"{path.name}: not valid YAML.") from None
    except ExtractorError as error:
        raise ExtractorError(f"{path.name}: {error}") from None


def _split(definition: Any) -> SchemaFile:
    """What extends the built-in fields is added, and so is what stands under `added:`."""
    added = definition.pop("added", {}) if isinstance(definition, dict) else {}
    main = schema_from_definition(definition)
    if not isinstance(added, dict):
        raise ExtractorError("`added:` takes a line for each field, as `fields:` does.")
    if repeated := added.keys() & definition["fields"].keys():
        raise ExtractorError(f"'{min(repeated)}' is given twice.")
    whole = schema_from_definition(definition | {"fields": definition["fields"] | added})
    main = PAPER if "extends" in definition else main
    return SchemaFile(main, whole.fields[len(main.fields) :])


def schema_from_definition(definition: Any) -> Schema:
    if not isinstance(definition, dict):
        raise ExtractorError("A schema starts with `fields:`, then a line for each field.")
    for key in definition:
        _expect(key, ("fields", "extends", "name", "description"), "Unknown key")
    base: type[BaseModel] = Fields
    if "extends" in definition:
        _expect(definition["extends"], ("paper",), "Cannot extend")
        base = PaperFields
    schema = Schema(_model("Answer", definition.get("fields"), base, ""))
    return PAPER if schema.fields == PAPER.fields else schema


def _expect(word: Any, known: Collection[str], complaint: str) -> None:
    if not isinstance(word, str) or word not in known:
        close = difflib.get_close_matches(str(word), known, 1)
        advice = f"Did you mean '{close[0]}'?" if close else f"Use one of: {', '.join(known)}."
        raise ExtractorError(f"{complaint} '{word}'. {advice}")


def _model(title: str, fields: Any, base: type[BaseModel], prefix: str) -> type[BaseModel]:
    if not isinstance(fields, dict) or not fields:
        where = f"Field '{prefix[:-1]}'" if prefix else "The schema"
        raise ExtractorError(f"{where} needs `fields:` with at least one field under it.")
    built: dict[str, Any] = {}
    for name, entry in fields.items():
        label = f"Field '{prefix}{name}':"
        if not re.fullmatch(r"[^\W\d_]\w*", name):
            raise ExtractorError(f"{label} use letters, digits and _, starting with a letter.")
        is_built_in = base is PaperFields and name in (*base.model_fields, "code_url")
        if is_built_in or hasattr(BaseModel, name):
            raise ExtractorError(f"{label} that name is taken. Choose another.")
        spec = entry if isinstance(entry, dict) else {"type": entry}
        annotation = _annotation(spec, prefix + name, label)
        built[name] = (annotation, Field(description=str(spec.get("description", ""))))
    return create_model(title, __base__=base, **built)


def _annotation(spec: dict[str, Any], path: str, label: str) -> Any:
    for key in spec:
        _expect(key, ("type", "many", "description", "options", "fields"), f"{label} unknown key")
    kind = spec.get("type", "fields" if "fields" in spec else "")
    _expect(kind, (*_TYPES, "choice", "fields"), f"{label} unknown type")
    many = str(spec.get("many", "false")).lower()
    _expect(many, ("true", "false", "yes", "no"), f"{label} `many` cannot be")
    for key, owner in (("options", "choice"), ("fields", "fields")):
        if key in spec and kind != owner:
            raise ExtractorError(f"{label} `{key}` works only with `type: {owner}`.")

    item: Any = _TYPES.get(kind)
    if kind == "choice":
        options = spec.get("options")
        if not isinstance(options, list) or {type(option) for option in options} != {str}:
            raise ExtractorError(f"{label} a choice needs a list such as `options: [a, b]`.")
        item = Literal[tuple(options)]
    elif kind == "fields":
        if path.count(".") >= _DEEPEST:
            raise ExtractorError(f"{label} nested over {_DEEPEST} levels deep.")
        item = _model(path.title().replace(".", ""), spec.get("fields"), Fields, f"{path}.")
    return list[item] if many in ("true", "yes") else item | None
