"""The last stage of every method: topics and cells become named records."""

from dataclasses import dataclass

import numpy as np

from antmap.arrays import Floats, Ints, Sparse
from antmap.film import Film
from antmap.naming.names import Namer
from antmap.partition.refine import margins, topic_cosines
from antmap.result import PlacedPage, Result, SourceRecord, Topic
from antmap.settings import Settings
from antmap.text.corpus import Corpus
from antmap.vectors.weights import naming_rows


@dataclass(frozen=True)
class Placement:
    """What a method finds, for each page of a corpus."""

    topics: Ints
    cells: Ints  # (pages, 2)
    confidence: Floats
    typicality: Floats  # how near the page is to the centre of its topic


def placement_of(rows: Sparse, labels: Ints, cells: Ints, row_of: Ints | slice = slice(None)) -> Placement:
    """Judge how well each row fits its topic. `row_of` gives each page's row, where copies share one."""
    typicality = topic_cosines(rows, labels)[np.arange(len(labels)), labels]
    confidence = np.clip(margins(rows, labels) / np.maximum(typicality, 1e-6), 0, 1)
    return Placement(labels[row_of], cells, confidence[row_of], typicality[row_of])


def largest_first(labels: Ints) -> Ints:
    """The same groups, numbered from the largest down, and equal ones in the order of their first rows."""
    _, first, numbers, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    renumbered: Ints = np.argsort(np.lexsort((first, -sizes)))[numbers]
    return renumbered


def assemble(corpus: Corpus, placement: Placement, settings: Settings, film: Film | None) -> Result:
    read, labels = corpus.read, largest_first(placement.topics)
    if film:
        film.pages.append(placement.cells)
        film.topics = labels
    ids = [page.document.id for page in read.pages]
    originals = np.unique(corpus.originals)
    namer = Namer(corpus.words, corpus.terms.of_tokens, naming_rows(corpus.terms.counts))
    described = namer.describe(originals, labels[originals], placement.typicality[originals])
    topics = [
        Topic(
            topic=number,
            name=found.name,
            pages=size,
            keywords=found.keywords,
            typical_pages=[ids[i] for i in found.typical],
        )
        for number, (found, size) in enumerate(zip(described, np.bincount(labels).tolist(), strict=True))
    ]
    numbers = labels.tolist(), placement.cells.tolist(), placement.confidence.tolist(), corpus.word_counts.tolist()
    pages = [
        PlacedPage(
            id=page.document.id,
            url=page.document.url or read.summaries[index].claimed_url,
            title=read.summaries[index].title,
            topic=topic,
            topic_name=topics[topic].name,
            confidence=round(confidence, 3),
            x=cell[0],
            y=cell[1],
            language=corpus.languages[index],
            date=page.document.date,
            word_count=word_count,
            duplicate_of="" if corpus.originals[index] == index else ids[corpus.originals[index]],
            source=page.document.source,
            excerpt=corpus.excerpts[index],
            kept=dict(page.document.kept),
            position=page.position,
        )
        for index, (page, topic, cell, confidence, word_count) in enumerate(zip(read.pages, *numbers, strict=True))
    ]
    ledger = read.ledger
    return Result(
        pages=sorted(pages, key=lambda page: page.position),
        topics=topics,
        skipped=[skip for _, skip in sorted(ledger.skipped.items())],
        non_pages=dict(ledger.non_pages),
        sources=[
            SourceRecord(source.name, key) for source, key in zip(ledger.sources, read.source_keys(), strict=True)
        ],
        settings=settings,
        notes=ledger.notes,
    )
