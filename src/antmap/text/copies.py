"""Exact and near copies, by MinHash sketches of each page's runs of three words. No step is quadratic."""

import numpy as np

from antmap.common.arrays import Ints, connect, mix
from antmap.common.kernel import kernel
from antmap.parallel import map_blocks
from antmap.text.words import Words

_BINS = 128  # estimate a likeness of 0.7 with a standard error of 0.04
_BINS_A_BAND = 4  # four 16-bit bins are one 64-bit key
_LEAST_LIKENESS = 0.7  # the share of their runs that near copies have in common
_LEAST_WORDS = 20  # in fewer, one other word may be another subject
_MOST_CUTS = 200  # of one chain; bounds the time, and the pages that are left count as originals
_EMPTY = 0xFFFFFFFF


@kernel("void(i4[::1], i8[::1], i4[::1], i8[::1], i8[::1], u8[::1], u2[:, ::1])")
def _sketch(
    tokens: Ints, starts: Ints, lengths: Ints, first_blocks: Ints, pages: Ints, hashes: Ints, sketches: Ints
) -> None:
    least = np.empty(_BINS, np.int64)
    for page in pages:
        for bin_ in range(_BINS):
            least[bin_] = _EMPTY
        seen = 0
        before = np.uint64(0)
        earlier = np.uint64(0)
        for block in range(first_blocks[page], first_blocks[page + 1]):
            for token in tokens[starts[block] : starts[block] + lengths[block]]:
                word = hashes[token]
                run = (word + np.uint64(3) * before + np.uint64(5) * earlier) * np.uint64(0x9E3779B97F4A7C15)
                bin_ = int(run >> np.uint64(57))
                least[bin_] = min(least[bin_], np.int64((run >> np.uint64(25)) & np.uint64(_EMPTY - 1)))
                seen += 1
                earlier = before
                before = word
        for bin_ in range(_BINS if seen >= _LEAST_WORDS else 0):
            # An empty bin borrows from another. Odd strides visit them all, and differ for the bins of a band.
            lender = bin_
            while least[lender] == _EMPTY:
                lender = (lender + 2 * bin_ + 37) % _BINS
            sketches[page, bin_] = (least[lender] >> 1) % 0xFFFF + 1


def sketch_pages(words: Words, word_hashes: Ints) -> Ints:
    """(pages, 128). The share of columns in which two rows agree estimates their likeness; short pages get zeros."""
    sketches = np.zeros((len(words.page_lengths), _BINS), np.uint16)
    words.for_all_pages(_sketch, word_hashes, sketches)
    return sketches


def first_with_same(keys: Ints) -> Ints:
    """For each row, the first row that has its key."""
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return first[numbers]


def find_originals(fingerprints: Ints, sketches: Ints) -> Ints:
    """For each page, the first page that it is itself a copy or near copy of; else itself."""
    originals = first_with_same(fingerprints)
    pages = np.flatnonzero((originals == np.arange(len(originals))) & (sketches[:, 0] > 0))
    bands = sketches.view(np.uint64)

    def candidates(band: slice) -> Ints:
        # Keys and rows sort together as one number. Each page meets only the one before it with its key.
        shift = np.uint64(len(originals).bit_length())
        packed = np.sort(mix(bands[pages, band.start]) << shift | pages.astype(np.uint64))
        rows = (packed & ~(~np.uint64(0) << shift)).astype(np.int64)
        later = np.flatnonzero(packed[1:] >> shift == packed[:-1] >> shift)
        pairs: Ints = rows[later + 1] * len(originals) + rows[later]
        return pairs

    later, earlier = np.divmod(
        np.unique(np.concatenate(map_blocks(candidates, _BINS // _BINS_A_BAND, 1))), len(originals)
    )
    likeness = map_blocks(
        lambda some: (sketches[later[some]] == sketches[earlier[some]]).mean(axis=1), len(later), 1 << 16
    )
    are_near = np.concatenate([*likeness, []]) >= _LEAST_LIKENESS
    return _unchained(connect(originals, later[are_near], earlier[are_near]), originals, sketches)


def _unchained(chains: Ints, same: Ints, sketches: Ints) -> Ints:
    """Each chain of likeness cut into sets whose pages are all like their first. `same` joins exact copies."""
    originals = chains.copy()
    pages = np.flatnonzero((chains != same) & (same == np.arange(len(same))))
    for _ in range(_MOST_CUTS):
        pages = pages[(sketches[pages] == sketches[originals[pages]]).mean(axis=1) < _LEAST_LIKENESS]
        originals[pages] = pages[first_with_same(chains[pages])]
        if not len(pages):
            break
    originals[pages] = pages
    return originals[same]


class CopyFinder:
    """Looks up new pages among the pages of an atlas, each by itself."""

    def __init__(self, fingerprints: Ints, sketches: Ints) -> None:
        self._fingerprints = fingerprints
        self._sketches = sketches
        keys = _lookup_keys(fingerprints, sketches)
        order = np.argsort(keys.ravel(), kind="stable")
        self._keys = keys.ravel()[order]
        self._pages = order // keys.shape[1]

    def find(self, fingerprints: Ints, sketches: Ints, excluded: Ints) -> Ints:
        """For each new page, the old one that it is most nearly a copy of, or -1. Each has one `excluded`, or -1."""
        keys = _lookup_keys(fingerprints, sketches)
        # The first two old pages with each key, since one may be excluded.
        places = np.minimum(self._keys.searchsorted(keys)[..., None] + np.arange(2), len(self._keys) - 1)
        is_hit = self._keys[places] == keys[..., None]
        pairs = np.unique(np.nonzero(is_hit)[0] * len(self._sketches) + self._pages[places[is_hit]])
        new, old = np.divmod(pairs, len(self._sketches))
        likeness = ((sketches[new] == self._sketches[old]) & (sketches[new] > 0)).mean(axis=1)
        likeness[fingerprints[new] == self._fingerprints[old]] = np.inf
        copies = np.flatnonzero((likeness >= _LEAST_LIKENESS) & (old != excluded[new]))
        copies = copies[np.argsort(-likeness[copies], kind="stable")]
        pages, best = np.unique(new[copies], return_index=True)
        found = np.full(len(keys), -1)
        found[pages] = old[copies[best]]
        return found


def _lookup_keys(fingerprints: Ints, sketches: Ints) -> Ints:
    """(pages, 33): a key for each band of the sketch, and the fingerprint. Copies share at least one."""
    return np.column_stack([sketches.view(np.uint64), fingerprints.view(np.uint64)])


def are_near_copies(sketch: Ints, other: Ints) -> bool:
    return bool(((sketch == other) & (sketch > 0)).mean() >= _LEAST_LIKENESS)
