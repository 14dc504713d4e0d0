"""What the readers make of a record's fields, and of text that people lay out by hand."""

import json
import textwrap
import warnings
from types import SimpleNamespace
from unittest.mock import patch

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import extractor
from extractor.sources.headers import match_names
from tests.helpers import write, write_rows
from tests.samples import BOTH, TITLES, A, B
from tests.sheets import converted_by_libreoffice, needs_libreoffice


def read(name, text):
    return list(extractor.read(write(name, text)))


def one(**record):
    [paper] = extractor.read(write_rows("a.jsonl", [{"abstract": A} | record]))
    return paper


@pytest.mark.parametrize(
    ("header", "part"),
    [
        ("Published Year", "year"),
        ("prism:coverDate", "year"),
        ("Authors, Primary", "authors"),
        ("notes_abstract", "abstract"),
        ("Summary-摘要", "abstract"),
        ("Publication Title", "venue"),
        ("Abstract length", None),
        ("Author Keywords", None),
        ("Full Text", None),
        ("Page count", None),
        ("Study ID", None),
    ],
)
def test_a_header_is_matched_by_its_words(header, part):
    assert list(match_names([header], None)) == ([part] if part else [])


@pytest.mark.parametrize(
    "wrapped",
    [
        "Doi 10.5555/a(1)b",
        "{10.5555/a(1)b}",
        "(doi:10.5555/a(1)b).",
        "10.5555/a(1)b   LK - https://example.org",
        "https://doi-org.proxy.example.org/10.5555%2Fa(1)b?from=x",
    ],
)
def test_a_doi_is_found_in_what_wraps_it(wrapped):
    assert one(doi=wrapped).doi == "10.5555/a(1)b"


def test_only_a_link_to_a_doi_gives_one():
    assert one(url="https://example.org/doi/10.5555/ab/full").doi == "10.5555/ab"
    assert one(url="https://example.org/article/10.5555/ab/7431").doi == ""


@pytest.mark.parametrize(
    "text",
    ["[No abstract available]", "#N/A", "#VALUE!", "This letter does not have an abstract."],
)
def test_a_placeholder_is_no_abstract(text):
    assert one(title="T", abstract=text).abstract == ""


def test_a_short_abstract_about_abstracts_is_one():
    text = "We find no abstract reasoning in these models."
    assert one(abstract=text).abstract == text


def test_what_a_spreadsheet_does_to_ids_and_line_breaks():
    paper = one(arxiv_id=2301.1234, abstract="It_x000D_\nworks.")
    assert (paper.id, paper.arxiv, paper.abstract) == ("2301.12340", "2301.12340", "It works.")
    assert one(arxiv=704.001).arxiv == "0704.0010"


def test_a_title_that_starts_like_a_footer_is_a_paper():
    assert len(read("a.csv", "title,abstract\nTotal knee replacement,\nTotal: 1,")) == 1


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("We pro-\npose it.", "We propose it."),
        ("It is state-of-\nthe-art.", "It is state-of-the-art."),
        ("We use graph-\nbased GPT-\n4 maps.", "We use graph-based GPT-4 maps."),
        ("Both pre-\nand post-hoc.", "Both pre- and post-hoc."),
        ("A Tide-\nNet, or TideNet.", "A TideNet, or TideNet."),
        ("A sea-\nlane, or sea-lane.", "A sea-lane, or sea-lane."),
    ],
)
def test_words_split_at_line_ends(broken, whole):
    assert one(abstract=broken).abstract == whole
    assert [paper.abstract for paper in read("a.txt", f"{A} {broken}")] == [f"{A} {whole}"]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("layout", ["{}: {}", "{}\n{}", "### {}\n\n{}"])
def test_a_structured_abstract_is_one(layout, gap):
    parts = [("Background", A), ("Design, Setting, and Participants", B), ("Results", "It works.")]
    body = gap.join(layout.format(*part) for part in parts)
    papers = read("a.txt", "\n\n".join(f"Title: {title}\n\n{body}" for title in TITLES))
    whole = " ".join(f"{label}: {text}" for label, text in parts)
    assert [(paper.title, paper.abstract) for paper in papers] == [(t, whole) for t in TITLES]


def test_lists_of_titles_and_dois_are_papers_without_abstracts():
    titles = ["Mapping Rivers from Space", "Why tide tables are long"]
    papers = read("a.txt", f"1. {titles[0]}\n2. {titles[1]}\n\nhttps://doi.org/10.5555/a\n")
    assert [(p.title or p.doi, p.abstract) for p in papers] == [
        (name, "") for name in (*titles, "10.5555/a")
    ]


