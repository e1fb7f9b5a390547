import json
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import pytest

from fast_memory.adapters import credentials
from fast_memory.adapters.postgres_connect import Address
from fast_memory.service import service
from fast_memory.settings import Settings


def stats(api, **options):
    return api.request("GET", "/v1/stats", user_id="ana", **options)


def statuses(api, *keys):
    return [stats(api, bearer=key).status for key in keys]


@pytest.fixture
def key_secret(api, aws):
    arn = aws.secret("old\n")
    api.configure(FAST_MEMORY_API_KEY=None, FAST_MEMORY_API_KEY_SECRET=arn)
    return arn


def test_the_service_key_rotates_with_no_moment_at_which_a_client_is_refused(api, aws, key_secret, clock):
    assert statuses(api, "old", "new") == [200, 401]
    aws.replace_secret(key_secret, "new, old")
    clock.shift(5)
    assert statuses(api, "old", "new", "new, old") == [200, 200, 401]
    aws.replace_secret(key_secret, "new")
    clock.shift(301)
    assert statuses(api, "old", "new") == [401, 200]


def test_a_roles_key_rotates_in_the_same_way_and_emptying_its_secret_closes_that_role_alone(api, aws, clock):
    support = aws.secret("old")
    api.configure(FAST_MEMORY_SUPPORT_KEY_SECRET=support, FAST_MEMORY_READER_KEY_SECRET=aws.secret("reads"))
    assert statuses(api, "old", "new", "reads") == [200, 401, 200]
    aws.replace_secret(support, "new,old")
    clock.shift(5)
    assert [api.request("GET", "/v1/access", bearer=key).body["role"] for key in ("new", "old")] == ["support"] * 2
    aws.replace_secret(support, " ")
    clock.shift(301)
    assert statuses(api, "old", "new", "reads") == [401, 401, 200]


def test_wrong_keys_do_not_each_cost_a_call_to_secrets_manager(api, aws, key_secret):
    aws.calls.clear()
    assert statuses(api, "old", *"abcdefgh") == [200] + [401] * 8
    assert aws.calls == [("secretsmanager:GetSecretValue", key_secret)]


def test_the_key_serves_for_an_hour_while_secrets_manager_is_down(api, aws, key_secret, clock):
    assert statuses(api, "old") == [200]
    aws.is_up = False
    clock.shift(600)
    assert statuses(api, "old", "wrong") == [200, 401]
    clock.shift(3_600)
    assert statuses(api, "old") == [503]
    aws.is_up = True
    clock.shift(6)
    assert statuses(api, "old") == [200]


@pytest.mark.parametrize("text", [" ", ","])
def test_an_emptied_secret_lets_nobody_in(api, aws, key_secret, clock, text):
    assert statuses(api, "old") == [200]
    aws.replace_secret(key_secret, text)
    clock.shift(301)
    assert [stats(api, bearer=key).body["error"]["code"] for key in ("old", ",")] == ["misconfigured"] * 2


def test_a_key_given_in_place_of_its_arn_is_not_repeated(api, aws):
    api.configure(FAST_MEMORY_API_KEY_SECRET="the-key-itself")
    assert stats(api).error == "a secret cannot be read: Secrets Manager answered ResourceNotFoundException"


def test_the_model_key_is_read_from_its_secret(api, aws, clock):
    arn = aws.secret("first\n")
    api.configure(FAST_MEMORY_MODEL_KEY_SECRET=arn)
    assert credentials.model_key(service().settings) == "first"
    aws.replace_secret(arn, "second")
    clock.shift(301)
    assert credentials.model_key(service().settings) == "second"


@pytest.mark.parametrize("form", ["URL", "whole JSON", "login only"])
def test_a_rotated_database_password_is_picked_up(api, aws, postgres, administer, clock, form):
    role, port = f"app_{uuid4().hex}", urlsplit(postgres.url).port
    first, second = ("first", "second") if form == "URL" else ("p@ss/w:rd#1?%41", "[ü] {2}")

    def secret(password):
        login = {"username": role, "password": password}
        return {
            "URL": f"postgresql://{role}:{password}@127.0.0.1:{port}/postgres",
            "whole JSON": json.dumps(login | {"engine": "postgres", "host": "127.0.0.1", "port": port}),
            "login only": json.dumps(login),
        }[form]

    def health():
        service().database.close()
        return api.request("GET", "/v1/health").status

    administer(f"CREATE ROLE {role} LOGIN PASSWORD '{first}' IN ROLE pg_read_all_data")
    arn = aws.secret(secret(first))
    address = f"postgresql://127.0.0.1:{port}/postgres" if form == "login only" else None
    api.configure(FAST_MEMORY_DATABASE_SECRET=arn, FAST_MEMORY_DATABASE_URL=address)
    assert health() == 200
    administer(f"ALTER ROLE {role} PASSWORD '{second}'")
    assert health() == 503
    aws.replace_secret(arn, secret(second))
    clock.shift(6)
    assert health() == 200


@pytest.mark.parametrize(
    ("secret", "cause"),
    [
        ('{"username": "app", "password": "hunter2"}', "has no 'host'"),
        ('{"host": "127.0.0.1", "password": "hunter2"}', "has no 'username'"),
        ('{"password": "hunter2"', "neither a URL nor RDS's JSON"),
        ("hunter2", "must look like postgresql://"),
    ],
)
def test_a_bad_database_secret_names_its_fault_and_not_its_text(api, aws, secret, cause):
    api.configure(FAST_MEMORY_DATABASE_SECRET=aws.secret(secret), FAST_MEMORY_DATABASE_URL=None)
    assert cause in stats(api).error
    assert "hunter2" not in stats(api).error


def test_with_iam_the_password_is_a_token_signed_for_that_host_and_user(aws):
    host = "app.proxy-abc.us-east-1.rds.amazonaws.com"  # signing makes no connection
    settings = Settings(FAST_MEMORY_DATABASE_URL=f"postgresql://app@{host}/memory", FAST_MEMORY_DATABASE_IAM_AUTH=True)
    address = Address.parse(credentials.database_url(settings))
    assert (address.host, address.user, address.database, address.tls) == (host, "app", "memory", True)
    target, query = address.password.split("/?")
    assert target == f"{host}:5432"
    assert parse_qs(query)["DBUser"] == ["app"]
    assert "%2Frds-db%2F" in query  # still escaped as it was signed
