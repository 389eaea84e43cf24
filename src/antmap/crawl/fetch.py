"""One HTTP request, bounded in time and size, to an address that the guard has passed."""

import contextlib
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import unquote, urlsplit

import httpcore

from antmap.common import limits
from antmap.common.version import __version__
from antmap.crawl.addresses import endpoint, origin
from antmap.crawl.failures import Cause, Failure
from antmap.crawl.guard import Guard, Refused

PRODUCT = "antmap"
USER_AGENT = f"{PRODUCT}/{__version__} (sorts pages into topics)"
_HEADERS = [("User-Agent", USER_AGENT), ("Accept", "text/html,*/*;q=0.5"), ("Accept-Encoding", "gzip")]
_FAULTS = httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError, httpcore.UnsupportedProtocol, OSError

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


def _time_left() -> float:
    left: float = _request.deadline - time.monotonic()
    if left <= 0:
        raise httpcore.ReadTimeout
    return left


class _TimedStream(httpcore.NetworkStream):
    """Timeouts for each read would let a server that sends a byte a second hold a request for ever."""

    def __init__(self, inner: httpcore.NetworkStream) -> None:
        self._inner = inner

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._inner.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._inner.write(buffer, _time_left())

    def close(self) -> None:
        self._inner.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _TimedStream(self._inner.start_tls(ssl_context, server_hostname, _time_left()))

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)


class _Connector(httpcore.NetworkBackend):
    def __init__(self, addresses: Callable[[str, int], list[str]], network: httpcore.NetworkBackend) -> None:
        self._addresses = addresses
        self._network = network

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        *others, last = self._addresses(host, port)
        for address in others:
            try:
                return _TimedStream(self._network.connect_tcp(address, port, _time_left() / 3))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return _TimedStream(self._network.connect_tcp(last, port, _time_left()))


@cache
def _certificates() -> ssl.SSLContext:
    context = httpcore.default_ssl_context()
    context.load_default_certs()
    return context


class Fetcher:
    def __init__(self, guard: Guard, seconds: float, network: httpcore.NetworkBackend | None = None) -> None:
        self._guard = guard
        self._seconds = seconds
        self._network = network or httpcore.SyncBackend()
        self._proxies = urllib.request.getproxies()
        self._pools: dict[tuple[str, bool], httpcore.ConnectionPool] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.close()

    def _pool(self, url: str) -> httpcore.ConnectionPool:
        scheme = url.partition(":")[0]
        (host, port) = endpoint(url)
        proxy = "" if urllib.request.proxy_bypass(host) else self._proxies.get(scheme, self._proxies.get("all", ""))
        if proxy:
            # The proxy looks the name up again and connects by itself, so this check is all that can be done here.
            with contextlib.suppress(OSError):
                self._guard.addresses(host, port)
        key = proxy, scheme == "https"
        with self._lock:
            if key not in self._pools:
                self._pools[key] = httpcore.ConnectionPool(
                    ssl_context=_certificates() if scheme == "https" else None,
                    proxy=_proxy(proxy) if proxy else None,
                    max_connections=64,
                    keepalive_expiry=5,
                    network_backend=_Connector(self._guard.resolve if proxy else self._guard.addresses, self._network),
                )
            return self._pools[key]

    def fetch(self, url: str, is_wanted: Callable[[str], bool]) -> Answer:
        """GET a URL without following redirects. `is_wanted` says by the content type whether to read the body."""
        _request.deadline = time.monotonic() + self._seconds
        headers = [("Host", origin(url).partition("//")[2]), *_HEADERS]
        try:
            with self._pool(url).stream("GET", url, headers=headers) as response:
                # The body is stored without its chunks, so the header that announces them must go.
                kept = [(name, value) for name, value in response.headers if name.lower() != b"transfer-encoding"]
                status = b"HTTP/1.1 %d %s" % (response.status, response.extensions.get("reason_phrase", b""))
                message = bytearray(b"\r\n".join([status, *(b"%s: %s" % pair for pair in kept), b"", b""]))
                content_type = next((value for name, value in kept if name.lower() == b"content-type"), b"")
                if not is_wanted(content_type.decode("latin-1")):
                    return Answer(bytes(message), is_whole=False)
                for chunk in response.iter_stream():
                    message += chunk
                    if len(message) > limits.PAGE_BYTES:
                        raise FetchError(limits.PAGE_TOO_LARGE)
                return Answer(bytes(message), is_whole=True)
        except Refused as refusal:
            raise FetchError(str(refusal), Cause.REFUSED) from None
        except httpcore.TimeoutException:
            raise FetchError(f"no whole answer within {self._seconds:g} seconds", may_pass=True) from None
        except _FAULTS as error:
            raise FetchError(f"the connection failed: {error or type(error).__name__}", may_pass=True) from None


def _proxy(url: str) -> httpcore.Proxy:
    parts = urlsplit(url if "://" in url else f"http://{url}")
    credentials = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    return httpcore.Proxy(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", credentials)
