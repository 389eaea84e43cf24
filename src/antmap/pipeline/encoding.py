"""Each page's vector from a sentence encoder, or from the user."""

from dataclasses import replace
from functools import partial

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.common.errors import UsageError
from antmap.common.progress import Progress
from antmap.common.settings import Settings
from antmap.common.wording import counted
from antmap.reading.corpus import Corpus
from antmap.vectors.encoder import ENGLISH_MODEL, MULTILINGUAL_MODEL, encode_texts, load_encoder

_ENGLISH_PILE = 0.95  # the English model is better on English, and of no use on the other pages


def checked_vectors(vectors: object) -> Floats | None:
    """The user's vectors as an array, scaled so that no square overflows."""
    if vectors is None:
        return None
    try:
        array = np.asarray(vectors, np.float64)
    except (TypeError, ValueError) as error:
        raise UsageError(f"vectors must be a dense array of numbers: {error}") from None
    if array.ndim != 2 or not array.size or not np.isfinite(array).all():
        raise UsageError(
            f"vectors must be finite numbers with a row for each input; these have the shape {array.shape}"
        )
    largest = np.abs(array).max(axis=1, keepdims=True)
    scaled: Floats = array / np.where(largest, largest, 1)
    return scaled


def own_vectors(corpus: Corpus, vectors: Floats) -> Floats:
    """For each page, from a row for each input."""
    inputs = corpus.ledger.inputs
    if len(vectors) != inputs:
        raise UsageError(f"there are {counted(len(vectors), 'vector')} for {counted(inputs, 'input')}; give one each")
    return unit_rows(vectors[corpus.pages.position]).astype(np.float16)


def encode_pages(corpus: Corpus, pages: Ints, encoder: str, progress: Progress) -> Floats:
    progress("Loading the model", 0, None)
    texts = []
    for page in pages.tolist():
        title = corpus.pages.title[page]
        opening = corpus.openings[page]
        texts.append(opening if opening.startswith(title) else f"{title}. {opening}")
    return encode_texts(encoder, texts, partial(progress, "Encoding")).astype(np.float16)


def with_encoded(corpus: Corpus, settings: Settings, vectors: Floats | None, progress: Progress) -> Corpus:
    """A new pile's corpus with the vectors that its settings ask for, and with the encoder among its rules."""
    if vectors is not None:
        return replace(corpus, index=corpus.index.replace(encoded=own_vectors(corpus, vectors)))
    if not settings.embed:
        return corpus
    is_english = (corpus.pages.language == "en").mean() >= _ENGLISH_PILE
    encoder = settings.model or (ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL)
    originals, row_of = np.unique(corpus.index.originals, return_inverse=True)
    encoded = encode_pages(corpus, originals, encoder, progress)[row_of]
    versions = corpus.rules.versions | {"encoder": load_encoder(encoder).version}
    rules = replace(corpus.rules, encoder=encoder, versions=versions)
    return replace(corpus, index=corpus.index.replace(encoded=encoded), rules=rules)
