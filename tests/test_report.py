import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import papers, write_rows
from tests.scripted import abstract, answer_to, completion

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
ATTACK = "</script><script>document.title='hacked'</script><img src=x onerror=alert(1)> 😀 "


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_report_in_a_browser(cli, server):
    cli.ok("run", papers(120), *server.flags)
    server.replies(completion(answer_to(abstract(500)) | {"baselines": ["Invented"]}))
    row = {"title": ATTACK, "abstract": ATTACK + abstract(500), "url": "javascript:alert(1)"}
    cli.ok("run", write_rows("new.jsonl", [row]))

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        trouble, loaded = [], []
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(address := Path("extracted/report.html").resolve().as_uri())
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
        assert (page.title(), trouble, loaded) == ("Methods and benchmarks", [], [address])
