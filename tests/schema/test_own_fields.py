import json
from pathlib import Path
from typing import Literal

import jsonschema
import pytest
from pydantic import BaseModel, Field, field_validator

import extractor
from extractor import Figure, Name, Options
from extractor.records.json_schema import record_schema
from extractor.schema.added import with_added
from extractor.schema.from_yaml import load_schema, schema_from_definition
from tests.helpers import ROOT, papers, records, write
from tests.scripted import abstract, answer_to, completion, error
from tests.sheets import Sheet, editing

SCHEMA = """
fields:
  system: {type: name, description: "The proposed {{system}}"}
  rivals: {type: name, many: true, description: What it is compared with}
  is_new: {type: choice, options: [yes, no]}
  title: text
  open: flag
  best: figure
  gains:
    many: true
    fields: {amount: figure, where: name}
"""
ANSWER = {
    "system": "Net1",
    "rivals": ["OldNet", "Invented"],
    "is_new": "no",
    "title": "Free *text*",
    "open": False,
    "best": "61%",
    "gains": [{"amount": "2.5%", "where": "Bench1"}, {"amount": "99%", "where": None}],
}


def test_own_fields_go_through_prompt_grounding_table_and_corrections(cli, server):
    server.script = lambda body: completion(ANSWER)
    write("a.txt", abstract(1))
    assert cli("run", "a.txt", "--schema", write("s.yaml", SCHEMA), *server.flags).code == 0
    assert "The proposed {{system}}" in server.requests[0]["messages"][0]["content"]
    [record] = records().values()
    assert [item["value"] for item in record["dropped"]] == ["Invented", "99%"]
    assert (record["fields"]["value"], record["fields"]["gains"][0]["bound"]) == (61, "up_to")
    assert list(Sheet().sheet.values)[1][1:8] == (
        *("Net1", "OldNet", "no", "Free *text*", "no", "61%", "up to 2.5% (where: Bench1)"),
    )
    with editing() as table:
        for header in ("Rivals", "Open", "Best", "Gains"):
            table[record["id"], header] = "yes"
    Path("s.yaml").unlink()
    assert [cli("refresh").code, len(server.requests)] == [0, 1]
    fields = records()[record["id"]]["fields"]
    assert (fields["rivals"], fields["open"], fields["value"]) == (["yes"], True, None)
    assert "This schema has: papers" in cli("export", "m.csv", "--table", "matrix").err


def test_extending_keeps_the_old_answers_showing_and_all_tables(cli, server):
    cli.ok("run", papers(2), *server.flags)
    server.replies(completion(answer_to(abstract(0)) | {"rival": "OldNet"}))
    schema = write("s.yaml", "extends: paper\nfields:\n  rival: name")
    assert cli("run", "--schema", schema, "--limit", 1).code == 1
    assert [(row["Method"], row["Rival"], row["Status"]) for row in extractor.table()] == [
        ("Net0", "OldNet", "ok"),
        ("Net1", None, "ok; Rival pending"),
    ]
    assert len(extractor.table("matrix")) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fields:\n  a: {type: nmae}", "Field 'a': unknown type 'nmae'. Did you mean 'name'?"),
        ("fields:\n  a: {type: name, mny: true}", "Field 'a': unknown key 'mny'"),
        ("fields:\n  a: {type: choice}", "Field 'a': a choice needs"),
        ("fields:\n  a: {fields: {b: {type: text, many: 3}}}", "Field 'a.b': `many`"),
        ("fields:\n  a: figure\n  b: figure", "Field 'b': an object holds one figure"),
        ("fields:\n  a: figure\n  unit: text", "Field 'unit'"),
        ("fields:\n  a: text\n  a: name", "'a' is given twice"),
        ("fields:\n  two words: text", "Field 'two words'"),
        ("extends: paper\nfields:\n  task: text", "Field 'task': that name is taken"),
        ("fields:\n  a: {type: name", "line 2: not valid YAML"),
        ("", "starts with `fields:`"),
    ],
)
def test_a_mistake_is_named_before_any_request(cli, server, text, message):
    ran = cli("run", papers(1), "--schema", write("s.yaml", text), *server.flags)
    assert (ran.code, server.requests) == (2, [])
    assert message in ran.err


@pytest.mark.parametrize("path", sorted((ROOT / "schemas").glob("*.yaml")), ids=lambda p: p.stem)
def test_a_ready_schema_loads_and_survives_being_stored(path):
    main, added = load_schema(path)
    schema = with_added(main, {node.name: node.definition() for node in added})
    assert schema_from_definition(schema.definition()).fields == schema.fields


def test_a_pydantic_model_is_remembered_by_the_workspace(cli, server):
    class Result(BaseModel):
        amount: Figure

    class Mine(BaseModel):
        system: Name | None = Field(description="The system")
        area: Literal["nlp", "vision"]
        results: list[Result]

    server.replies(completion({"system": "Net1", "area": "nlp", "results": [{"amount": "61%"}]}))
    options = Options(model="m", base_url=server.url, schema=Mine)
    [record] = extractor.extract(abstract(1), options, workspace="extracted")
    assert record["fields"]["results"][0]["value"] == 61
    assert [cli("run").code, len(server.requests)] == [0, 1]


def test_the_error_of_a_models_own_validator_goes_back_to_the_server(server):
    class Mine(BaseModel, frozen=True, extra="forbid"):
        system: Name

        @field_validator("system")
        @classmethod
        def is_one_word(cls, system):
            if " " in system:
                raise ValueError("give one word")
            return system

    server.replies(completion({"system": "the Net1"}), completion({"system": "Net1"}))
    options = Options(model="m", base_url=server.url, schema=Mine)
    [record] = extractor.extract(abstract(1), options)
    assert "give one word" in server.requests[1]["messages"][-1]["content"]
    assert record["status"] == "ok"


def test_the_published_json_schema_is_current_and_fits_real_records(cli, server):
    published = json.loads((ROOT / "schemas" / "record.schema.json").read_bytes())
    assert published == record_schema(), "Run: python -m extractor.records.json_schema"
    server.replies(error(400, code="content_filter"))
    assert cli("run", papers(3), *server.flags).code == 1
    with editing() as table:
        table["p0", "Method"] = table["p1", "Reported gains"] = table["p1", "Year"] = "typed"
    assert cli("run", "--limit", 0).code == 1
    for record in records().values():
        jsonschema.validate(record, published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(records()["p2"] | {"fields": {"task": 1}}, published)
