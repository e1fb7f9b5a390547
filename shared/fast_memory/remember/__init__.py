"""The write request."""
