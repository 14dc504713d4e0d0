"""Checking a PDF's tables on the review page."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import extractor
from tests.browser import needs_chromium, new_page
from tests.helpers import ROOT, read_rows, records
from tests.pipeline.test_pdf_tables import RIVALS, choosing, paper
from tests.reviews import reviewing
from tests.scripted import completion, is_about_tables
from tests.sheets import copy_of_the_workbook

TAKE = {"kind": "take", "grid": 1, "is_turned": False}
CONFIRM = {"kind": "confirm table", "grid": 1}


@pytest.fixture
def misread(cli, server):
    """The model has taken a baseline's row."""
    server.script = choosing(row="R3")
    paper()
    cli.ok("run", "in", *server.flags)


def results():
    return {
        (r["figure"], *r["benchmarks"], r["setting"]) for r in records()["net1"]["table_results"]
    }


def click_on_row(page, number):
    """Where that row of the table is in the picture, by the page's own measures."""
    picture = page.locator(".picture").bounding_box()
    top, bottom = page.evaluate(f"table.rowEdges.slice({number}, {number + 2})")
    page.mouse.click(picture["x"] + 30, picture["y"] + picture["height"] * (top + bottom) / 2)


@needs_chromium
def test_from_a_misread_table_to_the_leaderboard(misread):
    with reviewing("--benchmark", "Waves") as review, new_page() as page:
        page.goto(review.address)
        message = page.locator("#message")
        expect(page.locator(".picture img")).not_to_have_js_property("naturalWidth", 0)
        click_on_row(page, 3)
        expect(message).to_have_text("“Net1 (ours)” is the paper’s own.")
        click_on_row(page, 2)
        expect(page.locator(".line.method")).to_have_count(1)

        page.locator(".measure", has_text="Waves").get_by_label("Benchmark").click(click_count=3)
        page.keyboard.type("Swell\n")
        page.locator(".line.method").get_by_label("Setting").click(click_count=3)
        page.keyboard.type("Large\n")
        expect(message).to_have_text("Setting of “Net1 (ours)” is now “Large”.")
        page.keyboard.press("x")
        expect(message).to_contain_text("holds no own results")
        page.keyboard.press("u")
        expect(message).to_have_text("Undone: Table 1, p. 1 holds no own results.")
        expect(page.locator(".picture .own")).to_have_count(2)
        page.keyboard.press("Enter")
        expect(page.locator(".value.checked")).to_contain_text("Table 1, p. 1")
        page.click("#finish")
        expect(message).to_contain_text("The tables are written")
    [row] = extractor.table("leaderboard")
    assert (row["Setting"], row["Tides F1"], row["Swell F1"]) == ("Large", 64, 71.9)
    assert (row["Source"], row["Doubts"]) == ("Table 1, p. 1", None)


@needs_chromium
def test_without_the_pdf_a_table_that_gave_nothing_is_offered_as_its_grid(cli, server):
    nothing = completion({"own_results": []})
    server.script = lambda body: nothing if is_about_tables(body) else None
    cli.ok("run", Path(paper()).parent, *server.flags)
    shutil.rmtree("in")
    with reviewing("--benchmark", "Waves") as review, new_page() as page:
        page.goto(review.address)
        page.click(".grid >> text=Net1 (ours)")
        expect(page.locator(".grid .own")).to_have_text(["64", "71.9"])
        page.locator(".measure", has_text="Tides").get_by_role("checkbox").click()
        expect(page.locator(".grid .own")).to_have_text(["71.9"])
        review.finish()
    assert results() == {("71.9", "Waves", None)}
    assert "table_results" not in records()["net1"]["doubts"]


def test_a_checked_table_outlasts_another_model_and_reaches_a_co_author(cli, server, misread):
    shutil.copytree("extracted", "theirs")
    with reviewing("--all") as review:
        shown = review.change("net1", TAKE | {"method": 3})
        wrong = [row["id"] for row in shown["rows"] if row["figure"] in ("62", "70.6")]
        review.change("net1", *({"kind": "remove", "row": row} for row in wrong))
        review.change("net1", CONFIRM)
        review.finish()
    right = {("64", "Tides", "Net1"), ("71.9", "Waves", "Net1")}
    for model, row in (("a", "R2"), ("b", "R4")):
        server.script = choosing(row=row)
        cli.ok("run", "--model", model)
        assert results() == right
    cli.ok("merge", copy_of_the_workbook("mine.xlsx"), "-w", "theirs")
    assert extractor.table("leaderboard", workspace="theirs") == extractor.table("leaderboard")


def test_a_checked_table_does_not_hide_the_figures_of_a_new_version(cli, server, misread):
    with reviewing("--all") as review:
        review.change("net1", CONFIRM)
        review.finish()
    server.script = choosing(row="R4")
    paper(rivals=[["NewNet [1]", "60", "69.5"], RIVALS[0], ["SandNet [7]", "63", "70.9"]])
    cli.ok("run", "in")
    assert {figure for figure, *_ in results()} == {"63", "70.9"}


@pytest.mark.parametrize(("line", "figure"), [({"method": 3}, "71.9"), ({"measure": 2}, "70.6")])
def test_an_emptied_table_remembers_its_labels_and_stays_on_the_list(misread, line, figure):
    with reviewing("--benchmark", "Waves") as review:
        tides, waves = (row["id"] for row in review.change("net1")["rows"] if row["cell"])
        renaming = {"kind": "type", "key": "fields.benchmarks", "text": "Swell", "row": waves}
        review.change("net1", renaming, {"kind": "remove", "row": tides})
        review.change("net1", {"kind": "remove", "row": waves})
        assert review.change("net1", TAKE | line)["open"] == ["tables.0"]
        review.finish()
    assert [result[:2] for result in results()] == [(figure, "Swell")]
    assert not extractor.status().conflicts


@needs_chromium
def test_a_click_does_not_reach_the_next_paper(cli):
    cli("run", ROOT / "seeds" / "papers", "--limit", 0)
    with reviewing("--benchmark", "LedgerQA") as review, new_page() as page:
        page.goto(review.address)
        page.wait_for_selector(".band")
        held = []
        page.route("**/paper?*", lambda route, _request: held.append(route))
        page.keyboard.press("ArrowRight")
        page.locator(".band").first.click()
        held[0].continue_()
        expect(page.locator("#message")).to_contain_text("Not saved")
    assert not read_rows("extracted/corrections.jsonl")


def test_only_the_workspaces_own_pdfs_are_pictured(misread, tmp_path_factory):
    def status(review, **query):
        address = review.address.replace("/?", "/picture?") + "&id={id}&grid={grid}".format(**query)
        return review.get(address).status_code

    with reviewing("--all") as review:
        assert status(review, id="net1", grid=1) == 200
        assert [status(review, id="net1", grid=n) for n in (0, 2, "x")] == [400] * 3
        assert status(review, id="in/net1.pdf", grid=1) == 400
        assert (
            review.get(review.address.partition("?")[0] + "picture?id=net1&grid=1").status_code
            == 403
        )
        outside = shutil.copy("in/net1.pdf", tmp_path_factory.mktemp("elsewhere"))
        paper(best="99.9")
        assert status(review, id="net1", grid=1) == 400

    [entry] = read_rows("extracted/library.jsonl")
    text = json.dumps(entry).replace(
        json.dumps(str(Path("in/net1.pdf").resolve())), json.dumps(outside)
    )
    Path("extracted/library.jsonl").write_text(text + "\n", encoding="utf-8")
    with reviewing("--all") as review:
        assert status(review, id="net1", grid=1) == 400
