"""The OpenAPI document, made from the routes' own annotations."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from fast_memory import replies
from fast_memory.api.routing import Route

_NAME = {"type": "string", "minLength": 1, "maxLength": 256}


def document(operations: Iterable[Route], version: str) -> dict[str, Any]:
    schemas: dict[str, Any] = {}

    def schema_of(annotation: Any) -> dict[str, Any]:
        schema = TypeAdapter(annotation).json_schema(ref_template="#/components/schemas/{model}")
        schemas.update(schema.pop("$defs", {}))
        return schema

    def json_content(annotation: Any) -> dict[str, Any]:
        schema = schema_of(annotation)
        if "title" in schema:
            schemas[schema["title"]] = schema
            schema = {"$ref": f"#/components/schemas/{schema['title']}"}
        return {"application/json": {"schema": schema}}

    error = {"description": "An error. A 429 or a 503 has Retry-After.", "content": json_content(replies.Error)}
    health = {"summary": "Whether the database answers.", "security": []}
    paths: dict[str, Any] = {
        "/v1/health": {"get": health | {"responses": {"200": {"description": "OK"}, "503": error}}}
    }
    for operation in operations:
        models = operation.function.__annotations__
        query = schema_of(models["query"])["properties"] if "query" in models else {}
        controls = schema_of(models["controls"])["properties"] if "controls" in models else {}
        described: dict[str, Any] = {
            "operationId": operation.function.__name__,
            "summary": operation.function.__doc__,
            "parameters": [
                *(
                    {"name": n, "in": "path", "required": True, "schema": _NAME}
                    for n in re.findall("<(.+?)>", operation.path)
                ),
                *({"name": name, "in": "query", "schema": _without_null(schema)} for name, schema in query.items()),
                *({"name": name, "in": "header", "schema": _NAME} for name in operation.headers),
                *({"name": name, "in": "header", "schema": _without_null(schema)} for name, schema in controls.items()),
            ],
            "responses": {"200": {"description": "OK", "content": json_content(models["return"])}, "default": error},
        }
        if models["return"] is Any:
            described["responses"]["200"]["content"]["text/event-stream"] = {}
        if "body" in models:
            described["requestBody"] = {"required": True, "content": json_content(models["body"])}
        paths.setdefault(re.sub("<(.+?)>", r"{\1}", operation.path), {})[operation.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": "fast-memory", "version": version},
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "schemas": dict(sorted(schemas.items())),
        },
    }


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A query parameter can be left out, but cannot be null."""
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null"]
    return choices[0] if len(choices) == 1 else {"anyOf": choices}
