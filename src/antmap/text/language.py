"""Each page's language. Detectors fail on titles and on code, so stop words decide, and the pile votes."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from resiliparse.parse.lang import detect_fast
from scipy import sparse

from antmap.arrays import Ints, members, offsets
from antmap.parallel import map_blocks
from antmap.text.scripts import LATIN, main_script
from antmap.text.stop_words import listed_languages, stop_words
from antmap.text.words import Words

_WORDS_A_PAGE = 100
_SAMPLE_PAGES = 200
_LEAST_STOP_SHARE = 0.15  # of a page's words; prose has twice as many or more
_LEAD = 1.5  # how many times the stop words of the pile's language another needs, to take a page from it
_SURE_STOP_WORDS = 12  # one page with so many proves its language
_FEW_STOP_WORDS = 2  # pages with so many prove it when they are a share of the pile
_SHARE_OF_PILE = 0.03


@cache
def _languages_of_words() -> dict[str, list[int]]:
    """For each stop word, the lists that have it. A Latin letter alone is in too many to count."""
    holders: dict[str, list[int]] = {}
    for column, language in enumerate(listed_languages()):
        for word in stop_words(language):
            if len(word) > 1 or main_script(word) != LATIN:
                holders.setdefault(word, []).append(column)
    return holders


def _stop_word_counts(words: Words, lowered: list[str]) -> tuple[Ints, Ints]:
    """(pages, listed languages) among the first words of each page, and how many words those are."""
    holders = _languages_of_words()
    stops = [number for number, word in enumerate(lowered) if word in holders]
    is_listed = np.zeros((len(stops) + 1, len(listed_languages())), np.int16)
    for row, number in enumerate(stops, 1):
        is_listed[row, holders[lowered[number]]] = 1
    rows = np.zeros(len(lowered), np.int32)
    rows[stops] = np.arange(1, len(is_listed))

    def count(block: slice) -> tuple[Ints, Ints]:
        places, lengths = words.openings(np.arange(block.start, block.stop), _WORDS_A_PAGE)
        found = rows[words.tokens[places]]
        kept = np.flatnonzero(found)
        entries = np.ones(len(kept), np.int16), found[kept], kept.searchsorted(offsets(lengths))
        return sparse.csr_array(entries, (len(lengths), len(is_listed))) @ is_listed, lengths

    counts, lengths = zip(*map_blocks(count, len(words.page_lengths), 4096), strict=True)
    return np.vstack(counts), np.concatenate(lengths)


def vote_languages(words: Words, lowered: list[str], scripts: Sequence[str], samples: Sequence[str]) -> list[str]:
    """A language for each page, given its script and a sample of its text."""
    counts, lengths = _stop_word_counts(words, lowered)
    names, numbers = np.unique(scripts, return_inverse=True)
    chosen = np.empty(len(scripts), object)
    for script, pages in zip(names, members(numbers), strict=True):
        joined = " ".join(samples[page][:200] for page in pages[:: -(-len(pages) // _SAMPLE_PAGES)])
        usual = _usual_language(script, joined, counts[pages].sum(axis=0), int(lengths[pages].sum()))
        chosen[pages] = _with_minorities(usual, counts[pages], lengths[pages])
    return list(chosen)


def _usual_language(script: str, joined: str, totals: Ints, words: int) -> str:
    """The language of most pages in one script."""
    if script in ("KANA", "CJK"):
        return "ja" if script == "KANA" else "zh"
    listed, detected = listed_languages(), str(detect_fast(joined, cutoff=100_000)[0])
    best = int(totals.argmax())
    if totals[best] < _LEAST_STOP_SHARE * words and (script != LATIN or (detected not in listed and words > 500)):
        return detected
    # English stays unless it is clearly beaten. Close languages share stop words, and the detector tells them apart.
    if script == LATIN and totals[best] <= max(_LEAD * totals[0], _FEW_STOP_WORDS, 0.04 * words):
        return "en"
    return detected if detected in listed and 1.2 * totals[listed.index(detected)] >= totals[best] else listed[best]


def _with_minorities(usual: str, counts: Ints, lengths: Ints) -> list[str]:
    """Other languages take the pages that they fit far better, one language at a time, if they prove themselves."""
    listed = listed_languages()
    chosen = np.full(len(counts), usual, object)
    held = counts[:, listed.index(usual)].copy() if usual in listed else lengths // 5
    while True:
        wins = (counts > _LEAD * held[:, None]) & (counts >= _LEAST_STOP_SHARE * lengths[:, None])
        is_sure = wins & (counts >= np.maximum(_SURE_STOP_WORDS, 2 * _LEAST_STOP_SHARE * lengths)[:, None])
        is_common = (wins & (counts >= _FEW_STOP_WORDS)).sum(axis=0) > max(_SHARE_OF_PILE * len(counts), 2)
        gains = (wins * (counts - held[:, None])).sum(axis=0) * (is_sure.any(axis=0) | is_common)
        if not gains.any():
            return list(chosen)
        best = int(gains.argmax())
        chosen[wins[:, best]] = listed[best]
        held[wins[:, best]] = counts[wins[:, best], best]
