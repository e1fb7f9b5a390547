from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime

from fast_memory.client.langgraph import MemoryStore  # added


def plan(state: MessagesState, runtime: Runtime):
    namespace = ("memories", runtime.context["user_id"])
    runtime.store.put(namespace, "home.city", {"content": "Lives in Oslo"})
    found = runtime.store.search(namespace, query=state["messages"][-1].text)
    return {"messages": [("assistant", "; ".join(item.value["content"] for item in found))]}


builder = StateGraph(MessagesState).add_node(plan).add_edge(START, "plan")
graph = builder.compile(store=MemoryStore(("memories", "{user_id}")))  # added
print(graph.invoke({"messages": ["Suggest a dinner."]}, context={"user_id": "ana"})["messages"][-1].text)
