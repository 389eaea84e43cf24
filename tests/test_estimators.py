import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import load_digits, make_blobs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from antmap.estimators import AntClustering, AntColony
from samples import made_up_subjects


@pytest.mark.parametrize("estimator", [AntColony(), AntClustering()], ids=repr)
def test_scikit_learns_checks(estimator):
    assert len(check_estimator(estimator, on_skip=None)) > 40


def test_digits():
    images, digits = load_digits(return_X_y=True)
    assert adjusted_rand_score(digits, AntClustering(10).fit_predict(images)) >= 0.8


def test_the_nearest_digits_on_the_map_are_the_same_digit():
    images, digits = load_digits(return_X_y=True)
    cells = AntColony().fit(images).cells_
    assert (digits[KDTree(cells).query(cells, 6)[1][:, 1:]] == digits[:, None]).mean() >= 0.955


@pytest.mark.parametrize("rows", [300, 9000])
def test_cells_are_exclusive_and_transform_places_each_row_by_itself(rows):
    points, blobs = make_blobs(rows, 6, centers=3, random_state=1)
    colony = AntColony().fit(points)
    assert len(np.unique(colony.cells_, axis=0)) == rows
    assert (colony.transform(points[:50]) == colony.cells_[:50]).all()
    at = dict(zip(map(tuple, colony.cells_.tolist()), blobs, strict=True))
    assert np.mean([at[x + 1, y] == blob for (x, y), blob in at.items() if (x + 1, y) in at]) > 0.95


@pytest.mark.parametrize("steps", [[AntClustering()], [AntColony(), AntClustering(3)]])
def test_sparse_input_in_a_pipeline(steps):
    texts = [row["text"] for row in made_up_subjects(3, 50)]
    pipeline = make_pipeline(TfidfVectorizer(), *steps).fit(texts[:120])
    assert adjusted_rand_score([0, 1, 2] * 50, pipeline.predict(texts)) > 0.9
