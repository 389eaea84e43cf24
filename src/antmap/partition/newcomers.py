"""New topics among new pages, while the old pages keep theirs."""

import numpy as np

from antmap.common.arrays import Ints, Sparse, largest_first, spread_sample
from antmap.partition.kmeans import kmeans
from antmap.partition.linkage import merge_groups
from antmap.partition.refine import best_topics, fit_and_margin, nearest_topics, refine, topic_products
from antmap.vectors.lsi import word_vectors
from antmap.vectors.products import sparse_times

LEAST_NEW_TOPIC = 8  # a handful of strays can be alike by chance
_POOR_FIT = 0.75  # of the old pages' usual cosine to their topic
_SAME_SUBJECT = (1.12, 1.25, 1.4, 1.6)  # times the likeness of pages of different topics; tried in turn
_LARGEST = 1.25  # times the largest old topic; a group past this is likely several subjects
_NEIGHBOURS = 10  # about the size of the least new topic, whose pages must be able to fill the list
_MOST_GROUPS = 30  # they are joined afterwards, so they need only be finer than the subjects
_MOST_SAMPLED = 5000  # old pages, for a median and a mean
_ROWS_AT_ONCE = 256  # bounds the table of cosines
_ROUNDS = 3  # in which other new pages may join the founders


def find_new_topics(rows: Sparse, labels: Ints, seed: int) -> Ints:
    """For each row after those that have `labels`, its new topic, from 0 and the largest first; -1 for none.

    New topics are made of pages that fit the old topics badly, and whose neighbours are new as well.
    """
    old = len(labels)
    topics = int(labels.max()) + 1
    old_rows = rows[:old]
    new_rows = rows[old:]
    new_topics = np.full(new_rows.shape[0], -1)
    found, fit = nearest_topics(old_rows, labels, new_rows)
    sample = spread_sample(old, _MOST_SAMPLED)
    usual_fit = np.median(fit_and_margin(old_rows[sample], labels[sample])[0])
    is_poor = fit < _POOR_FIT * usual_fit
    if is_poor.sum() <= LEAST_NEW_TOPIC / 2:
        return new_topics
    loose = np.flatnonzero(fit < usual_fit)
    # Halfway between the share of new neighbours that chance would give, and all.
    least_share = min((1 + len(found) / rows.shape[0]) / 2, 1 - 1 / _NEIGHBOURS)
    strangers = loose[(_neighbours(rows, old + loose) >= old).mean(axis=1) >= least_share]
    if len(strangers) < LEAST_NEW_TOPIC:
        return new_topics

    groups = _group(new_rows[strangers], _background(old_rows[sample], labels[sample]), np.bincount(labels).max(), seed)
    sizes = np.bincount(groups)
    own_fit, _ = fit_and_margin(new_rows[strangers], groups)
    is_topic = (sizes >= LEAST_NEW_TOPIC) & (np.bincount(groups, is_poor[strangers]) > sizes / 2)
    is_topic &= np.bincount(groups, own_fit - fit[strangers]) > 0
    if not is_topic.any():
        return new_topics
    found[strangers[is_topic[groups]]] = topics + largest_first(groups[is_topic[groups]])
    for _ in range(_ROUNDS):
        found = best_topics(rows, np.concatenate([labels, found]))[old:]
    is_founder = found >= topics
    new_topics[is_founder] = largest_first(found[is_founder])
    return new_topics


def _neighbours(rows: Sparse, chosen: Ints) -> Ints:
    """For each chosen row, the other rows most like it, in no order."""
    found = []
    count = min(_NEIGHBOURS, rows.shape[0] - 1)
    for start in range(0, len(chosen), _ROWS_AT_ONCE):
        numbers = chosen[start : start + _ROWS_AT_ONCE]
        some = rows[numbers]
        used = np.unique(some.indices)
        cosines = sparse_times(rows[:, used], some[:, used].T.toarray()).T.copy()
        cosines[np.arange(len(numbers)), numbers] = -1
        found.append(np.argpartition(-cosines, count - 1, axis=1)[:, :count])
    return np.vstack(found)


def _background(rows: Sparse, labels: Ints) -> float:
    """The mean cosine between pages of different topics. With one topic, half of that within it."""
    sums = topic_products(rows, labels)
    sizes = np.bincount(labels)
    apart = len(labels) ** 2 - sizes @ sizes
    return float((sums.sum() - np.trace(sums)) / apart if apart else (sums.sum() / len(labels) ** 2) / 2)


def _group(rows: Sparse, background: float, largest: float, seed: int) -> Ints:
    """Small groups, joined while they have more in common than different topics do, and are not far too large."""
    count = min(max(rows.shape[0] // LEAST_NEW_TOPIC, 1), _MOST_GROUPS)
    parts = refine(rows, kmeans(word_vectors(rows)[0], count, np.random.default_rng(seed), starts=3))
    sums = topic_products(rows, parts)
    sizes = np.bincount(parts).astype(float)
    groupings = [merge_groups(sums, sizes, factor * background)[parts] for factor in _SAME_SUBJECT]
    return next((groups for groups in groupings if np.bincount(groups).max() <= _LARGEST * largest), groupings[0])
