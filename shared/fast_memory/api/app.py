"""The Powertools resolver that every HTTP function uses. Authentication, deadlines and errors are settled here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.api_gateway import BaseRouter
from pydantic_core import to_json

from fast_memory import deadline, observability
from fast_memory.api.auth import authenticate
from fast_memory.api.call import Call, checked_name, parse_body, parse_headers, parse_query
from fast_memory.api.reply_size import as_json
from fast_memory.api.routes import check_route
from fast_memory.errors import BadRequest, NotFound, Unauthorized, for_the_caller
from fast_memory.openai_api.outlet import Outlet
from fast_memory.records.ids import new_id
from fast_memory.service import service

_GATEWAY_SECONDS = 27  # API Gateway hangs up at 30
_SECONDS_TO_REPLY = 2

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    function: Callable[..., Any]
    headers: tuple[str, ...]


class Api(APIGatewayHttpResolver):
    """Serves one request at a time, as Lambda does. For threads, see the local server's gateway."""

    def __init__(self, public: bool = False) -> None:
        super().__init__(serializer=lambda reply: to_json(reply).decode())
        self.operations: list[Operation] = []
        self._streaming_paths: set[str] = set()
        self._outlet: Outlet | None = None
        self.exception_handler(Exception)(_error_reply)
        self.not_found(lambda _: _error_reply(NotFound("there is no such route")))
        if not public:
            service()  # a bad setting, profile or catalog stops start-up

    def operation(
        self, method: str, path: str, *, headers: tuple[str, ...] = (), streams: bool = False
    ) -> Callable[[F], F]:
        """Registers an authenticated route. The annotations of its `body`, `query` and `controls` (headers) parse them.

        A route that `streams` is given the request's outlet, if it has one, and then all of the time that is left.

        Powertools' own validation is not used: it splits query values at commas, passes over unknown parameters, and
        runs before authentication.
        """

        if streams:
            self._streaming_paths.add(path)

        def register(function: F) -> F:
            models = function.__annotations__

            def route(**path_parameters: str) -> Any:
                observability.note(route=f"{method} {path}")
                event = self.current_event.raw_event
                sent = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
                credential = authenticate(sent.get("authorization"), service().settings)
                observability.note(role=credential.role)
                action = check_route(credential.role, f"{method} {path}")
                call = Call(service(), credential, action, sent, self._outlet)
                arguments: dict[str, Any] = {n: checked_name(n, unquote(v)) for n, v in path_parameters.items()}
                if "query" in models:
                    arguments["query"] = parse_query(event, models["query"])
                elif method in ("POST", "PUT", "DELETE") and event.get("rawQueryString"):
                    # Passing over `?dry_run=true` would forget for real.
                    raise BadRequest("this route takes no query string; put the fields in the body")
                if "controls" in models:
                    arguments["controls"] = parse_headers(sent, models["controls"])
                if "body" in models:
                    arguments["body"] = parse_body(event, models["body"])
                reply = function(call, **arguments)
                if isinstance(reply, Response):
                    return reply
                if reply.get("degraded"):
                    observability.count("Degraded")
                return Response(200, "application/json", as_json(reply))

            self.route(path, method)(route)
            self.operations.append(Operation(method, path, function, headers))
            return function

        return register

    def resolve(self, event: Mapping[str, Any], context: Any) -> dict[str, Any]:
        through_function_url = ".lambda-url." in event["requestContext"].get("domainName", "")
        seconds = deadline.seconds_left(context, _GATEWAY_SECONDS + _SECONDS_TO_REPLY) - _SECONDS_TO_REPLY
        request_id = getattr(context, "aws_request_id", None) or new_id()
        self._outlet = getattr(context, "outlet", None) if event["rawPath"] in self._streaming_paths else None
        if self._outlet:
            self._outlet.headers["X-Request-Id"] = request_id
        with (
            observability.invocation("request", context),
            deadline.within(seconds if through_function_url or self._outlet else min(seconds, _GATEWAY_SECONDS)),
        ):
            try:
                reply = super().resolve(_with_encoded_path(event), context)
            finally:  # the event may hold what a later request forgets
                BaseRouter.current_event = None  # type: ignore[assignment]
                self._outlet = None
            observability.note(status=reply["statusCode"], request_id=request_id)
        reply["headers"]["X-Request-Id"] = request_id
        return reply


def _with_encoded_path(event: Mapping[str, Any]) -> Mapping[str, Any]:
    """API Gateway decodes `rawPath`. A Function URL and the local server do not, and give no `pathParameters`."""
    if not (parameters := event.get("pathParameters")):
        return event
    encoded = {name: quote(value, safe="") for name, value in parameters.items()}
    return {**event, "rawPath": event["routeKey"].partition(" ")[2].format_map(encoded)}


def _error_reply(error: Exception) -> Response[Any]:
    observability.note_error(error)
    known = for_the_caller(error)
    if known.status >= 500:
        observability.count("ServerError")
    headers = {"Retry-After": str(known.retry_after)} if known.retry_after else {}
    if not known.worth_retrying:
        headers["X-Should-Retry"] = "false"
    if isinstance(known, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    return Response(known.status, "application/json", {"error": {"code": known.code, "message": str(known)}}, headers)
