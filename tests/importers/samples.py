from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def node(text, role="user", **fields):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}, **fields}


def chatgpt(name, *messages, **fields):
    """A conversation with one branch."""
    mapping = {f"n{n}": {"parent": f"n{n - 1}" if n else None, "message": said} for n, said in enumerate(messages)}
    return {"id": name, "create_time": 1.7e9, "mapping": mapping, "current_node": f"n{len(messages) - 1}", **fields}
