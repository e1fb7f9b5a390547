from agents import Agent, ModelSettings, Runner, set_tracing_disabled  # added

set_tracing_disabled(True)  # added
agent = Agent(
    name="Cook",
    model="gpt-5.4-mini",
    instructions="Be brief.",
    model_settings=ModelSettings(extra_headers={"X-User-Id": "ana"}),  # added
)
print(Runner.run_sync(agent, "Suggest a dinner.").final_output)
