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


def test_the_schedule_reads_by_the_work_that_is_due_and_not_by_the_users_stored(tmp_path):
    command = [sys.executable, "-m", "benchmarks.due_work", "--json", tmp_path / "due.json"]
    subprocess.run([*command, "--users", "10000", "--due", "100"], cwd=Path(__file__).parents[2], check=True)
    rows = json.loads((tmp_path / "due.json").read_text())["tables"]["One run of the schedule"]
    few_users, many_users, little_due, much_due = (row["Pages read"] for row in rows)
    assert many_users < few_users + 15
    assert many_users < little_due < much_due / 10
