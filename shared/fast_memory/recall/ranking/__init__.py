"""What is relevant to a query, as pure functions."""
