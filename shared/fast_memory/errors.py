"""Every failure that a caller can be told about. Adapters translate their libraries' errors into these.

A message names a field or a cause. It never holds a key or a database URL.
"""


class FastMemoryError(Exception):
    status = 500
    code = "internal"
    retry_after: int | None = None
    worth_retrying = True  # False tells OpenAI's SDKs not to, as they otherwise do after any 5xx


def for_the_caller(error: Exception) -> FastMemoryError:
    """The words of any other error may quote a user."""
    return error if isinstance(error, FastMemoryError) else FastMemoryError("an unexpected error; it has been logged")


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


class CatalogReplaced(Interrupted):
    def __init__(self) -> None:
        Conflict.__init__(self, "the catalog was being replaced meanwhile; try again")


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


class Unfinished(Unavailable):
    """The work is more than one request has time for. The same request carries it on."""


class DatabaseUnavailable(Unavailable):
    code = "database_unavailable"


class CacheUnavailable(Unavailable):
    code = "cache_unavailable"


class ErasureLogUnavailable(Unavailable):
    code = "erasure_log_unavailable"


class ModelUnavailable(Unavailable):
    code = "model_unavailable"


class UnusableReply(ModelUnavailable):
    """The model is up, but this request got nothing that can be used. The same request may never do better."""


class ModelThrottled(ModelUnavailable, RateLimited):
    """The provider has said how long to wait. Extraction waits that long, and does not count it as a failure."""


class _Futile(ModelUnavailable):
    """Asking again at once would fail in the same way."""

    retry_after = 60
    worth_retrying = False


class ModelDenied(_Futile):
    """The key, the role or the bill needs the owner."""


class ModelTooSlow(_Futile):
    """The call has been paid for, and so would each further one be."""

    def __init__(self) -> None:
        super().__init__("the model did not answer in time")


class ModelRefused(_Futile, UnusableReply):
    def __init__(self, cause: str, their_message: str) -> None:
        super().__init__(f"{cause}; check the model's name and options")
        self.their_message = ascii(their_message)[1:-1]  # may quote the prompt, so it is never logged


class EmbeddingsUnavailable(Unavailable):
    code = "embeddings_unavailable"


class EmbeddingsRefused(EmbeddingsUnavailable):
    """The embedder is up, but will not take this text."""
