"""Validates web origins strictly, because they go into a Content-Security-Policy header."""

import re

_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_ORIGIN = re.compile(
    rf"(https?)://({_LABEL}(?:\.{_LABEL})*)(?::([0-9]{{1,5}}))?/?", re.ASCII | re.IGNORECASE
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
_MAX_HOST = 253


def normal_origin(text: str) -> str:
    if match := _ORIGIN.fullmatch(text.strip()):
        scheme, host = match[1].lower(), match[2].lower()
        port = int(match[3] or _DEFAULT_PORTS[scheme])
        if 0 < port < 2**16 and len(host) <= _MAX_HOST:
            return f"{scheme}://{host}" + ("" if port == _DEFAULT_PORTS[scheme] else f":{port}")
    raise ValueError("must be scheme://host[:port], such as https://app.example.com")
