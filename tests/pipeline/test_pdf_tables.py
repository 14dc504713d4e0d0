"""A PDF's own results, from the file to the tables."""

import json
import shutil
from pathlib import Path

import jsonschema
import pytest

import extractor
from extractor.sources.pdf import worker
from tests.helpers import ROOT, read_rows, records, write, write_rows
from tests.pdfs import RULE, Page, pdf
from tests.scripted import answer_to, asked, completion, error, is_about_tables
from tests.sheets import editing

TITLE = "Net1: Parsing Tides with Few Gauges"
ABSTRACT = (
    "We propose Net1 for topic 1 parsing of the tides. Net1 reaches 64% F1, and beats OldNet."
)
PROSE = "Our Net1 outperforms OldNet [3] on Tides and on Waves, as Table 1 shows in full. " * 3
RIVALS = [["OldNet [3]", "61", "70.2"], ["SandNet [7]", "62", "70.6"]]


def paper(name="in/net1.pdf", best="71.9", own="Net1 (ours)", rivals=RIVALS):
    page = Page().put(TITLE, 17, "bold").put("Abstract", 12, "bold").put(ABSTRACT, gap=4)
    page.put("1 Introduction", 12, "bold").put(PROSE)
    page.put("Table 1: Comparison of F1 with previous methods.", x=110)
    rows = [RULE, ["Method", "Tides", "Waves"], RULE, *rivals, [own, "*64*", f"*{best}*"], RULE]
    return pdf(name, page.table(rows, [100, 230, 290]).put(PROSE))


def choosing(row="R4", benchmark="Waves", **more):
    measures = [{"address": "C2", "benchmark": "Tides"}, {"address": "C3", "benchmark": benchmark}]
    measures = [{"metric": "F1", "setting": None} | measure for measure in measures]
    own = [{"address": row, "setting": None} | more]
    answer = {"own_results": [{"grid": "G1", "own": own, "measures": measures}]}
    return lambda body: completion(answer) if is_about_tables(body) else None


def about_tables(server):
    return list(filter(is_about_tables, server.requests))


def figures():
    return {row["Figure"]: row for row in extractor.table("results")}


@pytest.fixture
def read(cli, server):
    server.script = choosing()
    paper()
    cli.ok("run", "in", *server.flags)


def test_with_no_model_code_chooses(cli):
    cli("run", ROOT / "seeds" / "papers", "--limit", 0)
    [record] = [record for record in records().values() if record["id"] == "cellwalk"]
    result = record["table_results"][3]
    assert (result["figure"], result["value"], result["benchmarks"]) == ("68.4", 68.4, ["LedgerQA"])
    assert (result["metric"], result["setting"]) == ("accuracy", "CellWalk-Large")
    cell = {"page": 1, "table": "2", "grid": 2, "row": 5, "column": 3}
    assert record["evidence"]["table_results.3.figure"] == cell
    assert record["pdf"] == str(ROOT / "seeds" / "papers" / "cellwalk.pdf")
    jsonschema.validate(record, json.loads((ROOT / "schemas" / "record.schema.json").read_bytes()))
    assert extractor.show("cellwalk").cells["Tables"] == "Own results in 2 (6). None found in 1, 3."
    assert len(extractor.table("results")) == 16


def test_a_model_points_and_code_copies_the_number(read, server):
    [request] = about_tables(server)
    assert "R4 | Net1 (ours) | 64 | 71.9" in asked(request)
    assert figures()["71.9"]["Benchmark"] == "Waves"
    assert figures()["71.9"]["Source"] == "Table 1, p. 1"


def test_a_figure_of_both_abstract_and_table_shows_once(read):
    assert len(records()["net1"]["fields"]["reported_scores"]) == 1
    assert [row["Source"] for row in extractor.table("results") if row["Value"] == 64] == [
        "Table 1, p. 1"
    ]


@pytest.mark.parametrize("typed", [63, None])
def test_a_corrected_figure_does_not_come_back_from_the_abstract(read, typed):
    with editing("Results") as sheet:
        if typed:
            sheet[sheet.find(Value=64), "Value"] = typed
        else:
            sheet.delete(Value=64)
    assert {row["Value"] for row in extractor.table("results")} == {71.9, typed} - {None}


def test_a_run_that_sees_no_pdf_does_not_let_a_refresh_start_paying(cli, server):
    cli.ok("run", write("in/a.txt", ABSTRACT.replace("Net1", "Net2")), *server.flags)
    settings = json.loads(Path("extracted/settings.json").read_bytes())
    write("extracted/settings.json", json.dumps(settings | {"tables_digest": ""}))
    cli.ok("run", "in")
    paper()
    cli.ok("refresh")
    assert about_tables(server) == []


