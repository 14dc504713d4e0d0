"""Feed labels in as answers: how many are grounded, and do altered ones stay out?

python -m benchmarks.grounding LABELLED.jsonl... [--misses]
"""

import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from extractor.evaluation.labels import Labels
from extractor.grounding import ground
from extractor.markup import plain
from extractor.schema.tree import PAPER

random.seed(0)
right: Counter[str] = Counter()
total: Counter[str] = Counter()


def count(measure: str, is_right: bool, item: str, abstract: str) -> None:
    total[measure] += 1
    right[measure] += is_right
    if not is_right and "--misses" in sys.argv:
        place = max(0, abstract.find(item))
        print(f"{measure}: {item!r} in {abstract[max(0, place - 35) : place + len(item) + 20]!r}")


def altered(item: str, abstract: str) -> str | None:
    """One digit or letter changed, into something that the abstract does not hold."""
    places = [match.start() for match in re.finditer(r"\d", item)]
    places = places or [match.start() for match in re.finditer(r"(?<![\\a-z])[a-zA-Z]", item)]
    if not places:
        return None
    place = random.choice(places)
    other = random.choice("123456789" if item[place].isdigit() else "bdgkqz")
    changed = item[:place] + other + item[place + 1 :]
    squeezed = plain(abstract).lower().replace(" ", "")
    return None if plain(changed).lower().replace(" ", "") in squeezed else changed


def check(abstract: str, labels: dict) -> None:
    answer = Labels(**labels).as_answer(abstract).model_dump()
    names = [answer["method_name"], *answer["baselines"]]
    for name in filter(None, names + [entry["name"] for entry in answer["benchmarks"]]):
        found = ground({"method_name": name}, abstract, PAPER).fields["method_name"]
        count("names grounded", bool(found), name, abstract)
        if wrong := altered(name, abstract):
            found = ground({"method_name": wrong}, abstract, PAPER).fields["method_name"]
            count("altered names kept out", not found, wrong, abstract)

    result = ground(answer, abstract, PAPER)
    lost = [entry["value"] for entry in result.dropped]
    kept = iter(result.fields["reported_gains"] + result.fields["reported_scores"])
    for label in labels.get("gains", []) + labels.get("scores", []):
        figure = label["figure"]
        count("figures grounded", figure not in lost, figure, abstract)
        if figure in lost:
            lost.remove(figure)
            read = {}
        else:
            read = next(kept)
        same = all(read.get(key) == label[key] for key in ("value", "unit"))
        count("value and unit", same, figure, abstract)
        count("bound", read.get("bound") == label.get("bound", "exact"), figure, abstract)
        if wrong := altered(figure, abstract):
            found = ground({"reported_gains": [{"figure": wrong}]}, abstract, PAPER).fields
            count("altered figures kept out", not found["reported_gains"], wrong, abstract)


for path in (Path(argument) for argument in sys.argv[1:] if argument != "--misses"):
    for line in path.read_bytes().splitlines():
        row = json.loads(line)
        check(row["abstract"], row["labels"])
for measure in total:
    print(
        f"{measure}: {right[measure]} of {total[measure]} ({right[measure] / total[measure]:.2%})"
    )
