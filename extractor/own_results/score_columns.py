"""What shows that a column holds scores, and not sizes, costs or settings."""

import math
import re

from extractor.own_results.linear import Features, share
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.views import Line, View
from extractor.own_results.vocabulary import AVERAGE, COST, METRIC

NAMES_A_COST = re.compile(
    r"speed|latency|memory|efficien|\btime\b|throughput|\bcost", re.IGNORECASE
)


def score_features(view: View, measure: Line, facts: PaperFacts) -> Features:
    values = [abs(value) for value in measure.values.values()]
    others = [other.text for other in view.measures if other is not measure]
    labels = [label for label in measure.labels if "=" not in label]  # "Budget=50%" is a setting
    is_a_cost, is_a_metric = any(map(COST.search, labels)), bool(METRIC.search(measure.text))
    return {
        "a cost": is_a_cost,
        "a cost and no metric": is_a_cost and not is_a_metric,
        "a cost above": any(map(COST.search, labels[:-1])),
        "a cost above, where others have a metric": any(map(COST.search, labels[:-1]))
        and not is_a_metric
        and any(map(METRIC.search, others)),
        "whole, where others have decimals": all("." not in f for f in measure.figures.values())
        * share("." in f for other in view.measures for f in other.figures.values()),
        "over 1,000": share(value > 1000 for value in values),
        "a cost last": bool(COST.search(measure.last_label)),
        "a metric": is_a_metric,
        "a metric last": bool(METRIC.search(measure.last_label)),
        "an average": bool(AVERAGE.search(measure.text)),
        "a known benchmark": bool(facts.known_names_in(measure.text)),
        "no label": not measure.labels,
        "an arrow up": "↑" in measure.text,
        "decimals": share("." in figure for figure in measure.figures.values()),
        "over 100": share(value > 100 for value in values),
        "from 20 to 100": share(20 < value <= 100 for value in values),
        "sizes of pictures": all(value > 100 and value % 16 == 0 for value in values),
        "under 1": share(value < 1 for value in values),
        "repeated values": 1 - len(set(values)) / len(values),
        "range": min(3, math.log((max(values) + 0.01) / (min(values) + 0.01))),
        "has bold": not view.bold.isdisjoint(measure.figures),
        "first of several": measure is view.measures[0] and bool(others),
        "the only one": not others,
        "columns": math.log(len(view.measures)),
        "others name a metric": share(map(METRIC.search, others)),
        "others name a cost": share(map(COST.search, others)),
        "caption names a cost": bool(NAMES_A_COST.search(view.grid.caption[:80])),
    }
