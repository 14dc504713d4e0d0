"""What the commands print."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.table import Table
from rich.text import Text

from extractor.api import preview
from extractor.cli.terminal import CONTROL_CHARACTERS, Terminal, console, printable
from extractor.llm.money import Spend, dollars
from extractor.options import Options
from extractor.paper import Cell, Paper
from extractor.records.record import STATUSES, WAITING, Record, spans_in
from extractor.schema.added import field_name
from extractor.sources.inputs import shown as shown_source
from extractor.tables.conflicts import HOW_TO_SETTLE
from extractor.tables.wording import figure_in_full, shortened

if TYPE_CHECKING:
    from extractor.evaluation.run import Evaluation
    from extractor.library.entry import Copy
    from extractor.pipeline.changed_cells import ChangedCell
    from extractor.pipeline.duplicates import Duplicates
    from extractor.pipeline.inspect import Shown, Status
    from extractor.pipeline.run import Result

PREVIEW_ROWS, PREVIEW_CHARACTERS = 10, 70
FAILURES_SHOWN = SAVES_SHOWN = 5


def print_json(value: dict[str, Any]) -> None:
    line = json.dumps(value, ensure_ascii=False)
    print(CONTROL_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", line))


def print_result(result: "Result", options: Options, home: Path, is_refresh: bool = False) -> None:
    if options.dry_run:
        _print_estimate(result)
        return
    changes = result.changes
    fresh = {*changes.new, *changes.revised}
    news = [record for record in result.records if record["id"] in fresh]
    _print_preview(news if news or is_refresh else result.records, home)
    if changes.read:
        read = f"Read {len(changes.read):,}: {len(changes.new):,} new"
        read += f", {len(changes.revised):,} revised"
        merged = f", {changes.duplicates:,} duplicates joined" if changes.duplicates else ""
        Terminal().say(f"{read}{merged}." + (" Nothing new." if is_refresh and not fresh else ""))
    if changes.new and (changes.duplicates or result.near_misses):
        pairs = f"Pairs that may be one paper: {result.near_misses:,}. "
        advice = "`extractor duplicates` lists what was joined, and what nearly was."
        Terminal().say(pairs + advice if result.near_misses else advice)
    _print_summary(result, options, home)


def print_column(result: "Result", name: str, options: Options, home: Path) -> None:
    if options.dry_run:
        _print_estimate(result)
        return
    with_abstracts = [record for record in result.records if record["abstract"]]
    tried = with_abstracts[: options.limit]
    _print_preview(tried, home, name, options.limit or PREVIEW_ROWS)
    _print_summary(result, options, home)
    if result.untried:
        Terminal().say(
            f'This is a trial. Reword it, or fill it in with `extractor add-column "{name}"`.'
        )


def _print_estimate(result: "Result") -> None:
    expected = result.estimate
    print(f"Papers to extract: {expected.papers:,}")
    print(f"Tokens: about {expected.input_tokens:,} in and {expected.output_tokens:,} out")
    print(f"Cost: {'about ' if expected.cost else ''}{dollars(expected.cost)}")
    Terminal().say("This was a dry run, so nothing was sent or saved.")


def _print_summary(result: "Result", options: Options, home: Path) -> None:
    terminal = Terminal()
    if result.answered or result.failed:
        terminal.say(f"Extracted {result.answered:,}; {_spend(result.spend)}.")
    for line in _standing(result.records, FAILURES_SHOWN):
        terminal.say(line)
    is_pending = ("pending" in (r["status"], *r["missing"].values()) for r in result.records)
    if options.max_cost is not None and any(is_pending):
        terminal.say(f"The run kept to --max-cost {options.max_cost:g}; run again for the rest.")
    written = [n for n in ("papers.xlsx", "papers.csv", "report.html") if (home / n).exists()]
    terminal.say(f"The results are in {home}: {', '.join(written)}, records.jsonl")


def _print_preview(
    records: list[Record], home: Path, column: str | None = None, most: int = PREVIEW_ROWS
) -> None:
    if not records:
        return
    table = preview(records[:most], column, workspace=home)
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, expand=True)
    for place, header in enumerate(table.headers, start=1):
        share = 3 if place == len(table.headers) else 2
        grid.add_column(printable(header), no_wrap=True, overflow="ellipsis", ratio=share)
    for record, cells in zip(records, table.rows, strict=False):
        status = record["missing"].get(field_name(column), "ok") if column else record["status"]
        if status != "ok":
            cells[1] = f"({status})"
        texts = (str(cell or "").replace("\n", "; ") for cell in cells)
        grid.add_row(*map(printable, texts))
    if len(records) > most:
        grid.add_row(f"and {len(records) - most:,} more")
    console().print(grid)


def _spend(spend: Spend) -> str:
    cost = dollars(spend.cost)
    if spend.unpriced:
        cost = f"{cost} and more, as some prices are unknown" if spend.cost else "unknown"
    return f"{spend.input_tokens:,} tokens in, {spend.output_tokens:,} out, cost {cost}"


def _standing(records: list[Record], most_failures: int | None) -> list[str]:
    counts = Counter(record["status"] for record in records)
    parts = [f"{counts[s]:,} {s}" for s in STATUSES if counts[s] or s == "ok"]
    papers = "1 paper" if len(records) == 1 else f"{len(records):,} papers"
    lines = [f"{papers}: {', '.join(parts)}."]
    if stale := sum(record["out_of_date"] for record in records):
        cause = "as the model or settings changed"
        lines.append(f"{stale:,} out of date, {cause}. `extractor run` updates them.")
    if with_pdfs := [record for record in records if record["pdf"] and record["tables"]]:
        count = sum(len(record["table_results"]) for record in with_pdfs)
        giving = sum(bool(record["table_results"]) for record in with_pdfs)
        lines.append(f"Results from tables: {count:,}, in {giving:,} of {len(with_pdfs):,} papers.")
    if dropped := sum(len(record["dropped"]) for record in records):
        lines.append(f"Values not supported by the text: {dropped:,} (see the Dropped column).")
    if doubts := sum(len(record["doubts"]) for record in records):
        lines.append(f"Values in doubt: {doubts:,}. `extractor review` goes through them.")
    if checked := sum(len(record["checked"]) for record in records):
        lines.append(f"Values that a person edited or confirmed: {checked:,}.")
    missing = Counter(name for record in records for name in record["missing"])
    lines += [f"Papers with no answer for {name}: {count:,}." for name, count in missing.items()]
    errors = [f"  {r['id']}: {r['error']}" for r in records if r["error"] not in (None, WAITING)]
    for record in records:
        failures = (item for item in record["missing"].items() if item[1].startswith("failed"))
        errors += [f"  {record['id']}: {name} {why}" for name, why in failures]
    lines += errors[:most_failures]
    if most_failures and len(errors) > most_failures:
        lines.append("  `extractor status` lists the other failures.")
    return lines


def print_status(status: "Status") -> None:
    server = f" at {status.base_url}" if status.base_url else ""
    lines = [f"Model: {status.model or 'not chosen yet'}{server}"]
    lines += [f"Input: {source}" for source in status.sources]
    for column in status.columns:
        notes = [column.model, column.is_a_trial and "a trial", column.is_removed and "removed"]
        about = "".join(f" ({note})" for note in notes if note)
        description = column.definition.get("description", "")
        lines.append(f"Added column {column.header or column.name}{about}: {description}")
    lines += [f"Saved export: {file}" for file in status.exports]
    lines += [f"Batch in progress: {batch}" for batch in status.batches]
    lines += [f"Forgotten: {name}" for name in status.forgotten]
    lines.append(f"Spent: {_spend(status.spend)}")
    if status.torn_lines:
        lines.append(f"Incomplete lines that were skipped in cache.jsonl: {status.torn_lines}")
    lines.append(f"Cells that people edited: {status.edits:,}")
    for save in status.saves[-SAVES_SHOWN:]:
        about = ", ".join(filter(None, [save.source, *save.authors, save.at[:10]]))
        lines.append(f"  Save {save.number} ({about}): {save.edits:,}")
    lines += status.waiting + status.conflicts
    if status.conflicts:
        lines.append(f"To settle a conflict, {HOW_TO_SETTLE}.")
    print(printable("\n".join(lines + _standing(status.records, None))))


def print_changes(changes: list["ChangedCell"]) -> None:
    def value(cell: Cell) -> str:
        return "(empty)" if cell is None else str(cell).replace("\n", "; ")

    lines = []
    for (_, at), of_one_run in groupby(changes, key=lambda change: (change.run, change.at)):
        lines.append(f"Changed on {at[:10]} at {at[11:16]} UTC:")
        for change in of_one_run:
            cause = " (revised abstract)" if change.is_revised else ""
            lines.append(f"{change.id}, {change.column}{cause}")
            lines += [f"  was: {value(change.old)}", f"  now: {value(change.new)}"]
    print(printable("\n".join(lines)) or "No new answer has changed a cell.")


def print_duplicates(found: "Duplicates") -> None:
    lines = [f"Papers made of several entries: {len(found.merged):,}"]
    for name, copies in found.merged.items():
        lines += ["", name, *_numbered(copies)]
    lines += ["", f"Near misses: {len(found.near_misses):,}"]
    for miss in found.near_misses:
        lines += ["", f"With {miss.why}:"]
        lines += [f"  {paper.id}: {_described(paper)}" for paper in (miss.one, miss.other)]
    print(printable("\n".join(lines)))
    Terminal().say(
        "`extractor join ID OTHER` merges two papers; `extractor split ID` separates one."
    )


def _numbered(copies: list["Copy"]) -> list[str]:
    lines = []
    for number, copy in enumerate(copies, start=1):
        about = [shown_source(copy.paper.source), copy.paper.id, copy.why]
        lines.append(f"  {number}. {_described(copy.paper)} [{', '.join(filter(None, about))}]")
    return lines


def _described(paper: Paper) -> str:
    pages = paper.pages and f"pp. {paper.pages}"
    details = [*paper.authors[:1], paper.year, paper.venue, pages, paper.doi or paper.arxiv]
    about = "; ".join(shortened(str(detail), PREVIEW_CHARACTERS) for detail in details if detail)
    name = paper.title or shortened(paper.abstract, PREVIEW_CHARACTERS)
    return f"{name} ({about})" if about else name


def print_paper(shown: "Shown") -> None:
    record = shown.record
    output = console()
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold")
    facts.add_column(overflow="fold")
    for header, cell in shown.cells.items():
        if cell is not None and header not in ("Abstract", "Dropped"):
            facts.add_row(printable(header), printable(str(cell)))
    output.print(facts)
    abstract = Text(printable(record["abstract"]))
    lines = ["Evidence:"] if record["evidence"] else []
    for path, (start, end) in spans_in(record).items():
        abstract.stylize("bold underline", start, end)
        lines.append(f"  {path} [{start}:{end}] {record['abstract'][start:end]}")
    for number, result in enumerate(record["table_results"]):
        where = f"Table {result['table']}, p. {result['page']}"
        lines.append(f"  table_results.{number} [{where}] {figure_in_full(result)}")
    lines += [f"Dropped from {d['field']}: {d['value']} ({d['reason']})" for d in record["dropped"]]
    for edit in shown.edits:
        about = ", ".join(
            filter(None, [edit.by, edit.at[:10], edit.replaced and f"was {edit.replaced}"])
        )
        verb = "Confirmed" if edit.kind == "confirmed" else "Edited"
        lines.append(f"{verb} {edit.header}: {edit.cell}" + (f" ({about})" if about else ""))
    lines += ["Entries:", *_numbered(shown.sources)]
    output.print("", abstract, "", printable("\n".join(lines)), sep="\n")


def print_evaluation(result: "Evaluation", misses: bool) -> None:
    if misses:
        print(printable("\n".join(result.scores.misses)), end="\n\n")
    if result.tables:
        for name, mean in result.tables.items():
            print(f"{name:12}{mean:8.3f}")
        print(f"\n{result.papers:,} papers, {result.unanswered:,} with no PDF in the workspace.")
        return
    print(f"{'field':24}{'precision':>10}{'recall':>8}{'F1':>8}")
    for name, tally in result.scores.tallies.items():
        print(f"{name:24}{tally.precision:10.3f}{tally.recall:8.3f}{tally.f1:8.3f}")
    if result.papers:
        print(f"{'headline':42}{result.scores.headline:8.3f}")
    if result.catches:
        print(
            f"\n{'doubts':16}{'values':>8}{'in doubt':>10}{'wrong':>7}{'caught':>8}  others right"
        )
    for name, catch in result.catches.items():
        counts = f"{catch.values:8}{catch.in_doubt:10}{catch.wrong:7}{catch.caught:8}"
        print(f"{name:16}{counts}{catch.right_among_the_others:14.1%}")
    print(
        f"\n{result.papers:,} abstracts, {result.unanswered:,} unanswered; {_spend(result.spend)}."
    )
    pace = f", {result.seconds / result.asked:.2f} s each" if result.asked else ""
    print(f"Time: {result.seconds:.1f} s for the {result.asked:,} that were not cached{pace}.")
