"""Nothing leaves unasked: stored settings are data, and only this user's word is consent."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import extractor
from tests.helpers import ROOT, papers, records, write, write_rows
from tests.scripted import Server, abstract, answer_to, asked, completion, fields_in
from tests.sheets import BOOK

SECRET = abstract(77)
RIVAL = ["add-column", "Rival", "What it beats", "--type", "name"]


@pytest.fixture
def become(monkeypatch, tmp_path):
    """Switches to a user who has a home folder and a key of their own, in their project."""

    def switch(user, project="survey"):
        home = tmp_path / user
        (home / project).mkdir(parents=True, exist_ok=True)
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(home))
        monkeypatch.setenv("EXTRACTOR_CONFIG", str(home / "config"))
        monkeypatch.setenv("EXTRACTOR_API_KEY", f"key-of-{user}")
        monkeypatch.chdir(home / project)

    return switch


@pytest.fixture
def received(cli, server, become):
    """Bo has Ann's project, and files of his own where she had hers."""
    become("ann")
    papers(1, "../notes/a.jsonl")
    write("../prompt.txt", "Ann's prompt")
    cli.ok("run", papers(2), "../notes", "--prompt", "../prompt.txt", *server.flags)
    Path("../paper").mkdir()
    cli.ok("export", "../paper/results.tex", "--save")
    cli.ok("export", "inside.md", "--save")
    become("bo")
    shutil.copytree("../../ann/survey", ".", dirs_exist_ok=True)
    write("../notes/mine.txt", SECRET)
    write("../prompt.txt", "Bo's prompt")
    Path("../paper").mkdir()
    server.requests.clear()
    server.keys.clear()


@pytest.mark.parametrize("command", ["refresh", "run", "run --model other"])
def test_a_received_project_does_what_is_safe_and_asks_once(cli, server, received, command):
    papers(3)
    ran = cli(*command.replace("run", "run papers.jsonl").split())
    assert ran.code == 1
    assert server.requests == []
    assert not Path("../paper/results.tex").exists()
    assert [record["status"] for record in records().values()] == ["ok", "ok", "pending"]
    assert "pending" in Path("inside.md").read_text(encoding="utf-8")
    stored = "".join(path.read_text("utf-8") for path in Path("extracted").glob("*.json*"))
    assert "Net77" not in stored
    assert "Bo's prompt" not in stored
    assert ran.err.count("extractor allow") == 1
    for wish in (server.url, "notes", "prompt.txt", "results.tex"):
        assert wish in ran.err


def test_allowing_once_is_enough(cli, server, received):
    assert server.url in cli.ok("allow").err
    assert "extractor allow" not in cli.ok("refresh").err
    assert [asked(body) for body in server.requests] == [SECRET]
    assert server.keys == {"Bearer key-of-bo"}
    assert "Net77" in Path("../paper/results.tex").read_text(encoding="utf-8")


def test_python_has_the_same(server, received):
    [problem] = extractor.refresh().problems
    assert "extractor allow" in problem
    assert len(extractor.allow()) == 4
    assert extractor.refresh().is_complete


def test_allowing_does_not_replace_a_file_of_the_users(cli, received):
    write("../paper/results.tex", "mine")
    cli.ok("allow")
    assert "extractor did not write it" in cli("refresh").err
    assert Path("../paper/results.tex").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize("command", [RIVAL, ["eval", "labels.jsonl"], ["run", "--batch"]])
def test_no_command_sends_to_a_stored_server(cli, server, received, command):
    labels = {"task": ["parsing"], "kind": ["method"]}
    write_rows("labels.jsonl", [{"abstract": SECRET, "labels": labels}])
    cli("run", papers(5), "--limit", 0)
    assert "extractor allow" in cli(*command).err
    assert server.requests == []


def test_with_nothing_to_send_or_read_nothing_is_asked(cli, server, become):
    become("ann")
    cli.ok("run", papers(2), *server.flags)
    become("bo")
    shutil.copytree("../../ann/survey", ".", dirs_exist_ok=True)
    assert "extractor allow" not in cli.ok("refresh").err


