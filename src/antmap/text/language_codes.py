"""The code of a language in a page's address, as in /de/about, about.de.html, de.example.org or ?lang=de."""

import re
from collections.abc import Collection

from antmap.common import urls

_CODE = r"([a-z]{2})(?:[-_](?:[a-z]{2}|han[st]|latn|\d{3}))?"
_PLACES = re.compile(
    rf"(?:^|(?<=/)){_CODE}(?:/|$)|^{_CODE}\.(?=[^/]+\.)|[._-]{_CODE}(?=\.\w+$)|(?<=\.html)\.{_CODE}$"
    rf"|[?&](?:lang|language|locale|hl)={_CODE}\b",
    re.IGNORECASE,
)
_ALIASES = {"nb": "no", "nn": "no", "cn": "zh", "jp": "ja", "kr": "ko", "ua": "uk", "cz": "cs", "dk": "da"}


def split_language(address: str, languages: Collection[str]) -> tuple[str, str, str]:
    """The language that a URL or path names, if it is one of these; that code as written; and the address without it.

    Only a language that the pile has counts, since /it/ and /hr/ are as often departments.
    """
    if urls.is_web(address):
        address = address.partition("//")[2].removeprefix("www.")
    for found in _PLACES.finditer(address):
        code = next(filter(None, found.groups())).lower()
        language = _ALIASES.get(code, code)
        if language in languages:
            return language, found[0].strip("/._-?&").lower(), address[: found.start()] + address[found.end() :]
    return "", "", address
