"""No regular expression takes exponential time, whatever text it meets."""

import ast
import importlib
import pkgutil
import random
import re
import signal
from pathlib import Path

import pytest

import extractor
from extractor.tables.aliases import Aliases
from extractor.tables.names import look_alikes

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")

REPEATS = 60  # an exponential search of so many would take years, and a cubic one no time at all
HANG_SECONDS = 5  # of processor time


def patterns_in(value, depth=3):
    if isinstance(value, re.Pattern):
        yield value
    elif depth and isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from patterns_in(item, depth - 1)
    elif depth and type(value).__module__.startswith("extractor") and hasattr(value, "__dict__"):
        yield from patterns_in(vars(value), depth - 1)


def literal_patterns(path):
    """Those written out in a call such as re.sub("...", ...)."""
    for node in ast.walk(ast.parse(Path(path).read_bytes())):
        if isinstance(node, ast.Call) and re.fullmatch(
            r"re\.(?!escape)\w+", ast.unparse(node.func)
        ):
            first = node.args[0]
            if isinstance(first, ast.Constant) and isinstance(first.value, str):
                yield re.compile(first.value, re.VERBOSE if "VERBOSE" in ast.unparse(node) else 0)


def all_patterns():
    found = set()
    for info in pkgutil.walk_packages(extractor.__path__, "extractor."):
        if not info.name.endswith(("__main__", ".child")):
            module = importlib.import_module(info.name)
            found.update(patterns_in(vars(module)), literal_patterns(module.__file__))
    return sorted((p for p in found if isinstance(p.pattern, str)), key=lambda p: p.pattern)


def provocations(pattern):
    """Runs of one short piece, made of the pattern's own words and signs, that end badly."""
    dice = random.Random(pattern.pattern)
    pieces = ["1", "a", "A", " ", "\n", *sorted(set(re.findall(r"[A-Za-z]+|\W", pattern.pattern)))]
    runs = pieces + ["".join(dice.choices(pieces, k=dice.randint(2, 3))) for _ in range(60)]
    for run in runs:
        for start in ("", "".join(dice.choices(pieces, k=2))):
            yield start + run * REPEATS + "§x\0"


def hangs(work, seconds=HANG_SECONDS):
    def give_up(*_):
        raise TimeoutError

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        work()
    except TimeoutError:
        return True
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
    return False


def can_be_made_to_hang(pattern, seconds=HANG_SECONDS):
    def try_all():
        for text in provocations(pattern):
            pattern.findall(text)
            pattern.fullmatch(text)

    return hangs(try_all, seconds)


def test_the_check_finds_a_pattern_that_hangs():
    assert can_be_made_to_hang(re.compile(r"(?:v?[\d.]+[km]?|[+*])+$"), seconds=0.5)


def test_no_pattern_hangs():
    patterns = all_patterns()
    assert len(patterns) > 100
    assert [pattern.pattern for pattern in patterns if can_be_made_to_hang(pattern)] == []


def test_nor_does_a_long_name_or_an_alias_with_many_stars():
    name = "WMT " + ", ".join(map(str, range(2000, 2030))) + " news"
    assert not hangs(lambda: look_alikes([name]))
    assert not hangs(lambda: Aliases("X = " + "*a" * 30 + "*b").find("benchmarks", "a" * 90))
