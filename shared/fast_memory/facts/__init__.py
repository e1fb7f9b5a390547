"""One current value for each fact: what may be stored, which slot it goes to, and what it replaces."""
