import json
import subprocess
import sys
from pathlib import Path


def test_a_cached_answer_is_one_round_trip_to_each_store_at_any_size(tmp_path):
    command = [sys.executable, "-m", "benchmarks.scaling", "--part", "trips", "--json", tmp_path / "trips.json"]
    subprocess.run([*command, "--memories", "1500"], cwd=Path(__file__).parents[2], check=True)
    rows = json.loads((tmp_path / "trips.json").read_text())["tables"]["Round trips"]
    counts = {(r["Operation"], r["Memories"]): (r["SQL"], r["Cache"], r["Model and embeddings"]) for r in rows}
    assert counts["Answer, cached", 100] == counts["Answer, cached", 1_500] == (1, 1, 0)
    assert min(counts["Answer, generated", 100]) > 1
