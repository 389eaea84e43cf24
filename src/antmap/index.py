"""What is kept of the pages' contents, so that an atlas can be searched, cut again and extended without them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from antmap.arrays import Floats, Ints, Sparse, offsets, spans
from antmap.errors import UsageError

NO_ADDRESS = 0


@dataclass(frozen=True)
class Links:
    """The links of many pages, end to end. A target is the hash of an address, in the pile or not."""

    counts: Ints  # for each page
    targets: Ints
    anchors: Ints  # each is an index into anchor_texts
    anchor_texts: list[str]

    def take(self, pages: Ints) -> "Links":
        chosen = spans(self._starts[pages], self.counts[pages])
        return Links(self.counts[pages], self.targets[chosen], self.anchors[chosen], self.anchor_texts)

    def of(self, page: int) -> Ints:
        return self.targets[self._starts[page] : self._starts[page + 1]]

    @cached_property
    def _starts(self) -> Ints:
        return offsets(self.counts)

    def find(self, addresses: Ints) -> Ints:
        """For each link, the page that has its target among its `addresses` (pages, the surest first), or -1."""
        known, first = np.unique(addresses.T, return_index=True)
        places = np.minimum(known.searchsorted(self.targets), len(known) - 1)
        found: Ints = np.where(known[places] == self.targets, first[places] % len(addresses), -1)
        return found


def join_links(parts: list[Links]) -> Links:
    starts = offsets(np.array([len(part.anchor_texts) for part in parts]))
    return Links(
        np.concatenate([part.counts for part in parts]),
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.anchors + start for part, start in zip(parts, starts.tolist(), strict=False)]),
        [text for part in parts for text in part.anchor_texts],
    )


@dataclass(frozen=True)
class Edges:
    """The links between pages of the pile, each pair once."""

    origins: Ints
    targets: Ints
    anchors: Ints


@dataclass(kw_only=True)
class Index:
    """Every array and matrix has a row for each page, in the order of `Result.pages`."""

    vocabulary: list[str]
    spellings: list[str]  # the usual one of each term
    counts: Sparse  # (pages, terms); words in the title and the opening count more than once
    links: Links
    addresses: Ints  # the hashes by which links may know each page
    fingerprints: Ints  # of each page's exact title and text
    sketches: Ints  # of its runs of words, for finding near copies
    originals: Ints  # the page that stands for it and its copies when topics are formed
    identities: Ints  # a hash of its source and its id there
    sources: Ints  # which of `Result.sources` gave it
    templates: Ints  # the keys of the blocks that were learned as templates; not by page
    stop_words: dict[str, list[str]]  # by language
    vectors: Ints | None = None  # of meaning, a byte a dimension
    encoded: Floats | None = None  # from the sentence encoder, or the user's own

    @cached_property
    def edges(self) -> Edges:
        pages = len(self.addresses)
        origins, targets = np.repeat(np.arange(pages), self.links.counts), self.links.find(self.addresses)
        inside = np.flatnonzero((targets >= 0) & (targets != origins))
        kept = inside[np.unique(origins[inside] * pages + targets[inside], return_index=True)[1]]
        return Edges(origins[kept], targets[kept], self.links.anchors[kept])

    def take(self, pages: Ints) -> "Index":
        """These pages only. Where the original of some copies is left out, the first of them takes its place."""
        _, first, groups = np.unique(self.originals[pages], return_index=True, return_inverse=True)
        rows: dict[str, Any] = {
            name: value[pages] for name in PAGE_ARRAYS if (value := getattr(self, name)) is not None
        }
        rows["originals"] = first[groups]
        return replace(self, **rows, links=self.links.take(pages))


PAGE_ARRAYS = (
    *("counts", "addresses", "fingerprints", "sketches", "originals", "identities", "sources"),
    *("vectors", "encoded"),
)


def join_indexes(old: Index, new: Index) -> Index:
    """The pages of both. `new` was made with the vocabulary of `old`; its pages have no vectors or originals yet."""
    from scipy import sparse

    assert old.vectors is not None
    if old.encoded is not None and new.encoded is not None and old.encoded.shape[1] != new.encoded.shape[1]:
        raise UsageError(f"the atlas's vectors have {old.encoded.shape[1]} dimensions, not {new.encoded.shape[1]}")
    old.counts.resize(old.counts.shape[0], len(new.vocabulary))
    new.vectors = np.zeros((len(new.originals), old.vectors.shape[1]), np.int8)
    pairs = {name: (getattr(old, name), getattr(new, name)) for name in PAGE_ARRAYS if getattr(old, name) is not None}
    return Index(
        **{
            name: sparse.vstack(pair, "csr") if sparse.issparse(pair[0]) else np.concatenate(pair)
            for name, pair in pairs.items()
        },
        vocabulary=new.vocabulary,
        spellings=old.spellings + new.spellings[len(old.spellings) :],
        links=join_links([old.links, new.links]),
        templates=np.union1d(old.templates, new.templates),
        stop_words=new.stop_words | old.stop_words,
    )
