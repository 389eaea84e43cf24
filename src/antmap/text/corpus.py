"""The finish step of reading: templates, languages, terms and copies, which need the whole pile."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antmap import urls
from antmap.arrays import Bools, Ints, quick_hashes, spans, unique_hashes
from antmap.index import Index
from antmap.settings import Settings
from antmap.text.copies import find_originals, first_with_same, sketch_pages
from antmap.text.gather import Gathered
from antmap.text.language import vote_languages
from antmap.text.links import mirrored_url, without_outside_anchors
from antmap.text.stems import term_rules
from antmap.text.templates import block_keys, find_template_blocks
from antmap.text.terms import Terms, count_terms, find_terms
from antmap.text.words import Words

_OPENING_WORDS = 100


@dataclass(frozen=True)
class Corpus:
    """A pile's pages, ready to be turned into vectors. All parts are in the order of `read.pages`."""

    read: Gathered
    terms: Terms  # without templates
    index: Index
    languages: list[str]
    openings: list[str]  # the start of each page's own prose

    @property
    def word_counts(self) -> Ints:
        words = self.terms.words
        return np.bincount(words.block_pages, words.block_lengths * ~words.in_title, len(self.languages)).astype(int)

    def texts_to_encode(self) -> list[str]:
        pairs = zip(self.read.summaries, self.openings, strict=True)
        return [text if text.startswith(summary.title) else f"{summary.title}. {text}" for summary, text in pairs]


def finish(read: Gathered, settings: Settings, earlier: Index | None = None) -> Corpus:
    """Pages that are to join an `earlier` index are read with its templates, stop words and vocabulary.

    For the paper's method every page and every block counts.
    """
    is_plain, pages = settings.paper is not None, len(read.pages)
    lowered = [word if word.islower() else word.lower() for word in read.words.spellings]
    word_hashes = quick_hashes(lowered)
    fingerprints = np.frombuffer(b"".join(summary.fingerprint[:8] for summary in read.summaries), np.int64)
    template, template_keys = np.zeros(len(read.words.block_lengths), bool), np.zeros(0, np.uint64)
    if not is_plain:
        sites, is_original = _sites(read), first_with_same(fingerprints) == np.arange(pages)
        keys = block_keys(read.words, word_hashes, sites)
        template = find_template_blocks(
            read.words, keys, sites, is_original, earlier.templates if earlier else template_keys
        )
        template_keys = np.unique(keys[template])
    words = read.words.emptied(template)

    languages = [settings.language] * pages
    if not settings.language:
        scripts, leads = zip(*((s.script, s.lead or s.title) for s in read.summaries), strict=True)
        languages = vote_languages(words, lowered, scripts, leads)
    rules = term_rules(settings, earlier.stop_words if earlier else None)
    terms = find_terms(words, lowered, languages, rules, earlier.vocabulary if earlier else ())
    sketches, addresses, source_keys = sketch_pages(words, word_hashes), read.addresses(), read.source_keys()
    index = Index(
        vocabulary=terms.vocabulary,
        spellings=terms.usual_spellings(),
        counts=count_terms(terms, is_plain=is_plain),
        links=without_outside_anchors(read.links, np.vstack([addresses, earlier.addresses]) if earlier else addresses),
        addresses=addresses,
        fingerprints=fingerprints,
        sketches=sketches,
        originals=np.arange(pages) if is_plain else find_originals(fingerprints, sketches),
        identities=unique_hashes(f"{source_keys[page.origin]}/{page.own_path}" for page in read.pages),
        sources=np.array([page.origin for page in read.pages]),
        templates=template_keys,
        stop_words={language: sorted(rules.stop_words(language)) for language in sorted(set(languages))},
    )
    return Corpus(read, terms, index, languages, _openings(read, words, template))


def _sites(read: Gathered) -> Sequence[str]:
    """Pages whose host is not known are one site, since a template may span the files of several sources."""
    pairs = zip(read.pages, read.summaries, strict=True)
    return [
        urls.host(url) if (url := p.document.url or s.claimed_url or mirrored_url(p.document)) else "" for p, s in pairs
    ]


def _openings(read: Gathered, words: Words, template: Bools) -> list[str]:
    openings = [summary.lead.replace("\n", " ") for summary in read.summaries]
    title_blocks = np.bincount(words.block_pages[words.in_title], minlength=len(openings))
    for page in np.unique(words.block_pages[template & ~words.in_title]).tolist():
        summary = read.summaries[page]
        blocks = slice(words.first_blocks[page] + title_blocks[page] + summary.lead_start, words.first_blocks[page + 1])
        lines = zip(summary.lead.split("\n"), template[blocks], strict=False)
        text = " ".join(line for line, is_template in lines if not is_template)
        if len(text) < len(summary.lead) / 8:  # the lead was all template
            text = words.text(spans(words.block_starts[blocks], words.block_lengths[blocks])[:_OPENING_WORDS]) or text
        openings[page] = text
    return openings
