"""Turns a SmolLM2 or SmolLM3 folder of safetensors into a quantised GGUF file, without torch."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from bot.models.call import ModelError, Progress

_Type = gguf.GGMLQuantizationType
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_BLOCK = 32
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_SPLITTERS = {"llama": (["Digits", "ByteLevel"], "smollm"), "smollm3": (["Split", "ByteLevel"], "llama-bpe")}
"""The steps that each one's tokenizer takes before it merges, and llama.cpp's name for them."""
# Four bits ruin the smallest models, which are fast enough at eight.
_FOUR_BITS_FROM = 1_000_000_000
_USE_GGUF = "Give a ready GGUF instead: MOOT_MODEL=local:FILE.gguf, or local:org/name-GGUF."


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def read(self) -> NDArray[np.float32]:
        raw = np.fromfile(self.file, _STORED_AS[self.dtype], math.prod(self.shape), offset=self.offset)
        # numpy has no bfloat16, which is the upper half of a float32.
        wide = (raw.astype(np.uint32) << 16).view(np.float32) if self.dtype == "BF16" else raw
        return wide.astype(np.float32, copy=False).reshape(self.shape)


def check_architecture(folder: Path) -> None:
    """Refuses what would convert without complaint and then talk nonsense."""
    config = _json(folder / "config.json")
    kind = str(config.get("model_type"))
    if kind not in _ARCHITECTURES or config.get("rope_scaling"):
        kind += " with rope scaling" * (kind in _ARCHITECTURES)
        raise ModelError(
            f"Moot converts only plain llama and smollm3 models, and this is {kind}. {_USE_GGUF}", True
        )
    splitter = _json(folder / "tokenizer.json").get("pre_tokenizer") or {}
    if [step.get("type") for step in splitter.get("pretokenizers", [])] != _SPLITTERS[kind][0]:
        raise ModelError(f"Moot converts only models with SmolLM's kind of tokenizer. {_USE_GGUF}", True)


def convert(folder: Path, target: Path, progress: Progress) -> None:
    check_architecture(folder)
    try:
        _write(folder, target, progress)
    except (KeyError, ValueError, TypeError) as error:
        raise ModelError(
            f"The model in {folder} is damaged or of an unknown layout ({error!r:.200}). {_USE_GGUF}", True
        ) from error


def _write(folder: Path, target: Path, progress: Progress) -> None:
    config = _json(folder / "config.json")
    tensors = [tensor for file in sorted(folder.glob("*.safetensors")) for tensor in _tensors(file)]
    if not tensors:
        raise ModelError(f"The model has no safetensors weights. {_USE_GGUF}", True)
    large = sum(math.prod(tensor.shape) for tensor in tensors) >= _FOUR_BITS_FROM
    names = gguf.get_tensor_name_map(_ARCHITECTURES[config["model_type"]], config["num_hidden_layers"])
    heads = config["num_attention_heads"]
    rotary = {"q_proj": heads, "k_proj": config.get("num_key_value_heads", heads)}

    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe(writer, config)
    writer.add_tokenizer_pre(_SPLITTERS[config["model_type"]][1])
    _add_tokenizer(writer, folder, config["vocab_size"])
    # The index is written first, so that only one tensor at a time has to be in memory.
    for tensor in tensors:
        if (name := names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))) is None:
            raise KeyError(tensor.name)
        kind = _kind(tensor, large)
        size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors, 1):
            data = tensor.read()
            if count := rotary.get(tensor.name.split(".")[-2]):
                # transformers keeps a head's rotary pairs in two halves; llama.cpp wants them side by side.
                data = data.reshape(count, 2, -1, *data.shape[1:]).swapaxes(1, 2).reshape(data.shape)
            writer.write_tensor_data(gguf.quantize(data, _kind(tensor, large)))
            progress("Converting the model", done, len(tensors))
    finally:
        writer.close()


def _kind(tensor: _Tensor, large: bool) -> gguf.GGMLQuantizationType:
    if len(tensor.shape) == 1 or tensor.shape[-1] % _BLOCK:
        return _Type.F32
    return _Type.Q4_0 if large and ".layers." in tensor.name else _Type.Q8_0


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer.get("added_tokens", []):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _tensors(file: Path) -> list[_Tensor]:
    """A safetensors file is the length of a JSON index, the index, then the data."""
    with file.open("rb") as stream:
        length = int.from_bytes(stream.read(8), "little")
        if length > file.stat().st_size:
            raise ValueError(f"{file.name} is not a safetensors file")
        index = json.loads(stream.read(length))
    return [
        _Tensor(name, file, 8 + length + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
        for name, entry in index.items()
        if name != "__metadata__" and not name.endswith("inv_freq")
    ]


def _json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise ModelError(f"The model has no readable {file.name}. {_USE_GGUF}", True) from error
