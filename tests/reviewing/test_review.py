import signal
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

import extractor
from tests.browser import ATTACK, needs_chromium, new_page
from tests.helpers import papers, read_rows, records, write, write_rows
from tests.reviews import confirm, reviewing
from tests.scripted import abstract, answer_to, asked, completion, unsure
from tests.sheets import BOOK, Sheet, copy_of_the_workbook, editing

SELECT = """(words) => {
  const start = abstract.textContent.indexOf(words);
  getSelection().removeAllRanges();
  getSelection().addRange(rangeAt(start, start + words.length));
}"""


@needs_chromium
def test_the_page_from_the_first_key_to_the_matrix(cli, server):
    text = f"{ATTACK}{abstract(0)} With Turbo it is up to 2.5x faster."
    server.replies(unsure(answer_to(text), '"topic 0 parsing"', '"Net0"', p=0.1))
    cli.ok("run", write_rows("in.jsonl", [{"id": "a", "abstract": text}]), *server.flags)

    with reviewing() as review, new_page() as page:
        page.goto(review.address)
        current, left = page.locator(".current"), page.locator("#left")
        expect(page.locator("#abstract")).to_have_text(text)
        expect(left).to_have_text("4 values left")
        page.keyboard.press("Enter")
        expect(current).to_contain_text("Method")

        page.evaluate(SELECT, "urb")
        expect(page.locator("#uses")).to_contain_text("“Turbo”")
        page.keyboard.press("Enter")
        expect(current.locator("textarea")).to_have_value("Turbo")

        page.evaluate(SELECT, "2.5x")
        page.click("text=Add as a figure")
        expect(current).to_contain_text("up to 2.5×")
        current.locator("text=Bench0").click()
        expect(current.locator("[aria-pressed=true]")).to_have_text(["gain, better", "Bench0"])
        page.evaluate(SELECT, "Turbo")
        page.click("text=Setting of up to 2.5×")
        expect(page.get_by_label("Setting").last).to_have_value("Turbo")

        current.locator("text=gain, worse").click()
        current.get_by_title("Remove").click()
        expect(page.locator(".figure-text")).to_have_count(2)
        page.keyboard.press("u")
        page.keyboard.press("u")
        expect(page.locator("[aria-pressed=true]", has_text="better")).to_have_count(2)
        review.process.kill()
        review.process.wait()
        page.keyboard.press("a")
        expect(page.locator("#message")).to_contain_text("not saved")

    cli.ok("refresh")
    assert (Sheet()["a", "Method"].value, extractor.changes()) == ("Turbo", [])
    assert Sheet("Matrix")["a", "Bench0"].value.endswith("(+1 more)")
    assert "up to 2.5× better on Bench0 [Turbo]" in Sheet()["a", "Reported gains"].value
    assert {"task", "method_name", "reported_gains.1"} == set(records()["a"]["checked"])
    assert list(records()["a"]["doubts"]) == ["reported_scores.0"]


@needs_chromium
def test_typing_loses_no_click_and_a_refusal_confirms_nothing(started):
    with reviewing("--all") as review, new_page() as page:
        page.goto(review.address)
        gain = page.locator('[data-path="reported_gains.0"]')
        gain.get_by_label("Metric").fill("recall")
        page.keyboard.press("Tab")
        page.keyboard.type("Rival", delay=60)
        gain.get_by_text("gain, worse").click(delay=150)
        expect(gain.locator("[aria-pressed=true]").first).to_have_text("gain, worse")

        score = page.locator('[data-path="reported_scores.0"]')
        score.get_by_label("Metric").click()
        score.get_by_label("Value").fill("7..5")
        page.click("#confirm")
        expect(page.locator("#message")).to_contain_text("type one number")
        review.finish()
    cells = [line["cell"] for line in read_rows("extracted/corrections.jsonl")]
    assert cells == ["recall", "Rival", "gain", "worse"]


def test_a_paper_with_no_answer_has_nothing_to_confirm(cli, server):
    server.replies(completion(None, refusal="no"))
    cli("run", papers(1), *server.flags)
    with reviewing("--all") as review:
        review.change("p0", confirm("task"), confirm("method_name"))
    cli.ok("run")
    assert records()["p0"]["fields"]["method_name"] == "Net0"


def test_a_confirmation_does_not_cover_numbers_that_come_later(cli, server):
    def doubts_after(text):
        cli.ok("run", write_rows("in.jsonl", [{"id": "a", "abstract": text}]), *server.flags)
        return set(records()["a"]["doubts"])

    paths = {"reported_scores.0", "reported_gains"}
    for text in (
        f"{abstract(0)} It is 3x faster.",
        f"{abstract(0).replace('60', '95')} 7x slower.",
    ):
        assert doubts_after(text) == paths
        with reviewing() as review:
            assert review.confirm("a", *paths)["open"] == []
        assert doubts_after(text) == set()


