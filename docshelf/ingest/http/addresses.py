"""Keeping what a public site says from steering a fetch into the user's own network."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network

from docshelf.errors import SourceError

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddressError(SourceError):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"A link leads to {host}, a private address, and was not followed. If you trust it, add its URL."
        )


def is_private(address: str) -> bool:
    parsed = ip_address(address)
    if isinstance(parsed, IPv6Address):
        wrapped = ip_address(parsed.packed[-4:]) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or wrapped or parsed
    return not parsed.is_global or parsed.is_multicast


def resolve(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):  # A proxy may know the name; otherwise connecting reports it.
        return []


class AddressGuard:
    """The host that the user named may be private, and may lead on to others until a public one is met."""

    def __init__(self, home: str, *, home_leads_on: bool) -> None:
        self._home = home
        self._home_is_public = False
        self._all_private = home_leads_on
        self._resolved: dict[str, list[str]] = {}

    def check_name(self, host: str) -> list[str]:
        """Before connecting. This is also all that can be known behind a proxy. Gives its addresses."""
        if host not in self._resolved:
            self._resolved[host] = resolve(host)
        if not self._resolved[host]:
            self._all_private = False
        for address in sorted(self._resolved[host], key=is_private):
            self.check_address(host, address)
        return self._resolved[host]

    def check_address(self, host: str, address: str) -> None:
        """After connecting, because a name can give a different address each time it is looked up."""
        if not is_private(address):
            self._all_private = False
            self._home_is_public |= host == self._home
        elif not (self._all_private or (host == self._home and not self._home_is_public)):
            raise PrivateAddressError(host)
