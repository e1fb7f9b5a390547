"""Reads template.yaml as CloudFormation would for given parameters. A resource's id or attribute stays its name."""

import re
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


def _listed(value):
    return value if isinstance(value, list) else [value]


def _merged(shared, own):
    """As SAM applies its Globals."""
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {name: _merged(shared.get(name), value) for name, value in own.items()}
    return shared + own if isinstance(shared, list) and isinstance(own, list) else own


TEMPLATE = read("template.yaml")


class Stack:
    def __init__(self, **values):
        """`values` are parameters, and the ids of resources that a test has made."""
        defaults = {name: str(parameter["Default"]) for name, parameter in TEMPLATE["Parameters"].items()}
        self._values = defaults | {"AWS::NoValue": NO_VALUE, "AWS::StackName": "test-stack"} | values

    def change(self, **values):
        self._values |= values

    def properties(self, resource):
        return self.resolve(TEMPLATE["Resources"][resource]["Properties"])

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
            case {"!Sub": text}:
                return re.sub(r"\$\{(.+?)\}", lambda found: self.resolve({"!Ref": found[1]}), text)
            case {"!If": [condition, yes, no]}:
                return self.resolve(yes if self.resolve({"!Condition": condition}) else no)
            case {"!Condition": name}:
                return self.resolve(TEMPLATE["Conditions"][name])
            case {"!Equals": [left, right]}:
                return self.resolve(left) == self.resolve(right)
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
