"""What every HTTP function does with a request. Authentication, parsing, deadlines and errors are settled here."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from fast_memory import deadline, observability
from fast_memory.api.auth import authenticate
from fast_memory.api.call import Call, checked_name, parse_body, parse_headers, parse_query
from fast_memory.api.reply_size import as_json
from fast_memory.api.routes import check_route
from fast_memory.api.routing import Response, Route, find_route
from fast_memory.errors import BadRequest, Unauthorized, for_the_caller
from fast_memory.openai_api.outlet import Outlet
from fast_memory.records.ids import new_id
from fast_memory.service import service

_GATEWAY_SECONDS = 27  # API Gateway hangs up at 30
_SECONDS_TO_REPLY = 2
_JSON = "application/json"

F = TypeVar("F", bound=Callable[..., Any])


class Api:
    """It holds nothing of a request, so threads can share it."""

    def __init__(self, public: bool = False) -> None:
        self.routes: dict[str, Route] = {}
        if not public:
            service()  # a bad setting, profile or catalog stops start-up

    @property
    def operations(self) -> list[Route]:
        return [route for route in self.routes.values() if not route.is_public]

    def operation(
        self, method: str, path: str, *, headers: tuple[str, ...] = (), streams: bool = False
    ) -> Callable[[F], F]:
        """Registers an authenticated route. The annotations of its `body`, `query` and `controls` (headers) parse them.

        A route that `streams` is given the request's outlet, if it has one, and then all of the time that is left.
        """
        return self._registering(method, path, headers=headers, streams=streams)

    def page(self, path: str) -> Callable[[F], F]:
        """Registers a GET that needs no key."""
        return self._registering("GET", path, is_public=True)

    def resolve(self, event: dict[str, Any], context: Any) -> dict[str, Any]:
        request_id = getattr(context, "aws_request_id", None) or new_id()
        with observability.invocation("request", context):
            try:
                response = self._respond(event, context, request_id)
            except Exception as error:
                response = _error_response(error)
            observability.note(status=response.status, request_id=request_id)
        headers = {"Content-Type": response.content_type} if response.content_type else {}
        headers |= {**response.headers, "X-Request-Id": request_id}
        return {"statusCode": response.status, "headers": headers, "body": response.body, "isBase64Encoded": False}

    def _registering(self, method: str, path: str, **options: Any) -> Callable[[F], F]:
        def register(function: F) -> F:
            route = Route(method, path, function, **options)
            self.routes[route.name] = route
            return function

        return register

    def _respond(self, event: dict[str, Any], context: Any, request_id: str) -> Response:
        route, parameters = find_route(self.routes, event)
        observability.note(route=route.name)
        outlet = getattr(context, "outlet", None) if route.streams else None
        if outlet:
            outlet.headers["X-Request-Id"] = request_id
        seconds = deadline.seconds_left(context, _GATEWAY_SECONDS + _SECONDS_TO_REPLY) - _SECONDS_TO_REPLY
        through_function_url = ".lambda-url." in event["requestContext"].get("domainName", "")
        with deadline.within(seconds if through_function_url or outlet else min(seconds, _GATEWAY_SECONDS)):
            reply = route.function(**parameters) if route.is_public else _operate(route, parameters, event, outlet)
        if isinstance(reply, Response):
            return reply
        if reply.get("degraded"):
            observability.count("Degraded")
        return Response(200, _JSON, as_json(reply))


def _operate(route: Route, parameters: Mapping[str, str], event: dict[str, Any], outlet: Outlet | None) -> Any:
    """Nothing is parsed before the caller is known."""
    headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
    credential = authenticate(headers.get("authorization"), service().settings)
    observability.note(role=credential.role)
    call = Call(service(), credential, check_route(credential.role, route.name), headers, outlet)
    models = route.function.__annotations__
    arguments: dict[str, Any] = {name: checked_name(name, value) for name, value in parameters.items()}
    if "query" in models:
        arguments["query"] = parse_query(event, models["query"])
    elif route.method in ("POST", "PUT", "DELETE") and event.get("rawQueryString"):
        # Passing over `?dry_run=true` would forget for real.
        raise BadRequest("this route takes no query string; put the fields in the body")
    if "controls" in models:
        arguments["controls"] = parse_headers(headers, models["controls"])
    if "body" in models:
        arguments["body"] = parse_body(event, models["body"])
    return route.function(call, **arguments)


def _error_response(error: Exception) -> Response:
    observability.note_error(error)
    known = for_the_caller(error)
    if known.status >= 500:
        observability.count("ServerError")
    headers = {"Retry-After": str(known.retry_after)} if known.retry_after else {}
    if not known.worth_retrying:
        headers["X-Should-Retry"] = "false"
    if isinstance(known, Unauthorized):
        headers["WWW-Authenticate"] = "Bearer"
    return Response(known.status, _JSON, as_json({"error": {"code": known.code, "message": str(known)}}), headers)
