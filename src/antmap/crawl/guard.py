"""Keeps a crawl from being led into the user's own network."""

import ipaddress
import socket
from collections.abc import Callable, Iterable

Resolver = Callable[[str, int], list[str]]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Refused(Exception):
    """An address that the crawler will not connect to."""


def system_resolver(host: str, port: int) -> list[str]:
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):  # several kinds of IPv6 address wrap an IPv4 one
        translated = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not (
        parsed.is_multicast or parsed.is_reserved or getattr(parsed, "is_site_local", False)
    )


class Guard:
    def __init__(
        self, typed: Iterable[tuple[str, int]], allow_private: bool, resolve: Resolver = system_resolver
    ) -> None:
        """`typed` are the hosts and ports that the user named. Either usual web port stands for both."""
        self._typed = {(host, 80 if port == 443 else port) for host, port in typed}
        self._allow_private = allow_private
        self._was_public: dict[str, bool] = {}
        self.resolve = resolve

    def addresses(self, host: str, port: int) -> list[str]:
        """Where to connect. The caller must use these, since a second look-up could give others."""
        found = self.resolve(host, port)
        private = [address for address in found if not is_public(address)]
        # A typed name that first led outside may not turn inward later.
        was_public = self._was_public.setdefault(host, not private)
        is_typed = (host, 80 if port == 443 else port) in self._typed and not was_public
        if private and not is_typed and not self._allow_private:
            raise Refused(f"refused, as {private[0]} is a private address; pass --allow-private if that is meant")
        return found
