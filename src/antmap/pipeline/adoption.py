"""The sources of new pages, among those of an atlas."""

from dataclasses import dataclass, replace

import numpy as np

from antmap.common.arrays import objects
from antmap.common.page import Skip
from antmap.reading.corpus import Corpus
from antmap.records.sources import SourceRecord


@dataclass(frozen=True)
class Adopted:
    """A corpus whose pages refer to the sources of an atlas."""

    corpus: Corpus
    skipped: dict[int, Skip]  # by position
    all_sources: list[SourceRecord]  # the atlas's, brought up to date, and then the new ones
    numbers: list[int]  # of the corpus's sources among those


def adopt_sources(known: list[SourceRecord], corpus: Corpus) -> Adopted:
    """The pile was read under the atlas's names, but for a source that is known only by its pages."""
    sources = list(known)
    numbers = []
    for source in corpus.sources:
        keys = [other.key for other in sources]
        numbers.append(keys.index(source.key) if source.key in keys else len(sources))
        if source.key in keys:
            sources[numbers[-1]] = replace(source, name=sources[numbers[-1]].name)
        else:
            sources.append(source)
    own = [sources[number] for number in numbers]

    def renamed(inner: str) -> str:
        """The name of a source, or of a table or archive inside one."""
        for given, adopted in zip(corpus.sources, own, strict=True):
            if f"{inner}/".startswith(f"{given.name}/"):
                return adopted.name + inner.removeprefix(given.name)
        return inner

    new_names = {name: renamed(name) for name in set(corpus.pages.source)}
    pages = corpus.pages.replace(source=objects(map(new_names.__getitem__, corpus.pages.source)))
    index = corpus.index.replace(sources=np.array(numbers)[corpus.index.sources])
    skips = sorted(corpus.ledger.skipped.items())
    skipped = {position: replace(skip, source=renamed(skip.source)) for position, skip in skips}
    return Adopted(replace(corpus, pages=pages, index=index, sources=own), skipped, sources, numbers)
