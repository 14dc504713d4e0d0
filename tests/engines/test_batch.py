import json
import threading
import time
from collections import Counter

import pytest
from aiohttp import web
from openai.types import Batch, FileObject
from openai.types.chat import ChatCompletion

import extractor
from tests.helpers import (
    asking_as_formats_1_and_2_did,
    papers,
    read_rows,
    records,
    spawn,
    statuses,
    write,
)
from tests.scripted import DROP, MODEL, Server, answer_to, asked, completion, error, good


class BatchServer(Server):
    """`line(body)` scripts one result. `after(step)` runs once a step is done, before its reply."""

    def __init__(self):
        super().__init__()
        self.files, self.batches, self.submitted = {}, {}, Counter()
        self.status, self.line, self.after = "completed", good, lambda step: None
        self.refuse, self.failures, self.lists_without_the_latest = lambda request: None, {}, 0
        self.app.middlewares.append(self.refusing)
        self.app.router.add_post("/v1/files", self.upload)
        self.app.router.add_get("/v1/files/{id}/content", self.download)
        self.app.router.add_post("/v1/batches", self.create)
        self.app.router.add_get("/v1/batches", self.list)
        self.app.router.add_get("/v1/batches/{id}", self.retrieve)

    @web.middleware
    async def refusing(self, request, handler):
        refusal = self.refuse(request)
        return refusal if isinstance(refusal, web.Response) else await handler(request)

    def reply(self, request, step, response):
        instead = self.after(step)
        if instead is DROP:
            request.transport.close()
        return instead if isinstance(instead, web.Response) else response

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
        self.batches[name] = body | {"id": name, "object": "batch", "created_at": int(time.time())}
        return self.reply(request, "create", web.json_response(self.described(name)))

    def result(self, line):
        body = self.line(line["body"])
        if body and "choices" in body:
            ChatCompletion.model_validate(body)
        response = body and {"status_code": 400 if "error" in body else 200, "body": body}
        error = None if body else {"code": "batch_expired", "message": "expired"}
        return {"custom_id": line["custom_id"], "response": response, "error": error}

    def described(self, name):
        state = {"status": self.status}
        if name in self.failures:
            state = {"status": "failed", "errors": {"data": [{"message": self.failures[name]}]}}
        return Batch(**self.batches[name], **state).to_dict()

    async def list(self, request):
        listed = list(map(self.described, self.batches))
        if self.lists_without_the_latest:
            self.lists_without_the_latest -= 1
            listed.pop()
        return web.json_response({"data": listed, "has_more": False})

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
    assert (len(batches.batches), len(batches.requests)) == (2, 1)
    cli.ok("run", "papers.jsonl", "-w", "direct", *batches.flags)
    assert records() == records("direct")
    assert (
        batches.files["file-0"][0]["body"] | {"logprobs": True, "top_logprobs": 4}
        in batches.requests
    )
    half, whole = (read_rows(f"{name}/cache.jsonl")[1]["cost"] for name in ("extracted", "direct"))
    assert half == pytest.approx(whole / 2)


def test_any_later_run_collects_and_never_asks_again(cli, batches):
    batches.status = "in_progress"
    assert cli("run", papers(3), "--batch", "--no-wait", *batches.flags).code == 1
    assert [cli("run").code, cli("run", "--batch", "--no-wait").code] == [1, 1]
    assert "batch-0" in cli("status").out
    batches.status = "completed"
    assert cli("refresh").code == 0
    assert (statuses(), batches.submitted.total(), len(batches.requests)) == (["ok"] * 3, 2, 1)


def test_expired_and_failed_lines_return_to_pending(cli, batches):
    odd = {"Net1": None, "Net2": {"error": {"message": "oops"}}, "Net3": completion("nonsense")}
    batches.status = "expired"
    batches.line = lambda body: odd.get(asked(body).split()[2], good(body))
    assert cli("run", papers(4), "--batch", *batches.flags).code == 1
    assert statuses() == ["ok", "pending", "pending", "failed"]
    batches.line = good
    assert cli("run", "--batch").code == 0
    assert sorted(batches.submitted.values()) == [1, 2, 2]  # and one went directly


