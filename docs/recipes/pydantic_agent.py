from pydantic_ai import Agent

agent = Agent("openai:gpt-5.4-mini", instructions="Be brief.")
result = agent.run_sync(
    "Suggest a dinner.",
    model_settings={"extra_headers": {"X-User-Id": "ana"}},  # added
)
print(result.output)
