"""The address at which other devices reach a hosted table. Nothing here contacts any host."""

import ipaddress
import re
import socket

from mutant_env.errors import InputError, check_integer, needs_extra, option

with needs_extra("play"):
    import ifaddr

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"
# The adapters of containers, virtual machines and tunnels, which a friend's phone cannot reach.
_VIRTUAL_ADAPTER = re.compile(r"^(br-|bridge|u?tun|tap|wg)|docker|veth|vir|vbox|vm", re.IGNORECASE)
_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?")


def own_addresses() -> list[str]:
    """List this machine's IPv4 addresses on its networks, those of virtual adapters last."""
    adapters = sorted(
        ifaddr.get_adapters(), key=lambda each: bool(_VIRTUAL_ADAPTER.search(each.nice_name))
    )
    addresses = (
        ipaddress.ip_address(address.ip)
        for adapter in adapters
        for address in adapter.ips
        if isinstance(address.ip, str)
    )
    return [str(each) for each in addresses if not (each.is_loopback or each.is_link_local)]


def link_address(named: str | None) -> str:
    """Return the address for the links: the one that the user named, or a private one of ours.

    Raises:
        InputError: If `named` is no address, or none is named and this machine has no private one.
    """
    if named is not None:
        address = named.strip().lower()
        if not _HOST_NAME.fullmatch(address) or address == EVERY_ADDRESS:
            raise InputError(
                f"{named!r:.80} is no address for a link; give this machine's IPv4 address or "
                f"name, such as 192.168.1.20, and any port with {option('port', None)}"
            )
        return address
    own = own_addresses()
    if private := [address for address in own if ipaddress.ip_address(address).is_private]:
        return private[0]
    found = f"it has only {', '.join(own)}" if own else "it is on no network"
    raise InputError(
        f"this machine has no address on a private network ({found}); "
        f"name the one for the links with {option('address', 'ADDRESS')}"
    )


def listening_address(address: str) -> str:
    """Return where to listen for links with this address.

    That is the address itself if it is ours. A name, or the address of a router or of a
    container's host, may lead to any of ours.
    """
    if address == "localhost":
        return LOOPBACK
    is_ours = re.fullmatch(r"127(\.\d+){3}", address) or address in own_addresses()
    return address if is_ours else EVERY_ADDRESS


def listen(address: str, port: int) -> socket.socket:
    """Open the server's socket for links with this address. Port 0 takes any free one."""
    try:
        return socket.create_server(
            (listening_address(address), check_integer("port", port, 0, 65_535))
        )
    except OSError as error:
        raise InputError(
            f"cannot use port {port}: {error.strerror}; name another with {option('port', None)}"
        ) from None
