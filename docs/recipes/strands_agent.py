from strands import Agent
from strands.models.openai import OpenAIModel

from fast_memory.client.strands import MemoryHook  # added

agent = Agent(
    model=OpenAIModel(model_id="gpt-5.4-mini"),
    system_prompt="Be brief.",
    hooks=[MemoryHook("ana")],  # added
)
agent("Suggest a dinner.")
