"""Each page's language: what a detector finds in its text, what its markup states, and what is usual in its pile."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import pycld2

from antmap.text.scripts import LATIN

_SURE_BYTES = 80  # of letters, or a long sentence; on shorter texts the detector errs on 3%
_SURE_PERCENT = 60  # of a page's text, for a language to be sure
_GLANCE = 120  # characters; the detector is made for 200 or more
_CLEAR_BYTES = 180  # of letters; with fewer, or a lower share in one language, the whole text often says otherwise
_CLEAR_PERCENT = 95
_UNKNOWN = "un"
_SHARE_OF_PILE = 0.03  # pages that are too short to be sure prove a language when they are so many
_FEWEST_PAGES = 3
_MAIN_SHARE = 0.03
_MAIN_PAGES = 8  # the least new topic has as many
_SAMPLED_PAGES = 200  # whose openings are joined where no single page tells its language
# Where they differ from the usual ones.
_CODES = {"iw": "he", "jw": "jv", "nn": "no", "nb": "no", _UNKNOWN: "", "xx": ""}
_CONFUSED = ({"bs", "hr", "sr"}, {"id", "ms"})  # the detector cannot tell these apart


class Guess(NamedTuple):
    """What one page tells of its language. Either code may be empty."""

    detected: str
    is_sure: bool
    stated: str


NO_GUESS = Guess("", False, "")


@dataclass(frozen=True)
class Languages:
    """What the vote of a pile found."""

    usual: dict[str, str]  # the language of most pages in each script
    found: list[str]  # every language that the pile proves


@cache
def _guess(detected: str, is_sure: bool, stated: str) -> Guess:
    """One object for all pages that agree."""
    detected = detected.partition("-")[0]
    return Guess(_CODES.get(detected, detected), is_sure, _CODES.get(stated, stated))


class _Detection(NamedTuple):
    code: str
    is_reliable: bool
    letters: int  # in bytes
    percent: int


def _detect(text: str, at_any_price: bool = False) -> _Detection:
    try:
        is_reliable, size, found = pycld2.detect(text, isPlainText=True, bestEffort=at_any_price)
    except pycld2.error:  # it refuses text with a noncharacter, such as U+FFFF
        return _Detection(_UNKNOWN, False, 0, 0)
    return _Detection(found[0][1], is_reliable, size, found[0][2])


def guess_language(text: str, stated: str = "", *, at_any_price: bool = False) -> Guess:
    code, is_reliable, letters, percent = _detect(text, at_any_price)
    is_sure = letters >= _SURE_BYTES and percent >= _SURE_PERCENT
    return _guess(code if is_reliable or at_any_price else "", is_sure, stated)


def guess_from_opening(text: str, stated: str) -> Guess:
    """For a few sentences. Their two ends mostly settle it in half the time, and differently once in 3,000 texts."""
    if len(text) > 4 * _GLANCE:
        ends = _detect(f"{text[:_GLANCE]} {text[-_GLANCE:]}")
        if ends.letters >= _CLEAR_BYTES and ends.is_reliable and ends.percent >= _CLEAR_PERCENT:
            return _guess(ends.code, True, stated)
        if ends.letters >= _CLEAR_BYTES and ends.code == _UNKNOWN:  # the detector would go through all of it twice
            middle = _detect(text[len(text) // 2 - _GLANCE :][: 2 * _GLANCE])
            if middle.letters >= _CLEAR_BYTES and middle.code == _UNKNOWN:
                return _guess("", False, stated)
    return guess_language(text, stated)


def _is_proof(guess: Guess) -> bool:
    return bool(guess.detected) and (guess.is_sure or guess.detected == guess.stated)


def vote_languages(guesses: Sequence[Guess], scripts: Sequence[str], sample_of: Callable[[int], str]) -> Languages:
    """From each page's guess, its script and the opening of its text."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    found = set()
    for (guess, script), pages in Counter(zip(guesses, scripts, strict=True)).items():
        votes[script][guess.detected] += pages
        if _is_proof(guess):
            found.add(guess.detected)
    usual = {}
    for script, counts in votes.items():
        least = max(_SHARE_OF_PILE * counts.total(), _FEWEST_PAGES)
        unknown = counts.pop("", 0)
        found |= {language for language, pages in counts.items() if pages >= least}
        if counts.total() > unknown:
            usual[script] = max(sorted(counts), key=counts.__getitem__)
        else:
            own = [page for page, other in enumerate(scripts) if other == script]
            usual[script] = _language_of_script(
                script, " ".join(map(sample_of, own[:: len(own) // _SAMPLED_PAGES + 1]))
            )
    return Languages(usual, sorted(found | set(usual.values())))


def _language_of_script(script: str, text: str) -> str:
    """For texts that tell no language by themselves. Lists of names and code are mostly English."""
    if script in ("KANA", "CJK"):
        return "ja" if script == "KANA" else "zh"
    guess = guess_language(text, at_any_price=script != LATIN)
    return guess.detected if guess.detected and (guess.is_sure or script != LATIN) else "en"


def choose_languages(
    guesses: Sequence[Guess], scripts: Sequence[str], sample_of: Callable[[int], str], pile: Languages
) -> list[str]:
    """A page's language does not depend on the pages that it is read with, once the pile has voted."""
    chosen = map(cache(partial(_chosen, pile)), guesses, scripts)
    return [language or _language_of_script(scripts[page], sample_of(page)) for page, language in enumerate(chosen)]


def _chosen(pile: Languages, guess: Guess, script: str) -> str | None:
    usual = pile.usual.get(script)
    detected = guess.detected
    for family in _CONFUSED:
        if detected in family:
            detected = guess.stated if guess.stated in family else usual if usual in family else detected
    if detected and (_is_proof(guess) or detected in pile.found or (not usual and script != LATIN)):
        return detected
    # Themes state English unless they are told otherwise, so that counts only where the pile has English.
    if guess.stated and (guess.stated != "en" or "en" in pile.found):
        return guess.stated
    return usual


def main_languages(page_languages: Iterable[str]) -> list[str]:
    """Those that have enough of a pile's pages for topics of their own, the commonest first."""
    counts = Counter(page_languages)
    least = max(_MAIN_SHARE * counts.total(), _MAIN_PAGES)
    ranked = sorted(counts, key=lambda language: (-counts[language], language))
    return ranked[:1] + [language for language in ranked[1:] if counts[language] >= least]
