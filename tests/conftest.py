import gc
import os
import threading
from datetime import UTC, datetime

import pytest
import time_machine
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from moto.core import DEFAULT_ACCOUNT_ID
from moto.dynamodb.models import dynamodb_backends

from fast_memory import deadline
from fast_memory.adapters.postgres import Database
from fast_memory.bundled import bundled
from fast_memory.store.migrate import migrate
from fast_memory_cli.local.dynamodb import local_dynamodb
from fast_memory_cli.local.postgres import EmbeddedPostgres
from tests.client.live import live  # noqa: F401
from tests.deploy.servers import Issuer
from tests.support.fake_model import FakeModel, facts
from tests.support.harness import KEY, Harness
from tests.support.timing import StoppedClock, be_patient, let_midnight_pass

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whatever source is loaded, which depends on the tests that ran before.
providers.is_local_module_file = lambda _: False
be_patient()

# Nothing of the developer's own set-up may reach a test: not their database, their model or their AWS account.
for name in [name for name in os.environ if name.startswith(("FAST_MEMORY_", "OPENAI_", "AWS_"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
    SAM_CLI_TELEMETRY="0",
)


def pytest_addoption(parser):
    parser.addoption("--database-url", help="run the handlers on this Postgres, whose tables the tests will empty")


def pytest_collection_finish():
    gc.freeze()  # or each full collection goes through all that was imported, and stalls the stand-in servers


def pytest_runtest_setup():
    let_midnight_pass()


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with EmbeddedPostgres(tmp_path_factory.mktemp("postgres"), durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def database_url(request):
    url = request.config.getoption("--database-url") or request.getfixturevalue("postgres").url
    database = Database(lambda _: url)
    migrate(database)
    database.close()
    return url


@pytest.fixture(scope="session")
def cache_environment():
    with local_dynamodb() as environment:
        yield environment


@pytest.fixture(scope="session")
def model_server():
    server = FakeModel()
    yield server
    server.close()


@pytest.fixture
def model(model_server):
    model_server.reset()
    return model_server


@pytest.fixture
def api(database_url, cache_environment, model, monkeypatch, tmp_path):
    """The handlers on an empty database and cache, with the sample shop, the fake model and no embeddings."""
    harness = Harness(monkeypatch, tmp_path)
    harness.configure(
        **cache_environment,
        FAST_MEMORY_API_KEY=KEY,
        FAST_MEMORY_DATABASE_URL=database_url,
        FAST_MEMORY_ERASURE_LOG_DIR=tmp_path / "erasures",
        OPENAI_BASE_URL=model.url,
        FAST_MEMORY_KNOWLEDGE_DIR=bundled("knowledge") / "examples" / "shop",
    )
    for table in harness.tables():
        harness.sql(f"DELETE FROM {table}")
    tables = dynamodb_backends[DEFAULT_ACCOUNT_ID][cache_environment["AWS_REGION"]]
    tables.get_table(cache_environment["FAST_MEMORY_CACHE_TABLE"]).items.clear()
    yield harness
    harness.close()


@pytest.fixture
def clock():
    """Noon on Wednesday 12 June 2030, and running. `clock.shift(seconds)` moves it on."""
    with time_machine.travel(datetime(2030, 6, 12, 12, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def deadline_clock(monkeypatch):
    """Each call still gets a timeout from what is left, but only `deadline_clock.shift(seconds)` uses that up."""
    monkeypatch.setattr(deadline, "time", stopped := StoppedClock())
    return stopped


@pytest.fixture
def silence():
    """A reply of the fake model's that does not come before the test is over."""
    over = threading.Event()
    yield lambda _: over.wait() and None
    over.set()


@pytest.fixture
def learn(api, model):
    """Says one thing, has the model propose these facts (each quoting all of it), and returns their outcomes."""

    def learn(said, *proposed, **options):
        quote = said if isinstance(said, str) else said["content"]
        model.script("extraction", facts(*({"quote": quote} | fact for fact in proposed)))
        return [result["outcome"] for result in api.say(said, extract="now", **options)["results"]]

    return learn


@pytest.fixture(scope="session")
def issuer_server():
    with Issuer() as server:
        yield server


@pytest.fixture
def token(api, issuer_server):
    """An end user's token, whose subject is USER."""
    api.configure(FAST_MEMORY_OIDC_ISSUER=issuer_server.name, FAST_MEMORY_OIDC_AUDIENCE=Issuer.AUDIENCE)
    return issuer_server.token()
