"""Where messages state a fact. Every write passes through here, so that they share its restrictions and its end."""
