"""How many requests a server takes at once, learned from its replies that it is full."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from extractor.llm.faults import CrowdedError

SUCCESSES_FOR_ONE_MORE = 100


class Crowd:
    """Unlimited at first. Each time that the server is full, half as many are let in."""

    def __init__(self) -> None:
        self.most = math.inf
        self.inside = self.let_in = self.successes = 0
        self.has_room = asyncio.Event()

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[None]:
        while self.inside >= self.most:
            self.has_room.clear()
            await self.has_room.wait()
        self.inside += 1
        self.let_in += 1
        came_alone, number, most_then = self.inside == 1, self.let_in, self.most
        try:
            yield
        except CrowdedError as error:
            error.was_alone = came_alone and number == self.let_in
            # Those that came in together fail together, and count as one failure.
            if not error.was_alone and self.most >= most_then:
                self.most, self.successes = max(1, self.inside // 2), 0
            raise
        else:
            self.successes += 1
            if self.successes % SUCCESSES_FOR_ONE_MORE == 0:
                self.most += 1
        finally:
            self.inside -= 1
            self.has_room.set()
