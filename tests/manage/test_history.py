from fast_memory.adapters.statements import Rows


def test_a_page_of_history_reads_only_its_own_versions(api, monkeypatch):
    memories = [
        {"content": f"Weighs {kilos} kg", "key": "k", "observed_at": f"{1950 + kilos}-01-01"} for kilos in range(30)
    ]
    newest = api.post("remember", memories=memories).body["results"][-1]["memory"]
    route = f"memories/{newest['id']}/history"
    sizes, read_all = [], Rows.all
    monkeypatch.setattr(Rows, "all", lambda rows, kind: sizes.append(len(rows)) or read_all(rows, kind))
    first = api.get(route, limit=4)
    assert max(sizes) == 5
    rest = api.get(route, limit=100, cursor=first["next_cursor"])
    contents = [version["content"] for version in first["versions"] + rest["versions"]]
    assert contents == [memory["content"] for memory in reversed(memories)] and rest["next_cursor"] is None
