"""The headers and cookies of each request. What the user gave goes only to where the user typed."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from antmap.common import urls
from antmap.common.errors import UsageError
from antmap.common.settings import CrawlOptions
from antmap.crawl.addresses import endpoint, origin
from antmap.crawl.cookies import Cookies, read_cookie_file
from antmap.crawl.headers import USER_AGENT

_USUAL = {"User-Agent": USER_AGENT, "Accept": "text/html,*/*;q=0.5", "Accept-Encoding": "gzip"}
_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+):[ \t]*([^\x00-\x20\x7f][^\x00-\x08\x0a-\x1f\x7f]*)", re.ASCII)
_RESERVED = ("Host", "Connection", "Content-Length", "Transfer-Encoding")
_SECRET = ("Set-Cookie", "Set-Cookie2", "Cookie", "Authorization")


def _parse_headers(lines: Iterable[str]) -> dict[str, str]:
    """Each value has a character for each of its bytes, as the cookie jar's have."""
    headers: dict[str, str] = {}
    for line in lines:
        header = _HEADER.fullmatch(line.strip())
        if not header:
            raise UsageError('--header takes one line of the form "Name: value", in quotes')
        name = header[1].title()
        if name in _RESERVED:
            raise UsageError(f"--header cannot set {name}")
        value = os.fsencode(header[2]).decode("latin-1")
        separator = "; " if name == "Cookie" else ", "
        headers[name] = headers[name] + separator + value if name in headers else value
    return headers


def _joined_cookies(given: str, kept: str) -> str:
    """A cookie that the site has set replaces the given one of its name."""
    names = {pair.partition("=")[0] for pair in kept.split("; ")}
    pairs = [pair.strip() for pair in given.split(";")]
    return "; ".join(filter(None, [*(pair for pair in pairs if pair.partition("=")[0] not in names), kept]))


class Credentials:
    def __init__(self, typed: Sequence[str], options: CrawlOptions) -> None:
        """`typed` are the URLs that the user named."""
        self._given = _parse_headers(options.headers)
        if options.has_login and not typed:
            raise UsageError("--header and --cookies go only to a URL that you type, not to those in a file")
        if self._given and len(set(map(urls.host, typed))) > 1:
            raise UsageError("--header goes to one host alone; crawl each of these sites by itself")
        self._origins = set(map(origin, typed)) if options.has_login else set()
        self._origins |= {f"https://{url.split('/')[2]}" for url in self._origins if endpoint(url)[1] == 80}
        hosts = sorted({endpoint(url)[0] for url in typed})
        # Jars know no ports or schemes. With two, a session that the site renews stays where it was given, too.
        self._private = Cookies(read_cookie_file(Path(options.cookies).expanduser(), hosts) if options.cookies else ())
        self._public = Cookies()

    def go_to(self, url: str) -> bool:
        return origin(url) in self._origins

    def _jar(self, url: str) -> Cookies:
        return self._private if self.go_to(url) else self._public

    def request_headers(self, url: str) -> dict[str, str]:
        headers = {"Host": url.split("/")[2], **_USUAL, **(self._given if self.go_to(url) else {})}
        if cookies := _joined_cookies(headers.get("Cookie", ""), self._jar(url).header(url)):
            headers["Cookie"] = cookies
        return headers

    def cookies(self, url: str) -> str:
        return self.request_headers(url).get("Cookie", "")

    def take_secrets(self, url: str, headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
        """Keep the cookies of an answer, and return those of its headers that may be stored."""
        self._jar(url).take(url, headers)
        # A server may echo a header. Those that describe the body are needed to read it.
        secret = {*_SECRET, *(name for name in self._given if not name.startswith("Content-"))}
        return [(name, value) for name, value in headers if name.decode("latin-1").title() not in secret]
