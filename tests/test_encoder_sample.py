"""A large pile has a sample encoded, and the other pages' vectors estimated."""

import json
import random

import numpy as np
import onnx
import pytest

import antmap
from antmap.common.arrays import objects, unit_rows
from antmap.pipeline.encoder_sample import pages_to_encode
from antmap.vectors.encoder import Encoder, load_encoder
from antmap.vectors.regression import estimate_vectors, fit_regression
from samples import write_jsonl


def cat_and_car_rows(each, words=range(30), seed=0):
    """The tiny model knows forty words of each subject."""
    draw = random.Random(seed)
    return [
        {"id": f"{stem}/{seed}-{n}", "text": " ".join(f"{stem}{word}" for word in draw.sample(words, 6))}
        for stem in ("cat", "car")
        for n in range(each)
    ]


def texts_of(rows):
    return [row["text"] for row in rows]


@pytest.fixture
def encoded_texts(monkeypatch):
    """Makes 600 pages a large pile, and lists the texts that the encoder is then run on."""
    monkeypatch.setattr("antmap.pipeline.encoder_sample._SAMPLE_IF_SHORT", 200)
    seen = []
    encode = Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts, *more: seen.extend(texts) or encode(self, texts, *more))
    return seen


@pytest.fixture
def sampled(encoded_texts, tiny_model):
    return antmap.cluster(cat_and_car_rows(300), topics=2, model=tiny_model, language="en")


def test_a_sample_serves_the_whole_pile(sampled, encoded_texts):
    assert len(encoded_texts) == 200
    assert antmap.evaluate(sampled, by_folder=True).f == 1
    assert any("--embed-all" in note for note in sampled.notes)


def test_order_and_jobs_change_nothing(sampled, tiny_model):
    other = antmap.cluster(cat_and_car_rows(300)[::-1], topics=2, model=tiny_model, language="en", jobs=1)
    assert np.array_equal(other.state.index.encoded, sampled.state.index.encoded)


def test_a_saved_atlas_estimates_new_pages_by_words_that_it_never_saw(sampled, encoded_texts, tmp_path):
    sampled.save(tmp_path / "out")
    rows = cat_and_car_rows(5, words=range(30, 40), seed=1)
    topics = {page.id[:3]: page.topic for page in sampled.pages}
    with antmap.editing(tmp_path / "out") as atlas:
        together = atlas.predict(rows)
        assert [one.topic for one in together] == [topics[row["id"][:3]] for row in rows]
        assert together == [atlas.predict([row])[0] for row in rows]
        atlas.add(rows)
    atlas = antmap.load(tmp_path / "out")
    atlas.regroup(2)
    assert antmap.evaluate(atlas, by_folder=True).f == 1
    assert atlas.predict(["car1 car39"])[0].topic == atlas.predict(["car2 car38"])[0].topic
    assert atlas.state.index.encoded.dtype == np.int8
    assert len(encoded_texts) == 200


def test_a_language_that_was_not_learnt_is_encoded(encoded_texts, tiny_model):
    rows = [row | {"text": f"this is the {row['text']} and that was all of it"} for row in cat_and_car_rows(300)]
    atlas = antmap.cluster(rows, topics=2, model=tiny_model)
    russian = "Это очень длинный рассказ о том, как кошка пила молоко и не хотела спать"
    atlas.predict([russian, "this is the cat1 and that was all of it"])
    assert encoded_texts[200:] == [russian]


def test_every_language_is_in_the_sample():
    languages = objects(["en"] * 50_000 + ["zh"] * 1000 + ["fi"] * 30)
    sample = languages[pages_to_encode(languages, is_short=False)].tolist()
    assert (sample.count("zh"), sample.count("fi")) == (200, 30)
    assert len(sample) < 4300


def test_embed_all(cli, encoded_texts, tiny_model, tmp_path):
    source = write_jsonl(tmp_path / "rows.jsonl", cat_and_car_rows(300))
    status, _, errors = cli("cluster", source, "--embed-all", "--no-embed")
    assert status == 2 and "only one" in errors
    assert cli("cluster", source, "--embed-all", "--model", tiny_model)[0] == 0
    assert len(encoded_texts) == 600
    assert antmap.load("antmap-out").state.rules.regression is None
    with pytest.raises(antmap.UsageError, match="embed must be"):
        antmap.cluster(["a text"], embed="sample")


def test_a_model_whose_token_table_cannot_be_found(tiny_model):
    model = onnx.load(tiny_model / "model.onnx")
    model.graph.node[0].input[0] = "hidden"
    model.graph.node.insert(0, onnx.helper.make_node("Identity", ["table"], ["hidden"]))
    onnx.save(model, tiny_model / "model.onnx")
    encoder = Encoder(str(tiny_model), may_connect=False)
    known, new = texts_of(cat_and_car_rows(100)), texts_of(cat_and_car_rows(5, seed=1))
    estimates = estimate_vectors(fit_regression(encoder, known, encoder.encode(known), ["en"]), encoder, new)
    assert encoder.token_width == 0
    assert (unit_rows(estimates) * encoder.encode(new)).sum(axis=1).min() > 0.95


def test_a_model_that_has_other_tokens_now_is_refused(sampled, tiny_model):
    tokenizer = json.loads((tiny_model / "tokenizer.json").read_text())
    del tokenizer["model"]["vocab"]["car39"]
    (tiny_model / "tokenizer.json").write_text(json.dumps(tokenizer))
    load_encoder.cache_clear()
    with pytest.raises(antmap.AntmapError, match="other tokens"):
        sampled.predict(["cat1 cat2"])
