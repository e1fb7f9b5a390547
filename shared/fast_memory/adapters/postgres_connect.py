"""Opens a connection from a URL, with verified TLS unless the server is local or the URL says otherwise."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from fast_memory import deadline
from fast_memory.adapters.postgres_wire import Connection
from fast_memory.errors import ConfigurationError

CONNECT_SECONDS = 5
_RDS_ROOTS = Path(__file__).with_name("rds-ca.pem")  # docs/deploying.md says where it is from
_VERIFIED_MODES = ("require", "verify-ca", "verify-full")
_PLAINTEXT_MODES = ("disable", "allow", "prefer")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    user: str
    password: str | None = field(repr=False)
    database: str | None
    tls: bool
    root_certificates: str | None

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url)
            port = parts.port or 5432
        except ValueError:
            raise ConfigurationError("the database URL is malformed; percent-encode the password") from None
        options = dict(parse_qsl(parts.query))
        host = options.get("host") or unquote(parts.hostname or "")
        user = options.get("user") or unquote(parts.username or "")
        if not (parts.scheme.startswith("postgres") and host and user):
            raise ConfigurationError("the database URL must look like postgresql://user:password@host:5432/name")
        mode = options.get("sslmode") or ("disable" if _is_local(host) else "verify-full")
        if mode not in _VERIFIED_MODES + _PLAINTEXT_MODES:
            raise ConfigurationError("the database URL has an unknown sslmode")
        return cls(
            host=host,
            port=port,
            user=user,
            password=parts.password and unquote(parts.password),
            database=unquote(parts.path[1:]) or None,
            # `prefer` and `allow` would let anyone on the path strip TLS, so only `disable` does that off this machine.
            tls=mode in _VERIFIED_MODES or (mode != "disable" and not _is_local(host)),
            root_certificates=options.get("sslrootcert"),
        )

    @property
    def is_rds(self) -> bool:
        return self.host.endswith(".rds.amazonaws.com")

    @property
    def is_rds_proxy(self) -> bool:
        return self.is_rds and ".proxy-" in self.host


def _is_local(host: str) -> bool:
    try:
        return host == "localhost" or host.startswith("/") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@cache
def _tls_context(root_certificates: str | None, is_rds: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Python 3.13 also refuses certificates that lack certain extensions, as many a private CA's do. libpq accepts
    # them, and so must Lambda, where the same URL worked on the owner's machine. The chain and name are still checked.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if is_rds:
        context.load_verify_locations(_RDS_ROOTS)
    if root_certificates not in (None, "system"):
        try:
            context.load_verify_locations(root_certificates)
        except OSError:
            raise ConfigurationError("the database URL's sslrootcert is not a readable PEM file") from None
    return context


def _open_socket(address: Address, seconds: float) -> socket.socket:
    timeout = deadline.timeout(seconds)
    if not address.host.startswith("/"):
        tcp = socket.create_connection((address.host, address.port), timeout)
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a large parameter stalls for 40 ms
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        return tcp
    with socket.socket(socket.AF_UNIX) as unix:
        unix.settimeout(timeout)
        unix.connect(f"{address.host}/.s.PGSQL.{address.port}")
        return unix.dup()


def connect(address: Address, seconds: float = CONNECT_SECONDS) -> Connection:
    tls = _tls_context(address.root_certificates, address.is_rds) if address.tls else False
    sock = _open_socket(address, seconds)
    try:
        return Connection(
            address.user,
            host=address.host,
            sock=sock,
            database=address.database,
            password=address.password,
            ssl_context=tls,
            application_name="fast-memory",
            startup_params={"TimeZone": "UTC", "client_encoding": "UTF8"},
        )
    except BaseException:
        sock.close()
        raise
