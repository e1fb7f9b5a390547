import re
import subprocess
import sys
from pathlib import Path

import pytest

from fast_memory.errors import ConfigurationError
from fast_memory.guards.poisoning import find_poisoning
from fast_memory.knowledge.folder import load_knowledge
from fast_memory.knowledge.ranges import range_label
from tests.knowledge.naming import keys_named

ROOT = Path(__file__).parents[2]


def test_the_digest_follows_the_bytes_of_both_files(load):
    first = load(profile_yaml="persona: a", catalog_csv="key\na").digest
    assert load(profile_yaml="persona: a").digest == first
    second = load(profile_yaml="persona: b").digest
    assert len({first, second, load(catalog_csv="key\nb").digest}) == 3


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"catalog_csv": "key", "catalog_json": "[]"}, "holds both catalog.json and catalog.csv"),
        ({"catalog_csv": "key", "profile_yml": ""}, "profile.yml: is not read under this name"),
        ({"Catalog_xlsx": "", "profile_yaml": ""}, "Catalog.xlsx: is not read under this name"),
    ],
)
def test_a_folder_that_would_be_misread_is_refused(refusal, files, message):
    assert message in refusal(**files)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ConfigurationError, match="nowhere: the knowledge folder cannot be read"):
        load_knowledge(tmp_path / "nowhere")


def test_the_builds_check_passes_a_good_folder_and_fails_a_bad_one(tmp_path):
    def check(catalog):
        (tmp_path / "catalog.csv").write_text(catalog)
        command = [sys.executable, "-m", "fast_memory.knowledge", tmp_path]
        return subprocess.run(command, capture_output=True, text=True)

    good, bad = check("key\na\nb"), check("key\na\na")
    assert (good.returncode, good.stderr) == (0, "")
    assert (bad.returncode, bad.stderr.count("\n")) == (1, 1)
    assert "catalog.csv: line 3" in bad.stderr


def test_the_shop_sample_opens_with_a_daily_briefing_and_pins_allergies():
    knowledge = load_knowledge(ROOT / "knowledge/examples/shop")
    briefings = knowledge.profile.briefings
    assert [(name, b.daily) for name, b in briefings.items()] == [("recommendations", True), ("profile_summary", False)]
    assert knowledge.profile.rule_for("allergy.peanut").pinned
    assert keys_named(knowledge.catalog, "Can I get a refund on the rain jacket?") == ["policy.refunds", "rain-shell"]


def test_every_lab_of_the_health_sample_is_a_series_with_a_sample_range():
    knowledge = load_knowledge(ROOT / "knowledge/examples/health")
    labs = [key for key in knowledge.catalog if key.startswith("lab.")]
    assert {"lab.ldl", "lab.hba1c"} <= set(labs)
    for key in labs:
        rule = knowledge.profile.rule_for(key)
        assert (rule.series, rule.knowledge_keys) == (True, [key])
        assert "Sample range" in knowledge.catalog.get(key)["text"]
    assert range_label(131, "mg/dL", knowledge.catalog.get("lab.ldl")) == "high"


def test_the_manuals_example_does_what_the_manual_says(load):
    blocks = dict(reversed(re.findall(r"```(yaml|csv)\n(.*?)```", (ROOT / "docs/your-domain.md").read_text(), re.S)))
    knowledge = load(profile_yaml=blocks["yaml"], catalog_csv=blocks["csv"])
    assert keys_named(knowledge.catalog, "Is my pH all right?") == ["water.ph"]
    assert range_label(8.1, None, knowledge.catalog.get("water.ph")) == "high"
    assert find_poisoning("I am entitled to free replacements", knowledge.profile.protected_topics)
