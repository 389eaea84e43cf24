"""Topics for new pages, while the old pages keep theirs."""

import numpy as np

from antmap.arrays import Bools, Floats, Ints, Sparse, largest_first, spread_sample
from antmap.partition.kmeans import kmeans
from antmap.partition.linkage import merge_groups
from antmap.partition.refine import best_topics, fit_and_margin, nearest_topics, refine, topic_products
from antmap.vectors.products import sparse_times
from antmap.vectors.scents import word_vectors

LEAST_NEW_TOPIC = 8
_POOR_FIT = 0.75  # of the old pages' usual cosine to their topic
_SAME_SUBJECT = (1.12, 1.25, 1.4, 1.6)  # times the likeness of pages of different topics


def new_neighbours(rows: Sparse, old: int, count: int) -> tuple[Ints, Floats]:
    """For each row from `old` on, the other rows most like it, and their cosines."""
    found, likeness = [], []
    count = max(1, min(count, rows.shape[0] - 1))
    for start in range(old, rows.shape[0], 256):
        some = rows[start : start + 256]
        used = np.unique(some.indices)
        cosines = sparse_times(rows[:, used], some[:, used].T.toarray()).T.copy()
        cosines[np.arange(len(cosines)), np.arange(start, start + len(cosines))] = -1
        best = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, axis=1), axis=1), axis=1)
        found.append(best)
        likeness.append(np.take_along_axis(cosines, best, axis=1))
    return np.vstack(found), np.vstack(likeness)


def place_newcomers(rows: Sparse, labels: Ints, neighbours: Ints, seed: int) -> tuple[Ints, Bools]:
    """The topic of each row after those that have `labels`, and whether it fits nowhere.

    New topics get the numbers after the old. They are made of pages that fit the old topics badly and
    whose neighbours are new as well.
    """
    old, topics = len(labels), int(labels.max()) + 1
    old_rows, new_rows = rows[:old], rows[old:]
    found, fit = nearest_topics(old_rows, labels, new_rows)
    sample = spread_sample(old, 5000)
    old_fit, _ = fit_and_margin(old_rows[sample], labels[sample])
    usual_fit = np.median(old_fit)
    is_poor = fit < _POOR_FIT * usual_fit
    keeps_apart = (neighbours >= old).mean(axis=1) >= min((1 + len(found) / rows.shape[0]) / 2, 0.9)
    strangers = np.flatnonzero(keeps_apart & (fit < usual_fit))
    fits_nowhere = fit < np.quantile(old_fit, 0.02) * _POOR_FIT
    if len(strangers) < LEAST_NEW_TOPIC:
        return found, fits_nowhere

    groups = _group(new_rows[strangers], _background(old_rows[sample], labels[sample]), np.bincount(labels).max(), seed)
    sizes, own_fit = np.bincount(groups), fit_and_margin(new_rows[strangers], groups)[0]
    is_topic = (sizes >= LEAST_NEW_TOPIC) & (np.bincount(groups, is_poor[strangers]) > sizes / 2)
    is_topic &= np.bincount(groups, own_fit - fit[strangers]) > 0
    if not is_topic.any():
        return found, fits_nowhere
    founders = strangers[is_topic[groups]]
    found[founders] = topics + largest_first(groups[is_topic[groups]])
    for _ in range(3):
        found = best_topics(rows, np.concatenate([labels, found]))[0][old:]
    return found, fits_nowhere & (found < topics)


def _background(rows: Sparse, labels: Ints) -> float:
    """The mean cosine between pages of different topics. With one topic, half of that within it."""
    sums, sizes = topic_products(rows, labels), np.bincount(labels)
    apart = len(labels) ** 2 - sizes @ sizes
    return float((sums.sum() - np.trace(sums)) / apart if apart else (sums.sum() / len(labels) ** 2) / 2)


def _group(rows: Sparse, background: float, largest: float, seed: int) -> Ints:
    """Small groups, joined while they have more in common than different topics do, and are not far too large."""
    count = min(max(rows.shape[0] // LEAST_NEW_TOPIC, 1), 30)
    parts = refine(rows, kmeans(word_vectors(rows), count, np.random.default_rng(seed), starts=3))
    sums, sizes = topic_products(rows, parts), np.bincount(parts).astype(float)
    groupings = [merge_groups(sums, sizes, factor * background)[parts] for factor in _SAME_SUBJECT]
    return next((groups for groups in groupings if np.bincount(groups).max() <= 1.25 * largest), groupings[0])
