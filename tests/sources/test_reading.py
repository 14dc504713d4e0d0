import gzip
import io
import json
import sys
import textwrap
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import extractor
from extractor import ExtractorError, Paper
from extractor.sources.common import Input, Notice
from extractor.sources.formats import read_file
from tests.helpers import ROOT, write, write_rows
from tests.samples import BOTH, SAMPLES, A, B


def found(name, **options):
    papers = extractor.read(name, extractor.Options(**options))
    return [(paper.title, paper.abstract) for paper in papers]


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "")
    return content.getvalue()


SAVED_AS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 unmarked": lambda text: text.encode("utf-16-le"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "gbk": lambda text: text.encode("gbk"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "padded": lambda text: f"\n\n{text}\n\n\n".encode(),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_however_it_was_saved_or_named(name):
    for way, save in SAVED_AS.items():
        assert found(write(name, save(SAMPLES[name]))) == BOTH, way
    assert found(write("download", SAMPLES[name])) == BOTH


def test_a_workbook_with_title_rows_and_columns_of_its_own():
    book = openpyxl.Workbook()
    for row in (["Reading list"], [], ["No", "Title", "Gist", "Stars"], [1, "T", A, 4]):
        book.active.append(row)
    book.save("own.xlsx")
    with pytest.raises(ExtractorError, match=r"own.xlsx: no abstract column.*Gist.*--column"):
        found("own.xlsx")
    [paper] = extractor.read("own.xlsx", extractor.Options(column="gist"))
    assert (paper.abstract, paper.extra) == (A, {"No": 1, "Stars": 4})


def test_details_are_kept():
    text = (
        "TY  - JOUR\nAU  - Roe, A.\nAU  - Poe, B.\nPY  - 2024///\nT2  - Maps\n"
        f"DO  - https://doi.org/10.48550/arXiv.2401.10000\nAB  - {A}"
    )
    [paper] = extractor.read(write("a.ris", text))
    assert (paper.authors, paper.year, paper.venue) == (["Roe, A.", "Poe, B."], 2024, "Maps")
    assert (paper.id, paper.url) == ("2401.10000", "https://arxiv.org/abs/2401.10000")


@pytest.mark.parametrize(
    "body",
    [f"{A}\n\n{B}", f"{A}\n{B}", f"{textwrap.fill(A, 40)}\n\n{textwrap.fill(B, 40)}"],
    ids=["paragraphs", "one a line", "wrapped"],
)
@pytest.mark.parametrize("heading", ["ICLR 2025 论文列表", "# Reading list"])
def test_a_heading_is_the_collection(heading, body):
    papers = list(extractor.read(write("a.txt", f"{heading}\n\n{body}\n")))
    assert [(p.title, p.abstract) for p in papers] == [("", A), ("", B)]
    assert {paper.collection for paper in papers} == {heading.lstrip("# ")}


@pytest.mark.parametrize("name", ["refs.ris", "refs.nbib", "wos.txt", "notes.md"])
def test_hard_spaces(name):
    assert found(write(name, SAMPLES[name].replace(" ", "\xa0"))) == BOTH


def test_wrapped_prose_is_no_table():
    text = "We test a model, as others do,\non image, text, and audio data\nin turn, twice, well."
    assert found(write("a.txt", text)) == [("", text.replace("\n", " "))]


def test_bibtex_names():
    text = r"@misc{a, author={Fran{\c{c}}ois, {\v{S}}. AND M{\"u}ller, B.}, abstract={It works.}}"
    assert next(extractor.read(write("a.bib", text))).authors == ["François, Š.", "Müller, B."]


