import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import antmap
from antmap.vectors.encoder import Encoder
from samples import write_files

# The tiny model's token states are one-hot: an unknown word, a cat word, a car word.
TEXT = "cat1 cat2 cat3 car1"
DENSE = {"2_Dense/config.json": {"activation_function": "torch.nn.modules.activation.Tanh"}}


@pytest.fixture
def encoder(tiny_model):
    def load(pooling, *kinds, files=None, **settings):
        kinds = enumerate(["Transformer", "Pooling", *kinds])
        listed = [
            {"type": f"sentence_transformers.models.{kind}", "path": f"{n}_{kind}" * bool(n)} for n, kind in kinds
        ]
        files = {"modules.json": listed, "1_Pooling/config.json": pooling, **(files or {})}
        files["config_sentence_transformers.json"] = settings
        write_files(tiny_model, {name: json.dumps(content) for name, content in files.items()})
        return Encoder(str(tiny_model), may_connect=False)

    return load


def unit(vector):
    return pytest.approx(np.array(vector) / np.linalg.norm(vector), abs=1e-6)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"word_embedding_dimension": 3}, [0, 3, 1]),
        ({"pooling_mode": "cls"}, [0, 1, 0]),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [0, 1, 0]),
        ({"pooling_mode": "max", "pooling_mode_mean_tokens": True}, [0, 1, 1]),
        ({"pooling_mode_lasttoken": True}, [0, 0, 1]),
        ({"pooling_mode_weightedmean_tokens": True}, [0, 6, 4]),
        ({"pooling_mode_mean_sqrt_len_tokens": True, "pooling_mode_max_tokens": True}, [0, 1, 1, 0, 1.5, 0.5]),
        ({"pooling_mode": ["mean", "cls"]}, [0, 0.75, 0.25, 0, 1, 0]),
    ],
)
def test_pooling_in_each_spelling(encoder, config, expected):
    assert encoder(config).encode([TEXT])[0] == unit(expected)


def test_pages_and_queries_get_their_own_prompts(encoder):
    plain = encoder({"pooling_mode": "mean"})
    prompted = encoder({"pooling_mode": "mean"}, prompts={"query": "what ", "passage": "car1 car2 "})
    assert prompted.encode([TEXT])[0] == unit([0, 3, 3])
    assert prompted.encode_query(TEXT) == unit([1, 3, 1])
    assert prompted.version != plain.version


def test_a_prompt_may_be_left_out_of_the_pooling(encoder):
    pooling = {"pooling_mode": "weightedmean", "include_prompt": False}
    model = encoder(pooling, prompts={"topic": "some words "}, default_prompt_name="topic")
    assert model.encode([TEXT])[0] == unit([0, 3 + 4 + 5, 6])


def test_a_dense_module(encoder, tiny_model):
    (tiny_model / "2_Dense").mkdir()
    weights = {"linear.weight": np.float32([[0, 2, 0], [0, 0, -4]]), "linear.bias": np.float32([0, 0.5])}
    save_file(weights, tiny_model / "2_Dense/model.safetensors")
    model = encoder({"pooling_mode": "mean"}, "Dense", "Normalize", files=DENSE)
    assert model.encode([TEXT])[0] == unit(np.tanh([1.5, -0.5]))


@pytest.mark.parametrize(
    ("mode", "kinds", "cause"),
    [("median", [], "pooling mode 'median'"), ("mean", ["LSTM"], "LSTM module"), ("mean", ["Dense"], "Dense module")],
)
def test_what_cannot_be_followed_is_refused_by_name(encoder, tiny_model, mode, kinds, cause):
    with pytest.raises(antmap.AntmapError, match=f"{tiny_model.name}: .*{cause}"):
        encoder({"pooling_mode": mode}, *kinds, files=DENSE)
