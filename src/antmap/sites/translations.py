"""Translations: pages that name each other by `hreflang`, or whose addresses differ only in a language's code."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from antmap.common.arrays import Bools, Ints, connect, members
from antmap.records.index import Index
from antmap.records.links import Addresses
from antmap.records.pages import Pages
from antmap.text.copies import first_with_same
from antmap.text.language_codes import split_language

NO_ORIGINAL = -1

_NUMBERED = re.compile(r"(?:^|/)\d+(?:\.\w+)?/?$")
_FEWEST_TO_TEST = 8  # pairs
_LEAST_VARIETY = 0.2  # the deviation of log lengths; pages that are all of one length prove nothing
_LEAST_CORRELATION = 0.5  # of the log lengths of translations, which have about 0.9
# How many times as many pages a language counts for, so that a tie goes to the one without a code, or to English.
_UNMARKED = 1.25
_ENGLISH = 1.1

_Split = tuple[str, str, str]  # as `split_language` gives it


def _split_addresses(pages: Pages, index: Index, languages: Collection[str]) -> list[_Split]:
    """A file goes by its path, since all of its translations may name one URL as canonical."""
    addresses = np.where(Addresses(index.addresses).is_file, pages.id, pages.url)
    return [split_language(address, languages) if address else ("", "", "") for address in addresses.tolist()]


def _place(split: _Split) -> str:
    return split[2].rstrip("/")


def _pairs_by_address(splits: list[_Split], word_counts: Ints) -> Iterator[tuple[int, int]]:
    first_at: dict[str, int] = {}
    numbered: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for page, split in enumerate(splits):
        if split[1] or split[2]:
            other = first_at.setdefault(_place(split), page)
            if splits[other][1] == split[1]:
                continue
            if _NUMBERED.search(split[2]):
                numbered[min(split[1], splits[other][1]), max(split[1], splits[other][1])].append((page, other))
            else:
                yield page, other
    # Collections number the files of each language from 1, whatever they hold.
    for pairs in numbered.values():
        lengths = np.log1p(word_counts[np.array(pairs)]).T
        is_testable = len(pairs) >= _FEWEST_TO_TEST and lengths.std(axis=1).min() >= _LEAST_VARIETY
        if not is_testable or np.corrcoef(lengths)[0, 1] >= _LEAST_CORRELATION:
            yield from pairs


def _pairs_by_hreflang(index: Index) -> Iterator[tuple[int, int]]:
    """Both must name each other. Many sites point every untranslated page to the other language's home page."""
    alternates = index.structure.alternates
    if len(alternates.targets):
        pairs = set(zip(alternates.origins.tolist(), alternates.find(index.addresses).tolist(), strict=True))
        yield from ((page, other) for page, other in pairs if page < other and (other, page) in pairs)


def find_translations(pages: Pages, index: Index, languages: Collection[str]) -> Ints:
    """For each page the one that it translates, or NO_ORIGINAL. That is the one in the pile's main language."""
    originals = np.full(len(pages), NO_ORIGINAL)
    if len(languages) < 2 and not len(index.structure.alternates.targets):
        return originals
    splits = _split_addresses(pages, index, languages)
    pairs = np.array([*_pairs_by_address(splits, pages.word_count), *_pairs_by_hreflang(index)], np.int64)
    if not len(pairs):
        return originals
    sets = connect(np.arange(len(pages)), pairs[:, 0], pairs[:, 1])
    sizes = Counter(pages.language)

    def rank(page: int) -> tuple[float, str]:
        language, code, _ = splits[page]
        language = language or pages.language[page]
        return -sizes[language] * (1 if code else _UNMARKED) * (_ENGLISH if language == "en" else 1), pages.id[page]

    translated = np.unique(pairs)
    for group in members(np.unique(sets[translated], return_inverse=True)[1]):
        original, *others = sorted(translated[group].tolist(), key=rank)
        originals[others] = original
    return originals


