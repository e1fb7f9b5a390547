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


class Conflict(FastMemoryError):
    status = 409
    code = "conflict"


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


class EmbeddingsUnavailable(Unavailable):
    code = "embeddings_unavailable"