def test_names_and_addresses_that_the_paper_lacks_are_dropped(cli, server):
    server.script = choosing(benchmark="Storms", setting="with 9 buoys")
    cli.ok("run", paper(), *server.flags)
    record = records()["net1"]
    assert {entry["value"] for entry in record["dropped"]} == {"Storms", "with 9 buoys"}
    assert [result["benchmarks"] for result in record["table_results"]] == [["Tides"], ["Waves"]]
    assert record["table_results"][0]["setting"] is None
    assert "'Storms' is not in the paper" in record["doubts"]["table_results.1"]

    server.script = choosing(row="R9")
    cli.ok("run", "--model", "other")
    assert records()["net1"]["table_results"] == []
    assert "no result of its own" in records()["net1"]["doubts"]["table_results"]


def test_codes_choice_shows_until_the_model_has_answered(cli, server):
    server.script = lambda body: error(400, "too long") if is_about_tables(body) else None
    assert cli("run", paper(), *server.flags).code == 1
    assert "Tables failed" in extractor.table()[0]["Status"]
    assert "71.9" in figures()
    server.script = choosing()
    cli.ok("refresh")
    assert extractor.table()[0]["Status"] == "ok"


def test_tables_are_paid_for_once_and_an_unchanged_pdf_is_not_opened(
    read, cli, server, monkeypatch
):
    monkeypatch.setattr("extractor.pipeline.configure.system_prompt", lambda *_: "New words.")
    cli.ok("run", "in")
    monkeypatch.setattr(Path, "read_bytes", not_of_a_pdf(Path.read_bytes))
    cli.ok("refresh")
    assert len(server.requests) == 2


def not_of_a_pdf(read_bytes):
    return lambda path: pytest.fail("opened") if path.suffix == ".pdf" else read_bytes(path)


def test_a_better_reader_does_not_make_an_abstract_due_again(read, cli, server, monkeypatch):
    def better(function, *arguments):
        found = in_a_worker(function, *arguments)
        found.abstract = found.abstract.replace("the tides", "tides")
        return found

    in_a_worker = worker.in_a_worker
    monkeypatch.setattr(worker, "in_a_worker", better)
    cli.ok("run", "in")
    assert len(server.requests) == 2


def test_a_refresh_does_not_start_paying_in_an_older_workspace(cli, server):
    cli.ok("run", write("in/a.txt", ABSTRACT.replace("Net1", "Net2") * 2), *server.flags)
    settings = json.loads(Path("extracted/settings.json").read_bytes())
    settings["inputs"][0]["source"] = str(Path("in").resolve())
    write("extracted/settings.json", json.dumps(settings | {"tables_digest": ""}))
    paper()
    assert "one more request for each paper" in cli.ok("refresh").err
    assert about_tables(server) == []
    assert "71.9" in figures()
    assert "Papers to extract: 1" in cli.ok("run", "--dry-run").out


def test_a_dry_run_counts_the_tables_and_stores_none(cli, server):
    with_tables = extractor.run(
        paper(), extractor.Options(model="m", base_url=server.url, dry_run=True)
    )
    assert with_tables.estimate.papers == 1
    assert with_tables.estimate.output_tokens > 500
    assert not Path("extracted").exists()


def test_a_co_author_without_the_pdfs_has_the_same_table(read, cli, tmp_path_factory):
    copy = shutil.copytree("extracted", tmp_path_factory.mktemp("theirs") / "extracted")
    (copy / "tables" / ".readings.json").unlink()
    assert extractor.table("results", workspace=copy) == extractor.table("results")


def test_a_workbook_that_is_only_saved_brings_no_edit(read, cli):
    with editing("Results"):
        pass
    cli.ok("refresh")
    assert not read_rows("extracted/corrections.jsonl")


def test_edits_outlive_another_model_and_a_new_version_of_the_pdf(read, cli, server):
    with editing("Results") as sheet:
        sheet[sheet.find(Value=71.9), "Setting"] = "by night"
        sheet.delete(Value=64)
    server.script = choosing(row="R3")
    cli.ok("run", "--model", "other")
    assert figures()["71.9"]["Setting"] == "by night"
    assert figures()["71.9"]["Source"] == "Table 1, p. 1"

    server.script = choosing()
    paper(best="72.4")
    cli.ok("run", "in")
    assert [result["figure"] for result in records()["net1"]["table_results"]] == ["72.4"]
    assert figures()["72.4"]["Setting"] == "by night"
    assert "the table has another number" in figures()["72.4"]["Doubts"]


