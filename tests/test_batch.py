import json
import threading
from collections import Counter

import pytest
from aiohttp import web
from openai.types import Batch, FileObject
from openai.types.chat import ChatCompletion

import extractor
from tests.helpers import papers, read_rows, records, spawn, statuses, write
from tests.scripted import DROP, MODEL, Server, answer_to, asked, completion, error, good


class BatchServer(Server):
    """`line(body)` scripts one result. `after(step)` runs once a step is done, before its reply."""

    def __init__(self):
        super().__init__()
        self.files, self.batches, self.submitted = {}, {}, Counter()
        self.status, self.line, self.after = "completed", good, lambda step: None
        self.app.router.add_post("/v1/files", self.upload)
        self.app.router.add_get("/v1/files/{id}/content", self.download)
        self.app.router.add_post("/v1/batches", self.create)
        self.app.router.add_get("/v1/batches", self.list)
        self.app.router.add_get("/v1/batches/{id}", self.retrieve)

    def reply(self, request, step, response):
        if self.after(step) is DROP:
            request.transport.close()
        return response

    async def upload(self, request):
        content = (await request.post())["file"].file.read()
        self.files[name := f"file-{len(self.files)}"] = list(map(json.loads, content.splitlines()))
        details = {"bytes": len(content), "created_at": 0, "filename": "x", "status": "processed"}
        file = FileObject(id=name, object="file", purpose="batch", **details)
        return self.reply(request, "upload", web.json_response(file.to_dict()))

    async def create(self, request):
        body, name = await request.json(), f"batch-{len(self.batches)}"
        lines = self.files[body["input_file_id"]]
        self.submitted.update(asked(line["body"]) for line in lines)
        results = [self.result(line) for line in reversed(lines)]
        for kind, is_good in (("output", True), ("error", False)):
            chosen = [
                r for r in results if ((r["response"] or {}).get("status_code") == 200) == is_good
            ]
            self.files[f"{name}-{kind}"] = chosen
            body[f"{kind}_file_id"] = f"{name}-{kind}" if chosen else None
        self.batches[name] = body | {"id": name, "object": "batch", "created_at": 0}
        return self.reply(request, "create", web.json_response(self.described(name)))

    def result(self, line):
        body = self.line(line["body"])
        if body and "choices" in body:
            ChatCompletion.model_validate(body)
        response = body and {"status_code": 400 if "error" in body else 200, "body": body}
        error = None if body else {"code": "batch_expired", "message": "expired"}
        return {"custom_id": line["custom_id"], "response": response, "error": error}

    def described(self, name):
        return Batch(**self.batches[name], status=self.status).to_dict()

    async def list(self, request):
        return web.json_response(
            {"data": list(map(self.described, self.batches)), "has_more": False}
        )

    async def retrieve(self, request):
        return self.reply(
            request, "poll", web.json_response(self.described(request.match_info["id"]))
        )

    async def download(self, request):
        text = "".join(json.dumps(line) + "\n" for line in self.files[request.match_info["id"]])
        return self.reply(request, "download", web.Response(text=text))


@pytest.fixture
def batches():
    with BatchServer() as running:
        yield running


def test_a_batch_gives_the_direct_engine_its_requests_and_records_at_half_price(
    cli, batches, monkeypatch
):
    monkeypatch.setattr("extractor.llm.engines.batch.MOST_REQUESTS", 2)
    assert cli("run", papers(5), "--batch", *batches.flags).code == 0
    assert (len(batches.batches), batches.requests) == (3, [])
    cli.ok("run", "papers.jsonl", "-w", "direct", *batches.flags)
    assert records() == records("direct")
    assert batches.files["file-0"][0]["body"] == batches.requests[0]
    half, whole = (read_rows(f"{name}/cache.jsonl")[0]["cost"] for name in ("extracted", "direct"))
    assert half == pytest.approx(whole / 2)


def test_any_later_run_collects_and_never_asks_again(cli, batches):
    batches.status = "in_progress"
    assert cli("run", papers(3), "--batch", "--no-wait", *batches.flags).code == 1
    assert [cli("run").code, cli("run", "--batch", "--no-wait").code] == [1, 1]
    assert "batch-0" in cli("status").out
    batches.status = "completed"
    assert cli("refresh").code == 0
    assert (statuses(), batches.submitted.total(), batches.requests) == (["ok"] * 3, 3, [])


def test_expired_and_failed_lines_return_to_pending(cli, batches):
    odd = {"Net1": None, "Net2": {"error": {"message": "oops"}}, "Net3": completion("nonsense")}
    batches.status = "expired"
    batches.line = lambda body: odd.get(asked(body).split()[2], good(body))
    assert cli("run", papers(4), "--batch", *batches.flags).code == 1
    assert statuses() == ["ok", "pending", "pending", "failed"]
    batches.line = good
    assert cli("run", "--batch").code == 0
    assert sorted(batches.submitted.values()) == [1, 2, 2, 2]


