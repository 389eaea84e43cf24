"""URLs in the one spelling under which they are requested, and what counts as one site."""

import re
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

import idna

from antmap.text.exact_links import TRACKING_FIELD

_DEFAULT_PORTS = {"http": 80, "https": 443}
_SAFE = "%/?:@!$&'()*+,;=[]~"
_CHARACTER_REFERENCE = re.compile(r"&%23(\d+);")


def normalise(reference: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """An ASCII http or https URL without credentials, fragment or tracking fields; None if there is none.

    As in browsers, the path is sent in UTF-8 and the query in the `encoding` of the page that has the link.
    """
    before_query, mark, query = reference.strip().partition("?")
    try:
        parts = urlsplit(urljoin(base, before_query.replace("\\", "/") + mark + query))
        host = ascii_host(unquote(parts.hostname or ""))
        port = parts.port
        path = quote(urlsplit(urljoin("http://host", "/." + (parts.path or "/"))).path, _SAFE)
        query = _quoted_query(parts.query, encoding)
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        return None
    authority = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        authority += f":{port}"
    return urlunsplit((parts.scheme, authority, path, query, ""))


def ascii_host(host: str) -> str:
    """Raises ValueError for a name that cannot be looked up."""
    if host.isascii():  # browsers allow underscores, which IDNA 2008 does not; this checks only the lengths
        return host.lower().encode("idna").decode()
    return idna.encode(host, uts46=True).decode()


def _quoted_query(query: str, encoding: str) -> str:
    kept = "&".join(field for field in query.split("&") if not TRACKING_FIELD.match(field))
    quoted = quote(kept, _SAFE, encoding, "xmlcharrefreplace")
    # A character that the encoding lacks goes as "&#937;", whose marks must not part the fields.
    return quoted if kept.isascii() else _CHARACTER_REFERENCE.sub(r"%26%23\1%3B", quoted)


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def request_target(url: str) -> str:
    """All that follows the origin, as the request line has it."""
    return url.removeprefix(origin(url))


def endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]
