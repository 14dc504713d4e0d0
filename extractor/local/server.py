"""Starting and stopping the embedded server."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from extractor.errors import ExtractorError
from extractor.local.models import LocalModel
from extractor.local.weights import gguf_file

MOST_THREADS = 8  # small models gain nothing from more


def usable_cores() -> int:
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    try:  # a container may be allowed less than it can see
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
        return max(1, min(count, int(quota) // int(period)))
    except (OSError, ValueError):
        return count if count <= 4 else max(4, count // 2)  # the rest are usually hyperthreads


class Server:
    """llama.cpp on a free loopback port, until `close` or the end of this process."""

    def __init__(
        self,
        model: LocalModel,
        say: Callable[[str], None] = lambda _: None,
        threads: int | None = None,
        **tuning: Any,
    ) -> None:
        weights = gguf_file(model, say)
        threads = threads or min(usable_cores(), MOST_THREADS)
        self.key = secrets.token_hex(16)
        # A slot of the general model takes 800 MB; one of the tuned model, 47 MB.
        fitted = {"slots": 8, "context": 2048} if model.is_tuned else {"slots": 1, "context": 4096}
        config = fitted | {"weights": str(weights), "key": self.key, "threads": threads} | tuning
        self.slots = int(str(config["slots"]))
        with tempfile.TemporaryFile() as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                # Threads that wait by spinning are dozens of times slower on a busy machine.
                env={"GOMP_SPINCOUNT": "5000"} | dict(os.environ),
                start_new_session=True,  # Ctrl-C is for us to handle
            )
            try:
                self.url = self._start(config)
            except BaseException:
                self.close()
                raise
            if not self.url:
                self.close()
                log.seek(0)
                said = log.read().decode("utf-8", "replace").strip().splitlines() or ["no message"]
                cause = next((line for line in said if "error" in line.lower()), said[-1])
                raise ExtractorError(
                    f"llama.cpp could not load {weights} ({cause[-200:]}). "
                    "If the file is damaged, delete it and run again."
                )

    def _start(self, config: dict[str, Any]) -> str:
        assert self._child.stdin and self._child.stdout
        # Through the pipe, as other users can read a command line.
        self._child.stdin.write(json.dumps(config).encode() + b"\n")
        self._child.stdin.flush()
        ready = (line for line in self._child.stdout if line.startswith(b"ready "))
        address = next(ready, b"").removeprefix(b"ready ").decode().strip()
        return address and f"{address}/v1"

    def close(self) -> None:
        self._child.kill()
        self._child.communicate()
