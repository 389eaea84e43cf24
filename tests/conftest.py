import json
import os

import numpy as np
import pytest
from hypothesis import settings

import antmap
from antmap.cli import run
from antmap.common.settings import CrawlOptions
from antmap.crawl import hosts
from antmap.crawl.crawler import crawl
from samples import subject_rows, write_files, write_jsonl
from web_server import serving

os.environ["ANTMAP_NO_EMBED"] = "1"  # only tests/system may download a model, and its tests ask for it
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run the command in a scratch folder, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return call


@pytest.fixture
def farm(tmp_path):
    """A JSON Lines file of sixty pages on three subjects."""
    return write_jsonl(tmp_path / "farm.jsonl", subject_rows(20))


@pytest.fixture
def atlas():
    return antmap.cluster(subject_rows(20), topics=3)


@pytest.fixture
def tiny_model(tmp_path):
    """An ONNX encoder that knows which made-up words mean the same."""
    from onnx import TensorProto, helper, numpy_helper, save

    words = ["[UNK]", *(f"{stem}{n}" for stem in ("cat", "car") for n in range(40))]
    table = numpy_helper.from_array(np.eye(3, dtype=np.float32)[[0] + [1] * 40 + [2] * 40], "table")
    ends = (
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "n"])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, "n", 3])],
    )
    graph = helper.make_graph([helper.make_node("Gather", ["table", "input_ids"], ["out"])], "tiny", *ends, [table])
    model = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(words)}, "unk_token": "[UNK]"}
    folder = write_files(
        tmp_path / "model",
        {
            "tokenizer.json": json.dumps(
                {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
            )
        },
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), folder / "model.onnx")
    return folder


@pytest.fixture
def site(monkeypatch):
    """A real server on loopback, with `routes` to fill and the `requests` that it got."""
    monkeypatch.setattr(hosts, "_FIRST_WAIT", 0.01)
    monkeypatch.setenv("no_proxy", "*")
    with serving() as server:
        yield server


@pytest.fixture
def fetch(site, tmp_path):
    """Crawl `site` into site.warc.gz, and return the report and the reasons of its failures by path."""

    def run(*seeds, **options):
        report = crawl(seeds or [site.url], tmp_path / "site.warc.gz", CrawlOptions(**{"delay": 0} | options))
        return report, {url.removeprefix(site.url): failure.reason for url, failure in report.failures.items()}

    return run
