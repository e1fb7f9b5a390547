"""The tests' Postgres speaks plaintext, so a relay in front of it offers TLS."""

import select
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fast_memory.adapters import postgres_connect

RDS_HOST = "app.cluster-abc.us-east-1.rds.amazonaws.com"
PEM = serialization.Encoding.PEM


def certificate(name, key, signer, extension):
    """With no key identifiers and no key usage, which Python 3.13 would insist on."""
    names = [x509.Name.from_rfc4514_string(f"CN={common_name}") for common_name in ("Test CA", name)]
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(*names, key.public_key(), x509.random_serial_number(), now - day, now + day)
    return builder.add_extension(extension, critical=True).sign(signer, hashes.SHA256()).public_bytes(PEM)


class Relay(BaseRequestHandler):
    def handle(self):
        self.request.recv(8)  # Postgres's SSLRequest
        self.request.sendall(b"S")
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as client,
            socket.socket() as database,
        ):
            database.connect(self.server.database)
            while True:
                source = select.select([client, database], [], [])[0][0]
                if not (data := source.recv(65_536)):
                    return
                (database if source is client else client).sendall(data)


@pytest.fixture
def ca_file(tmp_path):
    return tmp_path / "ca.pem"


@pytest.fixture
def health_at(api, postgres, tmp_path, ca_file, monkeypatch):
    """`health_at(host, options)` asks a database at that host. Every host is the relay."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    ca_file.write_bytes(certificate("Test CA", ca_key, ca_key, x509.BasicConstraints(True, None)))
    hosts = x509.SubjectAlternativeName([x509.DNSName("db.example"), x509.DNSName(RDS_HOST)])
    private = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(private + certificate("db.example", key, ca_key, hosts))
    real = urlsplit(postgres.url)

    def health(host, options=""):
        api.configure(
            FAST_MEMORY_DATABASE_URL=f"postgresql://{real.username}:{real.password}@{host}/postgres?{options}"
        )
        return api.request("GET", "/v1/health")

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.database = real.hostname, real.port
        relay.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        relay.tls.load_cert_chain(tmp_path / "server.pem")
        open_connection = socket.create_connection
        monkeypatch.setattr(socket, "create_connection", lambda *_: open_connection(relay.server_address))
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        yield health
        api.close()
        relay.shutdown()
    postgres_connect._tls_context.cache_clear()


def test_the_certificate_and_its_name_are_verified(health_at, ca_file):
    assert health_at("db.example", f"sslrootcert={ca_file}").status == 200
    assert "not trusted" in health_at("other.example", f"sslrootcert={ca_file}").error
    for mode in ("", "sslmode=prefer", "sslmode=require"):
        assert "not trusted" in health_at("db.example", mode).error


def test_the_rds_bundle_vouches_for_rds_and_for_no_other_host(health_at, ca_file, monkeypatch):
    assert "not trusted" in health_at(RDS_HOST).error
    monkeypatch.setattr(postgres_connect, "_RDS_ROOTS", ca_file)
    postgres_connect._tls_context.cache_clear()
    assert health_at(RDS_HOST).status == 200
    assert "not trusted" in health_at("db.example").error


def test_a_missing_ca_file_is_named_as_the_cause(health_at, tmp_path):
    assert "sslrootcert is not a readable" in health_at("db.example", f"sslrootcert={tmp_path}/missing.pem").error


def test_a_server_without_tls_is_refused(api, postgres):
    api.configure(FAST_MEMORY_DATABASE_URL=postgres.url.replace("sslmode=disable", "sslmode=require"))
    assert "does not offer TLS" in api.request("GET", "/v1/health").error
