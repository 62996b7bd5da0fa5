"""From --host and --port to a socket."""

import errno
import os
import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, NamedTuple

from docshelf.errors import DocshelfError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 4417
_WAITING_CONNECTIONS = 2048


class Address(NamedTuple):
    """A host is resolved once, so that the address which is judged is the one which is bound."""

    host: str
    family: socket.AddressFamily
    place: tuple[Any, ...]  # as `bind` takes it

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.place[0]).is_loopback

    @property
    def is_everywhere(self) -> bool:
        return ip_address(self.place[0]).is_unspecified

    def origin(self, port: int) -> str:
        return f"http://[{self.host}]:{port}" if ":" in self.host else f"http://{self.host}:{port}"


def resolve(host: str) -> Address:
    bare = host.strip().removeprefix("[").removesuffix("]")
    try:
        found = socket.getaddrinfo(bare, 0, type=socket.SOCK_STREAM) if bare else []
    except (OSError, ValueError):
        found = []
    if not found:
        raise DocshelfError(
            f"--host {host!r} is no address or name of this machine. "
            "Give one with no port, or 0.0.0.0 for all of its addresses."
        )
    family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
    return Address(bare, family, place)


def listen(address: Address, port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        listener = socket.create_server(
            (address.place[0], port, *address.place[2:]),
            family=address.family,
            backlog=_WAITING_CONNECTIONS,
            dualstack_ipv6=address.is_everywhere
            and address.family == socket.AF_INET6
            and socket.has_dualstack_ipv6(),
        )
    except OverflowError as error:
        raise DocshelfError(f"There is no port {port}. Choose a --port from 0 to 65535.") from error
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise DocshelfError(
                f"Cannot listen on {address.host}: {cause}. Choose another --host."
            ) from error
        raise DocshelfError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from error
    # Without this, the body of each reply waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def listen_on_usual_port(address: Address, *, or_any: bool) -> socket.socket:
    if or_any:
        with suppress(DocshelfError):
            return listen(address, USUAL_PORT)
    return listen(address, 0 if or_any else USUAL_PORT)
