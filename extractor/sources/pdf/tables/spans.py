"""Which rows or columns a label stands for, where it is written once for several."""

from collections.abc import Callable
from functools import cache

IMPOSSIBLE = 99.0  # as a misfit
LABEL_LEFT_OUT = 9.0

Misfit = Callable[[int, range], float]  # of a label and a run, where a place left bare costs 1


def spread(homes: list[int], is_free: list[bool], misfit: Misfit) -> list[range]:
    """For each label, the run of places around its home that fits best. No two runs overlap.

    A run of several places has only those that are free. It is empty if the label has no room.
    """

    @cache
    def best(label: int, start: int) -> tuple[float, tuple[range, ...]]:
        if label == len(homes):
            return sum(is_free[start:]), ()
        cost, runs = best(label + 1, start)
        options = [(cost + LABEL_LEFT_OUT, (range(0), *runs))]
        for first in range(start, min(homes[label] + 2, len(is_free))):
            for end in range(max(first + 1, homes[label]), len(is_free) + 1):
                run = range(first, end)
                if len(run) > 1 and not all(is_free[first:end]):
                    break
                cost, runs = best(label + 1, end)
                cost += sum(is_free[start:first]) + misfit(label, run)
                options.append((cost, (run, *runs)))
        return min(options, key=lambda option: option[0])

    return list(best(0, 0)[1])
