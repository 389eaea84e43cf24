"""From a result's index to the vectors that its settings ask for."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from antmap.arrays import Floats, Ints, Sparse, unit_rows
from antmap.errors import UsageError
from antmap.index import Index
from antmap.progress import Progress
from antmap.result import Result
from antmap.text.corpus import Corpus
from antmap.text.stems import term_rules
from antmap.vectors.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, encode_texts, load_encoder
from antmap.vectors.features import has_short_pages, page_rows, word_parts
from antmap.vectors.scents import Meaning, Space, build_space
from antmap.vectors.weights import full_rows

# An encoder sees only the opening of a long page, whose words say enough by themselves.
_SHARE_IF_LONG, _SHARE_IF_SHORT, _SHARE_IF_OWN = 0.25, 0.7, 0.9
_ENGLISH_PILE = 0.95
_PARTS_IN_RESULTS, _MEANING_IN_RESULTS = 0.3, 8.0


def encode(result: Result, corpus: Corpus, own: Floats | None, progress: Progress) -> Floats | None:
    """The encoder's vector or the user's own for each page of the corpus. Records the model in `result`."""
    if own is not None:
        if len(own) != corpus.read.ledger.inputs:
            raise UsageError(f"there are {len(own):,} vectors for {corpus.read.ledger.inputs:,} inputs; give one each")
        return unit_rows(own[[page.position for page in corpus.read.pages]]).astype(np.float16)
    if result.settings.model is None:
        return None
    if not result.settings.model:
        is_english = corpus.languages.count("en") >= _ENGLISH_PILE * len(corpus.languages)
        result.settings = replace(result.settings, model=ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL)
    progress("Loading the model", 0, None)
    model = result.settings.model or ""
    result.versions.setdefault("encoder", load_encoder(model).version)
    originals, copy_of = np.unique(corpus.index.originals, return_inverse=True)
    texts = corpus.texts_to_encode()
    encoded = encode_texts(model, [texts[page] for page in originals.tolist()], partial(progress, "Encoding"))
    return encoded.astype(np.float16)[copy_of]


def _word_rows(result: Result, pages: Ints) -> Sparse:
    index, settings = result.contents, result.settings
    language = Counter(page.language for page in result.pages).most_common(1)[0][0]
    page_urls = [page.url for page in result.pages] if settings.links else None
    return page_rows(index, pages, page_urls, term_rules(settings, index.stop_words), language)


def _meaning(result: Result, pages: Ints) -> Meaning | None:
    index = result.contents
    if index.encoded is None:
        return None
    by_length = _SHARE_IF_SHORT if has_short_pages(index.counts) else _SHARE_IF_LONG
    return Meaning(index.encoded[pages], _SHARE_IF_OWN if result.settings.own_vectors else by_length)


def rows_of(result: Result, pages: Ints) -> Sparse:
    rows, meaning = _word_rows(result, pages), _meaning(result, pages)
    return meaning.joined_to(rows) if meaning else rows


def space_of(result: Result, originals: Ints) -> Space:
    index = result.contents
    row_of = originals.searchsorted(index.originals)
    links = (row_of[index.edges.origins], row_of[index.edges.targets]) if result.settings.links else None
    return build_space(_word_rows(result, originals), _meaning(result, originals), links)


def result_similarities(index: Index, pages: Ints) -> Floats:
    """Between search results, in units of their mean. Words that only one has still count against the others."""
    counts = index.counts[pages]
    words, parts = full_rows(counts), full_rows(word_parts(counts, index.vocabulary))
    cosines = ((1 - _PARTS_IN_RESULTS) * (words @ words.T) + _PARTS_IN_RESULTS * (parts @ parts.T)).toarray()
    similarities: Floats = cosines / max(cosines[~np.eye(len(pages), dtype=bool)].mean(), 1e-6)
    if index.encoded is not None:
        meanings = unit_rows(index.encoded[pages])
        centred = unit_rows(meanings - meanings.mean(axis=0))
        similarities += _MEANING_IN_RESULTS * centred @ centred.T
    return similarities
