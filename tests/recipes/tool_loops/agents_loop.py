import asyncio

from agents import Agent, ModelSettings, Runner, function_tool


@function_tool
def fridge() -> str:
    return "Lentils"


async def main():
    settings = ModelSettings(extra_headers={"X-User-Id": "ana"})
    agent = Agent(name="Cook", model="gpt-5.4-mini", instructions="Be brief.", tools=[fridge], model_settings=settings)
    first = Runner.run_streamed(agent, "Suggest a dinner.")
    async for _ in first.stream_events():
        pass
    print((await Runner.run(agent, "And then?", previous_response_id=first.last_response_id)).final_output)


asyncio.run(main())
