"""The tuned model beside the general one, and the server's settings. Linux only.

python -m benchmarks.embedded ABSTRACTS            the two models
python -m benchmarks.embedded ABSTRACTS --tune     slots, batch size, attention, speculation
python -m benchmarks.embedded ABSTRACTS --profile  time on the prompt, and on the answer
"""

import asyncio
import re
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import mean

import openai

import extractor
from extractor.llm.engines.direct import ask_all, served_by
from extractor.llm.job import Question
from extractor.local.server import Server
from extractor.pipeline.configure import configure
from extractor.schema.prompt import messages
from extractor.workspace.folder import Settings

TRIALS = [{}, {"slots": 1}, {"slots": 4}, {"batch": 128}, {"flash": 0}, {"draft": [2, 4]}]


def peak_megabytes(process: object) -> float:
    status = Path(f"/proc/{process}/status").read_text(encoding="ascii")
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1e3


def trial(model: str, count: int, **tuning: object) -> float:
    job, _ = configure(extractor.Options(model=model), Settings())
    papers = list(extractor.read(sys.argv[1]))[:count]
    questions, outcomes = [Question("", "", p.id, p.abstract) for p in papers], []
    with closing(Server(job.local, **tuning)) as server:
        started = time.perf_counter()
        asyncio.run(ask_all(served_by(job, server), questions, outcomes.append))
        each = (time.perf_counter() - started) / len(papers)
        memory = peak_megabytes(server._child.pid) + peak_megabytes("self")
    answered = sum(outcome.status == "ok" for outcome in outcomes)
    print(f"{model} {tuning}: {each:.2f} s each, {memory:.0f} MB, {answered} answered", flush=True)
    return each


def profile() -> None:
    """One request at a time, as the server's own timings overlap otherwise."""
    job, _ = configure(extractor.Options(model="local"), Settings())
    with closing(Server(job.local)) as server:
        create = openai.OpenAI(base_url=server.url, api_key=server.key).chat.completions.create
        timings = [
            create(model="", messages=messages(job.prompt, paper.abstract), temperature=0).timings
            for paper in extractor.read(sys.argv[1])
        ]
    for part in ("prompt", "predicted"):
        tokens, ms = (mean(each[f"{part}_{unit}"] for each in timings) for unit in ("n", "ms"))
        print(f"{part}: {tokens:.0f} tokens in {ms / 1000:.2f} s")


if "--profile" in sys.argv:
    profile()
elif "--tune" in sys.argv:
    for tuning in TRIALS:
        trial("local", 16, **tuning)
else:
    # In turns, as a shared machine's speed drifts by more than one run could tell.
    pairs = [(trial("local", 19), trial("local:general", 5)) for _ in range(3)]
    ratios = sorted(general / tuned for tuned, general in pairs)
    print(f"{', '.join(f'{ratio:.0f}' for ratio in ratios)} times the abstracts a minute")
