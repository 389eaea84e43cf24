"""The paper's equations on cases worked by hand, and the compiled walk against a plain reading of its pseudocode."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse

import antmap
from antmap import PaperSettings
from antmap.ants import walk
from antmap.common.progress import silent
from antmap.common.settings import Settings
from antmap.evaluation.scores import score
from antmap.partition.heaps import count_heaps
from antmap.pipeline.intake import read_pile
from antmap.pipeline.paper import Vectors, sort_and_cut
from antmap.reading.corpus import finish
from antmap.vectors.distances import distance_matrix
from antmap.vectors.weights import boolean, term_frequency, tf_idf
from plain_walk import plain_walk
from samples import groups, html, read_csv, subject_rows, write_files, write_jsonl

COUNTS = sparse.csr_array(np.array([[2, 1, 1], [0, 3, 0], [0, 1, 1]], np.float32))


def test_boolean_weights():
    assert boolean(COUNTS).toarray().tolist() == [[1, 1, 1], [0, 1, 0], [0, 1, 1]]


def test_equation_1():
    assert term_frequency(COUNTS).toarray().tolist() == [[0.5, 0.25, 0.25], [0, 1, 0], [0, 0.5, 0.5]]


def test_equations_2_and_3():
    idf = math.log(4 / 1), math.log(4 / 3), math.log(4 / 2)
    assert tf_idf(COUNTS).toarray()[0] == pytest.approx([0.5 * idf[0], 0.25 * idf[1], 0.25 * idf[2]])


@pytest.mark.parametrize(
    ("folding", "first"), [("printed", 2 * math.sqrt(2)), ("plain", math.sqrt(2)), ("inverse", math.sqrt(0.5))]
)
def test_equation_6(folding, first):
    # Two pages (1, 1, 0) and one (0, 0, 1): sigma = (2, 1), and the first column of U is (1, 1, 0) / sqrt 2.
    paper = PaperSettings(weights="boolean", dimensions=1, folding=folding)
    vectors = Vectors(sparse.csr_array(np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]])), paper)
    assert vectors.factors.singular_values == pytest.approx([2, 1])
    assert np.abs(vectors.coordinates(paper)).ravel() == pytest.approx([first, first, 0])


def test_equations_4_to_6_against_a_direct_decomposition():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.5, (12, 40)))
    term_by_page = tf_idf(counts).toarray().T
    u, sigma, _ = np.linalg.svd(term_by_page)
    paper = PaperSettings(dimensions=5)
    assert np.abs(Vectors(counts, paper).coordinates(paper)) == pytest.approx(
        np.abs(term_by_page.T @ u[:, :5] * sigma[:5])
    )


def test_distances():
    points = np.array([[3.0, 0], [0, 4], [6, 0], [0, 0]])
    assert distance_matrix(points @ points.T, "euclidean")[0].tolist() == [0, 5, 3, 3]
    assert distance_matrix(points @ points.T, "cosine")[0].tolist() == [0, 1, 0, 1]


def test_equations_7_and_10():
    distances = np.array([[0, 0.25, 0.5, 3]] * 4, np.float32)
    grid = np.array([[1, -1, -1, 3], [-1, 0, 2, -1], [-1] * 4, [-1] * 4], np.int32)
    assert walk.local_density(distances, grid, 0, 1, 1, 3, 1.0, False) == pytest.approx((0.75 + 0.5) / 9)
    assert walk.local_density(distances, grid, 0, 2, 0, 3, 1.0, False) == 0  # 0.5 - 2 is not above 0
    assert walk.local_density(distances, grid, 0, 0, 3, 3, 6.0, True) == pytest.approx((1 - 0.25 / 6 + 0.5) / 9)
    fast = walk.speed_alpha(1.0, 4, 6)
    assert (walk.speed_alpha(1.0, 1, 6), fast) == (1, 1.5)
    assert walk.local_density(distances, grid, 0, 1, 1, 3, fast, False) == pytest.approx((5 / 6 + 2 / 3) / 9)


def test_equations_8_and_9():
    assert [walk.pick_up_probability(f, 0.1) for f in (0.0, 0.1, 0.3)] == pytest.approx([1, 1 / 4, 1 / 16])
    assert [walk.drop_probability(f, 0.15) for f in (0.0, 0.1, 0.15, 0.3)] == [0, 0.2, 1, 1]


def test_equations_11_to_14():
    scores = score(list("aaaabb"), [0, 0, 0, 1, 1, 1])
    assert scores.confusion == [[3, 1], [0, 2]]
    assert [(c.precision, c.recall, c.f) for c in scores.classes] == [
        pytest.approx((1, 3 / 4, 6 / 7)),
        pytest.approx((2 / 3, 1, 4 / 5)),
    ]
    assert scores.f == pytest.approx(4 / 6 * 6 / 7 + 2 / 6 * 4 / 5)
    information = math.log(1.5) / 2 + math.log(0.5) / 6 + math.log(2) / 3
    assert scores.nmi == pytest.approx(2 * information / (math.log(2) + math.log(3) - 2 / 3 * math.log(2)))


def gaussians(each, seed=0):
    labels = np.repeat(np.arange(4), each)
    points = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]])[labels] + np.random.default_rng(seed).normal(
        0, 0.25, (4 * each, 2)
    )
    return distance_matrix(points @ points.T, "euclidean"), labels


SETTINGS = st.builds(
    PaperSettings,
    alpha=st.sampled_from([0.5, 1.0, 3.0]),
    window=st.sampled_from([3, 5]),
    cells_per_page=st.sampled_from([1.1, 4.0]),
    edges=st.sampled_from(["walls", "wrap"]),
    ants=st.integers(1, 30),
    steps=st.just(100),
    speeds=st.booleans(),
    memory=st.booleans(),
    memory_size=st.integers(1, 4),
    switches=st.booleans(),
    switch_after=st.just(5),
)


@given(SETTINGS, st.integers(0, 1000))
def test_compiled_walk_equals_the_plain_reading(paper, seed):
    distances, _ = gaussians(6, seed)
    state, alpha = walk.start_walk(24, paper, np.random.default_rng(seed)), walk.absolute_alpha(distances, paper)
    grid, ants = plain_walk(state, distances, alpha, paper, np.random.default_rng(seed + 1), 150)
    walk.advance(state, distances, alpha, paper, np.random.default_rng(seed + 1), 150)
    assert grid == {(x, y): page for (y, x), page in np.ndenumerate(state.pages_at) if page != walk.NOTHING}
    assert [[*ant.site, -1 if ant.load is None else ant.load] for ant in ants] == state.ants[
        :, [walk.X, walk.Y, walk.LOAD]
    ].tolist()


@given(SETTINGS, st.integers(1, 8))
def test_no_page_is_lost_or_doubled_and_no_site_is_shared(paper, each):
    def watch(state, *_):
        held = [*state.pages_at.ravel(), *state.ants[:, walk.LOAD]]
        assert sorted(page for page in held if page != walk.NOTHING) == list(range(4 * each))
        assert len({(x, y) for x, y in state.ants[:, [walk.X, walk.Y]]}) == paper.ants

    cells = walk.run_walk(gaussians(each)[0], paper, np.random.default_rng(each), watch)
    assert len(np.unique(cells, axis=0)) == 4 * each


def test_four_gaussian_groups_are_found():
    distances, labels = gaussians(100)
    found = [score(labels, sort_and_cut(distances, 4, PaperSettings(), seed)[1]).f for seed in range(3)]
    assert np.mean(found) >= 0.9


def test_heaps_are_pages_that_touch():
    cells = np.array([[0, 0], [1, 1], [2, 1], [5, 5], [5, 6], [9, 0]])
    assert [count_heaps(cells, least) for least in (1, 2, 3, 4)] == [3, 2, 1, 1]


def test_words_are_all_the_visible_ones_unstemmed_and_once(tmp_path):
    page = html("Goats", "<nav>Menu</nav><p>The farmer's 2 GOATS, x-ray</p><script>hidden</script>")
    pile = antmap.read(write_files(tmp_path, {"a.html": page, "b.txt": f"ID=7\nDATASET=Leak\nHTML={page}"}))
    settings = Settings(paper=PaperSettings())
    terms = finish(read_pile(pile, settings, 1, silent), settings).index
    assert terms.vocabulary == ["2", "farmer", "goats", "menu", "ray", "x"]
    assert terms.counts.toarray().tolist() == [[1, 1, 2, 1, 1, 1]] * 2


def test_the_method_sorts_clear_subjects(tmp_path):
    paper = PaperSettings(distance="cosine", dimensions=3, folding="plain")
    atlas = antmap.cluster(subject_rows(60), topics=3, method="paper", paper=paper)
    assert antmap.evaluate(atlas, by_folder=True).f > 0.85
    atlas.save(tmp_path)
    assert antmap.load(tmp_path).state.settings.paper == paper
    assert (
        antmap.cluster(subject_rows(60)[::-1], topics=3, method="paper", paper=replace(paper)).labels
        == atlas.labels[::-1]
    )


@pytest.mark.parametrize("texts", [["goat"], ["goat", "goat"], ["the", "and"], ["goat milk", "star dust", "rye"]])
def test_tiny_piles(texts):
    assert groups(antmap.cluster(texts, method="paper").pages) == [sorted(str(n + 1) for n in range(len(texts)))]


def test_a_pile_past_the_limit_is_refused_before_its_end():
    endless = (f"goat {number} " * 50 for number in range(10**9))
    with pytest.raises(antmap.UsageError, match="limit of 5,000 pages"):
        antmap.cluster(endless, method="paper")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--distance cosine", "--distance is used only by --method paper"),
        ("--no-memory", "--memory is used only by"),
        ("--method paper --no-memory --memory-size 3", "only with --memory"),
        ("--method paper --window 4", "odd"),
        ("--method paper --dimensions many", "'many'"),
        ("--method paper --alpha nan", "not nan"),
    ],
)
def test_wrong_options(cli, farm, options, message):
    status, _, errors = cli("cluster", farm, *options.split())
    assert status == 2 and message in errors


@pytest.mark.parametrize("method", ["colony", "paper"])
def test_animation(cli, farm, tmp_path, method):
    cli("cluster", farm, "--method", method, "-o", "still")
    for _ in range(2):
        assert cli("cluster", farm, "--method", method, "--animate", "ants.gif")[0] == 0
    with Image.open(tmp_path / "ants.gif") as film:
        assert film.n_frames > 10
    assert read_csv(tmp_path / "still/pages.csv") == read_csv(tmp_path / "antmap-out/pages.csv")
    write_files(tmp_path, {"mine.gif": "GIF89a"})
    assert cli("cluster", farm, "--animate", "mine.gif")[0] == 1


def test_evaluate_shows_ids_that_do_not_match(cli, farm, tmp_path):
    cli("cluster", farm, "--topics", 3)
    lines = [f"{row['id']};{row['id'].split('/')[0]}" for row in subject_rows(20)[1:]]
    write_files(tmp_path, {"labels.csv": "\n".join(["ID;Label", *lines, "gone;goats"])})
    status, output, _ = cli("evaluate", "antmap-out", "labels.csv")
    assert status == 0 and "F 1.0000   NMI 1.0000   ARI 1.0000" in output
    assert "1 (goats/0)" in output and "1 (gone)" in output
    write_files(tmp_path, {"labels.csv": "id,label\nx,y\n"})
    assert "such as 'x'" in cli("evaluate", "antmap-out", "labels.csv")[2]
    assert cli("evaluate", "antmap-out")[0] == 2


@pytest.mark.parametrize("sources", [["pile"], ["pile/goats", "pile/stars"]])
def test_sweep_from_class_folders(cli, tmp_path, sources):
    write_files(tmp_path / "pile", {f"{row['id']}.txt": row["text"] for row in subject_rows(10, ["goats", "stars"])})
    arguments = "sweep", *sources, *"--by-folder --dimensions 2,300,400,all --runs 2 --steps 200 --compare all".split()
    status, output, _ = cli(*arguments)
    assert status == 0 and "rank 20, so 300, 400 dimensions mean 20" in output
    rows = {(row["setting"], row["distance"]): row for row in read_csv(tmp_path / "antmap-sweep/sweep.csv")}
    assert len(rows) == 2 * (4 + 3 + 5) + 5
    assert (rows["one cluster", ""]["f"], rows["antmap's default method", ""]["f"]) == ("0.6667", "1.0")
    assert all(Image.open(tmp_path / f"antmap-sweep/{name}.png").width > 500 for name in ("grids", "runs"))
    assert cli(*arguments)[0] == 1


def test_a_run_of_the_sweep_is_a_run_of_the_method(cli, tmp_path):
    write_jsonl(tmp_path / "farm.jsonl", subject_rows(15))
    cli("sweep", "farm.jsonl", "--by-folder", "--dimensions", 9, "--runs", 1, "--seed", 4, "--steps", 300)
    cli("cluster", "farm.jsonl", *"--method paper --dimensions 9 --topics 3 --seed 4 --steps 300".split())
    swept = float(read_csv(tmp_path / "antmap-sweep/runs.csv")[0]["f"])
    assert swept == pytest.approx(antmap.evaluate("antmap-out", by_folder=True).f, abs=1e-4)
