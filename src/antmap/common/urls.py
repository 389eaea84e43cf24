"""URLs: cleaning, joining, and the key by which a link finds its page."""

import re
from functools import lru_cache
from urllib.parse import unquote, urljoin

from antmap.common.tokens import may_have_tokens, redact_tokens, strip_tokens

_CREDENTIALS = re.compile(r"^((?:[a-z][a-z0-9+.-]*:)?//)[^/?#]*@", re.IGNORECASE)
_PASSWORD_IN_TEXT = re.compile(r"://[^/\s:@]*:[^/\s]*@")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_PARTS = re.compile(r"(\w+://)?([^/?#]*)([^?#]*)(\??[^#]*)")
_PLAIN = re.compile(r"(?:https?|file)://(?:www\.)?+([a-z0-9.-]++)(/[a-zA-Z0-9_/.,+-]*+|)")
_DEFAULT_PAGE = re.compile(r"(?:/(?:index|default)\.(?:html?|php|aspx?)|\.html?)$")


def without_credentials(url: str) -> str:
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def public(url: str) -> str:
    """Without a user name, password, session id, token or signature."""
    url = without_credentials(url)
    return strip_tokens(url).url if may_have_tokens(url) else url


def without_secrets(text: str) -> str:
    """Running text in which no URL has a password or a token."""
    if "://" not in text:
        return text
    return redact_tokens(_PASSWORD_IN_TEXT.sub("://", text) if "@" in text else text)


def is_web(url: str) -> bool:
    return _WEB.match(url) is not None


def _parts(url: str) -> tuple[str, ...]:
    """The scheme with its slashes, the host, the path, and the query with its mark."""
    match = _PARTS.match(url)
    return match.groups("") if match else ("",) * 4


def _plain_host(authority: str) -> str:
    return authority.lower().removeprefix("www.").removesuffix(":80").removesuffix(":443")


def host(url: str) -> str:
    """The host in lower case, without `www.` or a default port."""
    return _plain_host(_parts(url)[1])


def site(url: str) -> str:
    """The host of a web address, and "" for anything else."""
    return host(url) if is_web(url) else ""


def path(url: str) -> str:
    return _parts(url)[2]


def loose(url: str) -> str:
    """One spelling for those that are surely one page: any scheme, with or without `www.` or a last slash."""
    if not is_web(url):
        return url
    _, authority, folders, query = _parts(public(url))
    return f"{_plain_host(authority)}/{unquote(folders).strip('/')}{query}"


def key(url: str) -> str:
    """One spelling for the many under which a page is linked and saved."""
    if plain := _PLAIN.fullmatch(url):  # most links are, and this is several times as fast
        return plain[1] + _without_default_page(plain[2].rstrip("/"))
    _, authority, folders, query = _parts(strip_tokens(url).url)
    # wget saves "page?id=2" as "page?id=2.html", and on Windows as "page@id=2.html".
    rest = unquote(folders + query).replace("@", "?").rstrip("/")
    return _plain_host(authority) + _without_default_page(rest)


def _without_default_page(path: str) -> str:
    return path[:-15] + _DEFAULT_PAGE.sub("", path[-15:]) if "." in path[-5:] else path


def spelling(url: str) -> int:
    """Which of the files that share a `key` a URL names: 1 for "a/default.html", 2 for "a.html", else 0."""
    name = url.rpartition("/")[2]
    if name.startswith("default."):
        return 1
    return 2 if name.endswith((".html", ".htm")) and not name.startswith("index.") else 0


@lru_cache(maxsize=1 << 14)
def _join(folder: str, reference: str) -> str:
    try:
        return urljoin(folder, reference)
    except ValueError:
        return ""


class Base:
    """Resolves the links of one page. `urljoin` alone would take longer than parsing the page."""

    def __init__(self, url: str) -> None:
        self._scheme, authority, folders, _ = _parts(url)
        self._root = self._scheme + authority
        self._page = self._root + folders
        self._folder = self._root + (folders[: folders.rfind("/") + 1] or "/")

    def resolve(self, reference: str) -> str:
        """The URL that a link without a fragment leads to, or "" if it leads to no page."""
        if reference.startswith(("http://", "https://")):
            return without_credentials(reference)
        if reference.startswith("//"):
            return without_credentials((self._scheme if is_web(self._root) else "https://") + reference[2:])
        if _SCHEME.match(reference):
            return without_credentials(reference) if is_web(reference) else ""
        if not self._scheme:
            return ""
        if reference.startswith("/") and "/." not in reference:
            return self._root + reference
        return self._page + reference if reference.startswith("?") else _join(self._folder, reference)