def test_markup_that_is_content_stays():
    text = r"If a<b and c>d, <think> and $x^{{2}}$ {% stay %} &amp; <i>this</i> goes."
    expected = r"If a<b and c>d, <think> and $x^{{2}}$ {% stay %} & this goes."
    assert found(write_rows("a.jsonl", [{"abstract": text}])) == [("", expected)]


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("a.jsonl", f'{{"abstract": "{A}"}}\n{{"abstract": "cut\n{{"abstract": "{B}"}}', "line 2"),
        ("a.jsonl", f'{{"abstract": "{A}"}}\n{{"abstract": 7}}\n{{"abstract": "{B}"}}', "line 2"),
        ("a.json", f'[\n {{"abstract": "{A}"}},\n {{oops}},\n {{"abstract": "{B}"}}\n]', "line 3"),
        ("a.csv", f'id,abstract\n1,"{A}"\n2,"never closed\n3,"{B}"', "line 3"),
        ("a.csv", f'id,abstract\n1,"{A}"\n2,one, two\n3,"{B}"', "line 3"),
        (
            "a.bib",
            f"@misc{{a,abstract={{{A}}}}}\n@misc{{b,x={{\n@misc{{c,abstract={{{B}}}}}",
            "line 2",
        ),
        (
            "a.bib",
            f"@misc{{a,abstract={{{A}}}}}\n@misc{{b,title={{T}} abstract={{Lost.}}}}\n"
            f"@misc{{c,abstract={{{B}}}}}",
            "line 2",
        ),
        ("a.txt", f"{A}\n\n{'Long. ' * 20_000}\n\n{B}", "line 3"),
        ("a.jsonl", f'{{"abstract":"{A}"}}\n{{"a":{"[" * 9999}\n{{"abstract":"{B}"}}', "line 2"),
    ],
    ids=range(9),
)
def test_one_bad_record_is_named_and_costs_no_other(cli, name, text, place):
    ran = cli("read", write(name, text))
    assert [json.loads(line)["abstract"] for line in ran.out.splitlines()] == [A, B]
    assert ran.code == 1
    assert f"{name}: {place}: " in ran.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7", "a damaged PDF"),
        (rb"{\rtf1 Hello.}", "plain text"),
        (b"PK\x03\x04broken", "damaged workbook"),
        (gzip.compress(A.encode())[:-12], "damaged gzip"),
        (b'<!DOCTYPE feed [<!ENTITY a "b">]><feed>&a;</feed>', "entities"),
        (b"<feed>" + b"<a>" * 200, "nested"),
        (b'{"name": "settings"}', "no record has the key 'abstract'"),
        (b"PAR1\0\0", "Parquet"),
        (zipped("word/document.xml"), "Word"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "Word"),
        (b"\xd0\xcf\x11\xe0broken", "damaged workbook"),
        (b"<mods>\n<abstract>It works.</abstract></mods>", "RIS or CSV"),
        (b"7. Maps. 2024.\n\nRivers.\n\nThey flow.\n\nPMID: 1\n", "PubMed"),
        (b"Rivers\n\nHeld by: X\n\nAbstract: They flow.\n\n" * 2, "RIS or CSV"),
        (b"Accession\n 1\nTitle\n Rivers\nShelf\n A\nMedium\n Print.\n" * 2, "RIS or CSV"),
        (b'A. Roe, "Rivers," vol. 2, 2024.\nAbstract: They flow.\n\n' * 2, "RIS or CSV"),
        (b"<1>\nTitle\n  Rivers\nAbstract\n  They flow.", "RIS or CSV"),
        (b"## Rivers\n### Abstract\nThey flow.\n### Notes\nGood.\n" * 2, "labelled fields"),
        (b"Roe, A. (2024). Rivers. Maps, 12(3), 1-9.\n" * 2, "list of references"),
        (b"1\tRivers\tThey flow.\n2\tTides\tThey turn.", "header row"),
        (b"12.5 13.1\n14.0 9.2\n", "neither abstracts nor a known format"),
    ],
    ids=range(22),
)
def test_refusals_name_the_file_and_the_cause(cli, content, cause):
    ran = cli("read", write("input", content))
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert "input: " in ran.err
    assert cause in ran.err


def test_bad_records_far_into_a_json_file_are_named_by_their_lines(cli):
    text = f'{{"abstract": "{A}"}}\n{" " * 1_000_000}\n{{oops\n{{oops\n{{"abstract": "{B}"}}'
    ran = cli("read", write("a.jsonl", text))
    assert [json.loads(line)["abstract"] for line in ran.out.splitlines()] == [A, B]
    assert "line 3: " in ran.err
    assert "line 4: " in ran.err


