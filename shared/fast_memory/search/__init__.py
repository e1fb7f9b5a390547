"""What is relevant to a query, as pure functions: terms, passages, dates and ranking."""