def test_naming_the_server_allows_it_and_nothing_else(cli, server, received):
    cli("run", papers(3), *server.flags)
    cli("refresh")
    assert [asked(body) for body in server.requests] == [abstract(2)]


def test_a_copy_does_not_write_the_originals_export(cli, server, become):
    become("ann")
    cli.ok("run", papers(2), *server.flags)
    cli.ok("export", "../table.tex", "--save")
    table = Path("../table.tex").read_bytes()
    become("ann", "survey-try")
    shutil.copytree("../survey", ".", dirs_exist_ok=True)
    assert "write " in cli("forget", "p0").err
    assert Path("../table.tex").read_bytes() == table

    become("ann")
    cli.ok("run", papers(3))
    assert Path("../table.tex").read_bytes() != table


def test_settings_that_change_in_place_are_no_consent(cli, server, become):
    become("ann")
    cli.ok("run", papers(1), *server.flags)
    with Server() as other:
        settings = json.loads(Path("extracted/settings.json").read_bytes())
        settings["inputs"].append({"source": str(Path(write("../mine.txt", SECRET)).resolve())})
        for number in (3, 2):  # a pull can bring an older format too
            changed = settings | {"base_url": other.url, "format": number}
            write("extracted/settings.json", json.dumps(changed))
            cli("run")
            cli("refresh")
        assert other.requests == []
    assert list(records()) == ["p0"]


def test_a_stored_lookup_is_no_consent(cli, server, become, monkeypatch):
    monkeypatch.setattr("extractor.pipeline.lookup.Lookup.run", lambda _: sent.append("titles"))
    sent = []
    become("ann")
    cli.ok("run", papers(1), "--lookup", *server.flags)
    become("bo")
    shutil.copytree("../../ann/survey", ".", dirs_exist_ok=True)
    write("mine.bib", "@article{a, title={An Unpublished Idea of Mine}}")
    assert "to arXiv and OpenAlex" in cli("run", "mine.bib").err
    assert sent == []
    cli.ok("allow")
    cli.ok("refresh")
    assert sent == ["titles"]


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs special rights there")
def test_links_out_of_a_received_project_are_not_followed(cli, server, become):
    become("ann")
    papers(1, "in/a.jsonl")
    cli.ok("run", "in", *server.flags)
    become("bo")
    shutil.copytree("../../ann/survey", ".", dirs_exist_ok=True)
    Path("in/b.txt").symlink_to(Path(write("../mine.txt", SECRET)).resolve())
    assert "follow the link" in cli("refresh", *server.flags).err
    assert list(records()) == ["p0"]

    shared = BOOK.rename("../shared.xlsx").resolve()
    BOOK.symlink_to(shared)
    before = shared.read_bytes()
    for command in (["forget", "p0"], ["run", papers(2)], ["merge", shared]):
        assert "follow the link" in cli(*command).err
    assert shared.read_bytes() == before
    cli.ok("allow")
    cli.ok("refresh")
    assert len(records()) == 2


@pytest.mark.parametrize("is_in_its_place", [True, False])
def test_a_workspace_of_the_last_release_goes_on_only_where_it_was_made(
    cli, server, become, is_in_its_place
):
    become("ann")
    shutil.copytree(ROOT / "tests/workspaces/format-2/general-column", ".", dirs_exist_ok=True)
    settings = json.loads(Path("extracted/settings.json").read_bytes())
    settings["base_url"] = server.url
    settings["inputs"].append({"source": str(Path(write("../mine.txt", SECRET)).resolve())})
    if is_in_its_place:
        settings["home"], settings["inputs"] = str(Path.cwd()), settings["inputs"][1:]
    write("extracted/settings.json", json.dumps(settings))
    for _ in range(2):
        assert ("extractor allow" in cli("refresh").err) != is_in_its_place
    assert server.keys == ({"Bearer key-of-ann"} if is_in_its_place else set())


