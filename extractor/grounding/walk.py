"""Checking an answer against its abstract. Pure functions: no model, no files."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from extractor.grounding.bounds import read_bound
from extractor.grounding.comparisons import comparison_word, is_an_average
from extractor.grounding.figures import Reading, find_figure, is_fraction, read_figures
from extractor.grounding.names import NameFinder
from extractor.grounding.phrases import keeps_its_numbers, shares_most_words
from extractor.grounding.repairs import direction_of, repaired
from extractor.grounding.sentences import code_link, sentence_around
from extractor.markup import PlainText, Span, plain
from extractor.schema.tree import READ_BY_CODE, Node, Schema

NOT_FOUND = "not in the abstract"
FRACTION = "a fraction, which has no single value"
IN_ANOTHER_SENTENCE = "not in its figure's sentence"
FROM_THE_PROMPT = "copied from the prompt's example"


@dataclass
class Grounded:
    fields: dict[str, Any] = field(default_factory=dict)
    evidence: dict[str, list[int]] = field(default_factory=dict)
    dropped: list[dict[str, str]] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)  # a list item's path in the answer
    unclaimed: list[str] = field(default_factory=list)  # figures with a unit that no field has


def ground(answer: dict[str, Any], abstract: str, schema: Schema, prompt: str = "") -> Grounded:
    """Keep what the abstract holds, with its place; list the rest as dropped."""
    walk = _Walk(abstract, prompt)
    result = walk.result
    if schema.has_paper_fields:
        answer = repaired(answer, walk.plain.text)
    result.fields = walk.fields(schema.fields, answer, "") or {}
    if schema.has_paper_fields:
        for name in ("reported_gains", "reported_scores"):
            for number, figure in enumerate(result.fields[name]):
                figure.update(walk.wording(figure, walk.picked[f"{name}.{number}."]))
        result.unclaimed = walk.unclaimed()
        link = code_link(abstract)
        result.fields["code_url"] = link[0] if link else None
        if link:
            result.evidence["code_url"] = list(link[1])
    return result


def _distance(a: Span, b: Span) -> int:
    return max(a[0] - b[1], b[0] - a[1], 0)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


class _Walk:
    def __init__(self, abstract: str, prompt: str) -> None:
        self.prompt = prompt
        self.plain = PlainText(abstract)
        self.names = NameFinder(self.plain.text)
        self.result = Grounded()
        self.taken: dict[int, list[dict[str, Any]]] = {}  # who claimed the figure at each place
        self.picked: dict[str, Reading] = {}  # by the path of the figure's object

    @cached_property
    def readings(self) -> list[Reading]:
        return read_figures(self.plain.text)

    def fields(
        self, nodes: tuple[Node, ...], answer: dict[str, Any], prefix: str
    ) -> dict[str, Any] | None:
        """One object; None where a nested one loses the figure or name that it is about."""
        figure = next((node for node in nodes if node.type == "figure"), None)
        reading = self.pick_figure(figure, nodes, answer, prefix) if figure else None
        if figure and not reading and prefix:
            return None
        if reading:
            self.picked[prefix] = reading
        kept: dict[str, Any] = {}
        for node in nodes:
            path, value = prefix + node.name, answer.get(node.name)
            if node is figure:
                kept[node.name] = self.quote(reading.span, path) if reading else None
                kept |= self.numbers(reading) if reading else dict.fromkeys(READ_BY_CODE)
            elif node.many:
                kept[node.name] = self.items(node, _as_list(value), path, reading)
            else:
                kept[node.name] = self.value(node, value, path, reading)
                is_subject = prefix and not figure and node is nodes[0] and node.type == "name"
                if is_subject and kept[node.name] is None:
                    return None
        return kept

    def items(self, node: Node, values: list[Any], path: str, near: Reading | None) -> list[Any]:
        kept: list[Any] = []
        for number, value in enumerate(values):
            place = f"{path}.{len(kept)}"
            item = self.value(node, value, place, near)
            if item is not None and (node.figure or item not in kept):
                kept.append(item)
                self.result.origins[place] = f"{path}.{number}"
            else:
                self.forget_evidence(place)
        return kept

    def forget_evidence(self, path: str) -> None:
        for key in list(self.result.evidence):
            if key == path or key.startswith(f"{path}."):
                del self.result.evidence[key]

    def value(self, node: Node, value: Any, path: str, near: Reading | None) -> Any:
        # An answer made under an earlier schema can hold anything, hence the type checks.
        if node.type == "fields":
            return self.fields(node.fields, value, f"{path}.") if isinstance(value, dict) else None
        if isinstance(value, dict | list) or value is None or value == "":
            return None
        if node.type == "number" and not self.holds_numbers(str(value)):
            self.drop(path, str(value), NOT_FOUND)
            return None
        if node.type not in ("name", "phrase"):
            return value
        value = str(value)
        whole = self.names.find(value)
        spans = whole or self.names.find_abbreviated(value)
        if not spans:
            fault = self.fault_as_paraphrase(value) if node.type == "phrase" else NOT_FOUND
            if fault:
                self.drop(path, value, fault)
            return None if fault else value
        if near and path.startswith("reported_") and node.name == "setting":
            # One from elsewhere is nearly always that of another figure.
            start, end = sentence_around(self.plain.text, near.start) or near.span
            if not (spans := [span for span in spans if start <= span[0] < end]):
                self.drop(path, value, IN_ANOTHER_SENTENCE)
                return None
        span = min(spans, key=lambda span: _distance(span, near.span)) if near else spans[0]
        quoted = self.quote(span, path)
        return quoted if whole else value

    def fault_as_paraphrase(self, phrase: str) -> str | None:
        if not keeps_its_numbers(plain(phrase), self.plain.text):
            return NOT_FOUND
        is_example = f'"{phrase.lower()}"' in self.prompt.lower()
        if is_example and not shares_most_words(phrase, self.plain.text):
            return FROM_THE_PROMPT
        return None

    def holds_numbers(self, text: str) -> bool:
        """Whether each number in `text` is in the abstract too."""
        wanted = {reading.value for reading in read_figures(plain(text))}
        return not wanted or wanted <= {n for r in self.readings for n in (r.value, r.high)}

    def pick_figure(
        self, figure: Node, nodes: tuple[Node, ...], answer: dict[str, Any], prefix: str
    ) -> Reading | None:
        claimed = answer.get(figure.name)
        if not claimed or not isinstance(claimed, str):
            return None
        if is_fraction(claimed):
            self.drop(prefix + figure.name, claimed, FRACTION)
            return None
        found = find_figure(claimed, self.plain.text, self.readings)
        unclaimed = [reading for reading in found if reading.start not in self.taken]
        # One place can serve two claims that differ: "5% on both A and B".
        places = unclaimed or [r for r in found if answer not in self.taken[r.start]]
        if not places:
            self.drop(prefix + figure.name, claimed, "repeated" if found else NOT_FOUND)
            return None
        reading = self.nearest(places, nodes, answer) if len(places) > 1 else places[0]
        self.taken.setdefault(reading.start, []).append(answer)
        return reading

    def unclaimed(self) -> list[str]:
        taken = [reading for reading in self.readings if reading.start in self.taken]
        free = (
            reading
            for reading in self.readings
            if reading.unit != "other"
            and not any(other.start < reading.end and reading.start < other.end for other in taken)
        )
        by_end = {reading.end: reading for reading in free}  # a range also reads as its ends
        return [self.plain.text[reading.start : reading.end] for reading in by_end.values()]

    def nearest(
        self, places: list[Reading], nodes: tuple[Node, ...], answer: dict[str, Any]
    ) -> Reading:
        """Of equal figures, the one closest to the names and phrases that were given with it."""
        worded = [node for node in nodes if node.type in ("name", "phrase")]
        words = [str(value) for node in worded for value in _as_list(answer.get(node.name))]
        clues = list(filter(None, map(self.names.find, words)))

        def distance_to_the_clues(reading: Reading) -> int:
            return sum(min(_distance(reading.span, span) for span in spans) for spans in clues)

        return min(places, key=distance_to_the_clues)

    def numbers(self, reading: Reading) -> dict[str, Any]:
        bound = read_bound(self.plain.text, reading)
        return {"value": reading.value, "high": reading.high, "unit": reading.unit, "bound": bound}

    def wording(self, figure: dict[str, Any], reading: Reading) -> dict[str, Any]:
        text, metric = self.plain.text, plain(figure["metric"] or "")
        has_several = len(figure["benchmarks"]) > 1
        said: dict[str, Any] = {"word": None}
        said["average"] = has_several and is_an_average(text, reading, self.readings)
        if "direction" in figure:
            said["word"] = comparison_word(text, reading, self.readings, metric)
            said["direction"] = direction_of(said["word"], metric) or figure["direction"]
        return said

    def quote(self, span: Span, path: str) -> str:
        start, end = self.plain.raw_span(span)
        self.result.evidence[path] = [start, end]
        return self.plain.raw[start:end]

    def drop(self, path: str, value: str, reason: str) -> None:
        self.result.dropped.append({"field": path.split(".")[0], "value": value, "reason": reason})
