"""Each page's own prose, once its templates are known: its opening, its excerpt and its whole text."""

from functools import partial
from itertools import chain

import numpy as np

from antmap.common.arrays import Bools, Ints, spans
from antmap.parallel import map_blocks
from antmap.reading.gather import Gathered
from antmap.records.texts import compress, decompress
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


def _bodies_with_templates(words: Words, is_template: Bools) -> list[tuple[int, slice]]:
    """The pages that have a template in their body, each with the blocks of that body."""
    title_blocks = np.bincount(words.block_pages[words.in_title], minlength=len(words.page_lengths))
    pages = np.unique(words.block_pages[is_template & ~words.in_title])
    starts = (words.first_blocks[pages] + title_blocks[pages]).tolist()
    return list(zip(pages.tolist(), map(slice, starts, words.first_blocks[pages + 1].tolist()), strict=True))


def find_openings(read: Gathered, words: Words, is_template: Bools) -> list[str]:
    """The start of each page's prose. `words` are those that are left without the templates."""
    openings = [summary.lead.replace("\n", " ") for summary in read.summaries]
    for page, body in _bodies_with_templates(words, is_template):
        summary = read.summaries[page]
        blocks = slice(body.start + summary.lead_start, body.stop)
        lines = zip(summary.lead.split("\n"), is_template[blocks].tolist(), strict=False)
        text = " ".join(line for line, is_dropped in lines if not is_dropped)
        if len(text) < _LEAST_OWN_SHARE * len(summary.lead):
            text = words.text(spans(words.block_starts[blocks], words.block_lengths[blocks])[:_OPENING_WORDS]) or text
        openings[page] = text
    return openings


def spool_without_templates(read: Gathered, is_template: Bools, is_site_wide: Bools) -> Ints:
    """Spool each text that has templates again without them. Returns where in the spool each page's text now is.

    Lines of code repeat across a manual, and say nothing of a page's subject, but no example is whole without them.
    So they stay, unless most of the site has them; and so do lines without a word, such as a closing brace.
    """
    numbers = np.array([page.body for page in read.pages])
    is_dropped = is_template & (read.words.block_lengths > 0)
    for page, body in _bodies_with_templates(read.words, is_dropped):
        if is_code := read.summaries[page].is_code:
            is_dropped[body] &= is_site_wide[body] | ~np.frombuffer(is_code, bool)
    bodies = _bodies_with_templates(read.words, is_dropped)

    def cleaned(some: list[tuple[int, slice]], block: slice) -> list[bytes]:
        texts = decompress(read.spool.read(int(numbers[page])) for page, _ in some[block])
        verdicts = (is_dropped[body].tolist() for _, body in some[block])
        return compress(map(without_blocks, texts, verdicts))

    for start in range(0, len(bodies), _PAGES_AT_ONCE):
        some = bodies[start : start + _PAGES_AT_ONCE]
        pages = [page for page, _ in some]
        numbers[pages] = read.spool.extend(list(chain.from_iterable(map_blocks(partial(cleaned, some), len(some), 32))))
    return numbers
