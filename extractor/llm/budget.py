"""A cap on spending that holds with requests in flight, and over all the jobs of a run."""

import asyncio


class OverBudgetError(Exception):
    pass


class Budget:
    """A request sets aside the most that it can cost, and returns the rest when it is over."""

    def __init__(self, cap: float) -> None:
        self.left = cap
        self.in_flight = 0
        self.dearest = 0.0  # in case a server bills more than it was allowed to
        self.settled = asyncio.Event()

    async def reserve(self, most: float) -> float:
        while max(most, self.dearest) > self.left:
            if not self.in_flight:
                raise OverBudgetError
            await self.settled.wait()
        amount = max(most, self.dearest)
        self.left -= amount
        self.in_flight += 1
        return amount

    def settle(self, reserved: float, cost: float) -> None:
        self.left += reserved - cost
        self.in_flight -= 1
        self.dearest = max(self.dearest, cost)
        self.settled.set()
        self.settled = asyncio.Event()  # an event belongs to one loop, and each job has its own

    def commit(self, most: float) -> bool:
        """For a request whose bill comes after the run. False if it does not fit."""
        if most > self.left:
            return False
        self.left -= most
        return True
