"""The limits on input and replies, and the token arithmetic that budgets use."""

import math

MAX_BODY_BYTES = 2_500_000
MAX_EARLIER_MESSAGES = 20
MAX_SPACES = 10  # in one request
MAX_ITEMS = 1_000
MAX_CONTENT_CHARS = 4_000
MAX_MESSAGE_BYTES = 256 * 1024
MAX_NAME_BYTES = 256
MAX_SEARCH_CHARS = 256
MAX_METADATA_BYTES = 8 * 1024
MAX_METADATA_DEPTH = 8
MAX_BUDGET_TOKENS = 32_000
MAX_MEMORIES = 100_000
MAX_CATALOG_ENTRIES = 50_000
MAX_CATALOG_BODY_BYTES = 32_000_000  # Lambda itself takes 6 MB, so the client sends parts
PAGE_BYTES = 2_200_000

TOKEN_BYTES = 4  # of UTF-8, whatever the model


def count_tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / TOKEN_BYTES)


def clip(text: str, most_bytes: int) -> str:
    return text.encode()[: max(0, most_bytes)].decode(errors="ignore")
