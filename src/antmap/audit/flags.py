"""Flags on pages: duplicate, near-duplicate, thin, off-topic and misfiled."""

import numpy as np

from antmap.arrays import Bools, Ints, Sparse, members
from antmap.audit.sections import misfiled_pages
from antmap.partition.refine import best_topics
from antmap.result import Result
from antmap.vectors.weights import shared_columns

OFF_TOPIC = "off-topic"
_THIN_WORDS = 100
_FEWEST_TO_JUDGE = 30


def flag_pages(result: Result, rows: Sparse, labels: Ints) -> None:
    """`rows` and `labels` are those of the pages that are not copies."""
    index = result.contents
    originals, copy_of = np.unique(index.originals, return_inverse=True)
    lengths = np.array([page.word_count for page in result.pages])
    # In a pile of titles or snippets, being short is no fault.
    is_thin = lengths < min(_THIN_WORDS, np.median(lengths) / 4)
    is_off_topic = off_topic(rows, labels)[copy_of]
    fitting = misfiled_pages(result, rows, originals)
    for page, thin, off, row in zip(
        result.pages, is_thin.tolist(), is_off_topic.tolist(), copy_of.tolist(), strict=True
    ):
        page.duplicate_of, page.fits_section = "", "" if off or thin else fitting.get(row, "")
        page.flags = ["thin"] * thin + [OFF_TOPIC] * off + ["misfiled"] * bool(page.fits_section)
    _flag_copies(result, copy_of)


def _flag_copies(result: Result, groups: Ints) -> None:
    """The page that a person would call the original is the oldest, then the one with the shortest id."""
    pages, fingerprints = result.pages, result.contents.fingerprints.tolist()
    copied = np.flatnonzero(np.bincount(groups)[groups] > 1)
    for group in members(np.unique(groups[copied], return_inverse=True)[1]) if len(copied) else []:
        ranked = sorted(
            copied[group].tolist(), key=lambda i: (pages[i].date[:10] or "~", len(pages[i].id), pages[i].id)
        )
        for copy in ranked[1:]:
            pages[copy].duplicate_of = pages[ranked[0]].id
            pages[copy].flags.insert(
                0, "duplicate" if fingerprints[copy] == fingerprints[ranked[0]] else "near-duplicate"
            )


def off_topic(rows: Sparse, labels: Ints) -> Bools:
    """Pages far less like any topic than other pages of their length are."""
    if len(labels) < _FEWEST_TO_JUDGE:
        return np.zeros(len(labels), bool)
    fit = np.log(np.maximum(best_topics(rows[:, shared_columns(rows)], labels)[1], 1e-3))
    length = np.log1p(np.diff(rows.indptr))
    expected = np.polynomial.polynomial.polyvander(length - length.mean(), 2)
    residual = fit - expected @ np.linalg.lstsq(expected, fit)[0]
    residual -= np.median(residual)
    is_far: Bools = (residual < -max(2.5 * 1.48 * np.median(np.abs(residual)), 0.5)) | (fit <= np.log(2e-3))
    return is_far
