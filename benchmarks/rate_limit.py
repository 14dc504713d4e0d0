"""Against servers that allow 20 requests a second, in three ways of counting."""

import tempfile
import time
from pathlib import Path

from aiohttp import web

from benchmarks.common import extractor, write_papers
from tests.scripted import Server, error, good, twenty_a_second

PAPERS = 600


def run(kind: str, folder: Path) -> str:
    serve = twenty_a_second(kind)

    def script(body: dict) -> web.Response:
        headers = serve(time.monotonic())
        if headers is None:
            return error(429, headers={"Retry-After": "1"})
        return web.json_response(good(body), headers=headers)

    with Server() as server:
        server.script = script
        extractor(
            "run", write_papers(folder / "in.jsonl", PAPERS), "-w", folder / kind, *server.flags
        )
    rate = PAPERS / (server.times[-1] - server.times[0])
    return f"{kind}: {rate:.1f} a second, {1 - PAPERS / len(server.requests):.1%} refused"


with tempfile.TemporaryDirectory() as name:
    for kind in ("bucket", "window", "headers"):
        print(run(kind, Path(name)), flush=True)
