import asyncio

from pydantic_ai import Agent


def fridge() -> str:
    return "Lentils"


async def main():
    settings = {"extra_headers": {"X-User-Id": "ana"}}
    agent = Agent("openai:gpt-5.4-mini", instructions="Be brief.", tools=[fridge], model_settings=settings)
    async with agent.run_stream("Suggest a dinner.") as first:
        await first.get_output()
    print((await agent.run("And then?", message_history=first.all_messages())).output)


asyncio.run(main())
