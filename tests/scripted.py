"""An OpenAI-compatible server on loopback, whose behaviour a test scripts."""

import asyncio
import inspect
import json
import math
import re
import threading
import time

from aiohttp import web

MODEL = "gpt-6-luna"


def abstract(n):
    return (
        f"We propose Net{n} for topic {n % 5} parsing. On Bench{n % 7} it improves accuracy "
        f"by up to {n % 40 + 1}.5% over OldNet, and reaches {n % 30 + 60}% F1."
    )


def answer_to(text):
    """The right answer to any text that holds an `abstract(n)`."""

    def first(pattern):
        return next(iter(re.findall(pattern, text)), None)

    benchmarks = re.findall(r"On (Bench\d+)", text)
    gain, score = first(r"up to ([\d.]+%)"), first(r"reaches (\d+%)")
    gains = [{"figure": gain, "metric": "accuracy", "baseline": "OldNet", "direction": "better"}]
    return {
        "task": first(r"topic \d+ parsing"),
        "kind": "method",
        "method_name": first(r"propose (Net\d+)"),
        "benchmarks": [{"name": name, "role": "used"} for name in benchmarks],
        "baselines": re.findall("OldNet", text),
        "reported_gains": [entry | {"benchmarks": benchmarks} for entry in gains if gain],
        "reported_scores": [{"figure": score, "metric": "F1", "benchmarks": []}] if score else [],
    }


def asked(body):
    return body["messages"][1]["content"]


def completion(content, finish="stop", tokens=(1000, 200), **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    message = {"role": "assistant", "content": text} | message
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "finish_reason": finish, "message": message}],
        "usage": usage | {"total_tokens": sum(tokens)},
    }


def unsure(answer, *values, p=0.3):
    """A reply whose tokens are all certain, but for these JSON values."""
    reply = completion(answer)
    tokens = re.findall(r'"[^"]*"|[^"]+', reply["choices"][0]["message"]["content"])
    logs = [{"token": token, "logprob": math.log(p) * (token in values)} for token in tokens]
    reply["choices"][0]["logprobs"] = {"content": logs}
    return reply


def fields_in(body):
    """The names of those that a request asks for."""
    return re.findall(r"^- (\w+) \(", str(body["messages"][0]["content"]), re.MULTILINE)


def is_about_tables(body):
    return "own_results" in fields_in(body)


def good(body):
    answer = {"own_results": []} if is_about_tables(body) else answer_to(asked(body))
    if "tools" not in body:
        return completion(answer)
    function = {"name": body["tools"][0]["function"]["name"], "arguments": json.dumps(answer)}
    return completion(None, tool_calls=[{"id": "call", "type": "function", "function": function}])


def error(status, message="it went wrong", headers=None, **details):
    body = {"error": {"message": message} | details}
    return web.json_response(body, status=status, headers=headers)


def twenty_a_second(kind):
    """Gives the headers of an accepted request, or None for a refusal."""
    left, last = 20, 0.0

    def serve(now):
        nonlocal left, last
        refill = (now - last) * 20 if kind == "bucket" else 20 * (int(now) > int(last))
        left, last = min(20, left + refill), now
        if left < 1:
            return None
        left -= 1
        limits = {"limit": 20, "remaining": left, "reset": f"{1 - now % 1:.3f}s"}
        return {f"x-ratelimit-{k}-requests": str(v) for k, v in limits.items() if kind == "headers"}

    return serve


DROP = object()  # closes the connection with no reply


class Server:
    """`script(body)` gives a reply: a dict, a Response, DROP, or None for a good answer."""

    def __init__(self, keep_requests=True):
        self.script = lambda body: None
        self.requests, self.times, self.keys = [], [], set()
        self.keep_requests = keep_requests
        self.app = web.Application(client_max_size=2**28)
        self.app.router.add_post("/v1/chat/completions", self.chat)

    async def chat(self, request):
        assert request.content_type == "application/json"
        body = await request.json()
        if self.keep_requests:
            self.requests.append(body)
            self.times.append(time.monotonic())
            self.keys.add(request.headers.get("Authorization"))
        reply = self.script(body)
        reply = await reply if inspect.isawaitable(reply) else reply
        if reply is DROP:
            request.transport.close()
            return web.Response()
        return reply if isinstance(reply, web.Response) else web.json_response(reply or good(body))

    def replies(self, *replies):
        """These first, in order; then good answers."""
        queue = list(replies)
        self.script = lambda body: queue.pop(0) if queue else None

    def __enter__(self):
        self.loop = asyncio.new_event_loop()
        self.runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=0.01)
        self.loop.run_until_complete(self.runner.setup())
        self.loop.run_until_complete(web.TCPSite(self.runner, "127.0.0.1", 0, backlog=1024).start())
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}/v1"
        self.flags = ["--model", MODEL, "--base-url", self.url]
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        return self

    async def stop(self):
        await self.runner.cleanup()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.stop(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
