"""The default encoders, from the model hub."""

import random

import pytest

import antmap
from antmap.vectors.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, load_encoder
from antmap.vectors.regression import estimate_vectors, fit_regression
from samples import SUBJECTS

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


@pytest.mark.parametrize("model", [ENGLISH_MODEL, "Xenova/all-MiniLM-L6-v2"])
def test_the_token_table_places_words_that_the_sample_lacks(model):
    encoder = load_encoder(model)
    subjects = [texts.replace("|", " ").split() for texts in ENGLISH]
    texts = [f"{one} {other}" for words in subjects for one in words for other in words]
    regression = fit_regression(encoder, texts, encoder.encode(texts), ["en"])
    estimates = estimate_vectors(regression, encoder, ["dog", "cat", "motor", "brakes"])
    assert (estimates @ encoder.encode(["animals", "cars"]).T).argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_short_texts_get_the_encoder_unasked_and_the_summary_says_so(monkeypatch):
    monkeypatch.setenv("ANTMAP_NO_EMBED", "")
    rows = [{"id": f"{n}/{text}", "text": text} for n, texts in enumerate(ENGLISH) for text in texts.split("|")]
    atlas = antmap.cluster(rows, topics=2)
    assert antmap.evaluate(atlas, by_folder=True).f == 1
    assert any(ENGLISH_MODEL in note for note in atlas.notes)


def test_one_subject_in_two_languages_is_one_topic(monkeypatch):
    monkeypatch.setenv("ANTMAP_NO_EMBED", "")
    frames = (
        "We have been reading about the {} for most of this week.",
        "Wir haben gestern lange darüber gesprochen: {}.",
    )
    rows = [
        {"id": f"{n}/{text}", "text": frame.format(text) * 2}
        for frame, subjects in zip(frames, (ENGLISH, GERMAN), strict=True)
        for n, texts in enumerate(subjects)
        for text in texts.split("|")
    ]
    assert antmap.evaluate(antmap.cluster(rows, topics=2), by_folder=True).f == 1


def test_short_texts_without_subjects_still_get_the_note(monkeypatch):
    monkeypatch.setenv("ANTMAP_NO_EMBED", "")
    draw = random.Random(0)
    words = " ".join(SUBJECTS.values()).split()
    atlas = antmap.cluster([" ".join(draw.sample(words, 8)) for _ in range(200)])
    assert len(atlas.topics) == 1 and any("no topic structure" in note for note in atlas.notes)