def _led_by_originals(sets: Ints, is_translation: Bools) -> Ints:
    """For each page the first of its set that is no translation, if the page that stands for the set is one."""
    chosen = np.arange(len(sets))
    candidates = np.flatnonzero(~is_translation & is_translation[sets])
    leaders, first = np.unique(sets[candidates], return_index=True)
    chosen[leaders] = candidates[first]
    return chosen[sets]


def with_translations(pages: Pages, index: Index, languages: Collection[str]) -> tuple[Pages, Index]:
    """With one page to stand for each page, its copies and their translations."""
    translated = find_translations(pages, index, languages)
    is_translation = translated != NO_ORIGINAL
    originals = index.copies
    if is_translation.any():
        # A translation follows its original and not its copies, which may all say only "not translated yet".
        others = np.flatnonzero(~is_translation)
        originals = originals.copy()
        originals[others] = others[first_with_same(index.copies[others])]
        originals[is_translation] = originals[translated[is_translation]]
    pages = pages.replace(translation_of=np.where(is_translation, pages.id[translated], ""))
    return pages, index.replace(originals=originals)


def with_remaining_originals(pages: Pages, index: Index) -> tuple[Pages, Index]:
    """After pages have left. Where an original has gone, one of its translations takes its place."""
    ids = set(pages.id)
    originals = _led_by_originals(index.originals, pages.translation_of != "")
    orphans = np.flatnonzero([bool(id) and id not in ids for id in pages.translation_of])
    heirs = originals[orphans]
    pages = pages.with_values(orphans, translation_of=np.where(heirs == orphans, "", pages.id[heirs]))
    return pages, index.replace(originals=originals)


class TranslationFinder:
    """Looks up new pages among the pages of an atlas, each by itself."""

    def __init__(self, pages: Pages, index: Index, languages: Collection[str]) -> None:
        self._pages = pages
        self._index = index
        self._languages = languages

    @cached_property
    def _by_place(self) -> dict[str, tuple[str, int]]:
        """The code and the row of each page that is no translation."""
        splits = _split_addresses(self._pages, self._index, self._languages)
        rows = np.flatnonzero(self._pages.translation_of == "").tolist()
        return {_place(splits[row]): (splits[row][1], row) for row in rows if splits[row][1] or splits[row][2]}

    @cached_property
    def _numbered_are_translations(self) -> bool:
        return any(_NUMBERED.search(id) for id in self._pages.translation_of) or len(self._languages) < 2

    def find(self, pages: Pages, index: Index) -> Ints:
        """For each new page, the old one that it translates, or NO_ORIGINAL."""
        found = np.full(len(pages), NO_ORIGINAL)
        addresses = np.where(Addresses(index.addresses).is_file, pages.id, pages.url).tolist()
        for page, (address, language) in enumerate(zip(addresses, pages.language, strict=True)):
            split = split_language(address, {*self._languages, language})
            if split[1] and (not _NUMBERED.search(split[2]) or self._numbered_are_translations):
                code, original = self._by_place.get(_place(split), (split[1], NO_ORIGINAL))
                found[page] = NO_ORIGINAL if code == split[1] else original
        alternates = index.structure.alternates
        if len(alternates.targets):
            for page, old in zip(alternates.origins.tolist(), alternates.find(self._index.addresses), strict=True):
                is_original = old >= 0 and not self._pages.translation_of[old]
                if (
                    is_original
                    and self._pages.language[old] != pages.language[page]
                    and self._may_be_of(old, index, page)
                ):
                    found[page] = old
        return found

    def _may_be_of(self, old: int, index: Index, page: int) -> bool:
        """An old page may be older than its translation, but a home page must name the new one in turn."""
        names_it = np.isin(self._index.structure.alternates.of(old), index.addresses[page]).any()
        return bool(names_it) or "/" in self._pages.url[old].partition("//")[2].rstrip("/").removesuffix(
            f"/{self._pages.language[old]}"
        )
