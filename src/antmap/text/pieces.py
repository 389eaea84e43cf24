"""Pieces: the runs of text between ASCII spaces and punctuation. Most are one word, and ICU splits the others."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from icu4py.breakers import WordBreaker

from antmap.text.words import NOTHING, SPACE, STOP

# Around a word that was split off already. No page's text has these characters.
WORD_START = "\x02"
WORD_END = "\x03"

_PIECE = re.compile("[0-9A-Za-z'\x80-\U0010ffff]+")
_UNSPACED_LETTER = re.compile("[\u0e00-\u1dff\u2e80-\ud7ff]")
_FIRST_UNSPACED_SCRIPT = "\u0e00"
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_WITH_APOSTROPHE = re.compile(r"[A-Za-z]+'[A-Za-z]+")
# All but the Thai and Lao letters that NFKC would take apart, after which ICU no longer knows their words.
_NORMALISED = re.compile("[^\u0e33\u0eb3\u0edc\u0edd]+")
_LONGEST_RUN = 2000  # ICU's dictionaries slow down on endless runs
_REMEMBERED_PIECES = 1 << 14  # enough for a site's menus, and for the commonest words of a script that has spaces


def _is_one_word(piece: str) -> bool:
    is_word = piece.isalnum() or _WITH_APOSTROPHE.fullmatch(piece) is not None
    return is_word and max(piece) < _FIRST_UNSPACED_SCRIPT and unicodedata.is_normalized("NFKC", piece)


def words_of(piece: str) -> list[tuple[str, int]]:
    """The words of a piece, each with the gap before it. An empty word stands for punctuation at the end."""
    if piece.startswith(WORD_START):
        return [(piece[1:], SPACE)]
    if _is_one_word(piece):
        return [(piece, SPACE)]
    piece = _NORMALISED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), piece).replace("’", "'")
    words = []
    gap = SPACE
    for start in range(0, len(piece), _LONGEST_RUN):
        for segment in WordBreaker(piece[start : start + _LONGEST_RUN], "root"):
            if _LETTER_OR_DIGIT.search(segment):
                words.append((segment, gap))
                gap = NOTHING
            else:
                gap = STOP
    return [*words, ("", STOP)] if gap == STOP else words


def lower(word: str) -> str:
    """Python lowers İ to two characters, which no word in lower case has."""
    return word.lower() if word.isascii() else word.replace("İ", "i").lower()


def words_in(texts: Iterable[str]) -> list[str]:
    """The words of a few short texts, such as a query, as they would be in a page."""
    return [word for text in texts for piece in _PIECE.findall(text) for word, _ in words_of(piece) if word]


def lowered_words(texts: Iterable[str]) -> list[str]:
    return list(map(lower, words_in(texts)))


@lru_cache(_REMEMBERED_PIECES)
def _marked(piece: str) -> str:
    return "".join("." * (gap == STOP) + (word and WORD_START + word + WORD_END) for word, gap in words_of(piece))


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and _UNSPACED_LETTER.search(text) is not None


def with_marked_words(block: str) -> str:
    """A block in a script without spaces, with its words marked; any other block as it is.

    In such scripts nearly every piece is new, and ICU's work on it is best done by the worker that parsed the page.
    """
    if not has_unspaced_script(block):
        return block
    return _PIECE.sub(lambda piece: piece[0] if piece[0].isascii() else _marked(piece[0]), block)