def test_an_archive_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr("extractor.files.limits.ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(ExtractorError, match="unpacks"):
        found(write("a.gz", gzip.compress(b" " * 1_000_000)))


@pytest.mark.parametrize("name", ["refs.ris", "lines.jsonl"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_joined_files_with_a_byte_order_mark_each(name, line_end):
    content = f"{SAMPLES[name]}\n".replace("\n", line_end).encode("utf-8-sig")
    assert found(write(name, content * 2)) == BOTH * 2


def test_a_folder_skips_what_is_no_paper_list_and_any_workspace(cli, server):
    write("in/deep/a.ris", SAMPLES["refs.ris"])
    write("in/README.md", "This folder holds my papers. Enjoy.")
    write("in/plot.png", b"\x89PNG\0\0\0\0\0\0")
    for _ in range(2):
        ran = cli("run", "in", "-w", "in/out", *server.flags)
        assert (ran.code, ran.err.count("skipped"), len(server.requests)) == (0, 2, 2)
    assert "never read as input" in cli("run", "in/out/papers.csv", "-w", "in/out").err


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAMPLES["own.csv"].encode())))
    assert found("-") == BOTH


def test_the_seeds():
    papers = list(extractor.read(ROOT / "seeds" / "starter.txt"))
    assert len(papers) == 8
    assert all("Invented" in paper.collection and not paper.title for paper in papers)


splinters = st.binary(max_size=6) | st.sampled_from(
    [b'"', b"{", b"}", b"[", b"\n", b",", b"<", b"null", b"@a{", b"\\", b"\0", b"#", b"[[1]]"]
)


@pytest.mark.parametrize("name", SAMPLES)
@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 30), splinters), max_size=4))
def test_no_damage_ends_in_a_traceback(name, damage):
    content = bytearray(SAMPLES[name].encode())
    for place, length, splinter in damage:
        start = place * len(content) // 1000
        content[start : start + length] = splinter
    with suppress(ExtractorError):
        items = list(read_file(bytes(content), name, Input(name), in_folder=False))
        assert all(isinstance(item, Paper | Notice) for item in items)


KEYS = (
    "abstract title authors content versions externalIds abstract_inverted_index data venue cdate"
)
json_values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=8,
)


@given(json_values)
def test_no_shape_of_json_ends_in_a_traceback(value):
    content = f'{json.dumps(value)}\n{{"abstract": "{A}"}}'.encode()
    assert list(read_file(content, "a.jsonl", Input("a.jsonl"), False))[-1].abstract == A


def test_openalex_word_positions_saved_as_text():
    quoted = json.loads(SAMPLES["alex.json"], parse_int=str)
    assert found(write("alex.json", json.dumps(quoted))) == BOTH


def test_a_guessed_encoding_is_named_and_utf_is_not(cli):
    assert "guessed as cp1252" in cli.ok("read", write("a.txt", A.encode("cp1252"))).err
    assert cli.ok("read", write("a.txt", A.encode("utf-16"))).err == ""
    assert cli.ok("read", write("a.txt", b"It works.")).err == ""


@pytest.mark.parametrize("formula", ["O(nε)", "λ≤3", "O(√n/ε²)", "5 μm", "2×", "τ²"])
def test_utf8_with_a_formula_is_not_taken_for_another_encoding(formula):
    text = f"We prove a bound of {formula} for the method, and test it on three benchmarks."
    assert found(write("a.txt", text)) == [("", text)]


def test_encoding_overrides_the_guess_and_is_remembered(cli, server):
    text = "Мы изучаем реки. It works."
    cli.ok("run", write("a.txt", text.encode("cp1251")), "--encoding", "cp1251", *server.flags)
    assert "guessed" not in cli.ok("refresh").err
    assert [record["abstract"] for record in extractor.load_records()] == [text]
    assert "not in the encoding" in cli("read", "a.txt", "--encoding", "utf-8").err
    assert "no encoding 'rot13'" in cli("read", "a.txt", "--encoding", "rot13").err
