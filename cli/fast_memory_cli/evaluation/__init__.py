"""`fast-memory eval`: read the cases, run them through the API, score the replies, report."""
