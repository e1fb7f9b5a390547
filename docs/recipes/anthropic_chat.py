from anthropic import Anthropic

from fast_memory import with_memory  # added

client = Anthropic()
client = with_memory(client, "ana")  # added

messages = [{"role": "user", "content": "Suggest a dinner."}]
with client.messages.stream(model="claude-sonnet-4-6", max_tokens=500, system="Be brief.", messages=messages) as stream:
    for text in stream.text_stream:
        print(text, end="")
