"""The callers' keys, the database's URL and the model's key, given directly or read from Secrets Manager."""

import json
from collections.abc import Iterator
from functools import cache
from urllib.parse import SplitResult, quote, unquote, urlsplit

from fast_memory import observability
from fast_memory.adapters.aws import aws_client
from fast_memory.adapters.refreshing import Refreshing
from fast_memory.errors import ConfigurationError, Unavailable
from fast_memory.replies import AccessRole
from fast_memory.settings import Settings, split_keys

POSTGRES_PORT = 5432


def service_keys(settings: Settings, refresh: bool = False) -> list[str]:
    """Every service key that is valid now."""
    keys = _keys(settings.api_key, settings.api_key_secret, refresh)
    if not keys:
        raise ConfigurationError("there is no service key: set FAST_MEMORY_API_KEY or FAST_MEMORY_API_KEY_SECRET")
    return keys


def keys_by_role(settings: Settings, refresh: bool) -> Iterator[tuple[AccessRole, list[str]]]:
    """One role at a time, so that a request with the service key reads no other secret."""
    yield "service", service_keys(settings, refresh)
    yield "support", _optional_keys(settings.support_key, settings.support_key_secret, refresh)
    yield "reader", _optional_keys(settings.reader_key, settings.reader_key_secret, refresh)


def _keys(given: str | None, arn: str | None, refresh: bool) -> list[str]:
    return split_keys(_secret(arn).get(refresh) if arn else given)


def _optional_keys(given: str | None, arn: str | None, refresh: bool) -> list[str]:
    """A secret that was emptied or deleted closes its role, and no other."""
    try:
        return _keys(given, arn, refresh)
    except ConfigurationError as error:
        observability.note(closed_role=str(error))
        return []


def model_key(settings: Settings) -> str | None:
    return _secret(settings.model_key_secret).get() if settings.model_key_secret else settings.model_key


def database_url(settings: Settings, refresh: bool = False) -> str:
    """The URL to connect with now. Ask again for each new connection: an IAM token lasts 15 minutes."""
    url = settings.database_url
    if settings.database_secret:
        secret = _secret(settings.database_secret).get(refresh)
        url = _url_from_rds_secret(secret, address=url) if secret.startswith("{") else secret
    if not url:
        raise ConfigurationError("there is no database: set FAST_MEMORY_DATABASE_URL or FAST_MEMORY_DATABASE_SECRET")
    return _with_iam_token(url) if settings.database_iam_auth else url


def _url_from_rds_secret(secret: str, address: str | None) -> str:
    """A secret that RDS manages holds only the login, and one behind a proxy names the wrong host: hence `address`."""
    try:
        fields = json.loads(secret)
        address = address or "postgresql://{host}:{port}/{dbname}".format_map(
            {"port": POSTGRES_PORT, "dbname": "postgres"} | fields
        )
        return _with_login(urlsplit(address), fields["username"], fields["password"])
    except KeyError as missing:
        raise ConfigurationError(
            f"the database's secret has no {missing}; as JSON it needs a username and a password, "
            "and a host unless FAST_MEMORY_DATABASE_URL gives one"
        ) from None
    except (ValueError, TypeError):
        raise ConfigurationError("the database's secret is neither a URL nor RDS's JSON") from None


def _with_iam_token(url: str) -> str:
    try:
        parts = urlsplit(url)
        host, port, user = parts.hostname, parts.port or POSTGRES_PORT, unquote(parts.username or "")
    except ValueError:
        raise ConfigurationError("the database's URL is malformed") from None
    if not host or not user:
        raise ConfigurationError("IAM authentication needs a user and a host in the database's URL")
    token = aws_client("rds").generate_db_auth_token(DBHostname=host, Port=port, DBUsername=user)
    return _with_login(parts, user, token)


def _with_login(url: SplitResult, user: str, password: str) -> str:
    host_and_port = url.netloc.rpartition("@")[2]
    return url._replace(netloc=f"{quote(user, safe='')}:{quote(password, safe='')}@{host_and_port}").geturl()


@cache
def _secret(arn: str) -> Refreshing[str]:
    return Refreshing(lambda: _read_secret(arn))


def _read_secret(arn: str) -> str:
    from botocore.exceptions import BotoCoreError, ClientError

    # `arn` is kept out of the messages: by mistake it may be the key itself.
    try:
        text: str = aws_client("secretsmanager").get_secret_value(SecretId=arn).get("SecretString", "")
    except ClientError as error:
        code = error.response["Error"]["Code"]
        if code == "ThrottlingException" or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
            raise Unavailable(f"Secrets Manager answered {code}") from None
        raise ConfigurationError(f"a secret cannot be read: Secrets Manager answered {code}") from None
    except BotoCoreError as error:
        raise Unavailable(f"Secrets Manager cannot be reached ({type(error).__name__})") from None
    if not text.strip():
        raise ConfigurationError("a secret in Secrets Manager holds no text")
    return text.strip()