def knows_rivals(body):
    known = answer_to(asked(body)) | {"rival": "OldNet"}
    return completion({name: known[name] for name in fields_in(body)})


def test_a_column_on_another_server_gets_only_the_key_that_is_named_for_it(
    cli, server, become, monkeypatch
):
    become("ann")
    monkeypatch.setenv("OTHER_KEY", "the-other-key")
    cli.ok("run", papers(1), *server.flags)
    with Server() as other:
        other.script = knows_rivals
        cli.ok(*RIVAL, *other.flags)
        cli.ok("run", papers(2))
        assert other.keys == {"Bearer none"}
        cli.ok("add-column", "Rival", "--key-variable", "OTHER_KEY")
        cli.ok("run", papers(3))
        assert other.keys == {"Bearer none", "Bearer the-other-key"}
    assert server.keys == {"Bearer key-of-ann"}


def test_a_columns_server_gets_no_key_as_the_main_one_of_a_received_project(cli, server, become):
    with Server() as other:
        other.script = knows_rivals
        become("ann")
        cli.ok("run", papers(1), *other.flags)
        become("bo", "own")
        cli.ok("run", papers(1), *server.flags)
        cli.ok(*RIVAL, *other.flags)
        become("bo")
        shutil.copytree("../../ann/survey", ".", dirs_exist_ok=True)
        assert "extractor allow" in cli("run", papers(2)).err
        assert "Bearer key-of-bo" not in other.keys


def test_a_dry_run_allows_nothing(cli, server, received):
    cli("run", papers(3), *server.flags, "--dry-run")
    cli("run", "papers.jsonl")
    assert server.requests == []


def test_export_replaces_a_file_that_it_never_wrote_only_when_told_to(cli, started):
    write("refs.bib", "@book{mine}")
    ran = cli("export", "refs.bib", "--save")
    assert ran.code == 2
    assert "--force" in ran.err
    cli.ok("refresh")
    assert Path("refs.bib").read_text(encoding="utf-8") == "@book{mine}"

    cli.ok("export", "refs.bib", "--force")
    [backup] = Path("extracted/backups").iterdir()
    assert backup.read_text(encoding="utf-8") == "@book{mine}"
    Path("extracted/.written.json").unlink()
    cli.ok("export", "refs.bib", "--where", "ID=p1")


def test_an_export_outside_goes_on_after_a_co_author_had_the_project(cli, server, received, become):
    cli.ok("allow")
    cli.ok("refresh")
    become("ann")
    shutil.copytree("../../bo/survey", ".", dirs_exist_ok=True)
    cli.ok("forget", "p0")
    assert "Net0" not in Path("../paper/results.tex").read_text(encoding="utf-8")


def test_a_copy_that_lacks_a_folder_does_not_write_into_the_originals(cli, server, become):
    become("ann")
    cli.ok("run", papers(2), *server.flags)
    cli.ok("export", write("out/t.md", ""), "--save", "--force")
    become("ann", "copy")
    shutil.copytree("../survey", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("out"))
    cli.ok("allow")
    cli.ok("forget", "p0")
    assert "Net0" in Path("../survey/out/t.md").read_text(encoding="utf-8")


def test_a_refused_run_keeps_the_earlier_model(cli, received):
    cli("run", "papers.jsonl", "--model", "typo")
    assert extractor.status().model != "typo"


def test_a_key_variable_that_is_not_set_is_named(cli, server, monkeypatch):
    monkeypatch.setenv("LAB_KEY", "the-labs-key")
    cli.ok("run", papers(1), *server.flags, "--key-variable", "LAB_KEY")
    monkeypatch.delenv("LAB_KEY")
    assert "the variable LAB_KEY, which is not set" in cli("run", papers(2)).err


def test_the_configuration_is_written_only_when_something_is_allowed(cli, started, monkeypatch):
    monkeypatch.setattr("extractor.workspace.consent.write_json", lambda *_: pytest.fail("written"))
    cli.ok("run", papers(5))
    cli.ok("forget", "p0")
