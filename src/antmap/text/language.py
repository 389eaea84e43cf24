"""Each page's language. Detectors fail on titles and on code, so stop words decide, and the pile votes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from resiliparse.parse.lang import detect_fast
from scipy import sparse

from antmap.common.arrays import Bools, Ints, members, offsets
from antmap.parallel import map_blocks
from antmap.text.scripts import LATIN, main_script
from antmap.text.stop_words import listed_languages, stop_words
from antmap.text.words import Words

_WORDS_A_PAGE = 100  # prose has 30 stop words or more among so many, which is ample
# The detector sees the start of some pages, joined. That costs the same for a pile of any size.
_SAMPLE_PAGES = 200
_SAMPLE_CHARACTERS = 200
_LEAST_STOP_SHARE = 0.15  # of a page's words; prose has twice as many or more
_LEAD = 1.5  # how many times the stop words of the pile's language another needs, to take a page from it
_SURE_STOP_WORDS = 12  # one page with so many proves its language
# Pages with only a few prove it when they are this share of the pile.
_FEW_STOP_WORDS = 2
_SHARE_OF_PILE = 0.03


@dataclass(frozen=True)
class Languages:
    """What the vote of a pile found."""

    usual: dict[str, str]  # the language of most pages in each script
    found: list[str]  # every language that a page had


@cache
def _languages_of_words() -> dict[str, list[int]]:
    """For each stop word, the lists that have it. A Latin letter alone is in too many to count."""
    lists: dict[str, list[int]] = {}
    for column, language in enumerate(listed_languages()):
        for word in stop_words(language):
            if len(word) > 1 or main_script(word) != LATIN:
                lists.setdefault(word, []).append(column)
    return lists


def _stop_word_counts(words: Words, lowered: list[str]) -> tuple[Ints, Ints]:
    """(pages, listed languages) among the first words of each page, and how many words those are."""
    lists = _languages_of_words()
    stops = [number for number, word in enumerate(lowered) if word in lists]
    is_listed = np.zeros((len(stops) + 1, len(listed_languages())), np.int16)
    columns = [lists[lowered[number]] for number in stops]
    stop_rows = np.repeat(np.arange(1, len(is_listed)), np.fromiter(map(len, columns), int))
    is_listed[stop_rows, list(chain.from_iterable(columns))] = 1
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


def vote_languages(
    words: Words, lowered: list[str], scripts: Sequence[str], samples: Sequence[str]
) -> tuple[list[str], Languages]:
    """A language for each page, given its script and a sample of its text, and what to go by for later pages."""
    counts, lengths = _stop_word_counts(words, lowered)
    names, numbers = np.unique(scripts, return_inverse=True)
    chosen = np.empty(len(scripts), object)
    usual = {}
    for script, pages in zip(names.tolist(), members(numbers), strict=True):
        sampled = pages[:: math.ceil(len(pages) / _SAMPLE_PAGES)]
        joined = " ".join(samples[page][:_SAMPLE_CHARACTERS] for page in sampled)
        usual[script] = _usual_language(script, joined, counts[pages].sum(axis=0), int(lengths[pages].sum()))
        chosen[pages] = _with_minorities(usual[script], counts[pages], lengths[pages])
    return list(chosen), Languages(usual, sorted(set(chosen)))


def assign_languages(
    words: Words, lowered: list[str], scripts: Sequence[str], samples: Sequence[str], known: Languages
) -> list[str]:
    """A language for each page by itself. One that the earlier vote did not find needs a page that proves it."""
    counts, lengths = _stop_word_counts(words, lowered)
    usual = [
        known.usual.get(script) or _usual_language(script, samples[page], counts[page], int(lengths[page]))
        for page, script in enumerate(scripts)
    ]
    usual_counts = np.empty(len(usual), np.int64)
    for language in set(usual):
        pages = np.flatnonzero([other == language for other in usual])
        usual_counts[pages] = _counts_of(language, counts[pages], lengths[pages])
    listed = listed_languages()
    wins, is_proof = _contest(counts, usual_counts, lengths)
    is_found = np.array([language in known.found for language in listed])
    merits = counts * (is_proof | (wins & is_found & (counts >= _FEW_STOP_WORDS)))
    best = (merits * np.where(is_found, _LEAD, 1)).argmax(axis=1).tolist()
    return [listed[column] if merits[page, column] else usual[page] for page, column in enumerate(best)]


def _usual_language(script: str, joined: str, totals: Ints, words: int) -> str:
    """The language of most pages in one script."""
    if script in ("KANA", "CJK"):
        return "ja" if script == "KANA" else "zh"
    listed = listed_languages()
    detected = str(detect_fast(joined, cutoff=100_000)[0])
    best = int(totals.argmax())
    if totals[best] < _LEAST_STOP_SHARE * words and (script != LATIN or (detected not in listed and words > 500)):
        return detected
    # English stays unless it is clearly beaten. Close languages share stop words, and the detector tells them apart.
    if script == LATIN and totals[best] <= max(_LEAD * totals[0], _FEW_STOP_WORDS, 0.04 * words):
        return "en"
    return detected if detected in listed and 1.2 * totals[listed.index(detected)] >= totals[best] else listed[best]


def _counts_of(language: str, counts: Ints, lengths: Ints) -> Ints:
    """Each page's stop words of one language. For one that has no list, as many as prose would have."""
    listed = listed_languages()
    return counts[:, listed.index(language)].copy() if language in listed else lengths // 5


def _contest(counts: Ints, counts_to_beat: Ints, lengths: Ints) -> tuple[Bools, Bools]:
    """(pages, listed languages): which fit a page far better than its present one, and which it proves alone."""
    wins = (counts > _LEAD * counts_to_beat[:, None]) & (counts >= _LEAST_STOP_SHARE * lengths[:, None])
    return wins, wins & (counts >= np.maximum(_SURE_STOP_WORDS, 2 * _LEAST_STOP_SHARE * lengths)[:, None])


def _with_minorities(usual: str, counts: Ints, lengths: Ints) -> list[str]:
    """Other languages take the pages that they fit far better, one language at a time, if they prove themselves."""
    chosen = np.full(len(counts), usual, object)
    counts_to_beat = _counts_of(usual, counts, lengths)
    while True:
        wins, is_proof = _contest(counts, counts_to_beat, lengths)
        is_common = (wins & (counts >= _FEW_STOP_WORDS)).sum(axis=0) > max(_SHARE_OF_PILE * len(counts), 2)
        gains = (wins * (counts - counts_to_beat[:, None])).sum(axis=0) * (is_proof.any(axis=0) | is_common)
        if not gains.any():
            return list(chosen)
        best = int(gains.argmax())
        chosen[wins[:, best]] = listed_languages()[best]
        counts_to_beat[wins[:, best]] = counts[wins[:, best], best]
