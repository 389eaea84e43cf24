"""The finish step of reading: templates, languages, terms and copies."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, Objects, objects, quick_hashes, unique_hashes
from antmap.common.settings import Settings
from antmap.reading.cleaning import clean, no_cleaning
from antmap.reading.dead_links import find_dead_links
from antmap.reading.gather import Gathered
from antmap.reading.ledger import Ledger
from antmap.reading.prose import excerpt, find_openings, spool_without_templates
from antmap.reading.rules import ReadingRules, installed_versions
from antmap.records.dead_links import DeadLinks
from antmap.records.index import NO_IDENTITY, Index
from antmap.records.pages import CONTENT, LISTING, Pages
from antmap.records.sources import SourceRecord
from antmap.records.texts import Spool
from antmap.text.copies import find_originals, first_with_same, sketch_pages
from antmap.text.forms import Form
from antmap.text.language import Languages, choose_language, vote_languages
from antmap.text.links import without_outside_anchors
from antmap.text.plain_words import find_plain_words
from antmap.text.stems import term_rules
from antmap.text.terms import Terms, count_terms, find_terms
from antmap.text.words import Words

_LEAST_FOUND_SHARE = 0.3  # of a list's links within its site, that must lead to pages; a course lists files
_SAMPLE_CHARACTERS = 200  # of each page, for the language of those that are too short to tell theirs


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """A pile's pages, before any has a topic or a vector. All parts by page are in one order."""

    pages: Pages
    index: Index
    dead_links: DeadLinks
    terms: Terms  # the running text, without templates
    openings: list[str]  # the start of each page's own prose
    spool: Spool
    text_numbers: Ints  # where in the spool each page's text is
    sources: list[SourceRecord]
    rules: ReadingRules
    ledger: Ledger


@dataclass(frozen=True)
class Earlier:
    """What pages are read with when they are for an atlas that exists."""

    rules: ReadingRules
    source_keys: Collection[str]
    addresses: Callable[[], Ints]  # of the atlas's pages; few batches need them
    wants_anchors: bool  # of the links to those pages


def finish(read: Gathered, settings: Settings, earlier: Earlier | None = None) -> Corpus:
    """Learn the rules of reading from the pages, or follow `earlier` ones.

    Copies are looked for only in the first case. For the paper's method every page and every block counts.
    """
    is_plain = settings.paper is not None
    count = len(read.pages)
    word_hashes = quick_hashes(map(str.lower, read.words.spellings))
    fingerprints = np.frombuffer(b"".join(summary.fingerprint[:8] for summary in read.summaries), np.int64)
    source_keys = read.source_keys()
    page_languages, languages = _languages(read, settings, earlier)

    text_numbers = np.array([page.body for page in read.pages])
    cleaning = no_cleaning(read)
    if not is_plain:
        is_original = first_with_same(fingerprints) == np.arange(count)
        is_new = np.array([not earlier or key not in earlier.source_keys for key in source_keys])
        is_of_new_source = is_new[[page.origin for page in read.pages]]
        cleaning = clean(
            read, word_hashes, is_original, languages.found, earlier.rules if earlier else None, is_of_new_source
        )
        if settings.keep_text:
            text_numbers = spool_without_templates(read, cleaning.is_template, cleaning.is_site_wide)
    words = read.words.emptied(cleaning.is_template)

    stored_stop_words = earlier.rules.stop_words if earlier else {}
    rules_of_terms = term_rules(settings, stored_stop_words)
    terms = find_terms(words, page_languages, rules_of_terms)
    new_languages = sorted(set(page_languages) - stored_stop_words.keys())
    stop_words = stored_stop_words | {name: sorted(rules_of_terms.stop_words(name)) for name in new_languages}
    if earlier:
        rules = replace(earlier.rules, templates=cleaning.templates, stop_words=stop_words)
    else:
        rules = ReadingRules(
            templates=cleaning.templates,
            widgets=cleaning.widgets,
            languages=languages,
            stop_words=stop_words,
            encoder="",
            versions=installed_versions(),
        )

    sketches = sketch_pages(words, word_hashes)
    addresses = read.addresses()
    linkable = np.vstack([addresses, earlier.addresses()]) if earlier and earlier.wants_anchors else addresses
    copies = np.arange(count) if is_plain or earlier else find_originals(fingerprints, sketches)
    index = Index(
        vocabulary=terms.vocabulary,
        spellings=terms.usual_spellings(),
        is_plain_word=find_plain_words(terms, _code_blocks(read), read.quoted_code),
        counts=count_terms(terms, is_plain=is_plain),
        links=without_outside_anchors(read.links, linkable),
        structure=replace(read.structure, listed=without_outside_anchors(read.structure.listed, linkable)),
        addresses=addresses,
        fingerprints=fingerprints,
        sketches=sketches,
        copies=copies,
        originals=copies,
        identities=_identities(read, source_keys),
        sources=np.array([page.origin for page in read.pages]),
        vectors=np.zeros((count, 0), np.int8),
        encoded=None,
        is_fitted=np.zeros(count, bool),
    )
    openings = find_openings(read, words, cleaning.is_template)
    sources = zip(read.ledger.sources, source_keys, strict=True)
    pages = _pages(read, words, page_languages, openings, settings.keep_text)
    pages = pages.replace(title=_titles(read, cleaning.is_site_wide))
    if not is_plain:
        pages = pages.replace(kind=_kinds(read, addresses, earlier, cleaning.reprinting_pages))
    return Corpus(
        pages=pages,
        index=index,
        dead_links=find_dead_links(read, addresses, pages.key),
        terms=terms,
        openings=openings,
        spool=read.spool,
        text_numbers=text_numbers,
        sources=[source.record(key) for source, key in sources],
        rules=rules,
        ledger=read.ledger,
    )


