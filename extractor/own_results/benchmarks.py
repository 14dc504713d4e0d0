"""The benchmarks that a column may be on, each with what speaks for it."""

import math
import re

from extractor.grounding.names import name_key
from extractor.own_results.choice import AN_AVERAGE
from extractor.own_results.linear import Features, share
from extractor.own_results.options import Options
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.views import Axis, Line, View
from extractor.own_results.vocabulary import (
    AVERAGE,
    COST,
    METRIC,
    SETTING,
    SPLIT,
    bare,
    first_sentence,
)

IN_THE_HEADER, IN_THE_ROW = "in the header", "in the row's label"
_NAMED_AS_DATA = re.compile(
    r"\b(?:on|of|for|from|ON) (?:the )?((?:(?:[A-Z\d]|[a-z]+[A-Z])[\w+’/.-]*\w ?){1,3})"
    r"|((?:[A-Z][\w+-]* ){1,2})(?=data ?set|benchmark|results|test|val|[Dd]ev|Test)"
)
_OF_BENCHMARKS = re.compile(r"(?:data ?set|benchmark|task|corpus|test set)s?", re.IGNORECASE)
_OF_TRAINING = re.compile(r"train|\bextra\b|\bPT\b|\binit|calib", re.IGNORECASE)


def benchmarks_in_a_row(view: View, line: Line, facts: PaperFacts) -> tuple[str, ...]:
    """Where groups of rows are benchmarks. A title or a known name shows what the others are."""

    def is_known(label: str) -> bool:
        return _rest(label) in facts.known_names_in(label)

    def lists_benchmarks(axis: Axis) -> bool:
        return _is_titled_as_data(axis) or share(map(is_known, filter(None, axis.labels))) >= 1 / 2

    labels = [label for label, axis in line.axes.items() if not _OF_TRAINING.search(axis.title)]
    known = [label for label in (line.heading, *labels) if is_known(label)]
    listed = [label for label in labels if lists_benchmarks(line.axes[label])]
    is_headed_by_benchmarks = any(is_known(other.heading) for other in view.methods)
    names = known or listed or [line.heading] * is_headed_by_benchmarks
    return tuple(filter(None, map(_rest, names)))


def _is_titled_as_data(axis: Axis) -> bool:
    return bool(_OF_BENCHMARKS.fullmatch(bare(axis.title)))


def benchmark_options(
    view: View, measure: Line, in_the_row: tuple[str, ...], facts: PaperFacts
) -> dict[str, Features]:
    """The empty name stands for one that is not among them."""
    options = Options()
    _add_from_the_header(options, view, measure, facts)
    if any(map(facts.is_known, in_the_row)):  # the header then holds settings or metrics
        options.by_name = {n: each for n, each in options.by_name.items() if facts.is_known(n)}
    for name in in_the_row:
        options.add(name, {IN_THE_ROW: 1})
    is_average = bool(AVERAGE.search(measure.text))
    has_its_own = is_average or any(IN_THE_HEADER in each for each in options.by_name.values())
    own = set(options.by_name)
    well_known = [n for n in own if facts.models.times_known(n) > 1 or n in in_the_row]
    _add_from_the_caption(options, view, facts)
    _add_from_the_text(options, view, facts)

    labels = {label for other in view.measures for label in other.all_labels}
    of_other_columns = {
        name_key(spelled_out(label, view, facts) or _rest(label)) for label in labels
    }
    chosen: dict[str, Features] = {"": {"none of these": 1}}
    for name, features in options.by_name.items():
        is_another_columns = has_its_own and name_key(name) in of_other_columns
        if name in own or not (is_another_columns or well_known):
            outside = {} if name in own else _of_an_outsider(name, view, is_average, facts)
            chosen[name] = {**features, **_of_the_name(name, facts), **outside}
    if is_average:
        chosen[AN_AVERAGE] = {
            "an average": 1,
            "an average of known names": _share_of_known_columns(view, facts),
            "an average of the caption's names": len(set(facts.known_names_in(view.grid.caption)))
            > 2,
            "an average under another label": any(map(_rest, measure.all_labels)),
        }
    return chosen


def _rest(label: str) -> str:
    """What is left of a label beside its metric and split."""
    text = AVERAGE.sub("", SPLIT.sub("", METRIC.sub("", bare(label))))
    text = re.sub(r"\([^)]*\)|\bset\b|\bscores?\b", "", text, flags=re.IGNORECASE)
    return " ".join(text.split()).strip(" .-–:/@,")


def spelled_out(label: str, view: View, facts: PaperFacts) -> str:
    """The text may say "HellaSwag (HS)" or "HS: HellaSwag"."""
    short, text = re.escape(bare(label)), bare(f"{view.grid.caption} {view.grid.citing}")
    if before := re.search(rf"\({short}\)", text):
        return "".join(facts.known_names_in(" ".join(text[: before.start()].split()[-2:]))[-1:])
    after = re.search(rf"\b{short}\W?(?::| =) (\S+(?: \S+)?)", text)
    return "".join(facts.known_names_in(after[1])[:1]) if after else ""


