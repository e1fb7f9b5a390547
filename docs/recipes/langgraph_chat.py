from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from fast_memory.client.langchain import remembering  # added

model = ChatOpenAI(model="gpt-5.4-mini")
model = remembering(model, "ana")  # added


def chat(state: MessagesState):
    return {"messages": [model.invoke([("system", "Be brief."), *state["messages"]])]}


graph = StateGraph(MessagesState).add_node(chat).add_edge(START, "chat").compile()
print(graph.invoke({"messages": ["Suggest a dinner."]})["messages"][-1].text)
