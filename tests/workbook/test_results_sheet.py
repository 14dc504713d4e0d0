"""Correcting figures. Paper pN has a gain of (N+1).5% on BenchN, and a score of (60+N)%."""

import pytest

import extractor
from tests.helpers import papers, records, write, write_rows
from tests.scripted import abstract, answer_to, asked, completion
from tests.sheets import BOOK, Sheet, editing, needs_libreoffice, save_in_libreoffice


def results(paper):
    rows = [row for row in extractor.table("results") if row["ID"] == paper]
    return sorted((row["Type"], row["Figure"], row["Benchmark"] or "") for row in rows)


def matrix():
    rows = extractor.table("matrix")
    return {(row["ID"], name): cell for row in rows for name, cell in row.items() if cell}


def change_model(cli, server, change, name="another"):
    server.script = lambda body: completion(change(answer_to(asked(body))))
    cli.ok("run", "--model", name)


@needs_libreoffice
def test_a_changed_an_added_and_a_deleted_figure_outlive_libreoffice_and_the_model(
    cli, server, started
):
    with editing("Results") as sheet:
        sheet[sheet.find(Value=1.5), "Value"] = 1.75
        sheet.delete(Value=2.5)
        sheet.add(ID="p2", Value=88.1, Benchmark="Bench0", Metric="BLEU")
    save_in_libreoffice()
    ran = cli.ok("run", "--model", "another")
    assert "Warning" not in ran.err
    cells = matrix()
    assert cells["p0", "Bench0"] == "up to 1.75% better (accuracy)"
    assert cells["p1", "Bench1"] == "✓"
    assert cells["p2", "Bench0"] == "88.1 (BLEU)"
    assert cells["p2", "Bench2"] == "up to 3.5% better (accuracy)"


def test_every_column_of_a_figure_can_be_typed(cli, started):
    typed = {"Benchmark": "A; B", "Type": "gain", "Direction": "worse", "Metric": "recall"}
    typed |= {"Baseline": "Old", "Value": 2, "High": 3, "Unit": "points", "Bound": "about"}
    with editing("Results") as sheet:
        row = sheet.find(Value=60)
        for header, value in typed.items():
            sheet[row, header] = value
    cli.ok("run")
    record = records()["p0"]
    assert record["fields"]["reported_scores"] == []
    assert record["fields"]["reported_gains"][1] == {
        "figure": "2–3 points",
        "value": 2,
        "high": 3,
        "unit": "points",
        "bound": "about",
        "metric": "recall",
        "benchmarks": ["A", "B"],
        "baseline": "Old",
        "direction": "worse",
        "setting": None,
        "word": None,
        "average": False,
    }
    assert "value" in record["rows"]["reported_gains.1"]["edited"]
    assert "reported_gains.1.figure" not in record["evidence"]
    assert Sheet("Results").find(Edited="yes", **typed)


@pytest.mark.parametrize(
    ("typed", "number_format", "figure"),
    [
        (0.045, "0.00%", "4.5%"),
        ("4,5", "General", "4.5%"),
        ("up to 3-6x", "General", "up to 3–6×"),
        ("0.8 dB", "General", "0.8 dB"),
        (-2, "General", "-2%"),
    ],
)
def test_a_value_is_read_as_it_was_meant(cli, started, typed, number_format, figure):
    with editing("Results") as sheet:
        cell = sheet[sheet.find(Value=60), "Value"]
        cell.value, cell.number_format = typed, number_format
    cli.ok("run")
    assert ("score", figure, "") in results("p0")


def test_a_percentage_in_a_column_of_the_users_stays_one(cli, started):
    with editing() as sheet:
        sheet["p0", "Share"] = 0.045
        sheet["p0", "Share"].number_format = "0.0%"
    cli.ok("run")
    assert extractor.table()[0]["Share"] == "4.5%"


