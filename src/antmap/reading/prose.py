"""Each page's own prose, once its templates are known: its opening, its excerpt and its whole text."""

from functools import partial
from itertools import chain, compress
from typing import cast

import numpy as np

from antmap.common.arrays import Bools, Ints, Objects, in_batches, spans
from antmap.parallel import map_blocks
from antmap.reading.gather import Gathered
from antmap.records import texts
from antmap.text.content import without_blocks
from antmap.text.words import Words

_OPENING_WORDS = 100  # about the 128 tokens that an encoder sees
_LEAST_OWN_SHARE = 1 / 8  # of a lead; with less left, it was all template
_EXCERPT_CHARACTERS = 240  # three lines of a terminal, or of the map's panel
_LONGEST_WORD = 30  # an excerpt ends at a space if there is one so near its end
_PAGES_AT_ONCE = 1000  # bounds the text that is in memory


def excerpt(opening: str) -> str:
    if len(opening) <= _EXCERPT_CHARACTERS:
        return opening
    cut = opening.rfind(" ", _EXCERPT_CHARACTERS - _LONGEST_WORD, _EXCERPT_CHARACTERS)
    return opening[: cut if cut > 0 else _EXCERPT_CHARACTERS - 1] + "…"


def _pages_with_templates(words: Words, is_template: Bools) -> Bools:
    """Whether each page has one in its body."""
    return np.bincount(words.block_pages[is_template & ~words.in_title], minlength=len(words.page_lengths)) > 0


def _bodies(words: Words) -> tuple[Ints, Ints]:
    """For each page, the first block of its body and the end of that."""
    title_blocks = np.bincount(words.block_pages[words.in_title], minlength=len(words.page_lengths))
    return words.first_blocks[:-1] + title_blocks, words.first_blocks[1:]


def _bodies_with_templates(words: Words, is_template: Bools) -> list[tuple[int, slice]]:
    """The pages that have a template in their body, each with the blocks of that body."""
    pages = np.flatnonzero(_pages_with_templates(words, is_template))
    starts, ends = (blocks[pages].tolist() for blocks in _bodies(words))
    return list(zip(pages.tolist(), map(slice, starts, ends), strict=True))


class Openings:
    """The start of each page's prose, read from the spool when it is asked for."""

    def __init__(self, read: Gathered, words: Words, is_template: Bools) -> None:
        """`words` are those that are left without the templates."""
        self._leads = read.leads
        self._numbers = read.bodies
        self._words = words
        self._is_template = is_template
        self._has_template = _pages_with_templates(words, is_template)
        starts, self._ends = _bodies(words)
        self._starts = starts + read.summaries.lead_start

    def of(self, pages: Ints) -> list[str]:
        leads = list(map(bytes.decode, self._leads.read_many(self._numbers[pages])))
        for place in np.flatnonzero(self._has_template[pages]).tolist():
            leads[place] = self._without_templates(leads[place], pages[place])
        return [lead.replace("\n", " ") for lead in leads]

    def _without_templates(self, lead: str, page: int) -> str:
        words = self._words
        blocks = slice(self._starts[page], self._ends[page])
        text = " ".join(compress(lead.split("\n"), (~self._is_template[blocks]).tolist()))
        if len(text) >= _LEAST_OWN_SHARE * len(lead):
            return text
        return words.text(spans(words.block_starts[blocks], words.block_lengths[blocks])[:_OPENING_WORDS]) or text

    def excerpts(self) -> Objects:
        """In UTF-8. As Python strings they would take two bytes a letter, for the sake of the dots at the end."""
        # numpy 2.0 and 2.1 garble such arrays when they are indexed, which sets our lowest version of it.
        excerpts = np.empty(len(self._numbers), np.dtypes.StringDType())
        for pages in in_batches(np.argsort(self._numbers), _PAGES_AT_ONCE):
            excerpts[pages] = list(map(excerpt, self.of(pages)))
        return cast(Objects, excerpts)


def spool_without_templates(read: Gathered, is_template: Bools, is_site_wide: Bools) -> Ints:
    """Spool each text that has templates again without them. Returns where in the spool each page's text now is.

    Lines of code repeat across a manual, and say nothing of a page's subject, but no example is whole without them.
    So they stay, unless most of the site has them; and so do lines without a word, such as a closing brace.
    """
    numbers = read.bodies.copy()
    is_dropped = is_template & (read.words.block_lengths > 0)
    for page, body in _bodies_with_templates(read.words, is_dropped):
        if is_code := read.summaries.is_code[page]:
            is_dropped[body] &= is_site_wide[body] | ~np.frombuffer(is_code, bool)
    bodies = _bodies_with_templates(read.words, is_dropped)

    def cleaned(some: list[tuple[int, slice]], block: slice) -> list[bytes]:
        whole = texts.decompress(read.spool.read_many(numbers[[page for page, _ in some[block]]]))
        verdicts = (is_dropped[body].tolist() for _, body in some[block])
        return texts.compress(map(without_blocks, whole, verdicts))

    for start in range(0, len(bodies), _PAGES_AT_ONCE):
        some = bodies[start : start + _PAGES_AT_ONCE]
        pages = [page for page, _ in some]
        numbers[pages] = read.spool.extend(list(chain.from_iterable(map_blocks(partial(cleaned, some), len(some), 32))))
    return numbers
