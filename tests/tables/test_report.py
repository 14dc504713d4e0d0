from pathlib import Path

from playwright.sync_api import expect

from tests.browser import ATTACK, needs_chromium, new_page
from tests.helpers import papers, write_rows
from tests.scripted import abstract, answer_to, completion


@needs_chromium
def test_the_report_in_a_browser(cli, server):
    cli.ok("run", papers(120), *server.flags)
    server.replies(completion(answer_to(abstract(500)) | {"baselines": ["Invented"]}))
    row = {"title": ATTACK, "abstract": ATTACK + abstract(500), "url": "javascript:alert(1)"}
    cli.ok("run", write_rows("new.jsonl", [row]))

    with new_page() as page:
        page.goto(Path("extracted/report.html").resolve().as_uri())
        rows = page.locator("tr.paper")
        expect(rows).to_have_count(100)
        page.click("#more")
        expect(rows).to_have_count(121)

        page.check("#only-new")
        rows.click()
        expect(page.locator(".abstract")).to_have_text(row["abstract"])
        expect(page.locator(".abstract mark.method")).to_have_text("Net500")
        expect(page.locator("dl")).to_contain_text("Invented (baselines: not in the abstract)")
        expect(page.locator("main a, main img")).to_have_count(0)

        page.uncheck("#only-new")
        page.fill("#search", "net119 PARSING")
        expect(rows).to_have_count(1)
        page.click("nav >> text=Benchmarks")
        page.click(".bar >> text=Bench1")
        expect(page.locator("#count")).to_have_text("17 of 121 papers")
        page.click("nav >> text=Results")
        page.fill("#result-search", "net500 gain")
        expect(page.locator("#result-table tbody tr")).to_contain_text(["up to 21.5%"])
        page.click("nav >> text=Matrix")
        expect(page.locator("#matrix-table tbody tr")).to_have_count(121)
