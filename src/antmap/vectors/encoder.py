"""A sentence encoder from a model hub or a folder, run by ONNX Runtime."""

import contextlib
import hashlib
import importlib.util
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, Sparse, offsets, spread_sample, unit_rows
from antmap.common.errors import AntmapError
from antmap.common.extras import require
from antmap.parallel import has_cluster, map_cluster, map_threads
from antmap.vectors.bert import Bert
from antmap.vectors.pooling import MODULES_FILE, SETTINGS_FILE, Pooling, modules, read_json
from antmap.vectors.token_table import read_token_table

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_MODULES = ("onnxruntime", "onnx", "huggingface_hub", "safetensors", "tokenizers")
_ANSWER_SECONDS = 4  # ample for a slow connection to send a header
_MOST_TOKENS = 128  # the length that the default models were trained on
_TEXTS_A_TASK = 16  # few, so that threads end together and the progress bar moves
_TEXTS_A_REMOTE_TASK = 256  # seconds of work, beside which scheduling costs little
_SLOW_FUSIONS = ["SkipLayerNormFusion"]  # five times as slow as the two steps that it joins, and a quarter of all time
_TOKENS_FOR_MEAN = 2000  # know the middle of a token table well
_SAFETENSORS = "model.safetensors"
_ONNX_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx")
_SMALL_FILES = ["config.json", "tokenizer.json", "1_Pooling/config.json", MODULES_FILE, SETTINGS_FILE]

_loading = threading.Lock()


def is_installed() -> bool:
    """Without the time that an import takes."""
    return all(map(importlib.util.find_spec, _MODULES))


def check_installed() -> None:
    """Before any page is read."""
    if not is_installed():
        for module in _MODULES:
            require(module, "embed", "--embed")


def check_reachable(name: str) -> None:
    """Fail within seconds if a model is neither here nor to be had. A download would wait and try for minutes."""
    hub = require("huggingface_hub", "embed", "--embed")
    with contextlib.suppress(AntmapError):
        _download(name, may_connect=False)
        return
    faults = ["the hub does not answer"]

    def ask() -> None:
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(name, "config.json"), timeout=_ANSWER_SECONDS)
            faults.clear()
        except Exception as error:  # the hub's library passes on those of its HTTP client
            faults[0] = " ".join(str(error).split())[:200] or type(error).__name__

    thread = threading.Thread(target=ask, daemon=True)  # no timeout bounds the look-up of a name
    thread.start()
    thread.join(_ANSWER_SECONDS)
    for fault in faults[:1]:
        raise AntmapError(f"cannot download the model {name}: {fault}")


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


def _weights_file(folder: Path) -> Path | None:
    config = read_json(folder / "config.json")
    is_bert = config.get("model_type") == "bert" and config.get("hidden_act") == "gelu"
    return next((folder / name for name in (_SAFETENSORS,) * is_bert + _ONNX_FILES if (folder / name).exists()), None)


