from fast_memory.knowledge.names import named_in
from fast_memory.knowledge.wording import Wording


def keys_named(catalog, text):
    return [entry["key"] for entry in named_in(catalog, text, Wording(text)).entries]