def test_what_cannot_be_understood_is_named_and_stays_in_the_sheet(cli, started):
    with editing("Results") as sheet:
        row = sheet.find(Value=60)
        sheet[row, "Value"] = "see Table 2"
        sheet[row, "Metric"] = "recall"
        sheet.add(ID="nobody", Value=7)
    for _ in range(2):
        ran = cli.ok("run", papers(len(records()) + 1))
        assert "'see Table 2' under Value" in ran.err
        assert "no known paper under ID" in ran.err
    assert Sheet("Results").find(Value="see Table 2", Metric="recall")
    assert Sheet("Results").find(ID="nobody", Value=7)
    assert ("score", "60%", "") in results("p0")


def test_an_edit_and_a_note_stay_on_their_figure(cli, server):
    text = "We propose Net0. On Bench0 it reaches 70% F1 and, on the same data, 70% recall."
    scores = [{"figure": "70%", "metric": name, "benchmarks": []} for name in ("F1", "recall")]
    server.script = lambda body: completion(answer_to(text) | {"reported_scores": scores})
    cli.ok("run", write_rows("in.jsonl", [{"id": "a", "abstract": text}]), *server.flags)
    with editing("Results") as sheet:
        sheet[sheet.find(Metric="recall"), "Value"] = 71
        sheet[sheet.find(Metric="F1"), "Setting"] = "zero-shot"
        sheet.reverse()

    def shown():
        return {(row["Metric"], row["Value"], row["Setting"]) for row in extractor.table("results")}

    expected = {("F1", 70, "zero-shot"), ("recall", 71, None)}
    scores.reverse()
    cli.ok("run", "--model", "another")
    assert shown() == expected
    revised = text.replace("and, on the same data,", "as well as").replace("it reaches", "we get")
    cli.ok("run", write_rows("in.jsonl", [{"id": "a", "abstract": f"Parsing is hard. {revised}"}]))
    assert shown() == expected


def test_a_corrected_figure_remains_when_the_model_drops_it(cli, server, started):
    with editing("Results") as sheet:
        sheet[sheet.find(Value=1.5), "Metric"] = "recall"
    change_model(cli, server, lambda answer: answer | {"reported_gains": []})
    assert matrix()["p0", "Bench0"] == "up to 1.5% better (recall)"
    assert matrix()["p1", "Bench1"] == "✓"


def test_an_added_figure_that_the_model_then_finds_shows_once(cli, server, started):
    change_model(cli, server, lambda answer: answer | {"reported_scores": []})
    with editing("Results") as sheet:
        sheet.add(ID="p0", Value="60%", Benchmark="Bench0")
    change_model(cli, server, lambda answer: answer, "better")
    assert results("p0") == [("gain", "up to 1.5%", "Bench0"), ("score", "60%", "Bench0")]


def test_a_copied_row_is_a_new_figure(cli, started):
    with editing("Results") as sheet:
        original = sheet.dicts()[sheet.find(Value=1.5) - 2]
        sheet.add(**original | {"Value": 9, "Benchmark": "Other"})
        sheet.reverse()
    cli.ok("run")
    assert results("p0")[:2] == [("gain", "up to 1.5%", "Bench0"), ("gain", "up to 9%", "Other")]


def test_changing_a_digit_in_papers_keeps_the_figure_in_the_matrix(cli, started):
    with editing() as sheet:
        cell = sheet["p0", "Reported gains"]
        cell.value = cell.value.replace("1.5", "1.25")
    cli.ok("run")
    assert matrix()["p0", "Bench0"] == "up to 1.25% better (accuracy)"


def test_typing_over_gains_keeps_the_text_and_points_to_results(cli, started):
    with editing() as sheet:
        sheet["p0", "Reported gains"] = "about a third"
    assert "edit it in the Results sheet" in cli.ok("run").err
    assert extractor.table()[0]["Reported gains"] == "about a third"


def test_renaming_a_benchmark_carries_its_figures(cli, started):
    for name in ("Renamed", "Again"):
        with editing() as sheet:
            sheet["p0", "Benchmarks"] = name
        cli.ok("run")
        assert matrix()["p0", name] == "up to 1.5% better (accuracy)"