def test_the_first_batch_already_leaves_out_what_the_model_refuses(cli, batches):
    def picky(body):
        refused = [name for name in ("temperature", "max_tokens") if name in body]
        return error(400, "Unsupported value", param=refused[0]) if refused else None

    batches.script = picky
    cli.ok("run", papers(3), "--batch", *batches.flags)
    assert [picky(line["body"]) for line in batches.files["file-0"]] == [None, None]


def test_a_damaged_line_costs_its_paper_only(cli, batches):
    def damage(step):
        if step == "create":
            batches.files["batch-0-output"][0]["response"] = "?"
            batches.files["batch-0-output"] += [[], {"custom_id": []}]

    batches.after = damage
    ran = cli("run", papers(3), "--batch", *batches.flags)
    assert (statuses(), "line 1, cannot be read" in ran.err) == (["ok", "ok", "pending"], True)
    cli.ok("run")


@pytest.mark.parametrize("path", ["/v1/files", "/v1/batches", "/v1/batches/batch-0", "/content"])
def test_a_web_page_in_place_of_a_reply_loses_nothing(cli, batches, no_backoff, monkeypatch, path):
    monkeypatch.setattr("extractor.llm.engines.batch.SECONDS_UNTIL_LISTED", 0)
    pages = [web.Response(text="<html>Sign in</html>", content_type="text/html")]
    batches.refuse = lambda request: request.path.endswith(path) and pages and pages.pop()
    cli.ok("run", papers(3), "--batch", *batches.flags)
    assert (pages, batches.submitted.total(), len(batches.requests)) == ([], 2, 1)


def test_results_that_are_missing_for_a_moment_are_not_paid_for_again(cli, batches):
    batches.refuse = lambda request: request.path.endswith("/content") and error(404)
    assert [cli("run", papers(3), "--batch", *batches.flags).code, cli("run").code] == [1, 1]
    batches.refuse = lambda request: None
    assert (cli("run").code, len(batches.requests)) == (0, 1)


def test_a_server_with_files_but_no_batches_blocks_nothing(cli, batches):
    batches.refuse = lambda request: "/batches" in request.path and web.Response(status=404)
    ran = cli("run", papers(3), "--batch", *batches.flags)
    assert (ran.code, "has no Batch API" in ran.err, cli("run").code) == (2, True, 0)


def test_a_batch_that_cannot_be_collected_holds_up_no_other_paper(cli, batches):
    batches.status = "in_progress"
    cli("run", papers(2), "--batch", "--no-wait", *batches.flags)
    batches.refuse = lambda request: "/batches" in request.path and error(404)
    ran = cli("run", papers(3))
    assert (statuses(), "batch-0 was not collected" in ran.err) == (["ok", "pending", "ok"], True)


def test_an_upload_that_cannot_be_found_yet(cli, batches, no_backoff):
    message = "Cannot find file file-0, or organization org-1 does not have access to it."
    refusals = [error(400, message)]
    batches.refuse = lambda request: request.path == "/v1/batches" and refusals and refusals.pop()
    batches.failures = {"batch-0": message}
    cli.ok("run", papers(3), "--batch", *batches.flags)
    assert [batch["input_file_id"] for batch in batches.batches.values()] == ["file-0"] * 2


def test_a_refused_upload_is_one_line_and_blocks_nothing(cli, batches):
    batches.reply = lambda *_: error(400, "No batches for you")
    ran = cli("run", papers(2), "--batch", *batches.flags)
    assert (ran.code, "No batches for you" in ran.err, cli("run").code) == (2, True, 0)


def test_max_cost_limits_what_is_submitted(cli, batches):
    assert cli("run", papers(20), "--batch", "--max-cost", 0.003, *batches.flags).code == 1
    assert 0 < batches.submitted.total() == statuses().count("ok") - 1 < 6


