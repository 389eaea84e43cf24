"""When the encoder comes by itself, and what happens when it cannot. No test here reaches a real hub."""

import os
import subprocess
import sys

import pytest

import antmap
from samples import subject_rows, write_jsonl
from test_encoder_sample import cat_and_car_rows
from web_server import serving


def short_rows():
    return [row | {"text": " ".join(row["text"].split()[:12])} for row in subject_rows(10)]


def cluster(tmp_path, rows, *options):
    """Run the command with a hub that has no model. Returns its errors and its output."""
    with serving() as hub:
        environment = os.environ | {"ANTMAP_NO_EMBED": "", "HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hub")}
        environment |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        source = write_jsonl(tmp_path / "rows.jsonl", rows)
        command = [sys.executable, "-m", "antmap", "cluster", source, "-o", tmp_path / "out", *options]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return done.stderr.splitlines(), done.stdout


def test_a_model_that_cannot_be_had_costs_one_warning(tmp_path):
    errors, _ = cluster(tmp_path, short_rows())
    assert len(errors) == 1 and errors[0].startswith("warning: cannot download the model")
    atlas = antmap.load(tmp_path / "out")
    assert len(atlas.topics) == 3
    assert atlas.predict(["goat milk"])[0].topic >= 0


def test_no_embed_declines(tmp_path):
    errors, output = cluster(tmp_path, short_rows(), "--no-embed")
    assert not errors and "encoder" not in output


def test_without_the_extra_a_note_names_it(monkeypatch):
    monkeypatch.setenv("ANTMAP_NO_EMBED", "")
    monkeypatch.setattr("antmap.pipeline.encoding.is_installed", lambda: False)
    assert any('pip install "antmap[embed]"' in note for note in antmap.cluster(short_rows()).notes)


def test_a_large_pile_gets_it_for_a_sample(monkeypatch, tiny_model):
    monkeypatch.setenv("ANTMAP_NO_EMBED", "")
    monkeypatch.setattr("antmap.pipeline.encoding.ENGLISH_MODEL", str(tiny_model))
    monkeypatch.setattr("antmap.pipeline.encoding.check_reachable", lambda _: None)
    monkeypatch.setattr("antmap.pipeline.encoder_sample._SAMPLE_IF_SHORT", 200)
    atlas = antmap.cluster(cat_and_car_rows(300), topics=2, language="en")
    assert any("--no-embed declines" in note for note in atlas.notes)
    assert any(note.startswith("200 pages were encoded") for note in atlas.notes)
    assert antmap.evaluate(atlas, by_folder=True).f == 1


def test_a_model_and_no_embed_contradict_each_other():
    with pytest.raises(antmap.UsageError, match="only one"):
        antmap.cluster(short_rows(), embed=False, model="some/model")
