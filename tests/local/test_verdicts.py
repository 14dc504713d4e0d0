"""The tuned model's form of answer, from what training teaches to what the product reads."""

import json
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import pytest

import extractor
from extractor.local.adapter import gives_verdicts, load_adapter
from extractor.local.form import VerdictForm, form_for
from extractor.local.models import ADAPTER, LocalModel
from extractor.local.verdicts import Verdicts, candidates
from extractor.schema.builtin import PaperFields
from extractor.schema.tree import PAPER
from tests.helpers import ROOT, write_rows
from tests.scripted import abstract, answer_to
from tests.sheets import editing
from training.examples import lesson, read_answers

FORM = VerdictForm(Verdicts)
TEXT = f"{abstract(1)} It is trained on 10% of the data."
ANSWER = PaperFields.model_validate(answer_to(TEXT))


def test_which_numbers_are_put_before_the_model():
    text = "With 7 tasks and 1.5B weights in 2024, it gets 0.91 AUC, 3x speed, 2 dB and 5-6% more."
    found = [text[number.start : number.end] for number in candidates(text)]
    assert [number[0] for number in found] == ["0", "3", "2", "5"]


def test_what_training_teaches_fits_the_grammar_and_reads_back():
    _, reply = lesson(TEXT, ANSWER, as_excerpt=False)
    assert [figure["type"] for figure in json.loads(reply)["figures"]] == ["gain", "score", "other"]
    jsonschema.validate(json.loads(reply), FORM.grammar(TEXT))
    assert FORM.read(reply) == ANSWER


def test_the_grammar_allows_no_other_number():
    _, reply = lesson(TEXT, ANSWER, as_excerpt=False)
    with pytest.raises(jsonschema.ValidationError):
        invented = json.loads(reply.replace("2.5%", "9.5%"))
        jsonschema.validate(invented, FORM.grammar(TEXT))


def test_an_adapter_of_the_old_form_is_asked_for_the_schema_itself():
    with zipfile.ZipFile("old.npz", "w") as archive:
        archive.writestr("x.npy", "weights")
    form = form_for(LocalModel(adapter="old.npz", is_tuned=True), PAPER)
    assert not isinstance(form, VerdictForm)
    assert form.read(ANSWER.model_dump_json()) == ANSWER


def test_records_teach_corrections_but_no_free_text(started):
    with editing() as sheet:
        sheet["p0", "Kind"] = "theory"
        sheet["p1", "Reported gains"] = "about a third"
    extractor.run()
    taught = [answer for _, answer in read_answers(Path("extracted/records.jsonl"))]
    assert [(answer.method_name, answer.kind) for answer in taught] == [
        ("Net0", "theory"),
        ("Net2", "method"),
        ("Net3", "method"),
    ]


@pytest.mark.skipif(not find_spec("peft"), reason="needs the train extra")
def test_training_changes_an_adapter_and_resumes(tmp_path, tuned_weights):
    labels = {"task": ["parsing"], "kind": ["theory"]}
    write_rows("in.jsonl", [{"abstract": abstract(0), "labels": labels}])
    command = [sys.executable, ROOT / "training" / "train.py", "in.jsonl", "new.npz"]
    command += ["--start-from", ADAPTER, "--passes", "1"]
    for done in (0, 1):
        ran = subprocess.run(command, capture_output=True, text=True, check=True)
        assert f"1 steps, {done} done" in ran.stdout
    old, new = load_adapter(ADAPTER), load_adapter(tmp_path / "new.npz")
    assert gives_verdicts(tmp_path / "new.npz")
    assert 0 < max(abs(new[name] - old[name]).max() for name in old) < 0.01