def _download(name: str, may_connect: bool) -> Path:
    """The model's folder in the hub's cache. Once it is there, no connection is made."""
    hub = require("huggingface_hub", "embed", "--embed")
    cached = hub.try_to_load_from_cache(name, "tokenizer.json")
    if isinstance(cached, str) and _weights_file(Path(cached).parent):
        folder = Path(cached).parent
        # Earlier versions fetched the pooling alone, which is all that the default models have.
        lacks_modules = (folder / "1_Pooling").exists() and not (folder / MODULES_FILE).exists()
        if not lacks_modules or not may_connect or name in (ENGLISH_MODEL, MULTILINGUAL_MODEL):
            return folder
    if not may_connect:
        raise AntmapError("it has not been downloaded to this machine")
    with hub.utils.disable_progress_bars():
        folder = Path(hub.snapshot_download(name, allow_patterns=_SMALL_FILES))
        # Before the weights, by which the folder counts as whole.
        parts = [f"{path}/{file}" for _, path in modules(folder) if path for file in ("config.json", _SAFETENSORS)]
        if parts:
            hub.snapshot_download(name, revision=folder.name, allow_patterns=parts)
        is_bert = read_json(folder / "config.json").get("model_type") == "bert"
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
            self._pooling = Pooling(folder)
            weights = _weights_file(folder)
            if not weights or not (folder / "tokenizer.json").exists():
                raise AntmapError("it needs tokenizer.json, and model.onnx or a BERT model's model.safetensors")
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._bert = Bert(weights, read_json(folder / "config.json")) if weights.name == _SAFETENSORS else None
            options = runtime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 3
            graph = self._bert.graph() if self._bert else str(weights)
            self._session = runtime.InferenceSession(
                graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
            )
            self.encode_query("a")  # shows whether the parts fit each other
        except Exception as error:  # four libraries, of which two have no common base for their errors
            raise AntmapError(f"cannot load the model {model}: {' '.join(str(error).split())[:300]}") from error
        self._weights_file = weights
        with weights.open("rb") as file:
            file.seek(weights.stat().st_size // 2)
            self.version = hashlib.sha256(file.read(1 << 20) + self._pooling.fingerprint).hexdigest()[:12]

    def _inputs(self, tokens: Ints) -> dict[str, Any]:
        if self._bert:
            return self._bert.inputs(tokens)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        return {wanted.name: known[wanted.name][None] for wanted in self._session.get_inputs()}

    def _prompt_tokens(self, prompt: str) -> int:
        """How many tokens at the start of a text are the prompt's, with the opening special token."""
        if not prompt or self._pooling.includes_prompt:
            return 0
        ids = self._tokenizer.encode(prompt).ids
        has_closing_token = self._tokenizer.encode("").ids[-1:] == ids[-1:]
        return len(ids) - int(has_closing_token)

    def _encode_one(self, text: str, prompt: str) -> Floats:
        tokens = np.array(self._tokenizer.encode(prompt + text).ids, np.int64)
        states: Floats = self._session.run(None, self._inputs(tokens))[0][0]
        if states.ndim > 1:
            return self._pooling(states, self._prompt_tokens(prompt))
        if self._pooling.has_dense:
            raise AntmapError("its ONNX file pools by itself, and may or may not hold its Dense module too")
        return states

    def encode(self, texts: Sequence[str], on_done: Callable[[int, int], None] | None = None) -> Floats:
        """A unit vector for each page's text."""
        encode_page = partial(self._encode_one, prompt=self._pooling.page_prompt)
        tasks = [texts[start : start + _TEXTS_A_TASK] for start in range(0, len(texts), _TEXTS_A_TASK)]
        return unit_rows(np.vstack(map_threads(lambda task: list(map(encode_page, task)), tasks, on_done)))

    def count_tokens(self, texts: Sequence[str]) -> Sparse:
        """(texts, all of the model's tokens): how often each is in the part of a page's text that the model sees."""
        ids = [self._tokenizer.encode(self._pooling.page_prompt + text).ids for text in texts]
        starts = offsets(np.fromiter(map(len, ids), np.int64))
        tokens = np.fromiter(chain.from_iterable(ids), np.int32, starts[-1])
        counts = sparse.csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(ids), self._token_count))
        counts.sum_duplicates()
        return counts

    @cached_property
    def _token_count(self) -> int:
        return int(self._tokenizer.get_vocab_size())

    @cached_property
    def _token_table(self) -> Floats:
        return self._bert.table("word") if self._bert else read_token_table(self._weights_file, self._token_count)

    def token_vectors(self, tokens: Ints) -> Floats:
        """The model's own input vectors of some tokens, centred and of length 1. No columns if they cannot be found."""
        table = self._token_table
        return unit_rows(table[tokens] - table[spread_sample(len(table), _TOKENS_FOR_MEAN)].mean(0, np.float32))

    @property
    def token_width(self) -> int:
        return int(self._token_table.shape[1])

    def encode_query(self, text: str) -> Floats:
        """A unit vector for words that are searched for."""
        vector: Floats = unit_rows(self._encode_one(text, self._pooling.query_prompt)[None])[0]
        return vector
