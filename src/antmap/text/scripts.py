"""The writing system of a text, which narrows down its language."""

import re
import unicodedata
from collections import Counter
from functools import cache

LATIN = "LATIN"
_OTHER_LETTER = re.compile("[^\\W\\d_\x00-\u024f\u1e00-\u1eff]")
_SAMPLE_CHARACTERS = 200  # a title and a sentence


@cache
def _script(character: str) -> str:
    name = unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""
    return "KANA" if name in ("HIRAGANA", "KATAKANA") else name


def main_script(text: str) -> str:
    """The first word of the Unicode names of most of its letters, such as CYRILLIC."""
    sample = text[:_SAMPLE_CHARACTERS]
    if sample.isascii() or not _OTHER_LETTER.search(sample):
        return LATIN
    letters = Counter(filter(None, map(_script, sample)))
    if 10 * letters["KANA"] > letters["CJK"]:
        letters["KANA"] += letters.pop("CJK", 0)
    # Text in every script quotes Latin names, which also take more letters.
    letters[LATIN] //= 4
    return letters.most_common(1)[0][0]