def test_a_title_as_wide_as_the_wrapped_abstract_under_it():
    title = "Mapping Rivers from Space, Quickly"
    [paper] = read("a.txt", f"{title}\n{textwrap.fill(B, len(title))}")
    assert (paper.title, paper.abstract) == (title, B)


def test_chinese_labels():
    papers = read("a.txt", "河流制图\n摘要：我们研究河流。\n关键词：河流\n\n" * 3)
    assert [paper.title for paper in papers] == ["河流制图"] * 3


def test_lines_of_an_abstract_that_start_like_tags():
    text = "TY  - JOUR\nAB  - Of cells,\nER - positive ones, says\nAI - a model.\nPY  - 2024\nER  -"
    [paper] = read("a.ris", text)
    assert (paper.abstract, paper.year) == (
        "Of cells, ER - positive ones, says AI - a model.",
        2024,
    )


def test_a_medline_doi_that_is_only_in_lid():
    [paper] = read("a.nbib", "PMID- 1\nTI  - T\nLID - 10.5555/a [doi]\nAID - S12 [pii]")
    assert paper.doi == "10.5555/a"


def test_bibtex_organisations_joined_values_and_crossref():
    paper, _ = read(
        "a.bib",
        '@inproceedings{a, author={{Roe and Poe Ltd} and Doe, J. and others}, title="a" # " b",\n'
        " crossref={maps}}\n@proceedings{maps, title={Maps}, year=2024}",
    )
    assert paper.authors == ["Roe and Poe Ltd", "Doe, J."]
    assert (paper.title, paper.year, paper.venue) == ("a b", 2024, "Maps")


def test_pubmed_sections_and_the_dois_of_cited_works():
    [paper] = read(
        "a.xml",
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><Abstract>"
        '<AbstractText Label="AIM">Count.</AbstractText>'
        "<AbstractText>10<sup>3</sup>.</AbstractText>"
        "</Abstract></Article></MedlineCitation><PubmedData><ReferenceList><Reference>"
        '<ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList>'
        "</Reference></ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>",
    )
    assert (paper.id, paper.abstract, paper.doi) == ("1", "AIM: Count. 10^3.", "")


@pytest.mark.parametrize("value", [[A, B], {"abstracts": [A, B]}])
def test_a_json_list_of_texts(value):
    assert [paper.abstract for paper in read("a.json", json.dumps(value))] == [A, B]


@pytest.mark.parametrize("stamp", [1_715_000_000_000, 1_715_000_000, 1_715_000_000.5])
def test_an_openreview_date_in_milliseconds_or_seconds(stamp):
    assert one(content={"title": "T"}, pdate=stamp).year == 2024


@pytest.mark.parametrize("space", ["", "\n  "])
@pytest.mark.parametrize("ending", ["},]}", "}],}", ",}]}", ",},],}"])
def test_trailing_commas_in_json_lose_no_paper_and_change_no_text(ending, space):
    texts = [A, 'It holds "[0, ]" and {1,}.']
    whole = json.dumps({"papers": [{"abstract": text} for text in texts]})
    edited = whole.removesuffix("}]}") + ending.replace(",", f",{space}")
    assert [paper.abstract for paper in read("a.json", edited)] == texts


def test_every_list_of_papers_in_a_json_object():
    value = {"first": [{"abstract": A}], "second": [{"abstract": B}, {"title": "T"}]}
    assert [paper.abstract for paper in read("a.json", json.dumps(value))] == [A, B, ""]


def test_a_file_whose_path_looks_like_an_arxiv_link():
    assert len(read("mirror/arxiv.org/abs/2501.01234", A)) == 1


@needs_libreoffice
@pytest.mark.parametrize("ending", ["xls", "ods"])
@pytest.mark.filterwarnings("error")
def test_other_kinds_of_workbook_even_if_the_library_deprecates_a_call(ending, monkeypatch):
    def deprecated(file, original=CalamineWorkbook.from_filelike):
        warnings.warn("going away", DeprecationWarning, stacklevel=2)  # noqa: TID251
        return original(file)

    stand_in = SimpleNamespace(from_filelike=deprecated)
    monkeypatch.setattr("python_calamine.CalamineWorkbook", stand_in)
    book = openpyxl.Workbook()
    for row in (["Title", "Abstract", "Stars"], *([*paper, 4] for paper in BOTH)):
        book.active.append(row)
    book.save("a.xlsx")
    papers = list(extractor.read(converted_by_libreoffice("a.xlsx", ending)))
    assert [(paper.title, paper.abstract) for paper in papers] == BOTH
    assert repr(papers[0].extra) == "{'Stars': 4}"


