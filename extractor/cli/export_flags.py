"""The flags of export."""

from typing import Annotated

from extractor.cli.flags import flag

Table = Annotated[str, flag("papers, results, benchmarks or matrix.", "NAME")]
Format = Annotated[str | None, flag("csv, jsonl, md, tex, bib or ris.", "NAME", "--format")]
Columns = Annotated[str | None, flag("With commas between; * for the usual ones.", "A,B")]
Sort = Annotated[list[str] | None, flag("Rising, or falling with COLUMN:desc.", "COLUMN")]
GroupBy = Annotated[str | None, flag("Put rows with one value together.", "COLUMN")]

Task = Annotated[list[str] | None, flag("Papers with these words in the task.", "WORDS")]
Benchmark = Annotated[list[str] | None, flag("Papers on this benchmark.", "NAME")]
Collection = Annotated[list[str] | None, flag("Papers in this collection.", "TEXT")]
Search = Annotated[list[str] | None, flag("Papers with these in the title or abstract.", "WORDS")]
Since = Annotated[str | None, flag("Papers added on or after this day.", "DATE")]
Where = Annotated[
    list[str] | None, flag("Also with !=, >=, <=, or ~ for contains.", "COLUMN=VALUE")
]
Doubtful = Annotated[bool, flag("Papers and figures that are in doubt.", None, "--doubtful")]
NoFindings = Annotated[bool, flag("No figures about other models.", None, "--no-findings")]

Float = Annotated[bool, flag("LaTeX: only a table, for \\input.", None, "--float")]
Caption = Annotated[str | None, flag("LaTeX: its caption.", "TEXT")]
Label = Annotated[str | None, flag("LaTeX: its label.", "NAME")]
Cite = Annotated[bool, flag("Cite the paper after each method.", None, "--cite")]
MadeKeys = Annotated[
    bool, flag("References: only those that your .bib lacks.", None, "--made-keys")
]
Save = Annotated[bool, flag("Write it again after every run and refresh.", None, "--save")]
Force = Annotated[bool, flag("Replace a file that extractor did not write.", None, "--force")]
