"""Teach the small model from labelled abstracts or a workspace's records.jsonl.

Run the same command again to resume. See docs/training.md.
"""

import argparse
import hashlib
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
from examples import Example, read_passes
from peft import LoraConfig, get_peft_model
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

from extractor.errors import ExtractorError
from extractor.local.adapter import load_adapter, not_an_adapter, save_adapter
from extractor.local.models import BASE_REPO, BASE_REVISION

RANK, ALPHA = 16, 32
BATCH = 8
TOKENS_AN_ANSWER = 50  # roughly; it only scales the loss
WARM_UP_STEPS = 20
SAVE_EVERY_STEPS = 20
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

Weights = dict[str, torch.Tensor]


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
    length += -(length - 1) % 8  # few distinct shapes let the kernels be reused

    def padded(rows: list[list[Any]]) -> torch.Tensor:
        return torch.tensor([row + [0] * (length - len(row)) for row in rows], device=DEVICE)

    tokens = padded([example.tokens for example in examples])
    weights = padded([example.weights for example in examples])[:, 1:]
    counted = weights > 0  # the last layer is a fifth of the work, so it sees only these
    base = model.get_base_model()
    with torch.autocast(DEVICE, torch.bfloat16, enabled=model.dtype == torch.bfloat16):
        states = base.model(tokens[:, :-1], use_cache=False).last_hidden_state
        logits = base.lm_head(states[counted])
    losses = torch.nn.functional.cross_entropy(
        logits.float(), tokens[:, 1:][counted], reduction="none"
    )
    return losses @ weights[counted]


def loss_and_gradients(
    model: Any, weights: Weights, examples: list[Example]
) -> tuple[float, tuple[torch.Tensor, ...]]:
    loss = summed_loss(model, examples)
    gradients = torch.autograd.grad(loss / (TOKENS_AN_ANSWER * BATCH), list(weights.values()))
    return loss.item(), gradients


def stored_as(name: str) -> tuple[str, float]:
    """A weight's name in the adapter's file, and the factor by which it is stored there."""
    layer, _, rest = name.removeprefix("base_model.model.").partition(".lora_")
    if rest.startswith("A"):
        return f"{layer}.weight.a", 1
    return f"{layer}.weight.b", ALPHA / RANK


def write_adapter(weights: Weights, path: Path) -> None:
    arrays = {}
    for name, weight in weights.items():
        key, factor = stored_as(name)
        arrays[key] = (weight.detach() * factor).half().cpu().numpy()
    save_adapter(arrays, path)


def start_from(path: Path, weights: Weights) -> None:
    arrays = load_adapter(path)
    for name, weight in weights.items():
        key, factor = stored_as(name)
        if key not in arrays or arrays[key].shape != weight.shape:
            raise not_an_adapter(path)
        weight.data.copy_(torch.from_numpy(arrays[key] / factor))


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE_REPO, revision=BASE_REVISION)
    passes = read_passes(options.examples, tokenizer, options.passes)
    if not any(passes):
        raise ExtractorError(f"{options.examples} has no usable example of the built-in fields.")
    shuffler = random.Random(0)
    order = [e for examples in passes for e in shuffler.sample(examples, len(examples))]
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]

    model = load_model(torch.bfloat16 if options.bf16 else torch.float32, options.compile)
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    if options.start_from:
        start_from(options.start_from, weights)
    optimizer = torch.optim.AdamW(weights.values(), betas=(0.9, 0.99), fused=True)

    checkpoint = options.adapter.with_suffix(".checkpoint")
    recipe = hashlib.sha256(repr((order, options.rate, options.start_from)).encode()).hexdigest()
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

    # An example to each core: threads that share one wait for each other on a busy machine.
    cores = ThreadPoolExecutor(min(torch.get_num_threads(), BATCH))
    torch.set_num_threads(1)
    work = partial(loss_and_gradients, model, weights)
    work(order[:1])  # compiling is not safe on several threads at once

    print(f"{len(order)} examples, {len(batches)} steps, {done} done", flush=True)
    loss, seen, started = 0.0, 0, time.monotonic()
    for step, batch in enumerate(batches[done:], start=done + 1):
        share = min(step / WARM_UP_STEPS, 1 - (step - 1) / len(batches))
        optimizer.param_groups[0]["lr"] = options.rate * share
        # A GPU is idle with less than a batch; a CPU would only waste time on the padding.
        longest_first = sorted(batch, key=lambda example: -len(example.tokens))
        groups = [batch] if DEVICE == "cuda" else [[example] for example in longest_first]
        for group_loss, gradients in cores.map(work, groups):
            loss += group_loss
            for weight, gradient in zip(weights.values(), gradients, strict=True):
                weight.grad = gradient if weight.grad is None else weight.grad + gradient
        seen += len(batch)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % SAVE_EVERY_STEPS == 0 or step == len(batches):
            state = {"weights": weights, "optimizer": optimizer.state_dict()}
            torch.save(state | {"recipe": recipe, "done": step}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            write_adapter(weights, options.adapter)
            pace = (time.monotonic() - started) / seen
            print(f"step {step}: loss {loss / seen:.2f}, {pace:.2f} s an example", flush=True)
            loss, seen, started = 0.0, 0, time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="labelled JSON Lines, or records.jsonl")
    parser.add_argument("adapter", type=Path, help="the .npz file to write")
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--rate", type=float, default=1.5e-3, help="the peak learning rate")
    parser.add_argument("--start-from", type=Path, help="an adapter to go on from")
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
