"""Which addresses an organization's admin may make the server connect to."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.conf import settings
from django.utils.translation import gettext as _

from memories.errors import Invalid

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def is_allowed(address: IPv4Address | IPv6Address) -> bool:
    address = _unwrapped(address)
    if any(address in network for network in settings.ALLOWED_NETWORKS):
        return True
    unicast = address in _GLOBAL_UNICAST if address.version == 6 else not address.is_multicast
    return unicast and address.is_global


def check_host(host: str) -> None:
    """Rejects a private IP address early. Host names are checked by `guard` on connecting."""
    with suppress(ValueError):
        if not is_allowed(ip_address(host.strip("[]"))):
            detail = _("This address is private. Whoever runs the server must allow it first.")
            raise Invalid(detail, field="url", code="private_address")


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Some IPv6 addresses are only a way to reach an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
