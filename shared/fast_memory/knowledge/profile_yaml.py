"""Reads profile.yaml.

YAML guesses types: `no` becomes false and `007` becomes 7. Here every value stays text, and the profile's fields say
which ones are numbers or flags. Only inside a briefing's `schema`, which has no such fields, do JSON's types apply.
"""

import json
from collections.abc import Container
from typing import Any

import yaml
from pydantic import ValidationError

from fast_memory.knowledge.problems import FileProblem
from fast_memory.knowledge.profile import Profile

Place = tuple[str | int, ...]


def read_profile(text: str, catalog_keys: Container[str]) -> Profile:
    lines: dict[Place, int] = {}
    try:
        root = yaml.compose(text, Loader=yaml.CSafeLoader)
        profile = Profile.model_validate(_plain(root, (), lines) if root else None)
    except yaml.MarkedYAMLError as error:
        raise _syntax_problem(error, text) from None
    except yaml.YAMLError as error:
        raise FileProblem(f"is not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise FileProblem("is nested too deeply, or has an alias that refers to itself") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = "is not a known setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise _problem_at(first["loc"], cause.removeprefix("Value error, "), lines) from None

    for section in ("briefings", "keys"):
        for name, part in getattr(profile, section).items():
            for index, key in enumerate(part.knowledge_keys):
                if key not in catalog_keys:
                    raise _problem_at((section, name, "knowledge_keys", index), f"{key!r} is not in the catalog", lines)
    return profile


def _plain(node: yaml.Node, place: Place, lines: dict[Place, int]) -> Any:
    """The node as dicts, lists and text. Notes in `lines` where each part stands."""
    lines.setdefault(place, _line(node))
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, index), lines) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, place, lines)
    if node.tag.endswith(":null"):
        return None
    if place[2:3] == ("schema",) and not node.tag.endswith(":str"):
        try:
            return json.loads(node.value.lower())
        except ValueError:
            pass
    return node.value


def _mapping(node: yaml.MappingNode, place: Place, lines: dict[Place, int]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for name, value in node.value:
        if not isinstance(name, yaml.ScalarNode):
            raise FileProblem("a name must be plain text", f"line {_line(name)}")
        if name.tag.endswith(":merge") and isinstance(value, yaml.MappingNode):
            merged |= _mapping(value, place, {})
            continue
        inner = (*place, name.value)
        if name.value in own:
            raise FileProblem(f"{name.value!r} is already set on line {lines[inner]}", f"line {_line(name)}")
        lines[inner] = _line(name)
        own[name.value] = _plain(value, inner, lines)
    return merged | own


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _problem_at(place: Place, cause: str, lines: dict[Place, int]) -> FileProblem:
    line = next(lines[place[:depth]] for depth in range(len(place), -1, -1) if place[:depth] in lines)
    path = " > ".join(step for step in place if isinstance(step, str) and step != "[key]")
    return FileProblem(f"{path or 'the profile'}: {cause}", f"line {line}")


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> FileProblem:
    index = error.problem_mark.line if error.problem_mark else 0
    line = "".join(text.split("\n")[index : index + 1])
    tabbed = "\t" in line[: len(line) - len(line.lstrip())]
    cause = "it is indented with a tab; use spaces" if tabbed else error.problem
    if (pasted := text.find(":\xa0")) >= 0:
        index, cause = text.count("\n", 0, pasted), "a no-break space follows the colon; type an ordinary space"
    return FileProblem(f"is not valid YAML: {cause}", f"line {index + 1}")
