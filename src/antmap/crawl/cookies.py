"""Cookies: those that a site sets during a crawl, and those in a file of the user's."""

import codecs
import email.message
import io
import re
from collections.abc import Iterable, Sequence
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import Any
from urllib.request import Request
from urllib.response import addinfourl

from antmap.common.errors import UsageError

_FIELDS = 7  # domain, subdomains, path, secure, expiry, name, value


class Cookies:
    """Safe to use from any thread."""

    def __init__(self, given: Iterable[Cookie] = ()) -> None:
        # Without this, a cookie that names no domain would go to subdomains too.
        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        for cookie in given:
            self._jar.set_cookie(cookie)

    def header(self, url: str) -> str:
        request = Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")

    def take(self, url: str, headers: Iterable[tuple[bytes, bytes]]) -> None:
        """Keep the cookies that an answer sets."""
        message = email.message.Message()
        for name, value in headers:
            if name.lower() == b"set-cookie":
                message["Set-Cookie"] = value.decode("latin-1")
        response: Any = addinfourl(io.BytesIO(), message, url)
        self._jar.extract_cookies(response, Request(url))


def read_cookie_file(path: Path, hosts: Sequence[str]) -> list[Cookie]:
    """The live cookies for these hosts in a Netscape cookie file.

    MozillaCookieJar refuses a file without its heading, drops the session cookies that curl and browsers write with an
    expiry of 0, and quotes a bad line, with its secret, in a warning.
    """
    try:
        lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    except OSError as error:
        # The user may have passed the cookies themselves, so the name is not repeated.
        raise UsageError(f"the file of --cookies cannot be read: {error.strerror}") from None
    cookies = []
    for number, raw in enumerate(lines, 1):
        line = raw.decode("latin-1").removeprefix("#HttpOnly_")
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        fields = line.split("\t")
        if len(fields) == _FIELDS - 1:  # an editor has stripped the tab before an empty value
            fields.append("")
        if len(fields) != _FIELDS or not re.fullmatch(r"-?[\d.]*", fields[4]):
            raise UsageError(f"{path} is no Netscape cookie file: line {number} is not seven fields parted by tabs")
        cookies += [cookie for host in hosts if (cookie := _cookie_for(host, fields)) and not cookie.is_expired()]
    if not cookies:
        raise UsageError(f"{path} has no cookie for {' or '.join(hosts)} that has not expired")
    return cookies


def _cookie_for(host: str, fields: list[str]) -> Cookie | None:
    domain, subdomains, path, secure, expiry, name, value = fields
    has_subdomains = subdomains.upper() == "TRUE" or domain.startswith(".")
    domain = domain.lower().strip(".[]")
    if host != domain and not (has_subdomains and host.endswith(f".{domain}")):
        return None
    if "." not in host:  # the jar has its own spelling for such a host
        domain = f"[{host}].local" if ":" in host else f"{host}.local"
        has_subdomains = False
    seconds = expiry.partition(".")[0]
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        domain=f".{domain}" if has_subdomains else domain,
        domain_specified=has_subdomains,
        domain_initial_dot=has_subdomains,
        path=path or "/",
        path_specified=True,
        secure=secure.upper() == "TRUE",
        expires=(int(seconds) or None) if seconds.isdecimal() else None,
        discard=True,
        comment=None,
        comment_url=None,
        rest={},
    )
