"""What is kept of the pages' contents, so that an atlas can be searched, cut again and extended without them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, Sparse
from antmap.common.lazy import Lazy
from antmap.records.links import Edges, Links, join_links
from antmap.records.structure import Structure, join_structures

NO_IDENTITY = 0  # of a row that came without an id

# Those that have a row for each page.
PAGE_ARRAYS = (
    *("counts", "addresses", "fingerprints", "sketches", "copies", "originals", "identities", "sources"),
    *("vectors", "encoded", "is_fitted"),
)
_MANY_COUNTS = 20_000_000  # they take half a second to load
_MOST_SCANS = 16  # a move asks about ten times
# What takes seconds to work out on a large pile, and so is kept for as long as these fields are.
_DERIVED = {
    "edges": ("links", "addresses"),
    "term_numbers": ("vocabulary",),
    "leaders": ("originals",),
    "leader_places": ("originals",),
}


def _leaders(groups: Ints, is_leader: Bools) -> Ints:
    """For each row the leader of its group, or the group's first row if it has none."""
    _, first, numbers = np.unique(groups, return_index=True, return_inverse=True)
    first[numbers[is_leader]] = np.flatnonzero(is_leader)
    return first[numbers]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Index(Lazy):
    """Rows are in the order of the atlas's `Pages`."""

    vocabulary: list[str]
    spellings: list[str]  # the usual one of each term
    is_plain_word: Bools  # whether each term is a word of prose, and no bit of code or of an address
    counts: Sparse  # (pages, terms); words in the title and the opening count more than once
    links: Links
    structure: Structure
    addresses: Ints  # the hashes by which links may know each page
    fingerprints: Ints  # of each page's exact title and text
    sketches: Ints  # of its runs of words, for finding near copies
    copies: Ints  # the first of the page and its copies
    originals: Ints  # the page that stands for it, its copies and their translations when topics are formed
    identities: Ints  # a hash of its source and its id there
    sources: Ints  # which of the atlas's sources gave it
    vectors: Ints  # of meaning, a byte a dimension
    encoded: Floats | None  # from the sentence encoder, or the user's own
    is_fitted: Bools  # whether the centre of its topic holds it

    @cached_property
    def edges(self) -> Edges:
        pages = len(self.addresses)
        origins = self.links.origins
        targets = self.links.find(self.addresses)
        inside = np.flatnonzero((targets >= 0) & (targets != origins))
        kept = inside[np.unique(origins[inside] * pages + targets[inside], return_index=True)[1]]
        return Edges(origins[kept], targets[kept], self.links.anchors[kept])

    @cached_property
    def leaders(self) -> Ints:
        """The distinct `originals`, rising."""
        return np.flatnonzero(self.originals == np.arange(len(self.originals)))

    @cached_property
    def leader_places(self) -> Ints:
        """For each page, the place of its original among the `leaders`."""
        places = np.zeros(len(self.originals), np.int64)
        places[self.leaders] = np.arange(len(self.leaders))
        return places[self.originals]

    @cached_property
    def term_numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.vocabulary)}

    @cached_property
    def _scans(self) -> Iterator[int]:
        return count()

    def counts_of(self, pages: Ints) -> Sparse:
        """Huge counts are loaded only when more than an edit's worth of rows has been asked for."""
        stored = self.view("counts")
        return (stored if stored.nnz > _MANY_COUNTS and next(self._scans) < _MOST_SCANS else self.counts)[pages]

    @cached_property
    def _remembered(self) -> dict[str, Bools]:
        return {}

    def remembered(self, name: str, work_out: Callable[[], Bools]) -> Bools:
        """A fact about each term, which holds for as long as the pages and their words are the same."""
        if name not in self._remembered:
            self._remembered[name] = work_out()
        return self._remembered[name]

    def replace(self, **changes: Any) -> "Index":
        index = super().replace(**changes)
        for name, sources in _DERIVED.items():
            if name in self.__dict__ and changes.keys().isdisjoint(sources):
                index.__dict__[name] = self.__dict__[name]
        if "counts" not in changes:
            index.__dict__["_remembered"] = self._remembered
            index.__dict__["_scans"] = self._scans
        return index

    def take(self, pages: Ints) -> "Index":
        """These pages only. Where the original of some copies is left out, the first of them takes its place."""
        rows = {name: value[pages] for name in PAGE_ARRAYS if (value := getattr(self, name)) is not None}
        for name in "copies", "originals":
            rows[name] = _leaders(rows[name], is_leader=rows[name] == pages)
        return self.replace(**rows, links=self.links.take(pages), structure=self.structure.take(pages))

    def with_families_parted(self, labels: Ints) -> "Index":
        """A page that has another label than its original stands for itself, and for its kin with that label."""
        if (labels == labels[self.originals]).all():
            return self
        families = self.originals.astype(np.int64) * (labels.max() + 1) + labels
        return self.replace(originals=_leaders(families, is_leader=self.originals == np.arange(len(labels))))

    def followed_by(self, new: "Index") -> "Index":
        """The pages of both. Terms that only the new pages have go to the end of the vocabulary."""
        from scipy import sparse

        numbers = dict(self.term_numbers)
        used = np.unique(new.counts.indices).tolist()
        unseen = [term for term in used if new.vocabulary[term] not in numbers]
        numbers.update((new.vocabulary[term], number) for number, term in enumerate(unseen, len(self.vocabulary)))
        columns = np.zeros(len(new.vocabulary), np.int32)
        columns[used] = [numbers[new.vocabulary[term]] for term in used]
        width = len(self.vocabulary) + len(unseen)
        counts = [
            sparse.csr_array((part.data, indices, part.indptr), (part.shape[0], width))
            for part, indices in ((self.counts, self.counts.indices), (new.counts, columns[new.counts.indices]))
        ]
        new = new.replace(copies=new.copies + len(self.copies), originals=new.originals + len(self.copies))
        joined = {
            name: np.concatenate([getattr(self, name), getattr(new, name)])
            for name in PAGE_ARRAYS
            if name != "counts" and getattr(self, name) is not None
        }
        return self.replace(
            **joined,
            vocabulary=self.vocabulary + [new.vocabulary[term] for term in unseen],
            spellings=self.spellings + [new.spellings[term] for term in unseen],
            is_plain_word=np.append(self.is_plain_word, new.is_plain_word[unseen]),
            structure=join_structures([self.structure, new.structure]),
            counts=sparse.vstack(counts, "csr"),
            links=join_links([self.links, new.links]),
        )
