from fast_memory import Client

memory = Client()
memory.wait("ana")  # only if what she has just said must be in it

own = [fact for fact in memory.memories("ana") if fact["key"] and not (fact["subject"] or fact["agent_id"])]
own.sort(key=lambda fact: fact["observed_at"])  # so that a series gives its latest reading
profile = {fact["key"]: fact["content"] if fact["value"] is None else fact["value"] for fact in own}
print(profile)
