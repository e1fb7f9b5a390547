import json
import re

from tests.deploy.stack import ROOT


def test_the_documented_step_after_a_restore_keeps_answers_from_the_lost_time_away(api):
    api.remember("Lives in Porto", key="home.city")
    backup = api.dump()
    api.remember("Lives in Oslo", key="home.city")
    assert "Oslo" in api.answer("Where do I live?")["answer"]

    for table, rows in backup.items():
        api.sql(f"DELETE FROM {table}")
        api.sql(
            f"INSERT INTO {table} SELECT * FROM json_populate_recordset(CAST(NULL AS {table}), :rows)",
            rows=json.dumps(rows),
        )
    api.remember("Lives in Lima", key="home.city")
    assert "Oslo" in api.answer("Where do I live?")["answer"]  # which is why the step is needed

    (step,) = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/operating.md").read_text(), re.DOTALL)
    api.sql(step)
    assert "Lima" in api.answer("Where do I live?")["answer"]
