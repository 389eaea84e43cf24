"""The colony as scikit-learn estimators, for any vectors."""

from typing import Any, Self

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.common.extras import require
from antmap.common.settings import check_choice, check_whole
from antmap.estimators import points
from antmap.parallel import threads

require("sklearn", "sklearn", "antmap.estimators")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402

_METRICS = ("auto", "cosine", "euclidean")


class _OnPoints(BaseEstimator):  # type: ignore[misc]
    metric: str
    random_state: Any
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _threads(self) -> Any:
        return threads(self.n_jobs if self.n_jobs and self.n_jobs > 0 else None)

    def _learn(self, X: Any) -> tuple[Floats, int]:
        check_choice("metric", self.metric, _METRICS)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32])
        self._projection = points.Projection(X, self.metric)
        self._vectors = self._projection(X)
        return self._vectors, int(check_random_state(self.random_state).randint(2**31 - 1))

    def _nearest_fitted(self, X: Any) -> Ints:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=False)
        with self._threads():
            return points.nearest_row(self._projection(X), self._vectors)


class AntColony(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _OnPoints):  # type: ignore[misc]
    """Turns vectors into positions on a map, on which similar rows lie together.

    metric: "cosine", "euclidean", or "auto": cosine for sparse input and Euclidean for dense.
    random_state, n_jobs: as in scikit-learn, except that by default the seed is fixed and all cores are used.

    After `fit`, `cells_` holds the (x, y) of each row, and no two rows share one.
    """

    def __init__(self, *, metric: str = "auto", random_state: Any = 0, n_jobs: int | None = None) -> None:
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None) -> Self:
        with self._threads():
            self.cells_ = points.lay_out_points(*self._learn(X))
        self._n_features_out = 2
        return self

    def transform(self, X: Any) -> Floats:
        """Each row by itself goes to the cell of the fitted row most like it, so rows may share a position."""
        nearest = self._nearest_fitted(X)
        return self.cells_[nearest].astype(np.float64)


class AntClustering(ClusterMixin, _OnPoints):  # type: ignore[misc]
    """Labels vectors by the vote of several colonies. Every row gets a cluster, the largest of which is 0.

    n_clusters: their number, which is otherwise chosen. The other parameters are those of `AntColony`.

    After `fit`, `labels_` holds each row's cluster and `n_clusters_` their number.
    """

    def __init__(
        self, n_clusters: int | None = None, *, metric: str = "auto", random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None) -> Self:
        check_whole("n_clusters", self.n_clusters, 1)
        with self._threads():
            vectors, seed = self._learn(X)
            if self.n_clusters and self.n_clusters > len(vectors):
                raise ValueError(f"n_samples={len(vectors)} should be >= n_clusters={self.n_clusters}")
            self.labels_ = points.cluster_points(vectors, self.n_clusters, seed)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of the fitted row most like each row."""
        nearest = self._nearest_fitted(X)
        return self.labels_[nearest]
