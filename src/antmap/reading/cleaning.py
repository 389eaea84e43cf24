"""Which blocks of a pile's pages are templates and widgets."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from antmap.common import urls
from antmap.common.arrays import Bools, Ints, objects
from antmap.reading.gather import Gathered
from antmap.reading.rules import ReadingRules
from antmap.text.language_codes import split_language
from antmap.text.links import mirrored_url
from antmap.text.templates import (
    NO_TEMPLATES,
    Templates,
    block_hashes,
    block_keys,
    find_template_blocks,
    learn_templates,
)
from antmap.text.widgets import NO_WIDGETS, find_widget_blocks, learn_widgets


@dataclass(frozen=True)
class Cleaning:
    templates: Templates
    widgets: Ints
    is_template: Bools  # for each block
    is_site_wide: Bools
    reprinting_pages: Ints  # those that are made of other pages' text


def no_cleaning(read: Gathered) -> Cleaning:
    none = np.zeros(len(read.words.block_lengths), bool)
    return Cleaning(NO_TEMPLATES, NO_WIDGETS, none, none, np.zeros(0, np.int64))


def clean(
    read: Gathered,
    word_hashes: Ints,
    is_original: Bools,
    languages: Collection[str],
    rules: ReadingRules | None,
    is_of_new_source: Bools,
) -> Cleaning:
    """Learn from the pages that are no exact copies, or follow an atlas's `rules`."""
    hosts = _hosts(read)
    sites = _with_languages(read, hosts, languages) if len(languages) > 1 else hosts
    hashes = block_hashes(read.words, word_hashes)
    keys = block_keys(read.words, hashes, sites)
    if rules:
        templates = _with_new_sites(rules.templates, read, keys, sites, is_original, is_of_new_source)
        widgets = rules.widgets
        reprinting_pages: Ints = np.zeros(0, np.int64)
    else:
        templates, reprinting_pages = learn_templates(read.words, keys, sites, is_original)
        widgets = learn_widgets(read.words, hashes, hosts)
    is_template = find_template_blocks(read.words, keys, templates) | find_widget_blocks(read.words, hashes, widgets)
    is_site_wide = np.isin(keys, templates.keys[templates.is_site_wide])
    return Cleaning(templates, widgets, is_template, is_site_wide, reprinting_pages)


def _hosts(read: Gathered) -> list[str]:
    """Pages whose host is not known are one site, since a template may span the files of several sources."""
    page_urls = np.where(read.urls != "", read.urls, read.each(lambda page: mirrored_url(page.document)))
    return [urls.host(url) if url else "" for url in page_urls]


def _with_languages(read: Gathered, hosts: list[str], languages: Collection[str]) -> list[str]:
    """Each translation of a site is a site. Else what they all leave untranslated would pass for a template."""
    sites = []
    addresses = read.each(lambda page: page.own_id if page.document.is_file else page.document.url)
    for address, host in zip(addresses, hosts, strict=True):
        code = split_language(address, languages)[1] if address else ""
        sites.append(f"{host}/{code}" if code else host)
    return sites


def _with_new_sites(
    templates: Templates, read: Gathered, keys: Ints, sites: list[str], is_original: Bools, is_of_new_source: Bools
) -> Templates:
    """The atlas's templates, and those of sites that it does not know. Other pages must not depend on their batch."""
    known = {"", *templates.sites}
    is_of_new_site = np.array([site not in known for site in sites]) & is_original
    if is_of_new_site.any():
        templates = templates.joined(learn_templates(read.words, keys, sites, is_of_new_site)[0])
    # A new folder of saved pages names no host. It may be a new site, or more of a known one.
    is_saved = (objects(sites) == "") & (read.column("document.format") == "html")
    may_be_new = is_original & is_of_new_source & is_saved
    if may_be_new.any():
        templates = templates.joined(learn_templates(read.words, keys, sites, may_be_new)[0].unmistakable())
    return templates
