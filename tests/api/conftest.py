import pytest

from tests.client.live import live  # noqa: F401
from tests.deploy.servers import Issuer


@pytest.fixture(scope="session")
def issuer_server():
    with Issuer() as server:
        yield server


@pytest.fixture
def token(api, issuer_server):
    """An end user's token, whose subject is USER."""
    api.configure(FAST_MEMORY_OIDC_ISSUER=issuer_server.name, FAST_MEMORY_OIDC_AUDIENCE=Issuer.AUDIENCE)
    return issuer_server.token()
