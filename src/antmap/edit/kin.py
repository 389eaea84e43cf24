"""The copies and translations among added pages, of old pages and of each other."""

from collections.abc import Collection

from antmap.common.arrays import Ints
from antmap.pipeline.matching import NO_MATCH
from antmap.records.index import Index
from antmap.records.pages import Pages
from antmap.sites.translations import with_translations
from antmap.text.copies import find_originals


def with_kin(
    pages: Pages, index: Index, arrived: Ints, copy_of: Ints, follows: Ints, languages: Collection[str]
) -> tuple[Pages, Index]:
    """`copy_of` and `follows` have an old page, or NO_MATCH, for each page that has `arrived`."""
    copies = index.copies.copy()
    is_copy = copy_of != NO_MATCH
    copies[arrived[is_copy]] = index.copies[copy_of[is_copy]]
    if len(others := arrived[~is_copy]):
        copies[others] = others[find_originals(index.fingerprints[others], index.sketches[others])]
    index = index.replace(copies=copies)

    originals = index.originals.copy()
    is_led = follows != NO_MATCH
    originals[arrived[is_led]] = index.originals[follows[is_led]]
    if len(fresh := arrived[~is_led]):
        fresh_pages, fresh_index = with_translations(pages.take(fresh), index.take(fresh), languages)
        originals[fresh] = fresh[fresh_index.originals]
        pages = pages.with_values(fresh, translation_of=fresh_pages.translation_of)
    return pages, index.replace(originals=originals)
