"""URLs in the one spelling under which they are requested, and what counts as one site."""

import re
from urllib.parse import quote, urljoin, urlsplit, urlunsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_LONGEST_URL = 2000  # about the most that sitemaps and many servers allow
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|phpsessid|jsessionid)=", re.IGNORECASE)
_SAFE = "%/?:@!$&'()*+,;=[]~"


def normalise(reference: str, base: str = "") -> str | None:
    """An ASCII http or https URL without credentials, fragment or tracking fields; None if there is none."""
    try:
        parts = urlsplit(urljoin(base, reference.strip()))
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
        path = quote(urlsplit(urljoin("http://host", "/." + (parts.path or "/"))).path, _SAFE)
        query = quote("&".join(field for field in parts.query.split("&") if not _TRACKING.match(field)), _SAFE)
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        return None
    authority = (f"[{host}]" if ":" in host else host) + (
        f":{port}" * (port not in (None, _DEFAULT_PORTS[parts.scheme]))
    )
    url = urlunsplit((parts.scheme, authority, path, query, ""))
    return url if len(url) <= _LONGEST_URL else None


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]
