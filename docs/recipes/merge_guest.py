from fast_memory import Client


def merge(memory: Client, guest_id: str, user_id: str) -> None:
    if guest_id == user_id:  # or the user would be erased
        return
    query = {"user_id": guest_id}
    while True:  # a page of an export always fits in one import
        page = memory.request("GET", "/v1/export", query=query)
        records = [record for record in page["records"] if record["type"] in ("message", "memory", "conversation")]
        for record in records:
            for part in (record, *record.get("sources", ())):
                if "session_id" in part:  # both may have a conversation called "default"
                    part["session_id"] = f"{guest_id}:{part['session_id']}"
        if refused := memory.import_records(user_id, records)["refused"]:
            raise RuntimeError(f"the guest was kept: {refused[0]['reason']}")
        if not page["next_cursor"]:
            break
        query["cursor"] = page["next_cursor"]
    memory.forget(guest_id, all=True)


merge(Client(), "guest-7f3a", "ana")
