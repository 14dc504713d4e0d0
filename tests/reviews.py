"""Running `extractor review`, and sending what its page would."""

import re
from contextlib import contextmanager

import httpx2

from tests.helpers import spawn


class Review:
    def __init__(self, process):
        self.process = process
        lines = iter(process.stderr.readline, "")
        self.address = next(re.search(r"http\S+", line)[0] for line in lines if "http" in line)

    def request(self, path, body=None, **options):
        address = self.address.replace("/?", f"{path}?")
        method = "GET" if body is None else "POST"
        return httpx2.request(method, address, json=body, trust_env=False, **options)

    def get(self, address):
        return httpx2.get(address, trust_env=False)

    def change(self, paper, *actions):
        reply = self.request("/change", {"paper": paper, "actions": actions})
        assert reply.status_code == 200, reply.text
        return reply.json()

    def confirm(self, paper, *paths):
        rows = {row["path"]: row["id"] for row in self.change(paper)["rows"]}
        return self.change(paper, *(confirm(path) | {"row": rows.get(path, "")} for path in paths))

    def finish(self):
        self.request("/finish", {})
        assert self.process.wait(60) == 0


@contextmanager
def reviewing(*flags):
    with spawn("review", "--no-browser", *flags) as process:
        try:
            yield Review(process)
        finally:
            process.kill()


def confirm(path):
    return {"kind": "confirm", "path": path}
