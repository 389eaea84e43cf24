"""Ridge regression from texts' tokens to an encoder's vectors, so that only a sample need be encoded.

The features are the TF-IDF of the commonest tokens, and the sum of the encoder's own input vectors for all tokens,
weighted likewise. The second kind speaks for the words and the subjects that the sample lacks.
"""

from collections.abc import Sequence

import numpy as np

from antmap.common.arrays import Floats, Sparse, unit_rows
from antmap.common.errors import AntmapError
from antmap.records.regression import Regression
from antmap.vectors.encoder import Encoder
from antmap.vectors.products import inner_products, sparse_times
from antmap.vectors.weights import document_frequencies, idf, log_weighted, unit_length

_COMMON_TOKENS = 2000  # all tokens would add only 0.01 or 0.02 to an estimate's cosine; time grows with the cube
_PENALTY = 1.0  # the best of 0.1 to 1 on held-out pages, where each kind of feature has rows of length 1


def _table_sums(encoder: Encoder, rows: Sparse) -> Floats:
    used = np.flatnonzero(document_frequencies(rows))
    return sparse_times(rows[:, used], encoder.token_vectors(used))


def fit_regression(encoder: Encoder, texts: Sequence[str], vectors: Floats, languages: list[str]) -> Regression:
    """`vectors` are what the encoder gave for the texts."""
    counts = encoder.count_tokens(texts)
    weights = idf(counts).astype(np.float32)
    rows = unit_length(log_weighted(counts, weights))
    frequencies = document_frequencies(counts)
    commonest = np.argsort(-frequencies, kind="stable")[:_COMMON_TOKENS]
    common = np.sort(commonest[frequencies[commonest] > 1])
    sums = _table_sums(encoder, rows)
    features = np.hstack([rows[:, common].toarray(), sums])
    means = features.mean(axis=0)
    features -= means

    penalties = np.full(features.shape[1], _PENALTY)
    penalties[len(common) :] *= max(sums.var(axis=0).sum(), 1e-6)  # as if the sums were scaled to length 1
    gram = inner_products(features, features)
    gram[np.diag_indices_from(gram)] += penalties
    vectors = vectors.astype(np.float32)
    coefficients = np.linalg.solve(gram, inner_products(features, vectors)).astype(np.float16)
    return Regression(
        languages=languages,
        idf=weights,
        common_tokens=common,
        coefficients=coefficients,
        intercept=-means @ coefficients,
        centre=vectors.mean(axis=0),
    )


def estimate_vectors(regression: Regression, encoder: Encoder, texts: Sequence[str]) -> Floats:
    """(texts, dimensions). The dense product is in double precision, where a batch changes no bit that is kept."""
    counts = encoder.count_tokens(texts)
    of_tokens, of_table = np.split(regression.coefficients, [len(regression.common_tokens)])
    if (counts.shape[1], encoder.token_width) != (len(regression.idf), len(of_table)):
        raise AntmapError("the model has other tokens than when this atlas was made; restore it, or cluster again")
    rows = unit_length(log_weighted(counts, regression.idf))
    estimates: Floats = _table_sums(encoder, rows) @ of_table.astype(np.float64)
    estimates += sparse_times(rows[:, regression.common_tokens], of_tokens)
    estimates += regression.intercept
    # An estimate shrinks towards the centre, and by that alone would differ from the sample's vectors.
    radius = np.sqrt(max(1 - float(regression.centre @ regression.centre), 0))
    vectors: Floats = regression.centre + radius * unit_rows(estimates)
    return vectors
