"""Which addresses the reading of a source may connect to."""

import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from letout.core.errors import SourceError

# IPv6 ranges whose last 32 bits are an IPv4 address: compatible, mapped and NAT64.
_CARRY_IPV4 = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "64:ff9b::/96")))
_GLOBAL_UNICAST = ip_network("2000::/3")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in carrier for carrier in _CARRY_IPV4):
            ip = IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip not in _GLOBAL_UNICAST:
            return False
        else:
            ip = ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Network:
    resolve: Callable[[str], Sequence[str]] = resolve
    is_public: Callable[[str], bool] = is_public


@dataclass(frozen=True)
class Route:
    """The only addresses that a request to a host may connect to. Without any, only a proxy can reach it."""

    addresses: tuple[str, ...]
    private: bool = False


class Guard:
    """Only the host that the user named may be private. Each name is resolved once, so it cannot be rebound."""

    def __init__(self, home: str, network: Network) -> None:
        self._home, self._network = home, network
        self._routes: dict[str, Route] = {}

    def route(self, host: str) -> Route:
        if host not in self._routes:
            self._routes[host] = self._checked(host)
        return self._routes[host]

    def _checked(self, host: str) -> Route:
        try:
            addresses = tuple(dict.fromkeys(self._network.resolve(host)))
        except (OSError, UnicodeError):
            return Route(())
        if public := tuple(filter(self._network.is_public, addresses)):
            return Route(public)
        if host != self._home:
            raise SourceError(f"it leads to {host}, a private address, which is read only if you name it yourself")
        return Route(addresses, private=True)
