"""Each page's vector from a sentence encoder, or from the user."""

import os
import warnings
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from antmap.common.arrays import Bools, Floats, Ints, row_blocks, to_bytes, unit_rows
from antmap.common.errors import AntmapError, AntmapWarning, UsageError
from antmap.common.progress import Progress
from antmap.common.settings import Settings
from antmap.common.wording import counted
from antmap.parallel import map_threads
from antmap.pipeline.encoder_sample import pages_to_encode
from antmap.pipeline.structure import has_any_structure, has_word_structure, misses_subjects
from antmap.reading.corpus import Corpus
from antmap.reading.rules import ReadingRules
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
from antmap.vectors.regression import estimate_vectors, fit_regression

DECLINING_VARIABLE = "ANTMAP_NO_EMBED"

_FEWEST_UNASKED = 8  # pages; fewer are not worth a download
_PAGES_AT_ONCE = 4096  # bounds the memory of their texts and features
_ENGLISH_PILE = 0.95  # the English model is better on English, and of no use on the other pages


def own_vectors(corpus: Corpus, vectors: Floats) -> Floats:
    """For each page, from a row for each input."""
    inputs = corpus.ledger.inputs
    if len(vectors) != inputs:
        raise UsageError(f"there are {counted(len(vectors), 'vector')} for {counted(inputs, 'input')}; give one each")
    return unit_rows(vectors[corpus.pages.position]).astype(np.float16)


def _texts(corpus: Corpus, pages: Ints) -> list[str]:
    texts = []
    for title, opening in zip(corpus.pages.title[pages], corpus.openings.of(pages), strict=True):
        texts.append(opening if opening.startswith(title) else f"{title}. {opening}")
    return texts


def _encode(corpus: Corpus, pages: Ints, encoder: str, progress: Progress) -> Floats:
    progress("Loading the model", 0, None)
    return encode_texts(encoder, _texts(corpus, pages), partial(progress, "Encoding")).astype(np.float16)


def _with_estimates(
    corpus: Corpus, pages: Ints, is_encoded: Bools, encoded: Floats, rules: ReadingRules, progress: Progress
) -> Floats:
    """Vectors for all the pages, given those of some. A byte a dimension is far more exact than an estimate is."""
    encoder = load_encoder(rules.encoder)
    vectors = np.empty((len(pages), encoded.shape[1]), np.int8)
    vectors[is_encoded] = to_bytes(encoded.astype(np.float32))
    others = np.flatnonzero(~is_encoded)

    def estimate(block: slice) -> None:
        assert rules.regression
        rows = others[block]
        vectors[rows] = to_bytes(estimate_vectors(rules.regression, encoder, _texts(corpus, pages[rows])))

    map_threads(estimate, row_blocks(len(others), _PAGES_AT_ONCE), partial(progress, "Estimating vectors"))
    return cast(Floats, vectors)


def encode_new_pages(corpus: Corpus, pages: Ints, rules: ReadingRules, progress: Progress) -> Floats:
    """Vectors made as the atlas's own were. A language that its regression has not learnt goes to the encoder."""
    if not rules.regression:
        return _encode(corpus, pages, rules.encoder, progress)
    is_unlearnt = ~np.isin(corpus.pages.language[pages], rules.regression.languages)
    encoded: Floats = np.zeros((0, len(rules.regression.intercept)))
    if is_unlearnt.any():
        encoded = _encode(corpus, pages[is_unlearnt], rules.encoder, progress)
    return _with_estimates(corpus, pages, is_unlearnt, encoded, rules, progress)


def _with_vectors(corpus: Corpus, name: str, sample: Ints, encoded: Floats, progress: Progress) -> Corpus:
    """`encoded` are those of a sample of the pages that stand for others, or of all of them."""
    originals = corpus.index.leaders
    row_of = corpus.index.leader_places
    encoder = load_encoder(name)
    rules = replace(corpus.rules, encoder=name, versions=corpus.rules.versions | {"encoder": encoder.version})
    is_encoded = np.isin(originals, sample)
    if not is_encoded.all():
        progress("Estimating vectors", 0, None)
        languages = sorted(set(corpus.pages.language[originals[~is_encoded]]))
        rules = replace(rules, regression=fit_regression(encoder, _texts(corpus, sample), encoded, languages))
        encoded = _with_estimates(corpus, originals, is_encoded, encoded, rules, progress)
    return replace(corpus, index=corpus.index.replace(encoded=encoded[row_of]), rules=rules)


def _sample_notes(sample: Ints, pages: Ints) -> list[str]:
    if len(sample) == len(pages):
        return []
    return [f"{len(sample):,} pages were encoded, and the rest estimated from them; --embed-all encodes all."]


def with_encoded(
    corpus: Corpus, settings: Settings, vectors: Floats | None, progress: Progress
) -> tuple[Corpus, list[str]]:
    """A new pile's corpus with the vectors that it is to have, and what the user should know of that choice."""
    if vectors is not None:
        return replace(corpus, index=corpus.index.replace(encoded=own_vectors(corpus, vectors))), []
    originals = corpus.index.leaders
    languages = corpus.pages.language[originals]
    is_mixed = len(main_languages(languages)) > 1
    is_english = (languages == "en").mean() >= _ENGLISH_PILE and not is_mixed
    encoder = settings.model or (ENGLISH_MODEL if is_english else MULTILINGUAL_MODEL)
    is_short = has_short_pages(corpus.index.counts, originals)
    is_declined = settings.embed is False or os.environ.get(DECLINING_VARIABLE, "0") not in ("", "0")
    is_needed = (is_mixed or is_short) and len(originals) >= _FEWEST_UNASKED and not settings.paper
    if not settings.embed and (is_declined or not is_needed):
        return corpus, []
    sample = originals if settings.embed == "all" else originals[pages_to_encode(languages, is_short)]
    if settings.embed:
        asked = _encode(corpus, sample, encoder, progress)
        return _with_vectors(corpus, encoder, sample, asked, progress), _sample_notes(sample, originals)

    why = "These pages are in several languages" if is_mixed else "These pages are short"
    if not is_installed():
        return corpus, [f'{why}, so an encoder would give better topics; it needs: pip install "antmap[embed]"']
    if (encoded := _encode_unasked(corpus, originals, sample, encoder, progress)) is None:
        return corpus, []
    if not is_short and misses_subjects(corpus, sample, encoded):
        return corpus, [f"{why}, but their openings do not tell their subjects, so each language has its own topics."]
    notes = [f"{why}, so the encoder {encoder} was used; --no-embed declines.", *_sample_notes(sample, originals)]
    return _with_vectors(corpus, encoder, sample, encoded, progress), notes


def _encode_unasked(corpus: Corpus, pages: Ints, sample: Ints, name: str, progress: Progress) -> Floats | None:
    """The vectors of the sample. None if the model cannot be had, or the pages have no subjects.

    It runs on this machine even beside a cluster, whose workers may lack the extra.
    """
    progress("Loading the model", 0, None)
    try:
        check_reachable(name)
        encoder = load_encoder(name)
    except AntmapError as error:
        warnings.warn(f"{error}; using words alone, as --no-embed does", AntmapWarning, stacklevel=6)
        return None
    texts = _texts(corpus, sample)
    # Titles share so few words that a sample may hide their subjects.
    shows_in_whole = len(sample) < len(pages) and has_word_structure(corpus.index, pages)
    if not shows_in_whole and not has_any_structure(corpus.index, sample, encoder, texts):
        return None
    return encoder.encode(texts, partial(progress, "Encoding")).astype(np.float16)