def test_a_deleted_figure_does_not_come_back_for_an_equal_one_elsewhere(cli, server):
    scores = [{"figure": "64%", "metric": "F1", "benchmarks": ["tides"]}]
    answer = completion(answer_to(ABSTRACT) | {"reported_scores": scores})
    server.script = lambda body: choosing()(body) or answer
    paper(best="64")
    cli.ok("run", "in", *server.flags)
    with editing("Results") as sheet:
        sheet.delete(Benchmark="Tides")
    assert [row["Benchmark"] for row in extractor.table("results")] == ["Waves"]


def test_a_run_tries_again_where_reading_the_tables_failed(cli, server, monkeypatch):
    def fail_on_tables(task, *arguments):
        if task == "tables":
            raise extractor.ExtractorError("it took too long")
        return in_a_worker(task, *arguments)

    server.script, in_a_worker = choosing(), worker.in_a_worker
    with monkeypatch.context() as patch:
        patch.setattr(worker, "in_a_worker", fail_on_tables)
        assert "too long" in cli("run", paper(), *server.flags).err
    cli.ok("refresh")
    assert "too long" in records()["net1"]["doubts"]["table_results"]
    cli.ok("run")
    assert "71.9" in figures()


def test_the_abstracts_list_of_benchmarks_does_not_untie_a_tables(read, cli):
    with editing() as sheet:
        sheet[2, "Benchmarks"] = "Storms"
    assert figures()["71.9"]["Benchmark"] == "Waves"


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("a.bib", "@article{k, title={Net1}, file={Full Text PDF:in/net1.pdf:application/pdf}}"),
        ("a.bib", "@article{k, title={Net1}, file={:gone.pdf:PDF;:HERE/in/net1.pdf:PDF}}"),
        ("a.ris", "TY  - JOUR\nTI  - Net1\nL1  - file://HERE/in/net1.pdf\nER  - \n"),
    ],
)
def test_an_entry_brings_its_pdf_along(cli, server, name, entry):
    server.script = choosing()
    paper()
    cli.ok("run", write(name, entry.replace("HERE", Path.cwd().as_posix())), *server.flags)
    [record] = records().values()
    assert (record["title"], record["abstract"]) == ("Net1", ABSTRACT)
    assert len(record["table_results"]) == 2

    paper(best="72.4")
    cli.ok("refresh")
    cli.ok("run", "in")
    assert len(records()) == 1
    assert "72.4" in figures()


def test_an_attached_pdf_that_is_gone_is_reported(cli, server):
    entry = f"@article{{k, abstract={{{ABSTRACT}}}, file={{:gone.pdf:PDF}}}}"
    ran = cli.ok("run", write("a.bib", entry), *server.flags)
    assert "a.bib: entries whose attached PDF was not found: 1" in ran.err


def test_a_received_bibliography_does_not_reach_your_own_pdfs(cli, server, tmp_path_factory):
    private = paper(str(tmp_path_factory.mktemp("private") / "draft.pdf"))
    cli.ok(
        "run", write("theirs/a.bib", "@article{k, title={Net1}}"), "-w", "theirs/w", *server.flags
    )
    shutil.copytree("theirs", "mine")
    write("mine/a.bib", f"@article{{k, title={{Net1}}, file={{{private}}}}}")
    assert "draft.pdf" in cli("refresh", "-w", "mine/w").err
    assert server.requests == []


def test_a_file_that_takes_too_much_costs_only_itself(cli, server, monkeypatch):
    heavy = Page().put(TITLE, 17).put(PROSE)
    heavy.commands += ["0 0 m 9 9 l S"] * 2_000_000
    pdf("heavy.pdf", heavy)
    monkeypatch.setattr(worker, "MOST_MEGABYTES", 150)
    ran = cli("run", "heavy.pdf", paper(), *server.flags)
    assert "heavy.pdf: reading it took over 150 MB of memory" in ran.err
    assert (ran.code, list(records())) == (1, ["net1"])


def test_eval_scores_the_workspaces_tables(read, cli):
    columns = [{"benchmark": [name], "metric": ["F1"]} for name in ("Tides", "Storms", "Sands")]
    row = {"label": "Net1", "setting": "", "values": ["64", "71.9", "3.5"]}
    labels = {"name": "net1", "blocks": [{"table": "1", "columns": columns, "rows": [row]}]}
    scores = extractor.evaluate(write_rows("labels.jsonl", [labels])).tables
    assert scores["precision"] == 1 / 2
    assert scores["recall"] == 1 / 3
    assert "missed: 3.5 on Sands" in cli.ok("eval", "labels.jsonl", "--misses").out
    assert len(read_rows("extracted/cache.jsonl")) == 2
