import os
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest

from fast_memory.adapters import aws as aws_adapter
from fast_memory.adapters.postgres_connect import Address, connect
from tests.deploy.servers import Aws, CloudFormation


@pytest.fixture(scope="session")
def from_ci():
    """Gives the path that .ci/run has put in a variable."""

    def path(variable):
        if variable not in os.environ:
            (pytest.fail if os.environ.get("SKIP_NO_TESTS") else pytest.skip)(f"{variable} is not set: see .ci/run")
        return Path(os.environ[variable])

    return path


@pytest.fixture(scope="session")
def aws_server():
    with Aws() as server:
        yield server


@pytest.fixture
def aws(aws_server, api, monkeypatch):
    """Points the service at moto. Its clients keep their endpoint, so they are dropped before and after."""
    aws_server.is_up = True
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws_server.url)
    aws_adapter._client.cache_clear()
    yield aws_server
    aws_adapter._client.cache_clear()


@pytest.fixture
def cloudformation():
    with CloudFormation() as server:
        yield server


@pytest.fixture
def administer(postgres):
    """Runs a command outside any transaction."""
    with closing(connect(Address.parse(postgres.url))) as connection:
        yield connection.run_script


@pytest.fixture
def empty_database_url(postgres, administer):
    name = f"empty_{uuid4().hex}"
    administer(f"CREATE DATABASE {name}")
    return postgres.url.replace("/postgres?", f"/{name}?")
