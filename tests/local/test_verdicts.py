"""The tuned model's form of answer, from what training teaches to what the product reads."""

import json
import math
import re
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import pytest

import extractor
from extractor.llm.confidence import confidence, log_probabilities
from extractor.local.adapter import TAUGHT, form_taught, load_adapter, save_adapter
from extractor.local.form import VerdictForm, form_for
from extractor.local.models import ADAPTER, LocalModel
from extractor.local.verdicts import candidates
from extractor.schema.builtin import PaperFields
from extractor.schema.tree import PAPER
from tests.helpers import ROOT, write_rows
from tests.scripted import abstract, answer_to
from tests.sheets import editing
from training.examples import compact, lesson, read_answers

FORM = VerdictForm(TAUGHT)
TEXT = abstract(1).removesuffix(".") + " with 10% of the data."
ANSWER = PaperFields.model_validate(answer_to(TEXT))
ANSWER.reported_scores[0].setting = "10% of the data"
_, REPLY = lesson(TEXT, ANSWER, as_excerpt=False)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("With 7 tasks and 1.5B weights in 2024, it gets 0.91 AUC.", ["0.91"]),
        ("It has 3x speed, 2 dB and 5-6% more.", ["3x", "2", "5-6%"]),
        ("It has a BLEU score of 41 on 3 sets, and 57 mAP.", ["41", "57"]),
    ],
)
def test_which_numbers_are_put_before_the_model(text, numbers):
    assert [text[number.start : number.end] for number in candidates(text)] == numbers


def test_what_training_teaches_fits_the_grammar_and_reads_back():
    assert [figure[1] for figure in REPLY[-1]] == ["gain", "score", "other"]
    jsonschema.validate(REPLY, FORM.grammar(TEXT))
    assert FORM.read(compact(REPLY)) == ANSWER


def test_the_grammar_allows_no_other_number():
    invented = json.loads(compact(REPLY).replace("2.5%", "9.5%"))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(invented, FORM.grammar(TEXT))


def test_the_grammar_ends_a_phrase_that_the_model_repeats():
    endless = json.loads(compact(REPLY).replace("10% of the data", "of the data" * 20))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(endless, FORM.grammar(TEXT))


def test_confidence_finds_its_field_in_a_reply_with_no_keys():
    doubtful = {" Net1": "method_name", "10% of the data": "reported_scores.0.setting"}
    pieces = re.split(f"({'|'.join(doubtful)})", compact(REPLY))
    tokens = [{"token": piece, "logprob": -1.0 * (piece in doubtful)} for piece in pieces]
    logs = log_probabilities({"logprobs": {"content": tokens}})
    found = confidence(logs, FORM.answer_paths(FORM.with_keys(compact(REPLY))))
    assert {path for path, sure in found.items() if sure < 1} == set(doubtful.values())


@pytest.mark.parametrize(
    ("chosen", "rival", "in_doubt"),
    [('"],"', '"],', "setting"), ('"],"', '","', "benchmarks"), ('"],', '"],"', "setting")],
)
def test_a_token_that_ends_one_value_and_opens_the_next_is_charged_to_the_one_in_doubt(
    chosen, rival, in_doubt
):
    start = '["QA","method",null,[],[],[["61%","score",null,["A'
    rest = 'few-shot"]]]' if chosen.endswith('"') else "null]]]"
    rivals = [{"token": token, "logprob": math.log(0.5)} for token in (chosen, rival)]
    tokens = [
        {"token": start, "logprob": 0},
        rivals[0] | {"top_logprobs": rivals},
        {"token": rest, "logprob": 0},
    ]
    logs = log_probabilities({"logprobs": {"content": tokens}})
    found = confidence(logs, FORM.answer_paths(FORM.with_keys(start + chosen + rest)))
    assert found == {f"reported_scores.0.{in_doubt}": 0.5}


@pytest.mark.parametrize(
    ("mark", "last_key"), [("x.npy", "reported_scores"), ("gives_verdicts.npy", "figures")]
)
def test_an_adapter_of_an_earlier_release_is_asked_as_it_was_taught(mark, last_key):
    with zipfile.ZipFile("old.npz", "w") as archive:
        archive.writestr(mark, "weights")
    grammar = form_for(LocalModel(adapter="old.npz", is_tuned=True), PAPER).grammar(TEXT)
    assert list(grammar["properties"])[-1] == last_key
    assert "setting" not in json.dumps(grammar)


def test_an_adapter_says_its_form():
    save_adapter({"layer.a": [[1.0]], "layer.b": [[2.0]]}, Path("new.npz"))
    assert json.dumps(form_taught(Path("new.npz"))) == json.dumps(TAUGHT)
    assert list(load_adapter(Path("new.npz"))) == ["layer.a", "layer.b"]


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
    assert not form_taught(tmp_path / "new.npz").has_keys
    assert 0 < max(abs(new[name] - old[name]).max() for name in old) < 0.01
