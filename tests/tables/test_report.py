"""report.html, with real clicks and keys."""

from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser import ATTACK, needs_chromium, new_page
from tests.helpers import ROOT, papers, write, write_rows
from tests.scripted import abstract, answer_to, completion
from tests.sheets import editing

pytestmark = needs_chromium
ROWS = "#view tbody tr"


@pytest.fixture
def page():
    with new_page() as page:
        yield page


def open_report(page, address=""):
    page.goto(f"{Path('extracted/report.html').resolve().as_uri()}#{address}")


def test_from_a_matrix_and_a_leaderboard_to_the_evidence(cli, page):
    cli("run", ROOT / "seeds" / "papers", "--limit", 0)
    with editing("Results") as sheet:
        sheet[sheet.find(Value=68.4), "Setting"] = ATTACK
    cli("refresh", "--limit", 0)
    open_report(page, "view=matrix")
    cell = page.locator("td.benchmark a").first
    cell.click()
    expect(page.locator("dialog .marked")).to_have_text(cell.inner_text())
    page.keyboard.press("Escape")
    expect(cell).to_be_focused()

    page.click("th:has-text('LedgerQA') >> text=leaderboard")
    expect(page.locator(ROWS)).to_have_count(4)
    page.check("#all")
    page.locator("#setting").press_sequentially("hacked")
    expect(page.locator(ROWS)).to_have_count(1)
    expect(page.locator("td.numeric")).to_have_text("68.4edited")
    page.click("td.numeric a")
    page.reload()
    expect(page.locator("dialog h2")).to_contain_text("CellWalk")
    expect(page.locator("dialog figcaption")).to_contain_text("Table 2, p. 1.")
    expect(page.locator("dialog tr:has(.marked)")).to_contain_text("CellWalk-Large")

    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    expect(page.locator("#setting")).to_have_value("hacked")
    page.go_back()
    expect(page.locator(ROWS)).to_have_count(4)
    best = page.locator("td.numeric a").all_inner_texts()
    assert best == sorted(best, reverse=True)
    page.click("th.numeric a")
    expect(page.locator("th[aria-sort=descending]")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("td.numeric a")).to_have_text(best[::-1])


def test_one_set_of_filters_by_keyboard_alone(cli, server, page):
    cli.ok("run", papers(14), *server.flags)
    server.replies(completion(answer_to(abstract(21)) | {"baselines": ["Invented"]}))
    text = ATTACK + r"It is \textbf{$O(n)$}. " + abstract(21)
    row = {"id": "x", "title": ATTACK, "abstract": text, "url": "javascript:alert(1)"}
    cli.ok("run", write_rows("new.jsonl", [row]))
    with editing() as sheet:
        sheet["p0", "Family"] = sheet["p1", "Family"] = "Agents"
    write("extracted/aliases.txt", "Tides = Bench0; Ebb and Flow")
    cli.ok("refresh")
    open_report(page)
    keys = page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keys.press("Tab")
            if page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("#search")
    keys.type("ok")
    expect(page.locator(ROWS)).to_have_count(0)
    page.fill("#search", "ebb")
    expect(page.locator("#count")).to_have_text("3 of 15 papers")
    tab_to("#filter-name")
    keys.type("Fam")
    tab_to("#add-filter")
    keys.press("Enter")
    expect(page.locator(".chip")).to_have_text(["Search: ebb", "Family: Agents"])
    expect(page.locator("td[data-header=Family]")).to_have_text(["Agents"])

    page.click("nav >> text=Benchmarks")
    expect(page.locator(ROWS)).to_have_text(["Tides1Bench0; Ebb and Flow"])
    page.click("nav >> text=Results")
    expect(page.locator("#count")).to_have_text("1 of 30 figures")
    tab_to(".chip + .chip")
    keys.press("Enter")
    page.reload()
    expect(page.locator("#count")).to_have_text("3 of 30 figures")

    tab_to("tr:last-child .number a")
    keys.press("Enter")
    expect(page.locator("dialog blockquote mark")).to_have_text("22.5%")
    expect(page.locator("dialog p.abstract")).to_contain_text("It is O(n). ")
    expect(page.locator("dialog .abstract mark.method")).to_have_text("Net21")
    expect(page.locator("dl")).to_contain_text("Invented (not in the abstract)")
    expect(page.locator("img, a:not([href^='#'])")).to_have_count(0)
    page.set_viewport_size({"width": 390, "height": 700})
    assert page.evaluate("$('dialog').scrollWidth") <= 390
    keys.press("Escape")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_printing_gives_every_row_and_column(cli, server, page):
    texts = [abstract(n).replace(f"Bench{n % 7}", f"Bench{1000 + n % 20}") for n in range(120)]
    cli.ok("run", write("a.txt", "\n\n".join(texts)), *server.flags)
    for view in ("papers", "matrix"):
        open_report(page, f"view={view}")
        expect(page.locator(ROWS)).to_have_count(100)
        printed = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
        words = {
            word for sheet in printed for word in sheet.get_textpage().get_text_bounded().split()
        }
        assert {f"Net{n}" for n in range(120)} | {f"Bench{1000 + n}" for n in range(20)} <= words
    page.click("text=Show more")
    expect(page.locator(ROWS)).to_have_count(120)
