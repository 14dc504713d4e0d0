"""Teach the small model from labelled abstracts or a workspace's records.jsonl.

Run the same command again to resume. See docs/training.md.
"""

import argparse
import hashlib
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from pydantic import ValidationError
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

from extractor.errors import ExtractorError
from extractor.evaluation.labels import answer_from_labels, json_rows, read_labelled
from extractor.files.shipped import shipped_prompt
from extractor.local.tuned import BASE_REPO, BASE_REVISION, answer_text
from extractor.schema.builtin import PaperFields
from extractor.schema.prompt import messages

RANK, ALPHA = 16, 32
BATCH = 8
WARM_UP_STEPS = 20
SAVE_EVERY_STEPS = 20
MAX_TOKENS = 1536
# Few abstracts name a baseline, so an unweighted model learns to answer "none" every time.
BASELINE_WEIGHT = 2.0
# Learning to predict the abstract too teaches the field's language, which the answers barely do.
ABSTRACT_WEIGHT = 0.2
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@dataclass
class Example:
    tokens: list[int]
    weights: list[float]  # how much each token counts in the loss


def read_answers(path: Path) -> Iterator[tuple[str, PaperFields]]:
    """From labels, or from records: those are grounded already, and hold the user's edits."""
    rows = [row for _, row in json_rows(path)]
    if not any(isinstance(row, dict) and "status" in row for row in rows):
        yield from ((row.abstract, answer_from_labels(row.labels)) for row in read_labelled(path))
        return
    for record in rows:
        # A figure cell that was typed over is free text, which the model must not learn.
        is_typed = {"reported_gains", "reported_scores"} & set(record.get("corrected", ()))
        if record["status"] == "ok" and not is_typed:
            with suppress(ValidationError):  # another schema's, or a kind of the user's own
                yield record["abstract"], PaperFields.model_validate(record["fields"])


def read_examples(path: Path, tokenizer: Any) -> list[Example]:
    examples = []
    for abstract, answer in read_answers(path):
        chat = messages(shipped_prompt("tuned"), abstract)
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        asked = tokenizer.encode(prompt)
        answered = tokenizer.encode(answer_text(answer, abstract) + tokenizer.eos_token)
        weight = BASELINE_WEIGHT if answer.baselines else 1.0
        weights = [ABSTRACT_WEIGHT] * len(asked) + [weight] * len(answered)
        examples.append(Example(asked + answered, weights))
    return [example for example in examples if len(example.tokens) <= MAX_TOKENS]


def plain_attention(
    _module: Any, query: Any, key: Any, value: Any, _mask: Any, scaling: float, **_: Any
) -> tuple[torch.Tensor, None]:
    """Causal attention as two matrix products: on a CPU, twice as fast as PyTorch's own."""
    batch, heads, length, width = query.shape
    groups = key.shape[1]
    query = (query * scaling).reshape(batch, groups, -1, width)
    scores = (query @ key.transpose(2, 3)).view(batch, heads, length, length)
    place = torch.arange(length, device=query.device)
    weights = scores.masked_fill(place[None, :] > place[:, None], -torch.inf).softmax(-1)
    mixed = weights.view(batch, groups, -1, length) @ value
    return mixed.view(batch, heads, length, width).transpose(1, 2), None


def load_model(dtype: torch.dtype, compiled: bool) -> Any:
    AttentionInterface.register("plain", plain_attention)
    attention = "plain" if DEVICE == "cpu" else "sdpa"
    base: Any = AutoModelForCausalLM.from_pretrained(
        BASE_REPO, revision=BASE_REVISION, dtype=dtype, attn_implementation=attention
    )
    model = get_peft_model(base, LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules="all-linear"))
    if compiled:
        for layer in base.model.layers:
            layer.compile(dynamic=True)
    return model.to(DEVICE)


