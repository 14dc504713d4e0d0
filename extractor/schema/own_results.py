"""What a hosted model is asked about a paper's tables: addresses and names, and no number."""

from pydantic import Field

from extractor.schema.builtin import Fields
from extractor.schema.tree import Schema


class OwnLine(Fields):
    address: str = Field(description="Such as R7; or such as C4, where methods are columns")
    setting: str | None = Field(
        description="What tells it from the paper's other own rows, in the table's words: "
        "variant, base model or budget, also from its group's heading; null if there is nothing"
    )


class Measure(Fields):
    address: str = Field(description="Such as C3; or such as R2, where methods are columns")
    benchmark: str = Field(description="From the header, the caption or the text")
    metric: str | None = Field(description="null if it is not stated")
    setting: str | None = Field(
        description="A base model or budget that only this column has; usually null"
    )


class TableResults(Fields):
    grid: str = Field(description="Such as G2")
    own: list[OwnLine] = Field(description="The paper's own method")
    measures: list[Measure] = Field(description="The scores that these have")


class OwnResults(Fields):
    own_results: list[TableResults] = Field(description="Empty if no table has any")


OWN_RESULTS = Schema(OwnResults)