def _add_from_the_header(options: Options, view: View, measure: Line, facts: PaperFacts) -> None:
    labels = measure.all_labels
    in_the_caption = facts.known_names_in(first_sentence(view.grid.caption))
    for depth, label in enumerate(reversed(labels)):
        others = set(view.labels_at(depth)) - {label}
        place = {
            IN_THE_HEADER: 1,
            "in the last label": depth == 0 and len(labels) > 1,
            "in the only label": len(labels) == 1,
            "in a label over all columns": not others,
            "in a label that comes again": depth == 0 and view.labels_at(0).count(label) > 1,
            "in a label with a metric": bool(METRIC.search(label)),
            "beside known names": share(map(facts.known_names_in, others)),
            "under a title such as Dataset": label in measure.axes
            and _is_titled_as_data(measure.axes[label]),
            "beside metrics": share(not _rest(other) for other in others),
        }
        in_full = spelled_out(label, view, facts)
        rest, known = in_full or _rest(label), facts.known_names_in(in_full or label)
        for name in known:
            options.add(
                name, {**place, "all of its label": name == rest, "known, in the header": 1}
            )
        if re.search("[A-Za-z]", rest) and rest not in known:
            unknown = {
                "more than a known name": bool(known),
                "unknown, beside metrics": place["beside metrics"] > 0.3,
                "unknown, in capitals": rest.isupper(),
                "unknown, though the caption has one": len(set(in_the_caption)) == 1,
            }
            options.add(rest, {**place, **unknown, "all of its label": 1})


def _add_from_the_caption(options: Options, view: View, facts: PaperFacts) -> None:
    grid = view.grid
    for row in grid.cells[: grid.header_rows]:
        for name in facts.known_names_in(row[0]):
            options.add(name, {"in the corner": 1})
    caption = bare(grid.caption)
    opening, known = first_sentence(caption), facts.known_names_in(caption)
    as_data = [(on or before).strip() for on, before in _NAMED_AS_DATA.findall(caption)]
    as_data = [n for n in as_data if f"{n} model" not in caption and f"{n} method" not in caption]
    as_data = [re.sub(r" (?i:data ?sets?|benchmarks?|dev|test)$", "", name) for name in as_data]
    for name in [*known, *as_data, *([opening.rstrip(".")] if len(opening) < 25 else [])]:
        literal = re.escape(name)
        trained_on = rf"train\w* (?:\w+ )?(?:on|with) (?:the )?{literal}|{literal}\S* pre-?train"
        is_trained_on = bool(re.search(trained_on, caption))
        features = {
            "in the caption": 1,
            "in the caption's first sentence": name in opening,
            "after on, in the caption": bool(re.search(rf"\b(?i:on) (?:the )?{literal}", caption)),
            "first known name of the caption": known[:1] == [name],
            "one of several in the first sentence": len(set(facts.known_names_in(opening))) > 1,
            "trained on": is_trained_on,
        }
        if name in opening or not (is_trained_on and facts.known_names_in(opening)):
            options.add(name, features)


def _add_from_the_text(options: Options, view: View, facts: PaperFacts) -> None:
    grid = view.grid
    has_one = any("in the caption's first sentence" in f for f in options.by_name.values())
    earlier = set(options.by_name)
    for name in facts.known_names_in(grid.section):
        options.add(name, {"in the section's heading": 1})
    citing = facts.known_names_in(grid.citing)
    for name in citing:
        times = citing.count(name)
        options.add(
            name, {"in the citing text": math.log1p(times), "share of it": times / len(citing)}
        )
    for rank, name in enumerate(facts.tables.datasets, start=1):
        options.add(
            name, {"among the paper's datasets": 1 / rank, "cited with it": name in grid.citing}
        )
    for name in options.by_name.keys() - earlier:
        options.add(name, {"only in the text, though the caption has one": has_one})


def _of_the_name(name: str, facts: PaperFacts) -> Features:
    used, is_known = facts.usage(name), facts.is_known(name)
    rows = [line.text for view in facts.views if not view.is_turned for line in view.methods]
    return {
        "known": is_known,
        "well known": facts.models.times_known(name) > 1,
        "in the abstract": name in facts.abstract,
        "times in the text": math.log1p(used.times),
        "times as data": math.log1p(used.as_data),
        "share as data": used.as_data / (used.times + 2),
        "share in lower case": used.in_lower_case / (used.times + 1),
        "share cited": used.cited / (used.times + 2),
        "acts as a method": math.log1p(used.winning + used.ours + used.beaten),
        "labels rows": any(name in row for row in rows),
        "looks like a setting": bool(SETTING.search(name)) and not is_known,
        "looks like a cost": bool(COST.search(name)) and not is_known,
        "looks like a metric": bool(METRIC.fullmatch(name)),
        "a number": bool(re.fullmatch(r"[\d.,<>kKe →–-]+", name)),
        "one or two letters": len(name) < 3,
        "in lower case": name.islower(),
    }


def _of_an_outsider(name: str, view: View, is_average: bool, facts: PaperFacts) -> Features:
    """For a name that is not among the figure's own labels."""
    is_in_the_header = any(name_key(name) in name_key(other.text) for other in view.measures)
    is_one_of_many = len(set(facts.known_names_in(view.grid.caption))) > 2
    return {
        "outside a header of known names": _share_of_known_columns(view, facts),
        "heads another column": is_in_the_header,
        "outside, for an average": is_average,
        "a suite, for an average": is_average and not (is_in_the_header or is_one_of_many),
    }


def _share_of_known_columns(view: View, facts: PaperFacts) -> float:
    return share(facts.known_names_in(measure.text) for measure in view.measures)