def summed_loss(model: Any, examples: list[Example]) -> torch.Tensor:
    """Padding comes last and weighs nothing, so it needs no attention mask."""
    length = max(len(example.tokens) for example in examples)
    length += -(length - 1) % 16  # few distinct shapes let the kernels be reused

    def padded(rows: list[list[Any]]) -> torch.Tensor:
        return torch.tensor([row + [0] * (length - len(row)) for row in rows], device=DEVICE)

    tokens = padded([example.tokens for example in examples])
    weights = padded([example.weights for example in examples])
    with torch.autocast(DEVICE, torch.bfloat16, enabled=model.dtype == torch.bfloat16):
        logits = model(tokens[:, :-1], use_cache=False).logits
    losses = torch.nn.functional.cross_entropy(
        logits.flatten(0, 1).float(), tokens[:, 1:].flatten(), reduction="none"
    )
    return losses @ weights[:, 1:].flatten()


def save_adapter(weights: dict[str, torch.Tensor], path: Path) -> None:
    """For each base matrix `NAME`, the arrays `NAME.a` and `NAME.b`: merging adds b @ a."""
    arrays: dict[str, Any] = {}
    for name, weight in weights.items():
        layer, _, rest = name.removeprefix("base_model.model.").partition(".lora_")
        half, scale = ("a", 1) if rest.startswith("A") else ("b", ALPHA / RANK)
        arrays[f"{layer}.weight.{half}"] = (weight.detach() * scale).half().cpu().numpy()
    np.savez_compressed(path, **arrays)


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE_REPO, revision=BASE_REVISION)
    examples = read_examples(options.examples, tokenizer)
    if not examples:
        raise ExtractorError(f"{options.examples} has no usable example of the built-in fields.")
    shuffler = random.Random(0)
    order = [e for _ in range(options.passes) for e in shuffler.sample(examples, len(examples))]
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]

    model = load_model(torch.bfloat16 if options.bf16 else torch.float32, options.compile)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), betas=(0.9, 0.99), fused=True)

    checkpoint = options.adapter.with_suffix(".checkpoint")
    recipe = hashlib.sha256(repr((order, options.rate)).encode()).hexdigest()
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=DEVICE)
        if state["recipe"] != recipe:
            raise ExtractorError(
                f"{checkpoint} is from other examples or options: delete it first."
            )
        model.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        done = state["done"]

    print(f"{len(examples)} examples, {len(batches)} steps, {done} done", flush=True)
    losses, started = [], time.monotonic()
    for step, batch in enumerate(batches[done:], start=done + 1):
        share = min(step / WARM_UP_STEPS, 1 - (step - 1) / len(batches))
        optimizer.param_groups[0]["lr"] = options.rate * share
        # A GPU is idle with less than a batch; a CPU would only waste time on the padding.
        for group in [batch] if DEVICE == "cuda" else [[example] for example in batch]:
            loss = summed_loss(model, group)
            (loss / (100 * BATCH)).backward()  # an answer is about 100 tokens
            losses += [loss.item() / len(group)] * len(group)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % SAVE_EVERY_STEPS == 0 or step == len(batches):
            state = {"weights": weights, "optimizer": optimizer.state_dict()}
            torch.save(state | {"recipe": recipe, "done": step}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            save_adapter(weights, options.adapter)
            pace = (time.monotonic() - started) / len(losses)
            print(f"step {step}: loss {np.mean(losses):.2f}, {pace:.2f} s an example", flush=True)
            losses, started = [], time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="labelled JSON Lines, or records.jsonl")
    parser.add_argument("adapter", type=Path, help="the .npz file to write")
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--rate", type=float, default=1.5e-3, help="the peak learning rate")
    parser.add_argument("--bf16", action="store_true", help="for processors with bfloat16")
    parser.add_argument("--compile", action="store_true", help="faster; needs a C++ compiler")
    options = parser.parse_args()
    if options.adapter.suffix != ".npz":
        parser.error("the adapter's name must end in .npz")
    try:
        train(options)
    except (ExtractorError, OSError) as error:
        parser.exit(2, f"Error: {error}\n")


if __name__ == "__main__":
    main()
