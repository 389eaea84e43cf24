"""Each page's vector from a sentence encoder, or from the user."""

import os
import warnings
from dataclasses import replace
from functools import partial

import numpy as np

from antmap.common.arrays import Floats, Ints, unit_rows
from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.progress import Progress
from antmap.common.settings import Settings
from antmap.common.wording import counted
from antmap.pipeline.structure import has_any_structure, misses_subjects
from antmap.reading.corpus import Corpus
from antmap.text.language import main_languages
from antmap.vectors.bags import has_short_pages
from antmap.vectors.encoder import (
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    check_reachable,
    encode_texts,
    is_installed,
    load_encoder,
)

DECLINING_VARIABLE = "ANTMAP_NO_EMBED"
# The pages that take about half a minute on two cores, by the model and by whether they are short.
MOST_UNASKED = {(ENGLISH_MODEL, True): 15_000, (MULTILINGUAL_MODEL, True): 7500, (MULTILINGUAL_MODEL, False): 3000}

_FEWEST_UNASKED = 8  # pages; fewer are not worth a download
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


def _texts(corpus: Corpus, pages: Ints) -> list[str]:
    texts = []
    for page in pages.tolist():
        title = corpus.pages.title[page]
        opening = corpus.openings[page]
        texts.append(opening if opening.startswith(title) else f"{title}. {opening}")
    return texts


def encode_pages(corpus: Corpus, pages: Ints, encoder: str, progress: Progress) -> Floats:
    progress("Loading the model", 0, None)
    return encode_texts(encoder, _texts(corpus, pages), partial(progress, "Encoding")).astype(np.float16)


def _with_vectors(corpus: Corpus, encoder: str, encoded: Floats) -> Corpus:
    """`encoded` are those of the pages that stand for others."""
    _, row_of = np.unique(corpus.index.originals, return_inverse=True)
    versions = corpus.rules.versions | {"encoder": load_encoder(encoder).version}
    rules = replace(corpus.rules, encoder=encoder, versions=versions)
    return replace(corpus, index=corpus.index.replace(encoded=encoded[row_of]), rules=rules)


def with_encoded(
    corpus: Corpus, settings: Settings, vectors: Floats | None, progress: Progress
) -> tuple[Corpus, list[str]]:
    """A new pile's corpus with the vectors that it is to have, and what the user should know of that choice."""
    if vectors is not None:
        return replace(corpus, index=corpus.index.replace(encoded=own_vectors(corpus, vectors))), []
    originals = np.unique(corpus.index.originals)
    languages = corpus.pages.language[originals]
    is_mixed = len(main_languages(languages)) > 1
    is_english = (languages == "en").mean() >= _ENGLISH_PILE and not is_mixed
    encoder = settings.model or (ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL)
    if settings.embed:
        return _with_vectors(corpus, encoder, encode_pages(corpus, originals, encoder, progress)), []
    is_declined = settings.embed is False or os.environ.get(DECLINING_VARIABLE, "0") not in ("", "0")
    is_short = has_short_pages(corpus.index.counts[originals])
    if is_declined or settings.paper or len(originals) < _FEWEST_UNASKED or not (is_mixed or is_short):
        return corpus, []
    why = "These pages are in several languages" if is_mixed else "These pages are short"
    most = MOST_UNASKED[encoder, is_short]
    if not is_installed():
        return corpus, [f'{why}, so an encoder would give better topics; it needs: pip install "antmap[embed]"']
    if len(originals) > most:
        return corpus, [f"{why}, so --embed would give better topics; it takes minutes on more than {most:,} of them."]
    return _unasked(corpus, originals, encoder, why, progress)


def _unasked(corpus: Corpus, pages: Ints, name: str, why: str, progress: Progress) -> tuple[Corpus, list[str]]:
    """It runs on this machine even beside a cluster, whose workers may lack the extra."""
    progress("Loading the model", 0, None)
    try:
        check_reachable(name)
        encoder = load_encoder(name)
    except AntmapError as error:
        warnings.warn(f"{error}; using words alone, as --no-embed does", AntmapWarning, stacklevel=6)
        return corpus, []
    texts = _texts(corpus, pages)
    if not has_any_structure(corpus.index, pages, encoder, texts):
        return corpus, []
    encoded = encoder.encode(texts, partial(progress, "Encoding")).astype(np.float16)
    if not has_short_pages(corpus.index.counts[pages]) and misses_subjects(corpus, pages, encoded):
        return corpus, [f"{why}, but their openings do not tell their subjects, so each language has its own topics."]
    return _with_vectors(corpus, name, encoded), [f"{why}, so the encoder {name} was used; --no-embed declines."]
