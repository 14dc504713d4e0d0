"""The same two invented papers, in each format that can be read."""

import json

A = "We propose Café-Net for river maps, and test it. It cuts errors by 12% on DeltaSet."
B = "Tide tables are long; “reading” them is slow. We study why, across nine old models."
TITLES = ["Mapping Rivers", "Reading Tide Tables"]
BOTH = list(zip(TITLES, (A, B), strict=True))


def _each(template, separator="\n"):
    return separator.join(template.format(n=n, t=t, a=a) for n, (t, a) in enumerate(BOTH, start=1))


def _inverted(text):
    words = text.split()
    return {word: [n for n, other in enumerate(words) if other == word] for word in words}


def _json(make, wrapper=None):
    items = [make(title, text) for title, text in BOTH]
    return json.dumps({wrapper: items} if wrapper else items, indent=2, ensure_ascii=False)


def atom(entries, total):
    return (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/">'
        f"<title>Query</title><o:totalResults>{total}</o:totalResults>{entries}</feed>"
    )


SAMPLES = {
    "own.csv": "Title,Abstract,Year\n" + _each('{t},"{a}",2024'),
    "semicolons.csv": "My list;;\n\nTITLE;ABSTRACT;YEAR\n;;\n" + _each('{t};"{a}";2024'),
    "ieee.csv": "Document Title,Publication Year,Abstract,IEEE Terms\n" + _each('{t},2024,"{a}",x'),
    "wos.tsv": "PT\tTI\tID\tAB\tPY\tUT\n" + _each("J\t{t}\tKEYWORD\t{a}\t2024\tWOS:{n}\t"),
    "refs.bib": '@string{j = "Maps"}\n'
    + _each(
        "@article{{k{n},\n title = {{{{{t}}}}},\n journal = j,\n"
        " keywords = {{image, text, audio}},\n abstract = {{{a}}}\n}}"
    ),
    "refs.ris": _each("TY  - JOUR\nTI  - {t}\nAB  - {a}\nER  - \n"),
    "refs.nbib": _each("PMID- {n}\nTI  - {t}\nAB  - \n      {a}\n"),
    "wos.txt": "FN Web of Science\nVR 1.0\n" + _each("PT J\nTI {t}\nAB {a}\nER\n") + "\nEF",
    "refs.enw": _each("%0 Journal Article\n%T {t}\n%X {a}\n"),
    "lines.jsonl": _each('{{"title": "{t}", "abstract": "<jats:p>{a}</jats:p>"}}'),
    "csl.json": _json(lambda t, a: {"title": t, "abstract": a, "issued": {"date-parts": [[2024]]}}),
    "review1.json": _json(lambda t, a: {"content": {"title": t, "abstract": a}}, "notes"),
    "review2.json": _json(
        lambda t, a: {"content": {"title": {"value": t}, "abstract": {"value": a}}}, "notes"
    ),
    "alex.json": _json(
        lambda t, a: {"title": t, "abstract_inverted_index": _inverted(a)}, "results"
    ),
    "scholar.json": _json(lambda t, a: {"paperId": t[:4], "title": t, "abstract": a}, "data"),
    "feed.xml": atom(
        _each("<entry><id>2401.0000{n}v2</id><title>{t}</title><summary>{a}</summary></entry>"), 2
    ),
    "rss.xml": "<rss><channel>"
    + _each(
        "<item><title>{t}</title>"
        "<description>arXiv:2401.0000{n}v1 Announce Type: new\nAbstract: {a}</description></item>"
    )
    + "</channel></rss>",
    "acl.xml": "<collection><volume>"
    + _each("<paper><title><fixed-case>{t}</fixed-case></title><abstract>{a}</abstract></paper>")
    + "</volume></collection>",
    "pubmed.xml": "<PubmedArticleSet>"
    + _each(
        "<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><ArticleTitle>{t}</ArticleTitle>"
        "<Abstract><AbstractText>{a}</AbstractText></Abstract></Article></MedlineCitation>"
        "</PubmedArticle>"
    )
    + "</PubmedArticleSet>",
    "endnote.xml": '<?xml version="1.0"?><xml><records>'
    + _each(
        "<record><titles><title><style>{t}</style></title></titles><abstract>{a}</abstract></record>"
    )
    + "</records></xml>",
    "typeless.ris": _each("TI  - {t}\nAB  - \nN2  - {a}\nER  - \n"),
    "sorted.ris": _each("AB  - {a}\nTI  - {t}\nTY  - JOUR\nER  - \nNL  - Maps\n\nSee: page {n}\n"),
    "cochrane.txt": _each("Record #{n} of 2\nID: CN-{n}\nTI: {t}\nAB: {a}\n"),
    "refworks.txt": _each("RT Journal Article\nT1 {t}\nAB {a}\n"),
    "worded.csv": "Title Screening,Title Primary,Summary,Abstract (English)\n"
    + _each('yes,{t},Looks good.,"{a}"'),
    "footer.csv": "Title,Abstract,Stars\n" + _each('{t},"{a}",2') + "\nTotal,,4\n```",
    "table.md": "| Title | Abstract |\n| --- | --- |\n" + _each("| {t} | {a} |"),
    "keyless.bib": _each('@misc{{\n title = "" # {{{t}}},\n abstract = {{{{{a}}}}}\n}}'),
    "deep.json": json.dumps(
        {"title": "Hits", "facets": [{"title": "Years"}]}
        | {"reply": {"hits": [{"doc": {"dc:title": t, "dc:description": a}} for t, a in BOTH]}}
    ),
    "by_id.json": json.dumps({t[:3]: {"Title": t, "Abstract": a, "results": []} for t, a in BOTH}),
    "by_column.json": json.dumps({"title": {0: TITLES[0], 1: TITLES[1]}, "abstract": {0: A, 1: B}}),
    "authors.txt": _each("{t}\n\nAnn Roe, Ben van Poe\n\n{a}", "\n\n"),
    "titles.txt": _each("{t}\n{a}", "\n\n"),
    "bylines.txt": _each("{t}\nA. Roe, B. Poe\n{a}\n\nKeywords: maps", "\n\n"),
    "keyed.txt": _each("Title: {t}\nAuthors: A. Roe\nYear: 2024\nAbstract: {a}", "\n\n"),
    "linked.md": _each("## {t}\n\nhttps://example.org/{n}\n\n{a}", "\n\n"),
    "spaced.txt": _each("{t}\n\n{a}", "\n\n"),
    "notes.md": "# My list\n\n" + _each("## {t}\n\n**Abstract:** {a}", "\n\n---\n\n"),
}