def test_only_the_page_that_has_the_token_gets_in(started):
    with reviewing("--all") as review:
        change = {"paper": "p0", "actions": [confirm("task")]}
        own = review.address.partition("/?")[0]
        refused = [
            httpx2.get(own, trust_env=False),
            httpx2.post(f"{own}/change?token=guessé", json=change, trust_env=False),
            review.request("/change", change, headers={"Origin": "http://other.example"}),
            review.request("/", headers={"Host": "other.example"}),
        ]
        assert [reply.status_code for reply in refused] == [403] * 4
        assert not Path("extracted/corrections.jsonl").read_bytes()
        assert review.request("/change", change, headers={"Origin": own}).status_code == 200


def test_what_is_confirmed_stays_when_the_model_changes(cli, server, started):
    paths = ["task", "benchmarks", "reported_gains.0"]
    before = records()["p0"]
    with reviewing("--all") as review:
        review.confirm("p0", *paths)
        review.finish()
    unchanged = ("fields", "evidence", "corrected")
    assert [records()["p0"][key] for key in unchanged] == [before[key] for key in unchanged]
    assert records()["p0"]["checked"] == paths

    other = {"task": "parsing", "benchmarks": [], "reported_gains": [], "baselines": []}
    server.script = lambda body: completion(answer_to(asked(body)) | other)
    cli.ok("run", "--model", "gpt-6.1-terra")
    assert records()["p0"]["fields"] == before["fields"] | {"baselines": []}


def test_a_workbook_that_is_open_meanwhile_loses_nothing(cli, started):
    with editing() as table:
        table["p0", "Method"] = "Saved before"
    lock = Path(write("extracted/~$papers.xlsx", ""))
    with reviewing("--all") as review:
        shown = review.change("p0", {"kind": "type", "key": "fields.task", "text": "on the page"})
        assert "Saved before" in [field["text"] for field in shown["fields"]]
        with editing() as table:
            table["p1", "Task"] = "saved meanwhile"
        saved = BOOK.read_bytes()
        review.finish()
    assert (BOOK.read_bytes(), records()["p0"]["fields"]["task"]) == (saved, "on the page")
    lock.unlink()
    cli.ok("refresh")
    cells = [Sheet()[place].value for place in (("p0", "Method"), ("p0", "Task"), ("p1", "Task"))]
    assert cells == ["Saved before", "on the page", "saved meanwhile"]
    assert not extractor.status().conflicts


@pytest.mark.parametrize(("keeps", "method"), [(True, "Mine"), (False, "Theirs")])
def test_a_conflict_comes_first_and_is_settled(cli, started, keeps, method):
    for path, name in ((copy_of_the_workbook("ann.xlsx"), "Theirs"), (BOOK, "Mine")):
        with editing(path=path) as table:
            table["p2", "Method"] = name
    cli.ok("merge", "ann.xlsx")
    with reviewing() as review:
        assert '{"papers":[["p2",' in review.request("/").text
        [conflict] = review.change("p2")["conflicts"]
        settle = {"kind": "settle", "path": conflict["path"], "keeps_what_is_shown": keeps}
        review.change("p2", settle)
        assert review.request("/undo", {}).json()["conflicts"]
        [conflict] = review.change("p2")["conflicts"]
        review.change("p2", settle | {"path": conflict["path"]})
        review.finish()
    assert (Sheet()["p2", "Method"].value, extractor.status().conflicts) == (method, [])


def test_a_value_that_cannot_be_read_changes_nothing(started):
    with reviewing("--where", "ID=p1") as review:
        row = review.change("p1")["rows"][0]["id"]
        actions = [
            confirm("task"),
            {"kind": "type", "key": "fields.value", "text": "?", "row": row},
        ]
        reply = review.request("/change", {"paper": "p1", "actions": actions})
        assert (reply.status_code, "type a number" in reply.text) == (400, True)
        assert "not part" in review.request("/change", {"paper": "p0", "actions": []}).text
    assert not Path("extracted/corrections.jsonl").read_bytes()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_ctrl_c_writes_the_tables(cli, server):
    write("s.yaml", "fields:\n  systems: {many: true, fields: {name: name, role: text}}")
    systems = [{"name": name, "role": "ours"} for name in ("Net0", "Invented")]
    server.replies(completion({"systems": systems}))
    cli.ok("run", papers(1), "--schema", "s.yaml", *server.flags)
    with reviewing("--all") as review:
        [row] = review.change("p0", confirm("systems"))["rows"]
        review.change("p0", {"kind": "type", "key": "fields.role", "text": "new", "row": row["id"]})
        review.process.send_signal(signal.SIGINT)
        assert review.process.wait(60) == 0
    record = records()["p0"]
    assert (record["fields"]["systems"], record["doubts"]) == (
        [{"name": "Net0", "role": "new"}],
        {},
    )
