"""A query's words and quoted phrases, and the patterns that find them in a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from antmap.common.errors import UsageError
from antmap.common.folding import fold
from antmap.text.pieces import words_in

BETWEEN_TEXTS = "\x00"  # joins texts that are searched at once; no phrase reaches across it

_QUOTED = re.compile('["“”„«»「]([^"“”„«»「」]*)["“”«»」]')
# Thai to Burmese, Khmer, and Chinese, Japanese and Korean, in which one word may touch the next.
_UNSPACED_SCRIPTS = "\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\U00020000-\U0003ffff"
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED_SCRIPTS}]")
# Accents and the vowel signs of South Asia, which are parts of words that \w does not match.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"
_SPACED_LETTER = f"(?:[^\\W_{_UNSPACED_SCRIPTS}]|[{_MARKS}])"
_GAP = f"(?:[^\\w{_MARKS}{BETWEEN_TEXTS}]|_)"
_PUNCTUATION = re.compile(f"[^\\w{_MARKS}+#]+")  # C, C++ and C# are three titles


@dataclass(frozen=True)
class Query:
    text: str
    words: list[str]  # all of them in order, quoted or not
    phrases: list[list[str]]  # the words between each pair of quotation marks


def parse_query(text: str) -> Query:
    """A quotation mark without a partner is ignored."""
    text = text.encode(errors="replace").decode()  # a shell may pass bytes that are no UTF-8
    words = words_in([text])
    if not words:
        raise UsageError("there is no word to search for")
    phrases = [words_in([quoted]) for quoted in _QUOTED.findall(text)]
    return Query(text, words, [phrase for phrase in phrases if phrase])


def without_punctuation(text: str) -> str:
    return _PUNCTUATION.sub(" ", text.replace("_", " ")).strip()


def ending_pattern(bare: str) -> re.Pattern[str]:
    """Finds, among joined texts, the ends of those that may be this one `without_punctuation`."""
    gap = f"(?:[^\\w{BETWEEN_TEXTS}]|_)*"
    return re.compile(gap.join(map(re.escape, bare.split(" "))) + f"{gap}(?![^{BETWEEN_TEXTS}])")


def is_unspaced(word: str) -> bool:
    """Whether it starts in a script in which spaces do not mark where words end."""
    return _UNSPACED_LETTER.match(word) is not None


def phrase_pattern(words: Sequence[str]) -> re.Pattern[str]:
    """Finds these whole words in a row in a folded text, with only spaces and punctuation between them."""
    folded = [fold(word) for word in words]
    first = re.escape(folded[0])
    # Looking behind after the word, not before it, lets `re` skip ahead to a literal, which is far faster.
    pattern = first if is_unspaced(folded[0]) else f"{first}(?<!{_SPACED_LETTER}{first})"
    for previous, word in pairwise(folded):
        may_touch = is_unspaced(previous[-1]) or is_unspaced(word)
        pattern += _GAP + ("*" if may_touch else "+") + re.escape(word)
    if not is_unspaced(folded[-1][-1]):
        pattern += f"(?!{_SPACED_LETTER})"
    return re.compile(pattern)
