"""The finish step of reading: templates, languages, terms and copies."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, Objects, objects, quick_hashes, unique_hashes
from antmap.common.memory import release_memory
from antmap.common.settings import Settings
from antmap.common.spooled_array import on_disk_if_large
from antmap.parallel import beside
from antmap.reading.cleaning import Cleaning, clean, no_cleaning
from antmap.reading.dead_links import find_dead_links
from antmap.reading.gather import Gathered
from antmap.reading.ledger import Ledger
from antmap.reading.prose import Openings, spool_without_templates
from antmap.reading.rules import ReadingRules, installed_versions
from antmap.records.dead_links import DeadLinks
from antmap.records.index import NO_IDENTITY, Index
from antmap.records.pages import CONTENT, LISTING, Pages
from antmap.records.sources import SourceRecord
from antmap.records.texts import Spool
from antmap.text.copies import find_originals, first_with_same, sketch_pages
from antmap.text.forms import Form
from antmap.text.language import Languages, choose_languages, vote_languages
from antmap.text.links import without_outside_anchors
from antmap.text.plain_words import count_uses, find_plain_words
from antmap.text.stems import TermRules, term_rules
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
    openings: Openings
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
    count = len(read)
    word_hashes = quick_hashes(map(str.lower, read.words.spellings))
    fingerprints = np.ascontiguousarray(read.summaries.fingerprint[:, :8]).view(np.int64).ravel()
    source_keys = read.source_keys()
    page_languages, languages = _languages(read, settings, earlier)

    text_numbers = read.bodies
    cleaning = no_cleaning(read)
    if not is_plain:
        is_original = first_with_same(fingerprints) == np.arange(count)
        is_new = np.array([not earlier or key not in earlier.source_keys for key in source_keys])
        is_of_new_source = is_new[read.origins]
        cleaning = clean(
            read, word_hashes, is_original, languages.found, earlier.rules if earlier else None, is_of_new_source
        )
        if settings.keep_text:
            text_numbers = spool_without_templates(read, cleaning.is_template, cleaning.is_site_wide)
    words = read.words.emptied(cleaning.is_template)

    rules_of_terms = term_rules(settings, earlier.rules.stop_words if earlier else {})
    rules = _rules(cleaning, languages, rules_of_terms, set(page_languages), earlier)

    # Kernels go through the words on another thread, while this one does what needs Python.
    with beside(lambda: (sketch_pages(words, word_hashes), count_uses(words, _code_blocks(read)))) as surveyed:
        terms = find_terms(words, page_languages, rules_of_terms)
        spellings = terms.usual_spellings()
        addresses = read.addresses()
        sketches, uses = surveyed()
    is_plain_word = find_plain_words(terms, uses, read.quoted_code)
    del uses
    release_memory(count)
    openings = Openings(read, words, cleaning.is_template)
    with beside(partial(count_terms, terms, is_plain=is_plain)) as counted:
        pages = _pages(read, words, page_languages, openings, settings.keep_text)
        identities = _identities(read, source_keys)
        copies = np.arange(count) if is_plain or earlier else find_originals(fingerprints, sketches)
        counts = counted()

    linkable = np.vstack([addresses, earlier.addresses()]) if earlier and earlier.wants_anchors else addresses
    index = Index(
        vocabulary=terms.vocabulary,
        spellings=spellings,
        is_plain_word=is_plain_word,
        counts=counts,
        links=without_outside_anchors(read.links, linkable),
        structure=replace(read.structure, listed=without_outside_anchors(read.structure.listed, linkable)),
        addresses=addresses,
        fingerprints=fingerprints,
        sketches=on_disk_if_large(sketches),
        copies=copies,
        originals=copies,
        identities=identities,
        sources=read.origins,
        vectors=np.zeros((count, 0), np.int8),
        encoded=None,
        is_fitted=np.zeros(count, bool),
    )
    sources = zip(read.ledger.sources, source_keys, strict=True)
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


def _rules(
    cleaning: Cleaning, languages: Languages, rules_of_terms: TermRules, used: set[str], earlier: Earlier | None
) -> ReadingRules:
    """With the stop words of all the languages that are `used`."""
    stored = earlier.rules.stop_words if earlier else {}
    stop_words = stored | {name: sorted(rules_of_terms.stop_words(name)) for name in sorted(used - stored.keys())}
    if earlier:
        return replace(earlier.rules, templates=cleaning.templates, stop_words=stop_words)
    return ReadingRules(
        templates=cleaning.templates,
        widgets=cleaning.widgets,
        languages=languages,
        stop_words=stop_words,
        encoder="",
        versions=installed_versions(),
    )


def _identities(read: Gathered, source_keys: list[str]) -> Ints:
    ledger = read.ledger
    hashes = unique_hashes(
        f"{source_keys[page.origin]}/{ledger.own_path(page.origin, page.document.source, page.own_id)}"
        + page.document.token
        for page in read.as_read
    )
    return np.where(read.column("document.is_numbered", bool), NO_IDENTITY, hashes[read.order])


def _kinds(read: Gathered, addresses: Ints, earlier: Earlier | None, reprinting_pages: Ints) -> Objects:
    forms = read.summaries.form
    is_listing = forms == Form.LISTING
    is_listing[reprinting_pages] = True
    if len(lists := np.flatnonzero(forms == Form.LIST)):
        listed = read.structure.listed.take(lists)
        targets = listed.find(np.vstack([addresses, earlier.addresses()]) if earlier else addresses)
        pairs = np.unique(np.column_stack([listed.origins, targets])[targets >= 0], axis=0)
        found = np.bincount(pairs[:, 0], pairs[:, 1] != lists[pairs[:, 0]], len(lists))
        internal = read.summaries.internal_links[lists]
        is_listing[lists] |= found >= np.maximum(_LEAST_FOUND_SHARE * internal, 2)
    return objects(LISTING if is_one else CONTENT for is_one in is_listing.tolist())


def _code_blocks(read: Gathered) -> Bools:
    is_code = np.zeros(len(read.words.block_lengths), bool)
    summaries = read.summaries
    for page in np.flatnonzero(summaries.has_source_code & (summaries.is_code != b"")).tolist():
        own = np.frombuffer(summaries.is_code[page], bool)
        end = read.words.first_blocks[page + 1]
        is_code[end - len(own) : end] = own
    return is_code


def _languages(read: Gathered, settings: Settings, earlier: Earlier | None) -> tuple[list[str], Languages]:
    if settings.language:
        return [settings.language] * len(read), Languages({}, [settings.language])

    def sample_of(page: int) -> str:
        return f"{read.summaries.title[page]} {read.lead(page)[:_SAMPLE_CHARACTERS]}"

    evidence = read.summaries.guess.tolist(), read.summaries.script.tolist(), sample_of
    pile = earlier.rules.languages if earlier else vote_languages(*evidence)
    return choose_languages(*evidence, pile), pile


def _titles(read: Gathered, is_site_wide: Bools) -> Objects:
    """A title that most pages of a site have only names the site, and each page's heading takes its place."""
    words = read.words
    summaries = read.summaries
    has_own_part = np.bincount(words.block_pages, words.in_title & ~is_site_wide, len(read)) > 0
    return np.where(has_own_part | (summaries.heading == ""), summaries.title, summaries.heading)


def _pages(read: Gathered, words: Words, languages: list[str], openings: Openings, has_text: bool) -> Pages:
    count = len(read)
    sources = read.ledger.sources
    sites = objects(source.name for source in sources)[read.origins]
    for page in np.flatnonzero(read.urls != "").tolist():
        sites[page] = sys.intern(urls.site(read.urls[page])) or sites[page]
    return Pages.start(
        count,
        key=np.arange(1, count + 1),
        id=read.column("document.id"),
        url=read.urls,
        language=objects(languages),
        date=read.column("document.date"),
        word_count=np.bincount(words.block_pages, words.block_lengths * ~words.in_title, count).astype(np.int64),
        source=read.column("document.source"),
        excerpt=openings.excerpts(),
        file=read.each(lambda page: sources[page.origin].file_of(page.document, page.own_id)),
        kept=read.column("document.kept"),
        position=read.column("position", np.int64),
        site=sites,
        published=read.summaries.published,
        has_text=np.full(count, has_text),
    )
