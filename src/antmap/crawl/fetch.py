"""One HTTP request, bounded in time and size, to an address that the guard has passed."""

import contextlib
import re
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import httpcore2

from antmap.common import limits
from antmap.crawl.addresses import ascii_host, endpoint, request_target
from antmap.crawl.credentials import Credentials
from antmap.crawl.failures import Cause, Failure
from antmap.crawl.guard import Guard, Refused
from antmap.sources.http import parse_response

_PROXY_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_QUOTED_BYTES = re.compile(r""":? (?:bytearray\()?b['"]""")  # an error may quote a header, and so a cookie
_FAULTS = httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.ProxyError, httpcore2.UnsupportedProtocol, OSError

_request = threading.local()


class FetchError(Exception):
    def __init__(self, reason: str, cause: Cause = Cause.ERROR, *, may_pass: bool = False) -> None:
        super().__init__(reason)
        self.failure = Failure(reason, cause)
        self.may_pass = may_pass  # whether another try is worth making


@dataclass(frozen=True)
class Answer:
    message: bytes  # the HTTP response as it is archived
    is_whole: bool  # False if its body was not wanted, and so not fetched
    cookies: str = field(default="", repr=False)  # that the request had


def set_deadline(seconds: float) -> None:
    """For all that this thread sends and reads through a `Connector`."""
    _request.deadline = time.monotonic() + seconds


def time_left() -> float:
    left: float = _request.deadline - time.monotonic()
    if left <= 0:
        raise httpcore2.ReadTimeout
    return left


class _TimedStream(httpcore2.NetworkStream):
    """Timeouts for each read would let a server that sends a byte a second hold a request for ever."""

    def __init__(self, inner: httpcore2.NetworkStream) -> None:
        self._inner = inner

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._inner.read(max_bytes, time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._inner.write(buffer, time_left())

    def close(self) -> None:
        self._inner.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        return _TimedStream(self._inner.start_tls(ssl_context, server_hostname, time_left()))

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)


class Connector(httpcore2.NetworkBackend):
    def __init__(self, addresses: Callable[[str, int], list[str]], network: httpcore2.NetworkBackend) -> None:
        self._addresses = addresses
        self._network = network

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        *others, last = self._addresses(host, port)
        for address in others:
            try:
                return _TimedStream(self._network.connect_tcp(address, port, time_left() / 3))
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                continue
        return _TimedStream(self._network.connect_tcp(last, port, time_left()))


@cache
def _certificates() -> ssl.SSLContext:
    return httpcore2.default_ssl_context()


class Fetcher:
    def __init__(
        self, guard: Guard, credentials: Credentials, seconds: float, network: httpcore2.NetworkBackend | None = None
    ) -> None:
        self._guard = guard
        self.credentials = credentials
        self._seconds = seconds
        self._network = network or httpcore2.SyncBackend()
        self._pools: dict[tuple[str, bool], httpcore2.ConnectionPool] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.close()

    def _pool(self, url: str) -> httpcore2.ConnectionPool:
        scheme = url.partition(":")[0]
        (host, port) = endpoint(url)
        proxy = proxy_for(url)
        if proxy:
            # The proxy looks the name up again and connects by itself, so this check is all that can be done here.
            with contextlib.suppress(OSError):
                self._guard.addresses(host, port)
        key = proxy, scheme == "https"
        with self._lock:
            if key not in self._pools:
                self._pools[key] = httpcore2.ConnectionPool(
                    ssl_context=_certificates() if scheme == "https" else None,
                    proxy=parse_proxy(proxy) if proxy else None,
                    max_connections=64,
                    keepalive_expiry=5,
                    network_backend=Connector(self._guard.resolve if proxy else self._guard.addresses, self._network),
                )
            return self._pools[key]

    def fetch(self, url: str, is_wanted: Callable[[str], bool]) -> Answer:
        """GET a URL without following redirects. `is_wanted` says by the content type whether to read the body."""
        set_deadline(self._seconds)
        headers = self.credentials.request_headers(url)
        encoded = [(name.encode(), value.encode("latin-1")) for name, value in headers.items()]
        host, port = endpoint(url)
        # From a string, httpcore2 would drop what follows a semicolon in the path.
        address = httpcore2.URL(scheme=url.partition(":")[0], host=host, port=port, target=request_target(url))
        try:
            with self._pool(url).stream("GET", address, headers=encoded) as response:
                message, is_whole = self._read(url, response, is_wanted)
        except Refused as refusal:
            raise FetchError(str(refusal), Cause.REFUSED) from None
        except httpcore2.TimeoutException:
            raise FetchError(f"no whole answer within {self._seconds:g} seconds", may_pass=True) from None
        except _FAULTS as error:
            raise FetchError(f"the connection failed: {fault_of(error)}", may_pass=True) from None
        return Answer(message, is_whole, headers.get("Cookie", ""))

    def _read(self, url: str, response: httpcore2.Response, is_wanted: Callable[[str], bool]) -> tuple[bytes, bool]:
        headers = self.credentials.take_secrets(url, response.headers)
        # The body is stored without its chunks, so the header that announces them must go.
        kept = [(name, value) for name, value in headers if name.lower() != b"transfer-encoding"]
        status = b"HTTP/1.1 %d %s" % (response.status, response.extensions.get("reason_phrase", b""))
        message = bytearray(b"\r\n".join([status, *(b"%s: %s" % pair for pair in kept), b"", b""]))
        if not is_wanted(parse_response(bytes(message)).headers.get("content-type", "")):
            return bytes(message), False
        for chunk in response.iter_stream():
            message += chunk
            if len(message) > limits.PAGE_BYTES:
                raise FetchError(limits.PAGE_TOO_LARGE)
        return bytes(message), True


def fault_of(error: Exception) -> str:
    return _QUOTED_BYTES.split(str(error))[0] or type(error).__name__


def proxy_for(url: str) -> str:
    """The environment's proxy for a URL, or ""."""
    if urllib.request.proxy_bypass(endpoint(url)[0]):
        return ""
    proxies = urllib.request.getproxies()
    return proxies.get(url.partition(":")[0], proxies.get("all", ""))


def parse_proxy(url: str) -> httpcore2.Proxy:
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        scheme = "socks5" if parts.scheme == "socks" else parts.scheme
        port = parts.port or _PROXY_PORTS.get(scheme)
        address = httpcore2.URL(scheme=scheme, host=ascii_host(parts.hostname or ""), port=port, target="/")
    except ValueError:
        raise Refused("the proxy in the environment is no valid URL") from None
    if scheme not in _PROXY_PORTS or not address.host:
        raise Refused("the proxy in the environment must be an http://, https:// or socks5:// URL with a host")
    credentials = (unquote_to_bytes(parts.username), unquote_to_bytes(parts.password or "")) if parts.username else None
    return httpcore2.Proxy(address, credentials)
