"""The review page does what was meant, with a real mouse and keyboard."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import needs_chromium, new_page
from tests.helpers import read_rows, records, write, write_rows
from tests.reviews import reviewing
from tests.scripted import abstract, answer_to, asked, completion, fields_in
from tests.sheets import BOOK, copy_of_the_workbook, editing

pytestmark = needs_chromium
MORE = (
    " With LLaMA-3.1-70B it runs at 3.5 GHz on Tides and Waves, using vectors (PAVs), 3-5x faster."
)
PLACES = """(words) => {
  const start = abstract.textContent.indexOf(words);
  const letterAt = (at) => rangeAt(at, at + 1).getBoundingClientRect();
  const [first, last] = [start, start + words.length - 1].map(letterAt);
  return [first.left + 1, first.top + first.height / 2, last.right - 1, last.top + last.height / 2];
}"""


@pytest.fixture
def page(cli, server):
    def answer(body):
        if "rival_in_the_main_table" in fields_in(body):
            return completion(None, refusal="no")
        known = answer_to(asked(body)) | {"summary": "It parses. " * 20, "gauges": None}
        gains = known["reported_gains"]
        gains.append(gains[0] | {"figure": "3-5x", "metric": None, "benchmarks": []})
        return completion({name: known[name] for name in fields_in(body)})

    server.script = answer
    fields = (
        "extends: paper\nfields: {summary: text, gauges: number, rival_in_the_main_table: name}"
    )
    rows = write_rows("in.jsonl", [{"id": "a", "abstract": abstract(0) + MORE}])
    ran = cli("run", rows, "--schema", write("s.yaml", fields), "--patience", 0, *server.flags)
    assert "1 ok" in ran.err, ran.err
    with reviewing("--all") as review, new_page() as page:
        page.goto(review.address)
        page.wait_for_selector(".current")
        yield page


def card(page, path):
    return page.locator(f'[data-path="{path}"]')


def take_in_hand(page, path):
    card(page, path).click(position={"x": 8, "y": 8})


def drag_over(page, words):
    left, top, right, bottom = page.evaluate(PLACES, words)
    page.mouse.move(left, top)
    page.mouse.down()
    page.mouse.move(right, bottom, steps=3)
    page.mouse.up()
    expect(page.locator("#uses")).to_be_visible()


def says(page, text):
    expect(page.locator("#message")).to_contain_text(text)


def test_a_selection_goes_first_to_the_value_in_hand(page):
    def select_for(path, words, said):
        take_in_hand(page, path)
        drag_over(page, words)
        page.keyboard.press("Enter")
        says(page, said)

    select_for("reported_scores.0", "LLaMA-3.1-70B", "Setting of 60%: “LLaMA-3.1-70B”")
    select_for("summary", "(PAVs)", "Summary: “PAVs”")
    select_for("reported_scores.0", "Tides and Waves", "Benchmark of 60%")
    expect(card(page, "benchmarks").locator("textarea")).to_have_value("Bench0; Tides; Waves")

    take_in_hand(page, "benchmarks")
    drag_over(page, "PAVs")
    page.click("text=In place of Bench0")
    expect(card(page, "reported_gains.0").locator("[aria-pressed=true]").last).to_have_text("PAVs")

    select_for("task", "3.5 GHz", "Add as a figure")
    expect(page.locator(".current .figure-text")).to_have_text("3.5 GHz")
    select_for("task", "3.5 GHz", "in the list already")
    page.wait_for_timeout(800)

    page.set_viewport_size({"width": 420, "height": 800})
    before = page.locator("#abstract").bounding_box()
    drag_over(page, "Net0")
    assert page.locator("#abstract").bounding_box() == before
    page.keyboard.press("Escape")
    expect(page.locator("#uses")).to_be_hidden()
    page.click("#finish")
    says(page, "written")
    added = records()["a"]["rows"]["reported_scores.1"]
    assert records()["a"]["abstract"][added["at"] :].startswith("3.5 GHz")


def test_clicks_and_keys_do_only_what_they_seem_to(page):
    gain, wide = card(page, "reported_gains.0"), card(page, "reported_gains.1")
    take_in_hand(page, "reported_gains.0")
    wide.get_by_text("gain, worse").click(delay=100)
    says(page, "is now a gain, worse")
    wide.get_by_label("High").fill("9")
    page.keyboard.press("Enter")
    expect(wide.locator(".figure-text")).to_have_text("3–9×")

    take_in_hand(page, "task")
    page.keyboard.press("e")
    page.keyboard.type("never mind")
    page.keyboard.press("Escape")
    take_in_hand(page, "kind")
    page.keyboard.press("e")
    page.keyboard.type("analysis", delay=20)
    page.keyboard.press("Enter")
    says(page, "Kind is now “analysis”")

    gain.get_by_text("score", exact=True).click()
    says(page, "is now a score")
    page.get_by_title("Remove").first.dblclick(delay=150)
    says(page, "is removed")
    expect(page.locator(".figure-text")).to_have_count(2)

    expect(card(page, "rival_in_the_main_table")).to_contain_text("failed")
    cut_off = (
        "(node) => node.scrollHeight > node.clientHeight + 2 || node.scrollWidth > node.clientWidth"
    )
    assert not card(page, "summary").locator("textarea").evaluate(cut_off)
    assert not card(page, "rival_in_the_main_table").locator("label span").evaluate(cut_off)
    card(page, "gauges").locator("textarea").fill("about seventy")
    page.keyboard.press("Enter")
    says(page, "type a number")
    typed = [
        (line["header"], line.get("cell")) for line in read_rows("extracted/corrections.jsonl")
    ]
    assert typed[2:] == [
        *(("High", "9"), ("Kind", "analysis"), ("Type", "score")),
        *(("Direction", None), ("Baseline", None), ("Row", "(deleted)")),
    ]


def test_a_second_tab_cannot_act_on_what_it_has_not_seen(page):
    other = page.context.browser.new_page()
    other.goto(page.url)
    take_in_hand(other, "reported_gains.0")
    card(page, "reported_gains.0").get_by_title("Remove").click()
    says(page, "is removed")
    other.keyboard.press("Enter")
    says(other, "another tab")
    expect(other.locator(".figure-text")).to_have_count(2)
    assert len(read_rows("extracted/corrections.jsonl")) == 1


def test_after_a_conflict_comes_the_next_doubt_and_finish_tells_all(cli, started):
    for path, name in ((copy_of_the_workbook("ann.xlsx"), "Theirs"), (BOOK, "Mine")):
        with editing(path=path) as table:
            table["p2", "Method"] = name
    cli.ok("merge", "ann.xlsx")
    with reviewing() as review, new_page() as page:
        page.goto(review.address)
        page.click("text=Take")
        expect(page.locator(".current.doubtful")).to_be_visible()
        Path("extracted/~$papers.xlsx").touch()
        page.click("#finish")
        says(page, "papers.xlsx was left alone")
