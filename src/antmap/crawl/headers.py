"""The headers of an answer that say where a crawler may go next."""

import re
import string
from urllib.parse import quote

from antmap.common.version import __version__
from antmap.sources.http import Response

PRODUCT = "antmap"
USER_AGENT = f"{PRODUCT}/{__version__} (sorts pages into topics)"
# Any other word before a colon names the crawler that the rules after it are for.
_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_NAMED = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")


def _values(message: bytes, response: Response, name: bytes) -> list[bytes]:
    return re.findall(rb"(?im)^%s:[ \t]*([^\r\n]*)" % name, message[: response.body_start])


def location(message: bytes, response: Response) -> str | None:
    """Where a redirect leads; None for any other answer. Its bytes are kept, in whatever encoding they are."""
    values = _values(message, response, b"location") if 300 <= response.status < 400 else []
    return quote(values[0].strip(), string.punctuation) if values else None


def says_nofollow(rules: str) -> bool:
    """Whether the value of a robots meta tag or of one X-Robots-Tag header tells antmap not to follow links."""
    crawler = PRODUCT
    for rule in rules.lower().split(","):
        if named := _NAMED.match(rule):
            if named[1] in _RULES_WITH_VALUES:
                continue
            crawler, rule = named.groups()
        words = rule.replace(";", " ").split()
        if crawler == PRODUCT and ("nofollow" in words or words == ["none"]):
            return True
    return False


def has_nofollow_header(message: bytes, response: Response) -> bool:
    return any(says_nofollow(value.decode("latin-1")) for value in _values(message, response, b"x-robots-tag"))
