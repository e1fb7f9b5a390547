"""The routes of app.py behind a loopback port, from which Lambda Web Adapter streams their replies."""

from app import handler  # type: ignore[import-not-found]

from fast_memory.api.web_adapter import serve

if __name__ == "__main__":
    serve(handler)
