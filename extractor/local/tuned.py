"""What the tuned model and its training must agree on."""

import json
from typing import Any

from extractor.files.shipped import PACKAGE
from extractor.schema.builtin import PaperFields

BASE_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
BASE_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
ADAPTER = PACKAGE / "local" / "adapter.npz"

CHOICES = {"kind", "role", "direction"}


def answer_text(answer: PaperFields, abstract: str) -> str:
    """The reply that the model is taught: compact JSON, in the schema's order.

    A copied value keeps the space that precedes it in the abstract. It then has the same
    tokens in both places, which a small model copies more reliably. Validation strips it.
    """

    def as_copied(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: v if key in CHOICES else as_copied(v) for key, v in value.items()}
        if isinstance(value, list):
            return [as_copied(item) for item in value]
        if value and value[0].isalpha() and f" {value}" in abstract:
            return f" {value}"
        return value

    return json.dumps(as_copied(answer.model_dump()), ensure_ascii=False, separators=(",", ":"))