@pytest.mark.parametrize("fault", [lambda: DROP, lambda: error(502)])
def test_a_lost_reply_to_the_submission_makes_no_second_batch(cli, batches, no_backoff, fault):
    batches.after = lambda step: fault() if step == "create" else None
    batches.lists_without_the_latest = 2
    assert cli("run", papers(2), "--batch", *batches.flags).code == 0
    assert len(batches.batches) == 1


def test_a_restart_before_the_batch_is_listed_pays_nothing_twice(cli, batches):
    batches.after = lambda step: step == "create" and process.kill()
    batches.lists_without_the_latest = 2
    process = spawn("run", papers(3), "--batch", *batches.flags)
    process.communicate()
    assert [cli("run").code, cli("run", "--batch", "--no-wait").code, cli("run").code] == [1, 1, 0]
    assert (batches.submitted.total(), len(batches.requests)) == (2, 1)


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
    batches.line = lambda body: None if "Net3 " in asked(body) else good(body)
    process = spawn("run", papers(4), "--batch", *batches.flags)
    process.communicate()
    assert killed.wait(10)
    cli("run", "--batch")
    assert statuses()[:3] == ["ok"] * 3
    paid = batches.submitted + Counter(map(asked, batches.requests))
    assert [n for text, n in paid.items() if "Net3 " not in text] == [1, 1, 1]
    answered = [row["id"] for row in read_rows("extracted/cache.jsonl") if row["status"] == "ok"]
    assert len(answered) == len(set(answered))


def test_a_batch_that_never_shows_up_is_given_up(cli, batches, monkeypatch):
    def kill_before_it_is_made(request):
        if request.path == "/v1/batches":
            process.kill()
            return error(500)
        return None

    batches.refuse = kill_before_it_is_made
    process = spawn("run", papers(3), "--batch", *batches.flags)
    process.communicate()
    batches.refuse = lambda request: None
    assert cli("run").code == 1
    monkeypatch.setattr("extractor.llm.engines.batch.SECONDS_UNTIL_LISTED", 0)
    assert (cli("run").code, batches.submitted.total()) == (0, 0)


def test_a_batch_is_read_under_the_schema_that_it_was_sent_with(cli, batches):
    batches.status = "in_progress"
    assert cli("run", papers(2), "--batch", "--no-wait", *batches.flags).code == 1
    batches.status = "completed"
    batches.script = lambda body: completion({"system": None})
    cli.ok("run", "--schema", write("s.yaml", "fields:\n  system: name"))
    cli.ok("run", "--schema", "paper")
    assert records()["p1"]["fields"]["method_name"] == "Net1"
    assert len(batches.requests) == 3


def with_a_rival(body):
    return completion(answer_to(asked(body)) | {"rival": "OldNet"})


def test_a_batch_serves_added_columns_and_sends_nothing_twice(cli, batches):
    write("fields.yaml", "extends: paper\nfields: {rival: name}")
    batches.line = batches.script = with_a_rival
    batches.status = "in_progress"
    flags = ["--batch", "--no-wait", *batches.flags]
    assert cli("run", papers(3), "--schema", "fields.yaml", *flags).code == 1
    assert cli("run", *flags).code == 1
    batches.status = "completed"
    cli.ok("refresh")
    assert [record["fields"]["rival"] for record in records().values()] == ["OldNet"] * 3
    assert (list(batches.submitted.values()), len(batches.requests)) == ([2] * 2, 2)


def test_a_batch_that_is_out_for_a_whole_extended_schema_is_not_sent_again(cli, batches):
    class Whole(extractor.PaperFields):
        rival: extractor.Name | None

    batches.line = batches.script = with_a_rival
    batches.status = "in_progress"
    options = extractor.Options(
        model=MODEL, base_url=batches.url, schema=Whole, batch=True, wait=False
    )
    with asking_as_formats_1_and_2_did():
        extractor.run(papers(3), options)
    write("fields.yaml", "extends: paper\nfields: {rival: name}")
    assert cli("run", "--schema", "fields.yaml").code == 1
    batches.status = "completed"
    cli.ok("run")
    assert [record["fields"]["rival"] for record in records().values()] == ["OldNet"] * 3
    assert (list(batches.submitted.values()), len(batches.requests)) == ([1] * 2, 1)
