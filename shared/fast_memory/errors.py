"""Every failure that a caller can be told about. Adapters translate their libraries' errors into these.

A message names a field or a cause. It never holds a key or a database URL.
"""


class FastMemoryError(Exception):
    status = 500
    code = "internal"
    retry_after: int | None = None


class ConfigurationError(FastMemoryError):
    """A setting, the profile or the catalog is wrong. Raised at start-up, for the owner to read."""

    code = "misconfigured"


class BadRequest(FastMemoryError):
    status = 400
    code = "bad_request"


class Unauthorized(FastMemoryError):
    status = 401
    code = "unauthorized"


class Forbidden(FastMemoryError):
    status = 403
    code = "forbidden"


class NotFound(FastMemoryError):
    status = 404
    code = "not_found"


class NoSuchUser(NotFound):
    def __init__(self) -> None:
        super().__init__("user_id: there is no such user")


class Conflict(FastMemoryError):
    status = 409
    code = "conflict"


class Interrupted(Conflict):
    """A forget landed while this work was under way, so what it had read may be gone."""

    code = "interrupted"

    def __init__(self) -> None:
        super().__init__("the user's memories were being forgotten meanwhile; try again")


class TooLarge(FastMemoryError):
    status = 413
    code = "too_large"


class Invalid(FastMemoryError):
    status = 422
    code = "invalid"


class RateLimited(FastMemoryError):
    status = 429
    code = "rate_limited"

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(FastMemoryError):
    """Something that the service depends on is down or too slow."""

    status = 503
    code = "unavailable"
    retry_after = 2


class DatabaseUnavailable(Unavailable):
    code = "database_unavailable"


class CacheUnavailable(Unavailable):
    code = "cache_unavailable"


class ModelUnavailable(Unavailable):
    code = "model_unavailable"


class UnusableReply(ModelUnavailable):
    """The model is up, but this request got nothing that can be used. The same request may never do better."""


class ModelRefused(UnusableReply):
    def __init__(self, status: int, body: object) -> None:
        super().__init__(f"the model refused the request with status {status}; check the model's name and options")
        said = body.get("message") if isinstance(body, dict) else None
        self.their_message = f"{said or status!a}"[:1000].strip("'")  # may quote the prompt, so it is never logged


class EmbeddingsUnavailable(Unavailable):
    code = "embeddings_unavailable"


class EmbeddingsRefused(EmbeddingsUnavailable):
    """The embedder is up, but will not take this text."""