def test_accents_escapes_and_odd_keys_in_bibtex():
    [paper] = read(
        "a.txt",
        r"""@article{
        m{\"o}we 21,
        author = {Mar{\'{\i}}n Lag and Garc{\'\i}a, Ola},
        journal = {ArXiv}, volume = {abs/2101.01234},
        abstract = {It is 3.2\${\textbackslash}times\$ faster,
        or 2{\$}$\backslash$times{\$} in 9\%.}}""",
    )
    assert (paper.authors, paper.arxiv) == (["Marín Lag", "García, Ola"], "2101.01234")
    assert paper.abstract == r"It is 3.2$\times$ faster, or 2$\times$ in 9\%."


def test_undoing_an_exporters_escapes_makes_no_answer_due(cli, server):
    write(
        "a.bib",
        r"@misc{a, abstract={We propose Net1, which is 3\${\textbackslash}times\$ as fast.}}",
    )
    with patch("extractor.sources.bibtex.without_exporters_escapes", str):
        cli.ok("run", "a.bib", *server.flags)
    for _ in range(2):
        cli.ok("run", "a.bib")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "table",
    [
        'Name,Abstract,Authors,Publication\nTides,{},"Ann Roe\nBo Li",Letters',
        "display_name,abstract,authorships.author.display_name,primary_location.source.display_name"
        "\nTides,{},Ann Roe|Bo Li,Letters",
    ],
)
def test_other_names_for_a_tables_columns(table):
    [paper] = read("a.csv", table.format(f'"{A}"'))
    assert (paper.title, paper.authors, paper.venue) == ("Tides", ["Ann Roe", "Bo Li"], "Letters")


EDITOR = {"creatorType": "editor", "name": "Ed"}
DETAILS = {"title": "Tides", "authors": [{"name": "Ann Roe"}], "doi": "10.5555/a"}


@pytest.mark.parametrize(
    "record",
    [
        {"title": "Tides", "summary": A, "paper": DETAILS},
        {
            "title_s": ["Tides"],
            "abstract_s": [A],
            "authFullName_s": ["Ann Roe"],
            "doiId_s": "10.5555/a",
        },
        {
            "title": "Tides",
            "abstract": A,
            "author": ["Ann Roe"],
            "identifier": [{"type": "DOI", "id": "10.5555/a"}],
        },
        {
            "title": "Tides",
            "abstractNote": A,
            "creators": [EDITOR, {"name": "Ann Roe"}],
            "DOI": "10.5555/a",
        },
    ],
)
def test_details_wherever_a_service_keeps_them(record):
    [paper] = read("a.json", json.dumps({"response": {"docs": [record]}}))
    assert (paper.title, paper.abstract) == ("Tides", A)
    assert (paper.authors, paper.doi) == (["Ann Roe"], "10.5555/a")


def test_a_status_or_a_name_under_the_key_text_is_no_paper():
    hit = {"info": {"title": "Tides", "authors": {"author": [{"text": "Ann Roe 0002"}]}}}
    file = write(
        "a.json", json.dumps({"result": {"status": {"text": "OK"}, "hits": {"hit": [hit]}}})
    )
    with pytest.raises(extractor.ExtractorError, match="--column none"):
        list(extractor.read(file))
    [paper] = extractor.read(file, extractor.Options(column="none"))
    assert (paper.title, paper.authors) == ("Tides", ["Ann Roe"])


def test_zotero_rdf_is_refused_by_name():
    with pytest.raises(extractor.ExtractorError, match="Zotero RDF"):
        read("a.rdf", "<RDF><Article><itemType>journalArticle</itemType></Article></RDF>")


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_an_indented_second_paragraph_belongs_to_its_abstract(gap):
    title = "Mapping Rivers from the Air"
    [paper] = read("a.txt", f"{title}\n\n{A}{gap}    {B}\n")
    assert (paper.title, paper.abstract) == (title, f"{A} {B}")
    assert len(read("b.txt", f"Tides\n\n    {A}\n\n    {B}\n")) == 2
