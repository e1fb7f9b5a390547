"""Prints a template as SAM's transform leaves it. Run with the SAM CLI's Python, whose libraries clash with ours."""

import json
import sys
from pathlib import Path

from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

template = yaml_parse(Path(sys.argv[1]).read_text())
for resource in template["Resources"].values():
    properties = resource.get("Properties", {})
    for name in properties.keys() & {"CodeUri", "ContentUri"}:
        properties[name] = "s3://bucket/code"  # as after the upload
json.dump(Translator({}, Parser()).translate(template, {}), sys.stdout)
