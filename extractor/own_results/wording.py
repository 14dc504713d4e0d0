"""A figure's benchmark, metric and setting in full, from the labels around its cell."""

import re
from collections import Counter
from itertools import filterfalse
from typing import NamedTuple

from extractor.grid import figure_in, words_of
from extractor.own_results.choice import AN_AVERAGE
from extractor.own_results.views import Line, View
from extractor.own_results.vocabulary import (
    AVERAGE,
    COST,
    METRIC,
    PARTS_TITLE,
    SETTING,
    SPLIT,
    bare,
    is_short_for,
    tidied,
)

_SAYS_OURS = re.compile(r" ?[(\[](?:ours?|proposed|this work)[)\]]|^ours?\b ?", re.IGNORECASE)
_A_CONDITION = re.compile(
    r"size|res\b|resol|input|scale|budget|\bbits?\b|ratio|comp|cache|sparsity|shot|epoch|layers|^$",
    re.IGNORECASE,
)
_A_KIND_OF_METHOD = re.compile(
    r"\b(?:methods|models|approaches|systems|networks|ours?|\w+-based|\w+-like)\b", re.IGNORECASE
)


class Measured(NamedTuple):
    """What a column's figures are."""

    benchmark: str
    metric: str
    setting: tuple[str, ...]
    other_labels: tuple[str, ...]


def in_full(measure: Line, benchmark: str, metric: str) -> Measured:
    """A label that names a part of the benchmark follows it in brackets, as in "RULER (4K)"."""
    part, setting, others = "", [], []
    labels = list(map(bare, measure.all_labels))
    benchmark_at = next((n for n, label in enumerate(labels) if benchmark in label), 0)
    for place, label in enumerate(labels):
        rest = tidied(label.replace(benchmark, "").replace(metric, "")).strip("- ")
        if not re.search(r"\w", rest) or rest in metric or is_short_for(rest, benchmark):
            continue
        if AVERAGE.fullmatch(rest):
            is_an_average = rest.lower().startswith("av")
            metric = f"average {metric}".strip() if is_an_average else metric or rest.lower()
        elif _A_KIND_OF_METHOD.search(rest) or PARTS_TITLE.match(measure.all_labels[place]):
            setting += [label] if SETTING.search(rest) or "train" in rest else []
        elif SETTING.search(rest):
            setting.append(rest)
        elif place >= benchmark_at or SPLIT.search(rest):
            part = rest
        else:
            others.append(rest)
    name = f"{benchmark} ({part})" if part and benchmark != AN_AVERAGE else benchmark
    return Measured(name, metric, tuple(setting), tuple(others))


def told_apart(columns: dict[Line, Measured]) -> dict[Line, Measured]:
    """A label that says nothing else, over columns that would be equal, is their setting."""
    counts = Counter(each[:3] for each in columns.values())
    return {
        line: each._replace(setting=each.setting + each.other_labels)
        if counts[each[:3]] > 1
        else each
        for line, each in columns.items()
    }


def row_settings(
    view: View, own: list[Line], scores: list[Line], method: str
) -> dict[Line, list[str]]:
    """A row's labels, and whatever else tells it from the paper's other rows."""
    has_several_headings = len({line.heading for line in own}) > 1
    settings = {}
    for line in own:
        labels = [_without_ours(label) for label in line.labels]
        if has_several_headings or not _A_KIND_OF_METHOD.search(line.heading):
            labels.append(bare(line.heading))
        settings[line] = list(filter(None, labels))
    without_kinds = {
        line: [label for label in labels if not _A_KIND_OF_METHOD.search(label)] or labels
        for line, labels in settings.items()
    }
    if _count(without_kinds) == _count(settings):
        settings = without_kinds
    if not view.is_turned:
        _add_details(view, settings, scores)
        _add_base_models(view, settings)

    def is_the_method(label: str) -> bool:
        return " ".join(words_of(label.lower())) == method and label[-1].isalnum()

    if all(any(map(is_the_method, labels)) or not labels for labels in settings.values()):
        return {line: list(filterfalse(is_the_method, labels)) for line, labels in settings.items()}
    return settings


def joined(labels: list[str]) -> str:
    """A hyphen shows a name that was broken over two lines."""
    text = ", ".join(dict.fromkeys(labels))
    return re.sub(r"(?<=\w)(?:-, |, -)(?=\w)", "-", text)


def _without_ours(label: str) -> str:
    text = bare(_SAYS_OURS.sub("", label))
    marks = "".join(re.findall(r"[†‡§⋆*∗]", label))  # they often stand for a variant
    return text + marks if text else ""


def _count(settings: dict[Line, list[str]]) -> int:
    return len({tuple(labels) for labels in settings.values()})


def _add_details(view: View, settings: dict[Line, list[str]], scores: list[Line]) -> None:
    """A condition that varies, such as the resolution; a cost only where nothing else will do."""
    grid = view.grid
    headers = [bare(" ".join(cells[: grid.header_rows])) for cells in zip(*grid.cells, strict=True)]
    columns = [n for n in range(len(headers)) if all(score.number != n for score in scores)]
    for column in sorted(columns, key=lambda n: not _A_CONDITION.search(headers[n])):
        header, is_a_condition = headers[column], bool(_A_CONDITION.search(headers[column]))
        cells = {line: grid.cells[line.number][column] for line in settings}
        is_a_result = all(map(figure_in, cells.values())) and not (
            is_a_condition or COST.search(header)
        )
        if (
            is_a_result
            or METRIC.search(header)
            or any(cells[line] in line.labels for line in cells)
        ):
            continue
        detailed = {line: settings[line] + _detail(header, cell) for line, cell in cells.items()}
        varies = len(set(cells.values())) > 1
        if _count(detailed) > _count(settings) or (is_a_condition and varies):
            settings.update(detailed)


def _detail(header: str, cell: str) -> list[str]:
    if not cell.strip("-–—✗×"):
        return []
    if not re.search(r"\w", cell):  # a tick
        return [header]
    is_plain = re.search("[A-Za-z×^]", cell)  # as 7B or 224×224 is
    return [cell if is_plain else f"{header} {cell}".strip()]


def _add_base_models(view: View, settings: dict[Line, list[str]]) -> None:
    """A group's first row may be the base model of those under it."""
    if _count(settings) == len(settings):
        return
    models = [line for line in view.methods if line not in settings and SETTING.search(line.text)]
    for line, labels in settings.items():
        labels.extend([bare(model.text) for model in models if model.number < line.number][-1:])
