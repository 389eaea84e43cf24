"""The centres of groups of pages, kept as the sums of their sparse rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from antmap.common.arrays import Bools, Floats, Ints, Sparse
from antmap.partition.refine import centre_cosines
from antmap.records.topics import TopicKey
from antmap.vectors.products import csr_parts, sparse_products, sparse_times, sum_table
from antmap.vectors.weights import row_squares

_COSINES_AT_ONCE = 1 << 22  # 32 MB, for any number of pages and groups
# To sort so many sums by feature takes a tenth of a second, which a few pages should not wait for.
_MANY_ENTRIES = 4_000_000
_FEW_LEAVES = 0.2
_MOST_DENSE_GROUPS = 64  # among more, most terms are in few of them


def group_sums(rows: Sparse, groups: Ints, count: int) -> Sparse:
    """(count, features): the sum of each group's rows."""
    entries = np.ones(len(groups), np.float32), (groups.astype(np.int32), np.arange(len(groups), dtype=np.int32))
    return sparse.csr_array(entries, (count, len(groups))) @ rows


def with_new_columns(sums: Sparse, place: int, count: int) -> Sparse:
    """With `count` empty columns before the one at `place`."""
    columns = np.where(sums.indices < place, sums.indices, sums.indices + count)
    return sparse.csr_array((sums.data, columns, sums.indptr), (sums.shape[0], sums.shape[1] + count))


class Centres:
    def __init__(self, sums: Sparse) -> None:
        self._sums = sums
        self._squares = row_squares(sums).astype(np.float64)

    @cached_property
    def _by_feature(self) -> tuple[Ints, Ints, Floats]:
        return csr_parts(self._sums.T.tocsr())

    @cached_property
    def _table(self) -> Floats:
        return sum_table(self._sums)

    def _products(self, rows: Sparse) -> Floats:
        """Both ways add the same numbers in the same order. A dense table is slower to make, and faster to use."""
        groups, features = self._sums.shape
        if groups <= _MOST_DENSE_GROUPS and rows.nnz > features:
            return sparse_times(rows, self._table)[:, :groups]
        return sparse_products(rows, self._by_feature, groups)

    def cosines(self, rows: Sparse, homes: Ints | None = None) -> Iterator[tuple[slice, Floats]]:
        """Blocks of rows, each with its (rows, groups) cosines. `homes` has the group that holds each row, or -1."""
        count = rows.shape[0]
        homes = np.full(count, -1) if homes is None else homes
        step = max(_COSINES_AT_ONCE // len(self._squares), 1)
        for start in range(0, count, step):
            block = slice(start, start + step)
            some = rows if step >= count else rows[block]
            yield block, centre_cosines(self._products(some), self._squares, homes[block], row_squares(some))

    def nearest(self, rows: Sparse, homes: Ints | None = None) -> tuple[Ints, Floats]:
        """For each row the nearest group, and the cosine to it."""
        groups = np.empty(rows.shape[0], np.int64)
        fit = np.empty(rows.shape[0])
        for block, cosines in self.cosines(rows, homes):
            groups[block] = cosines.argmax(axis=1)
            fit[block] = cosines.max(axis=1)
        return groups, fit


@dataclass(frozen=True)
class TopicCentres:
    """A sum for each leaf: a subtopic, or a topic that has none. A topic's sum is that of its leaves."""

    topics: Ints  # of each leaf
    subtopics: Ints
    sums: Sparse  # (leaves, features)
    word_features: int  # the columns that come before those of an encoder

    @classmethod
    def fit(cls, rows: Sparse, leaves: Ints, keys: Ints, word_features: int) -> "TopicCentres":
        """`keys` is (leaves, 2): each leaf's topic and subtopic. `leaves` has the leaf of each row."""
        return cls(keys[:, 0], keys[:, 1], group_sums(rows, leaves, len(keys)), word_features)

    @cached_property
    def numbers(self) -> Ints:
        """The topics, in the order of the groups of `of_topics`."""
        return np.unique(self.topics)

    @cached_property
    def _topic_sums(self) -> Sparse:
        return group_sums(self.sums, self.numbers.searchsorted(self.topics), len(self.numbers))

    @cached_property
    def of_topics(self) -> Centres:
        return Centres(self._topic_sums)

    @cached_property
    def of_topics_by_words(self) -> Centres:
        has_encoder = self.word_features < self.sums.shape[1]
        return Centres(self._topic_sums[:, : self.word_features]) if has_encoder else self.of_topics

    @cached_property
    def of_leaves(self) -> Centres:
        return Centres(self.sums)

    def nearest_subtopics(self, rows: Sparse, topics: Ints) -> Ints:
        """For each row the nearest subtopic within its topic; NO_SUBTOPIC where that has none."""
        is_needed = np.isin(self.topics, topics)
        if self.sums.nnz > _MANY_ENTRIES and 0 < is_needed.mean() < _FEW_LEAVES:
            return self.only(is_needed).nearest_subtopics(rows, topics)
        subtopics = np.empty(len(topics), np.int64)
        for block, cosines in self.of_leaves.cosines(rows):
            subtopics[block] = self.subtopics[np.where(self.topics == topics[block, None], cosines, -2).argmax(axis=1)]
        return subtopics

    @property
    def leaf_keys(self) -> list[TopicKey]:
        return list(zip(self.topics.tolist(), self.subtopics.tolist(), strict=True))

    def renumbered(self, new_keys: Mapping[TopicKey, TopicKey]) -> "TopicCentres":
        keys = np.array([new_keys.get(key, key) for key in self.leaf_keys])
        return TopicCentres(keys[:, 0], keys[:, 1], self.sums, self.word_features)

    def only(self, is_kept: Bools) -> "TopicCentres":
        kept = np.flatnonzero(is_kept)
        return TopicCentres(self.topics[kept], self.subtopics[kept], self.sums[kept], self.word_features)

    def widened(self, place: int, count: int) -> "TopicCentres":
        """With `count` more features of words, before the one at `place`."""
        sums = with_new_columns(self.sums, place, count)
        return TopicCentres(self.topics, self.subtopics, sums, self.word_features + count)

    def followed_by(self, new: "TopicCentres") -> "TopicCentres":
        return TopicCentres(
            np.concatenate([self.topics, new.topics]),
            np.concatenate([self.subtopics, new.subtopics]),
            sparse.vstack([self.sums, new.sums], "csr"),
            self.word_features,
        )
