"""HTTP: what callers send, who they are, and how errors become replies."""