def test_undo_takes_back_a_papers_figures(cli, started):
    before = results("p0")
    with editing("Results") as sheet:
        sheet[sheet.find(Value=1.5), "Value"] = 2
        sheet.delete(Value=60)
        sheet.add(ID="p0", Value=3)
    cli.ok("undo", "p0", "results")
    assert results("p0") == before
    assert len(Sheet("Results").dicts()) == 8


def test_edited_figures_outlive_the_workbook(cli, started):
    with editing("Results") as sheet:
        sheet[sheet.find(Value=1.5), "Origin"] = "Table 2"
        sheet.add(ID="p0", Value=3)
    cli.ok("run")
    BOOK.unlink()
    cli.ok("run")
    assert Sheet("Results").find(Value=1.5, Origin="Table 2")
    assert Sheet("Results").find(ID="p0", Value=3, Edited="yes")


def test_choices_are_offered_and_read_only_columns_look_it(started):
    sheet = Sheet("Results")
    offered = {rule.formula1 for rule in sheet.sheet.data_validations.dataValidation}
    assert {'"gain,score"', '"better,worse"', '"percent,points,times,other"'} <= offered
    assert sheet[2, "Sentence"].fill.fill_type
    assert not sheet[2, "Value"].fill.fill_type


def test_an_own_list_of_objects_gets_such_a_sheet(cli, server):
    schema = "fields:\n  outcomes:\n    many: true\n    fields: {effect: figure, measure: phrase}"
    outcomes = [{"effect": "1.5%", "measure": "accuracy"}, {"effect": "60%", "measure": "F1"}]
    server.script = lambda body: completion({"outcomes": outcomes})
    cli.ok("run", papers(1), "--schema", write("s.yaml", schema), *server.flags)
    with editing("Outcomes") as sheet:
        sheet[sheet.find(Value=60), "Value"] = 62
        sheet.delete(Value=1.5)
        sheet.add(ID="p0", Value=0.8, Measure="odds ratio")
    outcomes.reverse()
    cli.ok("run", "--model", "another")
    stored = records()["p0"]["fields"]["outcomes"]
    assert [(item["effect"], item["measure"]) for item in stored] == [
        ("62%", "F1"),
        ("0.8", "odds ratio"),
    ]


def test_added_columns_stand_in_sight_in_a_fresh_workbook(cli, server):
    write("in.csv", f'abstract,Shelf\n"{abstract(0)}",A3')
    server.script = lambda body: completion(answer_to(asked(body)) | {"rival": "OldNet"})
    schema = write("s.yaml", "extends: paper\nfields:\n  rival: name")
    cli.ok("run", "in.csv", "--schema", schema, *server.flags)
    headers = Sheet().headers
    assert headers.index("Rival") < headers.index("Shelf") < headers.index("Status")


def test_a_sign_stays_until_another_is_typed(cli, server):
    text = "We propose Net0. Its correlation is -0.82."
    score = {"figure": "-0.82", "metric": None, "benchmarks": []}
    server.script = lambda body: completion(answer_to(text) | {"reported_scores": [score]})
    cli.ok("run", write_rows("in.jsonl", [{"id": "a", "abstract": text}]), *server.flags)
    for typed, figure in [(0.83, "-0.83"), ("+0.84", "0.84"), (-1, "-1"), (2, "-2")]:
        with editing("Results") as sheet:
            sheet[2, "Value"] = typed
        cli.ok("run")
        assert [row["Figure"] for row in extractor.table("results")] == [figure]


def test_what_is_not_understood_stays_even_if_the_model_drops_its_figure(cli, server, started):
    with editing("Results") as sheet:
        sheet[sheet.find(Value=1.5), "Value"] = "1.5 ± 0.2"
    change_model(cli, server, lambda answer: answer | {"reported_gains": []})
    assert "put the spread in a column of your own" in cli.ok("merge", "extracted/papers.xlsx").err
    assert Sheet("Results").find(Value="1.5 ± 0.2")
