"""The paths that start past a size, with that size lowered."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

import antmap
from antmap.common.arrays import unit_rows
from antmap.common.spooled_array import SpooledArray
from antmap.partition.number import has_paired_terms
from antmap.report import web_map
from antmap.vectors import lsi, neighbours
from samples import made_up_subjects
from test_topics import neighbours_alike

FITTED_ON_A_SAMPLE = {
    "model.fitting._LEAST_FITTED": 250,
    "model.fitting._MOST_FITTED": 250,
    "model.fitting._FITTED_A_TOPIC": 1,
    "pipeline.joining.PAGES_AT_ONCE": 100,
    "pipeline.joining._NEIGHBOURS_AMONG": 30,
    "pipeline.describe.PAGES_AT_ONCE": 100,
    "vectors.term_rows._MOST_SAMPLED": 250,
    "naming.reasons._PAGES_AT_ONCE": 40,
}


def blobs(count, dimensions):
    random = np.random.default_rng(0)
    centres = random.normal(size=(40, dimensions))
    return unit_rows(centres[random.integers(40, size=count)] + random.normal(size=(count, dimensions)))


def test_lsi_on_a_sample_keeps_the_inner_products_of_all_rows(monkeypatch):
    monkeypatch.setattr(lsi, "_MOST_ROWS", 100)
    monkeypatch.setattr(lsi, "_LEAST_ENTRIES", 0)
    random = np.random.default_rng(0)
    dense = (random.random((600, 8)) @ random.random((8, 90))).astype(np.float32)
    dense[:, 5] = 0
    found = lsi.lsi(sparse.csr_array(dense), 12)
    assert found.coordinates @ found.coordinates.T == pytest.approx(dense @ dense.T, rel=1e-2)
    assert found.coordinates == pytest.approx(dense @ found.basis, abs=1e-3)


def test_approximate_neighbours_are_nearly_all_the_true_ones(monkeypatch):
    vectors = blobs(4000, 32)
    exact, _ = neighbours.nearest(vectors, 10)
    monkeypatch.setattr(neighbours, "_MOST_EXACT", 100)
    found, _ = neighbours.nearest(vectors, 10)
    recall = np.mean([len(set(one) & set(other)) for one, other in zip(exact, found, strict=True)]) / 10
    assert 0.9 < recall < 1


@pytest.mark.parametrize(
    "lowered",
    [
        {"ants.regions._MOST_PAGES_SETTLED": 300},
        {"vectors.lsi._MOST_ROWS": 200, "vectors.lsi._LEAST_ENTRIES": 0, "vectors.neighbours._MOST_EXACT": 200},
        {"pipeline.subjects._MOST_VOTERS": 200, "partition.vote._FULL_VOTE": 100},
        FITTED_ON_A_SAMPLE,
        {
            "vectors.weights._MOST_ENTRIES": 1000,
            "common.spooled_array._BYTES_IN_MEMORY": 1000,
            "text.words._TOKENS_A_RUN": 99,
        },
        {
            "records.texts._BYTES_IN_MEMORY": 1000,
            "store.parts._PART_BYTES": 1000,
            "model.centres._COSINES_AT_ONCE": 99,
        },
    ],
)
def test_topics_regions_and_predictions_hold_past_each_size(monkeypatch, tmp_path, lowered):
    for name, value in lowered.items():
        monkeypatch.setattr(f"antmap.{name}", value)
    rows = made_up_subjects(6, 110)
    antmap.cluster(rows[:600], topics=6).save(tmp_path)
    atlas = antmap.load(tmp_path)
    assert antmap.evaluate(atlas, by_folder=True).f > 0.98
    assert len({(page.x, page.y) for page in atlas.pages}) == 600
    assert neighbours_alike(atlas, lambda page: page.topic) > 0.9
    assert atlas.text("s5/99") == rows[599]["text"]
    predicted = atlas.predict(rows[600:])
    assert [found.topic for found in predicted] == atlas.labels[:60]
    assert sum(bool(found.flags) for found in predicted) <= 3


def test_pages_outside_the_sample_are_as_complete_as_those_in_it(monkeypatch):
    for name, value in FITTED_ON_A_SAMPLE.items():
        monkeypatch.setattr(f"antmap.{name}", value)
    rows = made_up_subjects(6, 100)
    rows += [row | {"id": f"{row['id']}-copy"} for row in rows[:20]]
    atlas = antmap.cluster(rows, topics=6)
    assert 250 <= atlas.state.index.is_fitted.sum() <= 270
    assert antmap.cluster(rows[::-1], topics=6, jobs=1).labels[::-1] == atlas.labels
    for page in atlas.pages:
        assert page.words and page.confidence > 0 and page.subtopic is not None and page.id not in page.similar
    assert np.mean([id[:2] == page.id[:2] for page in atlas.pages for id in page.similar]) > 0.98

    outside = atlas.state.pages.id[~atlas.state.index.is_fitted][:3]
    atlas.move(outside, new="Mine")
    atlas.regroup(7)
    assert {page.topic_name for page in atlas.pages if page.id in outside} == {"Mine"}


def test_words_on_disk_give_the_same_atlas_as_words_in_memory(monkeypatch):
    rows = made_up_subjects(4, 60)
    rows = [
        row | {"title": row["text"][:30], "text": f"{row['text']}\nAll of our pages end in this line"} for row in rows
    ]
    expected = antmap.cluster(rows, topics=4)
    monkeypatch.setattr("antmap.common.spooled_array._BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr("antmap.common.spooled_array._NEAR", 10)
    monkeypatch.setattr("antmap.common.memory._MANY_PAGES", 0)
    monkeypatch.setattr("antmap.text.words._TOKENS_A_RUN", 99)
    monkeypatch.setattr("antmap.reading.digest._BATCH_BYTES", 50_000)
    found = antmap.cluster(rows, topics=4)
    assert (found.pages, found.topics, found.subtopics) == (expected.pages, expected.topics, expected.subtopics)
    assert (found.state.index.counts != expected.state.index.counts).nnz == 0
    assert np.array_equal(found.state.index.sketches, expected.state.index.sketches)


def test_threads_can_map_and_read_one_spooled_array_at_once(monkeypatch):
    monkeypatch.setattr("antmap.common.spooled_array._BYTES_IN_MEMORY", 1000)
    spooled = SpooledArray(np.int32)
    for part in np.split(np.arange(1_000_000), [10, 500_000]):
        spooled.append(part)
    places = np.random.default_rng(0).integers(1_000_000, size=200)

    def read(turn):
        return (spooled.view() if turn % 2 else spooled)[places]

    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(found, places) for found in pool.map(read, range(400)))


def test_a_new_subject_is_found_beside_a_sample_of_the_old_pages(monkeypatch):
    for name, value in FITTED_ON_A_SAMPLE.items():
        monkeypatch.setattr(f"antmap.{name}", value)
    rows = made_up_subjects(6, 130)
    atlas = antmap.cluster([row for row in rows[:660] if not row["id"].startswith("s5")], topics=5)
    growth = atlas.add([*rows[660:], *rows[5:120:6]])
    assert [topic.pages for topic in growth.new_topics] == [40]
    assert antmap.evaluate(atlas, by_folder=True).f > 0.98


@pytest.mark.parametrize("telling", [0, 0.12])
def test_very_many_titles_show_structure_that_a_sample_of_them_hides(telling):
    random = np.random.default_rng(0)
    shape = 100_000, 8
    terms = (40 * random.random(shape) ** -2.2 - 40).clip(0, 99_999).astype(int)
    own = 100_000 + 100 * random.integers(50, size=(shape[0], 1)) + (100 * random.random(shape) ** 2).astype(int)
    terms = np.where(random.random(shape) < telling, own, terms)
    counts = sparse.csr_array((np.ones(terms.size), terms.ravel(), np.arange(0, terms.size + 1, shape[1])))
    counts.sum_duplicates()
    assert has_paired_terms(counts) == bool(telling)


@pytest.mark.parametrize(
    ("tier", "title", "excerpt", "has_words"),
    [(0, 500, 240, True), (1, 120, 80, True), (2, 70, 0, False), (3, 30, 0, False)],
)
def test_a_larger_map_carries_less_for_each_page(monkeypatch, tmp_path, tier, title, excerpt, has_words):
    rows = [row | {"title": row["text"][:500].ljust(500, "a")} for row in made_up_subjects(2, 10)]
    lowered = [web_map._Tier(**vars(one) | {"most_pages": 19}) for one in web_map._TIERS[:tier]]
    monkeypatch.setattr(web_map, "_TIERS", (*lowered, *web_map._TIERS[tier:]))
    antmap.cluster(rows).save(tmp_path)
    data = json.loads(re.search(r'\{"name".*"kept":\[\]\}', (tmp_path / "map.html").read_text("utf-8"))[0])
    assert len(data["x"]) == 20 and max(map(len, data["title"])) == title
    assert max(map(len, data["excerpt"]), default=0) == excerpt
    assert bool(data["words"]) == bool(data["similar"]) == has_words
