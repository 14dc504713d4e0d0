"""The baseline: asyncio.gather over instructor, with no grounding, cache or tables."""

import asyncio
import json
import sys
from pathlib import Path

import instructor
from openai import AsyncOpenAI

from extractor.schema.builtin import PaperFields
from extractor.schema.prompt import messages, system_prompt
from extractor.schema.tree import PAPER


async def main(path: str, url: str, model: str, in_flight: str) -> None:
    openai = AsyncOpenAI(base_url=url, api_key="none")
    client = instructor.from_openai(openai, mode=instructor.Mode.JSON_SCHEMA)
    prompt, gate = system_prompt(PAPER, None), asyncio.Semaphore(int(in_flight))

    async def ask(line: bytes) -> PaperFields:
        async with gate:
            chat = messages(prompt, json.loads(line)["abstract"])
            return await client.create(model=model, messages=chat, response_model=PaperFields)

    await asyncio.gather(*map(ask, Path(path).read_bytes().splitlines()))


asyncio.run(main(*sys.argv[1:]))
