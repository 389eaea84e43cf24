"""The finish step of reading: templates, languages and terms, which need the whole pile."""

from dataclasses import dataclass

import numpy as np

from antmap import urls
from antmap.arrays import Bools, Ints, offsets
from antmap.text.gather import Gathered
from antmap.text.language import vote_languages
from antmap.text.links import mirrored_url
from antmap.text.templates import block_keys, find_template_blocks
from antmap.text.terms import Terms, ToTerms, find_terms, plain_terms, stemmed_terms
from antmap.text.words import Words

_TITLE_COUNT = 3
_EXCERPT_CHARACTERS = 240
_EXCERPT_WORDS = 60


@dataclass(frozen=True)
class Corpus:
    """A pile's pages, ready to be turned into vectors. All parts are in the order of `read.pages`."""

    read: Gathered
    words: Words  # without templates
    terms: Terms
    languages: list[str]
    originals: Ints  # for each page, the page that it is a copy of, or itself
    excerpts: list[str]

    @property
    def word_counts(self) -> Ints:
        words = self.words
        return np.bincount(words.block_pages, words.block_lengths * ~words.in_title, len(self.languages)).astype(int)


def finish(read: Gathered) -> Corpus:
    first: dict[bytes, int] = {}
    originals = np.array([first.setdefault(summary.fingerprint, page) for page, summary in enumerate(read.summaries)])
    sites = [
        urls.host(page.document.url or summary.claimed_url or mirrored_url(page.document)) or page.document.source
        for page, summary in zip(read.pages, read.summaries, strict=True)
    ]
    is_original = originals == np.arange(len(originals))
    template = find_template_blocks(read.words, block_keys(read.words, sites), sites, is_original)
    return _corpus(read, originals, template, stemmed_terms, _TITLE_COUNT)


def finish_plainly(read: Gathered) -> Corpus:
    """As the paper has it: every page counts, with all its words but stop words, each once and unstemmed."""
    return _corpus(read, np.arange(len(read.pages)), np.zeros(len(read.words.block_lengths), bool), plain_terms, 1)


def _corpus(read: Gathered, originals: Ints, template: Bools, to_terms: ToTerms, title_count: int) -> Corpus:
    words = read.words.emptied(template)
    lowered = [spelling.lower() for spelling in words.spellings]
    samples = [f"{summary.lead} {summary.title}" for summary in read.summaries]
    languages = vote_languages(words, lowered, [summary.script for summary in read.summaries], samples)
    terms = find_terms(words, lowered, languages, to_terms, title_count)
    return Corpus(read, words, terms, languages, originals, _excerpts(read, words, template))


def _excerpts(read: Gathered, words: Words, template: Bools) -> list[str]:
    """The start of each page's own prose."""
    first_blocks, first_tokens = offsets(words.page_lengths).tolist(), offsets(words.block_lengths)
    title_blocks = np.bincount(words.block_pages[words.in_title], minlength=len(read.pages)).tolist()
    has_template = np.bincount(words.block_pages, template, len(read.pages)).tolist()
    excerpts = []
    for page, summary in enumerate(read.summaries):
        lines, start = summary.lead.split("\n"), first_blocks[page] + title_blocks[page] + summary.lead_start
        if has_template[page]:
            lines = [line for line, is_template in zip(lines, template[start:], strict=False) if not is_template]
        text = " ".join(lines)
        if has_template[page] and len(text) < len(summary.lead) / 8:  # the lead was all template
            begin = first_tokens[start]
            text = words.text(begin, min(begin + _EXCERPT_WORDS, first_tokens[first_blocks[page + 1]])) or text
        if len(text) > _EXCERPT_CHARACTERS:
            cut = text.rfind(" ", _EXCERPT_CHARACTERS - 30, _EXCERPT_CHARACTERS)
            text = text[: cut if cut > 0 else _EXCERPT_CHARACTERS - 1] + "…"
        excerpts.append(text)
    return excerpts
