"""A stack of an earlier release, deployed again with the same command, keeps what holds data and what callers know.

CloudFormation leaves a resource alone while its logical id and its properties stay the same.
"""

import json
import subprocess
import tomllib
from functools import cache

import pytest

from tests.deploy.stack import ROOT, Stack, overrides, read

RELEASES = [file.parent for file in ROOT.glob("tests/releases/*/manifest.json")]
KEPT = (
    "::DynamoDB::Table",
    "::Secret",
    "::SQS::Queue",
    "::Lambda::Url",
    "::ApiGatewayV2::Api",
    "::ApiGatewayV2::Stage",
)
COMMANDS = [
    ("default", {}),
    ("dev", {}),
    ("prod", {}),
    ("default", {"AuroraSnapshot": "snapshot", "FunctionUrl": "true"}),
    ("default", {"DatabaseSecretArn": "secret"}),
    ("default", {"DatabaseUrl": "url", "DatabaseIamUserArn": "user", "SubnetIds": "a,b", "SecurityGroupIds": "g"}),
]


def _short_form(node):
    """As stack.py reads functions."""
    match list(node.items()):
        case [("Fn::GetAtt", list(parts))]:
            return {"!GetAtt": ".".join(parts)}
        case [(name, value)] if name.startswith("Fn::") or name in ("Ref", "Condition"):
            return node if name == "Fn::EachMemberEquals" else {f"!{name.removeprefix('Fn::')}": value}
    return node


@cache
def transformed(python, folder):
    command = [python, ROOT / "tests/deploy/transform.py", folder / "template.yaml"]
    return json.loads(subprocess.check_output(command), object_hook=_short_form)


def lasting_parts(stack, folder):
    parts = {name: each for name, each in stack.resources.items() if each["Type"].endswith(KEPT)}
    # An API's Body is its routes, which change in place.
    found = {name: (each["Type"], stack.properties(name) | {"Body": None}) for name, each in parts.items()}
    if "Aurora" in stack.resources:
        nested = stack.properties("Aurora")
        aurora = Stack(read(folder / nested["TemplateURL"]), **nested["Parameters"])
        found |= {f"Aurora.{name}": (each, nested["Parameters"]) for name, each in aurora.resources.items()}
    variables = stack.properties("AnswerFunction")["Environment"]["Variables"]
    found |= {name: value for name, value in variables.items() if name.endswith(("_URL", "_SECRET", "_TABLE", "_AUTH"))}
    return found | {name: stack.resolve(stack.template["Outputs"][name]["Value"]) for name in ("Url", "ServiceKeyArn")}


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
@pytest.mark.parametrize(("configuration", "given"), COMMANDS)
def test_the_database_the_table_the_secrets_and_the_url_stay(from_ci, release, configuration, given):
    old, new = (
        Stack(transformed(from_ci("SAM_PYTHON"), folder), **overrides(configuration, folder) | given)
        for folder in (release, ROOT)
    )
    before, after = lasting_parts(old, release), lasting_parts(new, ROOT)
    assert {"CacheTable", "ServiceKey", "Api"} <= before.keys()
    assert ("Aurora.Cluster" in before) == ("Aurora.Cluster" in after) == ("Database" not in "".join(given))
    assert {name: after.get(name) for name in before} == before
    assert old.template["Parameters"].keys() <= new.template["Parameters"].keys()
    assert new.refusals == []


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_each_configuration_names_the_same_stack(release):
    def names(folder):
        configurations = tomllib.loads((folder / "samconfig.toml").read_text())
        del configurations["version"]
        return {(name, each["deploy"]["parameters"]["stack_name"]) for name, each in configurations.items()}

    assert names(release) <= names(ROOT)
