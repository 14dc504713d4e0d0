"""A row carries whatever fields its schema has, and either kind of evidence."""

import json

import jsonschema
from pydantic import Field

import extractor
from extractor import Options
from extractor.records.keys import RESULTS
from extractor.records.record import TableCell, spans_in
from extractor.records.rows import row_lists, rows_of, with_rows
from extractor.schema.builtin import Name, PaperFields, Score
from extractor.schema.tree import PAPER
from tests.helpers import ROOT
from tests.scripted import answer_to, asked, completion
from tests.sheets import copy_of_the_workbook, editing


class ScoreWithRival(Score):
    rival: Name | None = Field(description="Another method in its sentence")


class WithRivals(PaperFields):
    reported_scores: list[ScoreWithRival]


def with_a_rival(body):
    answer = answer_to(asked(body))
    answer["reported_scores"][0]["rival"] = "OldNet"
    return completion(answer)


def test_a_new_field_of_a_figure_is_a_column_and_older_workbooks_still_merge(server, started):
    older = copy_of_the_workbook("older.xlsx")
    with editing("Results", older) as sheet:
        sheet[sheet.find(Value=60), "Metric"] = "theirs"
    server.script = with_a_rival
    extractor.run(options=Options(schema=WithRivals))
    with editing("Results") as sheet:
        sheet[sheet.find(Value=61), "Rival"] = "typed"
    extractor.merge(older)

    rows = {row["Value"]: row for row in extractor.table("results")}
    assert rows[60]["Metric"] == "theirs"
    assert rows[60]["Rival"] == "OldNet"
    assert rows[61]["Rival"] == "typed"


def test_a_tables_cell_stays_with_its_row(started):
    record, results = extractor.load_records()[0], row_lists(PAPER)[RESULTS]
    cell = TableCell(page=7, table="2", grid=2, row=5, column=3)
    gain, score = rows_of(record, results)
    score.evidence = {"figure": cell}
    score.field = gain.field
    score.values |= {"baseline": None, "direction": None}

    changed = with_rows(record, results, [score, gain])
    assert changed["evidence"]["reported_gains.0.figure"] == cell
    assert rows_of(changed, results) == [score, gain]
    assert "reported_gains.0.figure" not in spans_in(changed)
    jsonschema.validate(changed, json.loads((ROOT / "schemas" / "record.schema.json").read_bytes()))
