"""SmolLM2 safetensors to GGUF, with numpy alone."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from extractor.errors import ExtractorError
from extractor.local.adapter import load_adapter, not_an_adapter

SMOLLM_VOCABULARY = 49152
CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message['role'] + '\n' + message['content'] }}"
    "{{ '<|im_end|>\n' }}{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


def convert(
    config_file: Path, tokenizer: Path, weights: Path, adapter: Path | None, to: Path
) -> None:
    config = json.loads(config_file.read_bytes())
    if (config.get("model_type"), config.get("vocab_size")) != ("llama", SMOLLM_VOCABULARY):
        raise ExtractorError("Only SmolLM2 weights can be converted: name a GGUF file instead.")
    # Four bits would ruin the smallest models, and eight would slow the larger ones.
    kinds = gguf.GGMLQuantizationType
    kind = kinds.Q4_0 if config["hidden_size"] > 1024 else kinds.Q8_0
    writer = gguf.GGUFWriter(to, "llama")
    _describe(writer, config, json.loads(tokenizer.read_bytes()))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    changes = load_adapter(adapter) if adapter else {}

    for name, tensor in SafetensorsLocal(weights).tensors.items():
        matrix = _as_float32(tensor)
        if f"{name}.a" in changes:
            matrix += changes.pop(f"{name}.b") @ changes.pop(f"{name}.a")
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows; transformers, the two halves of a head.
            matrix = (
                matrix.reshape(count, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)
            )
        stored = kinds.F32 if matrix.ndim == 1 else kinds.Q8_0 if "embed" in name else kind
        new_name = names.get_name(name, try_suffixes=[".weight"]) or name
        writer.add_tensor(new_name, gguf.quantize(matrix, stored), raw_dtype=stored)
    if adapter and changes:
        raise not_an_adapter(adapter)
    with closing(writer):
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _as_float32(tensor: LocalTensor) -> NDArray[np.float32]:
    data = tensor.mmap_bytes()
    if tensor.dtype == "BF16":  # the upper half of a float32
        values = (data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        values = data.view({"F16": np.float16, "F32": np.float32}[tensor.dtype]).astype(np.float32)
    return np.asarray(values).reshape(tensor.shape)


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    types = gguf.TokenType
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([types.CONTROL if t in special else types.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(CHAT_TEMPLATE)
