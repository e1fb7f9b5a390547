"""The types that every capability shares: stored rows, requests, the caller, and the scope of a read."""
