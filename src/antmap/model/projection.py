"""The fitted bases that give each page a dense vector: LSI for its words, and principal axes for an encoder's."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from antmap.common.arrays import Floats, Ints, Objects, Sparse, to_bytes, unit_rows
from antmap.parallel import map_blocks
from antmap.vectors.lsi import lsi, principal_axes
from antmap.vectors.products import sparse_times
from antmap.vectors.weights import blend

_ENCODED_DIMENSIONS = 64  # each is an entry in every sparse row, and slows the refinement as a term does
# Centred vectors make any few topics look well apart. A part in common, as rows of words have, undoes that.
_COMMON_PART = 0.4
_DIMENSIONS_A_NEW_TOPIC = 4  # one for its subject, and a few to tell its pages apart


@dataclass(frozen=True)
class WordBasis:
    """The LSI basis, a byte an entry. The vectors that it gives are kept no more exactly than that."""

    directions: Ints  # (features, dimensions)
    scales: Floats  # for each feature, what one step of its bytes is worth
    mean: Floats  # of the fitted pages' coordinates

    @classmethod
    def of(cls, basis: Floats, mean: Floats) -> "WordBasis":
        return cls(to_bytes(basis), np.abs(basis).max(axis=1) / np.float32(127), mean)

    def transform(self, rows: Sparse) -> Floats:
        """A unit vector for each row of words."""
        scaled = sparse.csr_array((rows.data * self.scales.take(rows.indices), rows.indices, rows.indptr), rows.shape)
        return unit_rows(sparse_times(scaled, self.directions) - self.mean)

    def extended(self, place: int, new_columns: Sparse, topics: int) -> "WordBasis":
        """With new features before the one at `place`, and dimensions of their own after the old ones.

        `new_columns` holds those features for the pages of some new topics.
        """
        new = lsi(new_columns, _DIMENSIONS_A_NEW_TOPIC * topics).basis
        old = self.directions * self.scales[:, None]
        basis = np.zeros((len(old) + len(new), old.shape[1] + new.shape[1]), np.float32)
        basis[:place, : old.shape[1]] = old[:place]
        basis[place + len(new) :, : old.shape[1]] = old[place:]
        basis[place : place + len(new), old.shape[1] :] = new
        return WordBasis.of(basis, np.pad(self.mean, (0, new.shape[1])))


@dataclass(frozen=True)
class Meaning:
    """How vectors from an encoder or from the user are reduced, and their share beside the words'."""

    mean: Floats
    axes: Floats  # (their dimensions, ours)
    share: float
    languages: list[str]
    offsets: Floats  # (languages + 1, their dimensions): how far each language's pages lie from the rest; then zeros

    @classmethod
    def fit(cls, encoded: Floats, page_languages: Objects, languages: list[str], share: float) -> "Meaning":
        """Even a multilingual encoder keeps `languages` apart, so each is moved to the pile's centre."""
        vectors = unit_rows(encoded)
        means = [vectors[page_languages == language].mean(axis=0) - vectors.mean(axis=0) for language in languages]
        offsets = np.vstack([*means, np.zeros(vectors.shape[1], np.float32)])
        if languages:
            vectors -= offsets[_places(page_languages, languages)]
        return cls(*principal_axes(vectors, _ENCODED_DIMENSIONS), share, languages, offsets)

    def transform(self, encoded: Floats, page_languages: Objects) -> Floats:
        """In double precision, where the size of a batch changes no bit that is kept."""

        def reduce(block: slice) -> Floats:
            centres = self.mean + self.offsets[_places(page_languages[block], self.languages)]
            return unit_rows((unit_rows(encoded[block]).astype(np.float64) - centres) @ self.axes)

        return np.vstack(map_blocks(reduce, len(encoded)))

    def join_rows(self, words: Sparse, reduced: Floats) -> Sparse:
        dense = np.pad(reduced * np.sqrt(1 - _COMMON_PART), ((0, 0), (0, 1)), constant_values=_COMMON_PART**0.5)
        # Dense vectors have far higher cosines than rows of words, so a smaller share gives them the same say.
        share = self.share**2
        return blend([(words, 1 - share), (sparse.csr_array(dense, dtype=np.float32), share)])

    def join_vectors(self, of_words: Floats, reduced: Floats) -> Floats:
        return unit_rows(np.hstack([of_words * np.sqrt(1 - self.share), reduced * np.sqrt(self.share)]))


def _places(page_languages: Objects, languages: list[str]) -> Ints:
    places = {language: place for place, language in enumerate(languages)}
    return np.array([places.get(language, len(languages)) for language in page_languages], np.int64)
