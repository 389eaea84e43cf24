"""Where topics lie on the map, and which colours they have there."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

import antmap
from antmap.ants.islands import raise_islands
from samples import made_up_subjects


def colours_of(atlas):
    return {topic.topic: topic.colour for topic in atlas.topics}


@pytest.mark.parametrize("seed", range(12))
def test_each_topic_is_one_island_with_a_cell_for_each_page(seed):
    random = np.random.default_rng(seed)
    sizes = random.pareto(0.8, [1, 2, 3, 9, 30, 90][seed % 6]).clip(0, 3000).astype(int) + 1
    centres = random.random((len(sizes), 5))
    islands = raise_islands(centres @ centres.T, sizes)
    assert [len(island.cells) for island in islands] == sizes.tolist()
    cells = np.concatenate([island.cells for island in islands])
    land = np.zeros(cells.max(axis=0) + 1, bool)
    land[cells[:, 0], cells[:, 1]] = True
    assert land.sum() == sizes.sum()
    assert ndimage.label(land)[1] == ndimage.label(land, np.ones((3, 3)))[1] == len(sizes)


def test_islands_lie_as_far_apart_as_their_topics_differ():
    places = np.random.default_rng(0).random((16, 2))
    islands = raise_islands(-cdist(places, places), np.arange(16) * 20 + 50)
    centres = [island.cells.mean(axis=0) for island in islands]
    assert spearmanr(pdist(places), pdist(centres))[0] > 0.7
    cells = np.concatenate([island.cells for island in islands])
    assert len(cells) / np.prod(np.ptp(cells, axis=0) + 1) > 0.38


def test_topics_of_one_field_are_neighbours():
    fields = ["harbour vessel anchor sailor", "violin melody chorus rhythm", "glacier summit valley ridge"]
    rows = made_up_subjects(9, 40)
    for number, row in enumerate(rows):
        row["text"] += " " + " ".join(fields[number % 3].split()[number // 9 % 2 :: 2] * 3)
    pages = antmap.cluster(rows, topics=9).pages
    cells = np.array([(page.x, page.y) for page in pages])
    centres = np.array([cells[subject::9].mean(axis=0) for subject in range(9)])
    is_same_field = pdist(np.arange(9)[:, None] % 3) == 0
    assert pdist(centres)[is_same_field].mean() < 0.7 * pdist(centres)[~is_same_field].mean()


def test_neighbours_never_share_a_colour():
    atlas = antmap.cluster(made_up_subjects(30, 15), topics=30)
    colours = colours_of(atlas)
    cells = np.array([(page.x, page.y) for page in atlas.pages])
    topics = np.array([page.topic for page in atlas.pages])
    near = np.argwhere((cdist(cells, cells) < 7) & (topics[:, None] != topics))
    assert len(near) > 30
    assert all(colours[topics[one]] != colours[topics[other]] for one, other in near)


def test_colours_stay_when_other_topics_are_edited(tmp_path):
    rows = made_up_subjects(8, 30)
    atlas = antmap.cluster([row for row in rows if not row["id"].startswith("s7")], topics=7)
    before = colours_of(atlas)
    assert len(set(before.values())) == 7
    atlas.merge(0, 1)
    atlas.add([row for row in rows if row["id"].startswith("s7")])
    atlas.save(tmp_path)
    after = colours_of(antmap.load(tmp_path))
    assert {number: after[number] for number in before if number != 1} == {
        number: colour for number, colour in before.items() if number != 1
    }
    assert len(set(after.values())) == len(after) == 7
    assert all(after.values())
