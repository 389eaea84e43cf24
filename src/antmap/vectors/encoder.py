"""A sentence encoder from a model hub or a folder, run by ONNX Runtime."""

import hashlib
import importlib.util
import json
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.common.errors import AntmapError
from antmap.common.extras import require
from antmap.parallel import has_cluster, map_cluster, map_threads
from antmap.vectors.bert import Bert

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MOST_TOKENS = 128  # the length that the default models were trained on
_TEXTS_A_TASK = 16  # few, so that threads end together and the progress bar moves
_TEXTS_A_REMOTE_TASK = 256  # seconds of work, beside which scheduling costs little
_SAFETENSORS = "model.safetensors"
_ONNX_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx")
_SMALL_FILES = ["config.json", "tokenizer.json", "1_Pooling/config.json"]

_loading = threading.Lock()


def check_installed() -> None:
    """Before any page is read, and without the time that an import takes."""
    if not importlib.util.find_spec("onnxruntime"):
        require("onnxruntime", "embed", "--embed")


@lru_cache(maxsize=1)
def load_encoder(model: str, may_connect: bool = True) -> "Encoder":
    return Encoder(model, may_connect)


def encode_texts(model: str, texts: Sequence[str], on_done: Callable[[int, int], None]) -> Floats:
    """A unit vector for each text, from this machine's threads or from a cluster's workers."""
    if not has_cluster():
        return load_encoder(model).encode(texts, on_done)
    tasks = [list(texts[start : start + _TEXTS_A_REMOTE_TASK]) for start in range(0, len(texts), _TEXTS_A_REMOTE_TASK)]
    parts = []
    for part in map_cluster(partial(_encode_on_worker, model), tasks, _refuse_lost):
        parts.append(part)
        on_done(len(parts), len(tasks))
    return np.vstack(parts)


def _encode_on_worker(model: str, texts: list[str]) -> Floats:
    with _loading:  # or each of a worker's threads would load a model of its own
        encoder = load_encoder(model)
    return encoder.encode(texts)


def _refuse_lost(text: str, reason: str) -> Floats:
    raise AntmapError("the Dask workers keep dying as they encode; is there memory for the model?")


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text("utf-8")) if path.exists() else {}


def _weights_file(folder: Path) -> Path | None:
    config = _read_json(folder / "config.json")
    is_bert = config.get("model_type") == "bert" and config.get("hidden_act") == "gelu"
    return next((folder / name for name in (_SAFETENSORS,) * is_bert + _ONNX_FILES if (folder / name).exists()), None)


def _download(name: str, may_connect: bool) -> Path:
    """The model's folder in the hub's cache. Once it is there, no connection is made."""
    hub = require("huggingface_hub", "embed", "--embed")
    cached = hub.try_to_load_from_cache(name, "tokenizer.json")
    if isinstance(cached, str) and _weights_file(Path(cached).parent):
        return Path(cached).parent
    if not may_connect:
        raise AntmapError("it has not been downloaded to this machine")
    with hub.utils.disable_progress_bars():
        folder = Path(hub.snapshot_download(name, allow_patterns=_SMALL_FILES))
        is_bert = _read_json(folder / "config.json").get("model_type") == "bert"
        for file in (_SAFETENSORS,) * is_bert + _ONNX_FILES:
            if not _weights_file(folder):
                hub.snapshot_download(name, revision=folder.name, allow_patterns=[file, f"{file}_data"])
    return folder


class Encoder:
    """Texts are encoded one at a time, since 8-bit arithmetic would make a vector depend on the rest of its batch."""

    def __init__(self, model: str, may_connect: bool) -> None:
        runtime, tokenizers = (require(module, "embed", "--embed") for module in ("onnxruntime", "tokenizers"))
        try:
            folder = Path(model) if Path(model).is_dir() else _download(model, may_connect)
            weights = _weights_file(folder)
            if not weights or not (folder / "tokenizer.json").exists():
                raise AntmapError("it needs tokenizer.json, and model.onnx or a BERT model's model.safetensors")
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._bert = Bert(weights, _read_json(folder / "config.json")) if weights.name == _SAFETENSORS else None
            options = runtime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 3
            graph = self._bert.graph() if self._bert else str(weights)
            self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # four libraries, of which two have no common base for their errors
            raise AntmapError(f"cannot load the model {model}: {' '.join(str(error).split())[:300]}") from error
        self._takes_first_token = _read_json(folder / "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        with weights.open("rb") as file:
            file.seek(weights.stat().st_size // 2)
            self.version = hashlib.sha256(file.read(1 << 20)).hexdigest()[:12]

    def _inputs(self, tokens: Ints) -> dict[str, Any]:
        if self._bert:
            return self._bert.inputs(tokens)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        return {wanted.name: known[wanted.name][None] for wanted in self._session.get_inputs()}

    def _encode_one(self, text: str) -> Floats:
        tokens = np.array(self._tokenizer.encode(text).ids, np.int64)
        states: Floats = np.atleast_2d(self._session.run(None, self._inputs(tokens))[0][0])
        vector: Floats = states[0] if self._takes_first_token else states.mean(axis=0)
        return vector

    def encode(self, texts: Sequence[str], on_done: Callable[[int, int], None] | None = None) -> Floats:
        """A unit vector for each text."""
        tasks = [texts[start : start + _TEXTS_A_TASK] for start in range(0, len(texts), _TEXTS_A_TASK)]
        return unit_rows(np.vstack(map_threads(lambda task: list(map(self._encode_one, task)), tasks, on_done)))
