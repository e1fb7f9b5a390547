import json


def events(*pieces):
    """A provider's event stream: the pieces, a chunk that finishes, and one with usage alone."""
    choices = [[{"index": 0, "delta": {"role": "assistant", "content": piece}}] for piece in pieces]
    for chunk_choices in [*choices, [{"index": 0, "delta": {}, "finish_reason": "stop"}], []]:
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": chunk_choices}
        yield f"data: {json.dumps(chunk)}\n\n".encode()
    yield b"data: [DONE]\n\n"
