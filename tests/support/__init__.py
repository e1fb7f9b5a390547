"""What the tests share: a harness around the real handlers, and the one fake, a model server."""
