import re
import ssl
import tomllib

from cryptography import x509
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deploy.stack import ROOT

LINES = (ROOT / "deploy/layer/requirements.txt").read_text().splitlines()
PINS = dict(line.split("==") for line in LINES if not line.startswith("#"))


def test_the_layer_pins_the_first_group_of_dependencies():
    source = (ROOT / "pyproject.toml").read_text()
    group = source[source.index("# The Lambda layer") : source.index("# The command line")]
    wanted = [Requirement(text) for text in tomllib.loads(source)["project"]["dependencies"] if f'"{text}"' in group]
    stale = [str(each) for each in wanted if PINS.get(canonicalize_name(each.name), "0") not in each.specifier]
    assert wanted and not stale, "run: make -f deploy/layer/Makefile requirements"


def test_the_embedders_layer_pins_versions_that_the_project_allows():
    lines = (ROOT / "deploy/layer/embedder-requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    wanted = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert {each.name for each in wanted if pins.get(each.name, "0") in each.specifier} == {"onnxruntime", "tokenizers"}


def test_the_pins_name_no_registry():
    assert not [line for line in LINES if "://" in line]


def test_the_layer_keeps_the_description_of_every_aws_service_that_the_code_calls():
    code = "".join(file.read_text() for file in (ROOT / "shared").rglob("*.py"))
    kept = re.findall(r"! -name ([\w-]+)", (ROOT / "deploy/layer/Makefile").read_text())
    assert set(re.findall(r'aws_client\("([\w-]+)"\)', code)) <= set(kept)


def test_the_rds_bundle_holds_only_amazons_self_signed_roots():
    bundle = ROOT / "shared/fast_memory/adapters/rds-ca.pem"
    ssl.create_default_context(cafile=bundle)
    names = set()
    for root in x509.load_pem_x509_certificates(bundle.read_bytes()):
        root.verify_directly_issued_by(root)
        names.add(root.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[0].value)
    assert all(name.startswith("Amazon ") for name in names)
    assert {"Amazon RDS us-east-1 Root CA RSA2048 G1", "Amazon Root CA 1"} <= names  # a database's, and a proxy's
