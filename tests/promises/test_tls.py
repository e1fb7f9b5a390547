"""The connection to Postgres is verified TLS, unless the server is on this machine or the URL says otherwise."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fast_memory.adapters.postgres_connect import Address
from tests.promises.network import Relay


def certificate(file, host="localhost", days_left=1):
    """Writes a self-signed certificate, and returns a server's context that presents it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), now - timedelta(9), now + timedelta(days_left)
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
    pem = serialization.Encoding.PEM
    file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    key_file = file.with_suffix(".key")
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, key_file)
    return context


def remember_through(api, relay, options):
    url = relay.url.partition("?")[0].replace("127.0.0.1", "localhost")
    api.configure(FAST_MEMORY_DATABASE_URL=f"{url}?{options}")
    return api.post("remember", memories=[{"content": "Plays chess"}])


def test_the_right_certificate_is_accepted(api, database_url, tmp_path):
    with Relay(database_url, tls=certificate(tmp_path / "server.pem")) as relay:
        assert remember_through(api, relay, f"sslmode=verify-full&sslrootcert={tmp_path}/server.pem").status == 200
        assert api.contents() == ["Plays chess"]


@pytest.mark.parametrize(
    ("fault", "trusted"), [({}, "other.pem"), ({"host": "db.invalid"}, "server.pem"), ({"days_left": -1}, "server.pem")]
)
def test_a_wrong_certificate_is_refused_before_the_login(api, database_url, tmp_path, fault, trusted):
    certificate(tmp_path / "other.pem")
    with Relay(database_url, tls=certificate(tmp_path / "server.pem", **fault)) as relay:
        reply = remember_through(api, relay, f"sslmode=require&sslrootcert={tmp_path / trusted}")
    assert (reply.status, "certificate" in reply.error, relay.bytes_passed_on) == (503, True, 0)


@pytest.mark.parametrize(
    ("place", "tls"),
    [
        ("db.invalid/db", True),
        ("192.0.2.1/db", True),
        ("localhost.db.invalid/db", True),
        ("localhost/db?host=db.invalid", True),
        ("db.invalid/db?sslmode=prefer", True),
        ("db.invalid/db?sslmode=allow", True),
        ("db.invalid/db?sslmode=disable", False),
        ("localhost/db", False),
        ("127.0.0.1/db", False),
        ("[::1]/db", False),
    ],
)
def test_plaintext_is_only_for_this_machine_or_on_request(place, tls):
    assert Address.parse(f"postgresql://me:secret@{place}").tls is tls
