"""What shows that a table compares the paper's method with others, and which way round it does."""

import math
import re
from statistics import mean

from extractor.grid import terms_in, words_of
from extractor.own_results.linear import Features, share
from extractor.own_results.own_rows import Rows, share_cited
from extractor.own_results.paper_facts import PaperFacts
from extractor.own_results.score_columns import NAMES_A_COST
from extractor.own_results.views import Line, View
from extractor.own_results.vocabulary import COST, METRIC, bare, first_sentence

_IN_THE_FIRST_SENTENCE = {
    "compares": r"\bcompar|\bvs\b|versus",
    "names rivals": r"state.of.the.art|\bsota\b|baselines|previous|prior|existing|other |methods",
    "names an effect": r"\beffects?\b|impact|influence|sensitiv|component|varia[nt]|analys|study",
    "says different": r"different|various",
    "describes": r"statistic|hyper.?param|configur|specific|summary|details|example|settings",
    "names a cost": NAMES_A_COST.pattern,
}
_TICKS, _DASHES = {"✓", "✗", "√", "X", "✔", "✘"}, {"-", "–", "—"}


def comparison_features(
    rows: Rows, across: Rows, own: dict[Line, float], scores: dict[Line, float]
) -> Features:
    """`across` is the grid the other way round. The last two hold probabilities."""
    view, facts, of_rows = rows.view, rows.facts, rows.features
    cells = {cell for row in view.grid.cells for cell in row}
    best_named, best_across = (max(each.named_in_table.values()) for each in (rows, across))

    def in_rows(feature: str) -> list[float]:
        return [features[feature] for features in of_rows.values()]

    return {
        "turned": view.is_turned,
        "surest own row": max(own.values()),
        "share of own rows": mean(own.values()),
        "own rows come last": own[view.methods[-1]] > 0.5,
        "own rows are bold": max(of_rows[line]["bold figures"] * own[line] for line in own),
        "best named row": best_named,
        "best named column": best_across,
        "columns are better named": best_across > best_named,
        "all rows are named": min(in_rows("named")),
        "says ours": any(in_rows("says ours") + in_rows("heading says ours")),
        "any cited": any(in_rows("cited")),
        "has a baseline's word": any(in_rows("a baseline's word")),
        "parts taken out": share(in_rows("a part taken out")),
        "parts added": share(in_rows("added")),
        "a figure of the abstract": any(in_rows("a figure of the abstract")),
        "surest score column": max(scores.values()),
        "score columns": math.log1p(sum(scores.values())),
        "ticks": bool(cells & _TICKS),
        "dashes": bool(cells & _DASHES),
        **_of_its_rivals(view, [line for line in own if own[line] >= 0.5], facts),
        **_of_its_labels(view, facts),
        **_of_its_surroundings(view, facts),
    }


def _of_its_rivals(view: View, own: list[Line], facts: PaperFacts) -> Features:
    """An ablation's rows are variants, and often repeat the figures of an earlier table."""
    rivals = [line for line in view.methods if line not in own]
    own_words = {word for line in own for word in words_of(line.text.lower())}
    earlier = [
        v for v in facts.views[: facts.views.index(view)] if v.grid.number != view.grid.number
    ]
    before = {figure for v in earlier for line in v.methods for figure in line.figures.values()}

    def is_like_an_own_row(line: Line) -> bool:
        return share(word in own_words for word in words_of(bare(line.text).lower())) > 0.5

    def is_in_other_tables(line: Line) -> bool:
        return any(len(facts.tables_with[term]) > 1 for term in terms_in(bare(line.last_label))[:1])

    return {
        "rivals": math.log1p(len(rivals)),
        "rivals cited in the text": share(share_cited(line, facts) > 0.1 for line in rivals),
        "rivals that are names": share(_is_a_name(line, facts) for line in rivals),
        "rivals in other tables": share(map(is_in_other_tables, rivals)),
        "rivals like own rows": share(map(is_like_an_own_row, rivals)),
        "own figures in an earlier table": share(
            figure in before for line in own for figure in line.figures.values() if "." in figure
        ),
    }


def _is_a_name(line: Line, facts: PaperFacts) -> bool:
    words = words_of(bare(line.last_label))[:2]
    return any(sum(map(str.isupper, word)) > 1 and not facts.is_known(word) for word in words)


def _of_its_labels(view: View, facts: PaperFacts) -> Features:
    rows, columns = view.methods, view.measures
    return {
        "rows are names": share(_is_a_name(row, facts) for row in rows),
        "rows name measures": share(
            METRIC.search(row.text) or COST.search(row.text) for row in rows
        ),
        "rows name benchmarks": share(facts.is_known(bare(row.last_label)) for row in rows),
        "columns name benchmarks": share(facts.known_names_in(column.text) for column in columns),
    }


def _of_its_surroundings(view: View, facts: PaperFacts) -> Features:
    grid, numbers = view.grid, [grid.number for grid in facts.tables.grids]

    def has(words: str, text: str) -> bool:
        return bool(re.search(words, text, re.IGNORECASE))

    opening, own_heading = first_sentence(grid.caption), grid.section.rpartition(":")[2]
    return {
        "place among the tables": numbers.index(grid.number) / len(numbers),
        "section says ablation": has("ablat", grid.section),
        "section analyses": has("analys|effect|impact|stud|discuss|efficien", grid.section),
        "section gives results": has("result|compar|performance|evaluation", own_heading),
        "text says ablation": has("ablat", grid.citing),
        "text names rivals": has("outperform|state.of.the.art|surpass|baselines", grid.citing),
        "caption says ablation": has("ablat", grid.caption),
        "caption marks the best": has(r"\bbold|\bbest\b|underlin", grid.caption),
        "caption names a benchmark": bool(facts.known_names_in(opening)),
        **{
            f"caption {name}": has(words, opening) for name, words in _IN_THE_FIRST_SENTENCE.items()
        },
    }
