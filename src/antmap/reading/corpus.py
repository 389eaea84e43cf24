"""The finish step of reading: templates, languages, terms and copies."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, Objects, objects, quick_hashes, unique_hashes
from antmap.common.settings import Settings
from antmap.reading.gather import Gathered
from antmap.reading.ledger import Ledger
from antmap.reading.prose import excerpt, find_openings, spool_without_templates
from antmap.reading.rules import ReadingRules, installed_versions
from antmap.records.index import NO_IDENTITY, Index
from antmap.records.pages import Pages
from antmap.records.sources import SourceRecord
from antmap.records.texts import Spool
from antmap.text.copies import find_originals, first_with_same, sketch_pages
from antmap.text.language import Languages, choose_language, vote_languages
from antmap.text.links import mirrored_url, without_outside_anchors
from antmap.text.stems import term_rules
from antmap.text.templates import (
    NO_TEMPLATES,
    Templates,
    block_hashes,
    block_keys,
    find_template_blocks,
    learn_templates,
)
from antmap.text.terms import Terms, count_terms, find_terms
from antmap.text.widgets import NO_WIDGETS, find_widget_blocks, learn_widgets
from antmap.text.words import Words

_SAMPLE_CHARACTERS = 200  # of each page, for the language of those that are too short to tell theirs


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """A pile's pages, before any has a topic or a vector. All parts by page are in one order."""

    pages: Pages
    index: Index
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
    addresses: Ints | None = None  # of the atlas's pages, if the anchors of links to them are wanted


def finish(read: Gathered, settings: Settings, earlier: Earlier | None = None) -> Corpus:
    """Learn the rules of reading from the pages, or follow `earlier` ones.

    Copies are looked for only in the first case. For the paper's method every page and every block counts.
    """
    is_plain = settings.paper is not None
    count = len(read.pages)
    word_hashes = quick_hashes(map(str.lower, read.words.spellings))
    fingerprints = np.frombuffer(b"".join(summary.fingerprint[:8] for summary in read.summaries), np.int64)
    source_keys = read.source_keys()

    templates = NO_TEMPLATES
    widgets = NO_WIDGETS
    is_template = np.zeros(len(read.words.block_lengths), bool)
    is_site_wide = is_template
    text_numbers = np.array([page.body for page in read.pages])
    if not is_plain:
        sites = _sites(read)
        hashes = block_hashes(read.words, word_hashes)
        keys = block_keys(read.words, hashes, sites)
        is_original = first_with_same(fingerprints) == np.arange(count)
        if earlier:
            templates = _with_new_sites(earlier, read, source_keys, keys, sites, is_original)
            widgets = earlier.rules.widgets
        else:
            templates = learn_templates(read.words, keys, sites, is_original)
            widgets = learn_widgets(read.words, hashes, sites)
        is_template = find_template_blocks(read.words, keys, templates) | find_widget_blocks(
            read.words, hashes, widgets
        )
        is_site_wide = np.isin(keys, templates.keys[templates.is_site_wide])
        if settings.keep_text:
            text_numbers = spool_without_templates(read, is_template, is_site_wide)
    words = read.words.emptied(is_template)

    page_languages, languages = _languages(read, settings, earlier)
    stored_stop_words = earlier.rules.stop_words if earlier else {}
    rules_of_terms = term_rules(settings, stored_stop_words)
    terms = find_terms(words, page_languages, rules_of_terms)
    new_languages = sorted(set(page_languages) - stored_stop_words.keys())
    stop_words = stored_stop_words | {name: sorted(rules_of_terms.stop_words(name)) for name in new_languages}
    if earlier:
        rules = replace(earlier.rules, templates=templates, stop_words=stop_words)
    else:
        rules = ReadingRules(
            templates=templates,
            widgets=widgets,
            languages=languages,
            stop_words=stop_words,
            encoder="",
            versions=installed_versions(),
        )

    sketches = sketch_pages(words, word_hashes)
    addresses = read.addresses()
    linkable = np.vstack([addresses, earlier.addresses]) if earlier and earlier.addresses is not None else addresses
    index = Index(
        vocabulary=terms.vocabulary,
        spellings=terms.usual_spellings(),
        counts=count_terms(terms, is_plain=is_plain),
        links=without_outside_anchors(read.links, linkable),
        addresses=addresses,
        fingerprints=fingerprints,
        sketches=sketches,
        originals=np.arange(count) if is_plain or earlier else find_originals(fingerprints, sketches),
        identities=_identities(read, source_keys),
        sources=np.array([page.origin for page in read.pages]),
        vectors=np.zeros((count, 0), np.int8),
        encoded=None,
        is_fitted=np.zeros(count, bool),
    )
    openings = find_openings(read, words, is_template)
    sources = zip(read.ledger.sources, source_keys, strict=True)
    return Corpus(
        pages=_pages(read, words, page_languages, openings, settings.keep_text).replace(
            title=_titles(read, is_site_wide)
        ),
        index=index,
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


def _sites(read: Gathered) -> list[str]:
    """Pages whose host is not known are one site, since a template may span the files of several sources."""
    sites = []
    for page, summary in zip(read.pages, read.summaries, strict=True):
        url = page.document.url or summary.claimed_url or mirrored_url(page.document)
        sites.append(urls.host(url) if url else "")
    return sites


def _with_new_sites(
    earlier: Earlier, read: Gathered, source_keys: list[str], keys: Ints, sites: list[str], is_original: Bools
) -> Templates:
    """The atlas's templates, and those of sites that it does not know. Other pages must not depend on their batch."""
    templates = earlier.rules.templates
    known = {"", *templates.sites}
    is_of_new_site = np.array([site not in known for site in sites]) & is_original
    if is_of_new_site.any():
        templates = templates.joined(learn_templates(read.words, keys, sites, is_of_new_site))
    # A new folder of saved pages names no host. It may be a new site, or more of a known one.
    may_be_new = is_original & [
        not site and page.document.format == "html" and source_keys[page.origin] not in earlier.source_keys
        for page, site in zip(read.pages, sites, strict=True)
    ]
    if may_be_new.any():
        templates = templates.joined(learn_templates(read.words, keys, sites, may_be_new).unmistakable())
    return templates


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
