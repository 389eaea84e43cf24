"""Text as searches compare it."""

import unicodedata


def fold(text: str) -> str:
    """The text without differences of case, of character width, or between kinds of apostrophe."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).replace("İ", "i").casefold()
    return text.replace("ı", "i").replace("’", "'")
