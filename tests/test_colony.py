import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from antmap.ants.colony import grid_side, run_colony
from antmap.ants.field import ScentField
from antmap.common.arrays import unit_rows
from antmap.partition.agreement import adjusted_rand
from antmap.partition.kmeans import kmeans
from antmap.partition.refine import best_topics, refine
from antmap.vectors.lsi import lsi
from antmap.vectors.neighbours import nearest
from antmap.vectors.weights import unit_length


def blobs(groups, each, seed=0):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(groups), each)
    return unit_rows(random.normal(size=(groups, 16))[labels] + 0.3 * random.normal(size=(len(labels), 16))), labels


@pytest.mark.parametrize(("radius", "alpha"), [(1, 0.3), (2, 0.8), (5, 0.5), (12, 0.5)])
def test_field_equals_equation_7_summed_page_by_page(radius, alpha):
    side, (scents, _) = 10, blobs(3, 11)
    cells = np.random.default_rng(1).choice(side * side, len(scents), replace=False)
    field = ScentField(scents, side)
    field.spread(cells, radius)

    def weight(one, other):  # two box sums: the places on the grid that lie within the radius of both
        return sum(abs(one - middle) <= radius and abs(other - middle) <= radius for middle in range(side))

    expected = np.zeros((len(scents), side * side))
    for cell in range(side * side):
        for scent, home in zip(scents, cells, strict=True):
            distances = 1 - scents @ scent
            kernel = weight(cell // side, home // side) * weight(cell % side, home % side)
            expected[:, cell] += kernel * (1 - distances / alpha) / (2 * radius + 1) ** 4
    assert np.allclose(field.probes(radius, alpha) @ field.sums.T, expected, atol=1e-5)


@given(st.integers(1, 80), st.integers(0, 1000))
def test_every_page_keeps_a_cell_of_its_own(pages, seed):
    scents, _ = blobs(1, pages, seed)
    cells = run_colony(scents, nearest(scents, 3)[0], np.random.default_rng(seed))
    assert len(np.unique(cells, axis=0)) == pages
    assert cells.min() >= 0 and cells.max() < grid_side(pages)


def test_colony_gathers_each_group_in_a_heap():
    scents, labels = blobs(4, 60)
    cells = run_colony(scents, nearest(scents, 5)[0], np.random.default_rng(0))
    assert adjusted_rand(labels, kmeans(cells, 4, np.random.default_rng(0), starts=5)) > 0.95


def test_seed_changes_the_walk():
    scents, _ = blobs(2, 30)
    one, other = (run_colony(scents, nearest(scents, 5)[0], np.random.default_rng(seed)) for seed in (0, 1))
    assert (one != other).any()


def test_nearest_equals_a_full_sort():
    vectors, _ = blobs(5, 500)
    cosines = vectors @ vectors.T - 3 * np.eye(len(vectors))
    found, found_cosines = nearest(vectors, 4)
    assert np.allclose(found_cosines, -np.sort(-cosines, axis=1)[:, :4], atol=1e-5)
    assert np.allclose(np.take_along_axis(cosines, found, axis=1), found_cosines, atol=1e-5)


def test_lsi_keeps_the_inner_products_of_a_low_rank_matrix():
    random = np.random.default_rng(0)
    dense = random.random((50, 4)) @ random.normal(size=(4, 300))
    coordinates = lsi(sparse.csr_array(dense.astype(np.float32)), 10).coordinates
    assert np.allclose(coordinates @ coordinates.T, dense @ dense.T, rtol=1e-2, atol=0.5)


def test_kmeans_uses_every_label_even_on_identical_points():
    assert set(kmeans(np.ones((7, 2)), 3, np.random.default_rng(0))) == {0, 1, 2}


def test_refinement_moves_a_page_that_only_its_own_words_held():
    rows = unit_length(sparse.csr_array(np.float32([[1, 0, 0], [1, 0, 0], [1, 0, 3], [0, 1, 0], [0, 1, 0]])))
    assert refine(rows, np.array([0, 0, 1, 1, 1])).tolist() == [0, 0, 0, 1, 1]


def test_a_page_is_left_out_of_its_own_centre():
    rows = sparse.csr_array(np.float32([[1, 0], [0, 1], [1, 0]]))
    assert best_topics(rows, np.array([0, 0, 1]))[0] == 1


def test_adjusted_rand_by_hand():
    assert adjusted_rand(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0])) == 1
    assert adjusted_rand(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 2])) == pytest.approx(4 / 7)
