"""The manual's examples run, and nothing is missing from it."""

import asyncio
import re
import shlex
import shutil

import pytest
import typer

import extractor
from extractor.cli.app import app
from extractor.tables.aliases import Aliases
from extractor.tables.metrics import metric_called
from tests.helpers import ROOT, write
from tests.scripted import MODEL, abstract, answer_to, asked, completion
from tests.sheets import editing

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
COMMANDS = typer.main.get_command(app).commands
# These need more than the scripted server has, and have tests of their own; here they are parsed.
NEEDS_MORE = ("arxiv", "openalex", "--batch", "--engine", "local:", "extractor eval", "review")


def blocks(language, text=MANUAL):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def as_in_the_manual(server, monkeypatch):
    def script(body):
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        known = answer_to(asked(body))
        blank = {key: [] if spec.get("type") == "array" else None for key, spec in keys.items()}
        return completion({key: known.get(key, blank[key]) for key in keys})

    server.script = script
    monkeypatch.setenv("EXTRACTOR_MODEL", MODEL)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    write("library.bib", f"@article{{roe2026, title={{Rows}}, abstract={{{abstract(1)}}}}}")
    write("papers/a.txt", abstract(2))
    write("fields.yaml", blocks("yaml")[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_on_a_page_run(cli, as_in_the_manual, page):
    lines = "".join(blocks("sh", page.read_text(encoding="utf-8"))).splitlines()
    assert cli("run", "library.bib").code == 0
    with editing() as table:
        table["roe2026", "Method"] = "Mine"
        table["roe2026", "Family"] = "Agents"
    for name in ("ann.xlsx", "ben.xlsx"):
        shutil.copy("extracted/papers.xlsx", name)
    for line in (line for line in lines if line.startswith("extractor ")):
        name, *arguments = shlex.split(line, comments=True)[1:]
        COMMANDS[name].make_context(name, list(arguments))
        if not any(word in line for word in NEEDS_MORE):
            assert cli(name, *arguments).code == 0, line


@pytest.mark.parametrize("code", blocks("python"), ids=range(len(blocks("python"))))
def test_python_examples_run_in_a_script_and_in_a_running_loop(as_in_the_manual, capsys, code):
    async def notebook():
        exec(code, {})

    exec(code, {})
    assert capsys.readouterr().out
    asyncio.run(notebook())
    assert capsys.readouterr().out


def test_the_readme_example_prints_what_it_says_with_the_embedded_model(capsys, tuned_weights):
    [code] = blocks("python", PAGES[0].read_text(encoding="utf-8"))
    exec(code, {})
    assert capsys.readouterr().out == code.rpartition("# ")[2]


def test_the_alias_example():
    aliases = Aliases("".join(blocks("ini")))
    assert aliases.shown("tasks", "LLM quantisation") == "quantization"
    assert metric_called("drift score", aliases).is_lower_better


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented(name):
    assert f"`extractor {name}" in MANUAL
    for parameter in COMMANDS[name].params:
        for flag in parameter.opts + parameter.secondary_opts:
            assert not flag.startswith("-") or re.search(rf"`{flag}[ `]", MANUAL), flag


def test_every_variable_and_public_name_is_documented():
    source = "".join(p.read_text(encoding="utf-8") for p in (ROOT / "extractor").rglob("*.py"))
    for name in (*re.findall(r'environ\.get\("(\w+)', source), *extractor.__all__):
        assert re.search(rf"`(await )?{name}\b", MANUAL), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere_and_every_page_is_listed(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-").replace("'", "") for heading in headings]
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text(encoding="utf-8")