def _identities(read: Gathered, source_keys: list[str]) -> Ints:
    hashes = unique_hashes(f"{source_keys[page.origin]}/{page.own_path}{page.document.token}" for page in read.pages)
    return np.where([page.document.is_numbered for page in read.pages], NO_IDENTITY, hashes)


def _kinds(read: Gathered, addresses: Ints, earlier: Earlier | None, reprinting_pages: Ints) -> Objects:
    forms = np.array([summary.form for summary in read.summaries])
    is_listing = forms == Form.LISTING
    is_listing[reprinting_pages] = True
    if len(lists := np.flatnonzero(forms == Form.LIST)):
        listed = read.structure.listed.take(lists)
        targets = listed.find(np.vstack([addresses, earlier.addresses()]) if earlier else addresses)
        pairs = np.unique(np.column_stack([listed.origins, targets])[targets >= 0], axis=0)
        found = np.bincount(pairs[:, 0], pairs[:, 1] != lists[pairs[:, 0]], len(lists))
        internal = np.array([read.summaries[page].internal_links for page in lists.tolist()])
        is_listing[lists] |= found >= np.maximum(_LEAST_FOUND_SHARE * internal, 2)
    return objects(LISTING if is_one else CONTENT for is_one in is_listing.tolist())


def _code_blocks(read: Gathered) -> Bools:
    is_code = np.zeros(len(read.words.block_lengths), bool)
    for page, summary in enumerate(read.summaries):
        if summary.has_source_code and summary.is_code:
            end = read.words.first_blocks[page + 1]
            is_code[end - len(summary.is_code) : end] = np.frombuffer(summary.is_code, bool)
    return is_code


def _languages(read: Gathered, settings: Settings, earlier: Earlier | None) -> tuple[list[str], Languages]:
    if settings.language:
        return [settings.language] * len(read.pages), Languages({}, [settings.language])
    scripts = [summary.script for summary in read.summaries]
    samples = [f"{summary.title} {summary.lead[:_SAMPLE_CHARACTERS]}" for summary in read.summaries]
    guesses = [summary.guess for summary in read.summaries]
    pile = earlier.rules.languages if earlier else vote_languages(guesses, scripts, samples)
    return [choose_language(*page, pile) for page in zip(guesses, scripts, samples, strict=True)], pile


def _titles(read: Gathered, is_site_wide: Bools) -> Objects:
    """A title that most pages of a site have only names the site, and each page's heading takes its place."""
    words = read.words
    own_parts = np.bincount(words.block_pages, words.in_title & ~is_site_wide, len(read.pages)).tolist()
    return objects(
        summary.title if parts else summary.heading or summary.title
        for summary, parts in zip(read.summaries, own_parts, strict=True)
    )


def _pages(read: Gathered, words: Words, languages: list[str], openings: list[str], has_text: bool) -> Pages:
    count = len(read.pages)
    documents = [page.document for page in read.pages]
    page_urls = [
        page.document.url or summary.claimed_url for page, summary in zip(read.pages, read.summaries, strict=True)
    ]
    sources = [read.ledger.sources[page.origin].name for page in read.pages]
    return Pages.start(
        count,
        key=np.arange(1, count + 1),
        id=objects(document.id for document in documents),
        url=objects(page_urls),
        language=objects(languages),
        date=objects(document.date for document in documents),
        word_count=np.bincount(words.block_pages, words.block_lengths * ~words.in_title, count).astype(np.int64),
        source=objects(document.source for document in documents),
        excerpt=objects(map(excerpt, openings)),
        file=objects(read.ledger.sources[page.origin].file_of(page.document, page.own_id) for page in read.pages),
        kept=objects(dict(document.kept) for document in documents),
        position=np.array([page.position for page in read.pages]),
        site=objects(urls.site(url) or source for url, source in zip(page_urls, sources, strict=True)),
        published=objects(summary.published for summary in read.summaries),
        has_text=np.full(count, has_text),
    )
