"""The inspector's page and the OpenAPI file. Both are public and hold no data: the page calls the API with a key."""

from pathlib import Path
from typing import Any

from fast_memory.api.app import Api
from fast_memory.api.routing import Response
from fast_memory.errors import NotFound

FOLDER = Path(__file__).parent
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".json": "application/json",
}
# A request picks a name from this table, so no path is ever built from it.
STATIC_FILES = {path.name: path for path in (FOLDER / "static").iterdir() if path.suffix in CONTENT_TYPES}

# The page holds the service key and shows users' text. With Trusted Types, no string can be parsed as HTML.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}

app = Api(public=True)


@app.page("/")
def root() -> Response:
    # Relative, so that it holds behind a proxy that adds a prefix.
    return Response(302, "text/plain", "", headers={"Location": "ui"})


@app.page("/ui")
def page() -> Response:
    return _send(STATIC_FILES["index.html"])


@app.page("/ui/<file>")
def static_file(file: str) -> Response:
    # The page's links are relative to /ui, so it would not work from one level down.
    if file not in STATIC_FILES or file == "index.html":
        raise NotFound("the inspector has no such file")
    return _send(STATIC_FILES[file])


@app.page("/openapi.json")
def openapi() -> Response:
    return _send(FOLDER / "openapi.json")


def _send(path: Path) -> Response:
    return Response(200, CONTENT_TYPES[path.suffix], path.read_text(encoding="utf-8"), HEADERS)


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    if event["rawPath"] == "/ui/":  # API Gateway allows no route that ends in a slash
        return {"statusCode": 302, "headers": {"Location": "../ui"}, "body": ""}
    return app.resolve(event, context)
