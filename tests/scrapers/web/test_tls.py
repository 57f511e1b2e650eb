import ssl
from datetime import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support.server import serving
from support.sources import ONE_SHOW, fetched

from letout.core.errors import SourceError


@pytest.fixture
def secure(tmp_path):
    """A server with its own certificate for hall.example."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=hall.example")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2020, 1, 1), datetime(2120, 1, 1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("hall.example")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "hall.pem").write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "hall.pem")
    with serving({"/": ONE_SHOW}, tls=context) as server:
        yield server


def test_when_a_certificate_is_trusted_then_webcal_is_read_over_tls(secure, tmp_path, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "hall.pem"))
    assert fetched(f"webcal://hall.example:{secure.server_port}/").events
    with pytest.raises(SourceError, match="certificate"):
        fetched(f"https://other.example:{secure.server_port}/")


def test_when_a_certificate_is_unknown_then_nothing_is_sent(secure):
    with pytest.raises(SourceError, match="certificate"):
        fetched(f"https://hall.example:{secure.server_port}/")
    assert not secure.requests