def test_a_refused_parameter_is_left_out_of_the_next_batch(cli, batches):
    refusal = {"error": {"message": "Unsupported value", "param": "temperature"}}
    batches.line = lambda body: refusal if "temperature" in body else good(body)
    assert [cli("run", papers(2), "--batch", *batches.flags).code for _ in range(2)] == [1, 0]


def test_a_refused_upload_is_one_line_and_blocks_nothing(cli, batches):
    batches.reply = lambda *_: error(400, "No batches for you")
    ran = cli("run", papers(2), "--batch", *batches.flags)
    assert (ran.code, "No batches for you" in ran.err, cli("run").code) == (2, True, 0)


def test_max_cost_limits_what_is_submitted(cli, batches):
    assert cli("run", papers(20), "--batch", "--max-cost", 0.003, *batches.flags).code == 1
    assert 0 < batches.submitted.total() == statuses().count("ok") < 6


def test_a_lost_reply_to_the_submission_makes_no_second_batch(cli, batches, no_backoff):
    batches.after = lambda step: DROP if step == "create" else None
    assert cli("run", papers(2), "--batch", *batches.flags).code == 0
    assert len(batches.batches) == 1


@pytest.mark.parametrize(
    "steps_done", range(1, 6), ids=["upload", "create", "poll", "out", "errors"]
)
def test_a_kill_at_any_step_loses_nothing_and_submits_nothing_twice(cli, batches, steps_done):
    steps, killed = [], threading.Event()

    def kill_in_time(step):
        steps.append(step)
        if len(steps) == steps_done:
            process.kill()
            process.wait()
            killed.set()

    batches.after = kill_in_time
    batches.line = lambda body: None if "Net0 " in asked(body) else good(body)
    process = spawn("run", papers(4), "--batch", *batches.flags)
    process.communicate()
    assert killed.wait(10)
    assert cli("run", "--batch").code == 1
    assert statuses() == ["pending", "ok", "ok", "ok"]
    assert [n for text, n in batches.submitted.items() if "Net0 " not in text] == [1, 1, 1]
    assert sum(row["status"] == "ok" for row in read_rows("extracted/cache.jsonl")) == 3


def test_a_kill_between_upload_and_submission(cli, batches, monkeypatch):
    async def killed(*_):
        raise SystemExit(137)

    with monkeypatch.context() as patch:
        patch.setattr("extractor.llm.engines.batch._Batches._create_once", killed)
        assert cli("run", papers(2), "--batch", *batches.flags).code == 137
    assert cli("run", "--batch").code == 0
    assert batches.submitted.total() == 2


def test_a_batch_is_read_under_the_schema_that_it_was_sent_with(cli, batches):
    batches.status = "in_progress"
    assert cli("run", papers(2), "--batch", "--no-wait", *batches.flags).code == 1
    batches.status = "completed"
    batches.script = lambda body: completion({"system": None})
    cli.ok("run", "--schema", write("s.yaml", "fields:\n  system: name"))
    cli.ok("run", "--schema", "paper")
    assert records()["p1"]["fields"]["method_name"] == "Net1"
    assert len(batches.requests) == 2


def test_a_batch_serves_added_columns_and_sends_nothing_twice(cli, batches):
    write("fields.yaml", "extends: paper\nfields: {rival: name}")
    batches.line = lambda body: completion(answer_to(asked(body)) | {"rival": "OldNet"})
    batches.status = "in_progress"
    flags = ["--batch", "--no-wait", *batches.flags]
    assert cli("run", papers(3), "--schema", "fields.yaml", *flags).code == 1
    assert cli("run", *flags).code == 1
    batches.status = "completed"
    cli.ok("refresh")
    assert [record["fields"]["rival"] for record in records().values()] == ["OldNet"] * 3
    assert (list(batches.submitted.values()), batches.requests) == ([2] * 3, [])


def test_a_batch_that_is_out_for_a_whole_extended_schema_is_not_sent_again(cli, batches):
    class Whole(extractor.PaperFields):
        rival: extractor.Name | None

    batches.line = lambda body: completion(answer_to(asked(body)) | {"rival": "OldNet"})
    batches.status = "in_progress"
    options = extractor.Options(
        model=MODEL, base_url=batches.url, schema=Whole, batch=True, wait=False
    )
    extractor.run(papers(3), options)
    write("fields.yaml", "extends: paper\nfields: {rival: name}")
    assert cli("run", "--schema", "fields.yaml").code == 1
    batches.status = "completed"
    cli.ok("run")
    assert [record["fields"]["rival"] for record in records().values()] == ["OldNet"] * 3
    assert (list(batches.submitted.values()), batches.requests) == ([1] * 3, [])
