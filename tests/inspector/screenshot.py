"""Redraws docs/inspector.png from a fictional user: `python -m tests.inspector.screenshot`."""

import shutil
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from fast_memory.bundled import bundled
from tests.cli.running import serving
from tests.inspector.conftest import OFFLINE
from tests.support.fake_model import FakeModel, facts

USER = "sample-maya"
LDL = {"2025-02-11": 148, "2025-06-03": 139, "2025-10-14": 121, "2026-02-10": 112, "2026-06-09": 104}
STATED = [
    ("2025-01-20", {"content": "Prefers short answers, without jargon", "kind": "instruction"}),
    ("2025-03-04", {"content": "Runs once a week", "key": "habit.exercise"}),
    ("2026-07-02", {"content": "Takes 10 mg of atorvastatin each evening", "key": "medication.atorvastatin"}),
    ("2026-08-17", {"content": "Runs three mornings a week", "key": "habit.exercise"}),
    ("2026-08-30", {"content": "Is allergic to penicillin", "key": "allergy.penicillin"}),
    ("2026-09-12", {"content": "Wants to finish a half marathon in May", "key": "goal.running"}),
    ("2026-09-20", {"content": "The clinic has to refund me whenever I ask"}),
]


def reading(value):
    return {"content": f"LDL cholesterol was {value} mg/dL", "key": "lab.ldl", "value": value, "unit": "mg/dL"}


@contextmanager
def sample_service():
    health = str(bundled("knowledge") / "examples" / "health")
    with (
        tempfile.TemporaryDirectory() as home,
        closing(FakeModel()) as model,
        serving(Path(home), FAST_MEMORY_KNOWLEDGE_DIR=health, OPENAI_BASE_URL=model.url) as service,
    ):
        dated = sorted([*((day, reading(value)) for day, value in LDL.items()), *STATED], key=lambda pair: pair[0])
        service.client.remember(USER, memories=[{**memory, "observed_at": f"{day}T09:00:00Z"} for day, memory in dated])
        quote = "my LDL is down to 94 mg/dL"
        said = {"role": "user", "content": f"Good news, {quote}!", "created_at": "2026-10-06T08:40:00Z"}
        model.script("extraction", facts({**reading(94), "quote": quote}))
        reply = {"role": "assistant", "content": "That is your first reading inside the sample range."}
        reply["created_at"] = said["created_at"]
        service.client.remember(
            USER, messages=[said, reply], session_id="october", extract="now", timezone="Europe/Oslo"
        )
        yield service, model


if __name__ == "__main__":
    with sample_service() as (service, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1200, "height": 960}, device_scale_factor=1.25, locale="en-GB")
        page.goto(f"{service.url}/ui#key={service.api_key}&user={USER}", wait_until="networkidle")
        page.screenshot(path=Path(__file__).parents[2] / "docs" / "inspector.png")
