"""Who may use the service: its token, and the checks that keep other sites' pages out."""

import ipaddress
import re
import secrets
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import Scope

from accentlab.errors import InputError

#: Names of the request headers that reverse proxies, load balancers, CDNs and tunnels add.
_PROXY_HEADER = re.compile(
    r"via|cdn-loop|.*(forwarded|(real|client|connecting|remote|originating)-?(ip|addr)).*"
    r"|x-(original|proxy|envoy|arr|azure|amzn|appengine|varnish)(-.*)?|x-(host|scheme)|(cf|cloudfront|fly|tailscale)-.*"
)


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach `host`. No name is looked up, as its address could change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _get_hostname(authority: str) -> str:
    """Return the host of `host:port`, in lower case and without the brackets of an IPv6 address."""
    return re.sub(r":\d*$", "", authority).strip("[]").lower()


def _find_proxy_evidence(scope: Scope) -> str | None:
    """Return what shows that a request was forwarded, or None.

    The client's address shows nothing, since a proxy on this machine connects from loopback like any local caller.
    """
    headers = Headers(scope=scope)
    for name in headers:
        if _PROXY_HEADER.fullmatch(name.replace("_", "-")):
            return f"it has the header {name}"
    if not is_loopback(_get_hostname(headers.get("host", ""))):
        return "its Host header isn't localhost"
    # A bare `proxy_pass` in nginx adds no header and rewrites Host. The next two checks cover that.
    if scope["http_version"] == "1.0":
        return "it uses HTTP/1.0"
    origin_authority = headers.get("origin", "").partition("://")[2]
    is_same_origin = headers.get("sec-fetch-site") == "same-origin"
    if is_same_origin and origin_authority and not is_loopback(_get_hostname(origin_authority)):
        return "the browser sent it to a host other than localhost"
    return None


def _origin(given: str) -> str:
    """An origin as browsers write it."""
    origin = given.lower().removesuffix("/")
    if not re.fullmatch(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?", origin):
        raise InputError(f"{given!r} is no origin. Give a site's scheme and host alone, as in https://school.example.")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


class Access:
    """The rules for a service that listens on `host`. The pages of `origins` may call it.

    With `allow_forwarded`, requests that come through a proxy need no token.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        token: str | None = None,
        origins: Iterable[str] = (),
        *,
        allow_forwarded: bool = False,
    ) -> None:
        if token is not None and not re.fullmatch(r"[!-~]+", token):
            raise InputError("The token must be one word of ASCII letters, digits and signs.")
        if token is None and not is_loopback(host):
            raise InputError(
                f"Other machines can reach {host or 'that address'}, so the service needs a token. Put a long random "
                "one in the environment variable ACCENTLAB_TOKEN, or in a file named by --token-file."
            )
        self._token = token
        self._allow_forwarded = allow_forwarded
        self.origins = list(map(_origin, origins))

    @property
    def needs_token(self) -> bool:
        """Whether callers must send a token."""
        return self._token is not None

    def check_forwarding(self, scope: Scope) -> None:
        """Refuse a forwarded request, unless the service has a token or `allow_forwarded` is set."""
        if self.needs_token or self._allow_forwarded:
            return
        evidence = _find_proxy_evidence(scope)
        if evidence:
            raise HTTPException(
                403,
                f"The request appears to come through a proxy ({evidence}), and the service has no token. Start it "
                "with ACCENTLAB_TOKEN or --token-file, or with --allow-forwarded if the proxy controls access.",
            )

    def check_host(self, headers: Mapping[str, str]) -> None:
        """Refuse a name that isn't ours. A site that points its own name at this machine would pass as same-origin."""
        host = _get_hostname(headers.get("host", ""))
        if not (self.needs_token or is_loopback(host) or any(host == urlsplit(o).hostname for o in self.origins)):
            raise HTTPException(
                403, "Without a token, the service answers only as localhost, or as a site named by --allow-origin."
            )

    def check_origin(self, headers: Mapping[str, str]) -> None:
        """Refuse another site's page. CORS alone wouldn't: browsers send a form without asking first."""
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site is not None:  # The browser's own verdict also holds where a proxy has changed the host.
            ours = site in ("same-origin", "none")
        else:
            ours = origin is None or origin.partition("://")[2] == headers.get("host")
        if not ours and origin not in self.origins:
            raise HTTPException(403, "Pages of other sites can't use this service, unless --allow-origin names them.")

    def check_token(self, headers: Mapping[str, str]) -> None:
        """Refuse a caller without the token, in a time that tells nothing of it."""
        scheme, _, sent = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(sent.strip().encode(), self._token.encode())
        ):
            message = "The token is missing or wrong. Send it in the header `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
