"""Reads template.yaml as CloudFormation would for given parameters. A resource's id or attribute stays its name."""

import re
import tomllib
from itertools import product
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
NO_VALUE = object()


class _Loader(yaml.SafeLoader):
    pass


def _intrinsic(loader, name, node):
    if isinstance(node, yaml.ScalarNode):
        return {f"!{name}": loader.construct_scalar(node)}
    return {f"!{name}": loader.construct_sequence(node, deep=True)}


_Loader.add_multi_constructor("!", _intrinsic)


def read(path):
    return yaml.load((ROOT / path).read_text(), _Loader)


def overrides(name, folder=ROOT):
    """The parameters that `sam deploy --config-env NAME` sets."""
    settings = tomllib.loads((folder / "samconfig.toml").read_text())[name]["deploy"]["parameters"]
    return dict(pair.split("=") for pair in settings.get("parameter_overrides", "").split())


def _listed(value):
    return value if isinstance(value, list) else [value]


def _merged(shared, own):
    """As SAM applies its Globals."""
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {name: _merged(shared.get(name), value) for name, value in own.items()}
    return shared + own if isinstance(shared, list) and isinstance(own, list) else own


TEMPLATE = read("template.yaml")


class Stack:
    def __init__(self, template=TEMPLATE, /, **values):
        """`values` are parameters, and the ids of resources that a test has made."""
        self.template = template
        defaults = {name: str(parameter.get("Default")) for name, parameter in template["Parameters"].items()}
        self._values = defaults | {"AWS::NoValue": NO_VALUE, "AWS::StackName": "test-stack"} | values

    def change(self, **values):
        self._values |= values

    def properties(self, resource):
        return self.resolve(self.template["Resources"][resource]["Properties"])

    @property
    def resources(self):
        """Those that these parameters make."""
        return {name: each for name, each in self.template["Resources"].items() if self._holds(each.get("Condition"))}

    @property
    def refusals(self):
        """What the template's rules say against these parameters."""
        rules = [rule for rule in self.template["Rules"].values() if self.resolve(rule["RuleCondition"])]
        assertions = [assertion for rule in rules for assertion in rule["Assertions"]]
        return [each["AssertDescription"] for each in assertions if not self.resolve(each["Assert"])]

    def _holds(self, condition):
        return condition is None or self.resolve({"!Condition": condition})

    @property
    def functions(self):
        """Each function's properties, by its name, which is its folder's too except for `stream`."""
        shared = self.resolve(TEMPLATE["Globals"]["Function"])
        resources = TEMPLATE["Resources"].items()
        names = [name for name, resource in resources if resource["Type"].endswith("::Function")]
        return {name.removesuffix("Function").lower(): _merged(shared, self.properties(name)) for name in names}

    def routes(self, function):
        events = self.functions[function].get("Events", {}).values()
        return {(e["Properties"]["Method"], e["Properties"]["Path"]) for e in events if e["Type"] == "HttpApi"}

    def environment(self, function):
        return self.functions[function]["Environment"]["Variables"]

    def grants(self, function):
        """The (action, resource) pairs that the template gives a function's role."""
        pairs = set()
        for policy in self.functions[function].get("Policies", []):
            document = self.properties(policy)["PolicyDocument"] if isinstance(policy, str) else policy
            for statement in document["Statement"]:
                pairs |= set(product(_listed(statement["Action"]), _listed(statement["Resource"])))
        return pairs

    def resolve(self, node):
        match node:
            case {"!GetAtt": name}:
                return self.resolve({"!Ref": name.removesuffix(".Arn")})
            case {"!Ref": name}:
                return self._values.get(name, name)
            case {"!Sub": str(text)}:
                return re.sub(r"\$\{(.+?)\}", lambda found: self.resolve({"!Ref": found[1]}), text)
            case {"!If": [condition, yes, no]}:
                return self.resolve(yes if self.resolve({"!Condition": condition}) else no)
            case {"!Condition": name}:
                return self.resolve(self.template["Conditions"][name])
            case {"!Equals": [left, right]}:
                return self.resolve(left) == self.resolve(right)
            case {"Fn::EachMemberEquals": [listed, value]}:
                return set(self.resolve(listed).split(",")) == {value}
            case {"!Not": [condition]}:
                return not self.resolve(condition)
            case {"!And": conditions}:
                return all(self.resolve(conditions))
            case {"!Or": conditions}:
                return any(self.resolve(conditions))
            case {"!Join": [separator, parts]}:
                return separator.join(self.resolve(parts))
            case {"!Split": [separator, text]}:
                return self.resolve(text).split(separator)
            case {"!Select": [index, items]}:
                return self.resolve(items)[index]
            case dict():
                return {key: value for key, item in node.items() if (value := self.resolve(item)) is not NO_VALUE}
            case list():
                return [value for item in node if (value := self.resolve(item)) is not NO_VALUE]
        return node
