"""Long-term memory for LLM chatbots."""
