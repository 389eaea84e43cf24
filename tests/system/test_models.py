"""The default encoders, from the model hub."""

import pytest

import antmap
from antmap.vectors.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, load_encoder

ENGLISH = (
    "kitten|puppy barks|grey horse|wild rabbit|hamster cage",
    "diesel engine|brake pads|tyre pressure|gearbox oil|sedan",
)
GERMAN = (
    "das Kätzchen und der Welpe|ein Hund ist nicht leise|das Pferd und sein Fohlen|ein Hase ist auf der Wiese",
    "der Motor und das Getriebe|ein Reifen ist nicht rund|das Auto und seine Bremse|ein Lastwagen ist auf der Straße",
)


@pytest.mark.parametrize(("subjects", "model"), [(ENGLISH, ENGLISH_MODEL), (GERMAN, MULTILINGUAL_MODEL)])
def test_meaning_joins_texts_that_share_no_word(subjects, model):
    rows = [{"id": f"{n}/{text}", "text": text} for n, texts in enumerate(subjects) for text in texts.split("|")]
    atlas = antmap.cluster(rows, topics=2, embed=True)
    assert atlas.state.rules.encoder == model
    assert antmap.evaluate(atlas, by_folder=True).f == 1


def test_the_graph_built_from_weights_agrees_with_a_published_one():
    texts = ["Goats give milk.", "A much longer sentence, about telescopes and the orbits of planets. " * 20]
    built, published = (load_encoder(model).encode(texts) for model in (ENGLISH_MODEL, "Xenova/all-MiniLM-L6-v2"))
    assert (built * published).sum(axis=1).min() > 0.98
