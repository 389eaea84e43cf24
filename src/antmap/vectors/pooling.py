"""What a sentence-transformers folder says to do around its transformer: prompts, pooling and dense layers."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from antmap.common.arrays import Floats, unit_rows
from antmap.common.errors import AntmapError
from antmap.common.extras import require

MODULES_FILE = "modules.json"
SETTINGS_FILE = "config_sentence_transformers.json"
# The older spelling has a switch for each mode, and joins their vectors in this order.
_MODE_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
# Each takes the tokens' states, (tokens, width), and their positions in the text, from 1.
_POOLERS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cls": lambda states, _: states[0],
    "max": lambda states, _: states.max(axis=0),
    "mean": lambda states, _: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states, _: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states, positions: positions @ states / positions.sum(),
    "lasttoken": lambda states, _: states[-1],
}
_ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Identity": lambda vector: vector,
    "Tanh": np.tanh,
    "ReLU": lambda vector: np.maximum(vector, 0),
}
_DOCUMENT_PROMPTS = ("document", "passage", "corpus")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def modules(folder: Path) -> list[tuple[str, str]]:
    """The kind and the subfolder of each module, in order. Folders such as 1_Pooling speak for themselves."""
    if listed := read_json(folder / MODULES_FILE):
        return [(module["type"].rpartition(".")[2], module["path"]) for module in listed]
    return [(path.name.partition("_")[2], path.name) for path in sorted(folder.glob("[1-9]_*/"))]


class Pooling:
    """Makes one vector of a text's token states. Raises `AntmapError` for a module that it cannot follow."""

    def __init__(self, folder: Path) -> None:
        self.modes: tuple[str, ...] = ("mean",)
        self.includes_prompt = True
        self._layers: list[Callable[[Floats], Floats]] = []
        self._dense_digests: list[str] = []
        is_pooled = False
        for number, (kind, path) in enumerate(modules(folder)):
            if kind == "Pooling" and not is_pooled:
                self._read_modes(folder / path / "config.json")
                is_pooled = True
            elif kind == "Dense" and is_pooled:
                self._add_dense(folder / path)
            elif kind == "Normalize":
                self._layers.append(lambda vector: unit_rows(vector[None])[0])
            elif kind != "Dropout" and (kind, number) != ("Transformer", 0):
                raise AntmapError(f"antmap cannot run its {kind} module")
        settings = read_json(folder / SETTINGS_FILE)
        prompts = settings.get("prompts") or {}
        default = prompts.get(settings.get("default_prompt_name")) or ""
        self.page_prompt: str = default or next(filter(None, map(prompts.get, _DOCUMENT_PROMPTS)), "")
        self.query_prompt: str = prompts.get("query") or default
        self._dimensions: int | None = settings.get("truncate_dim")

    @property
    def has_dense(self) -> bool:
        return bool(self._dense_digests)

    @property
    def fingerprint(self) -> bytes:
        """Of all that changes a page's vector. Empty for plain mean or first-token pooling, as most models have."""
        extras = (self.page_prompt, self._dense_digests, self._dimensions)
        if self.modes in (("mean",), ("cls",)) and not any(extras):
            return b""
        return repr((self.modes, self.includes_prompt, extras)).encode()

    def _read_modes(self, path: Path) -> None:
        config = read_json(path)
        if not config:
            raise AntmapError(f"{path.parent.name}/config.json is missing")
        switched = [_MODE_SWITCHES[name] for name in _MODE_SWITCHES if config.get(name)]
        unknown = [name for name in config if name.startswith("pooling_mode_") and name not in _MODE_SWITCHES]
        named = config.get("pooling_mode") or [*switched, *filter(config.get, unknown)] or "mean"
        self.modes = tuple(mode.lower() for mode in ([named] if isinstance(named, str) else named))
        self.includes_prompt = config.get("include_prompt", True)
        for mode in self.modes:
            if mode not in _POOLERS:
                raise AntmapError(f"antmap does not know its pooling mode {mode!r}")

    def _add_dense(self, folder: Path) -> None:
        config = read_json(folder / "config.json")
        file = folder / "model.safetensors"
        if not config or not file.exists():
            raise AntmapError(f"its Dense module needs config.json and model.safetensors in {folder.name}")
        activation = config.get("activation_function", "Tanh").rpartition(".")[2]
        if activation not in _ACTIVATIONS:
            raise AntmapError(f"antmap does not know the activation {activation} of its Dense module")
        ends = {config.get(name) or "sentence_embedding" for name in ("module_input_name", "module_output_name")}
        if config.get("use_residual") or ends != {"sentence_embedding"}:
            raise AntmapError("antmap cannot run a Dense module that is residual, or works on other than the sentence")
        stored = require("safetensors.numpy", "embed", "--embed").load_file(file)
        weight = stored["linear.weight"].astype(np.float32)
        bias = stored.get("linear.bias", np.zeros(len(weight))).astype(np.float32)
        self._layers.append(lambda vector: _ACTIVATIONS[activation](weight @ vector + bias))
        self._dense_digests.append(hashlib.sha256(weight.tobytes()).hexdigest())

    def __call__(self, states: Floats, prompt_tokens: int) -> Floats:
        """`states` has the shape (tokens, width). Its first `prompt_tokens` rows are those of the prompt."""
        start = 0 if self.includes_prompt else min(prompt_tokens, len(states) - 1)
        positions = np.arange(start + 1, len(states) + 1, dtype=np.float32)
        vector = np.concatenate([_POOLERS[mode](states[start:], positions) for mode in self.modes])
        for layer in self._layers:
            vector = layer(vector)
        return vector[: self._dimensions]
